#pragma once
#warning CUDA 13 no longer has `nvToolsExtCudaRt.h`; use `nvtx3/nvToolsExtCudaRt.h`
#include <nvtx3/nvToolsExtCudaRt.h>
