from __future__ import print_function

import numpy as np
import pycuda.autoinit
import pycuda.driver as cuda
from pycuda.compiler import SourceModule

nx, ny, nz = 11, 9, 7
field = np.asfortranarray(np.random.RandomState(2).randint(0, 50, (nx, ny, nz)).astype(np.int32))
laplace = SourceModule("""
#define IDX(i, j, k) ((i) + n.x * ((j) + n.y * (k)))
__global__ void laplace(int *out, const int *u, int nx, int ny, int nz) {
    const int3 n = make_int3(nx, ny, nz);
    int i = blockIdx.x*blockDim.x + threadIdx.x, j = blockIdx.y*blockDim.y + threadIdx.y, k = blockIdx.z*blockDim.z + threadIdx.z;
    if (i < 1 || j < 1 || k < 1 || i > nx - 2 || j > ny - 2 || k > nz - 2) return;
    out[IDX(i,j,k)] = u[IDX(i-1,j,k)] + u[IDX(i+1,j,k)] + u[IDX(i,j-1,k)] + u[IDX(i,j+1,k)]
                    + u[IDX(i,j,k-1)] + u[IDX(i,j,k+1)] - 6 * u[IDX(i,j,k)];
}""").get_function("laplace")
out = np.zeros_like(field)
laplace(cuda.InOut(out), cuda.In(field), np.int32(nx), np.int32(ny), np.int32(nz), block=(4, 4, 4), grid=(3, 3, 2))
want = sum(np.roll(field, s, a) for s in (1, -1) for a in range(3)) - 6 * field
assert (out == np.pad(want[1:-1, 1:-1, 1:-1], 1)).all()
print(abs(out).sum())
