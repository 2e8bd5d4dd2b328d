#include <math.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct { int rows, nnz, *ptr, *col; double *val; } csr;

__global__ void spmv(const csr A, const double *x, double *y) {
    int row = (blockIdx.x * blockDim.x + threadIdx.x) / 8, part = threadIdx.x % 8;
    double s = 0;
    if (row < A.rows)
        for (int e = A.ptr[row] + part; e < A.ptr[row + 1]; e += 8) s += A.val[e] * x[A.col[e]];
    for (int o = 4; o; o /= 2) s += __shfl_down_sync(0xffffffff, s, o, 8);
    if (row < A.rows && part == 0) y[row] = s;
}

static void *on_device(const void *h, size_t bytes) {
    void *d = NULL;
    if (cudaMalloc(&d, bytes) || cudaMemcpy(d, h, bytes, cudaMemcpyHostToDevice)) exit(2);
    return d;
}

int main(void) {
    csr A = {61, 0, NULL, NULL, NULL};
    int room = 0;
    double x[61], y[61], norm = 0;
    A.ptr = (int *)malloc((A.rows + 1) * sizeof(int));
    for (int r = 0; r < A.rows; r++) {
        A.ptr[r] = A.nnz;
        x[r] = 1.0 / (r + 1);
        for (int c = 0; c < A.rows; c += r % 7 + 2) {
            if (A.nnz == room) {
                room = room ? 2 * room : 16;
                A.col = (int *)realloc(A.col, room * sizeof(int));
                A.val = (double *)realloc(A.val, room * sizeof(double));
            }
            A.col[A.nnz] = c;
            A.val[A.nnz++] = r - c;
        }
    }
    A.ptr[A.rows] = A.nnz;
    csr D = A;
    D.ptr = (int *)on_device(A.ptr, (A.rows + 1) * sizeof(int));
    D.col = (int *)on_device(A.col, room * sizeof(int));
    D.val = (double *)on_device(A.val, room * sizeof(double));
    double *dx = (double *)on_device(x, sizeof x), *dy;
    cudaMalloc(&dy, sizeof y);
    spmv<<<(A.rows * 8 + 127) / 128, 128>>>(D, dx, dy);
    cudaMemcpy(y, dy, sizeof y, cudaMemcpyDeviceToHost);
    for (int r = 0; r < A.rows; r++) {
        double s = 0;
        for (int e = A.ptr[r]; e < A.ptr[r + 1]; e++) s += A.val[e] * x[A.col[e]];
        if (fabs(s - y[r]) > 1e-9) return 1;
        norm += s * s;
    }
    printf("nnz %d, norm %.5f\n", A.nnz, sqrt(norm));
    void *all[] = {D.ptr, D.col, D.val, dx, dy};
    for (size_t i = 0; i < sizeof all / sizeof *all; i++) cudaFree(all[i]);
    free(A.ptr); free(A.col); free(A.val);
    return 0;
}
