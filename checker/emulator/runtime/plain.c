// The short way for a load or store that raises no doubt, as nearly all do.
//
// Once a site has made a sound access, it remembers a span of elements around it. A later access within the span
// needs few tests and calls nothing. At the first doubt it hands over to access.c, having changed nothing.
#include "access.h"

enum { SPAN_TILE, SPAN_RACE_FREE, SPAN_WATCHED };  // shared memory; any without a race history; global with one

INLINE void remember_span(Place place, i64 base, i64 site, i64 size) {
    Buffer *buffer = place.buffer;
    Site *here = &sites[site];
    if (!buffer || launch->detailed || launch->is_exact || buffer->pitch || place.offset & (size - 1)) return;
    if (here->flags & SITE_VOLATILE || (needs_history(buffer) && here->flags & SITE_MAY_KEEP)) return;
    if (needs_history(buffer) && !(size >= 4 && buffer->cells && buffer->cell_shift)) return;
    i64 first = place.offset > FAR ? place.offset - FAR : 0;
    i64 end = place.offset + FAR < buffer->size ? place.offset + FAR : buffer->size;
    here->span_kind = buffer->space == SPACE_SHARED ? SPAN_TILE : needs_history(buffer) ? SPAN_WATCHED : SPAN_RACE_FREE;
    here->span_buffer = buffer, here->span_base = base, here->span_start = buffer->start + first;
    here->span_length = (end - first) / size, here->span_reached = 0;
    here->span_data = buffer->data + first, here->span_state = buffer->state + first;
    here->span_writers = buffer->cells + first / 4;
    here->span_readers = here->span_writers + buffer->cell_count;
    here->span_second_readers = here->span_readers + buffer->cell_count;
}

// The element's number in the span. Rotating makes that of a misaligned address huge.
INLINE u64 index_in_span(const Site *here, i64 address, i64 size) {
    return __builtin_rotateright64(address - here->span_start, __builtin_ctz(size));
}

INLINE int is_in_span(const Site *here, i64 base, u64 index) {
    if (UNLIKELY(index >= here->span_length) || UNLIKELY(!calm_stamp)) return 0;
    return (u64)(base ^ here->span_base) < WINDOW_BYTES;
}

INLINE Place place_in_span(const Site *here, u64 index, i64 size) {
    return (Place){here->span_data + index * size, here->span_state + index * size};
}

// What is_concurrent comes to for a calm thread: the stamp is another thread's since the barrier, or an earlier block's.
INLINE int is_anothers(u64 stamp, i64 kind) {
    if (stamp >= stamp_time(calm_stamp) << TIME_SHIFT) return stamp_thread(stamp ^ calm_stamp) != 0;
    return kind == SPAN_WATCHED && stamp_time(stamp) - launch_clock < block_clock - launch_clock;
}

INLINE void add_span_reader(const Site *here, u64 cell, i64 site, int has_readers, i64 kind) {
    u64 now = calm_stamp | site << SITE_SHIFT;
    // `volatile` keeps this a branch. As a choice of address, it would hold up the loads that follow.
    if (has_readers && is_anothers(here->span_readers[cell], kind)) {
        ((volatile u64 *)here->span_second_readers)[cell] = now;
        if (kind == SPAN_WATCHED) here->span_buffer->has_second_readers = 1;
    } else {
        here->span_readers[cell] = now;
    }
}

INLINE int read_span(Site *here, u64 index, i64 address, i64 site, i64 size, i64 kind) {
    Buffer *buffer = here->span_buffer;
    i64 words = kind == SPAN_RACE_FREE ? 0 : size / 4, offset = address - buffer->start;
    u64 first = index * words, last = first + words;
    for (u64 cell = first; cell != last && offset < buffer->writers_end; cell++)
        if (UNLIKELY(is_anothers(here->span_writers[cell], kind))) return 0;
    for (u64 cell = first; cell != last; cell++) add_span_reader(here, cell, site, offset < buffer->readers_end, kind);
    if (kind == SPAN_TILE) extend(&here->span_reached, index + 1);
    else launch->global_reads += buffer->space == SPACE_GLOBAL;
    extend(&buffer->read_end, offset + size);
    if (words) extend(&buffer->readers_end, offset + size);
    return 1;
}

INLINE int write_span(Site *here, u64 index, i64 address, i64 site, u64 value, i64 size, i64 kind) {
    Buffer *buffer = here->span_buffer;
    i64 words = kind == SPAN_RACE_FREE ? 0 : size / 4, offset = address - buffer->start;
    u64 first = index * words, last = first + words;
    for (u64 cell = first; cell != last; cell++) {
        if (offset < buffer->writers_end) {
            u64 written = here->span_writers[cell];
            if (UNLIKELY(written & AGREED || is_anothers(written, kind))) return 0;
        }
        if (offset >= buffer->readers_end) continue;
        if (UNLIKELY(is_anothers(here->span_readers[cell], kind))) return 0;
        if (may_have_second_readers(buffer) && UNLIKELY(is_anothers(here->span_second_readers[cell], kind))) return 0;
    }
    for (u64 cell = first; cell != last; cell++) {
        u64 *writer = here->span_writers + cell, written = stamp_in(writer, offset, buffer->writers_end);
        u64 read = stamp_in(here->span_readers + cell, offset, buffer->readers_end);
        int changes_nothing = bytes_at(place_in_span(here, index, size).data, size) == value;
        *writer = calm_stamp | site << SITE_SHIFT | revision(written, read, calm_stamp, changes_nothing);
    }
    extend(&buffer->write_end, offset + size);
    if (words) extend(&buffer->writers_end, offset + size);
    if (kind != SPAN_TILE) note_global_store();
    return 1;
}

// Makes the kind a constant, so that each gets code of its own.
#define BY_KIND(action, here, ...)                                                 \
    (here->span_kind == SPAN_RACE_FREE ? action(here, __VA_ARGS__, SPAN_RACE_FREE) \
     : here->span_kind == SPAN_TILE    ? action(here, __VA_ARGS__, SPAN_TILE)      \
                                       : action(here, __VA_ARGS__, SPAN_WATCHED))

INLINE int load_plainly(i64 base, i64 address, i64 site, i64 size, u64 *value) {
    Site *here = &sites[site];
    u64 index = index_in_span(here, address, size);
    if (UNLIKELY(!is_in_span(here, base, index) || !is_set(place_in_span(here, index, size), size))) return 0;
    if (UNLIKELY(!BY_KIND(read_span, here, index, address, site, size))) return 0;
    *value = bytes_at(place_in_span(here, index, size).data, size);
    pf_fuel -= ACCESS_COST;
    return 1;
}

INLINE int store_plainly(i64 base, i64 address, i64 site, u64 value, i64 size) {
    Site *here = &sites[site];
    u64 index = index_in_span(here, address, size);
    if (UNLIKELY(!is_in_span(here, base, index))) return 0;
    if (UNLIKELY(!BY_KIND(write_span, here, index, address, site, value, size))) return 0;
    put(place_in_span(here, index, size), value, size);
    pf_fuel -= ACCESS_COST;
    return 1;
}

#define SIZED(size)                                                                                             \
    static NOINLINE u64 load_fully##size(i64 base, i64 address, i64 site) {                                     \
        Place place = load(base, address, site, size);                                                          \
        remember_span(place, base, site, size);                                                                 \
        return place.data ? bytes_at(place.data, size) : 0;                                                     \
    }                                                                                                           \
    u64 pf_load##size(i64 base, i64 address, i64 site) {                                                        \
        u64 value;                                                                                              \
        return load_plainly(base, address, site, size, &value) ? value : load_fully##size(base, address, site); \
    }                                                                                                           \
    static NOINLINE void store_fully##size(i64 base, i64 address, i64 site, u64 value) {                        \
        remember_span(store(base, address, site, value, size), base, site, size);                               \
    }                                                                                                           \
    void pf_store##size(i64 base, i64 address, i64 site, u64 value) {                                           \
        if (!store_plainly(base, address, site, value, size)) store_fully##size(base, address, site, value);    \
    }
SIZED(1) SIZED(2) SIZED(4) SIZED(8)

// Shorter still, for the inner loop of a tiled kernel: a site that names a shared array reads a word that nobody has
// written since the barrier, in the part that it has read before.
u64 pf_load_tile(i64 base, i64 address, i64 site) {
    const Site *here = &sites[site];
    u64 index = index_in_span(here, address, 4), this_time = stamp_time(calm_stamp) << TIME_SHIFT;
    // No stamp is below 0, so the last test also turns away a thread that is not calm.
    if (UNLIKELY(index >= here->span_reached) || UNLIKELY(!is_set(place_in_span(here, index, 4), 4)) ||
        UNLIKELY(here->span_writers[index] >= this_time))
        return pf_load4(base, address, site);
    add_span_reader(here, index, site, 1, SPAN_TILE);
    pf_fuel -= ACCESS_COST;
    return ((u32 *)here->span_data)[index];
}
