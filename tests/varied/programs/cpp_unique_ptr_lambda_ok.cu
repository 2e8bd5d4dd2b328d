// nvcc: --extended-lambda
#include <algorithm>
#include <cstdio>
#include <memory>

struct DeviceFree { void operator()(void* p) const { cudaFree(p); } };
template <typename T> using device_ptr = std::unique_ptr<T[], DeviceFree>;

template <typename T> device_ptr<T> make_device(size_t n) {
    void* p{};
    cudaMalloc(&p, n * sizeof(T));
    return device_ptr<T>{static_cast<T*>(p)};
}

template <typename F> __global__ void for_each_kernel(int n, F f) {
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) f(i);
}
template <typename F> void parallel_for(int n, F f) { for_each_kernel<<<2, 64>>>(n, f); }

int main() {
    constexpr int n = 300;
    auto x = make_device<float>(n), y = make_device<float>(n);
    float *px = x.get(), *py = y.get();
    auto cubic = [] __host__ __device__(float t) { return ((t - 3) * t + 2) * t; };
    parallel_for(n, [=] __device__(int i) { px[i] = i / 4.0f; });
    parallel_for(n, [=] __device__(int i) { py[i] = cubic(px[n - 1 - i]); });
    std::unique_ptr<float[]> h(new float[n]);
    cudaMemcpy(h.get(), py, n * sizeof(float), cudaMemcpyDeviceToHost);
    auto [lo, hi] = std::minmax_element(h.get(), h.get() + n);
    std::printf("%.3f at %td, %.0f\n", *lo, lo - h.get(), *hi);
    return *lo != cubic(1.5f);
}
