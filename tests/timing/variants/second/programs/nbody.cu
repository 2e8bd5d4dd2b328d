#include "../../timer.h"

__device__ float pull(float4 a, float4 b, bool exact) {
    float dx = b.x - a.x, dy = b.y - a.y, dz = b.z - a.z, r2 = dx * dx + dy * dy + dz * dz + 0.01f;
    if (exact) return b.w * dx / pow(r2, 1.5);
    float inverse = rsqrtf(r2);
    return b.w * dx * inverse * inverse * inverse;
}
template <bool EXACT> __global__ void forces(float *out, const float4 *bodies, int n) {
    float4 own = bodies[INDEX]; float sum = 0;
    for (int k = 0; k < n; k++) sum += pull(own, bodies[k], EXACT);
    out[INDEX] = sum;
}

int main() {
    int n = 1 << 15; float *out = zeros<float>(n);
    float4 *bodies = filled<float4>(n, [](size_t i) { return make_float4(i % 97, i % 31, i % 13, 1); });
    TIME("double_pow", forces<true><<<n / 128, 128>>>(out, bodies, 128))
    TIME("rsqrt", forces<false><<<n / 128, 128>>>(out, bodies, 128))
    return finish();
}
