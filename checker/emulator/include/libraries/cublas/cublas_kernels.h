// What cuBLAS's kernels share. A matrix comes as its first element and two steps: down a column, and along a row.
// The macros A, B and C give the matrices the names that they have in the call.
#pragma once

// A factor comes as a number, or in the device's pointer mode as an address.
#define FACTOR(name) double name##_given, const T *name
#define VALUE(name) (name ? *name : (T)name##_given)
#define MATRIX(Element, name, steps) Element *name, long steps##_down, long steps##_along
#define THREAD (blockIdx.x * (long)blockDim.x + threadIdx.x)

// Which triangle of a matrix is stored, as `cublasFillMode_t` has it.
enum { LOWER, UPPER, WHOLE };
#define IS_STORED(half, row, column) (half == WHOLE || (half == UPPER ? row <= column : row >= column))
