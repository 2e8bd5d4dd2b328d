import numpy as np
import pycuda.autoinit
import pycuda.driver as cuda
from pycuda.compiler import SourceModule

pick = SourceModule("""
__global__ void pick(int *out, int n) {
    volatile int all[1 << 18];
    for (int i = 0; i <= n; i++) all[i] = i;
    *out = all[n];
}
""").get_function("pick")
pick(cuda.Out(np.zeros(1, np.int32)), np.int32(3), block=(1, 1, 1))
