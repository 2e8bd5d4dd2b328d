#include <iostream>
#include <list>
#include <string>

class Workspace {
 public:
  static Workspace& get() { static Workspace w; return w; }
  template <typename T> T* take(size_t n) {
    used_ = (used_ + alignof(T) - 1) / alignof(T) * alignof(T);
    T* p = reinterpret_cast<T*>(base_ + used_);
    used_ += n * sizeof(T);
    return p;
  }
 private:
  Workspace() { cudaMalloc(&base_, 1 << 16); }
  ~Workspace() { cudaFree(base_); }
  char* base_;
  size_t used_ = 0;
};

struct ScopedTimer {
  ScopedTimer(std::list<std::string>& log, std::string name) : log(log), name(std::move(name)) {
    cudaEventCreate(&start); cudaEventCreate(&stop); cudaEventRecord(start);
  }
  ~ScopedTimer() {
    float ms;
    cudaEventRecord(stop); cudaEventSynchronize(stop); cudaEventElapsedTime(&ms, start, stop);
    log.push_back(name + (ms >= 0 ? " timed" : " failed"));
    cudaEventDestroy(start); cudaEventDestroy(stop);
  }
  std::list<std::string>& log;
  std::string name;
  cudaEvent_t start, stop;
};

__global__ void signs(signed char* s) { s[threadIdx.x] = threadIdx.x % 2 ? -1 : 1; }
__global__ void terms(double* t, const signed char* s) { t[threadIdx.x] = 4.0 * s[threadIdx.x] / (2 * threadIdx.x + 1); }

int main() {
  std::list<std::string> log;
  auto* s = Workspace::get().take<signed char>(501);
  auto* t = Workspace::get().take<double>(501);
  { ScopedTimer timer(log, "signs"); signs<<<1, 501>>>(s); }
  { ScopedTimer timer(log, "terms"); terms<<<1, 501>>>(t, s); }
  double h[501], pi = 0;
  cudaMemcpy(h, t, sizeof h, cudaMemcpyDeviceToHost);
  for (double term : h) pi += term;
  for (const auto& line : log) std::cout << line << "; ";
  std::cout << pi << std::endl;
  return pi < 3.14 || pi > 3.15;
}
