import numpy as np
import pycuda.autoinit
from pycuda.compiler import SourceModule

SourceModule("""
__constant__ float gain;
__global__ void set(float value) { gain = value; }
""").get_function("set")(np.float32(2), block=(1, 1, 1))
