#pragma once
#warning CUDA 13 no longer has `nvToolsExtCuda.h`; use `nvtx3/nvToolsExtCuda.h`
#include <nvtx3/nvToolsExtCuda.h>
