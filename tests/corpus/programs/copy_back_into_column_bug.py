import numpy as np
import pycuda.autoinit
import pycuda.driver as cuda

a = np.zeros((4, 4), np.float32)
d = cuda.to_device(np.ones(4, np.float32))
cuda.memcpy_dtoh(a[:, 1], d)
