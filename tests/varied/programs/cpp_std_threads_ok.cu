// nvcc: --default-stream per-thread
#include <atomic>
#include <future>
#include <iostream>
#include <mutex>
#include <thread>
#include <vector>

__global__ void digit_sums(int first, int* total) {
    int s = 0;
    for (int n = first + threadIdx.x; n; n /= 10) s += n % 10;
    atomicAdd(total, s);
}

int on_gpu(int first) {
    int *d, h;
    cudaMalloc(&d, sizeof h);
    cudaMemsetAsync(d, 0, sizeof h, cudaStreamPerThread);
    digit_sums<<<1, 125>>>(first, d);
    cudaMemcpy(&h, d, sizeof h, cudaMemcpyDeviceToHost);
    cudaFree(d);
    return h;
}

int main() {
    std::atomic<int> next{0};
    std::mutex m;
    int total = 0;
    std::vector<std::thread> pool;
    for (int t = 0; t < 3; ++t)
        pool.emplace_back([&] {
            for (int job; (job = next++) < 7;) {
                int part = on_gpu(125 * job);
                std::lock_guard<std::mutex> hold(m);
                total += part;
            }
        });
    auto last = std::async(std::launch::async, on_gpu, 875);
    for (auto& t : pool) t.join();
    total += last.get();
    std::cout << total << std::endl;
    return total == 13500 ? 0 : 1;
}
