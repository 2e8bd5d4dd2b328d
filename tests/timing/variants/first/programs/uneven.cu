#include "../../timer.h"

__global__ void iterate(float *out, const int *turns) {
    float x = 0.3f;
    for (int k = 0; k < turns[INDEX]; k++) x = sqrtf(x + 1);
    out[INDEX] = x;
}

int main() {
    int n = 1 << 19; float *out = zeros<float>(n);
    int *mixed = filled<int>(n, [](size_t i) { return i % 16 ? 4 : 200; });
    int *sorted = filled<int>(n, [](size_t i) { return i / 32 % 16 ? 4 : 200; });
    TIME("mixed", iterate<<<n / 256, 256>>>(out, mixed))
    TIME("sorted", iterate<<<n / 256, 256>>>(out, sorted))
    return finish();
}
