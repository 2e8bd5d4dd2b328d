#include "matmul.h"

constexpr int TILE = 16;

__global__ void multiply_kernel(const float *a, const float *b, float *c, int m, int k, int n) {
    // TODO: add up this thread's element of c, one pair of tiles at a time.
}

void multiply(const float *a, const float *b, float *c, int m, int k, int n) {
    // TODO: launch enough blocks of TILE by TILE threads to cover c.
}
