import numpy as np
import pycuda.autoinit
import pycuda.driver as cuda
from pycuda.compiler import SourceModule

module = SourceModule("""
struct Settings { float gain; int taps[3]; };
__constant__ Settings settings;
__device__ float history[2][4];
__device__ float *rows[2];
__device__ unsigned long long calls;
__device__ float start[4] = {1, 2, 3, 4};
__device__ float *cursor = start + 1;
__global__ void work() {
    int x = threadIdx.x, y = threadIdx.y;
    history[y][x] += rows[y][x] * settings.gain + settings.taps[x % 3] + *cursor;
    atomicAdd(&calls, 1ull);
}
""")
settings = np.array([(2, (10, 20, 30))], [("gain", "f4"), ("taps", "i4", 3)])
rows = [cuda.to_device(np.full(4, value, np.float32)) for value in (1, 2)]
cuda.memcpy_htod(module.get_global("settings")[0], settings)
cuda.memcpy_htod(module.get_global("rows")[0], np.array([int(row) for row in rows], np.uintp))
for _ in range(2):
    module.get_function("work")(block=(4, 2, 1))
print(cuda.from_device(module.get_global("history")[0], (2, 4), np.float32))
print(cuda.from_device(module.get_global("calls")[0], 1, np.uint64), module.get_global("settings")[1])
