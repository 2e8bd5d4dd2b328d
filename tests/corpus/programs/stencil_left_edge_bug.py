import numpy as np
import pycuda.autoinit
import pycuda.driver as cuda
from pycuda.compiler import SourceModule

def source(kind):
    return f"""
    __global__ void smooth({kind} *out, const {kind} *in, int n) {{
        int i = blockIdx.x * blockDim.x + threadIdx.x;
        if (i < n - 1)
            out[i] = ({kind})(in[i - 1] + in[i + 1]) / 2;
    }}"""


a = np.ones(40)
SourceModule(source("double")).get_function("smooth")(cuda.InOut(a.copy()), cuda.In(a), np.int32(40), block=(64, 1, 1))
