// Connected components by label propagation between two buffers.
#include <stdio.h>

#define V 150
#define E 130

__global__ void start(int *label) { label[threadIdx.x] = threadIdx.x; }

__global__ void spread(const int2 *edges, const int *old, int *next, int *changed) {
    int2 e = edges[threadIdx.x];
    int a = old[e.x], b = old[e.y];
    if (a == b) return;
    atomicMin(&next[a < b ? e.y : e.x], min(a, b));
    *changed = 1;
}

int main() {
    int2 edges[E], *d_edges;
    int parent[V], label[V], *old, *next, *d_changed, changed, rounds = 0, components = 0, expected = V;
    for (int v = 0; v < V; v++) parent[v] = v;
    for (int e = 0; e < E; e++) {
        edges[e].x = e * 17 % V; edges[e].y = (e * e + 3) % V;
        int a = edges[e].x, b = edges[e].y;
        while (parent[a] != a) a = parent[a];
        while (parent[b] != b) b = parent[b];
        if (a != b) parent[a] = b, expected--;
    }
    cudaMalloc(&d_edges, sizeof edges); cudaMalloc(&old, sizeof label); cudaMalloc(&next, sizeof label); cudaMalloc(&d_changed, 4);
    cudaMemcpy(d_edges, edges, sizeof edges, cudaMemcpyHostToDevice);
    start<<<1, V>>>(next);
    do {
        cudaMemcpy(old, next, sizeof label, cudaMemcpyDeviceToDevice);
        cudaMemset(d_changed, 0, 4);
        spread<<<1, E>>>(d_edges, old, next, d_changed);
        cudaMemcpy(&changed, d_changed, 4, cudaMemcpyDeviceToHost);
    } while (changed && ++rounds < V);
    cudaMemcpy(label, next, sizeof label, cudaMemcpyDeviceToHost);
    for (int v = 0; v < V; v++) components += label[v] == v;
    printf("%d components after %d rounds\n", components, rounds);
    cudaFree(d_edges); cudaFree(old); cudaFree(next); cudaFree(d_changed);
    return components != expected;
}
