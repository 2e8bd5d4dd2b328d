import numpy as np
import pycuda.autoinit
import pycuda.driver as cuda
from pycuda.compiler import SourceModule

copy = SourceModule("""
__global__ void copy(float *out, const float *in) {
    float row[8];
    memcpy(row, in, sizeof(in));
    for (int i = 0; i < 8; i++) out[i] = row[i];
}
""").get_function("copy")
copy(cuda.Out(np.zeros(8, np.float32)), cuda.In(np.ones(8, np.float32)), block=(1, 1, 1))
