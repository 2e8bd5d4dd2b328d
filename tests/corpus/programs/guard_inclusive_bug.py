import numpy as np
import pycuda.autoinit
import pycuda.driver as cuda
from pycuda.compiler import SourceModule

SOURCE = (
    "__global__ void count(int *out, int n) {\n"
    "    int i = blockIdx.x * blockDim.x + threadIdx.x;\n"
    "    if (i <= n)\n"
    "        out[i] = i;\n"
    "}\n"
)
out = np.zeros(50, np.int32)
SourceModule(SOURCE).get_function("count")(cuda.Out(out), np.int32(50), block=(32, 1, 1), grid=(2, 1))
