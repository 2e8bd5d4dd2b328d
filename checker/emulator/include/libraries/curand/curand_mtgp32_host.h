// What sets up the Mersenne Twister's states is declared, so that it stops only a program that makes a call.
#pragma once
#pragma clang system_header
#include "curand_kernel.h"

static mtgp32_params_fast_t mtgp32dc_params_fast_11213[CURAND_NUM_MTGP32_PARAMS];
PF_LACKS(curandStatus_t, curandMakeMTGP32Constants) PF_LACKS(curandStatus_t, curandMakeMTGP32KernelState)
