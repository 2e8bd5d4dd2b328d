// Written by tools/record_cuda_types.py from the facts of CUDA 13.0. Do not edit.
#pragma once
#pragma clang system_header
PF_LACKS(cublasStatus_t,cublasAlloc) PF_LACKS(cublasStatus_t,cublasDasum) PF_LACKS(cublasStatus_t,cublasDaxpy)
    PF_LACKS(cublasStatus_t,cublasDcopy) PF_LACKS(cublasStatus_t,cublasDdot) PF_LACKS(cublasStatus_t,cublasDgemm)
    PF_LACKS(cublasStatus_t,cublasDgemv) PF_LACKS(cublasStatus_t,cublasDger) PF_LACKS(cublasStatus_t,cublasDnrm2)
    PF_LACKS(cublasStatus_t,cublasDrot) PF_LACKS(cublasStatus_t,cublasDscal) PF_LACKS(cublasStatus_t,cublasDswap)
    PF_LACKS(cublasStatus_t,cublasDsymm) PF_LACKS(cublasStatus_t,cublasDsymv) PF_LACKS(cublasStatus_t,cublasDsyrk)
    PF_LACKS(cublasStatus_t,cublasDtrsm) PF_LACKS(cublasStatus_t,cublasDtrsv) PF_LACKS(cublasStatus_t,cublasFree)
    PF_LACKS(cublasStatus_t,cublasGetError) PF_LACKS(cublasStatus_t,cublasGetVersion)
    PF_LACKS(cublasStatus_t,cublasIdamax) PF_LACKS(cublasStatus_t,cublasIdamin) PF_LACKS(cublasStatus_t,cublasInit)
    PF_LACKS(cublasStatus_t,cublasIsamax) PF_LACKS(cublasStatus_t,cublasIsamin) PF_LACKS(cublasStatus_t,cublasSasum)
    PF_LACKS(cublasStatus_t,cublasSaxpy) PF_LACKS(cublasStatus_t,cublasScopy) PF_LACKS(cublasStatus_t,cublasSdot)
    PF_LACKS(cublasStatus_t,cublasSetKernelStream) PF_LACKS(cublasStatus_t,cublasSgemm)
    PF_LACKS(cublasStatus_t,cublasSgemv) PF_LACKS(cublasStatus_t,cublasSger) PF_LACKS(cublasStatus_t,cublasShutdown)
    PF_LACKS(cublasStatus_t,cublasSnrm2) PF_LACKS(cublasStatus_t,cublasSrot) PF_LACKS(cublasStatus_t,cublasSscal)
    PF_LACKS(cublasStatus_t,cublasSswap) PF_LACKS(cublasStatus_t,cublasSsymm) PF_LACKS(cublasStatus_t,cublasSsymv)
    PF_LACKS(cublasStatus_t,cublasSsyrk) PF_LACKS(cublasStatus_t,cublasStrsm) PF_LACKS(cublasStatus_t,cublasStrsv)
