import ctypes

import numpy as np
import pycuda.autoinit
import pycuda.driver as cuda

a = np.arange(64, dtype=np.float32)
d = cuda.mem_alloc(a.nbytes)
ctypes.memmove(int(d), a.ctypes.data, a.nbytes)
