#include <stdio.h>
#include <thrust/device_vector.h>
#include <thrust/scan.h>
int main() {
    thrust::device_vector<int> in(40, 1), out;
    out.reserve(40);
    thrust::inclusive_scan(in.begin(), in.end(), out.begin());
    printf("%d\n", thrust::reduce(out.begin(), out.end()));
}
