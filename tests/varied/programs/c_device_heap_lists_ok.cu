#include <stdio.h>

struct Node { int value; Node *next; };
__device__ Node *heads[40];

__global__ void build() {
    Node *head = NULL;
    for (int d = 1; d <= (int)threadIdx.x; d++)
        if (threadIdx.x % d == 0) {
            Node *n = (Node *)malloc(sizeof(Node));
            if (n == NULL) break;
            n->value = d; n->next = head; head = n;
        }
    heads[threadIdx.x] = head;
}

__global__ void consume(int *sigma) {
    int who = blockDim.x - 1 - threadIdx.x, s = 0;
    for (Node *n = heads[who], *next; n; n = next) { s += n->value; next = n->next; free(n); }
    sigma[who] = s;
}

int main() {
    int sigma[40], *d;
    cudaDeviceSetLimit(cudaLimitMallocHeapSize, 16 << 20);
    cudaMalloc(&d, sizeof sigma);
    build<<<1, 40>>>();
    consume<<<1, 40>>>(d);
    cudaMemcpy(sigma, d, sizeof sigma, cudaMemcpyDeviceToHost);
    cudaFree(d);
    for (int n = 1; n < 40; n++) if (sigma[n] == 2 * n) printf("%d is perfect\n", n);
    return sigma[36] != 91;
}
