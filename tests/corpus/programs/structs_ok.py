import numpy as np
import pycuda.autoinit
import pycuda.driver as cuda
from pycuda import gpuarray
from pycuda.compiler import SourceModule

module = SourceModule("""
struct Body { char tag; double mass; short id; float at[3]; };
typedef struct { int w, h; float *cells; } Grid;
struct __align__(8) Pair { int key; float value; };
union Word { float f; unsigned u; unsigned char b[4]; };
struct Flags { unsigned low : 3, high : 5; };
enum Mode { KEEP, FLIP = 5 };
__global__ void make(Body *out) {
    Body b;
    b.tag = 'a' + threadIdx.x; b.mass = 1.5 * threadIdx.x; b.id = threadIdx.x;
    for (int k = 0; k < 3; k++) b.at[k] = k;
    out[threadIdx.x] = b;
}
__global__ void heavier(Body *b, Pair by) { b[threadIdx.x].mass += by.key * by.value; }
__global__ void by_value(Grid g) { g.cells[threadIdx.y * g.w + threadIdx.x] += g.h; }
__global__ void by_pointer(Grid *g) { g->cells[threadIdx.x] *= 2; }
__device__ Pair smaller(Pair a, const Pair &b) { return a.value < b.value ? a : b; }
__global__ void least(Pair *out, const float *in) {
    __shared__ Pair s[8];
    s[threadIdx.x] = Pair{(int)threadIdx.x, in[threadIdx.x]};
    for (int d = 4; d; d /= 2) { __syncthreads(); if (threadIdx.x < d) s[threadIdx.x] = smaller(s[threadIdx.x], s[threadIdx.x + d]); }
    if (threadIdx.x == 0) *out = s[0];
}
__global__ void bits(unsigned *out, Mode mode) {
    Word w; w.f = 1.0f;
    Flags f; f.low = 5; f.high = 17;
    switch (mode) { case FLIP: out[0] = w.b[3]; break; default: out[0] = w.u; }
    out[1] = f.low + f.high; out[2] = sizeof(Body);
}
struct Node { int value; Node *next; };
__global__ void link(Node *nodes, int n) { int i = threadIdx.x; nodes[i].value = i * i; nodes[i].next = i + 1 < n ? nodes + i + 1 : NULL; }
__global__ void walk(int *sum, const Node *node) { for (*sum = 0; node; node = node->next) *sum += node->value; }
""")
body = np.dtype([("tag", "S1"), ("mass", "f8"), ("id", "i2"), ("at", "f4", 3)], align=True)
pair = np.dtype([("key", "i4"), ("value", "f4")])
bodies = np.empty(3, body)
module.get_function("make")(cuda.Out(bodies), block=(3, 1, 1))
module.get_function("heavier")(cuda.InOut(bodies), np.array([(2, 0.25)], pair)[0], block=(3, 1, 1))
print(bodies)
cells = gpuarray.to_gpu(np.arange(8, dtype=np.float32)[::-1].copy())
grid = np.array([(4, 2, cells.ptr)], [("w", "i4"), ("h", "i4"), ("cells", "u8")])
module.get_function("by_value")(grid[0], block=(4, 2, 1))
on_device = cuda.mem_alloc(16)
cuda.memcpy_htod(on_device, np.int32([4, 2]))
cuda.memcpy_htod(int(on_device) + 8, np.uintp(cells.ptr))
module.get_function("by_pointer")(on_device, block=(8, 1, 1))
best, words, total = np.empty(1, pair), np.empty(3, np.uint32), np.empty(1, np.int32)
module.get_function("least")(cuda.Out(best), cells, block=(8, 1, 1))
module.get_function("bits")(cuda.Out(words), np.int32(5), block=(1, 1, 1))
nodes = cuda.mem_alloc(16 * 5)
module.get_function("link")(nodes, np.int32(5), block=(5, 1, 1))
module.get_function("walk")(cuda.Out(total), nodes, block=(1, 1, 1))
print(cells.get(), best, words, total)
