#pragma once
#include <stdio.h>

#ifdef __cplusplus
extern "C"
#endif
int *read_numbers(FILE *file, int *count);
