// The five operations that all the routines come down to, each a kernel of this folder, and the checks on arguments.
#pragma once
#pragma clang system_header

// A kernel's `long`, which Windows's is not.
typedef long long pf_long;
typedef struct { cublasHandle_t handle; const char *function, *macros; } pf_blas_call;
typedef struct { const void *first; pf_long down, along; } pf_matrix;
typedef struct { double value; const void *address; } pf_factor;
typedef struct { pf_long count, a_gap, b_gap, c_gap; } pf_batches;

PF_FUNCTION pf_matrix pf_columns(const void *first, int leading, int is_transposed) {
    return PF_MAKE(pf_matrix){first, is_transposed ? leading : 1, is_transposed ? 1 : leading};
}
PF_FUNCTION pf_matrix pf_transposed(pf_matrix matrix) { return PF_MAKE(pf_matrix){matrix.first, matrix.along, matrix.down}; }
// As a column. With a negative step, it begins at its far end.
PF_FUNCTION pf_matrix pf_vector(const void *start, pf_long length, pf_long step, pf_long size) {
    return PF_MAKE(pf_matrix){(const char *)start + (step < 0 ? (1 - length) * step * size : 0), step, 0};
}
PF_FUNCTION pf_factor pf_constant(double value) { return PF_MAKE(pf_factor){value, 0}; }
PF_FUNCTION pf_factor pf_on_device(const void *address) { return PF_MAKE(pf_factor){0, address}; }

#define PF_MATRIX(matrix) &matrix.first, &matrix.down, &matrix.along
#define PF_FACTOR(factor) &factor.value, &factor.address
#define PF_RUN(file, count, ...)                                                                            \
    (PF_LAUNCH("cublas/" file, call.macros, call.function, count, call.handle->stream, __VA_ARGS__) \
         ? CUBLAS_STATUS_EXECUTION_FAILED : CUBLAS_STATUS_SUCCESS)

PF_BLAS pf_blas_batches(pf_blas_call call, pf_long m, pf_long n, pf_long k, pf_factor alpha, pf_matrix a, pf_matrix b,
                        pf_factor beta, pf_matrix c, pf_long a_half, pf_long c_half, pf_batches batches) {
    if (!m || !n || !batches.count) return CUBLAS_STATUS_SUCCESS;
    return PF_RUN("product.cu", m * n * batches.count, &m, &n, &k, PF_FACTOR(alpha), PF_FACTOR(beta), PF_MATRIX(a), PF_MATRIX(b),
                  PF_MATRIX(c), &a_half, &c_half, &batches.count, &batches.a_gap, &batches.b_gap, &batches.c_gap);
}
PF_BLAS pf_blas_product(pf_blas_call call, int m, int n, int k, pf_factor alpha, pf_matrix a, pf_matrix b, pf_factor beta,
                        pf_matrix c, int a_half, int c_half) {
    return pf_blas_batches(call, m, n, k, alpha, a, b, beta, c, a_half, c_half, PF_MAKE(pf_batches){1, 0, 0, 0});
}
PF_BLAS pf_blas_sum(pf_blas_call call, pf_long m, pf_long n, pf_factor alpha, pf_matrix a, pf_factor beta, pf_matrix b, pf_matrix c) {
    if (m <= 0 || n <= 0) return CUBLAS_STATUS_SUCCESS;
    return PF_RUN("sum.cu", m * n, &m, &n, PF_FACTOR(alpha), PF_FACTOR(beta), PF_MATRIX(a), PF_MATRIX(b), PF_MATRIX(c));
}
PF_BLAS pf_blas_exchange(pf_blas_call call, pf_long n, pf_matrix x, pf_matrix y, pf_factor c, pf_factor s) {
    if (n <= 0) return CUBLAS_STATUS_SUCCESS;
    return PF_RUN("exchange.cu", n, &n, &x.first, &x.down, &y.first, &y.down, PF_FACTOR(c), PF_FACTOR(s));
}
PF_BLAS pf_blas_solve(pf_blas_call call, pf_long m, pf_long n, pf_factor alpha, pf_matrix a, pf_matrix b, pf_long half,
                      pf_long is_unit) {
    if (!m || !n) return CUBLAS_STATUS_SUCCESS;
    return PF_RUN("solve.cu", n, &m, &n, PF_FACTOR(alpha), PF_MATRIX(a), PF_MATRIX(b), &half, &is_unit);
}
// A result for the host has arrived by the time that the call returns.
PF_BLAS pf_blas_fold(pf_blas_call call, pf_long n, pf_matrix x, pf_matrix y, void *result, size_t size) {
    cudaStream_t stream = call.handle->stream;
    void *on_device = call.handle->pointer_mode ? result : call.handle->result;
    cublasStatus_t status = PF_RUN("fold.cu", 64, &n, &x.first, &x.down, &y.first, &y.down, &on_device);
    if (status || on_device == result) return status;
    double number;
    if (cudaMemcpyAsync(&number, on_device, size, cudaMemcpyDeviceToHost, stream) || cudaStreamSynchronize(stream))
        return CUBLAS_STATUS_EXECUTION_FAILED;
    __builtin_memcpy(result, &number, size);
    return CUBLAS_STATUS_SUCCESS;
}

// Most routines also print the argument's position, under the name that they have in Fortran.
PF_BLAS pf_blas_refuse(pf_blas_call call, const char *fortran, int position, const char *cause, const char *name, int given,
                       int least) {
    if (fortran[1]) printf(" ** On entry to %-6s parameter number %d had an illegal value\n", fortran, position);
    return PF_REFUSE(cause, call.function, name, given, least), CUBLAS_STATUS_INVALID_VALUE;
}
#define PF_UNLESS(is_valid, position, cause, name, least) \
    if (!(is_valid)) return pf_blas_refuse(call, fortran, position, cause, #name, name, least);
#define PF_CHOICE(position, name, count) PF_UNLESS((unsigned)name < count, position, "bad-argument", name, 0)
#define PF_STEP(position, name) PF_UNLESS(name, position, "bad-argument", name, 0)
#define PF_SIZE(position, name) PF_UNLESS(name >= 0, position, "too-small", name, 0)
#define PF_LEADING(position, name, rows) \
    PF_UNLESS(name >= 1 && name >= (rows), position, "too-small.leading", name, (rows) > 1 ? (rows) : 1)
