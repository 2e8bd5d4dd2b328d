#include "../../timer.h"

__global__ void by_kind(float *v, int shift) {
    float x = v[INDEX];
    for (int k = 0; k < 10; k++) {
        int kind = (INDEX >> shift) % 3;
        if (kind == 0) x = sinf(x) + 1;
        else if (kind == 1) x = logf(x + 2);
        else x = 1 / (1 + expf(-x));
    }
    v[INDEX] = x;
}

int main() {
    int n = 1 << 20; float *v = zeros<float>(n);
    TIME("by_lane", by_kind<<<n / 256, 256>>>(v, 0))
    TIME("by_warp", by_kind<<<n / 256, 256>>>(v, 5))
    return finish();
}
