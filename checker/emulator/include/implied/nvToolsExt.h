#pragma once
#warning CUDA 13 no longer has `nvToolsExt.h`; use `nvtx3/nvToolsExt.h`
#include <nvtx3/nvToolsExt.h>
