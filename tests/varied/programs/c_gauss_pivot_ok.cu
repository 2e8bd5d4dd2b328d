#include <math.h>
#include <stdio.h>

#define N 12

/* Gauss-Jordan in one block: thread (c, r) owns one element of the augmented matrix. */
__global__ void solve(double *m, double *x)
{
    __shared__ double a[N][N + 1];
    __shared__ int pivot;
    int c = threadIdx.x, r = threadIdx.y;
    a[r][c] = m[r * (N + 1) + c];
    __syncthreads();
    for (int k = 0; k < N; k++) {
        if (r == 0 && c == 0) {
            pivot = k;
            for (int i = k + 1; i < N; i++) if (fabs(a[i][k]) > fabs(a[pivot][k])) pivot = i;
        }
        __syncthreads();
        if (r == k && pivot != k) { double t = a[k][c]; a[k][c] = a[pivot][c]; a[pivot][c] = t; }
        __syncthreads();
        double next = r == k ? a[k][c] / a[k][k] : a[r][c] - a[r][k] * a[k][c] / a[k][k];
        __syncthreads();
        a[r][c] = next;
        __syncthreads();
    }
    if (c == N) x[r] = a[r][N];
}

int main()
{
    double m[N][N + 1], x[N], *dm, *dx;
    for (int r = 0; r < N; r++) {
        m[r][N] = 0;
        for (int c = 0; c < N; c++) { m[r][c] = (c == (r + 5) % N) * 60 + (r * 3 + c * c) % 5; m[r][N] += m[r][c] * (c + 1); }
    }
    cudaMalloc(&dm, sizeof m); cudaMalloc(&dx, sizeof x);
    cudaMemcpy(dm, m, sizeof m, cudaMemcpyHostToDevice);
    solve<<<1, dim3(N + 1, N)>>>(dm, dx);
    cudaMemcpy(x, dx, sizeof x, cudaMemcpyDeviceToHost);
    cudaFree(dm); cudaFree(dx);
    for (int i = 0; i < N; i++) { printf("%.3f%c", x[i], i + 1 < N ? ' ' : '\n'); if (fabs(x[i] - i - 1) > 1e-9) return 1; }
    return 0;
}
