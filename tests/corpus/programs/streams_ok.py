import numpy as np
import pycuda.autoprimaryctx
import pycuda.driver as cuda
from pycuda import gpuarray
from pycuda.compiler import SourceModule

shift = SourceModule("""
__global__ void shift(int *values, int by, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) values[i] += by;
}
""").get_function("shift")
print(pycuda.autoprimaryctx.context == pycuda.autoprimaryctx.device.retain_primary_context())

chunks = cuda.pagelocked_empty((3, 40), np.int32)
chunks[...] = np.arange(120).reshape(3, 40)
results = cuda.pagelocked_zeros_like(chunks)
streams = [cuda.Stream() for _ in chunks]
buffers = [cuda.mem_alloc(chunk.nbytes) for chunk in chunks]
for number, (stream, buffer) in enumerate(zip(streams, buffers)):
    cuda.memcpy_htod_async(buffer, chunks[number], stream)
    shift(buffer, np.int32(1000 * number), np.int32(40), block=(32, 1, 1), grid=(2, 1), stream=stream)
    cuda.memcpy_dtoh_async(results[number], buffer, stream=stream)
for stream in streams:
    stream.synchronize()
print(results[:, ::13], streams[0].is_done(), type(results.base).__name__)

first, second, _ = streams
cuda.memset_d32_async(buffers[0], 7, 40, first)
cuda.memset_d2d8_async(buffers[0], 16, 0, 4, 10, first)
shift.prepare("Pii").prepared_async_call((1, 1), (64, 1, 1), first, buffers[0], 2, 40)
second.wait_for_event(cuda.Event().record(first))
cuda.memcpy_dtod_async(buffers[1], buffers[0], 80, second)
corner = cuda.pagelocked_zeros((2, 3), np.int32, mem_flags=cuda.host_alloc_flags.PORTABLE)
copy = cuda.Memcpy2D()
copy.set_src_device(buffers[1])
copy.set_dst_host(corner)
copy.src_pitch, copy.dst_pitch, copy.width_in_bytes, copy.height = 80, 12, 12, 2
copy(second)
cuda.Event().record(second).synchronize()
print(corner)

locked = cuda.pagelocked_zeros(1024, np.int32)
on_device = gpuarray.to_gpu_async(locked, stream=first)
shift(on_device, np.int32(5), np.int32(1024), block=(256, 1, 1), grid=(4, 1), stream=first)
on_device.get_async(first, locked)
first.synchronize()
print(locked.sum(), on_device.get(pagelocked=True)[:2])
locked.base.free()
print(cuda.pagelocked_empty((2, 3), np.float64, order="F").strides)
