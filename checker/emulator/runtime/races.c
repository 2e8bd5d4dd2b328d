// Finds two threads that use the same bytes, at least one of them writing, with nothing to order them.
//
// Blocks run one after another, and a clock ticks at each block, barrier, warp call and fence. Each word
// remembers its last writer and two readers, each as a stamp of time, site and thread.
#include "races.h"
#include "faults.h"
#include "spans.h"

u64 clock_now = 1, launch_clock, block_clock, barrier_clock, block_clocks[REMEMBERED_BLOCKS], block_numbers[REMEMBERED_BLOCKS];

INLINE int in_same_warp(u64 stamp) {
    return stamp_time(stamp) >= block_clock && stamp_thread(stamp) / WARP == current->number / WARP;
}

INLINE int is_concurrent(u64 stamp, const Buffer *buffer) {
    u64 time = stamp_time(stamp);
    if (time < barrier_clock)
        return buffer->space != SPACE_SHARED && time >= launch_clock && time < block_clock && time >= current->acquired;
    if (stamp_thread(stamp) == current->number || time < current->acquired) return 0;
    return !(UNLIKELY(time < current->warp_clock) && in_same_warp(stamp));
}

// A lock or a flag orders threads: one releases its address, and another then acquires it. That is judged leniently:
// the second comes after all that anybody did before the release. Addresses that share a slot can only excuse a race.
enum { RELEASE_SLOTS = 65521 };
static u64 release_clocks[RELEASE_SLOTS], last_release;

INLINE u64 *release_clock(i64 address) { return &release_clocks[(u64)address % RELEASE_SLOTS]; }

// Marking gives the same result in any order. So does a test that neither the old nor the new mark passes.
static int ignores_mark(i64 read, i64 write) {
    if (sites[read].action != ACTION_READ || !(sites[write].flags & SITE_MARKS)) return 0;
    const Site *test = &sites[read], *marked = &sites[write], *unmarked = &sites[marked->partner];
    return test == unmarked ||
           (test->has_value && unmarked->has_value && test->value != unmarked->value && test->value != marked->value);
}

static int is_accepted_idiom(u64 stamp, i64 site) {
    i64 other = stamp_site(stamp), a = sites[site].action, b = sites[other].action;
    if (a == ACTION_ATOMIC && b == ACTION_ATOMIC) return 1;
    if (ignores_mark(site, other) || ignores_mark(other, site)) return 1;
    // A look at the word before a compare-and-swap, minimum or maximum on it.
    if (a == ACTION_READ && sites[other].flags & SITE_RETRIES && site < other) return 1;
    if (b == ACTION_READ && sites[site].flags & SITE_RETRIES && other < site) return 1;
    // Polling a counter that others update atomically.
    if (a == ACTION_READ && b == ACTION_ATOMIC && sites[site].flags & SITE_VOLATILE) return 1;
    if (b == ACTION_READ && a == ACTION_ATOMIC && sites[other].flags & SITE_VOLATILE) return 1;
    // The classic warp reduction, which relies on lanes moving in step.
    return a != b && sites[site].flags & sites[other].flags & SITE_VOLATILE && in_same_warp(stamp);
}

static COLD int conflict(u64 stamp, i64 site, Buffer *buffer, i64 offset) {
    // Whoever has acquired an address also comes after the atomics that released it. The last may be its own.
    u64 released = *release_clock(buffer->start + offset);
    int has_acquired = current->acquired && released > launch_clock && later(current->acquired, current->fenced) >= released;
    if ((has_acquired && sites[stamp_site(stamp)].action == ACTION_ATOMIC) || is_accepted_idiom(stamp, site)) return 0;
    i64 window = buffer - launch->buffers;
    Fault *fault = report(PROBLEM_RACE, site, window, -1, buffer->start + offset, offset, stamp_site(stamp));
    if (!fault) return 1;
    i64 block = block_number;
    if (stamp_time(stamp) < block_clock) {
        i64 turn = launch->blocks_run < REMEMBERED_BLOCKS ? launch->blocks_run : REMEMBERED_BLOCKS - 1;
        while (block_clocks[turn] > stamp_time(stamp)) turn--;
        block = turn < REMEMBERED_BLOCKS - 1 ? block_numbers[turn] : -1;
    }
    fault->other_thread = block < 0 ? -1 : block * block_size + stamp_thread(stamp);
    return 1;
}

// Three planes of cells, so that a buffer that is only read never touches the pages of the other two.
enum { PLANES = 3 };

// Cells start one to a word, and split into bytes when a buffer first sees a narrower access.
static COLD void make_cells(Buffer *buffer, i64 shift) {
    u64 *old = buffer->cells;
    i64 old_count = buffer->cell_count, count = (buffer->size >> shift) + 1;
    buffer->cell_shift = shift, buffer->cell_count = count;
    if (old) forget_spans();
    u64 *cells = zeroed(PLANES * count, sizeof(u64));
    for (int plane = 0; old && cells && plane < PLANES; plane++) {
        i64 end = plane ? buffer->readers_end : buffer->writers_end;
        for (i64 byte = 0; byte < end; byte++) {
            u64 stamp = old[plane * old_count + byte / 4];
            if (stamp_time(stamp) >= launch_clock) cells[plane * count + byte] = stamp;
        }
    }
    free(old);
    buffer->cells = cells;
}

void pf_forget(Buffer *buffer) {
    free(buffer->cells);
    buffer->cells = 0;
}

// One cell's history as it was before the access, and where to write the new one.
typedef struct {
    u64 *writer, *reader, *second_reader;
    u64 written, read;
} Cell;

INLINE i64 stamp_action(u64 stamp) { return sites[stamp_site(stamp)].action; }

// Buffers 64 apart share a bit, which can only excuse a read.
INLINE u64 buffer_bit(const Buffer *buffer) { return 1ull << (u64)(buffer - launch->buffers) % 64; }

INLINE void add_reader(Cell cell, Buffer *buffer, i64 site) {
    if (is_concurrent(cell.read, buffer)) *cell.second_reader = stamp_now(site), buffer->has_second_readers = 1;
    else *cell.reader = stamp_now(site);
}

INLINE void read_cell(Cell cell, Buffer *buffer, i64 offset, i64 site) {
    // A value that several threads agree on is safe to read only after one's own store of it.
    if (UNLIKELY(is_concurrent(cell.written, buffer)) && !(cell.written & AGREED && current->agreed & buffer_bit(buffer)))
        conflict(cell.written, site, buffer, offset);
    add_reader(cell, buffer, site);
}

// The readers' planes also keep stores that the writer's plane has no room for. Repeating their value is harmless.
INLINE int disturbs(u64 stamp, const Buffer *buffer, int changes_nothing) {
    return UNLIKELY(is_concurrent(stamp, buffer)) && !(changes_nothing && stamp_action(stamp) == ACTION_WRITE);
}

INLINE void write_cell(Cell cell, Buffer *buffer, i64 offset, i64 size, i64 site, int changes_nothing) {
    u64 written = cell.written;
    int after_write = is_concurrent(written, buffer), after_read = disturbs(cell.read, buffer, changes_nothing);
    int is_repeat = written & AGREED && stamp_time(written) >= barrier_clock;
    if (UNLIKELY(after_write || is_repeat) && changes_nothing && stamp_action(written) == ACTION_WRITE &&
        (!(written & REVISED) || sites[site].flags & SITE_MARKS) &&
        !(after_read && sites[site].flags & SITE_VOLATILE)) {
        *cell.writer |= AGREED, current->agreed |= buffer_bit(buffer), any_ordered = 1;
        // The first writer may go on to store something else, which this store could undo.
        add_reader(cell, buffer, site), extend(&buffer->readers_end, offset + size);
        return;
    }
    int has_raced = after_read && conflict(cell.read, site, buffer, offset);
    if (!has_raced && cell.read && may_have_second_readers(buffer) && disturbs(*cell.second_reader, buffer, changes_nothing))
        has_raced = conflict(*cell.second_reader, site, buffer, offset);
    if (!has_raced && UNLIKELY(after_write)) conflict(written, site, buffer, offset);

    int is_atomic = sites[site].action == ACTION_ATOMIC;
    // An atomic must not hide the store that set its word up, which other blocks may be racing with.
    if (is_atomic && stamp_time(written) >= launch_clock && stamp_action(written) == ACTION_WRITE)
        *cell.reader = written, extend(&buffer->readers_end, offset + size);
    // Nor may one that adds to an earlier block's total hide that block.
    int joins_total =
        is_atomic && after_write && stamp_action(written) == ACTION_ATOMIC && stamp_time(written) < block_clock;
    u64 now = stamp_now(site);
    if (!joins_total) *cell.writer = now | revision(written, cell.read, now, changes_nothing);
}

INLINED void check_races(Buffer *buffer, i64 offset, i64 size, i64 site, int writes, int changes_nothing) {
    int is_narrow = (offset | size) & 3;
    if (!needs_history(buffer)) return;
    if (UNLIKELY(!buffer->cells || (is_narrow && buffer->cell_shift))) make_cells(buffer, is_narrow ? 0 : 2);
    if (UNLIKELY(!buffer->cells)) return;
    i64 count = buffer->cell_count, last = (offset + size - 1) >> buffer->cell_shift;
    for (i64 number = offset >> buffer->cell_shift; number <= last; number++) {
        u64 *writer = buffer->cells + number, *reader = writer + count;
        Cell cell = {writer, reader, reader + count, stamp_in(writer, offset, buffer->writers_end),
                     stamp_in(reader, offset, buffer->readers_end)};
        if (writes) write_cell(cell, buffer, offset, size, site, changes_nothing);
        else read_cell(cell, buffer, offset, site);
    }
    extend(writes ? &buffer->writers_end : &buffer->readers_end, offset + size);
}

void pf_fence(void) { current->fenced = ++clock_now, any_ordered = 1; }

// Follows an atomic or a volatile store.
INLINED void release(i64 address) {
    u64 time = later(current->fenced, current->acquired);
    if (time > launch_clock) last_release = clock_now, *release_clock(address) = later(*release_clock(address), time);
}

// Comes before an atomic or a volatile load.
INLINED void acquire(i64 address) {
    if (last_release > launch_clock && *release_clock(address) > later(launch_clock, current->acquired))
        current->acquired = *release_clock(address), any_ordered = 1;
}
