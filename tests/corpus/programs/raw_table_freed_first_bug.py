import numpy as np
import pycuda.autoinit
import pycuda.driver as cuda

from checker.pointers import free, malloc

rows = [malloc(16, np.float32) for _ in range(3)]
table = malloc(24, np.uintp)
cuda.memcpy_htod(table, np.array([int(row) for row in rows], np.uintp))
free(table)
for address in cuda.from_device(table, 3, np.uintp):
    free(int(address))
