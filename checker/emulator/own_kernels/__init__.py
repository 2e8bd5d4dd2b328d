"""The kernels that are wholly ours, such as cuBLAS's and `gpuarray`'s. No job is charged for compiling one."""
