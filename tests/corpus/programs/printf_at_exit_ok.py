import pycuda.autoinit
from pycuda.compiler import SourceModule

SourceModule(r"""
__global__ void hello() { printf("from thread %d\n", threadIdx.x); }
""").get_function("hello")(block=(2, 1, 1))
print("from the host")
