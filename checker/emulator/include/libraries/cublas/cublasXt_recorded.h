// Written by tools/record_cuda_types.py from the facts of CUDA 13.0. Do not edit.
#pragma once
#pragma clang system_header
typedef struct cublasXtContext *cublasXtHandle_t;
typedef enum { CUBLASXT_PINNING_DISABLED=0, CUBLASXT_PINNING_ENABLED=1 } cublasXtPinnedMemMode_t;
typedef enum { CUBLASXT_FLOAT=0, CUBLASXT_DOUBLE=1, CUBLASXT_COMPLEX=2, CUBLASXT_DOUBLECOMPLEX=3 } cublasXtOpType_t;
typedef enum { CUBLASXT_GEMM=0, CUBLASXT_SYRK=1, CUBLASXT_HERK=2, CUBLASXT_SYMM=3, CUBLASXT_HEMM=4, CUBLASXT_TRSM=5,
    CUBLASXT_SYR2K=6, CUBLASXT_HER2K=7, CUBLASXT_SPMM=8, CUBLASXT_SYRKX=9, CUBLASXT_HERKX=10, CUBLASXT_TRMM=11,
    CUBLASXT_ROUTINE_MAX=12 } cublasXtBlasOp_t;
PF_LACKS(cublasStatus_t,cublasXtCgemm) PF_LACKS(cublasStatus_t,cublasXtChemm) PF_LACKS(cublasStatus_t,cublasXtCher2k)
    PF_LACKS(cublasStatus_t,cublasXtCherk) PF_LACKS(cublasStatus_t,cublasXtCherkx)
    PF_LACKS(cublasStatus_t,cublasXtCreate) PF_LACKS(cublasStatus_t,cublasXtCspmm)
    PF_LACKS(cublasStatus_t,cublasXtCsymm) PF_LACKS(cublasStatus_t,cublasXtCsyr2k)
    PF_LACKS(cublasStatus_t,cublasXtCsyrk) PF_LACKS(cublasStatus_t,cublasXtCsyrkx)
    PF_LACKS(cublasStatus_t,cublasXtCtrmm) PF_LACKS(cublasStatus_t,cublasXtCtrsm)
    PF_LACKS(cublasStatus_t,cublasXtDestroy) PF_LACKS(cublasStatus_t,cublasXtDeviceSelect)
    PF_LACKS(cublasStatus_t,cublasXtDgemm) PF_LACKS(cublasStatus_t,cublasXtDspmm) PF_LACKS(cublasStatus_t,cublasXtDsymm)
    PF_LACKS(cublasStatus_t,cublasXtDsyr2k) PF_LACKS(cublasStatus_t,cublasXtDsyrk)
    PF_LACKS(cublasStatus_t,cublasXtDsyrkx) PF_LACKS(cublasStatus_t,cublasXtDtrmm)
    PF_LACKS(cublasStatus_t,cublasXtDtrsm) PF_LACKS(cublasStatus_t,cublasXtGetBlockDim)
    PF_LACKS(cublasStatus_t,cublasXtGetNumBoards) PF_LACKS(cublasStatus_t,cublasXtGetPinningMemMode)
    PF_LACKS(cublasStatus_t,cublasXtMaxBoards) PF_LACKS(cublasStatus_t,cublasXtSetBlockDim)
    PF_LACKS(cublasStatus_t,cublasXtSetCpuRatio) PF_LACKS(cublasStatus_t,cublasXtSetCpuRoutine)
    PF_LACKS(cublasStatus_t,cublasXtSetPinningMemMode) PF_LACKS(cublasStatus_t,cublasXtSgemm)
    PF_LACKS(cublasStatus_t,cublasXtSspmm) PF_LACKS(cublasStatus_t,cublasXtSsymm)
    PF_LACKS(cublasStatus_t,cublasXtSsyr2k) PF_LACKS(cublasStatus_t,cublasXtSsyrk)
    PF_LACKS(cublasStatus_t,cublasXtSsyrkx) PF_LACKS(cublasStatus_t,cublasXtStrmm)
    PF_LACKS(cublasStatus_t,cublasXtStrsm) PF_LACKS(cublasStatus_t,cublasXtZgemm) PF_LACKS(cublasStatus_t,cublasXtZhemm)
    PF_LACKS(cublasStatus_t,cublasXtZher2k) PF_LACKS(cublasStatus_t,cublasXtZherk)
    PF_LACKS(cublasStatus_t,cublasXtZherkx) PF_LACKS(cublasStatus_t,cublasXtZspmm)
    PF_LACKS(cublasStatus_t,cublasXtZsymm) PF_LACKS(cublasStatus_t,cublasXtZsyr2k)
    PF_LACKS(cublasStatus_t,cublasXtZsyrk) PF_LACKS(cublasStatus_t,cublasXtZsyrkx)
    PF_LACKS(cublasStatus_t,cublasXtZtrmm) PF_LACKS(cublasStatus_t,cublasXtZtrsm)
