// The host's generator. It has 4,096 sequences, which take turns to give an item: one number, or a pair of normal ones.
#include <curand_kernel.h>

const unsigned SEQUENCES = 4096;

#ifdef SEEDING
extern "C" __global__ void NAME(curandState *generator, unsigned long long seed, unsigned long long offset) {
    unsigned own = blockIdx.x * blockDim.x + threadIdx.x;
    curand_init(seed, own, offset / SEQUENCES + (own < offset % SEQUENCES), generator + own);
}
#else
extern "C" __global__ void NAME(curandState *generator, T *output, size_t items, unsigned long long offset, double mean,
                                double deviation) {
    size_t first = blockIdx.x * blockDim.x + threadIdx.x;
    if (first >= items) return;
    // A local copy needs no checks for races.
    curandState *home = generator + (offset + first) % SEQUENCES, own = *home, *state = &own;
    for (size_t i = first; i < items; i += SEQUENCES) {
#ifdef OF_PAIR
        auto pair = DRAW(state);
        output[2 * i] = OF_PAIR((T)mean + (T)deviation * pair.x), output[2 * i + 1] = OF_PAIR((T)mean + (T)deviation * pair.y);
#else
        output[i] = DRAW(state);
#endif
    }
    *home = own;
}
#endif
