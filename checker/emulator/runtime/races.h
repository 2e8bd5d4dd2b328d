// The clock and the stamps by which races.c orders accesses.
#pragma once
#include "state.h"

extern u64 clock_now, launch_clock, block_clock, barrier_clock;
// When the first blocks to run started, and their numbers, to name the other block in a report.
enum { REMEMBERED_BLOCKS = 1 << 16 };
extern u64 block_clocks[REMEMBERED_BLOCKS], block_numbers[REMEMBERED_BLOCKS];

// A stamp: 38 bits of time, these 2 flags of a writer's, 14 of site, 10 of thread.
#define AGREED (1ull << 24)   // several threads stored this same value
#define REVISED (1ull << 25)  // it had just read or stored another value here, so nobody may agree with it
enum { TIME_SHIFT = 26, SITE_SHIFT = 10 };
INLINE u64 stamp_time(u64 stamp) { return stamp >> TIME_SHIFT; }
INLINE i64 stamp_site(u64 stamp) { return stamp >> SITE_SHIFT & (MAX_SITES - 1); }
INLINE u32 stamp_thread(u64 stamp) { return stamp & (MAX_THREADS - 1); }

INLINE u64 stamp_now(i64 site) { return clock_now << TIME_SHIFT | site << SITE_SHIFT | current->number; }

// This launch has left no stamp from a plane's `end` on. Not looking there saves a cache miss, or a page fault.
INLINE u64 stamp_in(const u64 *cell, i64 offset, i64 end) { return offset < end ? *cell : 0; }

INLINE int may_have_second_readers(const Buffer *buffer) {
    return buffer->has_second_readers || buffer->space == SPACE_SHARED;
}

// The flag for a store's stamp. `written` and `read` are the cell's stamps before it.
INLINE u64 revision(u64 written, u64 read, u64 now, int changes_nothing) {
    u64 this_tick = stamp_time(now) << TIME_SHIFT;
    if (changes_nothing) return written >= this_tick ? written & REVISED : 0;
    return written >= this_tick || read >= this_tick ? REVISED : 0;
}

INLINE u64 later(u64 time, u64 other) { return time > other ? time : other; }

void check_races(Buffer *buffer, i64 offset, i64 size, i64 site, int writes, int changes_nothing);
void pf_fence(void), release(i64 address), acquire(i64 address);
