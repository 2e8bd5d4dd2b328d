import pycuda.autoinit
from pycuda.compiler import SourceModule

SourceModule("""
template <class T> __device__ T twice(T x) { return 2 * x; }
__global__ void apply(int *a) { *a = twice(*a); }
""")
