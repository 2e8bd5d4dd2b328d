import numpy as np
import pycuda.autoinit
import pycuda.driver as cuda
from pycuda.compiler import SourceModule

dot = SourceModule("""
__global__ void dot(float *out, const float *a, int n) {
    float sum;
    for (int i = 0; i < n; i++) sum += a[i] * a[i];
    *out = sum;
}
""").get_function("dot")
dot(cuda.Out(np.zeros(1, np.float32)), cuda.In(np.ones(8, np.float32)), np.int32(8), block=(1, 1, 1))
