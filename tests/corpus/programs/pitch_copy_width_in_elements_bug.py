import numpy as np
import pycuda.autoinit
import pycuda.driver as cuda
from pycuda.compiler import SourceModule

a = np.ones((6, 12), np.float32)
d, pitch = cuda.mem_alloc_pitch(48, 6, 4)
copy = cuda.Memcpy2D()
copy.set_src_host(a)
copy.set_dst_device(d)
copy.src_pitch, copy.dst_pitch, copy.width_in_bytes, copy.height = 48, pitch, 12, 6
copy(aligned=False)
bump = SourceModule("""
__global__ void bump(char *a, size_t pitch) { ((float *)(a + threadIdx.y * pitch))[threadIdx.x] += 1; }
""").get_function("bump")
bump(d, np.uintp(pitch), block=(12, 6, 1))
