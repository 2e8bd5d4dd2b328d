#include <cuda_runtime.h>
#include <stdlib.h>

#include "numbers.h"
#include "scale.h"

// lab [FILE [THREADS]]
int main(int argc, char **argv) {
    FILE *file = argc > 1 ? fopen(argv[1], "r") : stdin;
    int count, *values = file ? read_numbers(file, &count) : NULL;
    if (!values) {
        fprintf(stderr, "%s: no numbers\n", argv[0]);
        return 7;
    }
    scale_all(values, count, argc > 2 ? atoi(argv[2]) : count);
    for (int i = 0; i < count; i++) printf("%d\n", values[i]);
    free(values);
    return cudaDeviceSynchronize();
}
