"""Kernels whose lanes part ways, for Nsight Compute to count. See tools/record_counters.py."""

import numpy as np
import pycuda.autoinit
import pycuda.driver as cuda
from pycuda.compiler import SourceModule

BODIES = {
    "odd_and_even": "if (t % 2) out[i] = in[i]; else out[i + 4096] = 2 * in[i + 4096] + in[3 * i];",
    "taking_turns": "for (int k = 0; k < n; k++) if ((t + k) % 4 == 0) out[k * 128 + i] = in[k * 128 + i];",
    "one_lane_a_turn": "for (int k = 0; k < 32; k++) if (t % 32 == k) out[i] = in[i + k];",
    "late_starters": "for (int k = 0; k < n; k++) { if (k < t % 8) continue; out[k * 128 + i] = in[k * 128 + i]; }",
    "by_the_data": "for (int k = 0; k < n; k++) if (in[k * 128 + i] > 0.5f) out[k * 128 + i] = k;",
    "early_leavers": "for (int k = 0; k < n; k++) { if (in[k * 128 + i] > 0.8f) break; out[k * 128 + i] = k; }",
    "skipping_while": "int k = 0; while (k++ < n) { if (in[k * 128 + i] < 0.5f) continue; out[k * 128 + i] = k; }",
    "uneven_rows": """for (int row = 0; row < n / 4; row++) {
        _Pragma("unroll 1") for (int k = 0; k < (t + row) % 5; k++)
            out[(row * 5 + k) * 128 + i] = in[k * 128 + i]; }""",
    "uneven_unrolled": "for (int k = 0; k < t % 11; k++) out[k * 128 + i] = in[k * 128 + i];",
    "in_a_function": "for (int k = 0; k < n; k++) if ((t + k) % 3 == 0) move(out, in, k * 128 + i);",
    "interleaved_sum": """s[t] = in[i]; __syncthreads();
        for (int d = 1; d < blockDim.x; d *= 2) { if (t % (2 * d) == 0) s[t] += s[t + d]; __syncthreads(); }
        if (t == 0) out[blockIdx.x] = s[0];""",
    "strided_sum": """s[t] = in[i]; __syncthreads();
        for (int d = 1; d < blockDim.x; d *= 2) { if (2 * d * t < blockDim.x) s[2 * d * t] += s[2 * d * t + d];
            __syncthreads(); }
        if (t == 0) out[blockIdx.x] = s[0];""",
    "shared_turns": """s[t] = 0; s[t + 64] = 0; __syncthreads();
        for (int k = 0; k < n; k++) if ((t + k) % 2) s[2 * t] += in[k]; __syncthreads(); out[i] = s[t];""",
}
START = "(float *out, const float *in, int n) { int t = threadIdx.x, i = blockIdx.x * 64 + t;"
module = SourceModule(
    "__shared__ float s[128];\n"
    "__device__ __noinline__ void move(float *out, const float *in, int at) { out[at] = in[at]; }\n"
    + "\n".join(f"__global__ void {name}{START}\n{body} }}" for name, body in BODIES.items())
)
values = cuda.to_device((np.arange(8192) ** 2 % 1009 / 1009).astype(np.float32))
for name in BODIES:
    results = cuda.to_device(np.zeros(8192, np.float32))
    module.get_function(name)(results, values, np.int32(16), block=(64, 1, 1), grid=(2, 1))
pycuda.autoinit.context.synchronize()
