import numpy as np
import pycuda.autoinit
import pycuda.driver as cuda
from pycuda.compiler import SourceModule

from checker.pointers import free, malloc

total = SourceModule("""
__global__ void total(float *sums, float **rows, const int *lengths) {
    float sum = 0;
    for (int i = 0; i < lengths[threadIdx.x]; i++) sum += rows[threadIdx.x][i];
    sums[threadIdx.x] = sum;
}
""").get_function("total")
lengths = np.int32([3, 1, 200, 5])
rows = [malloc(4 * length, np.float32) for length in lengths]
for row, length in zip(rows, lengths):
    cuda.memcpy_htod(row, np.ones(length, np.float32))
table, sums = malloc(32, np.uintp), np.empty(4, np.float32)
for index, row in enumerate(rows):
    cuda.memcpy_htod(table + index, np.uintp(int(row)))
total(cuda.Out(sums), table, cuda.In(lengths), block=(4, 1, 1))
for address in cuda.from_device(table, 4, np.uintp):
    free(int(address))
free(table)
print(sums)
