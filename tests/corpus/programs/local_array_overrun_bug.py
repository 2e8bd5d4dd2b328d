import numpy as np
import pycuda.autoinit
import pycuda.driver as cuda
from pycuda.compiler import SourceModule

window = SourceModule("""
__global__ void window(float *out, int radius) {
    float near[4];
    for (int k = 0; k <= 2 * radius; k++) near[k] = k;
    *out = near[radius];
}
""").get_function("window")
window(cuda.Out(np.zeros(1, np.float32)), np.int32(2), block=(1, 1, 1))
