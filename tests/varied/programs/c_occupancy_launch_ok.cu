#include <getopt.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static int verbose = 1;
static void say(const char *format, ...) {
    char buffer[100];
    va_list args;
    va_start(args, format);
    vsnprintf(buffer, sizeof buffer, format, args);
    va_end(args);
    if (verbose) printf("[demo] %s\n", buffer);
}

__global__ void mod_pow(unsigned *out, unsigned n, unsigned modulus) {
    for (unsigned i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
        unsigned long long r = 1, b = i;
        for (unsigned e = modulus - 1; e; e >>= 1, b = b * b % modulus) if (e & 1) r = r * b % modulus;
        out[i] = r;
    }
}

static unsigned *device_out;
static void release(void) { cudaFree(device_out); }

int main(int argc, char **argv) {
    unsigned n = 1500, modulus = 4294967291u;
    for (int c; (c = getopt(argc, argv, "qn:")) != -1;) c == 'q' ? verbose = 0 : n = strtoul(optarg, NULL, 10);
    int devices, grid, block;
    cudaDeviceProp prop;
    if (cudaGetDeviceCount(&devices) != cudaSuccess || !devices) return 2;
    cudaGetDeviceProperties(&prop, 0);
    say("warps of %d", prop.warpSize);
    cudaOccupancyMaxPotentialBlockSize(&grid, &block, mod_pow, 0, 0);
    cudaMalloc(&device_out, n * sizeof(unsigned));
    atexit(release);
    void *args[] = {&device_out, &n, &modulus};
    cudaLaunchKernel((void *)mod_pow, dim3((n + block - 1) / block), dim3(block), args, 0, NULL);
    unsigned *out = (unsigned *)malloc(n * sizeof(unsigned)), ones = 0;
    cudaMemcpy(out, device_out, n * sizeof(unsigned), cudaMemcpyDeviceToHost);
    for (unsigned i = 0; i < n; i++) ones += out[i] == 1;
    say("Fermat holds for %u of %u", ones, n);
    free(out);
    exit(ones != n - 1);
}
