// C = alpha A + beta B, element by element. C may be either of the others.
#include <cublas_kernels.h>

extern "C" __global__ void NAME(long m, long n, FACTOR(alpha), FACTOR(beta), MATRIX(const T, A, a), MATRIX(const T, B, b),
                                MATRIX(T, C, c)) {
    long row = THREAD % m, column = THREAD / m;
    if (column >= n) return;
    T of_a = VALUE(alpha), of_b = VALUE(beta), sum = 0;
#ifndef SCALING  // which keeps a NaN even if its factor is 0
    if (of_a != 0)
#endif
        sum = of_a * A[row * a_down + column * a_along];
    if (of_b != 0) sum += of_b * B[row * b_down + column * b_along];
    C[row * c_down + column * c_along] = sum;
}
