// The full way to a kernel's memory. See access.c.
#pragma once
#include "races.h"

typedef struct {
    u8 *data, *state;  // null when the access has no effect
    Buffer *buffer;    // null for a local variable, and for an access that has been reported
    i64 offset, variable;
    int is_sound;
} Place;

// A local variable lives on its thread's stack: this header, its bytes, then a state for each byte.
// The tag is mixed with the header's own address, so that no bytes of a kernel's can pass for a header.
typedef struct {
    i64 tag, size, site, padding;
} Local;
// A pointer to one: bit 62, then 10 bits of thread, 6 of generation, 16 of stack position, 30 of offset.
#define LOCAL_BIT (1LL << 62)
#define LOCAL_MIDDLE (1LL << 29)
enum { STACK_UNIT = 32 };

INLINE void note_storing_thread(void) { pf_storing_end = __builtin_elementwise_max(pf_storing_end, current->index + 1); }

// Rotating makes the number of a misaligned element huge.
INLINE u64 element_number(i64 offset, i64 size) { return __builtin_rotateright64(offset, __builtin_ctz(size)); }

INLINE int is_from_span(const Site *here, i64 base) { return (u64)(base ^ here->span_base) < WINDOW_BYTES; }

INLINE Place place_in_span(const Site *here, i64 address) {
    return (Place){here->span_data + (address - here->span_start), here->span_state + (address - here->span_start)};
}

INLINE u64 every_byte(u8 state, i64 size) { return 0x0101010101010101ull * state >> (64 - 8 * size); }

INLINE u64 bytes_at(const u8 *bytes, i64 size) {
    u64 value = 0;
    __builtin_memcpy(&value, bytes, size);
    return value;
}

INLINE int is_set(Place place, i64 size) {
    return (bytes_at(place.state, size) & every_byte(BYTE_WRITTEN, size)) == every_byte(BYTE_WRITTEN, size);
}

INLINE void put(Place place, u64 value, i64 size) {
    u64 state = every_byte(BYTE_WRITTEN | BYTE_FROM_KERNEL, size);
    __builtin_memcpy(place.data, &value, size);
    __builtin_memcpy(place.state, &state, size);
}

u8 *push(i64 size, i64 site);
Place load(i64 base, i64 address, i64 site, i64 size);
Place store(i64 base, i64 address, i64 site, u64 value, i64 size);

void pf_bad_index(i64 index, i64 bound, i64 site);
typedef u64 PlainLoad(i64 base, i64 address, i64 site);
typedef void PlainStore(i64 base, i64 address, i64 site, u64 value);
PlainLoad pf_load_fast1, pf_load_fast2, pf_load_fast4, pf_load_fast8;
PlainStore pf_store_fast1, pf_store_fast2, pf_store_fast4, pf_store_fast8;
