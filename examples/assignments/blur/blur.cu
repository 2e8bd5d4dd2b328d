#include "blur.h"

__global__ void blur_kernel(const unsigned char *in, unsigned char *out, int width, int height) {
    // TODO: work out this thread's pixel.
}

void blur(const unsigned char *in, unsigned char *out, int width, int height) {
    // TODO: allocate, copy, launch, copy back and free.
}
