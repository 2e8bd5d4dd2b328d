import numpy as np
import pycuda.autoinit
import pycuda.driver as cuda
from pycuda.compiler import SourceModule

H, W = 19, 37
image = np.arange(H * W, dtype=np.float32).reshape(H, W)
dev, pitch = cuda.mem_alloc_pitch(W * 4, H, 4)

up = cuda.Memcpy2D()
up.set_src_host(image)
up.set_dst_device(dev)
up.src_pitch = up.width_in_bytes = W * 4
up.dst_pitch, up.height = pitch, H
up(aligned=True)

SourceModule("""
__global__ void mirror(char *base, size_t pitch, int w) {
    float *row = (float *)(base + blockIdx.x * pitch);
    int x = threadIdx.x;
    if (x < w / 2) { float t = row[x]; row[x] = row[w - 1 - x]; row[w - 1 - x] = t; }
}""").get_function("mirror")(dev, np.uintp(pitch), np.int32(W), block=(32, 1, 1), grid=(H, 1))

crop = np.empty((5, 8), np.float32)
down = cuda.Memcpy2D()
down.set_src_device(dev)
down.set_dst_host(crop)
down.src_pitch, down.src_x_in_bytes, down.src_y = pitch, 3 * 4, 2
down.dst_pitch = down.width_in_bytes = crop.strides[0]
down.height = 5
down(aligned=False)
assert np.array_equal(crop, image[:, ::-1][2:7, 3:11])
print(crop[0].astype(int))
