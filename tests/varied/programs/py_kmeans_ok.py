import numpy as np
import pycuda.autoinit
import pycuda.gpuarray as gpuarray
from pycuda.compiler import SourceModule

K, N = 3, 300
mod = SourceModule("""
__global__ void assign(const int2 *p, const float2 *c, int *label, int *sums, int *changed, int n, int k) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    int best; float nearest = INFINITY;
    for (int j = 0; j < k; j++) {
        float d = hypotf(p[i].x - c[j].x, p[i].y - c[j].y);
        if (d < nearest) nearest = d, best = j;
    }
    if (label[i] != best) { label[i] = best; atomicOr(changed, 1); }
    atomicAdd(&sums[3 * best], p[i].x); atomicAdd(&sums[3 * best + 1], p[i].y); atomicAdd(&sums[3 * best + 2], 1);
}
__global__ void move(float2 *c, int *sums) {
    int *s = sums + 3 * threadIdx.x;
    if (s[2]) c[threadIdx.x] = make_float2((float)s[0] / s[2], (float)s[1] / s[2]);
    s[0] = s[1] = s[2] = 0;
}""")
rng = np.random.RandomState(4)
points = (np.array([[0, 0], [100, 10], [40, 90]])[np.arange(N) % K] + rng.randint(-9, 10, (N, 2))).astype(np.int32)
p, c = gpuarray.to_gpu(points), gpuarray.to_gpu(points[:K].astype(np.float32))
label, sums, changed = gpuarray.zeros(N, np.int32), gpuarray.zeros(3 * K, np.int32), gpuarray.zeros(1, np.int32)
for rounds in range(1, 20):
    changed.fill(np.int32(0))
    mod.get_function("assign")(p, c, label, sums, changed, np.int32(N), np.int32(K), block=(128, 1, 1), grid=(3, 1))
    mod.get_function("move")(c, sums, block=(K, 1, 1))
    if not changed.get()[0]:
        break
assert (label.get() == np.arange(N) % K).all()
print(rounds, ["%.2f" % v for v in c.get().ravel()])
