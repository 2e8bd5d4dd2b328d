import numpy as np
import pycuda.autoinit
import pycuda.driver as cuda
import pycuda.gpuarray as gpuarray
from pycuda.compiler import SourceModule

mod = SourceModule("""
__global__ void powers(unsigned *a, unsigned base) { unsigned v = 1; for (unsigned k = threadIdx.x; k; k--) v *= base; a[threadIdx.x] = v; }
__global__ void mix(unsigned *out, const unsigned *parts, int count) {
    unsigned v = 0;
    for (int p = 0; p < count; p++) v ^= parts[p * blockDim.x + threadIdx.x];
    out[threadIdx.x] = v;
}""")
bases, n = (3, 5, 7, 11), 48
parts, out = gpuarray.empty((len(bases), n), np.uint32), gpuarray.empty(n, np.uint32)
last, streams = cuda.Stream(), [cuda.Stream() for _ in bases]
for row, (base, stream) in enumerate(zip(bases, streams)):
    mod.get_function("powers")(parts[row], np.uint32(base), block=(n, 1, 1), stream=stream)
    last.wait_for_event(cuda.Event(cuda.event_flags.DISABLE_TIMING).record(stream))
mod.get_function("mix")(out, parts, np.int32(len(bases)), block=(n, 1, 1), stream=last)
host = cuda.pagelocked_empty(n, np.uint32)
out.get_async(last, host)
last.synchronize()
for k in range(n):
    a, b, c, d = (pow(base, k, 2**32) for base in bases)
    assert host[k] == a ^ b ^ c ^ d
print(hex(host[-1]))
