#include <stdio.h>
#include <thrust/device_vector.h>
__global__ void number(int *a) { a[threadIdx.x] = threadIdx.x; }
int main() {
    thrust::device_vector<int> values(32);
    int *raw = thrust::raw_pointer_cast(values.data());
    values.resize(64);
    number<<<1, 32>>>(raw);
    printf("%d\n", (int)values[5]);
}
