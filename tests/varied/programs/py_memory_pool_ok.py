import numpy as np
import pycuda.autoinit
import pycuda.cumath as cumath
import pycuda.gpuarray as gpuarray
from pycuda.tools import DeviceMemoryPool, PageLockedMemoryPool

pool, pinned = DeviceMemoryPool(), PageLockedMemoryPool()
for n in (100, 257, 100, 31, 257):
    h = pinned.allocate((n,), np.float32)
    h[:] = np.linspace(0, 3, n)
    x = gpuarray.to_gpu(h, allocator=pool.allocate)
    one = cumath.sin(x) ** 2 + cumath.cos(x) ** 2
    clipped = gpuarray.if_positive(x - 1, one, gpuarray.zeros_like(x))
    total = float(gpuarray.sum(clipped).get())
    assert abs(total - (h > 1).sum()) < 1e-2
    print(n, round(total))
del x, one, clipped
pool.free_held()
