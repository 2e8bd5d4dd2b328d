import numpy as np
import pycuda.autoinit
import pycuda.driver as cuda

from checker.pointers import free, malloc

p = malloc(32, np.int32)
alias = p
free(p)
cuda.memcpy_htod(alias, np.zeros(8, np.int32))
