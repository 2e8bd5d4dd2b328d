#include "factor.h"

__device__ int times_factor(int value) { return value * FACTOR + OFFSET; }
