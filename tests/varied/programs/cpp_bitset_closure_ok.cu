#include <bitset>
#include <cstdint>
#include <iostream>
#include <queue>
#include <set>

using Row = std::uint64_t;
constexpr int kNodes = 64;

__global__ void closure(Row* rows) {
  __shared__ Row reach[kNodes];
  Row mine = rows[threadIdx.x];
  for (int k = 0; k < kNodes; ++k) {
    if (threadIdx.x == k) reach[k] = mine;
    __syncthreads();
    if (mine >> k & 1) mine |= reach[k];
  }
  rows[threadIdx.x] = mine;
}

int main() {
  Row edges[kNodes], got[kNodes], *d;
  for (int v = 0; v < kNodes; ++v) edges[v] = Row{1} << (2 * v % kNodes) | Row{1} << (v + 6) % kNodes;
  cudaMalloc(&d, sizeof edges);
  cudaMemcpy(d, edges, sizeof edges, cudaMemcpyHostToDevice);
  closure<<<1, kNodes>>>(d);
  cudaMemcpy(got, d, sizeof got, cudaMemcpyDeviceToHost);
  cudaFree(d);
  std::set<int> seen;
  std::queue<int> todo;
  for (todo.push(4); !todo.empty(); todo.pop())
    for (int w = 0; w < kNodes; ++w)
      if (std::bitset<kNodes>(edges[todo.front()])[w] && seen.insert(w).second) todo.push(w);
  std::cout << std::bitset<kNodes>(got[4]) << '\n' << std::hex << std::showbase << got[1] << '\n';
  return std::bitset<kNodes>(got[4]).count() != seen.size();
}
