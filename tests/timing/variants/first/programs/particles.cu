#include "../../timer.h"

struct Particle { float x, y, z, vx, vy, vz, mass, charge; };
__global__ void structs(Particle *p, float dt) { p[INDEX].x += dt * p[INDEX].vx; }
__global__ void arrays(float *x, const float *vx, float dt) { x[INDEX] += dt * vx[INDEX]; }

int main() {
    int n = 1 << 21; Particle *p = zeros<Particle>(n); float *x = zeros<float>(n), *vx = zeros<float>(n);
    TIME("structs", structs<<<n / 256, 256>>>(p, 0.1f))
    TIME("arrays", arrays<<<n / 256, 256>>>(x, vx, 0.1f))
    return finish();
}
