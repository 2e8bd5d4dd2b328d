#include <thrust/device_vector.h>
#include <thrust/host_vector.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/sequence.h>
#include <thrust/sort.h>
#include <thrust/transform.h>
#include <iostream>

struct scatter_fn { __host__ __device__ int operator()(int i) const { return i * 37 % 101; } };

__global__ void gaps(const int* sorted, int* out, int n) { int i = threadIdx.x; if (i < n) out[i] = sorted[i] - (i ? sorted[i - 1] : 0); }

int main() {
    thrust::device_vector<int> v(60), g(60);
    thrust::sequence(v.begin(), v.end());
    thrust::transform(v.begin(), v.end(), v.begin(), scatter_fn());
    thrust::sort(v.begin(), v.end());
    gaps<<<1, 64>>>(thrust::raw_pointer_cast(v.data()), thrust::raw_pointer_cast(g.data()), 60);
    int total = thrust::reduce(g.begin(), g.end());
    thrust::inclusive_scan(g.begin(), g.end(), g.begin());
    thrust::host_vector<int> a = v, b = g;
    for (int i = 0; i < 60; i++) if (a[i] != b[i]) return 1;
    std::cout << total << " " << a[30] << std::endl;
}
