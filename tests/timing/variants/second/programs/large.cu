#include "../../timer.h"

__global__ void triad(float *a, const float *b, const float *c, int stride) { int i = INDEX * stride; a[i] = b[i] + 3 * c[i]; }

int main() {
    int n = 1 << 24; float *a = zeros<float>(n), *b = zeros<float>(n), *c = zeros<float>(n);
    TIME("every_eighth", triad<<<n / 8 / 256, 256>>>(a, b, c, 8))
    TIME("first_eighth", triad<<<n / 8 / 256, 256>>>(a, b, c, 1))
    TIME("all", triad<<<n / 256, 256>>>(a, b, c, 1))
    return finish();
}
