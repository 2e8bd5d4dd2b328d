#include <cstdio>
#include <functional>
#include <string>
#include <unordered_map>

typedef int (*binary)(int, int);
__device__ int add(int a, int b) { return a + b; }
__device__ int subtract(int a, int b) { return a - b; }
__device__ __noinline__ int multiply(int a, int b) { return a * b; }
__device__ binary table[] = {add, subtract, multiply};

__global__ void apply(int which, int* x) { x[threadIdx.x] = table[which](x[threadIdx.x], threadIdx.x); }

int main() {
    std::unordered_map<char, std::pair<int, std::function<int(int, int)>>> ops{
        {'+', {0, std::plus<int>()}}, {'-', {1, std::minus<int>()}}, {'*', {2, std::multiplies<int>()}}};
    int h[16], want[16] = {}, *d;
    cudaMalloc(&d, sizeof h);
    cudaMemset(d, 0, sizeof h);
    for (char symbol : std::string("++*-*+")) {
        auto& op = ops.at(symbol);
        apply<<<1, 16>>>(op.first, d);
        for (int i = 0; i < 16; ++i) want[i] = op.second(want[i], i);
    }
    cudaMemcpy(h, d, sizeof h, cudaMemcpyDeviceToHost);
    cudaFree(d);
    std::printf("%s\n", (std::to_string(h[2]) + "," + std::to_string(h[15])).c_str());
    for (int i = 0; i < 16; ++i) if (h[i] != want[i]) return 1;
}
