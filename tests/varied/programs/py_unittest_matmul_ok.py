import io
import unittest

import numpy as np
import pycuda.autoinit
from pycuda import compiler, gpuarray

TILE = 8
SOURCE = f"""
__global__ void gemm(int M, int N, int K, const float *A, const float *B, float *C) {{
    __shared__ float a[{TILE}][{TILE}], b[{TILE}][{TILE} + 1];
    const uint tx = threadIdx.x, ty = threadIdx.y, row = blockIdx.y * {TILE} + ty, col = blockIdx.x * {TILE} + tx;
    float sum = 0;
    for (int k0 = 0; k0 < K; k0 += {TILE}) {{
        a[ty][tx] = row < M && k0 + tx < K ? A[row * K + k0 + tx] : 0.f;
        b[ty][tx] = col < N && k0 + ty < K ? B[(k0 + ty) * N + col] : 0.f;
        __syncthreads();
        for (int k = 0; k < {TILE}; k++) sum = fmaf(a[ty][k], b[k][tx], sum);
        __syncthreads();
    }}
    if (row < M && col < N) C[row * N + col] = sum;
}}"""


class Gemm(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.module = compiler.SourceModule(SOURCE)

    def test_shapes(self):
        rng = np.random.RandomState(0)
        for m, n, k in [(1, 1, 1), (8, 8, 8), (13, 21, 10)]:
            with self.subTest(m=m, n=n, k=k):
                a, b = rng.randint(-5, 5, (m, k)).astype("f4"), rng.randint(-5, 5, (k, n)).astype("f4")
                c = gpuarray.empty((m, n), "f4")
                grid = ((n + TILE - 1) // TILE, (m + TILE - 1) // TILE)
                self.module.get_function("gemm")(
                    *np.int32([m, n, k]), gpuarray.to_gpu(a), gpuarray.to_gpu(b), c, block=(TILE, TILE, 1), grid=grid
                )
                np.testing.assert_array_equal(c.get(), a @ b)


result = unittest.TextTestRunner(stream=io.StringIO()).run(unittest.defaultTestLoader.loadTestsFromTestCase(Gemm))
print(result.testsRun, result.wasSuccessful())
assert result.wasSuccessful()
