// The runtime API's constants and records.
#pragma once
#pragma clang system_header
#include <limits.h>
#include <stddef.h>
#include "vector_types.h"

#define CUDART_CB
#define CUDARTAPI
#define __CUDA_RUNTIME_H__
#define __CUDA_RUNTIME_API_H__
#define __DRIVER_TYPES_H__

enum cudaError {
    cudaSuccess = 0,
#define PF_ERROR(number, name, text) cudaError##name = number,
#include "recorded/runtime_errors.h"
#undef PF_ERROR
};
typedef enum cudaError cudaError_t;

// Without `numRegs` and the other figures that only nvcc knows.
struct cudaFuncAttributes { size_t sharedSizeBytes; int maxThreadsPerBlock, maxDynamicSharedSizeBytes; };
PF_TYPE(struct, cudaFuncAttributes)

// The members that `cudaDeviceProp` had in CUDA 11 and 12.
#define PF_OLD_PROPERTY(field, instead) int field PF_REMOVED("`cudaDeviceProp::" #field "`", instead);
#define PF_NOW_ATTRIBUTE(field, name) PF_OLD_PROPERTY(field, "`cudaDeviceGetAttribute` with `cudaDevAttr" #name "`")
#define PF_OLD_PROPERTIES                                                                                     \
    PF_NOW_ATTRIBUTE(clockRate, ClockRate) PF_NOW_ATTRIBUTE(memoryClockRate, MemoryClockRate)                 \
    PF_NOW_ATTRIBUTE(computeMode, ComputeMode) PF_NOW_ATTRIBUTE(kernelExecTimeoutEnabled, KernelExecTimeout)  \
    PF_NOW_ATTRIBUTE(singleToDoublePrecisionPerfRatio, SingleToDoublePrecisionPerfRatio)                      \
    PF_OLD_PROPERTY(deviceOverlap, "`asyncEngineCount`")                                                      \
    PF_OLD_PROPERTY(maxTexture1DLinear, "`cudaDeviceGetTexture1DLinearMaxWidth`")                             \
    PF_OLD_PROPERTY(cooperativeMultiDeviceLaunch, "`cooperativeLaunch`")

#include "recorded/runtime_types.h"
