import numpy as np
import pycuda.autoinit
import pycuda.driver as cuda
from pycuda.compiler import SourceModule

brighten = SourceModule("""
__global__ void brighten(unsigned char *pixels, float gain) { pixels[threadIdx.x] *= gain; }
""").get_function("brighten")
pixels = np.array([10, 100, 200, 250], np.uint8)
brighten(cuda.InOut(pixels), np.float32(1.5), block=(4, 1, 1))
print(pixels)
