// Each of the two generators, from seeded random starts. Integers and uniform values are printed whole.
#include <curand_kernel.h>
#include <stdio.h>

struct Drawn { unsigned integers[3]; float uniform, normals[6]; double wide[5]; };

template <class State> __global__ void draw(const unsigned long long *starts, Drawn *all) {
    const unsigned long long *start = starts + 3 * threadIdx.x;
    Drawn &out = all[threadIdx.x];
    State state;
    curand_init(start[0], start[1], start[2], &state);
    out.integers[0] = curand(&state);
    out.uniform = curand_uniform(&state);
    out.wide[0] = curand_uniform_double(&state);
    for (int i = 0; i < 3; i++) out.normals[i] = curand_normal(&state);
    out.normals[3] = curand_log_normal(&state, 0.5f, 0.25f);
    float2 pair = curand_normal2(&state);
    out.normals[4] = pair.x, out.normals[5] = pair.y;
    for (int i = 1; i < 3; i++) out.wide[i] = curand_normal_double(&state);
    out.wide[3] = curand_log_normal_double(&state, 0.5, 0.25);
    out.wide[4] = curand_normal2_double(&state).y;
    skipahead(start[1], &state);
    out.integers[1] = curand(&state);
    skipahead_sequence(start[2], &state);
    out.integers[2] = curand(&state);
}

__global__ void by_fours() {
    curandStatePhilox4_32_10_t state;
    curand_init(5, 6, 7, &state);
    uint4 integers = curand4(&state);
    float4 uniform = curand_uniform4(&state), normal = curand_normal4(&state);
    printf("%u %u %.9g %.3f %.17g\n", integers.x, integers.w, uniform.z, normal.w, curand_uniform2_double(&state).y);
}

int main() {
    const int count = 8;
    unsigned long long starts[3 * count], seed = 11, *d_starts;
    for (unsigned long long &start : starts) {
        seed = seed * 6364136223846793005ULL + 1442695040888963407ULL;
        start = seed >> (seed >> 20) % 64;
    }
    Drawn drawn[2 * count], *d_drawn;
    cudaMalloc(&d_starts, sizeof starts), cudaMalloc(&d_drawn, sizeof drawn);
    cudaMemcpy(d_starts, starts, sizeof starts, cudaMemcpyHostToDevice);
    draw<curandState><<<1, count>>>(d_starts, d_drawn);
    draw<curandStatePhilox4_32_10_t><<<1, count>>>(d_starts, d_drawn + count);
    by_fours<<<1, 1>>>();
    cudaMemcpy(drawn, d_drawn, sizeof drawn, cudaMemcpyDeviceToHost);
    for (const Drawn &one : drawn) {
        printf("%u %u %u %.9g %.17g", one.integers[0], one.integers[1], one.integers[2], one.uniform, one.wide[0]);
        for (float normal : one.normals) printf(" %.3f", normal);
        for (int i = 1; i < 5; i++) printf(" %.9f", one.wide[i]);
        puts("");
    }
    printf("%zu %zu\n", sizeof(curandState), sizeof(curandStatePhilox4_32_10_t));
    cudaFree(d_starts), cudaFree(d_drawn);
}
