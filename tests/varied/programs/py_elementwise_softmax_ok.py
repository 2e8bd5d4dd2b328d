import numpy as np
import pycuda.autoinit
import pycuda.gpuarray as ga
from pycuda.elementwise import ElementwiseKernel
from pycuda.reduction import ReductionKernel

shifted_exp = ElementwiseKernel("float *y, const float *x, float m", "y[i] = expf(x[i] - m)", "shifted_exp")
entropy = ReductionKernel(np.float32, neutral="0", reduce_expr="a+b", map_expr="-p[i]*logf(p[i])", arguments="float *p")

x = np.linspace(-3, 3, 1000).astype(np.float32)
x_gpu = ga.to_gpu(x)
y_gpu = ga.empty_like(x_gpu)
shifted_exp(y_gpu, x_gpu, ga.max(x_gpu).get().item())
y_gpu /= ga.sum(y_gpu).get().item()

want = np.exp(x - x.max())
want /= want.sum()
assert np.allclose(y_gpu.get(), want, rtol=1e-4)
print(f"entropy {float(entropy(y_gpu).get()):.2f}")
