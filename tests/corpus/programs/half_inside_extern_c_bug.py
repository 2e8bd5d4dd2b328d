import pycuda.autoinit
from pycuda.compiler import SourceModule

SourceModule("""
#include <cuda_fp16.h>
__global__ void clear(half *a) { *a = 0.0f; }
""")
