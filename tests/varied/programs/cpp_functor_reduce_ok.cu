#include <algorithm>
#include <cstdint>
#include <iomanip>
#include <iostream>
#include <limits>
#include <random>
#include <vector>

template <typename T> struct Max { T identity; __host__ __device__ T operator()(T a, T b) const { return a < b ? b : a; } };
struct Xor { std::uint32_t identity = 0; __host__ __device__ std::uint32_t operator()(std::uint32_t a, std::uint32_t b) const { return a ^ b; } };

template <typename T> struct Shared {
    __device__ operator T*() { extern __shared__ double memory[]; return reinterpret_cast<T*>(memory); }
};

template <typename T, typename Op>
__global__ void reduce(const T* in, int n, T* out, Op op) {
    T* s = Shared<T>();
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    s[threadIdx.x] = i < n ? in[i] : op.identity;
    for (unsigned d = 1; d < blockDim.x; d *= 2) {
        __syncthreads();
        if (threadIdx.x % (2 * d) == 0) s[threadIdx.x] = op(s[threadIdx.x], s[threadIdx.x + d]);
    }
    if (threadIdx.x == 0) out[blockIdx.x] = s[0];
}

template <typename T, typename Op> bool test(const char* label, const std::vector<T>& v, Op op) {
    T *d, result, expected = op.identity;
    const int n = v.size(), blocks = (n + 63) / 64;
    cudaMalloc(&d, (n + blocks + 1) * sizeof(T));
    cudaMemcpy(d, v.data(), n * sizeof(T), cudaMemcpyHostToDevice);
    reduce<<<blocks, 64, 64 * sizeof(T)>>>(d, n, d + n, op);
    reduce<<<1, 64, 64 * sizeof(T)>>>(d + n, blocks, d + n + blocks, op);
    cudaMemcpy(&result, d + n + blocks, sizeof(T), cudaMemcpyDeviceToHost);
    cudaFree(d);
    for (auto x : v) expected = op(expected, x);
    std::cout << std::left << std::setw(6) << label << std::fixed << std::setprecision(1) << result << '\n';
    return result == expected;
}

int main() {
    std::mt19937 rng(2024);
    std::vector<std::uint32_t> words(1000);
    std::generate(words.begin(), words.end(), std::ref(rng));
    std::vector<double> reals(words.begin(), words.end());
    return !(test("xor", words, Xor{}) & test("max", reals, Max<double>{std::numeric_limits<double>::lowest()}));
}
