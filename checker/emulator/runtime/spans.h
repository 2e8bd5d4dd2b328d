// A site's span: the buffer that it last used soundly, so that its next address needs no decoding. See spans.c.
#pragma once
#include "address.h"

// Rotating makes the number of a misaligned element huge.
INLINE u64 element_number(i64 offset, i64 size) { return __builtin_rotateright64(offset, __builtin_ctz(size)); }

INLINE int is_from_span(const Site *here, i64 base) { return (u64)(base ^ here->span_base) < WINDOW_BYTES; }

INLINE int is_in_span(const Site *here, i64 base, i64 address, i64 size) {
    return element_number(address - here->span_start, size) < here->span_length && is_from_span(here, base);
}

INLINE Place place_in_span(const Site *here, i64 address) {
    return (Place){here->span_data + (address - here->span_start), here->span_state + (address - here->span_start)};
}

void remember_span(Place place, i64 base, i64 site, i64 size);
void forget_spans(void), forget_shared_spans(void), allow_spans(int is_allowed);
void pf_bad_index(i64 index, i64 bound, i64 site);
