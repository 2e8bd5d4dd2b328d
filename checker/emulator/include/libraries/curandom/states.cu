// `curandom.XORWOWRandomNumberGenerator`: seeds its states from `first` on, moves them on, or draws from them.
#include <curand_kernel.h>

#define OWN (blockIdx.x * (size_t)blockDim.x + threadIdx.x)

#if defined(SEEDING)
extern "C" __global__ void NAME(curandState *state, size_t states, const unsigned *seeds, size_t first, size_t offset) {
    size_t own = first + OWN;
    if (OWN < states) curand_init(seeds[own], own, offset, state + own);
}
#elif defined(SKIP)
// PyCUDA reads an array of counts as 64-bit ones, whatever its type.
extern "C" __global__ void NAME(curandState *state, size_t states, const size_t *counts, size_t count) {
    if (OWN < states) SKIP(counts ? counts[OWN] : count, state + OWN);
}
#else
extern "C" __global__ void NAME(curandState *state, size_t states, T *data, size_t count, double mean, double deviation) {
    if (OWN >= states) return;
    for (size_t i = OWN; i < count; i += states)
#ifdef SHAPED
        data[i] = DRAW(state + OWN, mean, deviation);
#else
        data[i] = DRAW(state + OWN);
#endif
}
#endif
