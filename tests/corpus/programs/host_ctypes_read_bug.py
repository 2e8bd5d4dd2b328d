import ctypes

import numpy as np
import pycuda.autoinit
from pycuda import gpuarray

d = gpuarray.to_gpu(np.arange(4, dtype=np.int32))
view = ctypes.cast(d.ptr, ctypes.POINTER(ctypes.c_int))
print(view[2])
