import numpy as np
import pycuda.autoinit

from checker.pointers import free, malloc

for size in (16, 32, 64):
    p = malloc(size, np.int32)
free(p)
