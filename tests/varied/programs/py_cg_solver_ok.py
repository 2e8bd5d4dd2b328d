"""Conjugate gradients for a 1D Laplacian, with GPUArray arithmetic around one kernel."""
import numpy as np
import pycuda.autoinit
from pycuda import gpuarray
from pycuda.compiler import SourceModule

_apply = SourceModule("""
__global__ void apply(double *y, const double *x, int n) {
    int i = threadIdx.x;
    y[i] = 2 * x[i] - (i > 0 ? x[i - 1] : 0) - (i + 1 < n ? x[i + 1] : 0);
}""").get_function("apply")


def A(x):
    y = gpuarray.empty_like(x)
    _apply(y, x, np.int32(x.size), block=(int(x.size), 1, 1))
    return y


def dot(a, b):
    return float(gpuarray.dot(a, b).get())


n = 24
x, r = gpuarray.zeros(n, np.float64), gpuarray.to_gpu(np.ones(n))
p, rr = r.copy(), dot(r, r)
for iteration in range(n):
    Ap = A(p)
    alpha = rr / dot(p, Ap)
    x += alpha * p
    r -= alpha * Ap
    rr, old = dot(r, r), rr
    if rr < 1e-18:
        break
    p = r + (rr / old) * p
k = np.arange(1, n + 1)
assert np.allclose(x.get(), k * (n + 1 - k) / 2)
print("converged after", iteration + 1)
