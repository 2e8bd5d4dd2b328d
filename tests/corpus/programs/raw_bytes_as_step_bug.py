import numpy as np
import pycuda.autoinit
import pycuda.driver as cuda

from checker.pointers import free, malloc

a = np.zeros((4, 6), np.float32)
p = malloc(a.nbytes, np.float32)
for i, row in enumerate(a):
    cuda.memcpy_htod(p + i * row.nbytes, row)
free(p)
