// The runtime API, as far as the emulator has it. prelude_program.h includes this last.
#pragma once
#pragma clang system_header

enum cudaError { cudaSuccess = 0 };
typedef enum cudaError cudaError_t;
typedef struct CUstream_st *cudaStream_t;

extern "C" {
cudaError_t cudaDeviceSynchronize();
unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared = 0, cudaStream_t stream = 0);
cudaError_t cudaLaunchKernel(const void *kernel, dim3 grid, dim3 block, void **arguments, size_t shared, cudaStream_t stream);
}
