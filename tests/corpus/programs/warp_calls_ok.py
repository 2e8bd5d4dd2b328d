import numpy as np
import pycuda.autoinit
import pycuda.driver as cuda
from pycuda.compiler import SourceModule

module = SourceModule("""
__global__ void calls(int *out) {
    int t = threadIdx.x, v = 100 + t, agree;
    int results[] = {
        __shfl_sync(~0u, v, 3), __shfl_sync(~0u, v, t + 1, 8), __shfl_sync(~0u, v, -1), __shfl_up_sync(~0u, v, 2, 16),
        __shfl_down_sync(~0u, v, 5), __shfl_xor_sync(~0u, v, 9, 8), (int)__shfl_down_sync(~0u, v * 0.5, 1),
        (int)__ballot_sync(~0u, t % 3 == 0), __all_sync(~0u, t < 31), __any_sync(~0u, t == 31), (int)__activemask(),
        (int)__match_any_sync(~0u, t / 4), (int)__match_all_sync(~0u, 7, &agree), __syncthreads_count(t % 2),
        __syncthreads_and(t < 40), __reduce_add_sync(~0u, v), __reduce_min_sync(~0u, -v), (int)__reduce_or_sync(~0u, 1u << t % 5),
    };
    for (int k = 0; k < 18; k++) out[k * 32 + t] = results[k];
}
__global__ void atomics(int *a, unsigned *u, unsigned long long *w, double *d) {
    int t = threadIdx.x;
    atomicSub(a, t); atomicMin(a + 1, -t); atomicMax(a + 2, t); atomicExch(a + 3, 7); atomicXor(a + 4, t * t);
    atomicInc(u, 9); atomicDec(u + 1, 9); atomicOr(u + 2, 1u << t % 7); atomicAnd(u + 3, ~(1u << t % 5));
    atomicAdd(w, 1ull << 40); atomicAdd_block(d, 0.25);
}
""")
out = np.empty((18, 32), np.int32)
module.get_function("calls")(cuda.Out(out), block=(32, 1, 1))
print(out[:, [0, 1, 7, 8, 17, 30, 31]].tolist())
totals = np.zeros(5, np.int32), np.uint32([0, 0, 0, 255]), np.zeros(1, np.uint64), np.zeros(1)
module.get_function("atomics")(*map(cuda.InOut, totals), block=(47, 1, 1))
print(*totals)
