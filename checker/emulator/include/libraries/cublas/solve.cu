// Solves A X = alpha B for a triangular A, and leaves X in B. Each thread takes a column.
#include <cublas_kernels.h>

extern "C" __global__ void NAME(long m, long n, FACTOR(alpha), MATRIX(const T, A, a), MATRIX(T, B, b), long half, long is_unit) {
    long column = THREAD;
    if (column >= n) return;
    T scale = VALUE(alpha);
    for (long turn = 0; turn < m; turn++) {
        long row = half == LOWER ? turn : m - 1 - turn, first = half == LOWER ? 0 : row + 1;
        T rest = 0;
        if (scale != 0) {
            rest = scale * B[row * b_down + column * b_along];
            for (long i = first; i < first + turn; i++) rest -= A[row * a_down + i * a_along] * B[i * b_down + column * b_along];
            if (!is_unit) rest /= A[row * (a_down + a_along)];
        }
        B[row * b_down + column * b_along] = rest;
    }
}
