#include "../../timer.h"

__global__ void step(float *v) { v[INDEX] = 0.5f * v[INDEX] + 1; }

int main() {
    int n = 1 << 18; float *d = zeros<float>(n), *h = new float[n]();
    TIME("each_step", for (int k = 0; k < 20; k++) {
        cudaMemcpy(d, h, n * 4, cudaMemcpyHostToDevice); step<<<n / 256, 256>>>(d); cudaMemcpy(h, d, n * 4, cudaMemcpyDeviceToHost); })
    TIME("once", cudaMemcpy(d, h, n * 4, cudaMemcpyHostToDevice); for (int k = 0; k < 20; k++) step<<<n / 256, 256>>>(d);
        cudaMemcpy(h, d, n * 4, cudaMemcpyDeviceToHost))
    TIME("by_element", for (int k = 0; k < 200; k++) cudaMemcpy(h + k, d + k, 4, cudaMemcpyDeviceToHost))
    delete[] h;
    return finish();
}
