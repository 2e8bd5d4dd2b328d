import numpy as np
import pycuda.autoinit
import pycuda.driver as cuda
from pycuda.compiler import SourceModule

hello = SourceModule(r"""
__global__ void hello(int n) { printf("launch %d\n", n); }
""").get_function("hello")
spare = cuda.mem_alloc(4)
hello(np.int32(1), block=(1, 1, 1))
print("launched")
del spare
print("freed")
hello(np.int32(2), block=(1, 1, 1))
print("the end")
