// The state of the running launch, and how to report what goes wrong in it.
#pragma once
#include "records.h"

void *calloc(__SIZE_TYPE__, __SIZE_TYPE__);
void *realloc(void *, __SIZE_TYPE__);
void free(void *);

#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
// The files are optimised together, so one may inline another's function.
#define INLINED __attribute__((always_inline))
#define INLINE static inline INLINED
#define NOINLINE __attribute__((noinline))
#define COLD __attribute__((noinline, cold))

enum { WARP = 32, MAX_THREADS = 1024 };
enum { NEW, READY, AT_WARP_SYNC, AT_BARRIER, DONE, DEAD };

typedef u32 Index __attribute__((ext_vector_type(4)));  // x, y, z and a spare

typedef struct {
    Index index;
    u32 status, number, depth;
    u32 is_excused;  // from barriers, since it left by a `return`
    i64 site;  // where it is suspended
    void *coroutine;
    u8 *stack;
    i64 stack_top, generation;
    i64 value, result;  // of the barrier or warp call that it is in, as are these:
    int operation, lane_argument, width;
    u32 mask;
    u32 doubt, result_doubt;  // see pf_doubt
    u64 warp_clock, acquired;  // accesses before these times are ordered before its own; see races.c
    i64 bad_index, bad_bound;  // a subscript of the next access left its array
    u64 agreed;  // the buffers where it, or a thread that it has waited for, repeated another's store
    u64 fenced;  // when it, or a thread that it has waited for, last made a fence
    i64 lock;  // the address that it last changed with an exchange whose result it used
} Thread;

// state.c defines these.
#ifndef GLOBAL
#define GLOBAL extern
#endif
GLOBAL Launch *launch;
GLOBAL Site *sites;
GLOBAL Thread threads[MAX_THREADS], *current;
GLOBAL i64 block_number, block_size, launch_number;
GLOBAL int exited_before_barrier, any_at_barrier;
GLOBAL int any_ordered;  // whether a thread of the block has set its `agreed`, `acquired`, `fenced` or `lock`
GLOBAL Index storing_end;  // on each axis, one past the block's last thread that has stored to global memory
// The current thread's stamp while it is calm: it is alive, has no bad subscript pending and has acquired nothing
// through a fence, and the clock has not ticked since the last barrier. Otherwise 0. See plain.c.
GLOBAL u64 calm_stamp;

// Compiled kernels use these directly.
GLOBAL Index pf_builtins[4];  // threadIdx, blockIdx, blockDim, gridDim
GLOBAL i64 *pf_variables;
GLOBAL i64 pf_fuel;
GLOBAL i64 pf_returned;
GLOBAL i64 pf_doubt;  // of what a shuffle is given, then of its result; see compiler/missing_lanes.py
// Whether a warp's lanes wait for each other before a store. That changes what a racy kernel computes, but not
// whether races.c notices, so a launch stops doing it once its first threads have shown no fault, and starts
// again at the first fault.
GLOBAL i64 pf_in_step;

// Fuel is handed out in portions, so that a loop only has to test one number.
GLOBAL i64 portion;
enum { ACCESS_COST = 16, SWITCH_COST = 12, REPORT_COST = 32, SERVICE_COST = 40000 };
// A jump through a large buffer misses this CPU's caches, a longer one its page tables too, and the first to reach a
// page of race history makes the system provide it. Charging for these keeps steps in line with time.
enum { FAR = 1 << 16, FAR_COST = 96, VERY_FAR = 1 << 22, VERY_FAR_COST = 160, NEW_PAGE_COST = 4000 };

INLINE void refill(i64 amount) {
    launch->steps += portion - pf_fuel;
    portion = pf_fuel = amount;
}

INLINE i64 thread_in_grid(void) { return block_number * block_size + current->number; }

INLINE void extend(i64 *end, i64 reach) {
    if (reach > *end) *end = reach;
}

COLD Fault *report(i64 problem, i64 site, i64 buffer, i64 variable, i64 address, i64 offset, i64 other_site);
COLD Fault *report_here(i64 problem, i64 site);
COLD void kill_thread(i64 reason);
COLD void forget_spans(void);
void *zeroed(i64 count, i64 size);
