// We do not have cuBLASLt. It is declared, so that it stops only a program that makes a call.
#pragma once
#pragma clang system_header
#include "cublas_v2.h"
#include "cublasLt_recorded.h"
