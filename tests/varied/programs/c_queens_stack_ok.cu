#include <stdio.h>

#define SIZE 8

// One thread for each placing of the first two queens; the rest is a search with an explicit stack.
__global__ void queens(unsigned *solutions) {
    const unsigned all = (1u << SIZE) - 1;
    unsigned cols[SIZE], left[SIZE], right[SIZE], todo[SIZE];
    unsigned first = 1u << blockIdx.x, second = 1u << threadIdx.x, found = 0;
    if (second & (first | first << 1 | first >> 1)) return;
    int row = 2;
    cols[2] = first | second; left[2] = first << 2 | second << 1; right[2] = first >> 2 | second >> 1;
    todo[2] = all & ~(cols[2] | left[2] | right[2]);
    while (row >= 2) {
        if (!todo[row]) { row--; continue; }
        unsigned bit = todo[row] & -todo[row];
        todo[row] ^= bit;
        if (row == SIZE - 1) { found++; continue; }
        cols[row + 1] = cols[row] | bit; left[row + 1] = (left[row] | bit) << 1; right[row + 1] = (right[row] | bit) >> 1;
        row++;
        todo[row] = all & ~(cols[row] | left[row] | right[row]);
    }
    atomicAdd(solutions, found);
}

int main() {
    unsigned *d, n;
    cudaMalloc(&d, sizeof n);
    cudaMemsetAsync(d, 0, sizeof n);
    queens<<<SIZE, SIZE>>>(d);
    cudaMemcpy(&n, d, sizeof n, cudaMemcpyDeviceToHost);
    cudaFree(d);
    printf("%u solutions\n", n);
    return n != 92;
}
