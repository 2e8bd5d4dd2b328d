#include <assert.h>
#include <stdio.h>

__device__ const char *name(int n) { return n % 15 == 0 ? "FizzBuzz" : n % 5 == 0 ? "Buzz" : n % 3 == 0 ? "Fizz" : NULL; }

__global__ void in_turns(int first) {
    assert(blockDim.x <= 32 && gridDim.x == 1);
    for (int turn = 0; turn < blockDim.x; turn++) {
        if (turn == threadIdx.x) {
            int n = first + turn;
            if (const char *s = name(n)) printf("%-8s|", s);
            else printf("%3d %4.1f|", n, n / 2.0f);
        }
        __syncthreads();
    }
    if (threadIdx.x == blockDim.x - 1) printf("\n");
}

int main() {
    for (int first = 1; first < 16; first += 5) {
        printf("from %d: ", first);
        in_turns<<<1, 5>>>(first);
        if (cudaDeviceSynchronize()) return 1;
    }
    return 0;
}
