#include <cuComplex.h>
#include <stdio.h>

__host__ __device__ void show(cuFloatComplex a, cuFloatComplex b) {
    cuDoubleComplex p = cuComplexFloatToDouble(a), q = make_cuDoubleComplex(cuCrealf(b), cuCimagf(b));
    cuComplex all[] = {cuCaddf(a, b), cuCsubf(a, b), cuCmulf(a, b), cuCdivf(a, b), cuConjf(a), cuCfmaf(a, b, a),
                       cuComplexDoubleToFloat(cuCfma(cuCdiv(p, q), cuConj(q), cuCsub(cuCmul(p, q), cuCadd(p, q))))};
    for (cuComplex z : all) printf("%.4g %.4g, ", z.x, z.y);
    printf("%.5g %.12g\n", cuCabsf(cuCmulf(b, make_cuComplex(1e30f, 0))), cuCabs(p) + cuCreal(q) - cuCimag(q));
}
__global__ void on_device(cuComplex a, cuComplex b) { show(a, b); }

int main() {
    cuComplex a = make_cuFloatComplex(1.5f, -2), b = make_cuComplex(0.25f, 3);
    show(a, b);
    on_device<<<1, 1>>>(b, a);
    cudaDeviceSynchronize();
}
