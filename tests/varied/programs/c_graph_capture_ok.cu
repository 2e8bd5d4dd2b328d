#include <stdio.h>

__global__ void fibonacci_step(unsigned long long *pair) {
    unsigned long long next = pair[0] + pair[1];
    pair[0] = pair[1];
    pair[1] = next;
}

int main() {
    unsigned long long h[2] = {0, 1}, *d;
    cudaStream_t stream;
    cudaGraph_t graph;
    cudaGraphExec_t ten_steps;
    cudaMalloc(&d, sizeof h);
    cudaMemcpy(d, h, sizeof h, cudaMemcpyHostToDevice);
    cudaStreamCreate(&stream);
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    for (int i = 0; i < 10; i++) fibonacci_step<<<1, 1, 0, stream>>>(d);
    cudaStreamEndCapture(stream, &graph);
    cudaGraphInstantiate(&ten_steps, graph, NULL, NULL, 0);
    for (int i = 0; i < 9; i++) cudaGraphLaunch(ten_steps, stream);
    cudaStreamSynchronize(stream);
    cudaMemcpy(h, d, sizeof h, cudaMemcpyDeviceToHost);
    printf("F(90) = %llu\n", h[0]);
    cudaGraphExecDestroy(ten_steps);
    cudaGraphDestroy(graph);
    cudaStreamDestroy(stream);
    cudaFree(d);
    return h[0] != 2880067194370816120ULL;
}
