import pycuda.autoinit
from pycuda.compiler import SourceModule

from checker.pointers import free

module = SourceModule("""
__device__ float table[8];
__global__ void fill() { table[threadIdx.x] = 1; }
""")
free(module.get_global("table")[0])
