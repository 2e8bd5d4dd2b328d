// Finds two threads that use the same bytes, at least one of them writing, with nothing to order them.
#include "races.h"
#include "faults.h"
#include "flags.h"
#include "history.h"
#include "spans.h"

enum { MOST_BESIDE_LOCK = 16 };

// The access that is being checked.
typedef struct {
    Buffer *buffer;
    i64 offset, site;
    u32 rivals;
} Use;

INLINE int is_strong(const Site *site) { return site->action == ACTION_ATOMIC || site->flags & SITE_VOLATILE; }

static int in_same_warp(u64 stamp) {
    return stamp_thread(stamp) / WARP == current->number / WARP && block_at(stamp_time(stamp)) == block_number;
}

// Marking gives the same result in any order. So does a test that neither the old nor the new mark passes.
static int ignores_mark(const Site *test, const Site *marked) {
    if (test->action != ACTION_READ || !(marked->flags & SITE_MARKS)) return 0;
    const Site *unmarked = &sites[marked->partner];
    return test == unmarked ||
           (test->has_value && unmarked->has_value && test->value != unmarked->value && test->value != marked->value);
}

// What is told of each of two accesses in turn.
static int is_excused_against(i64 site, i64 other_site, u64 stamp) {
    const Site *one = &sites[site], *other = &sites[other_site];
    if (ignores_mark(one, other)) return 1;
    if (one->flags & SITE_POLLS && other->kind == KIND_VOLATILE_STORE) return 1;
    if (one->flags & SITE_RELAXES && other->flags & SITE_RETRIES) return leave_unchecked(site, GAP_RELAXATION);
    if (one->flags & SITE_STOPS && is_strong(other)) return leave_unchecked(site, GAP_EARLY_STOP);
    // The textbooks' warp reduction.
    if (one->action == ACTION_READ && one->flags & SITE_VOLATILE && other->kind == KIND_VOLATILE_STORE && in_same_warp(stamp))
        return leave_unchecked(site, GAP_LOCKSTEP);
    return 0;
}

INLINE Word word_of(const Use *use) { return (Word){use->buffer->start + use->offset, use->buffer->space == SPACE_SHARED}; }

static int is_excused(u64 stamp, const Use *use, Order order) {
    const Site *here = &sites[use->site], *other = &sites[stamp_site(stamp)];
    // Only the block's own atomics are atomic to one whose scope is the block.
    if (here->kind & ATOMICS && other->kind & ATOMICS && block_at(stamp_time(stamp)) == block_number) return 1;
    // After a flag, a GPU takes an atomic or a volatile access to memory itself, with or without a fence.
    int is_after_flag = order == UNFENCED && !own_order()->lock.is_proved;
    if (is_after_flag && is_strong(here)) return 1;
    int is_signal = is_strong(other) && other->action != ACTION_READ;
    int is_in_scope = !((here->kind | other->kind) & KIND_BLOCK_ATOMIC) || block_at(stamp_time(stamp)) == block_number;
    if (is_signal && is_in_scope && has_seen_write(word_of(use), stamp_time(stamp))) return 1;
    if (is_excused_against(use->site, stamp_site(stamp), stamp) || is_excused_against(stamp_site(stamp), use->site, stamp)) return 1;
    if (order == BY_LOCK_ORDER && block_order.has_learnt) return leave_unchecked(use->site, GAP_LOCK_ORDER);
    // NVIDIA's sample of a reduction's last block reads plain memory so.
    return is_after_flag && !block_order.has_waited && leave_unchecked(use->site, GAP_TICKET);
}

// What would most likely have ordered the two.
static i64 what_is_lacking(u64 stamp, const Use *use, Order order, i64 block) {
    if (sites[use->site].kind & ATOMICS && sites[stamp_site(stamp)].kind & ATOMICS) return LACK_DEVICE_ATOMIC;
    if (order == BY_LOCK_ORDER) return LACK_LOCK;
    if (block != block_number && launch->has_block_fence && block_order.has_clocks) return LACK_DEVICE_FENCE;
    if (own_order()->lock.is_proved) return LACK_LOCK_FENCES;
    if (order == UNFENCED) return LACK_FENCE_AFTER;
    if (block_order.has_waited && !(sites[use->site].flags & SITE_POLLS)) return LACK_FENCE_BEFORE;
    int follows_shuffle = block_order.last_shuffle >= stamp_time(stamp) && current->operation > SYNC_WARP;
    return follows_shuffle && in_same_warp(stamp) ? LACK_WARP_BARRIER : LACK_UNKNOWN;
}

static COLD int report_race(u64 stamp, const Use *use, Order order) {
    Buffer *buffer = use->buffer;
    i64 address = buffer->start + use->offset;
    Fault *fault = report(PROBLEM_RACE, use->site, window_of(buffer), -1, address, use->offset, stamp_site(stamp));
    if (!fault) return 1;
    i64 block = block_at(stamp_time(stamp));
    fault->other_thread = block < 0 ? -1 : block * block_size + stamp_thread(stamp);
    fault->lack = what_is_lacking(stamp, use, order, block);
    return 1;
}

static NOINLINE int judge(u64 stamp, const Use *use, Order order) {
    u64 time = stamp_time(stamp);
    if (order == CONCURRENT) order = order_without_fence(stamp_thread(stamp), time);
    else if (was_unfenced_in_lock(block_at(time), stamp_thread(stamp), time)) order = UNFENCED;
    return order != ORDERED && !is_excused(stamp, use, order) && report_race(stamp, use, order);
}

// Returns whether it reported a race.
INLINE int check_stamp(u64 stamp, const Use *use) {
    if (!stamp || !(stamp_kind(stamp) & use->rivals)) return 0;
    Order order = order_of(stamp);
    return UNLIKELY(order != ORDERED || has_unfenced_locks) && judge(stamp, use, order);
}

static NOINLINE int check_list(u64 list, const Use *use) {
    // After a barrier, many threads with the same clocks come to the same long list.
    static struct Cleared { u64 list, barrier; i64 site; u32 rivals; Clock known, seen[SCOPES]; } last;
    const Clocks *own = own_clocks();
    struct Cleared now = {list, barrier_clock, use->site, use->rivals, own->known, {own->seen[0], own->seen[1]}};
    if (!__builtin_memcmp(&now, &last, sizeof now)) return 0;
    // As when the thread with the last ticket resets the counter.
    int has_only_atomics = list_in(list)->kinds == KIND_ATOMIC && sites[use->site].kind != KIND_BLOCK_ATOMIC;
    if (has_only_atomics && has_seen_write(word_of(use), stamp_time(list))) return 0;
    for (const Entry *entry = list_in(list); entry && entry->kinds & use->rivals; entry = entry_at(entry->next)) {
        pf_fuel -= ACCESS_COST / 2;
        if (check_stamp(entry->stamp, use)) return 1;
    }
    if (stamp_time(list) < barrier_clock && !own_order()->lock.address) last = now;
    return 0;
}

INLINE int check_history(History history, const Use *use) {
    if (check_stamp(history.first, use)) return 1;
    if (!(history.more & LIST_BIT)) return check_stamp(history.more, use);
    return list_in(history.more)->kinds & use->rivals && check_list(history.more, use);
}

INLINE int is_store_in_order(u64 stamp, int is_ordered) {
    return stamp && stamp_kind(stamp) & STORES && (order_of(stamp) == ORDERED) == is_ordered;
}

// A cell's stores all have its present value. So a thread that comes after one of them reads that value in any order.
static NOINLINE int follows_a_store(u64 first, u64 more) {
    if (is_store_in_order(first, 1) || is_store_in_order(newest_in(more), 1)) return 1;
    for (const Entry *entry = list_in(more); entry && entry->kinds & STORES; entry = entry_at(entry->next)) {
        pf_fuel -= 2;
        if (is_store_in_order(entry->stamp, 1)) return 1;
    }
    return 0;
}

// Whether a store of the same value as this concurrent one could come before an access that this one followed.
static int could_undo(u64 stamp) {
    if (stamp_revision(stamp) == UNREVISED) return 0;
    if (stamp_revision(stamp) == IN_THIS_TICK) return 1;
    if (block_order.has_clocks && has_any_times(own_clocks())) return 0;
    if (stamp_revision(stamp) == IN_THIS_LAUNCH) return block_at(stamp_time(stamp)) != block_number;
    return !(in_same_warp(stamp) && own_order()->lanes_clock > barrier_clock);
}

INLINE int is_own(u64 stamp) { return stamp_time(stamp) >= turn_clock && stamp_thread(stamp) == current->number; }
INLINE int may_learn(i64 site) { return !block_order.has_learnt && !(sites[site].flags & SITE_ACCUMULATES); }

INLINE int was_locked(u64 stamp) { return was_locked_at(stamp_time(stamp)); }
INLINE u64 common_locks(u64 stamp) { return locks_in_common(stamp_thread(stamp), stamp_time(stamp)); }

INLINE int has_same_locks(u64 stamp) { return stamp_time(stamp) >= block_order.locks_changed_at; }
INLINE int block_has_lock(void) { return UNLIKELY(block_order.locks_held) && may_be_locks(); }
INLINE int is_in_lock(const Use *use) { return block_has_lock() && !is_lock_word(word_of(use)); }

// An access in a lock does not stand for the one before it, which the next holder could have met by coming sooner.
// So that is kept among the readers. Of the same lock's holders, one is kept for all: see `check_holders`.
// Returns 0 if the running thread is under no lock that it was not under at `stamp`.
static NOINLINE int keep_beside_lock(u64 stamp, History readers, const Use *use) {
    u64 held = has_same_locks(stamp) ? 0 : common_locks(stamp_now(use->site)), common = held ? common_locks(stamp) : 0;
    int is_holders = common == held, count = 0;
    if (!held || (is_holders && is_own(stamp))) return 0;
    for (Entry only = {readers.more}, *entry = list_in(readers.more) ?: &only; entry && entry->stamp; entry = entry_at(entry->next)) {
        if (++count == MOST_BESIDE_LOCK) break;
        u64 theirs = common && is_as_strong(stamp_kind(entry->stamp), stamp_kind(stamp)) ? common_locks(entry->stamp) : 0;
        if (theirs && !(theirs & ~common)) return 1;
    }
    if (!readers.first) *readers.first_cell = stamp;
    // Each holder's store would have to go through a long list.
    if (count == MOST_BESIDE_LOCK && stamp_kind(stamp) & STORES) leave_unchecked(use->site, GAP_LOCK_ORDER), replace_more(readers, stamp);
    // A holder's store stands for a holder's read, and the fast path takes no list.
    else if (is_holders && (!count || (count == 1 && common_locks(readers.more) == held))) replace_more(readers, stamp), *readers.more_cell |= HOLDER_BIT;
    else add_to_more(readers, stamp);
    extend(&use->buffer->readers_end, use->offset + sites[use->site].size);
    return 1;
}

// Outside the lock, an access must also come after the holders that were not kept: those up to the `latest` access.
static NOINLINE void check_holders(u64 latest, u64 more, const Use *use) {
    if (!may_be_locks() || is_lock_word(word_of(use))) return;
    Entry only = {more, .kinds = use->rivals};
    for (const Entry *entry = list_in(more) ?: &only; entry && entry->kinds & use->rivals; entry = entry_at(entry->next)) {
        u64 stamp = entry->stamp, time = stamp_time(stamp);
        if (!was_locked(stamp) || !(stamp_kind(stamp) & use->rivals) || common_locks(stamp)) continue;
        if (!follows_holders_since(stamp_thread(stamp), time, stamp_time(latest))) leave_unchecked(use->site, GAP_LOCK_ORDER);
    }
}

INLINE int check_readers(History writers, History readers, const Use *use) {
    if (check_history(readers, use)) return 1;
    if (UNLIKELY(has_locks()) && readers.more) check_holders(later(writers.first, use->rivals & READS ? readers.first : 0), readers.more, use);
    return 0;
}

INLINE void check_read(History writers, History readers, Use use) {
    if (UNLIKELY(block_order.locks_held) && writers.first && may_learn(use.site))
        block_order.has_learnt |= !is_own(writers.first) || writers.more;
    if (UNLIKELY(writers.more) && follows_a_store(writers.first, writers.more)) use.rivals &= ~STORES;
    if (!check_history(writers, &use) && UNLIKELY(has_locks())) check_readers(writers, readers, &use);
    if (readers.first && is_in_lock(&use) && keep_beside_lock(readers.first, readers, &use)) *readers.first_cell = stamp_now(use.site);
    else remember(readers, stamp_now(use.site), sites[use.site].kind);
}

INLINE void check_store(History writers, History readers, Use use, int changes_nothing) {
    int is_shared = use.buffer->space == SPACE_SHARED;
    u64 stamp = store_stamp(use.site, writers.first, readers.first, changes_nothing, is_shared);
    if (changes_nothing && (is_store_in_order(writers.first, 0) || is_store_in_order(newest_in(writers.more), 0))) {
        // It repeats a concurrent store, which has been checked against the readers.
        int is_harmless = sites[use.site].flags & SITE_MARKS || order_of(writers.first) == ORDERED || !could_undo(writers.first);
        if (is_harmless) use.rivals &= ~(STORES | READS);
    }
    if (!(use.rivals & READS && check_readers(writers, readers, &use))) check_history(writers, &use);
    if (is_in_lock(&use)) {
        if (writers.first && stamp_kind(writers.first) & STORES) keep_beside_lock(writers.first, readers, &use);
    } else if (UNLIKELY(readers.more & LIST_BIT) && !changes_nothing) {
        forget_more(readers);
    }
    if (changes_nothing) return remember(writers, stamp, sites[use.site].kind);
    *writers.first_cell = stamp;
    if (UNLIKELY(writers.more)) forget_more(writers);
}

// An atomic, or a store that keeps the old value on purpose. Neither is a new start for the cell's history.
INLINE void check_update(History writers, History readers, Use use, u32 kind) {
    use.rivals = rivals_of(kind);
    if (use.buffer->space == SPACE_SHARED && kind & ATOMICS) use.rivals &= ~ATOMICS;
    if (!check_history(readers, &use)) check_history(writers, &use);
    remember(writers, stamp_now(use.site), kind);
}

static NOINLINE void check_cell(Buffer *buffer, i64 number, i64 offset, i64 site, u32 kind, int changes_nothing) {
    History writers = history_of(buffer, number, offset, WRITERS), readers = history_of(buffer, number, offset, READERS);
    Use use = {buffer, offset, site, rivals_of(kind)};
    if (kind & READS) check_read(writers, readers, use);
    else if (kind & STORES) check_store(writers, readers, use, changes_nothing);
    else check_update(writers, readers, use, kind);
}

INLINE int is_dead_or_ordered(u64 stamp, u64 live) { return stamp < live || order_of(stamp) == ORDERED; }

// Whether the word has only been given this value, by plain stores alone, as when many threads set one flag.
INLINE int repeats_own_site(u64 written, u64 more, i64 site, u64 live) {
    if (written < live || stamp_site(written) != site || stamp_revision(written) || block_order.is_ordering) return 0;
    if (block_order.has_clocks || sites[site].flags & SITE_MAY_KEEP || order_of(written) == ORDERED) return 0;
    return more < live || (more & LIST_BIT ? list_in(more)->kinds : stamp_kind(more)) == KIND_STORE;
}

INLINE int is_last_holders(u64 stamp) { return was_handed_over(stamp_thread(stamp), stamp_time(stamp)); }

// Whether the cell has only the last holder's accesses, and one like them that `keep_beside_lock` has kept.
INLINE int has_only_holders(u64 written, u64 read, u64 more, u64 live, int writes) {
    if (!(more & HOLDER_BIT) || orders[current->number].lock.is_nested) return 0;
    if (written < live) return !writes && is_last_holders(read);
    return sites[stamp_site(more)].kind & STORES && is_last_holders(written) && ((writes && is_own(read)) || is_last_holders(read));
}

// Does what check_cell would in the usual cases, where one reader and one writer stand for all, or one site's atomics.
INLINE int check_simple_cell(Buffer *buffer, i64 number, i64 offset, i64 site, u32 kind, int writes, int changes_nothing) {
    int is_shared = buffer->space == SPACE_SHARED;
    u64 *cell = buffer->cells + number, live = live_from(is_shared) << TIME_SHIFT, count = buffer->cell_count;
    u64 written = stamp_in(cell, offset, buffer->writers_end), read = stamp_in(cell + count, offset, buffer->readers_end);
    u64 more_written = written >= live && buffer->more_writers ? cell[MORE_WRITERS * count] : 0;
    if (writes && kind == KIND_ATOMIC && read < live) {
        if (written < live) return *cell = stamp_now(site), 1;
        if (keeps_every_access) {
            // Whatever comes after an atomic also comes after the writes of the word that its thread had seen.
            if (more_written >= live || sites[stamp_site(written)].kind != KIND_ATOMIC) return 0;
            Word word = {buffer->start + offset, is_shared};
            int follows = is_own(written) || has_seen_write(word, stamp_time(written)) || order_of(written) == ORDERED;
            return follows && (*cell = stamp_now(site));
        }
        if (stamp_site(written) != site || buffer->more_writers == HOLDS_LISTS) return 0;
        if (more_written >= live && stamp_site(more_written) != site) return 0;
        if (order_of(written) == ORDERED) *cell = stamp_now(site);
        else cell[MORE_WRITERS * count] = stamp_now(site), buffer->more_writers = HOLDS_STAMPS;
        return 1;
    }
    if (kind == KIND_STORE && changes_nothing && read < live && repeats_own_site(written, more_written, site, live))
        return remember(history_of(buffer, number, offset, WRITERS), stamp_now(site), KIND_STORE), 1;
    if (has_unfenced_locks || more_written >= live) return 0;
    if (writes ? kind != KIND_STORE && (kind != KIND_VOLATILE_STORE || changes_nothing) : kind != KIND_READ) return 0;
    u64 more = (writes || UNLIKELY(has_locks())) && read >= live && buffer->more_readers ? cell[MORE_READERS * count] : 0;
    if (more >= live && more & LIST_BIT) return 0;
    int is_locked = block_has_lock();
    if (is_locked && !writes && written >= live && may_learn(site)) return 0;
    if (is_locked && more >= live) {
        if (!has_only_holders(written, read, more, live, writes)) return 0;
    } else {
        u64 replaced = writes ? written : read;
        if (is_locked && replaced >= live && !has_same_locks(replaced)) return 0;
        if (!is_dead_or_ordered(written, live) || !is_dead_or_ordered(read, live)) return 0;
        if (more >= live && ((was_locked(more) && may_be_locks()) || order_of(more) != ORDERED)) return 0;
    }
    if (!writes) return cell[count] = stamp_now(site), 1;
    return *cell = store_stamp(site, written, read, changes_nothing, is_shared), 1;
}

// A GPU does not keep its read-only cache up to date during a launch.
static NOINLINE void check_cached_read(const Buffer *buffer, i64 offset, i64 number, i64 site) {
    u64 written = stamp_in(buffer->cells + number, offset, buffer->writers_end);
    if (buffer->space == SPACE_GLOBAL && stamp_time(written) >= launch_clock && order_of(written) == ORDERED) leave_unchecked(site, GAP_CACHED);
}

INLINE void check_cells(Buffer *buffer, i64 offset, i64 size, i64 shift, i64 site, int writes, int changes_nothing) {
    if (UNLIKELY(block_order.has_clocks)) orders[current->number].last_access = clock_now;
    if (UNLIKELY(block_order.locks_held)) note_locked_access();
    if (!writes && UNLIKELY(sites[site].flags & SITE_CACHED)) check_cached_read(buffer, offset, offset >> shift, site);
    u32 kind = changes_nothing && sites[site].flags & SITE_MAY_KEEP ? KIND_KEEP : sites[site].kind;
    for (i64 done = 0, number = offset >> shift; done < size >> shift; done++, number++)
        if (!check_simple_cell(buffer, number, offset, site, kind, writes, changes_nothing))
            check_cell(buffer, number, offset, site, kind, changes_nothing);
    extend(writes ? &buffer->writers_end : &buffer->readers_end, offset + size);
}

INLINED void check_races(Buffer *buffer, i64 offset, i64 size, i64 site, int writes, int changes_nothing) {
    int is_narrow = (offset | size) & 3;
    if (!needs_history(buffer)) return;
    if (UNLIKELY(!buffer->cells || (is_narrow && buffer->cell_shift))) {
        if (buffer->cells) forget_spans();
        make_cells(buffer, is_narrow ? 0 : 2);
        if (!buffer->cells) return;
    }
    check_cells(buffer, offset, size, buffer->cell_shift, site, writes, changes_nothing);
}

INLINED void check_races_in_span(Buffer *buffer, i64 offset, i64 size, i64 site, int writes, int changes_nothing) {
    check_cells(buffer, offset, size, 2, site, writes, changes_nothing);
}
