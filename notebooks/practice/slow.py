"""Fast programs for `practice()`. Each slip leaves the result right, and makes the program slow."""

from collections.abc import Callable
from typing import Any

import numpy as np

from checker.course.hunts import Program
from checker.exercises import Case, Edit, time_within

LARGE = 2**18


def is_large(values: Any, *others: object) -> bool:
    return bool(values.size == LARGE)


def floats(*shapes: int | tuple[int, int]) -> Callable[[np.random.Generator], list[Case]]:
    return lambda rng: [{"values": 1 + rng.random(shape, np.float32)} for shape in shapes]


def after_cooling(heat: Any, steps: int) -> Any:
    for _ in range(steps):
        heat = heat - 0.001 * heat * heat
    return heat


KERNELS, EVERYTHING = time_within(1.5, when=is_large), time_within(1.5, of="all", when=is_large)

PROGRAMS = [
    Program(
        lesson=22,
        name="softened",
        prompt="`softened(values)` returns `x / (1 + x)` for each element of a float32 array.",
        text='''
soften_kernel = SourceModule("""
__global__ void soften(float *data, int n) {
    int step = gridDim.x * blockDim.x;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += step) data[i] /= 1.0f + data[i];
}
""").get_function("soften")


def softened(values):
    data = values.copy()
    threads = 256
    blocks = (data.size + threads - 1) // threads
    soften_kernel(cuda.InOut(data), np.int32(data.size), block=(threads, 1, 1), grid=(blocks, 1))
    return data
''',
        cases=floats(45, LARGE),
        reference=lambda values: values / (1 + values),
        speed_rule=KERNELS,
        slips=[
            Edit("threads = 256", "threads = 8"),
            Edit("threads = 256", "threads = 32"),
            Edit("(data.size + threads - 1) // threads", "min((data.size + threads - 1) // threads, 8)"),
        ],
    ),
    Program(
        lesson=22,
        name="lower_half",
        prompt="`lower_half(values)` doubles a float32 matrix, and sets each element above its diagonal to 0.",
        text='''
lower_kernel = SourceModule("""
__global__ void keep_lower(float *out, const float *in, int rows, int columns) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= rows * columns) return;
    int r = i / columns, c = i % columns;
    out[r * columns + c] = c <= r ? 2 * in[r * columns + c] : 0;
}
""").get_function("keep_lower")


def lower_half(values):
    out = np.empty_like(values)
    rows, columns = map(np.int32, values.shape)
    threads = 256
    grid = (values.size // threads + 1, 1)
    lower_kernel(cuda.Out(out), cuda.In(values), rows, columns, block=(threads, 1, 1), grid=grid)
    return out
''',
        cases=floats((7, 5), (1024, 256)),
        reference=lambda values: 2 * np.tril(values),
        speed_rule=KERNELS,
        slips=[Edit("r = i / columns, c = i % columns", "r = i % rows, c = i / rows"), Edit("= 256", "= 10")],
    ),
    Program(
        lesson=22,
        name="quarter_turn",
        prompt="`quarter_turn(values)` turns a float32 picture to the left. Its sides are multiples of 32.",
        text='''
turn_kernel = SourceModule("""
__global__ void turn(float *out, const float *in, int height, int width) {
    __shared__ float patch[32][33];
    int x0 = 32 * blockIdx.x, y0 = 32 * blockIdx.y, t = threadIdx.x;
    for (int k = threadIdx.y; k < 32; k += blockDim.y) patch[k][t] = in[(y0 + k) * width + x0 + t];
    __syncthreads();
    for (int k = threadIdx.y; k < 32; k += blockDim.y) out[(width - 1 - x0 - k) * height + y0 + t] = patch[t][k];
}
""").get_function("turn")


def quarter_turn(values):
    height, width = values.shape
    out = np.empty((width, height), np.float32)
    sizes = np.int32(height), np.int32(width)
    turn_kernel(cuda.Out(out), cuda.In(values), *sizes, block=(32, 16, 1), grid=(width // 32, height // 32))
    return out
''',
        cases=floats((32, 64), (1024, 256)),
        reference=np.rot90,
        speed_rule=KERNELS,
        slips=[Edit("[32][33]", "[32][32]"), Edit("[32][33]", "[32][64]")],
    ),
    Program(
        lesson=22,
        name="cooled",
        prompt="`cooled(values)` takes 8 rows of float32 temperatures. Row 0 cools for 400 steps, and the rest for 4.",
        text='''
cool_kernel = SourceModule("""
__global__ void cool(float *heat, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= 8 * n) return;
    int row = i / n, column = i % n;
    float x = heat[row * n + column];
    for (int steps = row == 0 ? 400 : 4; steps > 0; steps--) x -= 0.001f * x * x;
    heat[row * n + column] = x;
}
""").get_function("cool")


def cooled(values):
    heat = values.copy()
    cool_kernel(cuda.InOut(heat), np.int32(heat.shape[1]), block=(128, 1, 1), grid=(heat.size // 128 + 1, 1))
    return heat
''',
        cases=floats((8, 5), (8, LARGE // 8)),
        reference=lambda values: np.concatenate([after_cooling(values[:1], 400), after_cooling(values[1:], 4)]),
        speed_rule=KERNELS,
        slips=[Edit("row = i / n, column = i % n", "row = i % 8, column = i / 8")],
    ),
    Program(
        lesson=22,
        name="cube_roots",
        prompt="`cube_roots(values)` returns the cube root of each float32 value. It can work in pieces.",
        text='''
root_kernel = SourceModule("""
__global__ void root(float *data, int first, int end) {
    int i = first + blockIdx.x * blockDim.x + threadIdx.x;
    if (i < end) data[i] = cbrtf(data[i]);
}
""").get_function("root")


def cube_roots(values):
    n = values.size
    d_data = cuda.mem_alloc(values.nbytes)
    per_copy = 2**20
    for first in range(0, n, per_copy):
        cuda.memcpy_htod(int(d_data) + 4 * first, values[first : first + per_copy])
    per_launch = 2**20
    for first in range(0, n, per_launch):
        end = min(first + per_launch, n)
        root_kernel(d_data, np.int32(first), np.int32(end), block=(256, 1, 1), grid=((end - first) // 256 + 1, 1))
    return cuda.from_device_like(d_data, values)
''',
        cases=floats(45, LARGE),
        reference=np.cbrt,
        speed_rule=EVERYTHING,
        slips=[Edit("per_copy = 2**20", "per_copy = 2**10"), Edit("per_launch = 2**20", "per_launch = 2**10")],
    ),
    Program(
        lesson=23,
        name="in_colour",
        prompt="`in_colour(codes, palette)` returns `palette[code]` for each int32 code. The palette has 256 floats.",
        text='''
palette_module = SourceModule("""
__device__ float palette[256];

__global__ void look_up(float *out, const int *codes, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) out[i] = palette[codes[i]];
}
""")


def in_colour(codes, palette):
    cuda.memcpy_htod(palette_module.get_global("palette")[0], palette)
    out, grid = np.empty(codes.size, np.float32), (codes.size // 256 + 1, 1)
    look_up = palette_module.get_function("look_up")
    look_up(cuda.Out(out), cuda.In(codes), np.int32(codes.size), block=(256, 1, 1), grid=grid)
    return out
''',
        cases=lambda rng: [
            {"codes": rng.integers(0, 256, n, np.int32), "palette": rng.random(256, np.float32)} for n in (45, LARGE)
        ],
        reference=lambda codes, palette: palette[codes],
        speed_rule=KERNELS,
        slips=[Edit("__device__", "__constant__")],
    ),
    Program(
        lesson=23,
        name="energy",
        prompt="`energy` returns the sum of the squares of `n` floats.",
        text="""
__global__ void add_squares(float *total, const float *a, int n) {
    const int group = 32;
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float v = 0;
    for (int k = 4 * i; k < min(4 * i + 4, n); k++) v += a[k] * a[k];
    for (int gap = group / 2; gap > 0; gap /= 2) v += __shfl_down_sync(0xffffffff, v, gap);
    if (threadIdx.x % group == 0) atomicAdd(total, v);
}

float energy(const float *a, int n) {
    float total, *d_total, *d_a;
    cudaMalloc(&d_total, sizeof total);
    cudaMalloc(&d_a, n * sizeof(float));
    cudaMemset(d_total, 0, sizeof total);
    cudaMemcpy(d_a, a, n * sizeof(float), cudaMemcpyHostToDevice);
    add_squares<<<n / 1024 + 1, 256>>>(d_total, d_a, n);
    cudaMemcpy(&total, d_total, sizeof total, cudaMemcpyDeviceToHost);
    cudaFree(d_total);
    cudaFree(d_a);
    return total;
}
""",
        # Small whole numbers, so that the sum is exact in any order.
        cases=lambda rng: [{"values": rng.integers(1, 8, n).astype(np.float32)} for n in (45, LARGE)],
        call="RESULT(energy(values, values_count));",
        reference=lambda values: np.sum(values**2, dtype=np.float64),
        speed_rule=KERNELS,
        slips=[Edit("group = 32", "group = 1"), Edit("group = 32", "group = 4")],
    ),
]
