#include <cmath>
#include <fstream>
#include <iostream>
#include <sstream>
#include <string>

class vec3 {
public:
    __host__ __device__ vec3() {}
    __host__ __device__ vec3(float x, float y, float z) : e{x, y, z} {}
    __host__ __device__ float operator[](int i) const { return e[i]; }
    __host__ __device__ vec3 operator-(const vec3 &o) const { return {e[0] - o[0], e[1] - o[1], e[2] - o[2]}; }
    __host__ __device__ friend float dot(const vec3 &a, const vec3 &b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }
private:
    float e[3];
};
struct sphere { vec3 centre; float radius; char shade; };
struct hit { float t; char shade; };

__device__ bool intersect(const sphere &s, const vec3 &origin, hit &h) {
    vec3 oc = origin - s.centre;
    float inside = s.radius * s.radius - (dot(oc, oc) - oc[2] * oc[2]);
    if (inside <= 0) return false;
    h.t = -oc[2] - sqrtf(inside);
    h.shade = s.shade;
    return true;
}

struct scene { sphere balls[2]; };

__global__ void render(char *frame, scene world) {
    hit nearest, candidate;
    bool any = false;
    for (const sphere &s : world.balls)
        if (intersect(s, vec3(threadIdx.x, 2 * blockIdx.x, 0), candidate) && (!any || candidate.t < nearest.t)) { nearest = candidate; any = true; }
    frame[blockIdx.x * blockDim.x + threadIdx.x] = any ? nearest.shade : '.';
}

int main() {
    scene world;
    world.balls[0] = {vec3(8, 6, 30), 6.5f, 'o'};
    world.balls[1] = {vec3(14, 8, 12), 4.5f, '@'};
    std::string frame(24 * 7, ' ');
    char *d;
    cudaMalloc(&d, frame.size());
    render<<<7, 24>>>(d, world);
    cudaMemcpy(&frame[0], d, frame.size(), cudaMemcpyDeviceToHost);
    cudaFree(d);
    std::ostringstream picture;
    for (size_t at = 0; at < frame.size(); at += 24) picture << frame.substr(at, 24) << '\n';
    std::cout << picture.str();
    return frame[4 * 24 + 14] != '@';
}
