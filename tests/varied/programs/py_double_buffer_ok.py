import numpy as np
import pycuda.autoinit
import pycuda.driver as cuda
from pycuda.compiler import SourceModule

CHUNK, CHUNKS = 256, 7
cube = SourceModule("__global__ void cube(long long *a) { long long &v = a[threadIdx.x]; v = v * v * v; }").get_function("cube")
data = np.arange(CHUNK * CHUNKS, dtype=np.int64).reshape(CHUNKS, CHUNK)
result = np.empty_like(data)
slots = [
    {"h": cuda.pagelocked_empty(CHUNK, np.int64), "d": cuda.mem_alloc(CHUNK * 8), "s": cuda.Stream(), "e": cuda.Event(), "row": None}
    for _ in range(2)
]


def drain(slot):
    if slot["row"] is not None:
        slot["e"].synchronize()
        result[slot["row"]] = slot["h"]


for row in range(CHUNKS):
    slot = slots[row % 2]
    drain(slot)
    slot["h"][:] = data[row]
    cuda.memcpy_htod_async(slot["d"], slot["h"], slot["s"])
    cube(slot["d"], block=(CHUNK, 1, 1), stream=slot["s"])
    cuda.memcpy_dtoh_async(slot["h"], slot["d"], slot["s"])
    slot["e"].record(slot["s"])
    slot["row"] = row
for slot in slots:
    drain(slot)
assert (result == data**3).all()
print(result.sum())
