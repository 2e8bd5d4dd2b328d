// NVTX's names for the driver API's objects.
#pragma once
#pragma clang system_header
#include <cuda.h>
#include "nvToolsExt.h"

PF_NVTX_TEXT(void, nvtxNameCuDevice, , CUdevice device, )
PF_NVTX_TEXT(void, nvtxNameCuContext, , CUcontext context, )
PF_NVTX_TEXT(void, nvtxNameCuStream, , CUstream stream, )
PF_NVTX_TEXT(void, nvtxNameCuEvent, , CUevent event, )
#define nvtxNameCuDevice nvtxNameCuDeviceA
#define nvtxNameCuContext nvtxNameCuContextA
#define nvtxNameCuStream nvtxNameCuStreamA
#define nvtxNameCuEvent nvtxNameCuEventA
