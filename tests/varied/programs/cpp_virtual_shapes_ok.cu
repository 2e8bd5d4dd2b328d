#include <cstdio>

struct Shape {
  __device__ virtual int area() const = 0;
  __device__ virtual ~Shape() {}
};
struct Rect : Shape {
  int w, h;
  __device__ Rect(int w, int h) : w(w), h(h) {}
  __device__ int area() const override { return w * h; }
};
struct Triangle final : Rect {
  using Rect::Rect;
  __device__ int area() const override { return Rect::area() / 2; }
};

__global__ void create(Shape** s) { int i = threadIdx.x; s[i] = i % 2 ? new Triangle(i, 4) : new Rect(i, 3); }
__global__ void measure(Shape* const* s, int* total) { atomicAdd(total, s[threadIdx.x]->area()); }
__global__ void destroy(Shape** s) { delete s[threadIdx.x]; }

int main() {
  Shape** shapes;
  int *d, total = 0;
  cudaMalloc(&shapes, 10 * sizeof(Shape*));
  cudaMalloc(&d, sizeof(int));
  cudaMemset(d, 0, sizeof(int));
  create<<<1, 10>>>(shapes);
  measure<<<1, 10>>>(shapes, d);
  destroy<<<1, 10>>>(shapes);
  cudaMemcpy(&total, d, sizeof(int), cudaMemcpyDeviceToHost);
  cudaFree(shapes);
  cudaFree(d);
  printf("area %d\n", total);
  return total != 110;
}
