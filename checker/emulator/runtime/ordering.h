// Which earlier accesses happen before the running thread's. See ordering.c.
#pragma once
#include "clocks.h"

// Time ticks at each turn that a block is given, and at each barrier, `__syncwarp` and fence.
extern u64 clock_now, launch_clock, turn_clock, barrier_clock;
// The earliest stamp since the barrier (see history.h), or 0 once time has ticked again. The fast path needs it not to have.
enum { TIME_SHIFT = 26 };
extern u64 pf_barrier_stamp;

// From an epoch's first lock on, time goes in twos, and is odd while the running block holds a lock.
extern u64 tick_size, first_lock_clock;
INLINE u64 tick(void) { return pf_barrier_stamp = 0, clock_now += tick_size; }
INLINE int has_locks(void) { return tick_size == 2; }
INLINE int was_locked_at(u64 time) { return time & 1 && time >= first_lock_clock; }

enum { SCOPES = SCOPE_DEVICE + 1 };

// What a fence made ready to publish: `clock`, and the thread's own accesses before `time`.
typedef struct {
    Clock clock;
    u64 time;
} Release;

// What one thread did in a lock, in one turn of its block, and published as it gave the lock back.
typedef struct {
    u64 start, end;
    u32 thread;
} Section;

// A word that the thread has changed as one takes a lock. It `is_proved` to be one if somebody has given it back before.
typedef struct {
    i64 address;
    u64 free_value, taken_at;
    u64 unfenced_end[SCOPES];  // when its accesses with no fence of that scope before them ended, or 0
    Section previous;          // the last holder's
    u8 is_shared, is_proved, is_nested, is_fenced[SCOPES];
} Lock;

// What the thread last drew from a counter. It holds a ticket lock from when another word shows it that number, until
// it writes the next number there.
typedef struct {
    i64 served_by, counter;
    u64 number, drawn_at;
    Clock sure;  // as it was before the draw
    u32 section;
} Ticket;

typedef struct {
    Clock known;         // what happens before its accesses, beside what barriers and `__syncwarp` order
    Clock seen[SCOPES];  // what flags have told it of, and a fence of that scope would make known
    Release released[SCOPES];
    u64 pooled_at;  // of the block's clocks that these began as
    Clock sure;     // if it `knows_by_chance`: as much of `known` and `seen` as does not depend on who took a lock first
    int knows_by_chance;
} Clocks;

typedef struct {
    Clocks clocks;
    u64 warp_clock, lanes_clock;  // of its last `__syncwarp` with the whole warp, and with any lanes
    u32 last_lanes, met_lanes;    // the mask of that one; and all that it has come after since the whole warp met
    u64 last_access;              // its time, which is kept up once the block has clocks
    Lock lock;  // the latest, if it holds several
    u64 section_at;  // when it opened its latest `section`; see sections.c
    u32 section;
    Ticket ticket;
} ThreadOrder;

typedef struct {
    i64 flag_owner;    // see flags.c
    u64 start, last_shuffle;
    Clocks pooled;     // at the last barrier that had news. A thread copies them when it first needs them
    int is_ordering;   // whether it takes more than the times of its turn and barrier to tell what comes first
    int has_clocks;    // whether a thread has a clock or a lock
    int news_end;      // one past the last thread that has learnt anything since the last barrier
    int has_waited;    // whether a thread has looked at a flag other than by drawing a ticket
    int has_seen_lock; // whether a thread has seen a flag that is a lock, or part of a ticket lock
    int locks_held;
    int has_learnt;    // whether a thread may know how far others have come: from a read in a lock of what another wrote,
                       // from a ticket, or from a flag that is no lock
    u32 last_section;
    u64 locks_changed_at;  // when a lock was last taken, given back or shared
} BlockOrder;

// See pf_set_aside.
typedef struct {
    Clock seen[SCOPES];
    Release released[SCOPES];
} Aside;

extern ThreadOrder orders[MAX_THREADS];
extern Aside asides[MAX_THREADS];
extern BlockOrder block_order;
extern u64 lane_clocks[MAX_THREADS][WARP];  // up to when each thread comes after each lane outside its `last_lanes`

INLINE ThreadOrder *thread_order(u32 number) {
    ThreadOrder *order = &orders[number];
    if (order->clocks.pooled_at != block_order.pooled.pooled_at) {
        if (order->clocks.pooled_at < block_order.start) order->lock.address = order->lock.is_proved = 0;
        order->clocks = block_order.pooled;
    }
    return order;
}
INLINE ThreadOrder *own_order(void) { return thread_order(current->number); }
INLINE Clocks *own_clocks(void) { return &own_order()->clocks; }
INLINE Clock sure_of(const Clocks *clocks) {
    return clocks->knows_by_chance ? clocks->sure : joined(joined(clocks->known, clocks->seen[SCOPE_BLOCK]), clocks->seen[SCOPE_DEVICE]);
}
INLINE int has_any_times(const Clocks *clocks) { return (clocks->known | clocks->seen[SCOPE_BLOCK] | clocks->seen[SCOPE_DEVICE]) != 0; }

INLINE void note_news(const Thread *thread) {
    block_order.is_ordering = block_order.has_clocks = 1;
    if (thread->number >= block_order.news_end) block_order.news_end = thread->number + 1;
}

// BY_LOCK_ORDER is ordered only by who took a lock first, though no one lock is held at both accesses.
// UNFENCED is ordered by a flag or a lock, but for the fence that should follow it.
typedef enum { ORDERED, BY_LOCK_ORDER, UNFENCED, CONCURRENT } Order;
// sections.c adds what a common lock orders. This one is never UNFENCED, which takes the next to tell.
Order order_by_clocks(u32 thread, u64 time);
Order order_without_fence(u32 thread, u64 time);
i64 block_at(u64 time);  // -1 if it is forgotten
void count_lock(int change);

// The first keys of a clock are for flags.c. Each thread, warp and block has one of the rest.
enum { MOST_FLAGS = 1 << 20 };
Clock published(Release *own, int scope, i64 flag_key);
// The part of that which owes nothing to a lock. `is_logged` if publications.c has the thread's own accesses.
Clock known_without_locks(int is_logged);

void begin_epoch(void), begin_turn(void), begin_block_order(int is_alone);
void pass_barrier(void), pass_warp_barrier(Thread *lanes, int count, u32 mask, u32 group);
