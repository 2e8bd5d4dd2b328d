#include "../../timer.h"

template <class T> __global__ void escape(int *out, int n, unsigned factor) {
    unsigned i = INDEX * factor % (n * n);
    T cx = T(3) * (i % n) / n - 2, cy = T(3) * (i / n) / n - T(1.5), x = 0, y = 0; int turns = 0;
    while (turns < 500 && x * x + y * y < 4) { T next = x * x - y * y + cx; y = 2 * x * y + cy; x = next; turns++; }
    out[INDEX] = turns;
}

int main() {
    int n = 512, *out = zeros<int>(n * n);
    TIME("shuffled", escape<float><<<n * n / 256, 256>>>(out, n, 40503))
    TIME("in_double", escape<double><<<n * n / 256, 256>>>(out, n, 1))
    TIME("in_order", escape<float><<<n * n / 256, 256>>>(out, n, 1))
    return finish();
}
