// Written by tools/record_cuda_types.py from the facts of CUDA 13.0. Do not edit.
#pragma once
#pragma clang system_header
enum cufftResult_t { CUFFT_SUCCESS=0, CUFFT_INVALID_PLAN=1, CUFFT_ALLOC_FAILED=2, CUFFT_INVALID_TYPE=3,
    CUFFT_INVALID_VALUE=4, CUFFT_INTERNAL_ERROR=5, CUFFT_EXEC_FAILED=6, CUFFT_SETUP_FAILED=7, CUFFT_INVALID_SIZE=8,
    CUFFT_UNALIGNED_DATA=9, CUFFT_INVALID_DEVICE=11, CUFFT_NO_WORKSPACE=13, CUFFT_NOT_IMPLEMENTED=14,
    CUFFT_NOT_SUPPORTED=16, CUFFT_MISSING_DEPENDENCY=17, CUFFT_NVRTC_FAILURE=18, CUFFT_NVJITLINK_FAILURE=19,
    CUFFT_NVSHMEM_FAILURE=20 }; PF_TYPE(enum, cufftResult_t)
typedef enum cufftResult_t cufftResult;
typedef float cufftReal;
typedef double cufftDoubleReal;
typedef cuComplex cufftComplex;
typedef cuDoubleComplex cufftDoubleComplex;
enum cufftType_t { CUFFT_R2C=42, CUFFT_C2R=44, CUFFT_C2C=41, CUFFT_D2Z=106, CUFFT_Z2D=108, CUFFT_Z2Z=105 };
    PF_TYPE(enum, cufftType_t)
typedef enum cufftType_t cufftType;
enum cufftCompatibility_t { CUFFT_COMPATIBILITY_FFTW_PADDING=1 }; PF_TYPE(enum, cufftCompatibility_t)
typedef enum cufftCompatibility_t cufftCompatibility;
typedef int cufftHandle;
enum cufftProperty_t { NVFFT_PLAN_PROPERTY_INT64_PATIENT_JIT=1, NVFFT_PLAN_PROPERTY_INT64_MAX_NUM_HOST_THREADS=2 };
    PF_TYPE(enum, cufftProperty_t)
typedef enum cufftProperty_t cufftProperty;
#define CUFFT_VER_MAJOR 12
#define CUFFT_VER_MINOR 0
#define CUFFT_VER_PATCH 0
#define CUFFT_VER_BUILD 61
#define CUFFT_VERSION 12000
#define CUFFT_FORWARD -1
#define CUFFT_INVERSE 1
#define CUFFT_COMPATIBILITY_DEFAULT CUFFT_COMPATIBILITY_FFTW_PADDING
#define CUFFT_PLAN_NULL -1
PF_LACKS(cufftResult,cufftCreate) PF_LACKS(cufftResult,cufftDestroy) PF_LACKS(cufftResult,cufftEstimate1d)
    PF_LACKS(cufftResult,cufftEstimate2d) PF_LACKS(cufftResult,cufftEstimate3d) PF_LACKS(cufftResult,cufftEstimateMany)
    PF_LACKS(cufftResult,cufftExecC2C) PF_LACKS(cufftResult,cufftExecC2R) PF_LACKS(cufftResult,cufftExecD2Z)
    PF_LACKS(cufftResult,cufftExecR2C) PF_LACKS(cufftResult,cufftExecZ2D) PF_LACKS(cufftResult,cufftExecZ2Z)
    PF_LACKS(cufftResult,cufftGetPlanPropertyInt64) PF_LACKS(cufftResult,cufftGetProperty)
    PF_LACKS(cufftResult,cufftGetSize) PF_LACKS(cufftResult,cufftGetSize1d) PF_LACKS(cufftResult,cufftGetSize2d)
    PF_LACKS(cufftResult,cufftGetSize3d) PF_LACKS(cufftResult,cufftGetSizeMany) PF_LACKS(cufftResult,cufftGetSizeMany64)
    PF_LACKS(cufftResult,cufftGetVersion) PF_LACKS(cufftResult,cufftMakePlan1d) PF_LACKS(cufftResult,cufftMakePlan2d)
    PF_LACKS(cufftResult,cufftMakePlan3d) PF_LACKS(cufftResult,cufftMakePlanMany)
    PF_LACKS(cufftResult,cufftMakePlanMany64) PF_LACKS(cufftResult,cufftPlan1d) PF_LACKS(cufftResult,cufftPlan2d)
    PF_LACKS(cufftResult,cufftPlan3d) PF_LACKS(cufftResult,cufftPlanMany) PF_LACKS(cufftResult,cufftResetPlanProperty)
    PF_LACKS(cufftResult,cufftSetAutoAllocation) PF_LACKS(cufftResult,cufftSetPlanPropertyInt64)
    PF_LACKS(cufftResult,cufftSetStream) PF_LACKS(cufftResult,cufftSetWorkArea)
