#include <stdio.h>

enum kind { INTEGER, REAL, PAIR };
typedef struct {
    enum kind kind;
    union { char small; double real; struct { short a, b; } pair; } as;
} value;

__global__ void evaluate(const value *in, value *out) {
    value v = in[threadIdx.x], r;
    r.kind = REAL;
    switch (v.kind) {
    case INTEGER: r.kind = INTEGER; r.as.small = v.as.small + 1; break;
    case REAL: r.as.real = v.as.real * 2; break;
    case PAIR: r.as.real = v.as.pair.a / (double)v.as.pair.b; break;
    }
    out[threadIdx.x] = r;
}

int main() {
    value v[6], *d;
    for (int i = 0; i < 6; i++) {
        v[i].kind = (enum kind)(i % 3);
        if (v[i].kind == INTEGER) v[i].as.small = 'a' + i;
        else if (v[i].kind == REAL) v[i].as.real = i + 0.25;
        else v[i].as.pair.a = i, v[i].as.pair.b = 8;
    }
    cudaMalloc(&d, 2 * sizeof v);
    cudaMemcpy(d, v, sizeof v, cudaMemcpyHostToDevice);
    evaluate<<<1, 6>>>(d, d + 6);
    cudaMemcpy(v, d + 6, sizeof v, cudaMemcpyDeviceToHost);
    cudaFree(d);
    for (int i = 0; i < 6; i++) v[i].kind == INTEGER ? printf("%c\n", v[i].as.small) : printf("%g\n", v[i].as.real);
    return v[5].as.real != 0.625;
}
