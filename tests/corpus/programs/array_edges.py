import numpy as np
import pycuda.autoinit
import pycuda.driver as cuda
from pycuda import gpuarray
from pycuda.elementwise import ElementwiseKernel

a = gpuarray.to_gpu(np.arange(12, dtype=np.float32).reshape(3, 4))
k = gpuarray.to_gpu(np.array([7, -7, 2, 100], np.int32))
twice = ElementwiseKernel("float *x", "x[i] *= 2")
for text in (
    "a[:, ::2] + 1", "a[:, ::2].fill(0)", "gpuarray.sum(a[:, 1])", "twice(a[:, 1])", "twice(a.get())", "a + a[0]",
    "a[3]", "a[[0, 1]]", "a[0, ::-1].get()", "a[:, 1:3].reshape(6)", "a[0].__setitem__(slice(2), a.get()[0])",
    "a.__setitem__(0, np.zeros(4))", "bool(a)", "len(a[0, 0])", "a + a.get()", "k / 2", "k.copy().__imul__(1.5)",
    "a.T + 1", "a.T.ravel()", "a[:, 1].get()", "a[1:1].shape", "gpuarray.sum(a[0, :0])", "k > 2.5",
    "cuda.memcpy_htod_async(a.gpudata, a.get(), 1)", "cuda.Stream().wait_for_event(None)",
    "cuda.aligned_empty(4, np.int32, alignment=3)", "gpuarray.vec.make_int2(1)", "ElementwiseKernel('real *x', '')(a)",
    "gpuarray.empty(0, np.float32) + 1", "cuda.aligned_zeros(1024, np.int32).ctypes.data % 4096", "a.__iadd__(a[0])",
    "cuda.register_host_memory(np.zeros(4096, np.int32)).shape", "gpuarray.to_gpu(np.asfortranarray(a.get())).strides",
):
    try:
        print(text, "gives", eval(text))
    except Exception as error:
        print(text, "raises", type(error).__name__)
