import pycuda.autoinit
import pycuda.driver as cuda
from pycuda.compiler import SourceModule

fill = SourceModule("""
__global__ void fill(float **a) { a[threadIdx.y][threadIdx.x] = 1; }
""").get_function("fill")
rows = [cuda.mem_alloc(16) for _ in range(4)]
table = cuda.mem_alloc(32)
fill(table, block=(4, 4, 1))
cuda.Context.synchronize()
