#pragma once
#pragma clang system_header
#include <cuda.h>

PF_FUNCTION CUresult cuProfilerStart(void) { return CUDA_SUCCESS; }
PF_FUNCTION CUresult cuProfilerStop(void) { return CUDA_SUCCESS; }
