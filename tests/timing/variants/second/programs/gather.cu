#include "../../timer.h"

__global__ void pull(float *out, const float *in, const int *from) { out[INDEX] = in[from[INDEX]]; }
__global__ void push(float *out, const float *in, const int *to) { out[to[INDEX]] = in[INDEX]; }

int main() {
    const int n = 1 << 21; float *in = zeros<float>(n), *out = zeros<float>(n);
    int *shuffled = filled<int>(n, [](size_t i) { return i * 1664525 % n; }), *same = filled<int>(n, [](size_t i) { return i; });
    TIME("scatter", push<<<n / 512, 512>>>(out, in, shuffled))
    TIME("gather", pull<<<n / 512, 512>>>(out, in, shuffled))
    TIME("in_order", pull<<<n / 512, 512>>>(out, in, same))
    return finish();
}
