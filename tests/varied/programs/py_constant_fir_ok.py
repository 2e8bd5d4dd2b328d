import numpy as np
import pycuda.autoinit
import pycuda.driver as cuda
from pycuda.compiler import SourceModule
from string import Template

taps = np.array([1, -4, 6, -4, 1], dtype=np.int32)
code = Template("""
__constant__ int taps[${k}];
__device__ unsigned long long energy;
__global__ void fir(int *y, const short *x, int n)
{
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n - ${k} + 1; i += gridDim.x * blockDim.x) {
        int acc = 0;
        #pragma unroll
        for (int j = 0; j < ${k}; ++j) acc += taps[j] * __ldg(&x[i + j]);
        y[i] = acc;
        atomicAdd(&energy, (unsigned long long)((long long)acc * acc));
    }
}
""").substitute(k=len(taps))
mod = SourceModule(code)
cuda.memcpy_htod(mod.get_global("taps")[0], taps)
x = np.random.RandomState(5).randint(-30000, 30000, 999).astype(np.int16)
y = np.empty(len(x) - 4, np.int32)
mod.get_function("fir")(cuda.Out(y), cuda.In(x), np.intc(len(x)), block=(96, 1, 1), grid=(2, 1))
energy = np.empty(1, np.uint64)
cuda.memcpy_dtoh(energy, mod.get_global("energy")[0])
assert (y == np.correlate(x.astype(np.int64), taps)).all() and int(energy[0]) == sum(int(v) ** 2 for v in y)
print(energy[0])
