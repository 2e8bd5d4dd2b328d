// Which earlier accesses happen before the running thread's. See ordering.c.
#pragma once
#include "clocks.h"

// Time ticks at each turn that a block is given, and at each barrier, `__syncwarp` and fence.
extern u64 clock_now, launch_clock, turn_clock, barrier_clock;
// The earliest stamp since the barrier (see history.h), or 0 once time has ticked again. The fast path needs it not to have.
enum { TIME_SHIFT = 26 };
extern u64 pf_barrier_stamp;

INLINE u64 tick(void) { return pf_barrier_stamp = 0, ++clock_now; }

enum { SCOPES = SCOPE_DEVICE + 1 };

// What a fence made ready to publish: `clock`, and the thread's own accesses before `time`.
typedef struct {
    Clock clock;
    u64 time;
} Release;

// A word that the thread has changed as one takes a lock. It `is_proved` to be one if somebody has given it back before.
typedef struct {
    i64 address, is_shared, is_proved;
    u64 free_value, taken_at;
    u64 unfenced_end[SCOPES];  // when its accesses with no fence of that scope before them ended, or 0
    u8 is_fenced[SCOPES];
} Lock;

typedef struct {
    Clock known;         // what happens before its accesses, beside what barriers and `__syncwarp` order
    Clock seen[SCOPES];  // what flags have told it of, and a fence of that scope would make known
    Release released[SCOPES];
    u64 warp_clock, lanes_clock;  // of its last `__syncwarp` with the whole warp, and with any lanes
    u32 last_lanes, met_lanes;    // the mask of that one; and all that it has come after since the whole warp met
    Lock lock;
} ThreadOrder;

typedef struct {
    i64 flag_owner;    // see flags.c
    u64 start, last_shuffle;
    int is_ordering;   // whether it takes more than the times of its turn and barrier to tell what comes first
    int has_clocks;    // whether a thread has a clock or a lock
    int has_news;      // whether a thread has learnt anything since the last barrier
    int has_waited;    // whether a thread has looked at a flag other than by drawing a ticket
} BlockOrder;

extern ThreadOrder orders[MAX_THREADS];
extern BlockOrder block_order;
extern u64 lane_clocks[MAX_THREADS][WARP];  // up to when each thread comes after each lane outside its `last_lanes`

INLINE ThreadOrder *own_order(void) { return &orders[current->number]; }
INLINE void note_news(void) { block_order.is_ordering = block_order.has_clocks = block_order.has_news = 1; }

// UNFENCED is ordered by a flag or a lock, but for the fence that should follow it.
typedef enum { ORDERED, UNFENCED, CONCURRENT } Order;
Order order_after(i64 block, u32 thread, u64 time);
i64 block_at(u64 time);  // -1 if it is forgotten

// The first keys of a clock are for flags.c. Each thread, warp and block has one of the rest.
enum { MOST_FLAGS = 1 << 20 };
Clock published(int scope);

void begin_epoch(void), begin_turn(void), begin_block_order(int is_alone);
void pass_barrier(void), pass_warp_barrier(Thread *lanes, int count, u32 mask, u32 group);
