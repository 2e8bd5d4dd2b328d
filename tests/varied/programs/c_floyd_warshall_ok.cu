#include <limits.h>
#include <stdio.h>

#define V 28
#define INF (INT_MAX / 2)

/* Row k and column k cannot improve in round k, so nobody writes what another thread reads. */
__global__ void relax(int dist[][V], int k)
{
    int i = blockIdx.x, j = threadIdx.x;
    int through = dist[i][k] + dist[k][j];
    if (through < dist[i][j]) dist[i][j] = through;
}

int main()
{
    static int g[V][V], got[V][V];
    int (*d)[V], i, j, k, longest = 0;
    for (i = 0; i < V; i++)
        for (j = 0; j < V; j++) g[i][j] = i == j ? 0 : (i * 7 + j * 3) % 5 == 0 || j == (i + 1) % V ? 1 + (i ^ j) : INF;
    cudaMalloc(&d, sizeof g);
    cudaMemcpy(d, g, sizeof g, cudaMemcpyHostToDevice);
    for (k = 0; k < V; k++) relax<<<V, V>>>(d, k);
    cudaMemcpy(got, d, sizeof g, cudaMemcpyDeviceToHost);
    cudaFree(d);
    for (k = 0; k < V; k++) for (i = 0; i < V; i++) for (j = 0; j < V; j++)
        if (g[i][k] + g[k][j] < g[i][j]) g[i][j] = g[i][k] + g[k][j];
    for (i = 0; i < V; i++) for (j = 0; j < V; j++) {
        if (g[i][j] != got[i][j]) { printf("mismatch at %d,%d\n", i, j); return 1; }
        if (g[i][j] > longest) longest = g[i][j];
    }
    printf("diameter %d\n", longest);
    return 0;
}
