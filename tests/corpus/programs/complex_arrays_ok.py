import contextlib

import numpy as np
import pycuda.autoinit
import pycuda.driver as cuda
from pycuda import cumath, gpuarray
from pycuda.compiler import SourceModule
from pycuda.elementwise import ElementwiseKernel


def show(values):
    values = values.get() if isinstance(values, gpuarray.GPUArray) else values
    print(values.dtype, *(f"{value + 0:.3f}" for value in values.ravel()))


host = np.array([1 + 2j, -0.5 + 0.25j, 3 - 1j], np.complex64)
z, x = gpuarray.to_gpu(host), gpuarray.to_gpu(host.real.copy())
for result in (z + z, z * z, 2 * z, z * 1j, 1 / z, -z, z.conj(), z / x, abs(z), z.real, z.imag, z**2, cumath.exp(z)):
    show(result)
with contextlib.redirect_stdout(None):  # PyCUDA says where it left nvcc's warnings.
    total = gpuarray.sum(z)
show(total)

escape = ElementwiseKernel(
    "pycuda::complex<float> *c, pycuda::complex<float> start, float *out",
    "pycuda::complex<float> z = start; for (int k = 0; k < 3; k++) z = z * z + c[i]; out[i] = abs(z)",
)
escape(z, np.complex64(0.5j), x)
show(x)

module = SourceModule("""
#include <pycuda-complex.hpp>
typedef pycuda::complex<double> Z;
__global__ void functions(Z *out, Z z) {
    Z all[] = {exp(z), log(z), log10(z), sqrt(-z), sin(z), cos(z), tan(z), sinh(z), cosh(z), tanh(z), pow(z, 3),
               pow(z, 0.5), pow(2.0, z), pow(z, z), pycuda::polar(2.0, arg(z)), Z(norm(z), real(z) * imag(z)), conj(z)};
    for (int i = 0; i < 17; i++) out[i] = all[i];
    out[17] = z, out[17] *= z, out[17] /= 2.0, out[17] -= Z(z == z, z != 1.0), out[17].real(z._M_im);
}""")
out = np.empty(18, np.complex128)
module.get_function("functions")(cuda.Out(out), np.complex128(0.75 - 1.5j), block=(1, 1, 1))
show(out)
