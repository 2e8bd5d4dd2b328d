#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <array>
#include <cstdio>
namespace cg = cooperative_groups;

__device__ int take_ticket(int* counter) {
  auto g = cg::coalesced_threads();
  int first = 0;
  if (g.thread_rank() == 0) first = atomicAdd(counter, g.size());
  return g.shfl(first, 0) + g.thread_rank();
}

__global__ void run(int* out) {
  auto warp = cg::tiled_partition<32>(cg::this_thread_block());
  int v = threadIdx.x % 7;
  int before = cg::exclusive_scan(warp, v), most = cg::reduce(warp, v * threadIdx.x, cg::greater<unsigned>());
  if (warp.thread_rank() == 31) { atomicAdd(&out[0], before + v); atomicMax(&out[1], most); }
  if (v == 3) atomicAdd(&out[3], take_ticket(&out[2]));
}

int main() {
  std::array<int, 4> h{};
  int* d;
  cudaMalloc(&d, sizeof h);
  cudaMemcpy(d, h.data(), sizeof h, cudaMemcpyHostToDevice);
  run<<<1, 96>>>(d);
  cudaMemcpy(h.data(), d, sizeof h, cudaMemcpyDeviceToHost);
  cudaFree(d);
  for (int v : h) printf("%d ", v);
  printf("\n");
  return h != std::array<int, 4>{283, 540, 14, 91};
}
