# Records with padding, described by an aligned dtype.
import numpy as np
import pycuda.autoinit
import pycuda.driver as cuda
from pycuda.compiler import SourceModule

particle = np.dtype([("alive", "u1"), ("x", "f8"), ("charge", "i2"), ("v", "f4")], align=True)
module = SourceModule("""
struct Particle { unsigned char alive; double x; short charge; float v; };
__global__ void make(Particle *p, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) { Particle q; q.alive = i % 3 != 0; q.x = i; q.charge = i % 2 ? 1 : -1; q.v = 0.5f; p[i] = q; }
}
__global__ void drift(Particle *p, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n && p[i].alive) p[i].x += p[i].charge * p[i].v;
}
""")
n = 77
d = cuda.mem_alloc(n * particle.itemsize)
for name in ("make", "drift", "drift"):
    module.get_function(name)(d, np.int32(n), block=(32, 1, 1), grid=(3, 1))
out = np.zeros(n, particle)
cuda.memcpy_dtoh(out, d)
i = np.arange(n)
assert np.array_equal(out["x"], i + (i % 3 != 0) * np.where(i % 2, 1, -1))
print(particle.itemsize, out["x"].sum())
