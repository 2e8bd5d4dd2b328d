import numpy as np
import pycuda.autoinit
import pycuda.driver as cuda
from pycuda import gpuarray
from pycuda.elementwise import ElementwiseKernel
from pycuda.reduction import ReductionKernel

blend = ElementwiseKernel(
    "float *out, const float *x, float2 weights, unsigned char offset",
    """
    if (x[i] == 4) continue;
    out[i] = weights.x * square(x[i]) + weights.y + offset
    """,
    "blend",
    preamble="__device__ float square(float v) { return v * v; }",
)
x = gpuarray.arange(700, dtype=np.float32)
out, weights = gpuarray.zeros_like(x), gpuarray.vec.make_float2(2, 0.5)
blend(out, x, weights, 1)
print(out.get()[[0, 3, 4, 699]])
out.fill(0)
blend(out, x, weights, 0, range=slice(1, 8, 3))
stream = cuda.Stream()
blend(out, x, weights, 100, slice=slice(-2, None), stream=stream)
stream.synchronize()
print(out.get()[:9], out.get()[-3:])

mirror = ElementwiseKernel("float *to, float *source", "to[i] = source[last - i]", loop_prep="size_t last = n - 1")
mirror(out[:5], x[10:15])
print(out.get()[:6])

above = ReductionKernel(np.int32, "0", "a + b", "x[i] > bar", "const float *x, float bar")
print(above(x, 99.5).get(), above(x[:3], 0).get())
