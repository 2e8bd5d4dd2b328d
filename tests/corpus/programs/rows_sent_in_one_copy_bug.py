import numpy as np
import pycuda.autoinit
import pycuda.driver as cuda

a = np.ones((3, 10), np.float32)
rows = [cuda.mem_alloc(row.nbytes) for row in a]
cuda.memcpy_htod(rows[0], a)
