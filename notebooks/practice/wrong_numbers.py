"""Working programs for `practice()` whose slips give wrong numbers, as in lesson 21."""

import numpy as np

from checker.course.hunts import Program
from checker.exercises import Case, Edit, distinct


def large_ints(rng: np.random.Generator) -> list[Case]:
    return [{"values": 100_000_000 + distinct(rng, n, np.int32)} for n in (5, 45, 1100)]


PROGRAMS = [
    Program(
        lesson=21,
        name="faded_in",
        prompt="`faded_in(sound)` multiplies sample `i` of `n` float32 samples by the fraction `(i + 1) / n`.",
        text='''
fade_kernel = SourceModule("""
__global__ void fade(float *sound, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    float share = (float)(i + 1) / n;
    sound[i] *= share;
}
""").get_function("fade")


def faded_in(sound):
    data = sound.copy()
    fade_kernel(cuda.InOut(data), np.int32(data.size), block=(64, 1, 1), grid=(data.size // 64 + 1, 1))
    return data
''',
        cases=lambda rng: [{"sound": distinct(rng, n)} for n in (5, 45, 1100)],
        reference=lambda sound: sound * np.arange(1, sound.size + 1) / sound.size,
        slips=[
            Edit("(float)(i + 1) / n", "(float)((i + 1) / n)"),
            Edit("(float)(i + 1) / n", "1 / n * (i + 1.0f)"),
            Edit("float share", "int share"),
        ],
    ),
    Program(
        lesson=21,
        name="with_tax",
        prompt="`with_tax(values)` adds 19% to each int32 price, of up to a billion cents, and rounds down.",
        text='''
tax_kernel = SourceModule("""
__global__ void add_tax(int *prices, int percent) {
    long long price = prices[blockIdx.x];
    long long hundredths = price * (100 + percent);
    prices[blockIdx.x] = (int)(hundredths / 100);
}
""").get_function("add_tax")


def with_tax(values):
    prices = values.copy()
    tax_kernel(cuda.InOut(prices), np.int32(19), block=(1, 1, 1), grid=(prices.size, 1))
    return prices
''',
        cases=large_ints,
        reference=lambda values: values.astype(np.int64) * 119 // 100,
        slips=[
            Edit("long long price", "int price"),
            Edit("price * (100", "(int)price * (100"),
            Edit("(int)(hundredths / 100)", "(int)hundredths / 100"),
            Edit("long long price", "float price"),
        ],
    ),
    Program(
        lesson=21,
        name="squared_error",
        prompt="`squared_error(got, wanted)` adds up the squares of the differences between two float32 arrays.",
        text="""from pycuda import gpuarray
from pycuda.reduction import ReductionKernel

error_kernel = ReductionKernel(
    np.float32,
    neutral="0",
    reduce_expr="a + b",
    map_expr="(x[i] - y[i]) * (x[i] - y[i])",
    arguments="const float *x, const float *y",
)


def squared_error(got, wanted):
    return float(error_kernel(gpuarray.to_gpu(got), gpuarray.to_gpu(wanted)).get())
""",
        cases=lambda rng: [{"got": distinct(rng, n), "wanted": distinct(rng, n)} for n in (5, 45, 200)],
        reference=lambda got, wanted: np.sum((got - wanted) ** 2, dtype=np.float64),
        slips=[
            Edit('"a + b"', '"(a + b) / 2"'),
            Edit('"a + b"', '"b - a"'),
            Edit('"a + b"', '"a + sqrtf(b)"'),
            Edit('"0"', '"1000"'),
        ],
    ),
    Program(
        lesson=21,
        name="mean_of",
        prompt="`mean_of` returns the mean of `n` large ints, rounded down. The kernel makes four partial sums.",
        text="""
__global__ void add_to_parts(unsigned long long *parts, const int *values) {
    atomicAdd(&parts[blockIdx.x % 4], values[blockIdx.x]);
}

int mean_of(const int *values, int n) {
    unsigned long long *d_parts;
    unsigned long long parts[4] = {0};
    int *d_values;
    cudaMalloc(&d_parts, sizeof parts);
    cudaMalloc(&d_values, n * sizeof(int));
    cudaMemcpy(d_parts, parts, sizeof parts, cudaMemcpyHostToDevice);
    cudaMemcpy(d_values, values, n * sizeof(int), cudaMemcpyHostToDevice);
    add_to_parts<<<n, 1>>>(d_parts, d_values);
    cudaMemcpy(parts, d_parts, sizeof parts, cudaMemcpyDeviceToHost);
    cudaFree(d_parts);
    cudaFree(d_values);
    long long total = 0;
    for (int k = 0; k < 4; k++) total += (long long)parts[k];
    return total / n;
}
""",
        cases=large_ints,
        call="RESULT(mean_of(values, values_count));",
        reference=lambda values: values.sum(dtype=np.int64) // values.size,
        slips=[
            Edit("parts[4] = {0}", "parts[4]"),
            Edit("long long total = 0", "long long total"),
            Edit("total / n", "(int)total / n"),
            Edit("total += (long long)parts[k]", "total = (int)total + (int)parts[k]"),
        ],
    ),
]
