// Swaps two vectors, or turns each pair of their elements through an angle.
#include <cublas_kernels.h>

extern "C" __global__ void NAME(long n, T *x, long incx, T *y, long incy, FACTOR(c), FACTOR(s)) {
    long i = THREAD;
    if (i >= n) return;
    T first = x[i * incx], second = y[i * incy];
#ifdef SWAPPING
    x[i * incx] = second, y[i * incy] = first;
#else
    x[i * incx] = VALUE(c) * first + VALUE(s) * second, y[i * incy] = VALUE(c) * second - VALUE(s) * first;
#endif
}
