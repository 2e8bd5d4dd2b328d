import numpy as np
import pycuda.autoinit
from pycuda import gpuarray
from pycuda.compiler import SourceModule

put = SourceModule("""
__global__ void put(short value) {}
""").get_function("put")
for value in (np.int16(1), np.float16(1), np.longdouble(1)):
    try:
        put(value, block=(1, 1, 1))
        print(type(value).__name__, "passes")
    except Exception as error:
        print(type(value).__name__, type(error).__name__, error)
for bounds in ((4,), (1, 3, 0.5), (np.int32(3),), (0.0, 2.0)):
    try:
        print(repr(gpuarray.arange(*bounds).get()))
    except Exception as error:
        print(bounds, type(error).__name__)
