// `rand` and `random` with the numbers that Linux gives, so that a program makes the same data on every system.
#include "support.h"

// Each term is the sum of the terms 31 and 3 places before it.
enum { TERMS = 31, NEAR = 3, DISCARDED = 10 * TERMS };
static uint32_t terms[TERMS];
static int oldest;

int pf_rand(void) {
    lock();
    uint32_t term = terms[oldest] += terms[(oldest + TERMS - NEAR) % TERMS];
    oldest = (oldest + 1) % TERMS;
    unlock();
    return term >> 1;
}

void pf_srand(unsigned seed) {
    int64_t term = seed ? (int32_t)seed : 1;
    for (int i = 0; i < TERMS; i++, term = (term * 16807 % INT32_MAX + INT32_MAX) % INT32_MAX) terms[i] = term;
    oldest = NEAR;
    for (int i = 0; i < DISCARDED; i++) pf_rand();
}

long pf_random(void) { return pf_rand(); }
void pf_srandom(unsigned seed) { pf_srand(seed); }
