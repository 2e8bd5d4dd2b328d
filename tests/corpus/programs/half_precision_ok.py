import numpy as np
import pycuda.autoinit
import pycuda.driver as cuda
from pycuda.compiler import SourceModule

module = SourceModule("""
#include <cuda_fp16.h>
extern "C" __global__ void halves(__half *out, float *wide, const half *in, float factor) {
    half scale = __float2half(factor);
    int i = threadIdx.x;
    half v = in[i];
    out[4 * i] = __hadd(__hmul(v, scale), __float2half(0.1f));
    out[4 * i + 1] = v / scale - v * v;
    out[4 * i + 2] = v > scale ? hsqrt(v) : __hneg(v);
    out[4 * i + 3] = __hfma(v, v, scale);
    half2 both = __hadd2(__floats2half2_rn(i, 0.3f), __halves2half2(v, v));
    wide[i] = __half2float(v) + __low2float(both) * __high2float(both);
}
""", no_extern_c=True)
values = np.float16([0, 1e-7, 0.333, -2.5, 7, 300, 65504])
out, wide = np.empty((7, 4), np.float16), np.empty(7, np.float32)
module.get_function("halves")(cuda.Out(out), cuda.Out(wide), cuda.In(values), np.float32(2), block=(7, 1, 1))
print(out.tolist(), wide.round(3).tolist())
