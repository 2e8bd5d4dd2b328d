// One number from a vector or two, made by one block. FOLD says which.
#include <cublas_kernels.h>

enum { dot, asum, nrm2, amax, amin, THREADS = 64 };

extern "C" __global__ void NAME(long n, const T *x, long incx, const T *y, long incy, RESULT *result) {
    __shared__ double values[THREADS];
    __shared__ long places[THREADS];  // counting from 1
    const bool is_search = FOLD == amax || FOLD == amin;
    double value = 0;
    long place = 0;
    for (long i = threadIdx.x; i < n; i += THREADS) {
        double next = x[i * incx];
        next = FOLD == dot ? next * y[i * incy] : FOLD == nrm2 ? next * next : FOLD == amin ? -fabs(next) : fabs(next);
        if (!is_search) value += next;
        else if (!place || next > value) value = next, place = i + 1;
    }
    values[threadIdx.x] = value, places[threadIdx.x] = place;
    __syncthreads();
    if (threadIdx.x) return;
    for (int other = 1; other < THREADS; other++) {
        if (!is_search) value += values[other];
        else if (places[other] && (values[other] > value || (values[other] == value && places[other] < place)))
            value = values[other], place = places[other];
    }
    *result = is_search ? place : FOLD == nrm2 ? sqrt(value) : value;
}
