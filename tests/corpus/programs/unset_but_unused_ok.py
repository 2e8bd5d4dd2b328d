import numpy as np
import pycuda.autoinit
import pycuda.driver as cuda
from pycuda.compiler import SourceModule

module = SourceModule("""
struct Hit { int found; float distance; };
__device__ Hit probe(int i) { Hit hit; hit.found = i % 2; if (hit.found) hit.distance = i; return hit; }
__global__ void trace(float *out) { Hit hit = probe(threadIdx.x); out[threadIdx.x] = hit.found ? hit.distance : -1; }
__global__ void spare_lanes(float *out, const float *in, int n) {
    __shared__ float s[32];
    float v;
    if (threadIdx.x < n) v = in[threadIdx.x];
    if (threadIdx.x < n) s[threadIdx.x] = v;
    __syncthreads();
    if (threadIdx.x < n) out[threadIdx.x] = s[n - 1 - threadIdx.x];
}
__global__ void leave_first(float *a, int n) {
    __shared__ float s[32];
    if (threadIdx.x >= n) return;
    s[threadIdx.x] = a[threadIdx.x];
    __syncthreads();
    a[threadIdx.x] = s[(threadIdx.x + 1) % n];
}
__global__ void same_setting(float *a) {
    __shared__ float gain;
    gain = 3;
    __syncthreads();
    a[threadIdx.x] *= gain;
}
__global__ void exchange_into_fresh(int *slots) { atomicExch(&slots[threadIdx.x], threadIdx.x); }
""")
out, slots = np.empty(20, np.float32), np.empty(4, np.int32)
module.get_function("trace")(cuda.Out(out), block=(20, 1, 1))
module.get_function("spare_lanes")(cuda.Out(out), cuda.In(out.copy()), np.int32(20), block=(32, 1, 1))
module.get_function("leave_first")(cuda.InOut(out), np.int32(20), block=(32, 1, 1))
module.get_function("same_setting")(cuda.InOut(out), block=(20, 1, 1))
module.get_function("exchange_into_fresh")(cuda.Out(slots), block=(4, 1, 1))
print(out, slots)
