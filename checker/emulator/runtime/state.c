// Defines the running launch's state.
#define GLOBAL
#include "state.h"

// A C library works out a remainder one bit of the quotient at a time.
void pf_charge_remainder(u64 dividend, u64 divisor) {
    i64 bits = (i64)(dividend >> 52 & 0x7ff) - (i64)(divisor >> 52 & 0x7ff);
    if (bits > 0) pf_fuel -= 8 * bits;
}

// The value, the same in every thread, that a site stores or that its result is compared with.
void pf_value(i64 site, u64 value) {
    sites[site].value = value << (64 - 8 * sites[site].size);
    sites[site].has_value = 1;
}

void *zeroed(i64 count, i64 size) {
    void *memory = calloc(count, size);
    if (!memory) launch->out_of_memory = launch->interrupted = 1;
    return memory;
}

int grow(void *array, i64 *capacity, i64 size, i64 most) {
    i64 wanted = *capacity ? 2 * *capacity : 256;
    void *larger = wanted <= most ? realloc(*(void **)array, wanted * size) : 0;
    if (larger) *(void **)array = larger, *capacity = wanted;
    return larger != 0;
}

i64 pf_is_cooperative(void) { return launch->is_cooperative; }
