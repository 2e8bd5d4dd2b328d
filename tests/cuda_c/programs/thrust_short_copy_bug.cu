#include <stdio.h>
#include <thrust/device_vector.h>
int main() {
    thrust::device_vector<int> in(40, 1), out(32);
    thrust::copy(in.begin(), in.end(), out.begin());
    printf("%d\n", (int)out[0]);
}
