import struct

import numpy as np
import pycuda.autoinit
import pycuda.driver as cuda
from pycuda.compiler import SourceModule

mod = SourceModule("""
struct Series { int length; float *values; };
__global__ void centre(Series *all) {
    Series s = all[blockIdx.x];
    float sum = 0;
    for (int i = threadIdx.x; i < s.length; i += warpSize) sum += s.values[i];
    for (int m = 16; m; m >>= 1) sum += __shfl_xor_sync(~0u, sum, m);
    for (int i = threadIdx.x; i < s.length; i += warpSize) s.values[i] -= sum / s.length;
}
""")
series = [np.arange(n, dtype=np.float32) * 2 for n in (5, 70, 33)]
buffers = [cuda.to_device(s) for s in series]
table = cuda.to_device(b"".join(struct.pack("iP", len(s), int(b)) for s, b in zip(series, buffers)))
mod.get_function("centre")(table, block=(32, 1, 1), grid=(len(series), 1))
for s, b in zip(series, buffers):
    got = cuda.from_device_like(b, s)
    assert np.allclose(got, s - s.mean())
    print(len(s), got[0])
