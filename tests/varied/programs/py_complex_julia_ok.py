import numpy as np
import pycuda.autoinit
import pycuda.gpuarray as gpuarray
from pycuda.compiler import SourceModule

mod = SourceModule("""
#include <pycuda-complex.hpp>
typedef pycuda::complex<double> cplx;
__global__ void iterate(cplx *z, int n) {
    const int i = blockDim.x * blockIdx.x + threadIdx.x;
    if (i >= n) return;
    cplx w = z[i];
    for (int k = 0; k < 4; k++) w = w * w + cplx(-0.4, 0.3);
    z[i] = w;
}
""")
axis = np.linspace(-0.8, 0.8, 20)
z = (axis[:, None] + 1j * axis).ravel()
z_gpu = gpuarray.to_gpu(z)
mod.get_function("iterate")(z_gpu.gpudata, np.int32(z.size), block=(128, 1, 1), grid=(4, 1))
for k in range(4):
    z = z * z + (-0.4 + 0.3j)
assert np.allclose(z_gpu.get(), z)
print("inside:", int((abs(z_gpu).get() < 1).sum()))
