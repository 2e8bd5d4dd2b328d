// Prints what a call returned, and clears the last error.
#include <cstdio>
#define SHOW(...) { cudaError_t e = (__VA_ARGS__); printf("%s -> %s\n", #__VA_ARGS__, cudaGetErrorName(e)); cudaGetLastError(); }
