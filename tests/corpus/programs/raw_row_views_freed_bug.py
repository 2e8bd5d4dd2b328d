import numpy as np
import pycuda.autoinit

from checker.pointers import free, malloc

block = malloc(4 * 6 * 4, np.float32)
rows = [block + 6 * i for i in range(4)]
for row in rows:
    free(row)
