// What NVIDIA's libraries take, in microseconds. Ours stand in for them, and are written for clarity, not for speed.
#include <cublas_v2.h>
#include <stdio.h>
#include <stdlib.h>
#include <thrust/device_vector.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/sort.h>
#include <thrust/transform.h>

#define TIME(name, ...) {                                                                 \
    float best = 1e9f, ms;                                                                \
    for (int turn = 0; turn < atoi(arguments[1]); turn++) {                               \
        cudaEventRecord(start); __VA_ARGS__; cudaEventRecord(end);                        \
        cudaEventSynchronize(end), cudaEventElapsedTime(&ms, start, end);                 \
        if (ms < best) best = ms;                                                         \
    }                                                                                     \
    printf("%s %.3f\n", name, 1000 * best); }

int main(int count, char **arguments) {
    const int n = 1 << 20;
    cudaEvent_t start, end;
    cublasHandle_t blas;
    cudaEventCreate(&start), cudaEventCreate(&end), cublasCreate(&blas);
    thrust::device_vector<float> a(n, 1), b(n, 1), c(n, 1);
    float *x = thrust::raw_pointer_cast(a.data()), *y = thrust::raw_pointer_cast(b.data()), *z = thrust::raw_pointer_cast(c.data());
    float one = 1, zero = 0, sum;
    TIME("sgemm.256", cublasSgemm(blas, CUBLAS_OP_N, CUBLAS_OP_N, 256, 256, 256, &one, x, 256, y, 256, &zero, z, 256))
    TIME("sgemm.768", cublasSgemm(blas, CUBLAS_OP_N, CUBLAS_OP_N, 768, 768, 768, &one, x, 768, y, 768, &zero, z, 768))
    TIME("sgemv", cublasSgemv(blas, CUBLAS_OP_N, 1024, 1024, &one, x, 1024, y, 1, &zero, z, 1))
    TIME("saxpy", cublasSaxpy(blas, n, &one, x, 1, y, 1))
    TIME("sdot", cublasSdot(blas, n, x, 1, y, 1, &sum))
    TIME("transform", thrust::transform(a.begin(), a.end(), b.begin(), c.begin(), thrust::plus<float>()))
    TIME("reduce", sum = thrust::reduce(a.begin(), a.end()))
    TIME("scan", thrust::inclusive_scan(a.begin(), a.end(), c.begin()))
    TIME("sort", thrust::sort(c.begin(), c.begin() + n / 4))
    cublasDestroy(blas);
    return sum < 0;
}
