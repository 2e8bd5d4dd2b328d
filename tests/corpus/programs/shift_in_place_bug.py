import numpy as np
import pycuda.autoinit
from pycuda import gpuarray

a = gpuarray.to_gpu(np.arange(1 << 22, dtype=np.int32))
a[1:] = a[:-1]
print((a.get()[1:] == np.arange(a.size - 1)).all())
