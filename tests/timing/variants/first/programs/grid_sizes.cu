#include "../../timer.h"

__global__ void saxpy(float *y, const float *x, int n) {
    for (int i = INDEX; i < n; i += gridDim.x * blockDim.x) y[i] += 2 * x[i];
}

int main() {
    int n = 1 << 20; float *x = zeros<float>(n), *y = zeros<float>(n);
    TIME("one_warp", saxpy<<<1, 32>>>(y, x, n))
    TIME("one_block", saxpy<<<1, 256>>>(y, x, n))
    TIME("32_blocks", saxpy<<<32, 256>>>(y, x, n))
    TIME("whole_grid", saxpy<<<n / 256, 256>>>(y, x, n))
    return finish();
}
