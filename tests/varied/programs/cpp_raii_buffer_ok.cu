#include <iostream>
#include <numeric>
#include <stdexcept>
#include <utility>
#include <vector>

inline void check(cudaError_t e) { if (e != cudaSuccess) throw std::runtime_error(cudaGetErrorString(e)); }

template <class T>
class Buffer {
 public:
  explicit Buffer(std::size_t n) : n_(n) { check(cudaMalloc(&p_, n * sizeof(T))); }
  explicit Buffer(const std::vector<T>& v) : Buffer(v.size()) { check(cudaMemcpy(p_, v.data(), bytes(), cudaMemcpyHostToDevice)); }
  Buffer(Buffer&& o) noexcept : p_(std::exchange(o.p_, nullptr)), n_(o.n_) {}
  Buffer& operator=(Buffer&& o) noexcept { std::swap(p_, o.p_); std::swap(n_, o.n_); return *this; }
  ~Buffer() { cudaFree(p_); }
  T* data() const { return p_; }
  std::size_t size() const { return n_; }
  std::vector<T> host() const { std::vector<T> v(n_); check(cudaMemcpy(v.data(), p_, bytes(), cudaMemcpyDeviceToHost)); return v; }
 private:
  std::size_t bytes() const { return n_ * sizeof(T); }
  T* p_ = nullptr;
  std::size_t n_;
};

template <class T> __global__ void pair_up(T* out, const T* in, std::size_t n) {
  std::size_t i = threadIdx.x;
  out[i] = in[2 * i] + (2 * i + 1 < n ? in[2 * i + 1] : T{});
}

int main() try {
  std::vector<long> v(777);
  std::iota(v.begin(), v.end(), 1);
  Buffer<long> level(v);
  while (level.size() > 1) {
    Buffer<long> next((level.size() + 1) / 2);
    pair_up<<<1, next.size()>>>(next.data(), level.data(), level.size());
    level = std::move(next);
  }
  const auto total = level.host().front();
  std::cout << "total = " << total << std::endl;
  return total != std::accumulate(v.begin(), v.end(), 0L);
} catch (const std::exception& e) {
  std::cerr << e.what() << '\n';
  return 2;
}
