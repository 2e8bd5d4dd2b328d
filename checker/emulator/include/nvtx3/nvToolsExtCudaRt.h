// NVTX's names for the runtime API's objects.
#pragma once
#pragma clang system_header
#include <cuda_runtime.h>
#include "nvToolsExt.h"

PF_NVTX_TEXT(void, nvtxNameCudaDevice, , int device, )
PF_NVTX_TEXT(void, nvtxNameCudaStream, , cudaStream_t stream, )
PF_NVTX_TEXT(void, nvtxNameCudaEvent, , cudaEvent_t event, )
#define nvtxNameCudaDevice nvtxNameCudaDeviceA
#define nvtxNameCudaStream nvtxNameCudaStreamA
#define nvtxNameCudaEvent nvtxNameCudaEventA
