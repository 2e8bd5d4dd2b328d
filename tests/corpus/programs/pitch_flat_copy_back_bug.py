import numpy as np
import pycuda.autoinit
import pycuda.driver as cuda

d, pitch = cuda.mem_alloc_pitch(40, 6, 4)
cuda.memset_d2d32(d, pitch, 7, 10, 6)
a = np.empty((6, 10), np.int32)
cuda.memcpy_dtoh(a, d)
