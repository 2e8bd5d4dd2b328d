"""Working programs for `practice()` that use Thrust, cuRAND and cuBLAS, as in lesson 24."""

import numpy as np

from checker.course.hunts import Program
from checker.exercises import Edit, distinct

PROGRAMS = [
    Program(
        lesson=24,
        name="sorted_totals",
        prompt="`sorted_totals` sorts `n` ints, and puts their running totals into `out`, with Thrust.",
        text="""#include <thrust/device_vector.h>
#include <thrust/scan.h>
#include <thrust/sort.h>

void sorted_totals(int *out, const int *in, int n) {
    thrust::device_vector<int> values(in, in + n), totals;
    int *raw = thrust::raw_pointer_cast(values.data());
    totals.resize(n);
    thrust::sort(thrust::device, raw, raw + n);
    thrust::inclusive_scan(values.begin(), values.end(), totals.begin(), thrust::plus<int>());
    thrust::copy(totals.begin(), totals.end(), out);
}
""",
        cases=lambda rng: [{"values": distinct(rng, n, np.int32)} for n in (5, 45)],
        call="int *out = (int *)calloc(values_count, 4); sorted_totals(out, values, values_count); "
        "RESULT(out, values_count);",
        reference=lambda values: np.sort(values).cumsum(),
        result_from="device",
        slips=[
            Edit("thrust::device, raw", "raw"),
            Edit("thrust::raw_pointer_cast(values.data())", "(int *)in"),
            Edit("totals.resize(n)", "totals.reserve(n)"),
            Edit("totals.resize(n)", "totals.resize(n), values.reserve(2 * n)"),
            Edit("thrust::plus", "thrust::minus"),
        ],
    ),
    Program(
        lesson=24,
        name="tickets",
        prompt="`tickets` fills `out` with `2 * n` random numbers from cuRAND, in two launches. The result that is "
        "checked is how many of them are different, which should be all.",
        text="""#include <curand_kernel.h>

__global__ void seed_all(curandState *states) {
    int i = threadIdx.x;
    curand_init(99, i, 0, &states[i]);
}

__global__ void draw_one(unsigned *numbers, curandState *states) {
    int i = threadIdx.x;
    curandState state = states[i];
    numbers[i] = curand(&state);
    states[i] = state;
}

void tickets(unsigned *out, int n) {
    curandState *d_states;
    unsigned *d_numbers;
    cudaMalloc(&d_states, n * sizeof(curandState));
    cudaMalloc(&d_numbers, 2 * n * sizeof(unsigned));
    seed_all<<<1, n>>>(d_states);
    for (int half = 0; half < 2; half++) draw_one<<<1, n>>>(d_numbers + half * n, d_states);
    cudaMemcpy(out, d_numbers, 2 * n * sizeof(unsigned), cudaMemcpyDeviceToHost);
    cudaFree(d_states);
    cudaFree(d_numbers);
}
""",
        cases=lambda rng: [{"n": n} for n in (3, 40)],
        call="""
            unsigned *out = (unsigned *)calloc(2 * n, 4);
            tickets(out, n);
            int different = 0;
            for (int i = 0; i < 2 * n; i++) {
                int j = 0;
                while (out[j] != out[i]) j++;
                different += j == i;
            }
            RESULT(different);
        """,
        reference=lambda n: 2 * n,
        result_from=None,
        slips=[
            Edit("states[i] = state;", ""),
            Edit("(99, i, 0,", "(99, 0, 0,"),
            Edit("seed_all<<<1, n>>>(d_states);", "cudaMemset(d_states, 0, n * sizeof(curandState));"),
            Edit("curand(&state)", "curand(states)"),
        ],
    ),
    Program(
        lesson=24,
        name="mixed_rows",
        prompt="`mixed_rows` adds up the rows of a row-major matrix, each times its own weight, with cuBLAS.",
        options='-c "-lcublas"',
        text="""#include <cublas_v2.h>

void mixed_rows(float *out, const float *cells, const float *weights, int rows, int columns) {
    float *d_out, *d_cells, *d_weights;
    float alpha = 1, beta = 0;
    cudaMalloc(&d_out, columns * sizeof(float));
    cudaMalloc(&d_cells, rows * columns * sizeof(float));
    cudaMalloc(&d_weights, rows * sizeof(float));
    cudaMemcpy(d_cells, cells, rows * columns * sizeof(float), cudaMemcpyHostToDevice);
    cudaMemcpy(d_weights, weights, rows * sizeof(float), cudaMemcpyHostToDevice);
    cublasHandle_t handle;
    cublasCreate(&handle);
    cublasSgemv(handle, CUBLAS_OP_N, columns, rows, &alpha, d_cells, columns, d_weights, 1, &beta, d_out, 1);
    cudaMemcpy(out, d_out, columns * sizeof(float), cudaMemcpyDeviceToHost);
    cublasDestroy(handle);
    cudaFree(d_out), cudaFree(d_cells), cudaFree(d_weights);
}
""",
        cases=lambda rng: [
            {"cells": distinct(rng, (y, x)), "weights": distinct(rng, y), "columns": x} for y, x in ((3, 10), (12, 9))
        ],
        call="float *out = (float *)calloc(columns, 4); mixed_rows(out, cells, weights, weights_count, columns); "
        "RESULT(out, columns);",
        reference=lambda cells, weights, columns: weights @ cells,
        result_from="device",
        slips=[
            Edit("d_cells, columns,", "d_cells, rows,"),
            Edit("d_cells, columns,", "d_cells, columns * sizeof(float),"),
            Edit("d_weights, 1,", "weights, 1,"),
            Edit("beta = 0", "beta = 1"),
        ],
    ),
]
