#include <algorithm>
#include <cstdio>
#include <vector>

template <typename T, int Capacity>
class Smallest {
  T items_[Capacity];  // only the first size_ are set
  int size_ = 0;
 public:
  __device__ void offer(T v) {
    if (size_ == Capacity && !(v < items_[Capacity - 1])) return;
    int at = size_ < Capacity ? size_++ : Capacity - 1;
    for (; at > 0 && v < items_[at - 1]; --at) items_[at] = items_[at - 1];
    items_[at] = v;
  }
  __host__ __device__ const T* begin() const { return items_; }
  __host__ __device__ const T* end() const { return items_ + size_; }
};

struct Neighbour {
  short id;
  int distance;
  __host__ __device__ bool operator<(const Neighbour& o) const { return distance != o.distance ? distance < o.distance : id < o.id; }
};
using Best = Smallest<Neighbour, 4>;

__global__ void knn(const int* x, int n, int radius, Best* out) {
  Best best;
  for (short j = 0; j < n; ++j) {
    int d = abs(x[j] - x[threadIdx.x]);
    if (j != threadIdx.x && d <= radius) best.offer({j, d});
  }
  out[threadIdx.x] = best;
}

int main() {
  std::vector<int> x;
  for (int i = 0; i < 30; ++i) x.push_back(i * i);
  int* dx; Best* out;
  cudaMalloc(&dx, 30 * sizeof(int));
  cudaMalloc(&out, 30 * sizeof(Best));
  cudaMemcpy(dx, x.data(), 30 * sizeof(int), cudaMemcpyHostToDevice);
  knn<<<1, 30>>>(dx, 30, 40, out);
  std::vector<Best> best(30);
  cudaMemcpy(best.data(), out, 30 * sizeof(Best), cudaMemcpyDeviceToHost);
  cudaFree(dx); cudaFree(out);
  for (int q : {3, 15, 29}) {
    printf("%d:", q);
    for (auto n : best[q]) printf(" %d(%d)", n.id, n.distance);
    printf("\n");
    if (!std::is_sorted(best[q].begin(), best[q].end())) return 1;
  }
}
