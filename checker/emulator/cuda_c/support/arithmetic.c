// Reports the host's signed overflows and divisions by zero. host/arithmetic.py finds them.
#include "support.h"

void pf_overflow(int64_t left, int64_t right, int operation, int bits, int site) {
    static int reported[RECENT];
    site = site ? site : pf_enter()->site;
    if (reported[site % RECENT] == site) return;
    reported[site % RECENT] = site;
    ask(REQUEST_OVERFLOW, site, (u64)&(Arithmetic){left, right, operation, bits}, 0);
}

// Before a division by 0, or a signed one by -1. It ends the program as an x86-64 does, on every processor.
void pf_check_division(int64_t left, int64_t right, int operation, int bits, int site) {
    if (right && left != INT64_MIN >> (64 - bits)) return;
    if (right) pf_overflow(left, right, operation, bits, site);
    else ask(REQUEST_DIE, site ? site : pf_enter()->site, DEATH_DIVISION, 0);
    die(SIGFPE);
}
