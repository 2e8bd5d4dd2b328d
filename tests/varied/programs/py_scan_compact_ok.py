import numpy as np
import pycuda.autoinit
from pycuda import gpuarray
from pycuda.compiler import SourceModule
from pycuda.scan import ExclusiveScanKernel

m = SourceModule("""
__device__ bool prime(int v) { for (int d = 2; d * d <= v; d++) if (v % d == 0) return false; return v > 1; }
__global__ void mark(int *f, int n) { int i = threadIdx.x + 128 * blockIdx.x; if (i <= n) f[i] = i < n && prime(i); }
__global__ void scatter(int *out, int *pos, int n) {
    int i = threadIdx.x + 128 * blockIdx.x;
    if (i < n && pos[i + 1] != pos[i]) out[pos[i]] = i;
}
""")
n = 2000
pos = gpuarray.empty(n + 1, np.int32)
launch = dict(block=(128, 1, 1), grid=(n // 128 + 1, 1))
m.get_function("mark")(pos, np.int32(n), **launch)
ExclusiveScanKernel(np.int32, "a+b", "0")(pos)
count = int(pos[n:].get()[0])
primes = gpuarray.empty(count, np.int32)
m.get_function("scatter")(primes, pos, np.int32(n), **launch)
assert primes.get().tolist() == [v for v in range(2, n) if all(v % d for d in range(2, v))]
print(count, primes.get()[-3:])
