#include <math.h>
#include <stdio.h>

#define BODIES 100
#define TILE 32

__device__ float3 pull(float4 a, float4 b, float3 acc) {
    float3 r = {b.x - a.x, b.y - a.y, b.z - a.z};
    float inv = rsqrtf(r.x * r.x + r.y * r.y + r.z * r.z + 0.01f), s = b.w * inv * inv * inv;
    acc.x += r.x * s; acc.y += r.y * s; acc.z += r.z * s;
    return acc;
}

__global__ void forces(const float4 *body, float3 *force) {
    extern __shared__ float4 tile[];
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float4 me = body[i < BODIES ? i : 0];
    float3 acc = make_float3(0, 0, 0);
    for (int first = 0; first < BODIES; first += TILE) {
        if (first + threadIdx.x < BODIES) tile[threadIdx.x] = body[first + threadIdx.x];
        __syncthreads();
        for (int j = 0; j < min(TILE, BODIES - first); j++) acc = pull(me, tile[j], acc);
        __syncthreads();
    }
    if (i < BODIES) force[i] = make_float3(acc.x * me.w, acc.y * me.w, acc.z * me.w);
}

int main() {
    float4 h[BODIES], *body;
    float3 f[BODIES], *force;
    for (int i = 0; i < BODIES; i++) h[i] = make_float4(cosf(i) * 3, sinf(i) * 3, i * 0.1f, 1 + i % 3);
    cudaMalloc(&body, sizeof h);
    cudaMalloc(&force, sizeof f);
    cudaMemcpy(body, h, sizeof h, cudaMemcpyHostToDevice);
    forces<<<(BODIES + TILE - 1) / TILE, TILE, TILE * sizeof(float4)>>>(body, force);
    cudaMemcpy(f, force, sizeof f, cudaMemcpyDeviceToHost);
    double net = 0;
    for (int i = 0; i < BODIES; i++) net += f[i].x + f[i].y + f[i].z;
    printf("f0 = %.1f, momentum %s\n", f[0].z, fabs(net) < 1e-2 ? "conserved" : "LOST");
    cudaFree(body);
    cudaFree(force);
    return fabs(net) >= 1e-2;
}
