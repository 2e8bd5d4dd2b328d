// nvcc: -std=c++20 --expt-relaxed-constexpr
#include <algorithm>
#include <array>
#include <concepts>
#include <cstdio>
#include <span>
#include <vector>

struct Limits { int low; int high; };

template <std::integral T>
__global__ void clamp_all(std::span<T> values, Limits limits, std::array<T, 3> bias) {
    for (auto i = threadIdx.x; i < values.size(); i += blockDim.x)
        values[i] = std::clamp<int>(values[i] + bias[i % bias.size()], limits.low, limits.high);
}

int main() {
    std::vector<short> h(100);
    std::ranges::generate(h, [n = -50]() mutable { return n++; });
    short* d;
    cudaMalloc(&d, std::span(h).size_bytes());
    cudaMemcpy(d, h.data(), std::span(h).size_bytes(), cudaMemcpyHostToDevice);
    clamp_all<short><<<1, 32>>>({d, h.size()}, {.low = -10, .high = 20}, {0, 1, -1});
    cudaMemcpy(h.data(), d, std::span(h).size_bytes(), cudaMemcpyDeviceToHost);
    cudaFree(d);
    std::printf("%td low, %td high\n", std::ranges::count(h, -10), std::ranges::count(h, 20));
    return std::ranges::max(h) != 20;
}
