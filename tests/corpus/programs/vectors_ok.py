import numpy as np
import pycuda.autoinit
import pycuda.driver as cuda
from pycuda.compiler import SourceModule

module = SourceModule("""
__device__ float3 pull(float4 a, float4 b, float3 sum) {
    float3 r = {b.x - a.x, b.y - a.y, b.z - a.z};
    float inverse = rsqrtf(r.x * r.x + r.y * r.y + r.z * r.z + 0.5f), s = b.w * inverse * inverse * inverse;
    return make_float3(sum.x + r.x * s, sum.y + r.y * s, sum.z + r.z * s);
}
__global__ void forces(float4 *out, const float4 *bodies, int n) {
    extern __shared__ float4 tile[];
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float3 sum = {0, 0, 0};
    for (int first = 0; first < n; first += blockDim.x) {
        tile[threadIdx.x] = bodies[first + threadIdx.x];
        __syncthreads();
        for (int j = 0; j < blockDim.x; j++) sum = pull(bodies[i], tile[j], sum);
        __syncthreads();
    }
    out[i] = make_float4(sum.x, sum.y, sum.z, 0);
}
__global__ void wide_copy(float *out, const float *in, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n / 4) reinterpret_cast<float4 *>(out)[i] = reinterpret_cast<const float4 *>(in)[i];
    if (i < n % 4) out[n - 1 - i] = in[n - 1 - i];
}
__global__ void grey(unsigned char *out, const uchar3 *rgb) { uchar3 p = rgb[threadIdx.x]; out[threadIdx.x] = (p.x + 2 * p.y + p.z) / 4; }
__global__ void square(float2 *z) { float2 v = z[threadIdx.x]; z[threadIdx.x] = make_float2(v.x * v.x - v.y * v.y, 2 * v.x * v.y); }
__global__ void byte_copy(char *out, const void *in) { out[threadIdx.x] = ((const char *)in)[threadIdx.x]; }
__global__ void two_arrays(double *out) {
    extern __shared__ unsigned char raw[];
    double *wide = (double *)raw;
    short *narrow = (short *)&wide[blockDim.x];
    wide[threadIdx.x] = threadIdx.x * 0.5; narrow[threadIdx.x] = threadIdx.x;
    __syncthreads();
    out[threadIdx.x] = wide[3 - threadIdx.x] + narrow[(threadIdx.x + 1) % 4];
}
__global__ void float_bits(float *a) { ((unsigned *)a)[threadIdx.x] ^= 0x80000000u; }
""")
bodies = (np.arange(128, dtype=np.float32) % 11).reshape(32, 4)
out, copy = np.empty_like(bodies), np.empty(18, np.float32)
module.get_function("forces")(cuda.Out(out), cuda.In(bodies), np.int32(32), block=(16, 1, 1), grid=(2, 1), shared=256)
module.get_function("wide_copy")(cuda.Out(copy), cuda.In(bodies.ravel()[:18]), np.int32(18), block=(4, 1, 1))
print(out[:2].round(2), copy)
levels, z, doubles = np.empty(4, np.uint8), np.complex64([1 + 2j, 3j]), np.empty(4)
module.get_function("grey")(cuda.Out(levels), cuda.In(np.arange(12, dtype=np.uint8)), block=(4, 1, 1))
module.get_function("square")(cuda.InOut(z), block=(2, 1, 1))
module.get_function("two_arrays")(cuda.Out(doubles), block=(4, 1, 1), shared=40)
module.get_function("byte_copy")(cuda.Out(copy), cuda.In(bodies[1:]), block=(72, 1, 1))
module.get_function("float_bits")(cuda.InOut(copy), block=(18, 1, 1))
print(levels, z, doubles, copy)
