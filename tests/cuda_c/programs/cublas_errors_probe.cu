// nvcc: -lcublas
#include <cublas_v2.h>
#include <stdio.h>
#define SHOW(...) { int status = __VA_ARGS__; printf("%s: %d\n", #__VA_ARGS__, status); }

int main() {
    cublasHandle_t h;
    float *a, *b, *c, one = 1, result = 5, host[4] = {};
    int at = 5;
    const cublasOperation_t N = CUBLAS_OP_N, T = CUBLAS_OP_T, BAD = (cublasOperation_t)5;
    const cublasFillMode_t UP = CUBLAS_FILL_MODE_UPPER, FULL = CUBLAS_FILL_MODE_FULL;
    const cublasSideMode_t LEFT = CUBLAS_SIDE_LEFT, RIGHT = CUBLAS_SIDE_RIGHT;
    const cublasDiagType_t UNIT = CUBLAS_DIAG_UNIT;
    cublasCreate(&h);
    cudaMalloc(&a, 3072), cudaMemset(a, 0, 3072), b = a + 256, c = b + 256;
    SHOW(cublasSgemm(0, N, N, 2, 3, 4, &one, a, 2, b, 4, &one, c, 2))
    SHOW(cublasSgemm(h, BAD, N, 2, 3, 4, &one, a, 4, b, 4, &one, c, 2))
    SHOW(cublasSgemm(h, N, BAD, 2, 3, 4, &one, a, 4, b, 4, &one, c, 2))
    SHOW(cublasSgemm(h, N, N, -1, 3, 4, &one, a, 2, b, 4, &one, c, 2))
    SHOW(cublasSgemm(h, N, N, 2, -1, 4, &one, a, 2, b, 4, &one, c, 2))
    SHOW(cublasSgemm(h, N, N, 2, 3, -1, &one, a, 2, b, 4, &one, c, 2))
    SHOW(cublasSgemm(h, T, N, 2, 3, 4, &one, a, 2, b, 4, &one, c, 2))
    SHOW(cublasSgemm(h, N, N, 2, 3, 4, &one, a, 2, b, 3, &one, c, 2))
    SHOW(cublasSgemm(h, N, T, 2, 3, 4, &one, a, 2, b, 3, &one, c, 1))
    SHOW(cublasSgemm(h, N, N, 0, 3, 4, &one, a, 0, b, 4, &one, c, 1))
    SHOW(cublasSgemm(h, N, N, 0, 3, 4, &one, a, 1, b, 4, &one, c, 1))
    SHOW(cublasSgemm(h, N, N, 2, 3, 4, 0, a, 2, b, 4, &one, c, 2))
    SHOW(cublasSgemmStridedBatched(h, N, N, 2, 3, 4, &one, a, 1, 0, b, 4, 0, &one, c, 2, 6, 2))
    SHOW(cublasSgemmStridedBatched(h, N, N, 2, 3, 4, &one, a, 2, 0, b, 4, 0, &one, c, 2, 6, -1))
    SHOW(cublasSgemv(h, N, 2, 3, &one, a, 1, b, 1, &one, c, 1))
    SHOW(cublasSgemv(h, T, 2, 3, &one, a, 2, b, 0, &one, c, 1))
    SHOW(cublasSgemv(h, T, 2, 3, &one, a, 2, b, 1, &one, c, 0))
    SHOW(cublasSsymv(h, FULL, 2, &one, a, 2, b, 1, &one, c, 1))
    SHOW(cublasSsymv(h, UP, 2, &one, a, 1, b, 1, &one, c, 1))
    SHOW(cublasSger(h, 2, 3, &one, a, 0, b, 1, c, 2))
    SHOW(cublasSger(h, 2, 3, &one, a, 1, b, 1, c, 1))
    SHOW(cublasStrsv(h, UP, N, UNIT, 3, a, 2, c, 1))
    SHOW(cublasStrsv(h, UP, N, UNIT, 3, a, 3, c, 0))
    SHOW(cublasSsymm(h, RIGHT, UP, 2, 3, &one, a, 2, b, 2, &one, c, 2))
    SHOW(cublasSsymm(h, LEFT, UP, 2, 3, &one, a, 2, b, 1, &one, c, 2))
    SHOW(cublasSsyrk(h, UP, T, 2, 3, &one, a, 2, &one, c, 2))
    SHOW(cublasSsyrk(h, UP, N, 2, 3, &one, a, 2, &one, c, 1))
    SHOW(cublasStrsm(h, RIGHT, UP, N, UNIT, 2, 3, &one, a, 2, c, 2))
    SHOW(cublasStrsm(h, LEFT, UP, N, UNIT, 2, 3, &one, a, 2, c, 1))
    SHOW(cublasSgeam(h, T, N, 2, 3, &one, a, 2, &one, b, 2, c, 2))
    SHOW(cublasSgeam(h, N, N, 2, 3, &one, a, 2, &one, b, 2, c, 1))
    SHOW(cublasSgeam(h, T, N, 2, 2, &one, a, 2, &one, b, 2, a, 2))
    SHOW(cublasSgeam(h, N, N, 2, 2, &one, a, 2, &one, b, 2, a, 2))
    SHOW(cublasSaxpy(h, -1, &one, a, 1, b, 1))
    SHOW(cublasSaxpy(h, 2, &one, a, 0, b, 1))
    SHOW(cublasSscal(h, 2, &one, a, 0))
    SHOW(cublasSdot(h, 0, a, 1, b, 1, &result))
    SHOW(cublasIsamax(h, 0, a, 1, &at))
    printf("%g %d\n", result, at);
    SHOW(cublasSetVector(2, 4, host, 0, a, 1))
    SHOW(cublasSetVector(2, 0, host, 1, a, 1))
    SHOW(cublasSetVector(0, 4, host, 1, a, 1))
    SHOW(cublasSetVector(-1, 4, host, 1, a, 1))
    SHOW(cublasSetMatrix(-1, 2, 4, host, 2, a, 2))
    SHOW(cublasSetMatrix(2, 2, 4, host, 0, a, 2))
    SHOW(cublasSetMatrix(2, 2, 4, host, 1, a, 2))
    SHOW(cublasGetVector(2, 4, c + 255, 1, host, 1))
    SHOW(cublasSetPointerMode(h, (cublasPointerMode_t)3))
    SHOW(cublasDestroy(0))
    SHOW(cublasDestroy(h))
    const int statuses[] = {0, 1, 3, 7, 8, 11, 13, 14, 15, 16, 2};
    for (int status : statuses)
        printf("%s: %s\n", cublasGetStatusName((cublasStatus_t)status), cublasGetStatusString((cublasStatus_t)status));
    cudaFree(a);
}
