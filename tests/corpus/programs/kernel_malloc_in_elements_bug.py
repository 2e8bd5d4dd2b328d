import numpy as np
import pycuda.autoinit
import pycuda.driver as cuda
from pycuda.compiler import SourceModule

ramp = SourceModule("""
__global__ void ramp(int *out, int n) {
    int *scratch = (int *)malloc(n);
    for (int i = 0; i < n; i++) scratch[i] = i;
    *out = scratch[1];
    free(scratch);
}
""").get_function("ramp")
ramp(cuda.Out(np.zeros(1, np.int32)), np.int32(8), block=(1, 1, 1))
