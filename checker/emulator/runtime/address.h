// What an address means. Every part of the runtime that is given one learns that from `decode`.
//
// Each address comes with the pointer that it was computed from, and that `base` picks the buffer. So however far an
// index strays, the right buffer is blamed.
#pragma once
#include "state.h"

typedef struct {
    u8 *data, *state;  // what a GPU would reach, and its shadow bytes; null if nothing
    Buffer *buffer;    // null for a local variable
    i64 offset;        // in the buffer or the variable
    i64 variable;      // the site that declared a local variable, or -1
    i64 problem;       // 0 if the bytes lie inside something that is alive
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

INLINE i64 local_tag(i64 generation, i64 position) {
    return LOCAL_BIT | (i64)current->number << 52 | (generation & 63) << 46 | position / STACK_UNIT << 30;
}

INLINE int is_local_address(i64 address) { return address >> 62 == 1; }
INLINE i64 stack_position(i64 base) { return (base >> 30 & 0xffff) * STACK_UNIT; }

// The header of the running thread's variable that a pointer came from, or null if that has died.
INLINE Local *local_of(i64 base) {
    Local *local = (Local *)(current->stack + stack_position(base));
    if (UNLIKELY(stack_position(base) >= current->stack_top)) return 0;
    return UNLIKELY(local->tag != (base >> 30 << 30 ^ (i64)local)) ? 0 : local;
}

// Data can have the same top bits, as a float of 2 or more has. But no variable is larger than a stack.
INLINE int was_local(i64 base) { return (u64)((base & (2 * LOCAL_MIDDLE - 1)) - LOCAL_MIDDLE) <= (u64)launch->stack_bytes; }

INLINE Place decode_local(i64 base, i64 address, i64 size) {
    if ((base >> 52 & (MAX_THREADS - 1)) != current->number)
        return (Place){.variable = -1, .problem = PROBLEM_INVALID_POINTER};
    Local *local = local_of(base);
    if (!local || (u64)local->site >= (u64)launch->site_count || local->size != sites[local->site].size ||
        stack_position(base) + 2 * local->size > current->stack_top)
        return (Place){.variable = -1, .problem = was_local(base) ? PROBLEM_DEAD_LOCAL : PROBLEM_INVALID_POINTER};
    Place place = {.offset = address - (base >> 30 << 30) - LOCAL_MIDDLE, .variable = local->site};
    if (place.offset < 0) place.problem = PROBLEM_BEFORE_START;
    else if (place.offset > local->size - size) place.problem = PROBLEM_PAST_END;
    else place.data = (u8 *)(local + 1) + place.offset, place.state = place.data + local->size;
    return place;
}

// A GPU reaches registered memory by the host's own address too, which is where its `data` lies.
static COLD Buffer *registered_at(i64 address) {
    for (const int *window = launch->registered; *window; window++) {
        Buffer *buffer = launch->buffers + *window;
        if ((u64)(address - (i64)buffer->data) < (u64)buffer->size) return buffer;
    }
    return 0;
}

INLINE Place decode(i64 base, i64 address, i64 size) {
    if (is_local_address(base)) return decode_local(base, address, size);
    u64 window = (u64)(base - FIRST_ADDRESS) / WINDOW_BYTES;
    i64 first = window < WINDOW_COUNT ? launch->windows[window] : 0;
    Buffer *buffer = launch->buffers + first;
    if (UNLIKELY(!first)) {
        if (!(buffer = registered_at(base) ?: registered_at(address)))
            return (Place){.variable = -1, .problem = PROBLEM_INVALID_POINTER};
        address += buffer->start - (i64)buffer->data;
    }
    i64 offset = address - buffer->start;
    Place place = {buffer->data + offset, buffer->state + offset, buffer, offset, -1};
    if (UNLIKELY(buffer->freed)) place.problem = PROBLEM_FREED;
    else if (UNLIKELY(offset < 0)) place.problem = PROBLEM_BEFORE_START;
    else if (UNLIKELY(offset > buffer->size - size)) place.problem = PROBLEM_PAST_END;
    else if (UNLIKELY(buffer->pitch && offset % buffer->pitch >= buffer->width)) place.problem = PROBLEM_IN_PADDING;
    if (UNLIKELY(place.problem) && (offset < buffer->floor || offset > buffer->ceiling - size)) place.data = place.state = 0;
    return place;
}

INLINE i64 window_of(const Buffer *buffer) { return buffer ? buffer - launch->buffers : -1; }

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
