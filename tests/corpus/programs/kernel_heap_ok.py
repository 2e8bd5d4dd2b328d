import numpy as np
import pycuda.autoinit
import pycuda.driver as cuda
from pycuda.compiler import SourceModule

module = SourceModule("""
__device__ int *rows[4];
__device__ int used;
struct Cell { int value; Cell *next; __device__ Cell(int v, Cell *n) : value(v), next(n) {} __device__ ~Cell() { atomicAdd(&used, 1); } };
__global__ void make(int n) {
    __shared__ int *row;
    if (threadIdx.x == 0) { row = rows[blockIdx.x] = (int *)malloc(n * sizeof(int)); memset(row, 0, n * sizeof(int)); }
    __syncthreads();
    if (row == NULL) return;
    row[threadIdx.x] += blockIdx.x * threadIdx.x;
}
__global__ void drain(int *out, int n) { memcpy(out + n * threadIdx.x, rows[threadIdx.x], n * sizeof(int)); free(rows[threadIdx.x]); }
__global__ void lists(int *out) {
    Cell *head = nullptr;
    for (int i = 0; i <= threadIdx.x; i++) head = new Cell(i, head);
    float *scratch = new float[2]();
    while (head) { Cell *next = head->next; scratch[1] += head->value; delete head; head = next; }
    out[threadIdx.x] = scratch[1];
    delete[] scratch;
    free(NULL);
}
""")
out = np.empty((4, 5), np.int32)
module.get_function("make")(np.int32(5), block=(5, 1, 1), grid=(4, 1))
module.get_function("drain")(cuda.Out(out), np.int32(5), block=(4, 1, 1))
print(out)
module.get_function("lists")(cuda.Out(out), block=(20, 1, 1))
print(out, cuda.from_device(module.get_global("used")[0], 1, np.int32))
