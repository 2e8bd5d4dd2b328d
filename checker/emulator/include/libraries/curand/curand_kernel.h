// cuRAND for kernels: the XORWOW and Philox generators, whose integers and uniform values are a GPU's, bit for bit.
#pragma once
#pragma clang system_header
#ifndef PF_MODULE
#include "curand.h"
#endif
#define CURAND_KERNEL_H_

// What both generators keep beside their own numbers.
struct pf_random_extras {
    double spare_double;  // normal values are made in pairs
    float spare_float;
    unsigned serial, draws;  // see curand_watching.h
    unsigned short mark;
    unsigned char double_kind, float_kind;
};
struct curandStateXORWOW { unsigned d, v[5]; pf_random_extras extras; };
struct __align__(16) curandStatePhilox4_32_10 {
    unsigned long long key, sequence, block;
    unsigned output[3], position;  // the rest of the block's four numbers, and how many of them are drawn
    pf_random_extras extras;
};
typedef curandStateXORWOW curandStateXORWOW_t, curandState_t, curandState;
typedef curandStatePhilox4_32_10 curandStatePhilox4_32_10_t;

// The other generators stop only a launch that uses one.
#define PF_LACKING_GENERATORS(each) \
    each(MRG32k3a) each(Mtgp32) each(Sobol32) each(Sobol64) each(ScrambledSobol32) each(ScrambledSobol64)
#define PF_LACKING_STATE(name) typedef struct curandState##name { pf_random_extras extras; } curandState##name##_t;
PF_LACKING_GENERATORS(PF_LACKING_STATE)
typedef struct mtgp32_params_fast { char unused; } mtgp32_params_fast_t;
typedef struct mtgp32_kernel_params { char unused; } mtgp32_kernel_params_t;
#define CURAND_NUM_MTGP32_PARAMS 200

#ifdef __CUDACC__
#include "curand_watching.h"
#include "curand_xorwow.h"
#include "curand_philox.h"

#define PF_LACKING_CALLS(name)                                                                                    \
    __device__ unsigned pf_next(curandState##name *) PF_RUNTIME("missing.`curandState" #name "`");                \
    template <class Seed, class Second> PF_INLINE void curand_init(Seed, Second, curandState##name *state) { pf_next(state); }               \
    template <class Seed> PF_INLINE void curand_init(Seed, unsigned long long, unsigned long long, curandState##name *state) { pf_next(state); } \
    PF_INLINE void skipahead(unsigned long long, curandState##name *state) { pf_next(state); }                    \
    PF_INLINE void skipahead_sequence(unsigned long long, curandState##name *state) { pf_next(state); }           \
    PF_INLINE double curand_uniform_double(curandState##name *state) { return pf_next(state); }
PF_LACKING_GENERATORS(PF_LACKING_CALLS)
PF_INLINE void skipahead_subsequence(unsigned long long, curandStateMRG32k3a *state) { pf_next(state); }
PF_INLINE float curand_mtgp32_single(curandStateMtgp32 *state) { return pf_next(state); }

template <class State, class Result> using pf_if_random = decltype(pf_next((State *)nullptr), Result());
#define PF_DRAW(Result) template <class State> PF_INLINE pf_if_random<State, Result>

PF_DRAW(unsigned) curand(State *state) { return pf_check_draw(state->extras), pf_next(state); }
// The first is in the low half. Here and below, a loop keeps a call to one copy of the generator's checked code.
template <class State> PF_INLINE unsigned long long pf_two_numbers(State *state) {
    unsigned long long both = 0;
    for (int shift = 0; shift < 64; shift += 32) both |= (unsigned long long)curand(state) << shift;
    return both;
}

// Uniform values lie in (0, 1].
PF_INLINE float pf_uniform(unsigned bits) { return bits * 0x1p-32f + 0x1p-33f; }
template <class State> PF_INLINE double pf_uniform_53(State *state) {
    unsigned long long both = pf_two_numbers(state);
    return ((unsigned)both ^ both >> 32 << 21) * 0x1p-53 + 0x1p-54;
}
PF_DRAW(float) curand_uniform(State *state) { return pf_uniform(curand(state)); }
PF_INLINE double curand_uniform_double(curandStateXORWOW *state) { return pf_uniform_53(state); }
PF_INLINE double curand_uniform_double(curandStatePhilox4_32_10 *state) { return (curand(state) + 1.0) * 0x1p-32; }

// Box and Muller's method makes two normal values of two uniform ones.
PF_DRAW(float2) curand_normal2(State *state) {
    unsigned long long both = pf_two_numbers(state);
    float length = sqrtf(-2 * logf(pf_uniform(both))), angle = pf_uniform(both >> 32) * float(2 * M_PI);
    return {length * sinf(angle), length * cosf(angle)};
}
PF_DRAW(double2) curand_normal2_double(State *state) {
    double first, second = 0;
    for (int i = 0; i < 2; i++) first = second, second = pf_uniform_53(state);
    double length = sqrt(-2 * log(first)), angle = second * (2 * M_PI);
    return {length * sin(angle), length * cos(angle)};
}
#define PF_NORMALS(T, suffix)                                                                          \
    PF_DRAW(T##2) curand_log_normal2##suffix(State *state, T mean, T deviation) {                      \
        T##2 pair = curand_normal2##suffix(state);                                                     \
        return {exp(mean + deviation * pair.x), exp(mean + deviation * pair.y)};                       \
    }                                                                                                  \
    PF_DRAW(T) curand_normal##suffix(State *state) { PF_ONE_OF_TWO(T, 1, curand_normal2##suffix(state)) } \
    PF_DRAW(T) curand_log_normal##suffix(State *state, T mean, T deviation) {                          \
        PF_ONE_OF_TWO(T, 2, curand_log_normal2##suffix(state, mean, deviation))                        \
    }
// The second of a pair waits in the state for the next call of the same kind.
#define PF_ONE_OF_TWO(T, kind, draw)                                                        \
    if (state->extras.T##_kind == kind) return state->extras.T##_kind = 0, state->extras.spare_##T; \
    T##2 pair = draw;                                                                       \
    state->extras.T##_kind = kind, state->extras.spare_##T = pair.y;                        \
    return pair.x;
PF_NORMALS(float, ) PF_NORMALS(double, _double)

#define PF_PHILOX(Result, name, ...) PF_INLINE Result name(curandStatePhilox4_32_10 *state, ##__VA_ARGS__)
#define PF_TWO_PAIRS(draw) { auto first = draw, second = draw; return {first.x, first.y, second.x, second.y}; }
PF_PHILOX(uint4, curand4) {
    unsigned numbers[4];
    for (unsigned &number : numbers) number = curand(state);
    return {numbers[0], numbers[1], numbers[2], numbers[3]};
}
PF_PHILOX(float4, curand_uniform4) {
    uint4 bits = curand4(state);
    return {pf_uniform(bits.x), pf_uniform(bits.y), pf_uniform(bits.z), pf_uniform(bits.w)};
}
PF_PHILOX(double2, curand_uniform2_double) { return {pf_uniform_53(state), pf_uniform_53(state)}; }
PF_PHILOX(double4, curand_uniform4_double) PF_TWO_PAIRS(curand_uniform2_double(state))
PF_PHILOX(float4, curand_normal4) PF_TWO_PAIRS(curand_normal2(state))
PF_PHILOX(double4, curand_normal4_double) PF_TWO_PAIRS(curand_normal2_double(state))
PF_PHILOX(float4, curand_log_normal4, float mean, float deviation) PF_TWO_PAIRS(curand_log_normal2(state, mean, deviation))
PF_PHILOX(double4, curand_log_normal4_double, double mean, double deviation)
PF_TWO_PAIRS(curand_log_normal2_double(state, mean, deviation))

#define PF_LACKING_DRAW(Result, name)                                       \
    __device__ void pf_lacks_##name() PF_RUNTIME("missing.`" #name "`");    \
    template <class State, class Shape> PF_INLINE Result name(State *, Shape) { return pf_lacks_##name(), Result(); }
PF_LACKING_DRAW(unsigned, curand_poisson) PF_LACKING_DRAW(uint4, curand_poisson4)
PF_LACKING_DRAW(unsigned, curand_discrete) PF_LACKING_DRAW(uint4, curand_discrete4)
#endif
