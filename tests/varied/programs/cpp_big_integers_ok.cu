#include <cstdint>
#include <iomanip>
#include <iostream>
#include <sstream>
#include <string>
#include <vector>

constexpr std::uint32_t kBase = 10000;

__global__ void columns(const std::uint32_t* a, int na, const std::uint32_t* b, int nb, unsigned long long* sums) {
  const int i = blockIdx.x, j = threadIdx.x;
  if (i < na && j < nb) atomicAdd(&sums[i + j], static_cast<unsigned long long>(a[i]) * b[j]);
}

using Number = std::vector<std::uint32_t>;

Number square(const Number& a) {
  const int n = static_cast<int>(a.size());
  std::uint32_t* d_a = nullptr;
  unsigned long long* d_sums = nullptr;
  std::vector<unsigned long long> sums(2 * n);
  cudaMalloc(reinterpret_cast<void**>(&d_a), n * sizeof(*d_a));
  cudaMalloc(reinterpret_cast<void**>(&d_sums), sums.size() * sizeof(*d_sums));
  cudaMemcpyAsync(d_a, a.data(), n * sizeof(*d_a), cudaMemcpyHostToDevice);
  cudaMemsetAsync(d_sums, 0, sums.size() * sizeof(*d_sums));
  columns<<<n, n>>>(d_a, n, d_a, n, d_sums);
  cudaMemcpyAsync(sums.data(), d_sums, sums.size() * sizeof(*d_sums), cudaMemcpyDeviceToHost);
  cudaDeviceSynchronize();
  cudaFree(d_a);
  cudaFree(d_sums);
  Number result;
  unsigned long long carry = 0;
  for (auto s : sums) { result.push_back((carry += s) % kBase); carry /= kBase; }
  while (result.back() == 0) result.pop_back();
  return result;
}

int main() {
  Number x{2};
  for (int i = 0; i < 7; ++i) x = square(x);
  std::stringstream text;
  for (auto it = x.rbegin(); it != x.rend(); ++it) text << std::setfill('0') << std::setw(it == x.rbegin() ? 0 : 4) << *it;
  std::string digits;
  text >> digits;
  std::cout << digits << "\n";
  return digits.compare("340282366920938463463374607431768211456") != 0;
}
