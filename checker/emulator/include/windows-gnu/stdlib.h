// Adds what programs from Linux expect of this header. cuda_c/support and cuda_c/windows define it.
#pragma once
#include_next <stdlib.h>

#undef RAND_MAX
#define RAND_MAX 2147483647

#ifdef __cplusplus
extern "C" {
#endif
void *aligned_alloc(size_t, size_t);
int posix_memalign(void **, size_t, size_t);
long random(void);
void srandom(unsigned);
double drand48(void);
long lrand48(void);
void srand48(long);
#ifdef __cplusplus
}
#endif
