#include <cmath>
#include <iostream>
#include <valarray>

struct Moments {
    float n, mean, m2;
    __device__ void merge(const Moments& o) {
        if (o.n == 0) return;
        const float total = n + o.n, delta = o.mean - mean;
        mean += delta * o.n / total;
        m2 += o.m2 + delta * delta * n * o.n / total;
        n = total;
    }
};

__device__ Moments from_lane(Moments m, int offset) {
    return {__shfl_down_sync(~0u, m.n, offset), __shfl_down_sync(~0u, m.mean, offset), __shfl_down_sync(~0u, m.m2, offset)};
}

__global__ void layer_norm(float* x, int rows, int cols) {
    const int row = blockIdx.x * blockDim.y + threadIdx.y;
    if (row >= rows) return;
    x += row * cols;
    Moments m{0, 0, 0};
    for (int c = threadIdx.x; c < cols; c += 32) m.merge({1, x[c], 0});
    for (int o = 16; o; o >>= 1) m.merge(from_lane(m, o));
    const float mean = __shfl_sync(~0u, m.mean, 0), scale = rsqrtf(__shfl_sync(~0u, m.m2, 0) / cols + 1e-5f);
    for (int c = threadIdx.x; c < cols; c += 32) x[c] = (x[c] - mean) * scale;
}

int main() {
    const int rows = 6, cols = 75;
    std::valarray<float> x(rows * cols);
    for (size_t i = 0; i < x.size(); i++) x[i] = std::sin(0.1f * i) * (1 + i / cols) + 3;
    float* d;
    cudaMalloc(&d, x.size() * sizeof(float));
    cudaMemcpy(d, &x[0], x.size() * sizeof(float), cudaMemcpyHostToDevice);
    layer_norm<<<2, dim3(32, 4)>>>(d, rows, cols);
    cudaMemcpy(&x[0], d, x.size() * sizeof(float), cudaMemcpyDeviceToHost);
    cudaFree(d);
    for (int r = 0; r < rows; r++) {
        std::valarray<float> row = x[std::slice(r * cols, cols, 1)];
        if (std::abs(row.sum()) > 1e-2 || std::abs((row * row).sum() / cols - 1) > 1e-3) return 1;
    }
    std::cout.precision(3);
    std::cout << x[10] << std::endl;
}
