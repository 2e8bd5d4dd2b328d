#include <cstddef>
#include <iostream>
#include <new>
#include <vector>

template <class T> struct Pinned {
  using value_type = T;
  Pinned() = default;
  template <class U> Pinned(const Pinned<U>&) {}
  T* allocate(std::size_t n) { T* p; if (cudaMallocHost(&p, n * sizeof(T)) != cudaSuccess) throw std::bad_alloc(); return p; }
  void deallocate(T* p, std::size_t) { cudaFreeHost(p); }
  bool operator==(const Pinned&) const { return true; }
  bool operator!=(const Pinned&) const { return false; }
};

struct Stream {
  cudaStream_t s;
  Stream() { cudaStreamCreate(&s); }
  Stream(const Stream&) = delete;
  ~Stream() { cudaStreamSynchronize(s); cudaStreamDestroy(s); }
  operator cudaStream_t() const { return s; }
};

__global__ void relu(float* x, int n) { int i = blockIdx.x * blockDim.x + threadIdx.x; if (i < n && x[i] < 0) x[i] = 0; }

int main() {
  std::vector<float, Pinned<float>> x;
  for (int i = 0; i < 1000; ++i) x.push_back(i % 5 - 2);
  float* d;
  cudaMalloc(&d, x.size() * sizeof(float));
  {
    Stream streams[3];
    const int chunk = 150;
    for (int at = 0, k = 0; at < (int)x.size(); at += chunk, ++k) {
      const int n = std::min<int>(chunk, x.size() - at);
      cudaMemcpyAsync(d + at, &x[at], n * sizeof(float), cudaMemcpyHostToDevice, streams[k % 3]);
      relu<<<2, 128, 0, streams[k % 3]>>>(d + at, n);
      cudaMemcpyAsync(&x[at], d + at, n * sizeof(float), cudaMemcpyDeviceToHost, streams[k % 3]);
    }
  }
  float sum = 0;
  for (float v : x) sum += v;
  cudaFree(d);
  std::cout << sum << '\n';
  return sum != 600;
}
