// We do not have cuBLAS's first interface, which has no handles. It stops only a program that makes a call.
#pragma once
#pragma clang system_header
#include "cublas_v2.h"
#define cublasStatus cublasStatus_t
#include "cublas_recorded.h"
