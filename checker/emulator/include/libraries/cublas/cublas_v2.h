// cuBLAS: handles, transfers, and the common routines in float and double. They run as checked kernels.
#pragma once
#pragma clang system_header
#include <cuComplex.h>
#include <library_support.h>
#include <stdint.h>
#include <stdio.h>
#ifdef __cplusplus
#include <cuda_fp16.h>
#endif
#define CUBLAS_V2_H_
#define CUBLAS_API_H_
#define CUBLASAPI
#define CUBLASWINAPI
#include "cublas_v2_recorded.h"

struct cublasContext {
    void *result;  // where a kernel leaves a number that the host has asked for
    cudaStream_t stream;
    cublasPointerMode_t pointer_mode;
    cublasMath_t math_mode;
    cublasAtomicsMode_t atomics_mode;
};

#define PF_BLAS PF_FUNCTION cublasStatus_t
#define PF_NEEDS_HANDLE(function) \
    if (!handle) return PF_REFUSE("no-handle", function, "handle", 0, 0), CUBLAS_STATUS_NOT_INITIALIZED;

PF_BLAS cublasCreate(cublasHandle_t *handle) {
    void *result;
    if (PF_ALLOCATE(&result, sizeof(double), "result")) return CUBLAS_STATUS_NOT_INITIALIZED;
    *handle = (cublasHandle_t)calloc(1, sizeof **handle);
    (*handle)->result = result;
    return CUBLAS_STATUS_SUCCESS;
}
PF_BLAS cublasDestroy(cublasHandle_t handle) {
    PF_NEEDS_HANDLE("cublasDestroy")
    PF_FREE(handle->result), free(handle);
    return CUBLAS_STATUS_SUCCESS;
}
PF_BLAS cublasGetVersion(cublasHandle_t, int *version) { return *version = CUBLAS_VERSION, CUBLAS_STATUS_SUCCESS; }

// The last two modes allow faster, less exact arithmetic. They change nothing here.
#define PF_BLAS_SETTING(Name, Type, field, is_valid)                   \
    PF_BLAS cublasSet##Name(cublasHandle_t handle, Type value) {       \
        PF_NEEDS_HANDLE("cublasSet" #Name)                             \
        if (!(is_valid)) return CUBLAS_STATUS_INVALID_VALUE;           \
        return handle->field = value, CUBLAS_STATUS_SUCCESS;           \
    }                                                                  \
    PF_BLAS cublasGet##Name(cublasHandle_t handle, Type *value) {      \
        PF_NEEDS_HANDLE("cublasGet" #Name)                             \
        return *value = handle->field, CUBLAS_STATUS_SUCCESS;          \
    }
PF_BLAS_SETTING(Stream, cudaStream_t, stream, 1)
PF_BLAS_SETTING(PointerMode, cublasPointerMode_t, pointer_mode, (unsigned)value <= CUBLAS_POINTER_MODE_DEVICE)
PF_BLAS_SETTING(MathMode, cublasMath_t, math_mode, 1)
PF_BLAS_SETTING(AtomicsMode, cublasAtomicsMode_t, atomics_mode, 1)

PF_FUNCTION const char *pf_blas_status(cublasStatus_t status, int wants_name) {
#define PF_BLAS_STATUS(name, text) case CUBLAS_STATUS_##name: return wants_name ? "CUBLAS_STATUS_" #name : text;
    switch (status) {
        PF_BLAS_STATUS(SUCCESS, "success")
        PF_BLAS_STATUS(NOT_INITIALIZED, "the library was not initialized")
        PF_BLAS_STATUS(ALLOC_FAILED, "the resource allocation failed")
        PF_BLAS_STATUS(INVALID_VALUE, "an unsupported value or parameter was passed to the function")
        PF_BLAS_STATUS(ARCH_MISMATCH, "the function requires an architectural feature absent from the device")
        PF_BLAS_STATUS(MAPPING_ERROR, "an access to GPU memory space failed")
        PF_BLAS_STATUS(EXECUTION_FAILED, "the function failed to launch on the GPU")
        PF_BLAS_STATUS(INTERNAL_ERROR, "an internal operation failed")
        PF_BLAS_STATUS(NOT_SUPPORTED, "the requested functionality is not supported")
        PF_BLAS_STATUS(LICENSE_ERROR, "the license check failed")
    }
    return "unrecognized status";
}
PF_FUNCTION const char *cublasGetStatusName(cublasStatus_t status) { return pf_blas_status(status, 1); }
PF_FUNCTION const char *cublasGetStatusString(cublasStatus_t status) { return pf_blas_status(status, 0); }

#include "cublas_transfers.h"
#include "cublas_operations.h"

#define PF_T float
#define PF_T_NAME "float"
#define PF_LETTER "S"
#define PF_ROUTINE(name) cublasS##name
#define PF_SEARCH(name) cublasIs##name
#include "cublas_routines.h"

#define PF_T double
#define PF_T_NAME "double"
#define PF_LETTER "D"
#define PF_ROUTINE(name) cublasD##name
#define PF_SEARCH(name) cublasId##name
#include "cublas_routines.h"

PF_BLAS cublasGemmEx(cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb, int m, int n, int k,
                     const void *alpha, const void *A, cudaDataType a_type, int lda, const void *B, cudaDataType b_type,
                     int ldb, const void *beta, void *C, cudaDataType c_type, int ldc, int precision, cublasGemmAlgo_t) {
    if (a_type != c_type || b_type != c_type || (c_type != CUDA_R_32F && c_type != CUDA_R_64F))
        PF_CALL(lack, "cublasGemmEx` of anything but `float` or `double");
#define PF_GEMM_OF(T) handle, transa, transb, m, n, k, (const T *)alpha, (const T *)A, lda, (const T *)B, ldb, (const T *)beta, (T *)C, ldc
    return c_type == CUDA_R_32F ? cublasSgemm(PF_GEMM_OF(float)) : cublasDgemm(PF_GEMM_OF(double));
}
