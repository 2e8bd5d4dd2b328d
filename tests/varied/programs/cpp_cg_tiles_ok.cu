#include <cooperative_groups.h>
#include <iostream>
#include <vector>
namespace cg = cooperative_groups;

template <typename Tile>
__device__ int tile_sum(const Tile& tile, int v) {
  for (int o = tile.size() / 2; o > 0; o /= 2) v += tile.shfl_down(v, o);
  return tile.shfl(v, 0);
}

__global__ void shares(const int* in, float* out) {
  cg::thread_block block = cg::this_thread_block();
  auto tile = cg::tiled_partition<16>(block);
  int i = block.group_index().x * block.size() + block.thread_rank();
  __shared__ int totals[4];
  int total = tile_sum(tile, in[i]);
  if (tile.thread_rank() == 0) totals[tile.meta_group_rank()] = total;
  block.sync();
  out[i] = in[i] + totals[(tile.meta_group_rank() + 1) % tile.meta_group_size()] - total;
}

int main() {
  std::vector<int> in(128);
  for (size_t i = 0; i < in.size(); ++i) in[i] = i;
  std::vector<float> out(in.size());
  int* d_in; float* d_out;
  cudaMalloc(&d_in, 512); cudaMalloc(&d_out, 512);
  cudaMemcpy(d_in, &in[0], 512, cudaMemcpyHostToDevice);
  shares<<<2, 64>>>(d_in, d_out);
  cudaMemcpy(&out[0], d_out, 512, cudaMemcpyDeviceToHost);
  cudaFree(d_in); cudaFree(d_out);
  std::cout << out[0] << " " << out[127] << "\n";
  return !(out[0] == 256 && out[127] == 127 - 768);
}
