// nvcc: -lcurand
// Seeded random calls of the host's generator, whose 4,096 sequences go on from call to call.
#include <curand.h>
#include <stdio.h>

const int MOST = 10000;
unsigned long long seed = 3;
unsigned pick(unsigned count) {
    seed = seed * 6364136223846793005ULL + 1442695040888963407ULL;
    return (seed >> 33) % count;
}
template <class T> void show(const char *format, int status, const T *device, int n) {
    static T host[MOST];
    cudaMemcpy(host, device, n * sizeof(T), cudaMemcpyDeviceToHost);
    printf("%d of %d:", status, n);
    for (int i = 0; i < 3; i++) printf(format, host[i * (n - 1) / 2]);
    puts("");
}

int main() {
    unsigned *integers;
    float *floats, on_host[4];
    double *doubles;
    cudaMalloc(&integers, MOST * 4), cudaMalloc(&floats, MOST * 4), cudaMalloc(&doubles, MOST * 8);
    curandGenerator_t g;
    curandCreateGenerator(&g, CURAND_RNG_PSEUDO_DEFAULT);
    for (int turn = 0; turn < 30; turn++) {
        int n = 1 + pick(MOST - 1), even = n + n % 2;
        switch (pick(7)) {
            case 0: show(" %u", curandGenerate(g, integers, n), integers, n); break;
            case 1: show(" %.9g", curandGenerateUniform(g, floats, n), floats, n); break;
            case 2: show(" %.17g", curandGenerateUniformDouble(g, doubles, n), doubles, n); break;
            case 3: show(" %.3f", curandGenerateNormal(g, floats, even, 1, 2), floats, even); break;
            case 4: show(" %.9f", curandGenerateLogNormalDouble(g, doubles, even, 0.5, 0.25), doubles, even); break;
            case 5: curandSetPseudoRandomGeneratorSeed(g, seed); break;
            case 6: curandSetGeneratorOffset(g, seed >> 20); break;
        }
    }
    curandDestroyGenerator(g);
    curandCreateGeneratorHost(&g, CURAND_RNG_PSEUDO_XORWOW);
    curandGenerateUniform(g, on_host, 4);
    printf("%.9g %.9g\n", on_host[0], on_host[3]);
    curandDestroyGenerator(g);
    cudaFree(integers), cudaFree(floats), cudaFree(doubles);
}
