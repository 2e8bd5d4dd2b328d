// The driver API: its types and constants. A call of it ends the run as unsupported.
#pragma once
#pragma clang system_header
#include <cuda_runtime.h>
#include <stdint.h>

// The quick prelude has no runtime API. A module that needs these is compiled again with the whole one.
#ifdef __CUDA_RUNTIME_H__
#define __cuda_cuda_h__
#define CUDAAPI
#define CUDA_CB
#include "../recorded/driver_types.h"
#include "../recorded/driver_calls.h"
#endif
