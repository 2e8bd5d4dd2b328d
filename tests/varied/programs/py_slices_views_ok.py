import numpy as np
import pycuda.autoinit
import pycuda.gpuarray as gpuarray
from pycuda.compiler import SourceModule

add_row = SourceModule("""
__global__ void add_row(int *row, const int *above) { row[threadIdx.x] += above[threadIdx.x]; }
""").get_function("add_row")

host = np.arange(6 * 20, dtype=np.int32).reshape(6, 20)
table = gpuarray.to_gpu(host)
for r in range(1, 6):
    add_row(table[r], table[r - 1], block=(20, 1, 1))
want = host.cumsum(axis=0)
assert (table.get() == want).all()
assert (table[1:4, 5:9].get() == want[1:4, 5:9]).all()
flat = table.reshape(120)
flat[:20].fill(np.int32(-1))
assert (table.view(np.uint32).get()[0] == 2**32 - 1).all()
print(table.astype(np.float64).get().sum(), table.T.shape)
