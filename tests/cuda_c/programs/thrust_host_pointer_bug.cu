#include <stdio.h>
#include <thrust/device_vector.h>
#include <thrust/execution_policy.h>
#include <thrust/sort.h>
int main() {
    int values[4] = {3, 1, 4, 2};
    thrust::sort(thrust::device, values, values + 4);
    printf("%d\n", values[0]);
}
