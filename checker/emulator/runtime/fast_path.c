// The fast path, for a load or store within its site's span that needs race history. Where anything is unusual, it goes
// on to access.c, having changed nothing.
#include "fast_path.h"
#include "access.h"
#include "races.h"
#include "spans.h"
#include "usage.h"

// Whether barriers are all that orders the running thread after others.
INLINE int has_only_barriers(void) { return clock_now == barrier_clock && !current->acquired; }

// What is_concurrent comes to for such a thread: the stamp is another thread's since the barrier, or an earlier block's.
INLINE int is_anothers(u64 stamp, u64 now, int is_shared) {
    if (stamp >= stamp_time(now) << TIME_SHIFT) return stamp_thread(stamp ^ now) != 0;
    return !is_shared && stamp_time(stamp) - launch_clock < block_clock - launch_clock;
}

INLINE int read_span(Buffer *buffer, i64 offset, i64 site, i64 size, int is_shared) {
    u64 *writers = buffer->cells + offset / 4, *readers = writers + buffer->cell_count;
    u64 now = stamp_now(site);
    for (int word = 0; word < size / 4 && (is_shared || offset < buffer->writers_end); word++)
        if (UNLIKELY(is_anothers(writers[word], now, is_shared))) return 0;
    for (int word = 0; word < size / 4; word++) {
        // `volatile` keeps this a branch. As a choice of address, it would hold up the loads that follow.
        if ((is_shared || offset < buffer->readers_end) && is_anothers(readers[word], now, is_shared))
            ((volatile u64 *)readers)[buffer->cell_count + word] = now, buffer->has_second_readers = 1;
        else readers[word] = now;
    }
    launch->global_reads += !is_shared;
    extend(&buffer->read_end, offset + size), extend(&buffer->readers_end, offset + size);
    return 1;
}

INLINE int write_span(Buffer *buffer, i64 offset, i64 site, int changes_nothing, i64 size, int is_shared) {
    u64 *writers = buffer->cells + offset / 4, *readers = writers + buffer->cell_count, stamps[2];
    u64 now = stamp_now(site);
    for (int word = 0; word < size / 4; word++) {
        u64 written = is_shared ? writers[word] : stamp_in(writers + word, offset, buffer->writers_end);
        u64 read = is_shared ? readers[word] : stamp_in(readers + word, offset, buffer->readers_end);
        if (UNLIKELY(written & AGREED || is_anothers(written, now, is_shared))) return 0;
        if (read && UNLIKELY(is_anothers(read, now, is_shared) ||
                             (buffer->has_second_readers && is_anothers(readers[buffer->cell_count + word], now, is_shared))))
            return 0;
        stamps[word] = now | revision(written, read, now, changes_nothing);
    }
    for (int word = 0; word < size / 4; word++) writers[word] = stamps[word];
    extend(&buffer->write_end, offset + size), extend(&buffer->writers_end, offset + size);
    if (!is_shared) launch->global_writes++, record_storing_thread();
    return 1;
}

INLINE int is_in_span(const Site *here, i64 base, i64 address, i64 size) {
    int is_inside = size >= 4 && element_number(address - here->span_start, size) < here->span_length;
    return is_inside && has_only_barriers() && is_from_span(here, base);
}

// Makes the space a constant, so that each gets code of its own.
#define BY_SPACE(action, here, address, ...)                                                      \
    (here->span_buffer->space == SPACE_SHARED                                                     \
         ? action(here->span_buffer, (u64)(address - here->span_start) >> 2 << 2, __VA_ARGS__, 1) \
         : action(here->span_buffer, (u64)(address - here->span_start) >> 2 << 2, __VA_ARGS__, 0))

#define SIZED(size)                                                                                                         \
    static NOINLINE u64 load_slowly##size(i64 base, i64 address, i64 site) {                                                \
        Place place = load(base, address, site, size);                                                                      \
        remember_span(place, base, site, size);                                                                             \
        return place.data ? bytes_at(place.data, size) : 0;                                                                 \
    }                                                                                                                       \
    u64 pf_load_fast##size(i64 base, i64 address, i64 site) {                                                               \
        const Site *here = &sites[site];                                                                                    \
        Place place = place_in_span(here, address);                                                                         \
        if (is_in_span(here, base, address, size) && is_set(place, size) && BY_SPACE(read_span, here, address, site, size)) \
            return bytes_at(place.data, size);                                                                              \
        return load_slowly##size(base, address, site);                                                                      \
    }                                                                                                                       \
    static NOINLINE void store_slowly##size(i64 base, i64 address, i64 site, u64 value) {                                   \
        remember_span(store(base, address, site, value, size), base, site, size);                                           \
    }                                                                                                                       \
    void pf_store_fast##size(i64 base, i64 address, i64 site, u64 value) {                                                  \
        const Site *here = &sites[site];                                                                                    \
        Place place = place_in_span(here, address);                                                                         \
        if (is_in_span(here, base, address, size) &&                                                                        \
            BY_SPACE(write_span, here, address, site, bytes_at(place.data, size) == value, size))                           \
            return put(place, value, size);                                                                                 \
        store_slowly##size(base, address, site, value);                                                                     \
    }
SIZED(1) SIZED(2) SIZED(4) SIZED(8)
