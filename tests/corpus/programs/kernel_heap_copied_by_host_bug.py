import numpy as np
import pycuda.autoinit
import pycuda.driver as cuda
from pycuda.compiler import SourceModule

module = SourceModule("""
__device__ int *data;
__global__ void make() { data = (int *)malloc(16); for (int i = 0; i < 4; i++) data[i] = i; }
""")
module.get_function("make")(block=(1, 1, 1))
address = cuda.from_device(module.get_global("data")[0], 1, np.uintp)[0]
print(cuda.from_device(int(address), 4, np.int32))
