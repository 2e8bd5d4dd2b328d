import numpy as np
import pycuda.autoinit
import pycuda.driver as cuda
from pycuda.compiler import SourceModule

halve = SourceModule("""
__global__ void halve(double *a) { a[threadIdx.x] /= 2; }
""").get_function("halve")
halve(cuda.InOut(np.ones(8, np.float32)), block=(8, 1, 1))
