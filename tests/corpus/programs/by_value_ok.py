import numpy as np
import pycuda.driver as cuda
from pycuda import gpuarray, tools
from pycuda.compiler import SourceModule

vec = gpuarray.vec
spring = np.dtype([("stiffness", np.float64), ("rest", np.float32), ("turns", np.int16)], align=True)


@tools.context_dependent_memoize
def kernel(name):
    print("compiling", name)
    return SourceModule("""
    struct Spring { double stiffness; float rest; short turns; };
    __global__ void pull(float4 tint, Spring spring, float3 *points, int2 step, uchar4 mask) {
        float3 p = points[threadIdx.x];
        points[threadIdx.x] = make_float3(p.x + tint.w * step.y, spring.stiffness * spring.turns, mask.z - spring.rest);
    }
    """).get_function(name)


@tools.mark_cuda_test
def main():
    points = gpuarray.zeros(3, vec.float3)
    points[1] = vec.make_float3(1, y=2, z=3)
    tint, step, mask = vec.make_float4(0, 0, 0, 0.5), vec.make_int2(3, 4), vec.make_uchar4(1, 2, 200, 4)
    stiff = np.array((2.5, 0.25, 6), spring)
    kernel("pull")(tint, stiff, points, step, mask, block=(3, 1, 1))
    print(points.get())
    kernel("pull").prepare([vec.float4, spring, np.intp, vec.int2, vec.uchar4])
    kernel("pull").prepared_call((1, 1), (2, 1, 1), tint, stiff, points.ptr, step, mask)
    print(points.get()["x"], cuda.pagelocked_zeros(2, spring).dtype == spring)


main()
print([tools.dtype_to_ctype(it) for it in (np.int8, np.uint16, np.int32, np.uint32, np.int64, np.float32, vec.short3)])
print(vec.double2.itemsize, vec.long3.names, hasattr(vec, "double3"))
