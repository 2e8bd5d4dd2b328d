// Written by tools/record_cuda_types.py from the facts of CUDA 13.0. Do not edit.
#pragma once
#pragma clang system_header
enum cudaXtCopyType_t { LIB_XT_COPY_HOST_TO_DEVICE=0, LIB_XT_COPY_DEVICE_TO_HOST=1, LIB_XT_COPY_DEVICE_TO_DEVICE=2 };
    PF_TYPE(enum, cudaXtCopyType_t)
typedef enum cudaXtCopyType_t cudaLibXtCopyType;
enum libFormat_t { LIB_FORMAT_CUFFT=0, LIB_FORMAT_UNDEFINED=1 }; PF_TYPE(enum, libFormat_t)
typedef enum libFormat_t libFormat;
struct cudaXtDesc_t { int version; int nGPUs; int GPUs[64]; void *data[64]; size_t size[64]; void *cudaXtState; };
    PF_TYPE(struct, cudaXtDesc_t)
typedef struct cudaXtDesc_t cudaXtDesc;
struct cudaLibXtDesc_t { int version; cudaXtDesc *descriptor; libFormat library; int subFormat; void *libDescriptor; };
    PF_TYPE(struct, cudaLibXtDesc_t)
typedef struct cudaLibXtDesc_t cudaLibXtDesc;
enum cufftXtSubFormat_t { CUFFT_XT_FORMAT_INPUT=0, CUFFT_XT_FORMAT_OUTPUT=1, CUFFT_XT_FORMAT_INPLACE=2,
    CUFFT_XT_FORMAT_INPLACE_SHUFFLED=3, CUFFT_XT_FORMAT_1D_INPUT_SHUFFLED=4, CUFFT_XT_FORMAT_DISTRIBUTED_INPUT=5,
    CUFFT_XT_FORMAT_DISTRIBUTED_OUTPUT=6, CUFFT_FORMAT_UNDEFINED=7 }; PF_TYPE(enum, cufftXtSubFormat_t)
typedef enum cufftXtSubFormat_t cufftXtSubFormat;
enum cufftXtCopyType_t { CUFFT_COPY_HOST_TO_DEVICE=0, CUFFT_COPY_DEVICE_TO_HOST=1, CUFFT_COPY_DEVICE_TO_DEVICE=2,
    CUFFT_COPY_UNDEFINED=3 }; PF_TYPE(enum, cufftXtCopyType_t)
typedef enum cufftXtCopyType_t cufftXtCopyType;
enum cufftXtQueryType_t { CUFFT_QUERY_1D_FACTORS=0, CUFFT_QUERY_UNDEFINED=1 }; PF_TYPE(enum, cufftXtQueryType_t)
typedef enum cufftXtQueryType_t cufftXtQueryType;
struct cufftXt1dFactors_t { long long size; long long stringCount; long long stringLength; long long substringLength;
    long long factor1; long long factor2; long long stringMask; long long substringMask; long long factor1Mask; long
    long factor2Mask; int stringShift; int substringShift; int factor1Shift; int factor2Shift; }; PF_TYPE(struct,
    cufftXt1dFactors_t)
typedef struct cufftXt1dFactors_t cufftXt1dFactors;
enum cufftXtWorkAreaPolicy_t { CUFFT_WORKAREA_MINIMAL=0, CUFFT_WORKAREA_USER=1, CUFFT_WORKAREA_PERFORMANCE=2 };
    PF_TYPE(enum, cufftXtWorkAreaPolicy_t)
typedef enum cufftXtWorkAreaPolicy_t cufftXtWorkAreaPolicy;
enum cufftXtCallbackType_t { CUFFT_CB_LD_COMPLEX=0, CUFFT_CB_LD_COMPLEX_DOUBLE=1, CUFFT_CB_LD_REAL=2,
    CUFFT_CB_LD_REAL_DOUBLE=3, CUFFT_CB_ST_COMPLEX=4, CUFFT_CB_ST_COMPLEX_DOUBLE=5, CUFFT_CB_ST_REAL=6,
    CUFFT_CB_ST_REAL_DOUBLE=7, CUFFT_CB_UNDEFINED=8 }; PF_TYPE(enum, cufftXtCallbackType_t)
typedef enum cufftXtCallbackType_t cufftXtCallbackType;
typedef cufftComplex (*cufftCallbackLoadC)(void *, size_t, void *, void *);
typedef cufftDoubleComplex (*cufftCallbackLoadZ)(void *, size_t, void *, void *);
typedef cufftReal (*cufftCallbackLoadR)(void *, size_t, void *, void *);
typedef cufftDoubleReal (*cufftCallbackLoadD)(void *, size_t, void *, void *);
typedef void (*cufftCallbackStoreC)(void *, size_t, cufftComplex, void *, void *);
typedef void (*cufftCallbackStoreZ)(void *, size_t, cufftDoubleComplex, void *, void *);
typedef void (*cufftCallbackStoreR)(void *, size_t, cufftReal, void *, void *);
typedef void (*cufftCallbackStoreD)(void *, size_t, cufftDoubleReal, void *, void *);
typedef cufftComplex (*cufftJITCallbackLoadC)(void *, unsigned long long, void *, void *);
typedef cufftDoubleComplex (*cufftJITCallbackLoadZ)(void *, unsigned long long, void *, void *);
typedef cufftReal (*cufftJITCallbackLoadR)(void *, unsigned long long, void *, void *);
typedef cufftDoubleReal (*cufftJITCallbackLoadD)(void *, unsigned long long, void *, void *);
typedef void (*cufftJITCallbackStoreC)(void *, unsigned long long, cufftComplex, void *, void *);
typedef void (*cufftJITCallbackStoreZ)(void *, unsigned long long, cufftDoubleComplex, void *, void *);
typedef void (*cufftJITCallbackStoreR)(void *, unsigned long long, cufftReal, void *, void *);
typedef void (*cufftJITCallbackStoreD)(void *, unsigned long long, cufftDoubleReal, void *, void *);
PF_LACKS(cufftResult,cufftXtClearCallback) PF_LACKS(cufftResult,cufftXtExec) PF_LACKS(cufftResult,cufftXtExecDescriptor)
    PF_LACKS(cufftResult,cufftXtExecDescriptorC2C) PF_LACKS(cufftResult,cufftXtExecDescriptorC2R)
    PF_LACKS(cufftResult,cufftXtExecDescriptorD2Z) PF_LACKS(cufftResult,cufftXtExecDescriptorR2C)
    PF_LACKS(cufftResult,cufftXtExecDescriptorZ2D) PF_LACKS(cufftResult,cufftXtExecDescriptorZ2Z)
    PF_LACKS(cufftResult,cufftXtFree) PF_LACKS(cufftResult,cufftXtGetSizeMany) PF_LACKS(cufftResult,cufftXtMakePlanMany)
    PF_LACKS(cufftResult,cufftXtMalloc) PF_LACKS(cufftResult,cufftXtMemcpy) PF_LACKS(cufftResult,cufftXtQueryPlan)
    PF_LACKS(cufftResult,cufftXtSetCallback) PF_LACKS(cufftResult,cufftXtSetCallbackSharedSize)
    PF_LACKS(cufftResult,cufftXtSetGPUs) PF_LACKS(cufftResult,cufftXtSetJITCallback)
    PF_LACKS(cufftResult,cufftXtSetWorkArea) PF_LACKS(cufftResult,cufftXtSetWorkAreaPolicy)
