// Keeps CUDA's happens-before order, as barriers, `__syncwarp` and fences make it. flags.c carries it between threads.
//
// Most kernels have only barriers, and then a few times say it all. Vector clocks come in with the first fence.
#include "ordering.h"

u64 clock_now = 1, launch_clock, turn_clock, barrier_clock, pf_barrier_stamp, lane_clocks[MAX_THREADS][WARP];
ThreadOrder orders[MAX_THREADS];
BlockOrder block_order;

enum { MOST_TURNS = 1 << 22 };
static struct { u64 start; i64 block; } *turns;
static i64 turn_count, turn_capacity;
static u64 forgotten_from;
static i64 used_orders;  // the last block may be of another launch

INLINE i64 keys_in_block(void) { return block_size + MAX_THREADS / WARP + 1; }
INLINE i64 thread_key(i64 block, u32 thread) { return MOST_FLAGS + block * keys_in_block() + thread; }
INLINE i64 warp_key(i64 block, u32 thread) { return thread_key(block, block_size + thread / WARP); }
INLINE i64 block_key(i64 block) { return thread_key(block + 1, 0) - 1; }

// An epoch is a launch, or a part of one between two barriers of the whole grid. Nothing races with an earlier one.
void begin_epoch(void) {
    // No launch gets as far as this. Its last blocks may be sampled, and then share their keys with others.
    const i64 most_blocks = 1LL << 40;
    launch_clock = tick(), turn_count = 0, forgotten_from = ~0ull;
    reset_clocks(thread_key(launch->end_block < most_blocks ? launch->end_block : most_blocks, 0));
}

void begin_turn(void) {
    turn_clock = tick();
    if (turn_count < turn_capacity || grow(&turns, &turn_capacity, sizeof *turns, MOST_TURNS))
        turns[turn_count].start = turn_clock, turns[turn_count++].block = block_number;
    else if (forgotten_from > turn_clock) forgotten_from = turn_clock;
}

// Follows the block's first `begin_turn` in an epoch.
void begin_block_order(int is_alone) {
    if (block_order.has_clocks) __builtin_memset(orders, 0, used_orders * sizeof *orders);
    used_orders = block_size;
    block_order = (BlockOrder){.flag_owner = is_alone ? 0 : 1 + block_number, .start = turn_clock};
    barrier_clock = turn_clock, pf_barrier_stamp = barrier_clock << TIME_SHIFT;
}

i64 block_at(u64 time) {
    if (time >= turn_clock) return block_number;
    if (time >= forgotten_from) return -1;
    i64 low = 0;
    for (i64 high = turn_count; high - low > 1;) {
        i64 middle = (low + high) / 2;
        if (turns[middle].start <= time) low = middle;
        else high = middle;
    }
    return turns[low].block;
}

// A kernel mostly publishes in one way, so the kind of key that served last is tried first.
static int covers(Clock clock, i64 block, u32 thread, u64 time) {
    static int kind;
    i64 keys[] = {block_key(block), thread_key(block, thread), warp_key(block, thread)};
    for (int tries = 0; clock && tries < 3; tries++, kind = (kind + 1) % 3)
        if (time < time_in(clock, keys[kind])) return 1;
    return 0;
}

// The time up to which `__syncwarp`s with part of its warp have put a thread after that lane.
INLINE u64 lane_time(u32 thread, int lane) {
    return orders[thread].last_lanes >> lane & 1 ? orders[thread].lanes_clock : lane_clocks[thread][lane];
}

Order order_after(i64 block, u32 thread, u64 time) {
    const ThreadOrder *own = own_order();
    if (block == block_number) {
        if (thread == current->number || time < barrier_clock) return ORDERED;
        if (thread / WARP == current->number / WARP && time < own->lanes_clock &&
            (time < own->warp_clock || time < lane_time(current->number, thread % WARP)))
            return ORDERED;
    }
    if (!(own->known | own->seen[SCOPE_BLOCK] | own->seen[SCOPE_DEVICE])) return CONCURRENT;
    if (block < 0) return launch->is_inexact = 1, ORDERED;
    if (covers(own->known, block, thread, time)) return ORDERED;
    int is_seen = covers(own->seen[SCOPE_BLOCK], block, thread, time) || covers(own->seen[SCOPE_DEVICE], block, thread, time);
    return is_seen ? UNFENCED : CONCURRENT;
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
    u32 number = current->number;
    pf_fuel -= ACCESS_COST, tick(), note_news();
    for (int within = SCOPE_BLOCK; within <= scope; within++)
        own->known = joined(own->known, own->seen[within]), own->seen[within] = NO_TIMES, own->lock.is_fenced[within] = 1;
    Clock before = joined(own->known, own->seen[SCOPE_DEVICE]);
    if (barrier_clock > block_order.start) before = joined(before, clock_of_barrier(block_key(block_number), barrier_clock));
    if (own->warp_clock > barrier_clock) before = joined(before, clock_of_barrier(warp_key(block_number, number), own->warp_clock));
    if (own->lanes_clock > later(own->warp_clock, barrier_clock)) {
        i64 first = number / WARP * WARP;
        u64 times[WARP];
        for (int lane = 0; lane < WARP; lane++) times[lane] = lane_time(number, lane);
        before = advanced(before, thread_key(block_number, first), lanes_from(first), times);
    }
    for (int within = SCOPE_BLOCK; within <= scope; within++) own->released[within] = (Release){before, clock_now};
}

// What the running thread's fences let it publish to that scope.
Clock published(int scope) {
    Release *own = own_order()->released, wanted = own[scope];
    if (!wanted.time) return wanted.clock;
    Clock clock = advanced(wanted.clock, thread_key(block_number, current->number), 1, &wanted.time);
    for (int any = SCOPE_BLOCK; any < SCOPES; any++)
        if (own[any].time == wanted.time) own[any] = (Release){clock};
    return clock;
}

// Threads that wait for each other pool their clocks. `members` has a bit for each lane, and repeats in a block.
static void pool(const Thread *first, i64 count, u32 status, u32 members) {
    static u64 times[SCOPES][MAX_THREADS];
    ThreadOrder all = {0}, *own = &orders[first->number];
    u64 any_time[SCOPES] = {0};
    for (i64 i = 0; i < count; i++) {
        int is_member = first[i].status == status && members >> i % WARP & 1;
        if (is_member) all.known = joined(all.known, own[i].known);
        for (int scope = SCOPE_BLOCK; scope < SCOPES; scope++) {
            any_time[scope] |= times[scope][i] = is_member ? own[i].released[scope].time : 0;
            if (!is_member) continue;
            all.seen[scope] = joined(all.seen[scope], own[i].seen[scope]);
            all.released[scope].clock = joined(all.released[scope].clock, own[i].released[scope].clock);
        }
    }
    for (int scope = SCOPE_BLOCK; scope < SCOPES; scope++) {
        Clock *clock = &all.released[scope].clock;
        if (any_time[scope]) *clock = advanced(*clock, thread_key(block_number, first->number), count, times[scope]);
    }
    for (i64 i = 0; i < count; i++) {
        if (first[i].status != status || !(members >> i % WARP & 1)) continue;
        own[i].known = all.known;
        for (int scope = SCOPE_BLOCK; scope < SCOPES; scope++)
            own[i].seen[scope] = all.seen[scope], own[i].released[scope] = all.released[scope];
    }
}

void pass_barrier(void) {
    if (block_order.has_news) pool(threads, block_size, AT_BARRIER, ~0u);
    barrier_clock = tick(), pf_barrier_stamp = barrier_clock << TIME_SHIFT, block_order.has_news = 0;
}

// `group` is the lanes that have come. The others in `mask` have returned, which orders their accesses too.
void pass_warp_barrier(Thread *lanes, int count, u32 mask, u32 group) {
    if (block_order.has_news) pool(lanes, count, AT_WARP_SYNC, group);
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
