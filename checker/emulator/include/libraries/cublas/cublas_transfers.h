// Copies of vectors and of matrices in column order.
#pragma once
#pragma clang system_header

#define PF_AT_LEAST(name, least) \
    if (name < (least)) return PF_REFUSE("too-small", function, #name, name, least), CUBLAS_STATUS_INVALID_VALUE;

PF_BLAS pf_blas_copy(long rows, long columns, long size, const void *from, long from_step, void *to, long to_step,
                     cudaMemcpyKind kind, const cudaStream_t *stream) {
    cudaStream_t on = stream ? *stream : (cudaStream_t)PF_WAITS;
    if (!rows || !columns) return CUBLAS_STATUS_SUCCESS;
    cudaError_t error = from_step == rows && to_step == rows
                            ? cudaMemcpyAsync(to, from, rows * columns * size, kind, on)
                            : cudaMemcpy2DAsync(to, to_step * size, from, from_step * size, rows * size, columns, kind, on);
    return error ? CUBLAS_STATUS_MAPPING_ERROR : CUBLAS_STATUS_SUCCESS;
}
PF_BLAS pf_blas_copy_vector(const char *function, int n, int elemSize, const void *x, int incx, void *y, int incy,
                            cudaMemcpyKind kind, const cudaStream_t *stream) {
    PF_AT_LEAST(elemSize, 1) PF_AT_LEAST(incx, 1) PF_AT_LEAST(incy, 1)
    return pf_blas_copy(1, n, elemSize, x, incx, y, incy, kind, stream);
}
PF_BLAS pf_blas_copy_matrix(const char *function, int rows, int cols, int elemSize, const void *A, int lda, void *B, int ldb,
                            cudaMemcpyKind kind, const cudaStream_t *stream) {
    PF_AT_LEAST(rows, 0) PF_AT_LEAST(cols, 0) PF_AT_LEAST(elemSize, 1) PF_AT_LEAST(lda, 1) PF_AT_LEAST(ldb, 1)
    return pf_blas_copy(rows, cols, elemSize, A, lda, B, ldb, kind, stream);
}

#define PF_TRANSFERS(Way, Async, kind, stream, ...)                                                                        \
    PF_BLAS cublas##Way##Vector##Async(int n, int size, const void *x, int incx, void *y, int incy, ##__VA_ARGS__) {       \
        return pf_blas_copy_vector("cublas" #Way "Vector" #Async, n, size, x, incx, y, incy, kind, stream);                \
    }                                                                                                                      \
    PF_BLAS cublas##Way##Matrix##Async(int rows, int columns, int size, const void *A, int lda, void *B, int ldb, ##__VA_ARGS__) { \
        return pf_blas_copy_matrix("cublas" #Way "Matrix" #Async, rows, columns, size, A, lda, B, ldb, kind, stream);      \
    }
PF_TRANSFERS(Set, , cudaMemcpyHostToDevice, 0)
PF_TRANSFERS(Get, , cudaMemcpyDeviceToHost, 0)
PF_TRANSFERS(Set, Async, cudaMemcpyHostToDevice, &stream, cudaStream_t stream)
PF_TRANSFERS(Get, Async, cudaMemcpyDeviceToHost, &stream, cudaStream_t stream)
