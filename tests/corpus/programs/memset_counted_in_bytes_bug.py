import numpy as np
import pycuda.autoinit
import pycuda.driver as cuda

a = np.zeros(100, np.float32)
d = cuda.mem_alloc(a.nbytes)
cuda.memset_d32(d, 0, a.nbytes)
