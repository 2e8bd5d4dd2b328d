// cuRAND for the host, with its default generator.
#pragma once
#pragma clang system_header
#include <library_support.h>
#define CURAND_H_
#define CURANDAPI
#include "curand_recorded.h"

typedef struct curandGenerator_st {
    void *states;
    unsigned long long seed, offset;
    cudaStream_t stream;
    int is_seeded, is_hosts;
} pf_generator;

#define PF_RAND PF_FUNCTION curandStatus_t
#define PF_SEQUENCES 4096
#define PF_STATE_BYTES 48
#define PF_NEEDS_GENERATOR(function) \
    if (!generator) return PF_REFUSE("no-handle", function, "generator", 0, 0), CURAND_STATUS_NOT_INITIALIZED;

PF_RAND curandCreateGenerator(curandGenerator_t *generator, curandRngType_t type) {
#define PF_LACKS_GENERATOR(name) case CURAND_RNG_##name: PF_CALL(lack, "CURAND_RNG_" #name);
    switch (type) {
        case CURAND_RNG_PSEUDO_DEFAULT: case CURAND_RNG_PSEUDO_XORWOW: break;
        PF_LACKS_GENERATOR(PSEUDO_MRG32K3A) PF_LACKS_GENERATOR(PSEUDO_MTGP32) PF_LACKS_GENERATOR(PSEUDO_MT19937)
        PF_LACKS_GENERATOR(PSEUDO_PHILOX4_32_10) PF_LACKS_GENERATOR(QUASI_DEFAULT) PF_LACKS_GENERATOR(QUASI_SOBOL32)
        PF_LACKS_GENERATOR(QUASI_SOBOL64) PF_LACKS_GENERATOR(QUASI_SCRAMBLED_SOBOL32)
        PF_LACKS_GENERATOR(QUASI_SCRAMBLED_SOBOL64)
        default: return CURAND_STATUS_TYPE_ERROR;
    }
    void *states;
    if (PF_ALLOCATE(&states, PF_SEQUENCES * PF_STATE_BYTES, "generator")) return CURAND_STATUS_INITIALIZATION_FAILED;
    *generator = (pf_generator *)calloc(1, sizeof(pf_generator));
    (*generator)->states = states;
    return CURAND_STATUS_SUCCESS;
}
PF_RAND curandCreateGeneratorHost(curandGenerator_t *generator, curandRngType_t type) {
    curandStatus_t status = curandCreateGenerator(generator, type);
    if (!status) (*generator)->is_hosts = 1;
    return status;
}
PF_RAND curandDestroyGenerator(curandGenerator_t generator) {
    PF_NEEDS_GENERATOR("curandDestroyGenerator")
    PF_FREE(generator->states), free(generator);
    return CURAND_STATUS_SUCCESS;
}
PF_RAND curandGetVersion(int *version) { return *version = CURAND_VERSION, CURAND_STATUS_SUCCESS; }

#define PF_SETTING(function, Type, ...)                       \
    PF_RAND function(curandGenerator_t generator, Type value) { \
        PF_NEEDS_GENERATOR(#function)                         \
        return __VA_ARGS__, CURAND_STATUS_SUCCESS;            \
    }
PF_SETTING(curandSetStream, cudaStream_t, generator->stream = value)
// A new seed leaves the offset where it has got to.
PF_SETTING(curandSetPseudoRandomGeneratorSeed, unsigned long long, generator->seed = value, generator->is_seeded = 0)
PF_SETTING(curandSetGeneratorOffset, unsigned long long, generator->offset = value, generator->is_seeded = 0)
PF_RAND curandSetGeneratorOrdering(curandGenerator_t generator, curandOrdering_t order) {
    PF_NEEDS_GENERATOR("curandSetGeneratorOrdering")
    if (order == CURAND_ORDERING_PSEUDO_SEEDED) PF_CALL(lack, "CURAND_ORDERING_PSEUDO_SEEDED");
    if (order == CURAND_ORDERING_PSEUDO_DYNAMIC) PF_CALL(lack, "CURAND_ORDERING_PSEUDO_DYNAMIC");
    return order < CURAND_ORDERING_PSEUDO_BEST || order > CURAND_ORDERING_PSEUDO_LEGACY ? CURAND_STATUS_OUT_OF_RANGE
                                                                                        : CURAND_STATUS_SUCCESS;
}
// These two are for quasirandom generators only.
PF_RAND curandSetQuasiRandomGeneratorDimensions(curandGenerator_t, unsigned) { return CURAND_STATUS_TYPE_ERROR; }
PF_RAND curandGenerateLongLong(curandGenerator_t, unsigned long long *, size_t) { return CURAND_STATUS_TYPE_ERROR; }

PF_RAND curandGenerateSeeds(curandGenerator_t generator) {
    PF_NEEDS_GENERATOR("curandGenerateSeeds")
    if (!generator->is_seeded && PF_LAUNCH("curand/generate.cu", "SEEDING", "curandGenerateSeeds", PF_SEQUENCES,
                                           generator->stream, &generator->states, &generator->seed, &generator->offset))
        return CURAND_STATUS_PREEXISTING_FAILURE;
    generator->is_seeded = 1;
    return CURAND_STATUS_SUCCESS;
}

PF_RAND pf_generate(const char *function, const char *macros, size_t size, size_t in_item, curandGenerator_t generator,
                    void *output, size_t count, double mean, double deviation) {
    PF_NEEDS_GENERATOR(function)
    if (count % in_item) return PF_REFUSE("odd-count", function, "n", count, 0), CURAND_STATUS_LENGTH_NOT_MULTIPLE;
    if (!count) return CURAND_STATUS_SUCCESS;
    if (curandGenerateSeeds(generator)) return CURAND_STATUS_PREEXISTING_FAILURE;
    size_t items = count / in_item;
    void *on_device = output;
    if (generator->is_hosts && PF_ALLOCATE(&on_device, count * size, "output")) return CURAND_STATUS_ALLOCATION_FAILED;
    cudaError_t error = PF_LAUNCH("curand/generate.cu", macros, function, items < PF_SEQUENCES ? items : PF_SEQUENCES,
                                  generator->stream, &generator->states, &on_device, &items, &generator->offset, &mean,
                                  &deviation);
    generator->offset += items;
    if (generator->is_hosts) {
        cudaMemcpyAsync(output, on_device, count * size, cudaMemcpyDeviceToHost, generator->stream);
        PF_FREE(on_device);
    }
    return error ? CURAND_STATUS_LAUNCH_FAILURE : CURAND_STATUS_SUCCESS;
}
#define PF_GENERATE(function, T, draw)                                                                  \
    PF_RAND function(curandGenerator_t generator, T *output, size_t n) {                                \
        return pf_generate(#function, "T=" #T " DRAW=" #draw, sizeof(T), 1, generator, output, n, 0, 0); \
    }
#define PF_GENERATE_PAIRS(function, T, draw, then)                                                      \
    PF_RAND function(curandGenerator_t generator, T *output, size_t n, T mean, T deviation) {           \
        const char *macros = "T=" #T " DRAW=" #draw " OF_PAIR=" then;                                   \
        return pf_generate(#function, macros, sizeof(T), 2, generator, output, n, mean, deviation);     \
    }
PF_GENERATE(curandGenerate, unsigned, curand)
PF_GENERATE(curandGenerateUniform, float, curand_uniform)
PF_GENERATE(curandGenerateUniformDouble, double, curand_uniform_double)
PF_GENERATE_PAIRS(curandGenerateNormal, float, curand_normal2, "")
PF_GENERATE_PAIRS(curandGenerateNormalDouble, double, curand_normal2_double, "")
PF_GENERATE_PAIRS(curandGenerateLogNormal, float, curand_normal2, "exp")
PF_GENERATE_PAIRS(curandGenerateLogNormalDouble, double, curand_normal2_double, "exp")
