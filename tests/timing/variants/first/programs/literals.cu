#include "../../timer.h"

__global__ void doubles(float *v) {
    float x = v[INDEX];
    for (int k = 0; k < 100; k++) x = 3.7 * x * (1.0 - x);
    v[INDEX] = x;
}
__global__ void floats(float *v) {
    float x = v[INDEX];
    for (int k = 0; k < 100; k++) x = 3.7f * x * (1.0f - x);
    v[INDEX] = x;
}

int main() {
    int n = 1 << 20; float *v = zeros<float>(n);
    TIME("doubles", doubles<<<n / 256, 256>>>(v))
    TIME("floats", floats<<<n / 256, 256>>>(v))
    return finish();
}
