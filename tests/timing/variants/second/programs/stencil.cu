#include "../../timer.h"

template <bool SWAPPED> __global__ void heat(float *out, const float *in, int n) {
    int a = INDEX, b = blockIdx.y * blockDim.y + threadIdx.y, x = SWAPPED ? b : a, y = SWAPPED ? a : b;
    if (x > 0 && y > 0 && x < n - 1 && y < n - 1)
        out[y * n + x] = 0.25f * (in[y * n + x - 1] + in[y * n + x + 1] + in[(y - 1) * n + x] + in[(y + 1) * n + x]);
}

int main() {
    int n = 1536; float *in = zeros<float>(n * n), *out = zeros<float>(n * n);
    TIME("swapped", heat<true><<<dim3(n / 32, n / 8), dim3(32, 8)>>>(out, in, n))
    TIME("four_by_four", heat<false><<<dim3(n / 4, n / 4), dim3(4, 4)>>>(out, in, n))
    TIME("by_rows", heat<false><<<dim3(n / 32, n / 8), dim3(32, 8)>>>(out, in, n))
    return finish();
}
