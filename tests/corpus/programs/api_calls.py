import numpy as np
import pycuda.autoinit
import pycuda.driver as cuda
from pycuda import gpuarray
from pycuda.compiler import SourceModule


def attempt(name, call):
    try:
        result = call()
        plain = isinstance(result, (int, str, tuple, list)) or result is None
        print(name, "->", result if plain else type(result).__name__)
    except Exception as error:
        print(name, "raises", type(error).__name__, str(error).splitlines()[0][:90])


module = SourceModule("""
__device__ int counter = 3;
__constant__ float weights[4];
__global__ void fill(int *out, int n) { if (threadIdx.x < n) out[threadIdx.x] = n; }
__global__ void tiled(int *out) { __shared__ int t[100]; t[threadIdx.x] = 1; __syncthreads(); out[0] = t[0]; }
__global__ void __launch_bounds__(64) bounded() {}
__global__ void nothing() {}
""")
fill, tiled, bounded, nothing = map(module.get_function, ["fill", "tiled", "bounded", "nothing"])
d = cuda.mem_alloc(64)
one = np.int32(1)
host = np.zeros(16, np.int32)
for block in [None, (1,), (1, 1), [4, 1, 1], (0, 1, 1), (-1, 1, 1), (4.0, 1, 1), (np.int64(4), 1, 1), (1, 1, 65), (1, 1, 1, 1)]:
    attempt(f"block {block}", lambda: fill(d, one, block=block))
for grid in [(), (1,), 1, [1, 1], (0, 1), (-1, 1), (1.0, 1), (np.int64(1), 1), (np.int32(1), 1), (1, 65536), (1, 1, 1, 1), (1 << 31, 1)]:
    attempt(f"grid {grid}", lambda: fill(d, one, block=(1, 1, 1), grid=grid))
for shared in [49152, 49153, -1, 4.0, np.int64(4)]:
    attempt(f"shared {shared}", lambda: fill(d, one, block=(1, 1, 1), shared=shared))
attempt("static and dynamic shared", lambda: tiled(d, block=(1, 1, 1), shared=49152))
attempt("past launch bounds", lambda: bounded(block=(128, 1, 1)))
attempt("unknown keyword", lambda: fill(d, one, block=(1, 1, 1), threads=3))
attempt("no arguments", lambda: fill(block=(1, 1, 1)))
attempt("extra argument", lambda: fill(d, one, one, block=(1, 1, 1)))
attempt("argument for none", lambda: nothing(one, block=(1, 1, 1)))
attempt("bool argument", lambda: fill(d, np.bool_(True), block=(1, 1, 1)))
attempt("float argument", lambda: fill(d, 1.0, block=(1, 1, 1)))
attempt("array of one", lambda: fill(d, np.ones(1, np.int32), block=(1, 1, 1)))
attempt("timed", lambda: fill(d, one, block=(1, 1, 1), time_kernel=True))
attempt("In of a list", lambda: fill(cuda.In([1, 2]), one, block=(1, 1, 1)))
attempt("Out of nothing", lambda: fill(cuda.Out(host[:0]), one, block=(1, 1, 1)))
attempt("Out of a slice", lambda: fill(cuda.Out(host[::2]), one, block=(1, 1, 1)))
attempt("shared bytes", lambda: (tiled.shared_size_bytes, fill.shared_size_bytes, fill.max_threads_per_block))
attempt("unknown global", lambda: module.get_global("nope"))
attempt("global", lambda: (type(module.get_global("counter")[0]).__name__, module.get_global("weights")[1]))
attempt("prepare", lambda: fill.prepare("Pi"))
attempt("prepared", lambda: fill.prepared_call((1, 1), (1, 1, 1), d, 1))
attempt("prepared short", lambda: fill.prepared_call((1, 1), (1, 1, 1), d))
attempt("prepared float", lambda: fill.prepared_call((1, 1), (1, 1, 1), d, 1.5))
attempt("copy to null", lambda: cuda.memcpy_htod(0, host))
attempt("copy to a host address", lambda: cuda.memcpy_htod(host.ctypes.data, host))
attempt("copy from a host address", lambda: cuda.memcpy_dtoh(host, host.ctypes.data))
attempt("copy to a float", lambda: cuda.memcpy_htod(1.0, host))
attempt("copy too much back", lambda: cuda.memcpy_dtoh(np.zeros(17, np.int32), d))
attempt("copy back to a list", lambda: cuda.memcpy_dtoh([0], d))
attempt("copy back swapped", lambda: cuda.memcpy_dtoh(d, host))
attempt("copy between allocations", lambda: cuda.memcpy_htod(d, d))
attempt("device copy too long", lambda: cuda.memcpy_dtod(d, cuda.mem_alloc(128), 128))
attempt("device copy of nothing", lambda: cuda.memcpy_dtod(d, d, 0))
attempt("memset8 too long", lambda: cuda.memset_d8(d, 0, 65))
attempt("memset16 too long", lambda: cuda.memset_d16(d, 0, 33))
attempt("memset32 too long", lambda: cuda.memset_d32(d, 0, 64))
attempt("memset32 misaligned", lambda: cuda.memset_d32(int(d) + 1, 0, 1))
attempt("memset float", lambda: cuda.memset_d32(d, 1.0, 1))
attempt("memset negative", lambda: cuda.memset_d32(d, -1, 1))
attempt("memset8 large", lambda: cuda.memset_d8(d, 256, 1))
attempt("pitch access size", lambda: cuda.mem_alloc_pitch(16, 4, 1))
attempt("pitch zero", lambda: cuda.mem_alloc_pitch(0, 4, 4))
attempt("to_device list", lambda: cuda.to_device([1, 2]))
attempt("to_device slice", lambda: cuda.to_device(host[::2]))
attempt("to_device transposed", lambda: cuda.to_device(host.reshape(4, 4).T))
attempt("from_device too long", lambda: cuda.from_device(d, 17, np.int32))
attempt("address range", lambda: cuda.mem_get_address_range(int(d) + 4)[1])
attempt("allocation as numpy", lambda: int(np.uintp(d)) == int(d))
attempt("allocation equality", lambda: d == int(d))
gone = cuda.mem_alloc(64)
address = int(gone)
gone.free()
attempt("int of freed", lambda: int(gone) == address)
attempt("copy to freed", lambda: cuda.memcpy_htod(gone, host))
attempt("memset of freed", lambda: cuda.memset_d8(gone, 0, 1))

pitched, pitch = cuda.mem_alloc_pitch(16, 4, 4)


def copy_2d(aligned=True, source=host, **fields):
    copy = cuda.Memcpy2D()
    copy.set_src_host(source)
    copy.set_dst_device(pitched)
    for field, value in {"src_pitch": 16, "dst_pitch": pitch, "width_in_bytes": 16, "height": 4, **fields}.items():
        setattr(copy, field, value)
    return copy(aligned=aligned)


attempt("2D", copy_2d)
for aligned in (True, False):
    attempt("2D pitch below width", lambda: copy_2d(aligned, src_pitch=4))
    attempt("2D no pitch", lambda: copy_2d(aligned, src_pitch=0, dst_pitch=0))
    attempt("2D odd pitch", lambda: copy_2d(aligned, dst_pitch=20))
    attempt("2D too tall", lambda: copy_2d(aligned, np.zeros(64, np.int32), height=5))
attempt("2D one row no pitch", lambda: copy_2d(src_pitch=0, dst_pitch=0, height=1))
attempt("2D no height", lambda: copy_2d(height=0))
attempt("2D offset past pitch", lambda: copy_2d(src_x_in_bytes=4, height=2))
attempt("2D numpy height", lambda: copy_2d(height=np.int64(4)))
attempt("2D list", lambda: copy_2d(source=[host]))
attempt("2D no argument", lambda: cuda.Memcpy2D()())
attempt("2D unset", lambda: cuda.Memcpy2D()(aligned=True))
attempt("2D memset", lambda: cuda.memset_d2d32(pitched, pitch, 0, 4, 4))
attempt("2D memset too tall", lambda: cuda.memset_d2d32(pitched, pitch, 0, 4, 5))
attempt("2D memset too wide", lambda: cuda.memset_d2d8(pitched, 4, 0, 8, 2))

start, end = cuda.Event(), cuda.Event()
attempt("time of unrecorded", lambda: start.time_till(end))
attempt("record", start.record)
end.record()
attempt("event synchronize", end.synchronize)
attempt("query", end.query)
attempt("time", lambda: end.time_since(start))
attempt("second device", lambda: cuda.Device(7))

array = gpuarray.to_gpu(np.arange(6, dtype=np.float32).reshape(2, 3))
attempt("array", lambda: (array.shape, array.strides, array.size, array.nbytes, len(array), str(array), repr(array)))
attempt("array types", lambda: (type(array.gpudata).__name__, type(array.ptr).__name__, type(array[1].gpudata).__name__))
attempt("set other size", lambda: array.set(np.zeros(5, np.float32)))
attempt("set other type", lambda: array.set(np.zeros((2, 3))))
attempt("get other type", lambda: array.get(np.zeros((2, 3))))
attempt("zeros", lambda: str(gpuarray.zeros(2).dtype))
attempt("array of a list", lambda: gpuarray.to_gpu([1, 2]))
attempt("array of a slice", lambda: gpuarray.to_gpu(host[::2]).get().tolist())
attempt("array of a transpose", lambda: gpuarray.to_gpu(host.reshape(2, 8).T).strides)
attempt("array as address", lambda: cuda.memcpy_htod(array, np.zeros(6, np.float32)))
