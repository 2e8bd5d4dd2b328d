import string
import tempfile
import textwrap
from pathlib import Path

import numpy as np
import pycuda.autoinit
import pycuda.driver as cuda
from pycuda import gpuarray
from pycuda.compiler import SourceModule

with tempfile.TemporaryDirectory() as folder:
    Path(folder, "step.h").write_text("#pragma once\n__device__ inline float step(float v) { return v * GAIN + BIAS; }\n")
    source = string.Template(textwrap.dedent("""\
        #include "step.h"
        __global__ void apply(char *base, size_t pitch, int w, int h) {
            int x = threadIdx.x, y = threadIdx.y;
            $type *row = ($type *)(base + y * pitch);
            if (x < w && y < h) row[x] = step(row[x]);
        }
        __global__ void by_elements(float *base, int stride, int w) {
            if (threadIdx.x < w) base[blockIdx.x * stride + threadIdx.x] += blockIdx.x;
        }
    """)).substitute(type="float")
    module = SourceModule(source, options=["-DGAIN=2", "-D", "BIAS=0.5f", "-O3", "-lineinfo"], include_dirs=[folder])
a = np.arange(35, dtype=np.float32).reshape(5, 7)
d, pitch = cuda.mem_alloc_pitch(a.strides[0], 5, 4)
up = cuda.Memcpy2D()
up.set_src_host(a)
up.set_dst_device(d)
up.src_pitch, up.dst_pitch, up.width_in_bytes, up.height = 28, pitch, 28, 5
up(aligned=False)
start, end = cuda.Event().record(), cuda.Event()
module.get_function("apply").prepare("PNii").prepared_call((1, 1), (8, 8, 1), d, pitch, 7, 5)
module.get_function("by_elements")(d, np.int32(pitch // 4), np.int32(7), block=(32, 1, 1), grid=(5, 1))
print(start.time_till(end.record().synchronize()) >= 0)
window = np.zeros((4, 4), np.float32)
down = cuda.Memcpy2D()
down.set_src_device(d)
down.set_dst_host(window)
down.src_x_in_bytes, down.src_y, down.dst_x_in_bytes, down.dst_y = 8, 1, 4, 1
down.src_pitch, down.dst_pitch, down.width_in_bytes, down.height = pitch, 16, 12, 2
down(aligned=False)
print(window, cuda.from_device(d, (5, pitch // 4), np.float32)[4, :7])
g = gpuarray.to_gpu(a)
cuda.memset_d32(g[1].ptr, 0, 7)
cuda.memcpy_dtod(g.gpudata, g[4].ptr, 28)
print(g[:2].get(), g.copy().reshape(7, 5).get()[0], gpuarray.zeros_like(g).shape)
print(pycuda.autoinit.device.get_attribute(cuda.device_attribute.WARP_SIZE), cuda.Context.get_device().max_threads_per_block)
