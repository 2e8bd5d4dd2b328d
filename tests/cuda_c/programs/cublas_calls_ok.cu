// nvcc: -lcublas
// Seeded random calls of each routine. The values are small integers, so every sum is exact in any order.
#include <cublas_v2.h>
#include <stdio.h>
#include <stdlib.h>

const int SIZE = 1024;
unsigned long long seed = 7;
int pick(int low, int high) {
    seed = seed * 6364136223846793005ULL + 1442695040888963407ULL;
    return low + (seed >> 33) % (high - low + 1);
}
int step() { int size = pick(1, 3); return pick(0, 3) ? size : -size; }
template <class T> void fill(T *device, int low, int high) {
    T host[SIZE];
    for (T &value : host) value = pick(low, high);
    cublasSetVector(SIZE, sizeof(T), host, 1, device, 1);
}
template <class T> void show(const char *name, int status, T *device) {
    T host[SIZE];
    cublasGetVector(SIZE, sizeof(T), device, 1, host, 1);
    double sum = 0;
    for (int i = 0; i < SIZE; i++) sum += (double)host[i] * (i + 1);
    printf("%s %d %.1f, ", name, status, sum);
}

#define CALL(result, name, ...) fill(a, -3, 3), fill(b, -3, 3), fill(c, -3, 3), show(#name, name(h, __VA_ARGS__), result)

void routines(cublasHandle_t h, float *a, float *b, float *c) {
    int m = pick(1, 9), n = pick(1, 9), k = pick(0, 9), lda = pick(9, 12), ldb = pick(9, 12), ldc = pick(9, 12);
    int incx = step(), incy = step(), at[2];
    float alpha = pick(-2, 2), beta = pick(-1, 1), result[3];
    auto opa = (cublasOperation_t)pick(0, 2), opb = (cublasOperation_t)pick(0, 2);
    auto half = (cublasFillMode_t)pick(0, 1);
    auto side = (cublasSideMode_t)pick(0, 1);
    CALL(c, cublasSaxpy, n, &alpha, a, incx, c, incy);
    CALL(c, cublasScopy, n, a, incx, c, incy);
    CALL(c, cublasSscal, n, &alpha, c, incx);
    CALL(c, cublasSswap, n, a, incx, c, incy);
    CALL(c, cublasSrot, n, a, incx, c, incy, &alpha, &beta);
    cublasSdot(h, 30 * n, a, incx, b, incy, result), cublasSasum(h, 30 * n, a, incx, result + 1);
    cublasSnrm2(h, 30 * n, a, abs(incx), result + 2);
    cublasIsamax(h, n, a, incx, at), cublasIsamin(h, n, a, incx, at + 1);
    printf("%g %g %.3f %d %d\n", result[0] + 0, result[1] + 0, result[2], at[0], at[1]);
    CALL(c, cublasSgemv, opa, m, n, &alpha, a, lda, b, incx, &beta, c, incy);
    CALL(c, cublasSsymv, half, n, &alpha, a, lda, b, incx, &beta, c, incy);
    CALL(c, cublasSger, m, n, &alpha, a, incx, b, incy, c, ldc);
    CALL(c, cublasStrsv, half, opa, CUBLAS_DIAG_UNIT, n, a, lda, c, incx);
    CALL(c, cublasSgemm, opa, opb, m, n, k, &alpha, a, lda, b, ldb, &beta, c, ldc);
    CALL(c, cublasSgemmStridedBatched, opa, opb, m, n, k, &alpha, a, lda, 50, b, ldb, 0, &beta, c, ldc, 120, 3);
    CALL(c, cublasSsymm, side, half, m, n, &alpha, a, lda, b, ldb, &beta, c, ldc);
    CALL(c, cublasSsyrk, half, opa, n, k, &alpha, a, lda, &beta, c, ldc);
    CALL(c, cublasStrsm, side, half, opa, CUBLAS_DIAG_UNIT, m, n, &alpha, a, lda, c, ldc);
    CALL(c, cublasSgeam, opa, opb, m, n, &alpha, a, lda, &beta, b, ldb, c, ldc);
    puts("");
}

// The same code serves both types, and each routine is compiled when it is first called.
void in_double(cublasHandle_t h, double *a, double *b, double *c) {
    double alpha = 0.5, beta = -2, result;
    CALL(c, cublasDgemm, CUBLAS_OP_T, CUBLAS_OP_N, 5, 6, 7, &alpha, a, 8, b, 9, &beta, c, 10);
    cublasDdot(h, 100, a, -2, b, 3, &result);
    printf("%g\n", result);
}

int main() {
    cublasHandle_t h;
    float *a, *b, *c, *scalars, **table;
    double *wide;
    cublasCreate(&h);
    cudaMalloc(&a, SIZE * sizeof *a), cudaMalloc(&b, SIZE * sizeof *b), cudaMalloc(&c, SIZE * sizeof *c);
    cudaMalloc(&wide, 3 * SIZE * sizeof *wide);
    for (int turn = 0; turn < 8; turn++) routines(h, a, b, c);
    in_double(h, wide, wide + SIZE, wide + 2 * SIZE);

    float one = 1, two = 2, lower[] = {2, 1, 0, 4}, host[12] = {};
    float *pointers[] = {a, a + 100, b, b + 200, c + 300, c};
    const cublasOperation_t N = CUBLAS_OP_N;
    cudaMalloc(&table, sizeof pointers);
    cudaMemcpy(table, pointers, sizeof pointers, cudaMemcpyHostToDevice);
    CALL(c, cublasSgemmBatched, N, N, 5, 6, 7, &two, table, 5, table + 2, 7, &one, table + 4, 5, 2);
    CALL(c, cublasGemmEx, N, N, 5, 6, 7, &two, a, CUDA_R_32F, 5, b, CUDA_R_32F, 7, &one, c, CUDA_R_32F, 5, CUBLAS_COMPUTE_32F,
         CUBLAS_GEMM_DEFAULT);
    cublasSetMatrix(2, 2, sizeof(float), lower, 2, a, 3);
    show("trsv", cublasStrsv(h, CUBLAS_FILL_MODE_LOWER, N, CUBLAS_DIAG_NON_UNIT, 2, a, 3, b, 1), b);
    cublasGetMatrix(2, 2, sizeof(float), a, 3, host, 4), cublasGetVector(2, sizeof(float), a, 4, host + 8, 3);
    for (float value : host) printf("%g ", value);

    cudaStream_t stream;
    cudaStreamCreate(&stream), cudaMalloc(&scalars, 2 * sizeof(float));
    cublasSetStream(h, stream), cublasSetPointerMode(h, CUBLAS_POINTER_MODE_DEVICE);
    cublasSdot(h, 20, a, 1, b, 1, scalars);
    CALL(c, cublasSaxpy, 20, scalars, a, 1, c, 1);
    puts(cublasGetStatusName(cublasDestroy(h)));
    cudaStreamDestroy(stream);
    cudaFree(a), cudaFree(b), cudaFree(c), cudaFree(wide), cudaFree(table), cudaFree(scalars);
}
