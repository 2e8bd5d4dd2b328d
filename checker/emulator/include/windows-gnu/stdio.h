// Adds what programs from Linux expect of this header. cuda_c/support and cuda_c/windows define it.
#pragma once
#include_next <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif
ssize_t getdelim(char **, size_t *, int, FILE *);
ssize_t getline(char **, size_t *, FILE *);
#ifdef __cplusplus
}
#endif
