// Reports the host's signed overflows, divisions by zero and floats that fit no integer. host/arithmetic.py finds them.
#include "support.h"

void pf_overflow(int64_t left, int64_t right, int operation, int bits, int site) {
    static int reported[RECENT];
    site = site ? site : pf_enter()->site;
    if (reported[site % RECENT] == site) return;
    reported[site % RECENT] = site;
    ask(REQUEST_OVERFLOW, site, (u64)&(Arithmetic){left, right, operation, bits}, 0);
}

// The value is not between the ends of an integer of so many bits, which are negative for a signed one.
void pf_check_conversion(double value, int bits, int site) {
    static int reported[RECENT];
    union { uint8_t bytes[sizeof(double)]; float narrow; double wide; } unset;
    memset(unset.bytes, POISON, sizeof unset);
    if (value == unset.narrow || value == unset.wide) return;  // Its use has been reported.
    double below = bits < 0 ? -(double)(1ull << (-bits - 1)) - value : 0;
    if ((below > 0 && below < 1) || reported[site % RECENT] == site) return;  // The fraction is dropped first.
    reported[site % RECENT] = site;
    ask(REQUEST_CONVERSION, site, (u64)&value, (int64_t)bits);
}

// Before a division by 0, or a signed one by -1. It ends the program as an x86-64 does, on every processor.
void pf_check_division(int64_t left, int64_t right, int operation, int bits, int site) {
    if (right && left != INT64_MIN >> (64 - bits)) return;
    if (right) pf_overflow(left, right, operation, bits, site);
    else ask(REQUEST_DIE, site ? site : pf_enter()->site, DEATH_DIVISION, 0);
    die(SIGFPE);
}
