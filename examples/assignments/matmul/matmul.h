#pragma once

// c = a * b, where a is m by k and b is k by n. All three are in device memory.
void multiply(const float *a, const float *b, float *c, int m, int k, int n);
