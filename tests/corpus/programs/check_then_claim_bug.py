import numpy as np
import pycuda.autoinit
import pycuda.driver as cuda
from pycuda.compiler import SourceModule

claim = SourceModule("""
__global__ void claim(int *taken, int *winners) {
    if (taken[threadIdx.x % 4] == 0) {
        taken[threadIdx.x % 4] = 1;
        atomicAdd(winners, 1);
    }
}
""").get_function("claim")
claim(cuda.InOut(np.zeros(4, np.int32)), cuda.InOut(np.zeros(1, np.int32)), block=(64, 1, 1))
