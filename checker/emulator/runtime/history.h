// The accesses to each word that a later one could race with. See history.c.
#pragma once
#include "sections.h"

// A stamp is one access: 38 bits of time, 2 of Revision, 14 of site, 10 of thread.
enum { REVISION_SHIFT = 24, SITE_SHIFT = 10 };
// Of a store: when the word was last read or written with another value in it. No store that is concurrent with that
// access may pass for a harmless repeat of this one.
typedef enum { UNREVISED, IN_THIS_LAUNCH, SINCE_THE_BARRIER, IN_THIS_TICK } Revision;

INLINE u64 stamp_time(u64 stamp) { return stamp >> TIME_SHIFT; }
INLINE Revision stamp_revision(u64 stamp) { return stamp >> REVISION_SHIFT & 3; }
INLINE i64 stamp_site(u64 stamp) { return stamp >> SITE_SHIFT & (MAX_SITES - 1); }
INLINE u32 stamp_thread(u64 stamp) { return stamp & (MAX_THREADS - 1); }
INLINE u64 stamp_now(i64 site) { return clock_now << TIME_SHIFT | site << SITE_SHIFT | current->number; }

// This launch has left no stamp from a plane's `end` on. Not looking there saves a cache miss, or a page fault.
INLINE u64 stamp_in(const u64 *cell, i64 offset, i64 end) { return offset < end ? *cell : 0; }

// From when on an access can still be raced with.
INLINE u64 live_from(int is_shared) { return is_shared ? barrier_clock : launch_clock; }

INLINE Revision age_of(u64 stamp, int is_shared) {
    if (stamp_time(stamp) == clock_now) return IN_THIS_TICK;
    if (stamp_time(stamp) < live_from(is_shared)) return UNREVISED;
    return stamp_time(stamp) >= barrier_clock ? SINCE_THE_BARRIER : IN_THIS_LAUNCH;
}

// A store's stamp. `written` and `read` are the word's stamps before it.
INLINE u64 store_stamp(i64 site, u64 written, u64 read, int changes_nothing, int is_shared) {
    Revision revision = age_of(changes_nothing ? written : later(written, read), is_shared);
    if (changes_nothing && revision > stamp_revision(written)) revision = stamp_revision(written);
    if (!changes_nothing && !revision && sites[site].flags & SITE_MAY_KEEP) revision = IN_THIS_LAUNCH;
    return stamp_now(site) | (u64)revision << REVISION_SHIFT;
}

// A store that may keep the old value is revised unless it did keep it.
INLINE int is_keeping(u64 stamp) { return !stamp_revision(stamp) && sites[stamp_site(stamp)].flags & SITE_MAY_KEEP; }
INLINE u32 stamp_kind(u64 stamp) { return is_keeping(stamp) ? KIND_KEEP : sites[stamp_site(stamp)].kind; }

enum {
    STORES = KIND_STORE | KIND_VOLATILE_STORE,
    ATOMICS = KIND_ATOMIC | KIND_BLOCK_ATOMIC,
    READS = KIND_READ | KIND_PEEK | KIND_POLL,
};

// The kinds of access that one of this kind can race with.
INLINE u32 rivals_of(u32 kind) {
    static const u32 rivals[] = {
        [__builtin_ctz(KIND_READ)] = STORES | ATOMICS,
        [__builtin_ctz(KIND_PEEK)] = STORES,
        [__builtin_ctz(KIND_POLL)] = KIND_STORE,
        [__builtin_ctz(KIND_STORE)] = STORES | ATOMICS | KIND_KEEP | READS,
        [__builtin_ctz(KIND_VOLATILE_STORE)] = STORES | ATOMICS | KIND_KEEP | KIND_READ | KIND_PEEK,
        [__builtin_ctz(KIND_KEEP)] = STORES | ATOMICS | KIND_KEEP,
        [__builtin_ctz(KIND_ATOMIC)] = STORES | KIND_BLOCK_ATOMIC | KIND_KEEP | KIND_READ,
        [__builtin_ctz(KIND_BLOCK_ATOMIC)] = STORES | ATOMICS | KIND_KEEP | KIND_READ,
    };
    return rivals[__builtin_ctz(kind)];
}

// Whether an access of this kind can race with all that one of the other can.
INLINE int is_as_strong(u32 kind, u32 other) { return kind == other || !(rivals_of(other) & ~rivals_of(kind)); }

// Of a live stamp.
INLINE Order order_of(u64 stamp) {
    u64 time = stamp_time(stamp);
    if (time >= turn_clock && (time < barrier_clock || stamp_thread(stamp) == current->number)) return ORDERED;
    if (!block_order.is_ordering || (time < block_order.start && !block_order.has_clocks)) return CONCURRENT;
    return order_after(stamp_thread(stamp), time);
}

// Each cell has a place in four planes, so that a buffer touches only the pages of those that it needs.
enum { WRITERS, READERS, MORE_READERS, MORE_WRITERS, PLANES };
// What a buffer's `more_readers` and `more_writers` say of those planes.
enum { UNUSED, HOLDS_STAMPS, HOLDS_LISTS };

// The readers or the writers of one cell. `more` is a stamp, or a list with the time of its newest.
typedef struct {
    u64 first, more;  // 0 if not live
    u64 *first_cell, *more_cell;
    i64 *more_use;
} History;

typedef struct {
    u64 stamp;
    u32 next, kinds;  // of this stamp and all the older ones
} Entry;
extern Entry *entries;

#define LIST_BIT (1ull << REVISION_SHIFT)
#define HOLDER_BIT (2ull << REVISION_SHIFT)  // of a lone stamp: it was made in the same lock as the one that replaced it
INLINE Entry *entry_at(u32 number) { return number ? &entries[number] : 0; }
INLINE Entry *list_in(u64 more) { return more & LIST_BIT ? entry_at(more & (LIST_BIT - 1)) : 0; }
INLINE u64 newest_in(u64 more) { return more & LIST_BIT ? list_in(more)->stamp : more; }

// With barriers alone, any two concurrent accesses of one kind stand for all: no later one is ordered after just those.
extern int keeps_every_access;

INLINE History history_of(Buffer *buffer, i64 number, i64 offset, int plane) {
    u64 *cell = buffer->cells + number, live = live_from(buffer->space == SPACE_SHARED) << TIME_SHIFT;
    History history = {.first_cell = cell + plane * buffer->cell_count};
    history.more_cell = cell + (plane == WRITERS ? MORE_WRITERS : MORE_READERS) * buffer->cell_count;
    history.more_use = plane == WRITERS ? &buffer->more_writers : &buffer->more_readers;
    history.first = stamp_in(history.first_cell, offset, plane == WRITERS ? buffer->writers_end : buffer->readers_end);
    if (history.first < live) history.first = 0;
    else if (*history.more_use && *history.more_cell >= live) history.more = *history.more_cell;
    return history;
}

void remember(History history, u64 stamp, u32 kind), replace_more(History history, u64 stamp), forget_more(History history);
// Adds it to `more`, whatever that holds.
void add_to_more(History history, u64 stamp);
void make_cells(Buffer *buffer, i64 shift), forget_lists(void), pf_forget(Buffer *buffer);
