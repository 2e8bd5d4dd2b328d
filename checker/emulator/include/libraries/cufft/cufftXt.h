// cuFFT's extensions are declared too.
#pragma once
#pragma clang system_header
#include "cufft.h"
#include "cufftXt_recorded.h"
