#include "../../timer.h"

__global__ void brighten(float *image, int width, int first_row) { image[(first_row + blockIdx.y) * width + INDEX] += 1; }

int main() {
    int n = 1024; float *image = zeros<float>(n * n);
    TIME("launch_a_row", for (int row = 0; row < n; row++) brighten<<<n / 256, 256>>>(image, n, row))
    TIME("one_launch", brighten<<<dim3(n / 256, n), 256>>>(image, n, 0))
    return finish();
}
