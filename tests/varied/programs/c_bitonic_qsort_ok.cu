#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define COUNT 512

__global__ void bitonic_step(int *v, unsigned j, unsigned k)
{
  unsigned i = threadIdx.x + blockDim.x * blockIdx.x, partner = i ^ j;
  if (partner > i && ((i & k) == 0) == (v[i] > v[partner])) {
    int t = v[i];
    v[i] = v[partner];
    v[partner] = t;
  }
}

static int ascending(const void *a, const void *b) { return (*(const int *)a > *(const int *)b) - (*(const int *)a < *(const int *)b); }

int main(int argc, char *argv[])
{
  int count = argc > 1 ? atoi(argv[1]) : COUNT;
  size_t size = count * sizeof(int);
  int *a = (int *) malloc(size), *b = (int *) malloc(size), *dev;
  unsigned x = 88172645u;
  for (int i = 0; i < count; ++i) { x ^= x << 13; x ^= x >> 17; x ^= x << 5; a[i] = (int) x; }
  cudaMalloc((void**) &dev, size);
  cudaMemcpy(dev, a, size, cudaMemcpyHostToDevice);
  for (unsigned k = 2; k <= (unsigned) count; k <<= 1)
    for (unsigned j = k >> 1; j > 0; j >>= 1) bitonic_step<<<count / 128, 128>>>(dev, j, k);
  cudaMemcpy(b, dev, size, cudaMemcpyDeviceToHost);
  qsort(a, count, sizeof *a, ascending);
  int same = !memcmp(a, b, size);
  printf("%d .. %d %s\n", b[0], b[count - 1], same ? "sorted" : "NOT sorted");
  cudaFree(dev); free(a); free(b);
  return !same;
}
