// Keeps CUDA's happens-before order, as barriers, `__syncwarp` and fences make it. flags.c carries it between threads.
//
// Most kernels have only barriers, and then a few times say it all. Vector clocks come in with the first fence.
#include "ordering.h"
#include "publications.h"

u64 clock_now = 1, launch_clock, turn_clock, barrier_clock, pf_barrier_stamp, lane_clocks[MAX_THREADS][WARP];
u64 tick_size = 1, first_lock_clock;
ThreadOrder orders[MAX_THREADS];
Aside asides[MAX_THREADS];
BlockOrder block_order;

enum { MOST_TURNS = 1 << 22 };
typedef struct {
    u64 start;
    i64 block;
} Turn;
static Turn *turns;
static i64 turn_count, turn_capacity, last_found;
static u64 forgotten_from;

INLINE i64 keys_in_block(void) { return block_size + MAX_THREADS / WARP + 1; }
INLINE i64 thread_key(i64 block, u32 thread) { return MOST_FLAGS + block * keys_in_block() + thread; }
INLINE i64 warp_key(i64 block, u32 thread) { return thread_key(block, block_size + thread / WARP); }
INLINE i64 block_key(i64 block) { return thread_key(block + 1, 0) - 1; }

// An epoch is a launch, or a part of one between two barriers of the whole grid. Nothing races with an earlier one.
void begin_epoch(void) {
    // No launch gets as far as this. Its last blocks may be sampled, and then share their keys with others.
    const i64 most_blocks = 1LL << 40;
    tick_size = 1, first_lock_clock = ~0ull;
    launch_clock = tick(), turn_count = last_found = 0, forgotten_from = ~0ull;
    reset_clocks(thread_key(launch->end_block < most_blocks ? launch->end_block : most_blocks, 0), launch_clock);
    forget_publications(launch_clock);
}

INLINE u64 tick_as(int is_locked) { return pf_barrier_stamp = 0, clock_now += 1 + ((clock_now & 1) == is_locked); }

// Of a block that holds no lock. For one that may, `count_lock` follows.
void begin_turn(void) {
    turn_clock = has_locks() ? tick_as(0) : tick();
    if (turn_count < turn_capacity || grow(&turns, &turn_capacity, sizeof *turns, MOST_TURNS))
        turns[turn_count++] = (Turn){clock_now, block_number};
    else if (forgotten_from > clock_now) forgotten_from = clock_now;
}

// Follows the block's first `begin_turn` in an epoch.
void begin_block_order(int is_alone) {
    block_order = (BlockOrder){.flag_owner = is_alone ? 0 : 1 + block_number, .start = turn_clock, .pooled.pooled_at = turn_clock};
    barrier_clock = turn_clock, pf_barrier_stamp = barrier_clock << TIME_SHIFT;
}

INLINED void count_lock(int change) {
    block_order.locks_held += change;
    block_order.locks_changed_at = tick_as(block_order.locks_held > 0);
    if (UNLIKELY(!has_locks())) tick_size = 2, first_lock_clock = clock_now;
}

// A loop over other blocks' words mostly stays in one turn, or goes on to one nearby.
static NOINLINE void search_turns(u64 time) {
    i64 low = last_found, high = low + 1;
    for (i64 step = 1; low > 0 && turns[low].start > time; step *= 2) high = low, low = low > step ? low - step : 0;
    for (i64 step = 1; high < turn_count && turns[high].start <= time; step *= 2) low = high, high += step;
    for (high = high < turn_count ? high : turn_count; high - low > 1;) {
        i64 middle = (low + high) / 2;
        if (turns[middle].start <= time) low = middle;
        else high = middle;
    }
    last_found = low;
}

INLINE const Turn *turn_at(u64 time) {
    if (time < turns[last_found].start || (last_found + 1 < turn_count && time >= turns[last_found + 1].start)) search_turns(time);
    return &turns[last_found];
}

INLINED i64 block_at(u64 time) { return time >= turn_clock ? block_number : time >= forgotten_from ? -1 : turn_at(time)->block; }

// A kernel mostly publishes in one way, so the kind of key that served last is tried first.
static NOINLINE int covers(Clock clock, i64 block, u32 thread, u64 time) {
    static int kind;
    if (!clock) return 0;
    if (has_seen_publication(clock, block * block_size + thread, time)) return 1;
    for (int tries = 0; tries < 3; tries++, kind = (kind + 1) % 3)
        if (time < time_in(clock, kind == 0 ? block_key(block) : kind == 1 ? thread_key(block, thread) : warp_key(block, thread))) return 1;
    return 0;
}

// The time up to which `__syncwarp`s with part of its warp have put a thread after that lane.
INLINE u64 lane_time(u32 thread, int lane) {
    return orders[thread].last_lanes >> lane & 1 ? orders[thread].lanes_clock : lane_clocks[thread][lane];
}

INLINED Order order_by_clocks(u32 thread, u64 time) {
    const ThreadOrder *own = &orders[current->number];
    Clock known = block_order.has_clocks ? own_clocks()->known : NO_TIMES;
    if (time < block_order.start && !known) return CONCURRENT;
    i64 block = block_at(time);
    if (block == block_number) {
        if (thread == current->number || time < barrier_clock) return ORDERED;
        if (thread / WARP == current->number / WARP && time < own->lanes_clock &&
            (time < own->warp_clock || time < lane_time(current->number, thread % WARP)))
            return ORDERED;
    }
    if (!known) return CONCURRENT;
    if (block < 0) return launch->is_inexact = 1, ORDERED;
    if (!covers(known, block, thread, time)) return CONCURRENT;
    // Unlike a lock, a flag that is waited for gives the same order in every run.
    int is_sure = !block_order.has_seen_lock || !own->clocks.knows_by_chance || covers(own->clocks.sure, block, thread, time);
    return is_sure ? ORDERED : BY_LOCK_ORDER;
}

Order order_without_fence(u32 thread, u64 time) {
    const Clock *seen = own_clocks()->seen;
    i64 block = block_at(time);
    if (!(seen[SCOPE_BLOCK] | seen[SCOPE_DEVICE])) return CONCURRENT;
    if (block < 0) return launch->is_inexact = 1, ORDERED;
    return covers(seen[SCOPE_BLOCK], block, thread, time) || covers(seen[SCOPE_DEVICE], block, thread, time) ? UNFENCED : CONCURRENT;
}

// The clock of one barrier or whole-warp `__syncwarp`, which many threads ask for. No two have the same time.
static Clock clock_of_barrier(i64 key, u64 time) {
    static struct { u64 time; Clock clock; } recent[WARP];
    __auto_type known = &recent[time % WARP];
    if (known->time != time) known->clock = advanced(NO_TIMES, key, 1, &time), known->time = time;
    return known->clock;
}

void pf_fence(i64 scope) {
    ThreadOrder *own = own_order();
    Clocks *clocks = &own->clocks;
    u32 number = current->number;
    pf_fuel -= ACCESS_COST, tick(), note_news(current);
#pragma unroll
    for (int within = SCOPE_BLOCK; within < SCOPES; within++)
        if (within <= scope)
            clocks->known = joined(clocks->known, clocks->seen[within]), clocks->seen[within] = NO_TIMES, own->lock.is_fenced[within] = 1;
    Clock before = joined(clocks->known, clocks->seen[SCOPE_DEVICE]);
    if (barrier_clock > block_order.start) before = joined(before, clock_of_barrier(block_key(block_number), barrier_clock));
    if (own->warp_clock > barrier_clock) before = joined(before, clock_of_barrier(warp_key(block_number, number), own->warp_clock));
    if (own->lanes_clock > later(own->warp_clock, barrier_clock)) {
        i64 first = number / WARP * WARP;
        u64 times[WARP];
        for (int lane = 0; lane < WARP; lane++) times[lane] = lane_time(number, lane);
        before = advanced(before, thread_key(block_number, first), lanes_from(first), times);
    }
    clocks->released[SCOPE_BLOCK] = (Release){before, clock_now};
    if (scope == SCOPE_DEVICE) clocks->released[SCOPE_DEVICE] = (Release){before, clock_now};
}

// A C++ memory order does less than a fence. So a fence that stands for one comes between these two. If it `hides_seen`,
// it acquires nothing that the thread saw before. If it `ends_release`, it releases nothing to the thread's later writes.
void pf_set_aside(i64 hides_seen) {
    Clocks *own = own_clocks();
    Aside *aside = &asides[current->number];
    for (int scope = SCOPE_BLOCK; scope < SCOPES; scope++) {
        aside->released[scope] = own->released[scope], aside->seen[scope] = hides_seen ? own->seen[scope] : NO_TIMES;
        if (hides_seen) own->seen[scope] = NO_TIMES;
    }
    if (hides_seen) own_order()->lock.previous = (Section){0};
}

void pf_take_back(i64 ends_release) {
    Clocks *own = own_clocks();
    const Aside *aside = &asides[current->number];
    for (int scope = SCOPE_BLOCK; scope < SCOPES; scope++) {
        own->seen[scope] = joined(own->seen[scope], aside->seen[scope]);
        if (ends_release) own->released[scope] = aside->released[scope];
    }
}

// What the running thread's fences let it publish to that scope, by a write that a flag's key then has at the next tick.
INLINED Clock published(Release *own, int scope, i64 flag_key) {
    Release wanted = {own[scope].clock, own[scope].time};
    // The tick tells this write from the flag's earlier ones.
    if (!wanted.time || log_publication(flag_key, wanted.time, tick() + 1)) return wanted.clock;
    Clock clock = advanced(wanted.clock, thread_key(block_number, current->number), 1, &wanted.time);
    for (int any = SCOPE_BLOCK; any < SCOPES; any++)
        if (own[any].time == wanted.time) own[any] = (Release){clock};
    return clock;
}

Clock known_without_locks(int is_logged) {
    const ThreadOrder *own = own_order();
    Clock clock = sure_of(&own->clocks);
    if (barrier_clock > block_order.start) clock = joined(clock, clock_of_barrier(block_key(block_number), barrier_clock));
    if (own->lanes_clock > barrier_clock) clock = advanced(clock, warp_key(block_number, current->number), 1, &own->lanes_clock);
    return is_logged ? clock : advanced(clock, thread_key(block_number, current->number), 1, &clock_now);
}

// Threads that wait for each other pool their clocks. `members` has a bit for each lane, and repeats in a block.
static Clocks pooled(const Thread *first, i64 count, u32 status, u32 members) {
    static u64 times[SCOPES][MAX_THREADS];
    Clocks all = block_order.pooled;
    u64 any_time[SCOPES] = {0}, difference = 0;
    i64 all_published = 0;  // how many have made no access since their fences
    for (i64 i = 0; i < count; i++) {
        const Clocks *own = &orders[first->number + i].clocks;
        times[SCOPE_BLOCK][i] = times[SCOPE_DEVICE][i] = 0;
        if (status_of(first + i) != status || !(members >> i % WARP & 1) || own->pooled_at != all.pooled_at) continue;
        if (UNLIKELY(all.knows_by_chance | own->knows_by_chance)) all.sure = joined(sure_of(&all), sure_of(own)), all.knows_by_chance = 1;
        all.known = joined(all.known, own->known);
#pragma unroll
        for (int scope = SCOPE_BLOCK; scope < SCOPES; scope++) {
            any_time[scope] |= times[scope][i] = own->released[scope].time;
            all.seen[scope] = joined(all.seen[scope], own->seen[scope]);
            all.released[scope].clock = joined(all.released[scope].clock, own->released[scope].clock);
        }
        difference |= times[SCOPE_BLOCK][i] ^ times[SCOPE_DEVICE][i];
        all_published += orders[first->number + i].last_access < times[SCOPE_DEVICE][i];
    }
    // Mostly all of the fences are the device's, and the two scopes have the same to publish.
    difference |= all.released[SCOPE_BLOCK].clock ^ all.released[SCOPE_DEVICE].clock;
    for (int scope = SCOPE_BLOCK; scope < SCOPES; scope++) {
        Clock *clock = &all.released[scope].clock;
        if (scope == SCOPE_DEVICE && !difference) *clock = all.released[SCOPE_BLOCK].clock;
        else if (all_published == block_size) *clock = advanced(*clock, block_key(block_number), 1, &clock_now);
        else if (any_time[scope]) *clock = advanced(*clock, thread_key(block_number, first->number), count, times[scope]);
    }
    return all;
}

void pass_barrier(void) {
    if (block_order.news_end) block_order.pooled = pooled(threads, block_order.news_end, AT_BARRIER, ~0u), block_order.pooled.pooled_at = tick();
    barrier_clock = tick(), pf_barrier_stamp = barrier_clock << TIME_SHIFT, block_order.news_end = 0;
}

// `group` is the lanes that have come. The others in `mask` have returned, which orders their accesses too.
void pass_warp_barrier(Thread *lanes, int count, u32 mask, u32 group) {
    if (block_order.news_end > lanes->number) {
        Clocks all = pooled(lanes, count, AT_WARP_SYNC, group);
        FOR_LANES(member, group) thread_order(lanes->number + member)->clocks = all, note_news(lanes + member);
    }
    tick(), block_order.is_ordering = 1;
    if (!(~mask << (WARP - count))) {
        FOR_LANES(member, group) {
            ThreadOrder *own = &orders[lanes->number + member];
            own->warp_clock = own->lanes_clock = clock_now, own->last_lanes = own->met_lanes = 0;
        }
        return;
    }
    // Each passes on what it has from lanes outside this mask. Tiles, which keep to their own lanes, have nothing.
    u32 met = mask, first = lanes->number;
    u64 merged[WARP];
    FOR_LANES(member, group) met |= orders[first + member].lanes_clock > barrier_clock ? orders[first + member].met_lanes : 0;
    FOR_LANES(lane, met & ~mask) {
        merged[lane] = 0;
        FOR_LANES(member, group) merged[lane] = later(merged[lane], lane_time(first + member, lane));
    }
    FOR_LANES(member, group) {
        ThreadOrder *own = &orders[first + member];
        own->lanes_clock = clock_now, own->last_lanes = mask, own->met_lanes = met;
        FOR_LANES(lane, met & ~mask) lane_clocks[first + member][lane] = merged[lane];
    }
}
