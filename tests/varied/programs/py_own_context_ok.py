import numpy as np
import pycuda.driver as cuda
from pycuda.compiler import SourceModule

cuda.init()
ctx = cuda.Device(0).make_context()
try:
    mod = SourceModule(
        """
        template <typename T> __device__ T gcd(T a, T b) { return b ? gcd(b, a % b) : a; }
        extern "C" __global__ void totient(unsigned *phi) {
            unsigned n = blockIdx.x + 1;
            int coprime = __syncthreads_count(threadIdx.x < n && gcd(n, threadIdx.x + 1) == 1u);
            if (!threadIdx.x) phi[blockIdx.x] = coprime;
        }
        """,
        no_extern_c=True,
    )
    phi = np.zeros(60, np.uint32)
    mod.get_function("totient")(cuda.Out(phi), block=(64, 1, 1), grid=(60, 1, 1))
    assert list(phi) == [sum(np.gcd(n, k) == 1 for k in range(1, n + 1)) for n in range(1, 61)]
    print(*phi[:12])
    del mod
finally:
    ctx.pop()
