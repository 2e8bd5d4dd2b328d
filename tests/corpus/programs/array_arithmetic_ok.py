import contextlib
import io

import numpy as np
import pycuda.autoinit
from pycuda import gpuarray


def show(*arrays):
    for array in arrays:
        print(array.dtype, array.shape, np.round(array.get().astype(float), 4).tolist())


a = gpuarray.to_gpu(np.array([1.5, -2, 4, 0.25], np.float32))
b = gpuarray.to_gpu(np.array([2, 3, 4, 0.5], np.float32))
k = gpuarray.to_gpu(np.array([7, -7, 2, 100], np.int32))
show(a + b, a - b, a * b, a / b, b**a, -a, abs(a), a + 1, 1 - a, 3 * a, a / 3, 2 / a, b**2, 2**b, np.float32(2) * a)
show(a < b, a == b, a >= b, gpuarray.maximum(a, b), gpuarray.minimum(a, 1), a[1:3] * b[2:], a * b[1])
show(k + k, k * 3, 10 - k, k / (k - 4), abs(k), k + a, k.astype(np.float32))
a += b
a *= 2
a[:2] -= b[2:]
a /= b
show(a)

# PyCUDA prints the name of a temporary folder here.
with contextlib.redirect_stdout(io.StringIO()):
    product = gpuarray.dot(a, b)
many = gpuarray.arange(5000, dtype=np.float32) - 1000
show(gpuarray.sum(many[:2500]), gpuarray.max(many), gpuarray.min(many), product, gpuarray.sum(k))
show(b / gpuarray.sum(b))
print(bool(gpuarray.sum(b)), (b + b).view(np.int32).get(), gpuarray.sum(k.view(np.float32)[2:3]).get() > 0)
