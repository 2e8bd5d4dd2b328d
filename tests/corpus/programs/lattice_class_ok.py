import numpy as np
import pycuda.autoinit
import pycuda.driver as cuda
from pycuda.compiler import SourceModule

class Lattice:
    source = """
    #define AT(grid, x, y) (((float *)((char *)(grid) + (y) * pitch))[x])
    __device__ unsigned mix(unsigned v) { v ^= v >> 16; v *= 0x45d9f3bU; return v ^ (v >> 16); }
    __global__ void seed(float *grid, size_t pitch, int w, int h) {
        for (int y = blockIdx.y * blockDim.y + threadIdx.y; y < h; y += gridDim.y * blockDim.y)
            for (int x = blockIdx.x * blockDim.x + threadIdx.x; x < w; x += gridDim.x * blockDim.x)
                AT(grid, x, y) = mix(y * w + x) % 16;
    }
    __global__ void step(float *next, const float *now, size_t pitch, int w, int h) {
        __shared__ float tile[10][10];
        for (int i = threadIdx.y * 8 + threadIdx.x; i < 100; i += 64) {
            int x = min(max((int)blockIdx.x * 8 + i % 10 - 1, 0), w - 1), y = min(max((int)blockIdx.y * 8 + i / 10 - 1, 0), h - 1);
            tile[i / 10][i % 10] = AT(now, x, y);
        }
        __syncthreads();
        int x = blockIdx.x * 8 + threadIdx.x, y = blockIdx.y * 8 + threadIdx.y, c = threadIdx.x + 1, r = threadIdx.y + 1;
        if (x < w && y < h) AT(next, x, y) = (tile[r - 1][c] + tile[r + 1][c] + tile[r][c - 1] + tile[r][c + 1]) / 4;
    }
    """

    def __init__(self, w, h):
        self.module, self.w, self.h = SourceModule(self.source), w, h
        (self.now, self.pitch), (self.next, _) = (cuda.mem_alloc_pitch(4 * w, h, 4) for _ in range(2))
        self.sizes = np.uintp(self.pitch), np.int32(w), np.int32(h)
        self.module.get_function("seed")(self.now, *self.sizes, block=(4, 4, 1), grid=(2, 1))

    def step(self):
        grid = (-(-self.w // 8), -(-self.h // 8))
        self.module.get_function("step")(self.next, self.now, *self.sizes, block=(8, 8, 1), grid=grid)
        self.now, self.next = self.next, self.now

    def get(self):
        result = np.empty((self.h, self.w), np.float32)
        copy = cuda.Memcpy2D()
        copy.set_src_device(self.now)
        copy.set_dst_host(result)
        copy.src_pitch, copy.height = self.pitch, self.h
        copy.dst_pitch = copy.width_in_bytes = result.strides[0]
        copy(aligned=True)
        return result


lattice = Lattice(21, 13)
cuda.memset_d8(lattice.next, 0, lattice.pitch * 13)
for _ in range(3):
    lattice.step()
print(lattice.get().sum(dtype=float))
cuda.memcpy_dtod(lattice.next, lattice.now, lattice.pitch * 13)
lattice.now.free()
lattice.next.free()
