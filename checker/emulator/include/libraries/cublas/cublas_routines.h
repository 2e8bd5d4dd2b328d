// The routines for one type. cublas_v2.h includes this for each.
#pragma clang system_header

// `names` gives the kernel's matrices the names that they have in the call. One that is given twice needs a second name.
#define PF_BEGIN(fortran_name, names)                                   \
    PF_NEEDS_HANDLE(__func__)                                           \
    pf_blas_call call = {handle, __func__, "T=" PF_T_NAME " " names};   \
    const char *fortran = PF_LETTER fortran_name;
#define PF_FACTOR_AT(name)                                                                                       \
    ({                                                                                                           \
        if (!name) return PF_REFUSE("bad-argument", __func__, #name, 0, 0), CUBLAS_STATUS_INVALID_VALUE;         \
        handle->pointer_mode ? pf_on_device(name) : pf_constant(*name);                                          \
    })
#define PF_VECTOR(name, length) pf_vector(name, length, inc##name, sizeof(PF_T))
#define PF_WHOLE CUBLAS_FILL_MODE_FULL
#define PF_IN const PF_T *
#define PF_OUT PF_T *
#define PF_DEFINE(name, ...) PF_BLAS PF_ROUTINE(name)(cublasHandle_t handle, __VA_ARGS__)

// Level 1. Those of one vector do nothing, or give 0, if its step is not positive.
PF_DEFINE(axpy, int n, PF_IN alpha, PF_IN x, int incx, PF_OUT y, int incy) {
    PF_BEGIN("", "A=x B=y C=y_out")
    return pf_blas_sum(call, n, 1, PF_FACTOR_AT(alpha), PF_VECTOR(x, n), pf_constant(1), PF_VECTOR(y, n), PF_VECTOR(y, n));
}
PF_DEFINE(copy, int n, PF_IN x, int incx, PF_OUT y, int incy) {
    PF_BEGIN("", "A=x C=y")
    return pf_blas_sum(call, n, 1, pf_constant(1), PF_VECTOR(x, n), pf_constant(0), pf_columns(0, 0, 0), PF_VECTOR(y, n));
}
PF_DEFINE(scal, int n, PF_IN alpha, PF_OUT x, int incx) {
    PF_BEGIN("", "SCALING A=x C=x_out")
    return pf_blas_sum(call, n, incx > 0, PF_FACTOR_AT(alpha), PF_VECTOR(x, n), pf_constant(0), pf_columns(0, 0, 0), PF_VECTOR(x, n));
}
PF_DEFINE(swap, int n, PF_OUT x, int incx, PF_OUT y, int incy) {
    PF_BEGIN("", "SWAPPING")
    return pf_blas_exchange(call, n, PF_VECTOR(x, n), PF_VECTOR(y, n), pf_constant(0), pf_constant(0));
}
PF_DEFINE(rot, int n, PF_OUT x, int incx, PF_OUT y, int incy, PF_IN c, PF_IN s) {
    PF_BEGIN("", "")
    return pf_blas_exchange(call, n, PF_VECTOR(x, n), PF_VECTOR(y, n), PF_FACTOR_AT(c), PF_FACTOR_AT(s));
}
PF_DEFINE(dot, int n, PF_IN x, int incx, PF_IN y, int incy, PF_OUT result) {
    PF_BEGIN("", "FOLD=dot RESULT=T")
    return pf_blas_fold(call, n, PF_VECTOR(x, n), PF_VECTOR(y, n), result, sizeof *result);
}
#define PF_FOLD(function, fold, Result, result_name)                                                          \
    PF_BLAS function(fold)(cublasHandle_t handle, int n, PF_IN x, int incx, Result *result) {                 \
        PF_BEGIN("", "FOLD=" #fold " RESULT=" result_name)                                                    \
        return pf_blas_fold(call, incx > 0 ? n : 0, pf_columns(x, incx, 1), pf_columns(0, 0, 0), result, sizeof *result); \
    }
PF_FOLD(PF_ROUTINE, asum, PF_T, "T") PF_FOLD(PF_ROUTINE, nrm2, PF_T, "T")
PF_FOLD(PF_SEARCH, amax, int, "int") PF_FOLD(PF_SEARCH, amin, int, "int")

// Level 2. On an H100, the first two printed nothing for a bad argument, and `gemv` took a step of 0.
PF_DEFINE(gemv, cublasOperation_t trans, int m, int n, PF_IN alpha, PF_IN A, int lda, PF_IN x, int incx, PF_IN beta, PF_OUT y,
          int incy) {
    PF_BEGIN("", "B=x C=y")
    PF_CHOICE(1, trans, 3) PF_SIZE(2, m) PF_SIZE(3, n) PF_LEADING(6, lda, m)
    int rows = trans ? n : m, columns = trans ? m : n;
    return pf_blas_product(call, rows, columns > 0, columns, PF_FACTOR_AT(alpha), pf_columns(A, lda, trans), PF_VECTOR(x, columns),
                           PF_FACTOR_AT(beta), PF_VECTOR(y, rows), PF_WHOLE, PF_WHOLE);
}
PF_DEFINE(symv, cublasFillMode_t uplo, int n, PF_IN alpha, PF_IN A, int lda, PF_IN x, int incx, PF_IN beta, PF_OUT y, int incy) {
    PF_BEGIN("", "B=x C=y")
    PF_CHOICE(1, uplo, 2) PF_SIZE(2, n) PF_LEADING(5, lda, n) PF_STEP(7, incx) PF_STEP(10, incy)
    return pf_blas_product(call, n, 1, n, PF_FACTOR_AT(alpha), pf_columns(A, lda, 0), PF_VECTOR(x, n), PF_FACTOR_AT(beta),
                           PF_VECTOR(y, n), uplo, PF_WHOLE);
}
PF_DEFINE(ger, int m, int n, PF_IN alpha, PF_IN x, int incx, PF_IN y, int incy, PF_OUT A, int lda) {
    PF_BEGIN("GER", "A=x B=y C=matrix")
    PF_SIZE(1, m) PF_SIZE(2, n) PF_STEP(5, incx) PF_STEP(7, incy) PF_LEADING(9, lda, m)
    return pf_blas_product(call, m, n, 1, PF_FACTOR_AT(alpha), PF_VECTOR(x, m), pf_transposed(PF_VECTOR(y, n)), pf_constant(1),
                           pf_columns(A, lda, 0), PF_WHOLE, PF_WHOLE);
}
PF_DEFINE(trsv, cublasFillMode_t uplo, cublasOperation_t trans, cublasDiagType_t diag, int n, PF_IN A, int lda, PF_OUT x, int incx) {
    PF_BEGIN("TRSV", "B=x")
    PF_CHOICE(1, uplo, 2) PF_CHOICE(2, trans, 3) PF_CHOICE(3, diag, 2) PF_SIZE(4, n) PF_LEADING(6, lda, n) PF_STEP(8, incx)
    return pf_blas_solve(call, n, 1, pf_constant(1), pf_columns(A, lda, trans), PF_VECTOR(x, n), uplo != (trans != 0), diag);
}

// Level 3.
#define PF_GEMM_SHAPE cublasOperation_t transa, cublasOperation_t transb, int m, int n, int k, PF_IN alpha
#define PF_GEMM(count, ...)                                                                                            \
    PF_CHOICE(1, transa, 3) PF_CHOICE(2, transb, 3) PF_SIZE(3, m) PF_SIZE(4, n) PF_SIZE(5, k)                          \
    PF_LEADING(8, lda, transa ? k : m) PF_LEADING(10, ldb, transb ? n : k) PF_LEADING(13, ldc, m) PF_SIZE(14, count)   \
    return pf_blas_batches(call, m, n, k, PF_FACTOR_AT(alpha), pf_columns(A, lda, transa), pf_columns(B, ldb, transb), \
                           PF_FACTOR_AT(beta), pf_columns(C, ldc, 0), PF_WHOLE, PF_WHOLE, PF_MAKE(pf_batches){count, __VA_ARGS__});
PF_DEFINE(gemm, PF_GEMM_SHAPE, PF_IN A, int lda, PF_IN B, int ldb, PF_IN beta, PF_OUT C, int ldc) {
    PF_BEGIN("GEMM", "")
    PF_GEMM(1, 0, 0, 0)
}
PF_DEFINE(gemmStridedBatched, PF_GEMM_SHAPE, PF_IN A, int lda, long long strideA, PF_IN B, int ldb, long long strideB, PF_IN beta,
          PF_OUT C, int ldc, long long strideC, int batchCount) {
    PF_BEGIN("gemmStridedBatched", "")
    PF_GEMM(batchCount, strideA, strideB, strideC)
}
PF_DEFINE(gemmBatched, PF_GEMM_SHAPE, PF_IN const *A, int lda, PF_IN const *B, int ldb, PF_IN beta, PF_OUT const *C, int ldc,
          int batchCount) {
    PF_BEGIN("gemmBatched", "TABLES")
    PF_GEMM(batchCount, 0, 0, 0)
}
// With A on the right, these two work on the transposes.
PF_DEFINE(symm, cublasSideMode_t side, cublasFillMode_t uplo, int m, int n, PF_IN alpha, PF_IN A, int lda, PF_IN B, int ldb,
          PF_IN beta, PF_OUT C, int ldc) {
    PF_BEGIN("SYMM", "")
    PF_CHOICE(1, side, 2) PF_CHOICE(2, uplo, 2) PF_SIZE(3, m) PF_SIZE(4, n)
    PF_LEADING(7, lda, side ? n : m) PF_LEADING(9, ldb, m) PF_LEADING(12, ldc, m)
    return pf_blas_product(call, side ? n : m, side ? m : n, side ? n : m, PF_FACTOR_AT(alpha), pf_columns(A, lda, 0),
                           pf_columns(B, ldb, side), PF_FACTOR_AT(beta), pf_columns(C, ldc, side), uplo, PF_WHOLE);
}
PF_DEFINE(trsm, cublasSideMode_t side, cublasFillMode_t uplo, cublasOperation_t trans, cublasDiagType_t diag, int m, int n,
          PF_IN alpha, PF_IN A, int lda, PF_OUT B, int ldb) {
    PF_BEGIN("TRSM", "")
    PF_CHOICE(1, side, 2) PF_CHOICE(2, uplo, 2) PF_CHOICE(3, trans, 3) PF_CHOICE(4, diag, 2) PF_SIZE(5, m) PF_SIZE(6, n)
    PF_LEADING(9, lda, side ? n : m) PF_LEADING(11, ldb, m)
    int is_transposed = (trans != 0) != side;
    return pf_blas_solve(call, side ? n : m, side ? m : n, PF_FACTOR_AT(alpha), pf_columns(A, lda, is_transposed),
                         pf_columns(B, ldb, side), uplo != is_transposed, diag);
}
PF_DEFINE(syrk, cublasFillMode_t uplo, cublasOperation_t trans, int n, int k, PF_IN alpha, PF_IN A, int lda, PF_IN beta, PF_OUT C,
          int ldc) {
    PF_BEGIN("SYRK", "B=A_transposed")
    PF_CHOICE(1, uplo, 2) PF_CHOICE(2, trans, 3) PF_SIZE(3, n) PF_SIZE(4, k) PF_LEADING(7, lda, trans ? k : n) PF_LEADING(10, ldc, n)
    return pf_blas_product(call, n, n, k, PF_FACTOR_AT(alpha), pf_columns(A, lda, trans), pf_columns(A, lda, !trans),
                           PF_FACTOR_AT(beta), pf_columns(C, ldc, 0), PF_WHOLE, uplo);
}
PF_DEFINE(geam, cublasOperation_t transa, cublasOperation_t transb, int m, int n, PF_IN alpha, PF_IN A, int lda, PF_IN beta, PF_IN B,
          int ldb, PF_OUT C, int ldc) {
    PF_BEGIN("GEAM", "")
    PF_CHOICE(1, transa, 3) PF_CHOICE(2, transb, 3) PF_SIZE(3, m) PF_SIZE(4, n)
    PF_LEADING(7, lda, transa ? n : m) PF_LEADING(10, ldb, transb ? n : m) PF_LEADING(12, ldc, m)
    if ((A == C && (transa || lda != ldc)) || (B == C && (transb || ldb != ldc)))
        return PF_REFUSE("in-place", __func__, "C", 0, 0), CUBLAS_STATUS_INVALID_VALUE;
    return pf_blas_sum(call, m, n, PF_FACTOR_AT(alpha), pf_columns(A, lda, transa), PF_FACTOR_AT(beta), pf_columns(B, ldb, transb),
                       pf_columns(C, ldc, 0));
}

#undef PF_T
#undef PF_T_NAME
#undef PF_LETTER
#undef PF_ROUTINE
#undef PF_SEARCH
