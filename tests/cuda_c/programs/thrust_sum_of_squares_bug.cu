#include <stdio.h>
#include <thrust/device_vector.h>
#include <thrust/sequence.h>
struct AddSquare { __device__ float operator()(float total, float x) const { return total + x * x; } };
int main() {
    thrust::device_vector<float> values(1000);
    thrust::sequence(values.begin(), values.end(), 0.0f, 0.001f);
    float total = thrust::reduce(values.begin(), values.end(), 0.0f, AddSquare());
    printf("%d\n", total > 332 && total < 334);
}
