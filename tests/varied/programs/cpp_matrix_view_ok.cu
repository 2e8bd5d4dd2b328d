#include <cassert>
#include <chrono>
#include <iostream>
#include <vector>

namespace la {
enum class Order { Row, Column };

template <typename T, Order O>
struct View {
  T* data;
  int rows, cols;
  __host__ __device__ T& operator()(int r, int c) const {
    if constexpr (O == Order::Row) return data[r * cols + c];
    else return data[c * rows + r];
  }
};

template <int Coarse, typename A, typename B, typename C>
__global__ void multiply(A a, B b, C c) {
  const int r = blockIdx.y * blockDim.y + threadIdx.y, c0 = (blockIdx.x * blockDim.x + threadIdx.x) * Coarse;
  if (r >= c.rows) return;
  int acc[Coarse] = {};
  for (int k = 0; k < a.cols; ++k)
#pragma unroll
    for (int j = 0; j < Coarse; ++j)
      if (c0 + j < c.cols) acc[j] += a(r, k) * b(k, c0 + j);
  for (int j = 0; j < Coarse && c0 + j < c.cols; ++j) c(r, c0 + j) = acc[j];
}
}  // namespace la

int main() {
  using namespace la;
  const int m = 9, k = 14, n = 22;
  std::vector<int> h(m * k + k * n + m * n);
  for (size_t i = 0; i < h.size(); ++i) h[i] = int(i % 9) - 4;
  int* d;
  cudaMalloc(&d, h.size() * sizeof(int));
  cudaMemcpy(d, h.data(), h.size() * sizeof(int), cudaMemcpyHostToDevice);
  auto a = [&](int* p) { return View<const int, Order::Row>{p, m, k}; };
  auto b = [&](int* p) { return View<const int, Order::Column>{p + m * k, k, n}; };
  auto c = [&](int* p) { return View<int, Order::Row>{p + m * k + k * n, m, n}; };
  const auto start = std::chrono::steady_clock::now();
  multiply<4><<<dim3(2, 2), dim3(4, 8)>>>(a(d), b(d), c(d));
  cudaMemcpy(h.data(), d, h.size() * sizeof(int), cudaMemcpyDeviceToHost);
  assert(std::chrono::steady_clock::now() >= start);
  cudaFree(d);
  for (int r = 0; r < m; ++r)
    for (int col = 0; col < n; ++col) {
      int want = 0;
      for (int i = 0; i < k; ++i) want += a(h.data())(r, i) * b(h.data())(i, col);
      assert(c(h.data())(r, col) == want);
    }
  std::cout << "C[8][21] = " << h.back() << "\n";
}
