import numpy as np
import pycuda.autoinit
import pycuda.driver as cuda
from pycuda.compiler import SourceModule

invert = SourceModule("""
__global__ void invert(unsigned char *image, int w, int h) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < w && y < h) image[y * w + x] = 255 - image[y * w + x];
}
""").get_function("invert")
image = np.zeros((20, 32), np.uint8)
invert(cuda.InOut(image), np.int32(32), np.int32(20), block=(8, 8, 1), grid=(32 // 8, 20 // 8))
