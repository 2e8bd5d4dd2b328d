// Written by tools/record_cuda_types.py from the facts of CUDA 13.0. Do not edit.
#pragma once
#pragma clang system_header
typedef enum { CUBLAS_STATUS_SUCCESS=0, CUBLAS_STATUS_NOT_INITIALIZED=1, CUBLAS_STATUS_ALLOC_FAILED=3,
    CUBLAS_STATUS_INVALID_VALUE=7, CUBLAS_STATUS_ARCH_MISMATCH=8, CUBLAS_STATUS_MAPPING_ERROR=11,
    CUBLAS_STATUS_EXECUTION_FAILED=13, CUBLAS_STATUS_INTERNAL_ERROR=14, CUBLAS_STATUS_NOT_SUPPORTED=15,
    CUBLAS_STATUS_LICENSE_ERROR=16 } cublasStatus_t;
typedef enum { CUBLAS_FILL_MODE_LOWER=0, CUBLAS_FILL_MODE_UPPER=1, CUBLAS_FILL_MODE_FULL=2 } cublasFillMode_t;
typedef enum { CUBLAS_DIAG_NON_UNIT=0, CUBLAS_DIAG_UNIT=1 } cublasDiagType_t;
typedef enum { CUBLAS_SIDE_LEFT=0, CUBLAS_SIDE_RIGHT=1 } cublasSideMode_t;
typedef enum { CUBLAS_OP_N=0, CUBLAS_OP_T=1, CUBLAS_OP_C=2, CUBLAS_OP_HERMITAN=2, CUBLAS_OP_CONJG=3 } cublasOperation_t;
typedef enum { CUBLAS_POINTER_MODE_HOST=0, CUBLAS_POINTER_MODE_DEVICE=1 } cublasPointerMode_t;
typedef enum { CUBLAS_ATOMICS_NOT_ALLOWED=0, CUBLAS_ATOMICS_ALLOWED=1 } cublasAtomicsMode_t;
typedef enum { CUBLAS_GEMM_DFALT=-1, CUBLAS_GEMM_DEFAULT=-1, CUBLAS_GEMM_ALGO0=0, CUBLAS_GEMM_ALGO1=1,
    CUBLAS_GEMM_ALGO2=2, CUBLAS_GEMM_ALGO3=3, CUBLAS_GEMM_ALGO4=4, CUBLAS_GEMM_ALGO5=5, CUBLAS_GEMM_ALGO6=6,
    CUBLAS_GEMM_ALGO7=7, CUBLAS_GEMM_ALGO8=8, CUBLAS_GEMM_ALGO9=9, CUBLAS_GEMM_ALGO10=10, CUBLAS_GEMM_ALGO11=11,
    CUBLAS_GEMM_ALGO12=12, CUBLAS_GEMM_ALGO13=13, CUBLAS_GEMM_ALGO14=14, CUBLAS_GEMM_ALGO15=15, CUBLAS_GEMM_ALGO16=16,
    CUBLAS_GEMM_ALGO17=17, CUBLAS_GEMM_ALGO18=18, CUBLAS_GEMM_ALGO19=19, CUBLAS_GEMM_ALGO20=20, CUBLAS_GEMM_ALGO21=21,
    CUBLAS_GEMM_ALGO22=22, CUBLAS_GEMM_ALGO23=23, CUBLAS_GEMM_DEFAULT_TENSOR_OP=99, CUBLAS_GEMM_DFALT_TENSOR_OP=99,
    CUBLAS_GEMM_ALGO0_TENSOR_OP=100, CUBLAS_GEMM_ALGO1_TENSOR_OP=101, CUBLAS_GEMM_ALGO2_TENSOR_OP=102,
    CUBLAS_GEMM_ALGO3_TENSOR_OP=103, CUBLAS_GEMM_ALGO4_TENSOR_OP=104, CUBLAS_GEMM_ALGO5_TENSOR_OP=105,
    CUBLAS_GEMM_ALGO6_TENSOR_OP=106, CUBLAS_GEMM_ALGO7_TENSOR_OP=107, CUBLAS_GEMM_ALGO8_TENSOR_OP=108,
    CUBLAS_GEMM_ALGO9_TENSOR_OP=109, CUBLAS_GEMM_ALGO10_TENSOR_OP=110, CUBLAS_GEMM_ALGO11_TENSOR_OP=111,
    CUBLAS_GEMM_ALGO12_TENSOR_OP=112, CUBLAS_GEMM_ALGO13_TENSOR_OP=113, CUBLAS_GEMM_ALGO14_TENSOR_OP=114,
    CUBLAS_GEMM_ALGO15_TENSOR_OP=115, CUBLAS_GEMM_AUTOTUNE=999 } cublasGemmAlgo_t;
typedef enum { CUBLAS_DEFAULT_MATH=0, CUBLAS_TENSOR_OP_MATH=1, CUBLAS_PEDANTIC_MATH=2, CUBLAS_TF32_TENSOR_OP_MATH=3,
    CUBLAS_FP32_EMULATED_BF16X9_MATH=4, CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION=16 } cublasMath_t;
typedef cudaDataType cublasDataType_t;
typedef enum { CUBLAS_COMPUTE_16F=64, CUBLAS_COMPUTE_16F_PEDANTIC=65, CUBLAS_COMPUTE_32F=68,
    CUBLAS_COMPUTE_32F_PEDANTIC=69, CUBLAS_COMPUTE_32F_FAST_16F=74, CUBLAS_COMPUTE_32F_FAST_16BF=75,
    CUBLAS_COMPUTE_32F_FAST_TF32=77, CUBLAS_COMPUTE_32F_EMULATED_16BFX9=78, CUBLAS_COMPUTE_64F=70,
    CUBLAS_COMPUTE_64F_PEDANTIC=71, CUBLAS_COMPUTE_32I=72, CUBLAS_COMPUTE_32I_PEDANTIC=73 } cublasComputeType_t;
typedef enum { CUBLAS_EMULATION_STRATEGY_DEFAULT=0, CUBLAS_EMULATION_STRATEGY_PERFORMANT=1,
    CUBLAS_EMULATION_STRATEGY_EAGER=2 } cublasEmulationStrategy_t;
typedef struct cublasContext *cublasHandle_t;
typedef void (*cublasLogCallback)(const char *);
#define CUBLAS_VER_MAJOR 13
#define CUBLAS_VER_MINOR 0
#define CUBLAS_VER_PATCH 2
#define CUBLAS_VER_BUILD 14
#define CUBLAS_VERSION (CUBLAS_VER_MAJOR * 10000 + CUBLAS_VER_MINOR * 100 + CUBLAS_VER_PATCH)
PF_LACKS(cublasStatus_t,cublasAsumEx) PF_LACKS(cublasStatus_t,cublasAsumEx_64) PF_LACKS(cublasStatus_t,cublasAxpyEx)
    PF_LACKS(cublasStatus_t,cublasAxpyEx_64) PF_LACKS(cublasStatus_t,cublasCaxpy)
    PF_LACKS(cublasStatus_t,cublasCaxpy_64) PF_LACKS(cublasStatus_t,cublasCcopy) PF_LACKS(cublasStatus_t,cublasCcopy_64)
    PF_LACKS(cublasStatus_t,cublasCdgmm) PF_LACKS(cublasStatus_t,cublasCdgmm_64) PF_LACKS(cublasStatus_t,cublasCdotc)
    PF_LACKS(cublasStatus_t,cublasCdotc_64) PF_LACKS(cublasStatus_t,cublasCdotu) PF_LACKS(cublasStatus_t,cublasCdotu_64)
    PF_LACKS(cublasStatus_t,cublasCgbmv) PF_LACKS(cublasStatus_t,cublasCgbmv_64) PF_LACKS(cublasStatus_t,cublasCgeam)
    PF_LACKS(cublasStatus_t,cublasCgeam_64) PF_LACKS(cublasStatus_t,cublasCgelsBatched)
    PF_LACKS(cublasStatus_t,cublasCgemm) PF_LACKS(cublasStatus_t,cublasCgemm3m)
    PF_LACKS(cublasStatus_t,cublasCgemm3mBatched) PF_LACKS(cublasStatus_t,cublasCgemm3mBatched_64)
    PF_LACKS(cublasStatus_t,cublasCgemm3mEx) PF_LACKS(cublasStatus_t,cublasCgemm3mEx_64)
    PF_LACKS(cublasStatus_t,cublasCgemm3mStridedBatched) PF_LACKS(cublasStatus_t,cublasCgemm3mStridedBatched_64)
    PF_LACKS(cublasStatus_t,cublasCgemm3m_64) PF_LACKS(cublasStatus_t,cublasCgemmBatched)
    PF_LACKS(cublasStatus_t,cublasCgemmBatched_64) PF_LACKS(cublasStatus_t,cublasCgemmEx)
    PF_LACKS(cublasStatus_t,cublasCgemmEx_64) PF_LACKS(cublasStatus_t,cublasCgemmStridedBatched)
    PF_LACKS(cublasStatus_t,cublasCgemmStridedBatched_64) PF_LACKS(cublasStatus_t,cublasCgemm_64)
    PF_LACKS(cublasStatus_t,cublasCgemv) PF_LACKS(cublasStatus_t,cublasCgemvBatched)
    PF_LACKS(cublasStatus_t,cublasCgemvBatched_64) PF_LACKS(cublasStatus_t,cublasCgemvStridedBatched)
    PF_LACKS(cublasStatus_t,cublasCgemvStridedBatched_64) PF_LACKS(cublasStatus_t,cublasCgemv_64)
    PF_LACKS(cublasStatus_t,cublasCgeqrfBatched) PF_LACKS(cublasStatus_t,cublasCgerc)
    PF_LACKS(cublasStatus_t,cublasCgerc_64) PF_LACKS(cublasStatus_t,cublasCgeru) PF_LACKS(cublasStatus_t,cublasCgeru_64)
    PF_LACKS(cublasStatus_t,cublasCgetrfBatched) PF_LACKS(cublasStatus_t,cublasCgetriBatched)
    PF_LACKS(cublasStatus_t,cublasCgetrsBatched) PF_LACKS(cublasStatus_t,cublasChbmv)
    PF_LACKS(cublasStatus_t,cublasChbmv_64) PF_LACKS(cublasStatus_t,cublasChemm) PF_LACKS(cublasStatus_t,cublasChemm_64)
    PF_LACKS(cublasStatus_t,cublasChemv) PF_LACKS(cublasStatus_t,cublasChemv_64) PF_LACKS(cublasStatus_t,cublasCher)
    PF_LACKS(cublasStatus_t,cublasCher2) PF_LACKS(cublasStatus_t,cublasCher2_64) PF_LACKS(cublasStatus_t,cublasCher2k)
    PF_LACKS(cublasStatus_t,cublasCher2k_64) PF_LACKS(cublasStatus_t,cublasCher_64) PF_LACKS(cublasStatus_t,cublasCherk)
    PF_LACKS(cublasStatus_t,cublasCherk3mEx) PF_LACKS(cublasStatus_t,cublasCherk3mEx_64)
    PF_LACKS(cublasStatus_t,cublasCherkEx) PF_LACKS(cublasStatus_t,cublasCherkEx_64)
    PF_LACKS(cublasStatus_t,cublasCherk_64) PF_LACKS(cublasStatus_t,cublasCherkx)
    PF_LACKS(cublasStatus_t,cublasCherkx_64) PF_LACKS(cublasStatus_t,cublasChpmv)
    PF_LACKS(cublasStatus_t,cublasChpmv_64) PF_LACKS(cublasStatus_t,cublasChpr) PF_LACKS(cublasStatus_t,cublasChpr2)
    PF_LACKS(cublasStatus_t,cublasChpr2_64) PF_LACKS(cublasStatus_t,cublasChpr_64)
    PF_LACKS(cublasStatus_t,cublasCmatinvBatched) PF_LACKS(cublasStatus_t,cublasCopyEx)
    PF_LACKS(cublasStatus_t,cublasCopyEx_64) PF_LACKS(cublasStatus_t,cublasCrot) PF_LACKS(cublasStatus_t,cublasCrot_64)
    PF_LACKS(cublasStatus_t,cublasCrotg) PF_LACKS(cublasStatus_t,cublasCscal) PF_LACKS(cublasStatus_t,cublasCscal_64)
    PF_LACKS(cublasStatus_t,cublasCsrot) PF_LACKS(cublasStatus_t,cublasCsrot_64) PF_LACKS(cublasStatus_t,cublasCsscal)
    PF_LACKS(cublasStatus_t,cublasCsscal_64) PF_LACKS(cublasStatus_t,cublasCswap)
    PF_LACKS(cublasStatus_t,cublasCswap_64) PF_LACKS(cublasStatus_t,cublasCsymm) PF_LACKS(cublasStatus_t,cublasCsymm_64)
    PF_LACKS(cublasStatus_t,cublasCsymv) PF_LACKS(cublasStatus_t,cublasCsymv_64) PF_LACKS(cublasStatus_t,cublasCsyr)
    PF_LACKS(cublasStatus_t,cublasCsyr2) PF_LACKS(cublasStatus_t,cublasCsyr2_64) PF_LACKS(cublasStatus_t,cublasCsyr2k)
    PF_LACKS(cublasStatus_t,cublasCsyr2k_64) PF_LACKS(cublasStatus_t,cublasCsyr_64) PF_LACKS(cublasStatus_t,cublasCsyrk)
    PF_LACKS(cublasStatus_t,cublasCsyrk3mEx) PF_LACKS(cublasStatus_t,cublasCsyrk3mEx_64)
    PF_LACKS(cublasStatus_t,cublasCsyrkEx) PF_LACKS(cublasStatus_t,cublasCsyrkEx_64)
    PF_LACKS(cublasStatus_t,cublasCsyrk_64) PF_LACKS(cublasStatus_t,cublasCsyrkx)
    PF_LACKS(cublasStatus_t,cublasCsyrkx_64) PF_LACKS(cublasStatus_t,cublasCtbmv)
    PF_LACKS(cublasStatus_t,cublasCtbmv_64) PF_LACKS(cublasStatus_t,cublasCtbsv) PF_LACKS(cublasStatus_t,cublasCtbsv_64)
    PF_LACKS(cublasStatus_t,cublasCtpmv) PF_LACKS(cublasStatus_t,cublasCtpmv_64) PF_LACKS(cublasStatus_t,cublasCtpsv)
    PF_LACKS(cublasStatus_t,cublasCtpsv_64) PF_LACKS(cublasStatus_t,cublasCtpttr) PF_LACKS(cublasStatus_t,cublasCtrmm)
    PF_LACKS(cublasStatus_t,cublasCtrmm_64) PF_LACKS(cublasStatus_t,cublasCtrmv) PF_LACKS(cublasStatus_t,cublasCtrmv_64)
    PF_LACKS(cublasStatus_t,cublasCtrsm) PF_LACKS(cublasStatus_t,cublasCtrsmBatched)
    PF_LACKS(cublasStatus_t,cublasCtrsmBatched_64) PF_LACKS(cublasStatus_t,cublasCtrsm_64)
    PF_LACKS(cublasStatus_t,cublasCtrsv) PF_LACKS(cublasStatus_t,cublasCtrsv_64) PF_LACKS(cublasStatus_t,cublasCtrttp)
    PF_LACKS(cublasStatus_t,cublasDasum_64) PF_LACKS(cublasStatus_t,cublasDaxpy_64)
    PF_LACKS(cublasStatus_t,cublasDcopy_64) PF_LACKS(cublasStatus_t,cublasDdgmm) PF_LACKS(cublasStatus_t,cublasDdgmm_64)
    PF_LACKS(cublasStatus_t,cublasDdot_64) PF_LACKS(cublasStatus_t,cublasDgbmv) PF_LACKS(cublasStatus_t,cublasDgbmv_64)
    PF_LACKS(cublasStatus_t,cublasDgeam_64) PF_LACKS(cublasStatus_t,cublasDgelsBatched)
    PF_LACKS(cublasStatus_t,cublasDgemmBatched_64) PF_LACKS(cublasStatus_t,cublasDgemmGroupedBatched)
    PF_LACKS(cublasStatus_t,cublasDgemmGroupedBatched_64) PF_LACKS(cublasStatus_t,cublasDgemmStridedBatched_64)
    PF_LACKS(cublasStatus_t,cublasDgemm_64) PF_LACKS(cublasStatus_t,cublasDgemvBatched)
    PF_LACKS(cublasStatus_t,cublasDgemvBatched_64) PF_LACKS(cublasStatus_t,cublasDgemvStridedBatched)
    PF_LACKS(cublasStatus_t,cublasDgemvStridedBatched_64) PF_LACKS(cublasStatus_t,cublasDgemv_64)
    PF_LACKS(cublasStatus_t,cublasDgeqrfBatched) PF_LACKS(cublasStatus_t,cublasDger_64)
    PF_LACKS(cublasStatus_t,cublasDgetrfBatched) PF_LACKS(cublasStatus_t,cublasDgetriBatched)
    PF_LACKS(cublasStatus_t,cublasDgetrsBatched) PF_LACKS(cublasStatus_t,cublasDmatinvBatched)
    PF_LACKS(cublasStatus_t,cublasDnrm2_64) PF_LACKS(cublasStatus_t,cublasDotEx) PF_LACKS(cublasStatus_t,cublasDotEx_64)
    PF_LACKS(cublasStatus_t,cublasDotcEx) PF_LACKS(cublasStatus_t,cublasDotcEx_64)
    PF_LACKS(cublasStatus_t,cublasDrot_64) PF_LACKS(cublasStatus_t,cublasDrotg) PF_LACKS(cublasStatus_t,cublasDrotm)
    PF_LACKS(cublasStatus_t,cublasDrotm_64) PF_LACKS(cublasStatus_t,cublasDrotmg) PF_LACKS(cublasStatus_t,cublasDsbmv)
    PF_LACKS(cublasStatus_t,cublasDsbmv_64) PF_LACKS(cublasStatus_t,cublasDscal_64) PF_LACKS(cublasStatus_t,cublasDspmv)
    PF_LACKS(cublasStatus_t,cublasDspmv_64) PF_LACKS(cublasStatus_t,cublasDspr) PF_LACKS(cublasStatus_t,cublasDspr2)
    PF_LACKS(cublasStatus_t,cublasDspr2_64) PF_LACKS(cublasStatus_t,cublasDspr_64)
    PF_LACKS(cublasStatus_t,cublasDswap_64) PF_LACKS(cublasStatus_t,cublasDsymm_64)
    PF_LACKS(cublasStatus_t,cublasDsymv_64) PF_LACKS(cublasStatus_t,cublasDsyr) PF_LACKS(cublasStatus_t,cublasDsyr2)
    PF_LACKS(cublasStatus_t,cublasDsyr2_64) PF_LACKS(cublasStatus_t,cublasDsyr2k)
    PF_LACKS(cublasStatus_t,cublasDsyr2k_64) PF_LACKS(cublasStatus_t,cublasDsyr_64)
    PF_LACKS(cublasStatus_t,cublasDsyrk_64) PF_LACKS(cublasStatus_t,cublasDsyrkx)
    PF_LACKS(cublasStatus_t,cublasDsyrkx_64) PF_LACKS(cublasStatus_t,cublasDtbmv)
    PF_LACKS(cublasStatus_t,cublasDtbmv_64) PF_LACKS(cublasStatus_t,cublasDtbsv) PF_LACKS(cublasStatus_t,cublasDtbsv_64)
    PF_LACKS(cublasStatus_t,cublasDtpmv) PF_LACKS(cublasStatus_t,cublasDtpmv_64) PF_LACKS(cublasStatus_t,cublasDtpsv)
    PF_LACKS(cublasStatus_t,cublasDtpsv_64) PF_LACKS(cublasStatus_t,cublasDtpttr) PF_LACKS(cublasStatus_t,cublasDtrmm)
    PF_LACKS(cublasStatus_t,cublasDtrmm_64) PF_LACKS(cublasStatus_t,cublasDtrmv) PF_LACKS(cublasStatus_t,cublasDtrmv_64)
    PF_LACKS(cublasStatus_t,cublasDtrsmBatched) PF_LACKS(cublasStatus_t,cublasDtrsmBatched_64)
    PF_LACKS(cublasStatus_t,cublasDtrsm_64) PF_LACKS(cublasStatus_t,cublasDtrsv_64)
    PF_LACKS(cublasStatus_t,cublasDtrttp) PF_LACKS(cublasStatus_t,cublasDzasum) PF_LACKS(cublasStatus_t,cublasDzasum_64)
    PF_LACKS(cublasStatus_t,cublasDznrm2) PF_LACKS(cublasStatus_t,cublasDznrm2_64)
    PF_LACKS(cublasStatus_t,cublasGemmBatchedEx) PF_LACKS(cublasStatus_t,cublasGemmBatchedEx_64)
    PF_LACKS(cublasStatus_t,cublasGemmEx_64) PF_LACKS(cublasStatus_t,cublasGemmGroupedBatchedEx)
    PF_LACKS(cublasStatus_t,cublasGemmGroupedBatchedEx_64) PF_LACKS(cublasStatus_t,cublasGemmStridedBatchedEx)
    PF_LACKS(cublasStatus_t,cublasGemmStridedBatchedEx_64) PF_LACKS(cublasStatus_t,cublasGetEmulationStrategy)
    PF_LACKS(cublasStatus_t,cublasGetLoggerCallback) PF_LACKS(cublasStatus_t,cublasGetMatrixAsync_64)
    PF_LACKS(cublasStatus_t,cublasGetMatrix_64) PF_LACKS(cublasStatus_t,cublasGetProperty)
    PF_LACKS(cublasStatus_t,cublasGetSmCountTarget) PF_LACKS(cublasStatus_t,cublasGetVectorAsync_64)
    PF_LACKS(cublasStatus_t,cublasGetVector_64) PF_LACKS(cublasStatus_t,cublasIamaxEx)
    PF_LACKS(cublasStatus_t,cublasIamaxEx_64) PF_LACKS(cublasStatus_t,cublasIaminEx)
    PF_LACKS(cublasStatus_t,cublasIaminEx_64) PF_LACKS(cublasStatus_t,cublasIcamax)
    PF_LACKS(cublasStatus_t,cublasIcamax_64) PF_LACKS(cublasStatus_t,cublasIcamin)
    PF_LACKS(cublasStatus_t,cublasIcamin_64) PF_LACKS(cublasStatus_t,cublasIdamax_64)
    PF_LACKS(cublasStatus_t,cublasIdamin_64) PF_LACKS(cublasStatus_t,cublasIsamax_64)
    PF_LACKS(cublasStatus_t,cublasIsamin_64) PF_LACKS(cublasStatus_t,cublasIzamax)
    PF_LACKS(cublasStatus_t,cublasIzamax_64) PF_LACKS(cublasStatus_t,cublasIzamin)
    PF_LACKS(cublasStatus_t,cublasIzamin_64) PF_LACKS(cublasStatus_t,cublasLoggerConfigure)
    PF_LACKS(cublasStatus_t,cublasNrm2Ex) PF_LACKS(cublasStatus_t,cublasNrm2Ex_64) PF_LACKS(cublasStatus_t,cublasRotEx)
    PF_LACKS(cublasStatus_t,cublasRotEx_64) PF_LACKS(cublasStatus_t,cublasRotgEx) PF_LACKS(cublasStatus_t,cublasRotmEx)
    PF_LACKS(cublasStatus_t,cublasRotmEx_64) PF_LACKS(cublasStatus_t,cublasRotmgEx)
    PF_LACKS(cublasStatus_t,cublasSasum_64) PF_LACKS(cublasStatus_t,cublasSaxpy_64)
    PF_LACKS(cublasStatus_t,cublasScalEx) PF_LACKS(cublasStatus_t,cublasScalEx_64) PF_LACKS(cublasStatus_t,cublasScasum)
    PF_LACKS(cublasStatus_t,cublasScasum_64) PF_LACKS(cublasStatus_t,cublasScnrm2)
    PF_LACKS(cublasStatus_t,cublasScnrm2_64) PF_LACKS(cublasStatus_t,cublasScopy_64)
    PF_LACKS(cublasStatus_t,cublasSdgmm) PF_LACKS(cublasStatus_t,cublasSdgmm_64) PF_LACKS(cublasStatus_t,cublasSdot_64)
    PF_LACKS(cublasStatus_t,cublasSetEmulationStrategy) PF_LACKS(cublasStatus_t,cublasSetLoggerCallback)
    PF_LACKS(cublasStatus_t,cublasSetMatrixAsync_64) PF_LACKS(cublasStatus_t,cublasSetMatrix_64)
    PF_LACKS(cublasStatus_t,cublasSetSmCountTarget) PF_LACKS(cublasStatus_t,cublasSetVectorAsync_64)
    PF_LACKS(cublasStatus_t,cublasSetVector_64) PF_LACKS(cublasStatus_t,cublasSetWorkspace)
    PF_LACKS(cublasStatus_t,cublasSgbmv) PF_LACKS(cublasStatus_t,cublasSgbmv_64) PF_LACKS(cublasStatus_t,cublasSgeam_64)
    PF_LACKS(cublasStatus_t,cublasSgelsBatched) PF_LACKS(cublasStatus_t,cublasSgemmBatched_64)
    PF_LACKS(cublasStatus_t,cublasSgemmEx) PF_LACKS(cublasStatus_t,cublasSgemmEx_64)
    PF_LACKS(cublasStatus_t,cublasSgemmGroupedBatched) PF_LACKS(cublasStatus_t,cublasSgemmGroupedBatched_64)
    PF_LACKS(cublasStatus_t,cublasSgemmStridedBatched_64) PF_LACKS(cublasStatus_t,cublasSgemm_64)
    PF_LACKS(cublasStatus_t,cublasSgemvBatched) PF_LACKS(cublasStatus_t,cublasSgemvBatched_64)
    PF_LACKS(cublasStatus_t,cublasSgemvStridedBatched) PF_LACKS(cublasStatus_t,cublasSgemvStridedBatched_64)
    PF_LACKS(cublasStatus_t,cublasSgemv_64) PF_LACKS(cublasStatus_t,cublasSgeqrfBatched)
    PF_LACKS(cublasStatus_t,cublasSger_64) PF_LACKS(cublasStatus_t,cublasSgetrfBatched)
    PF_LACKS(cublasStatus_t,cublasSgetriBatched) PF_LACKS(cublasStatus_t,cublasSgetrsBatched)
    PF_LACKS(cublasStatus_t,cublasSmatinvBatched) PF_LACKS(cublasStatus_t,cublasSnrm2_64)
    PF_LACKS(cublasStatus_t,cublasSrot_64) PF_LACKS(cublasStatus_t,cublasSrotg) PF_LACKS(cublasStatus_t,cublasSrotm)
    PF_LACKS(cublasStatus_t,cublasSrotm_64) PF_LACKS(cublasStatus_t,cublasSrotmg) PF_LACKS(cublasStatus_t,cublasSsbmv)
    PF_LACKS(cublasStatus_t,cublasSsbmv_64) PF_LACKS(cublasStatus_t,cublasSscal_64) PF_LACKS(cublasStatus_t,cublasSspmv)
    PF_LACKS(cublasStatus_t,cublasSspmv_64) PF_LACKS(cublasStatus_t,cublasSspr) PF_LACKS(cublasStatus_t,cublasSspr2)
    PF_LACKS(cublasStatus_t,cublasSspr2_64) PF_LACKS(cublasStatus_t,cublasSspr_64)
    PF_LACKS(cublasStatus_t,cublasSswap_64) PF_LACKS(cublasStatus_t,cublasSsymm_64)
    PF_LACKS(cublasStatus_t,cublasSsymv_64) PF_LACKS(cublasStatus_t,cublasSsyr) PF_LACKS(cublasStatus_t,cublasSsyr2)
    PF_LACKS(cublasStatus_t,cublasSsyr2_64) PF_LACKS(cublasStatus_t,cublasSsyr2k)
    PF_LACKS(cublasStatus_t,cublasSsyr2k_64) PF_LACKS(cublasStatus_t,cublasSsyr_64)
    PF_LACKS(cublasStatus_t,cublasSsyrk_64) PF_LACKS(cublasStatus_t,cublasSsyrkx)
    PF_LACKS(cublasStatus_t,cublasSsyrkx_64) PF_LACKS(cublasStatus_t,cublasStbmv)
    PF_LACKS(cublasStatus_t,cublasStbmv_64) PF_LACKS(cublasStatus_t,cublasStbsv) PF_LACKS(cublasStatus_t,cublasStbsv_64)
    PF_LACKS(cublasStatus_t,cublasStpmv) PF_LACKS(cublasStatus_t,cublasStpmv_64) PF_LACKS(cublasStatus_t,cublasStpsv)
    PF_LACKS(cublasStatus_t,cublasStpsv_64) PF_LACKS(cublasStatus_t,cublasStpttr) PF_LACKS(cublasStatus_t,cublasStrmm)
    PF_LACKS(cublasStatus_t,cublasStrmm_64) PF_LACKS(cublasStatus_t,cublasStrmv) PF_LACKS(cublasStatus_t,cublasStrmv_64)
    PF_LACKS(cublasStatus_t,cublasStrsmBatched) PF_LACKS(cublasStatus_t,cublasStrsmBatched_64)
    PF_LACKS(cublasStatus_t,cublasStrsm_64) PF_LACKS(cublasStatus_t,cublasStrsv_64)
    PF_LACKS(cublasStatus_t,cublasStrttp) PF_LACKS(cublasStatus_t,cublasSwapEx) PF_LACKS(cublasStatus_t,cublasSwapEx_64)
    PF_LACKS(cublasStatus_t,cublasUint8gemmBias) PF_LACKS(cublasStatus_t,cublasZaxpy)
    PF_LACKS(cublasStatus_t,cublasZaxpy_64) PF_LACKS(cublasStatus_t,cublasZcopy) PF_LACKS(cublasStatus_t,cublasZcopy_64)
    PF_LACKS(cublasStatus_t,cublasZdgmm) PF_LACKS(cublasStatus_t,cublasZdgmm_64) PF_LACKS(cublasStatus_t,cublasZdotc)
    PF_LACKS(cublasStatus_t,cublasZdotc_64) PF_LACKS(cublasStatus_t,cublasZdotu) PF_LACKS(cublasStatus_t,cublasZdotu_64)
    PF_LACKS(cublasStatus_t,cublasZdrot) PF_LACKS(cublasStatus_t,cublasZdrot_64) PF_LACKS(cublasStatus_t,cublasZdscal)
    PF_LACKS(cublasStatus_t,cublasZdscal_64) PF_LACKS(cublasStatus_t,cublasZgbmv)
    PF_LACKS(cublasStatus_t,cublasZgbmv_64) PF_LACKS(cublasStatus_t,cublasZgeam) PF_LACKS(cublasStatus_t,cublasZgeam_64)
    PF_LACKS(cublasStatus_t,cublasZgelsBatched) PF_LACKS(cublasStatus_t,cublasZgemm)
    PF_LACKS(cublasStatus_t,cublasZgemm3m) PF_LACKS(cublasStatus_t,cublasZgemm3m_64)
    PF_LACKS(cublasStatus_t,cublasZgemmBatched) PF_LACKS(cublasStatus_t,cublasZgemmBatched_64)
    PF_LACKS(cublasStatus_t,cublasZgemmStridedBatched) PF_LACKS(cublasStatus_t,cublasZgemmStridedBatched_64)
    PF_LACKS(cublasStatus_t,cublasZgemm_64) PF_LACKS(cublasStatus_t,cublasZgemv)
    PF_LACKS(cublasStatus_t,cublasZgemvBatched) PF_LACKS(cublasStatus_t,cublasZgemvBatched_64)
    PF_LACKS(cublasStatus_t,cublasZgemvStridedBatched) PF_LACKS(cublasStatus_t,cublasZgemvStridedBatched_64)
    PF_LACKS(cublasStatus_t,cublasZgemv_64) PF_LACKS(cublasStatus_t,cublasZgeqrfBatched)
    PF_LACKS(cublasStatus_t,cublasZgerc) PF_LACKS(cublasStatus_t,cublasZgerc_64) PF_LACKS(cublasStatus_t,cublasZgeru)
    PF_LACKS(cublasStatus_t,cublasZgeru_64) PF_LACKS(cublasStatus_t,cublasZgetrfBatched)
    PF_LACKS(cublasStatus_t,cublasZgetriBatched) PF_LACKS(cublasStatus_t,cublasZgetrsBatched)
    PF_LACKS(cublasStatus_t,cublasZhbmv) PF_LACKS(cublasStatus_t,cublasZhbmv_64) PF_LACKS(cublasStatus_t,cublasZhemm)
    PF_LACKS(cublasStatus_t,cublasZhemm_64) PF_LACKS(cublasStatus_t,cublasZhemv) PF_LACKS(cublasStatus_t,cublasZhemv_64)
    PF_LACKS(cublasStatus_t,cublasZher) PF_LACKS(cublasStatus_t,cublasZher2) PF_LACKS(cublasStatus_t,cublasZher2_64)
    PF_LACKS(cublasStatus_t,cublasZher2k) PF_LACKS(cublasStatus_t,cublasZher2k_64)
    PF_LACKS(cublasStatus_t,cublasZher_64) PF_LACKS(cublasStatus_t,cublasZherk) PF_LACKS(cublasStatus_t,cublasZherk_64)
    PF_LACKS(cublasStatus_t,cublasZherkx) PF_LACKS(cublasStatus_t,cublasZherkx_64) PF_LACKS(cublasStatus_t,cublasZhpmv)
    PF_LACKS(cublasStatus_t,cublasZhpmv_64) PF_LACKS(cublasStatus_t,cublasZhpr) PF_LACKS(cublasStatus_t,cublasZhpr2)
    PF_LACKS(cublasStatus_t,cublasZhpr2_64) PF_LACKS(cublasStatus_t,cublasZhpr_64)
    PF_LACKS(cublasStatus_t,cublasZmatinvBatched) PF_LACKS(cublasStatus_t,cublasZrot)
    PF_LACKS(cublasStatus_t,cublasZrot_64) PF_LACKS(cublasStatus_t,cublasZrotg) PF_LACKS(cublasStatus_t,cublasZscal)
    PF_LACKS(cublasStatus_t,cublasZscal_64) PF_LACKS(cublasStatus_t,cublasZswap) PF_LACKS(cublasStatus_t,cublasZswap_64)
    PF_LACKS(cublasStatus_t,cublasZsymm) PF_LACKS(cublasStatus_t,cublasZsymm_64) PF_LACKS(cublasStatus_t,cublasZsymv)
    PF_LACKS(cublasStatus_t,cublasZsymv_64) PF_LACKS(cublasStatus_t,cublasZsyr) PF_LACKS(cublasStatus_t,cublasZsyr2)
    PF_LACKS(cublasStatus_t,cublasZsyr2_64) PF_LACKS(cublasStatus_t,cublasZsyr2k)
    PF_LACKS(cublasStatus_t,cublasZsyr2k_64) PF_LACKS(cublasStatus_t,cublasZsyr_64) PF_LACKS(cublasStatus_t,cublasZsyrk)
    PF_LACKS(cublasStatus_t,cublasZsyrk_64) PF_LACKS(cublasStatus_t,cublasZsyrkx)
    PF_LACKS(cublasStatus_t,cublasZsyrkx_64) PF_LACKS(cublasStatus_t,cublasZtbmv)
    PF_LACKS(cublasStatus_t,cublasZtbmv_64) PF_LACKS(cublasStatus_t,cublasZtbsv) PF_LACKS(cublasStatus_t,cublasZtbsv_64)
    PF_LACKS(cublasStatus_t,cublasZtpmv) PF_LACKS(cublasStatus_t,cublasZtpmv_64) PF_LACKS(cublasStatus_t,cublasZtpsv)
    PF_LACKS(cublasStatus_t,cublasZtpsv_64) PF_LACKS(cublasStatus_t,cublasZtpttr) PF_LACKS(cublasStatus_t,cublasZtrmm)
    PF_LACKS(cublasStatus_t,cublasZtrmm_64) PF_LACKS(cublasStatus_t,cublasZtrmv) PF_LACKS(cublasStatus_t,cublasZtrmv_64)
    PF_LACKS(cublasStatus_t,cublasZtrsm) PF_LACKS(cublasStatus_t,cublasZtrsmBatched)
    PF_LACKS(cublasStatus_t,cublasZtrsmBatched_64) PF_LACKS(cublasStatus_t,cublasZtrsm_64)
    PF_LACKS(cublasStatus_t,cublasZtrsv) PF_LACKS(cublasStatus_t,cublasZtrsv_64) PF_LACKS(cublasStatus_t,cublasZtrttp)
#define cublasCreate_v2 cublasCreate
#define cublasDestroy_v2 cublasDestroy
#define cublasGetVersion_v2 cublasGetVersion
#define cublasSetWorkspace_v2 cublasSetWorkspace
#define cublasSetStream_v2 cublasSetStream
#define cublasGetStream_v2 cublasGetStream
#define cublasGetPointerMode_v2 cublasGetPointerMode
#define cublasSetPointerMode_v2 cublasSetPointerMode
#define cublasSnrm2_v2 cublasSnrm2
#define cublasDnrm2_v2 cublasDnrm2
#define cublasScnrm2_v2 cublasScnrm2
#define cublasDznrm2_v2 cublasDznrm2
#define cublasSdot_v2 cublasSdot
#define cublasDdot_v2 cublasDdot
#define cublasCdotu_v2 cublasCdotu
#define cublasCdotc_v2 cublasCdotc
#define cublasZdotu_v2 cublasZdotu
#define cublasZdotc_v2 cublasZdotc
#define cublasSscal_v2 cublasSscal
#define cublasDscal_v2 cublasDscal
#define cublasCscal_v2 cublasCscal
#define cublasCsscal_v2 cublasCsscal
#define cublasZscal_v2 cublasZscal
#define cublasZdscal_v2 cublasZdscal
#define cublasSaxpy_v2 cublasSaxpy
#define cublasDaxpy_v2 cublasDaxpy
#define cublasCaxpy_v2 cublasCaxpy
#define cublasZaxpy_v2 cublasZaxpy
#define cublasScopy_v2 cublasScopy
#define cublasDcopy_v2 cublasDcopy
#define cublasCcopy_v2 cublasCcopy
#define cublasZcopy_v2 cublasZcopy
#define cublasSswap_v2 cublasSswap
#define cublasDswap_v2 cublasDswap
#define cublasCswap_v2 cublasCswap
#define cublasZswap_v2 cublasZswap
#define cublasIsamax_v2 cublasIsamax
#define cublasIdamax_v2 cublasIdamax
#define cublasIcamax_v2 cublasIcamax
#define cublasIzamax_v2 cublasIzamax
#define cublasIsamin_v2 cublasIsamin
#define cublasIdamin_v2 cublasIdamin
#define cublasIcamin_v2 cublasIcamin
#define cublasIzamin_v2 cublasIzamin
#define cublasSasum_v2 cublasSasum
#define cublasDasum_v2 cublasDasum
#define cublasScasum_v2 cublasScasum
#define cublasDzasum_v2 cublasDzasum
#define cublasSrot_v2 cublasSrot
#define cublasDrot_v2 cublasDrot
#define cublasCrot_v2 cublasCrot
#define cublasCsrot_v2 cublasCsrot
#define cublasZrot_v2 cublasZrot
#define cublasZdrot_v2 cublasZdrot
#define cublasSrotg_v2 cublasSrotg
#define cublasDrotg_v2 cublasDrotg
#define cublasCrotg_v2 cublasCrotg
#define cublasZrotg_v2 cublasZrotg
#define cublasSrotm_v2 cublasSrotm
#define cublasDrotm_v2 cublasDrotm
#define cublasSrotmg_v2 cublasSrotmg
#define cublasDrotmg_v2 cublasDrotmg
#define cublasSgemv_v2 cublasSgemv
#define cublasDgemv_v2 cublasDgemv
#define cublasCgemv_v2 cublasCgemv
#define cublasZgemv_v2 cublasZgemv
#define cublasSgbmv_v2 cublasSgbmv
#define cublasDgbmv_v2 cublasDgbmv
#define cublasCgbmv_v2 cublasCgbmv
#define cublasZgbmv_v2 cublasZgbmv
#define cublasStrmv_v2 cublasStrmv
#define cublasDtrmv_v2 cublasDtrmv
#define cublasCtrmv_v2 cublasCtrmv
#define cublasZtrmv_v2 cublasZtrmv
#define cublasStbmv_v2 cublasStbmv
#define cublasDtbmv_v2 cublasDtbmv
#define cublasCtbmv_v2 cublasCtbmv
#define cublasZtbmv_v2 cublasZtbmv
#define cublasStpmv_v2 cublasStpmv
#define cublasDtpmv_v2 cublasDtpmv
#define cublasCtpmv_v2 cublasCtpmv
#define cublasZtpmv_v2 cublasZtpmv
#define cublasStrsv_v2 cublasStrsv
#define cublasDtrsv_v2 cublasDtrsv
#define cublasCtrsv_v2 cublasCtrsv
#define cublasZtrsv_v2 cublasZtrsv
#define cublasStpsv_v2 cublasStpsv
#define cublasDtpsv_v2 cublasDtpsv
#define cublasCtpsv_v2 cublasCtpsv
#define cublasZtpsv_v2 cublasZtpsv
#define cublasStbsv_v2 cublasStbsv
#define cublasDtbsv_v2 cublasDtbsv
#define cublasCtbsv_v2 cublasCtbsv
#define cublasZtbsv_v2 cublasZtbsv
#define cublasSsymv_v2 cublasSsymv
#define cublasDsymv_v2 cublasDsymv
#define cublasCsymv_v2 cublasCsymv
#define cublasZsymv_v2 cublasZsymv
#define cublasChemv_v2 cublasChemv
#define cublasZhemv_v2 cublasZhemv
#define cublasSsbmv_v2 cublasSsbmv
#define cublasDsbmv_v2 cublasDsbmv
#define cublasChbmv_v2 cublasChbmv
#define cublasZhbmv_v2 cublasZhbmv
#define cublasSspmv_v2 cublasSspmv
#define cublasDspmv_v2 cublasDspmv
#define cublasChpmv_v2 cublasChpmv
#define cublasZhpmv_v2 cublasZhpmv
#define cublasSger_v2 cublasSger
#define cublasDger_v2 cublasDger
#define cublasCgeru_v2 cublasCgeru
#define cublasCgerc_v2 cublasCgerc
#define cublasZgeru_v2 cublasZgeru
#define cublasZgerc_v2 cublasZgerc
#define cublasSsyr_v2 cublasSsyr
#define cublasDsyr_v2 cublasDsyr
#define cublasCsyr_v2 cublasCsyr
#define cublasZsyr_v2 cublasZsyr
#define cublasCher_v2 cublasCher
#define cublasZher_v2 cublasZher
#define cublasSspr_v2 cublasSspr
#define cublasDspr_v2 cublasDspr
#define cublasChpr_v2 cublasChpr
#define cublasZhpr_v2 cublasZhpr
#define cublasSsyr2_v2 cublasSsyr2
#define cublasDsyr2_v2 cublasDsyr2
#define cublasCsyr2_v2 cublasCsyr2
#define cublasZsyr2_v2 cublasZsyr2
#define cublasCher2_v2 cublasCher2
#define cublasZher2_v2 cublasZher2
#define cublasSspr2_v2 cublasSspr2
#define cublasDspr2_v2 cublasDspr2
#define cublasChpr2_v2 cublasChpr2
#define cublasZhpr2_v2 cublasZhpr2
#define cublasSgemm_v2 cublasSgemm
#define cublasDgemm_v2 cublasDgemm
#define cublasCgemm_v2 cublasCgemm
#define cublasZgemm_v2 cublasZgemm
#define cublasSsyrk_v2 cublasSsyrk
#define cublasDsyrk_v2 cublasDsyrk
#define cublasCsyrk_v2 cublasCsyrk
#define cublasZsyrk_v2 cublasZsyrk
#define cublasCherk_v2 cublasCherk
#define cublasZherk_v2 cublasZherk
#define cublasSsyr2k_v2 cublasSsyr2k
#define cublasDsyr2k_v2 cublasDsyr2k
#define cublasCsyr2k_v2 cublasCsyr2k
#define cublasZsyr2k_v2 cublasZsyr2k
#define cublasCher2k_v2 cublasCher2k
#define cublasZher2k_v2 cublasZher2k
#define cublasSsymm_v2 cublasSsymm
#define cublasDsymm_v2 cublasDsymm
#define cublasCsymm_v2 cublasCsymm
#define cublasZsymm_v2 cublasZsymm
#define cublasChemm_v2 cublasChemm
#define cublasZhemm_v2 cublasZhemm
#define cublasStrsm_v2 cublasStrsm
#define cublasDtrsm_v2 cublasDtrsm
#define cublasCtrsm_v2 cublasCtrsm
#define cublasZtrsm_v2 cublasZtrsm
#define cublasStrmm_v2 cublasStrmm
#define cublasDtrmm_v2 cublasDtrmm
#define cublasCtrmm_v2 cublasCtrmm
#define cublasZtrmm_v2 cublasZtrmm
#define cublasSnrm2_v2_64 cublasSnrm2_64
#define cublasDnrm2_v2_64 cublasDnrm2_64
#define cublasScnrm2_v2_64 cublasScnrm2_64
#define cublasDznrm2_v2_64 cublasDznrm2_64
#define cublasSdot_v2_64 cublasSdot_64
#define cublasDdot_v2_64 cublasDdot_64
#define cublasCdotu_v2_64 cublasCdotu_64
#define cublasCdotc_v2_64 cublasCdotc_64
#define cublasZdotu_v2_64 cublasZdotu_64
#define cublasZdotc_v2_64 cublasZdotc_64
#define cublasSscal_v2_64 cublasSscal_64
#define cublasDscal_v2_64 cublasDscal_64
#define cublasCscal_v2_64 cublasCscal_64
#define cublasCsscal_v2_64 cublasCsscal_64
#define cublasZscal_v2_64 cublasZscal_64
#define cublasZdscal_v2_64 cublasZdscal_64
#define cublasSaxpy_v2_64 cublasSaxpy_64
#define cublasDaxpy_v2_64 cublasDaxpy_64
#define cublasCaxpy_v2_64 cublasCaxpy_64
#define cublasZaxpy_v2_64 cublasZaxpy_64
#define cublasScopy_v2_64 cublasScopy_64
#define cublasDcopy_v2_64 cublasDcopy_64
#define cublasCcopy_v2_64 cublasCcopy_64
#define cublasZcopy_v2_64 cublasZcopy_64
#define cublasSswap_v2_64 cublasSswap_64
#define cublasDswap_v2_64 cublasDswap_64
#define cublasCswap_v2_64 cublasCswap_64
#define cublasZswap_v2_64 cublasZswap_64
#define cublasIsamax_v2_64 cublasIsamax_64
#define cublasIdamax_v2_64 cublasIdamax_64
#define cublasIcamax_v2_64 cublasIcamax_64
#define cublasIzamax_v2_64 cublasIzamax_64
#define cublasIsamin_v2_64 cublasIsamin_64
#define cublasIdamin_v2_64 cublasIdamin_64
#define cublasIcamin_v2_64 cublasIcamin_64
#define cublasIzamin_v2_64 cublasIzamin_64
#define cublasSasum_v2_64 cublasSasum_64
#define cublasDasum_v2_64 cublasDasum_64
#define cublasScasum_v2_64 cublasScasum_64
#define cublasDzasum_v2_64 cublasDzasum_64
#define cublasSrot_v2_64 cublasSrot_64
#define cublasDrot_v2_64 cublasDrot_64
#define cublasCrot_v2_64 cublasCrot_64
#define cublasCsrot_v2_64 cublasCsrot_64
#define cublasZrot_v2_64 cublasZrot_64
#define cublasZdrot_v2_64 cublasZdrot_64
#define cublasSrotg_v2_64 cublasSrotg_64
#define cublasDrotg_v2_64 cublasDrotg_64
#define cublasCrotg_v2_64 cublasCrotg_64
#define cublasZrotg_v2_64 cublasZrotg_64
#define cublasSrotm_v2_64 cublasSrotm_64
#define cublasDrotm_v2_64 cublasDrotm_64
#define cublasSrotmg_v2_64 cublasSrotmg_64
#define cublasDrotmg_v2_64 cublasDrotmg_64
#define cublasSgemv_v2_64 cublasSgemv_64
#define cublasDgemv_v2_64 cublasDgemv_64
#define cublasCgemv_v2_64 cublasCgemv_64
#define cublasZgemv_v2_64 cublasZgemv_64
#define cublasSgbmv_v2_64 cublasSgbmv_64
#define cublasDgbmv_v2_64 cublasDgbmv_64
#define cublasCgbmv_v2_64 cublasCgbmv_64
#define cublasZgbmv_v2_64 cublasZgbmv_64
#define cublasStrmv_v2_64 cublasStrmv_64
#define cublasDtrmv_v2_64 cublasDtrmv_64
#define cublasCtrmv_v2_64 cublasCtrmv_64
#define cublasZtrmv_v2_64 cublasZtrmv_64
#define cublasStbmv_v2_64 cublasStbmv_64
#define cublasDtbmv_v2_64 cublasDtbmv_64
#define cublasCtbmv_v2_64 cublasCtbmv_64
#define cublasZtbmv_v2_64 cublasZtbmv_64
#define cublasStpmv_v2_64 cublasStpmv_64
#define cublasDtpmv_v2_64 cublasDtpmv_64
#define cublasCtpmv_v2_64 cublasCtpmv_64
#define cublasZtpmv_v2_64 cublasZtpmv_64
#define cublasStrsv_v2_64 cublasStrsv_64
#define cublasDtrsv_v2_64 cublasDtrsv_64
#define cublasCtrsv_v2_64 cublasCtrsv_64
#define cublasZtrsv_v2_64 cublasZtrsv_64
#define cublasStpsv_v2_64 cublasStpsv_64
#define cublasDtpsv_v2_64 cublasDtpsv_64
#define cublasCtpsv_v2_64 cublasCtpsv_64
#define cublasZtpsv_v2_64 cublasZtpsv_64
#define cublasStbsv_v2_64 cublasStbsv_64
#define cublasDtbsv_v2_64 cublasDtbsv_64
#define cublasCtbsv_v2_64 cublasCtbsv_64
#define cublasZtbsv_v2_64 cublasZtbsv_64
#define cublasSsymv_v2_64 cublasSsymv_64
#define cublasDsymv_v2_64 cublasDsymv_64
#define cublasCsymv_v2_64 cublasCsymv_64
#define cublasZsymv_v2_64 cublasZsymv_64
#define cublasChemv_v2_64 cublasChemv_64
#define cublasZhemv_v2_64 cublasZhemv_64
#define cublasSsbmv_v2_64 cublasSsbmv_64
#define cublasDsbmv_v2_64 cublasDsbmv_64
#define cublasChbmv_v2_64 cublasChbmv_64
#define cublasZhbmv_v2_64 cublasZhbmv_64
#define cublasSspmv_v2_64 cublasSspmv_64
#define cublasDspmv_v2_64 cublasDspmv_64
#define cublasChpmv_v2_64 cublasChpmv_64
#define cublasZhpmv_v2_64 cublasZhpmv_64
#define cublasSger_v2_64 cublasSger_64
#define cublasDger_v2_64 cublasDger_64
#define cublasCgeru_v2_64 cublasCgeru_64
#define cublasCgerc_v2_64 cublasCgerc_64
#define cublasZgeru_v2_64 cublasZgeru_64
#define cublasZgerc_v2_64 cublasZgerc_64
#define cublasSsyr_v2_64 cublasSsyr_64
#define cublasDsyr_v2_64 cublasDsyr_64
#define cublasCsyr_v2_64 cublasCsyr_64
#define cublasZsyr_v2_64 cublasZsyr_64
#define cublasCher_v2_64 cublasCher_64
#define cublasZher_v2_64 cublasZher_64
#define cublasSspr_v2_64 cublasSspr_64
#define cublasDspr_v2_64 cublasDspr_64
#define cublasChpr_v2_64 cublasChpr_64
#define cublasZhpr_v2_64 cublasZhpr_64
#define cublasSsyr2_v2_64 cublasSsyr2_64
#define cublasDsyr2_v2_64 cublasDsyr2_64
#define cublasCsyr2_v2_64 cublasCsyr2_64
#define cublasZsyr2_v2_64 cublasZsyr2_64
#define cublasCher2_v2_64 cublasCher2_64
#define cublasZher2_v2_64 cublasZher2_64
#define cublasSspr2_v2_64 cublasSspr2_64
#define cublasDspr2_v2_64 cublasDspr2_64
#define cublasChpr2_v2_64 cublasChpr2_64
#define cublasZhpr2_v2_64 cublasZhpr2_64
#define cublasSgemm_v2_64 cublasSgemm_64
#define cublasDgemm_v2_64 cublasDgemm_64
#define cublasCgemm_v2_64 cublasCgemm_64
#define cublasZgemm_v2_64 cublasZgemm_64
#define cublasSsyrk_v2_64 cublasSsyrk_64
#define cublasDsyrk_v2_64 cublasDsyrk_64
#define cublasCsyrk_v2_64 cublasCsyrk_64
#define cublasZsyrk_v2_64 cublasZsyrk_64
#define cublasCherk_v2_64 cublasCherk_64
#define cublasZherk_v2_64 cublasZherk_64
#define cublasSsyr2k_v2_64 cublasSsyr2k_64
#define cublasDsyr2k_v2_64 cublasDsyr2k_64
#define cublasCsyr2k_v2_64 cublasCsyr2k_64
#define cublasZsyr2k_v2_64 cublasZsyr2k_64
#define cublasCher2k_v2_64 cublasCher2k_64
#define cublasZher2k_v2_64 cublasZher2k_64
#define cublasSsymm_v2_64 cublasSsymm_64
#define cublasDsymm_v2_64 cublasDsymm_64
#define cublasCsymm_v2_64 cublasCsymm_64
#define cublasZsymm_v2_64 cublasZsymm_64
#define cublasChemm_v2_64 cublasChemm_64
#define cublasZhemm_v2_64 cublasZhemm_64
#define cublasStrsm_v2_64 cublasStrsm_64
#define cublasDtrsm_v2_64 cublasDtrsm_64
#define cublasCtrsm_v2_64 cublasCtrsm_64
#define cublasZtrsm_v2_64 cublasZtrsm_64
#define cublasStrmm_v2_64 cublasStrmm_64
#define cublasDtrmm_v2_64 cublasDtrmm_64
#define cublasCtrmm_v2_64 cublasCtrmm_64
#define cublasZtrmm_v2_64 cublasZtrmm_64
