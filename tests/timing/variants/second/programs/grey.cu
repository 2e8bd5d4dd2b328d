#include "../../timer.h"

__global__ void by_pixel(unsigned char *out, const unsigned char *rgb) {
    int i = INDEX;
    out[i] = 0.21f * rgb[3 * i] + 0.72f * rgb[3 * i + 1] + 0.07f * rgb[3 * i + 2];
}
__global__ void by_row(unsigned char *out, const unsigned char *rgb, int width) {
    for (int i = INDEX * width; i < (INDEX + 1) * width; i++)
        out[i] = 0.21f * rgb[3 * i] + 0.72f * rgb[3 * i + 1] + 0.07f * rgb[3 * i + 2];
}

int main() {
    int width = 1920, height = 1024, n = width * height;
    unsigned char *rgb = zeros<unsigned char>(3 * n), *out = zeros<unsigned char>(n);
    TIME("one_thread_blocks", by_pixel<<<n / 8, 1>>>(out, rgb))
    TIME("by_row", by_row<<<height / 64, 64>>>(out, rgb, width))
    TIME("by_pixel", by_pixel<<<n / 256, 256>>>(out, rgb))
    return finish();
}
