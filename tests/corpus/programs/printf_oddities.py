import numpy as np
import pycuda.autoinit
import pycuda.driver as cuda
from pycuda.compiler import SourceModule

module = SourceModule(r"""
__global__ void sizes() { printf("%zu|%d\n", sizeof(int), 7); }
__global__ void tiny() { printf("%hhd|%d\n", (char)-2, 7); }
__global__ void not_numbers(float zero) { printf("%f %f %g\n", zero / zero, sqrtf(zero - 1), (double)zero / zero); }
__global__ void precision() { printf("%.*f|%d\n", 2, 1.2345, 7); }
""")
for name in ("sizes", "tiny", "not_numbers", "precision"):
    module.get_function(name)(*[np.float32(0)] * (name == "not_numbers"), block=(1, 1, 1))
    cuda.Context.synchronize()
