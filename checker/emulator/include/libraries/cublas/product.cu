// C = alpha A B + beta C, with a thread for each element of C. Every routine that multiplies is a case of it.
#include <cublas_kernels.h>

#ifdef TABLES
#define BATCHED(Element) Element *const
#define OF_BATCH(name, gap) name[batch]
#else
#define BATCHED(Element) Element
#define OF_BATCH(name, gap) (name + batch * gap)
#endif

extern "C" __global__ void NAME(long m, long n, long k, FACTOR(alpha), FACTOR(beta), MATRIX(BATCHED(const T), A, a),
                                MATRIX(BATCHED(const T), B, b), MATRIX(BATCHED(T), C, c), long a_half, long c_half,
                                long batches, long a_gap, long b_gap, long c_gap) {
    long row = THREAD % m, column = THREAD / m % n, batch = THREAD / m / n;
    if (batch >= batches || !IS_STORED(c_half, row, column)) return;
    T scale = VALUE(alpha), kept = VALUE(beta), sum = 0;
    // A matrix whose factor is 0 is not read.
    if (scale != 0) {
        long a = row * a_down, b = column * b_along;
        if (a_half == WHOLE)
            for (long left = k; left--; a += a_along, b += b_down) sum += OF_BATCH(A, a_gap)[a] * OF_BATCH(B, b_gap)[b];
        else
            for (long i = 0; i < k; i++, a += a_along, b += b_down)
                sum += OF_BATCH(A, a_gap)[IS_STORED(a_half, row, i) ? a : i * a_down + row * a_along] * OF_BATCH(B, b_gap)[b];
    }
    long c = row * c_down + column * c_along;
    OF_BATCH(C, c_gap)[c] = kept != 0 ? scale * sum + kept * OF_BATCH(C, c_gap)[c] : scale * sum;
}
