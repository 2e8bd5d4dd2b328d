// We do not have cuFFT. Its types and calls are declared, so that it stops only a program that makes a call.
#pragma once
#pragma clang system_header
#include <cuComplex.h>
#include <library_support.h>
#define CUFFTAPI
#include "cufft_recorded.h"
