import numpy as np
import pycuda.driver as cuda
from pycuda.compiler import SourceModule

cuda.init()
context = cuda.Device(0).make_context(cuda.ctx_flags.MAP_HOST)
steps = cuda.pagelocked_zeros(200, np.int32, mem_flags=cuda.host_alloc_flags.DEVICEMAP)
collatz = SourceModule("""
__global__ void collatz(int *steps) {
    unsigned long long v = threadIdx.x + 1;
    while (v != 1 && steps[threadIdx.x] < 1000) { v = v & 1 ? 3 * v + 1 : v >> 1; steps[threadIdx.x]++; }
}""").get_function("collatz")
collatz(np.intp(steps.base.get_device_pointer()), block=(200, 1, 1))
context.synchronize()
assert steps[26] == 111
print(steps.argmax() + 1, steps.max())
del steps, collatz
context.pop()
