#include <stdio.h>
#include <thrust/device_vector.h>
#include <thrust/transform.h>
int main() {
    thrust::device_vector<int> in(40, 1), out(32);
    thrust::transform(in.begin(), in.end(), out.begin(), thrust::negate<int>());
    printf("%d\n", (int)out[0]);
}
