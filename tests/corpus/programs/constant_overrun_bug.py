import numpy as np
import pycuda.autoinit
import pycuda.driver as cuda
from pycuda.compiler import SourceModule

module = SourceModule("""
__constant__ float taps[3] = {1, 2, 1};
__global__ void total(float *out, int n) {
    float sum = 0;
    for (int k = 0; k <= n; k++) sum += taps[k];
    *out = sum;
}
""")
module.get_function("total")(cuda.Out(np.zeros(1, np.float32)), np.int32(3), block=(1, 1, 1))
