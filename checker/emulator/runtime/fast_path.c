// The fast path, for a load or store within its site's span that needs race history. Where anything is unusual, it goes
// on to races.c or access.c, having changed nothing.
#include "fast_path.h"
#include "access.h"
#include "history.h"
#include "races.h"
#include "spans.h"
#include "usage.h"

// Whether the stamp may be concurrent, as it is another thread's since the barrier, or is from an earlier turn.
INLINE int is_anothers(u64 stamp, u64 now, int is_shared) {
    if (stamp >= stamp_time(now) << TIME_SHIFT) return stamp_thread(stamp ^ now) != 0;
    return !is_shared && stamp_time(stamp) - launch_clock < turn_clock - launch_clock;
}

INLINE int has_more_writers(const Buffer *buffer, const u64 *cell, int is_shared) {
    return UNLIKELY(buffer->more_writers) && stamp_time(cell[MORE_WRITERS * buffer->cell_count]) >= live_from(is_shared);
}

// What a lock's holders replaced is kept among the readers, and a barrier does not order that.
INLINE int may_hide_holders(const Buffer *buffer, int is_shared) { return !is_shared && UNLIKELY(has_locks()) && buffer->more_readers; }

// inlined.c takes over a site in shared memory, as far as it need not move the buffer's ends.
INLINE void hand_over(Site *here, u64 end, i64 size) {
    if (!(here->flags & SITE_OWN) || block_size == launch->block_x) here->shared_length = end / size;
}

INLINE int read_span(Buffer *buffer, i64 offset, i64 site, i64 size, int is_shared) {
    u64 *writers = buffer->cells + offset / 4, *readers = writers + buffer->cell_count, now = stamp_now(site);
    if (may_hide_holders(buffer, is_shared)) return 0;
    for (int word = 0; word < size / 4 && (is_shared || offset < buffer->writers_end); word++) {
        if (UNLIKELY(is_anothers(writers[word], now, is_shared)) && !is_keeping(writers[word])) return 0;
        if (has_more_writers(buffer, writers + word, is_shared)) return 0;
        if (!is_shared && UNLIKELY(sites[site].flags & SITE_CACHED) && stamp_time(writers[word]) >= launch_clock) return 0;
    }
    // To record one word of two before giving up does no harm.
    for (int word = 0; word < size / 4; word++) {
        if (!(is_shared || offset < buffer->readers_end) || !is_anothers(readers[word], now, is_shared)) readers[word] = now;
        else if (UNLIKELY(keeps_every_access || buffer->more_readers == HOLDS_LISTS)) return 0;
        else readers[buffer->cell_count + word] = now, buffer->more_readers = HOLDS_STAMPS;
    }
    launch->global_reads += !is_shared;
    extend(&buffer->read_end, offset + size), extend(&buffer->readers_end, offset + size);
    if (is_shared) hand_over(&sites[site], buffer->readers_end, size);
    return 1;
}

INLINE int write_span(Buffer *buffer, i64 offset, i64 site, int changes_nothing, i64 size, int is_shared) {
    u64 *writers = buffer->cells + offset / 4, *readers = writers + buffer->cell_count, stamps[2];
    u64 now = stamp_now(site), tick = stamp_time(now) << TIME_SHIFT, live = is_shared ? tick : launch_clock << TIME_SHIFT;
    if (may_hide_holders(buffer, is_shared)) return 0;
    for (int word = 0; word < size / 4; word++) {
        u64 written = is_shared ? writers[word] : stamp_in(writers + word, offset, buffer->writers_end);
        u64 read = is_shared ? readers[word] : stamp_in(readers + word, offset, buffer->readers_end);
        stamps[word] = now;
        if (written >= live) {
            if (UNLIKELY(is_anothers(written, now, is_shared)) || has_more_writers(buffer, writers + word, is_shared)) return 0;
        }
        if (changes_nothing && UNLIKELY(sites[site].flags & SITE_MAY_KEEP)) {
            if (written >= live && !is_keeping(written)) return 0;
            continue;
        }
        if (read >= live) {
            u64 more = buffer->more_readers ? readers[buffer->cell_count + word] : 0;
            if (UNLIKELY(is_anothers(read, now, is_shared))) return 0;
            if (UNLIKELY(more >= live) && (more & LIST_BIT || is_anothers(more, now, is_shared))) return 0;
        }
        if (later(written, read) < live && !(sites[site].flags & SITE_MAY_KEEP)) continue;
        // As store_stamp has it, when the tick is the barrier's.
        u64 last = changes_nothing ? written : later(written, read);
        Revision revision = last >= tick ? IN_THIS_TICK : last >= live || !changes_nothing ? IN_THIS_LAUNCH : UNREVISED;
        if (changes_nothing && revision > stamp_revision(written)) revision = stamp_revision(written);
        stamps[word] |= (u64)revision << REVISION_SHIFT;
    }
    for (int word = 0; word < size / 4; word++) writers[word] = stamps[word];
    extend(&buffer->write_end, offset + size), extend(&buffer->writers_end, offset + size);
    if (is_shared) hand_over(&sites[site], buffer->writers_end, size);
    else launch->global_writes++, record_storing_thread();
    return 1;
}

// After a fence or a `__syncwarp`, or beside another thread's access, races.c must judge. The span still saves decoding.
INLINE void observe_in_span(i64 address, i64 site, i64 size, int writes, int changes_nothing) {
    Buffer *buffer = sites[site].span_buffer;
    i64 offset = address - buffer->start;
    record_use_in_span(buffer, offset, size, writes);
    check_races_in_span(buffer, offset, size, site, writes, changes_nothing);
}

// Makes the space a constant, so that each gets code of its own.
#define BY_SPACE(action, here, address, ...)                                                      \
    (here->span_buffer->space == SPACE_SHARED                                                     \
         ? action(here->span_buffer, (u64)(address - here->span_start) >> 2 << 2, __VA_ARGS__, 1) \
         : action(here->span_buffer, (u64)(address - here->span_start) >> 2 << 2, __VA_ARGS__, 0))

#define SIZED(size)                                                                                                        \
    /* It hands `value` back, so that a call of it can be a load's last step. */                                           \
    static NOINLINE u64 observe_load##size(i64 address, i64 site, u64 value) {                                             \
        return observe_in_span(address, site, size, 0, 0), value;                                                          \
    }                                                                                                                      \
    static NOINLINE void observe_store##size(i64 address, i64 site, int changes_nothing) {                                 \
        observe_in_span(address, site, size, 1, changes_nothing);                                                          \
    }                                                                                                                      \
    static NOINLINE u64 load_slowly##size(i64 base, i64 address, i64 site) {                                               \
        Place place = load(base, address, site, size);                                                                     \
        remember_span(place, base, site, size);                                                                            \
        return place.data ? bytes_at(place.data, size) : 0;                                                                \
    }                                                                                                                      \
    u64 pf_load_fast##size(i64 base, i64 address, i64 site) {                                                              \
        if (size < 4) return load_slowly##size(base, address, site);                                                       \
        const Site *here = &sites[site];                                                                                   \
        Place place = place_in_span(here, address);                                                                        \
        if (!is_in_span(here, base, address, size) || !is_set(place, size)) return load_slowly##size(base, address, site); \
        u64 value = bytes_at(place.data, size);                                                                            \
        if (pf_barrier_stamp && BY_SPACE(read_span, here, address, site, size)) return value;                              \
        return observe_load##size(address, site, value);                                                                   \
    }                                                                                                                      \
    static NOINLINE void store_slowly##size(i64 base, i64 address, i64 site, u64 value) {                                  \
        remember_span(store(base, address, site, value, size), base, site, size);                                          \
    }                                                                                                                      \
    void pf_store_fast##size(i64 base, i64 address, i64 site, u64 value) {                                                 \
        if (size < 4) return store_slowly##size(base, address, site, value);                                               \
        const Site *here = &sites[site];                                                                                   \
        Place place = place_in_span(here, address);                                                                        \
        if (!is_in_span(here, base, address, size)) return store_slowly##size(base, address, site, value);                 \
        int changes_nothing = bytes_at(place.data, size) == value;                                                         \
        put(place, value, size);                                                                                           \
        if (!(pf_barrier_stamp && BY_SPACE(write_span, here, address, site, changes_nothing, size)))                       \
            observe_store##size(address, site, changes_nothing);                                                           \
    }
SIZED(1) SIZED(2) SIZED(4) SIZED(8)
