// Marsaglia's XORWOW: five words that shift and mix, and a counter that is added to the last.
#pragma once
#pragma clang system_header

#define PF_XORWOW_STRIDE 362437u
#define PF_XORWOW_SEQUENCE_BITS 67

PF_INLINE unsigned pf_xorwow_mix(unsigned first, unsigned last) {
    first ^= first >> 2;
    return last ^ last << 4 ^ first ^ first << 1;
}

PF_INLINE unsigned pf_next(curandStateXORWOW *state) {
    // Two words at a time, which halves the accesses to check: `d` and `v[0]`, then the two other pairs.
    unsigned long long *pairs = (unsigned long long *)state, first = pairs[0], middle = pairs[1], last = pairs[2];
    unsigned long long counter = unsigned(first + PF_XORWOW_STRIDE), next = pf_xorwow_mix(first >> 32, last >> 32);
    pairs[0] = counter | middle << 32, pairs[1] = middle >> 32 | last << 32, pairs[2] = last >> 32 | next << 32;
    return next + counter;
}

// Moves the five words on by `count << shift` steps. A jump is the sum of some of the next 160 states.
PF_INLINE void pf_xorwow_jump(unsigned *v, unsigned long long count, int shift) {
    static constexpr unsigned jumps[][5] = {
#include "curand_xorwow_jumps.h"
    };
    unsigned a = v[0], b = v[1], c = v[2], d = v[3], e = v[4];
    for (; count; count &= count - 1) {
        unsigned sum_a = 0, sum_b = 0, sum_c = 0, sum_d = 0, sum_e = 0;
        for (int word = 0; word < 5; word++) {
            // The bit above the word's own ends the loop.
            for (auto bits = 1ull << 32 | jumps[shift + __builtin_ctzll(count)][word]; bits > 1; bits >>= 1) {
                if (bits & 1) sum_a ^= a, sum_b ^= b, sum_c ^= c, sum_d ^= d, sum_e ^= e;
                unsigned next = pf_xorwow_mix(a, e);
                a = b, b = c, c = d, d = e, e = next;
            }
        }
        a = sum_a, b = sum_b, c = sum_c, d = sum_d, e = sum_e;
    }
    v[0] = a, v[1] = b, v[2] = c, v[3] = d, v[4] = e;
}

PF_INLINE void skipahead(unsigned long long count, curandStateXORWOW *state) {
    pf_note_skip(state->extras);
    pf_xorwow_jump(state->v, count, 0);
    state->d += PF_XORWOW_STRIDE * (unsigned)count;
}

PF_INLINE void skipahead_sequence(unsigned long long count, curandStateXORWOW *state) {
    pf_note_skip(state->extras);
    pf_xorwow_jump(state->v, count, PF_XORWOW_SEQUENCE_BITS);
}

PF_INLINE void curand_init(unsigned long long seed, unsigned long long sequence, unsigned long long offset,
                           curandStateXORWOW *state) {
    // cuRAND's own constants spread the seed over Marsaglia's starting values.
    unsigned low = 1099087573u * (0xaad26b49u ^ (unsigned)seed), high = 2591861531u * (0xf7dcefddu ^ unsigned(seed >> 32));
    unsigned *v = state->v;
    v[0] = 123456789u + low, v[1] = 362436069u ^ low, v[2] = 521288629u + high, v[3] = 88675123u ^ high, v[4] = 5783321u + low;
    state->d = 6615241u + low + high + PF_XORWOW_STRIDE * (unsigned)offset;
    for (int is_sequence = 0; is_sequence < 2; is_sequence++)
        pf_xorwow_jump(v, is_sequence ? sequence : offset, is_sequence * PF_XORWOW_SEQUENCE_BITS);
    pf_note_seeding(state->extras);
}
