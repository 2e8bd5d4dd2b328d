// The state of the running launch.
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
#define FOR_LANES(lane, mask) for (u32 lane, rest = (mask); rest && (lane = __builtin_ctz(rest), 1); rest &= rest - 1)

enum { WARP = 32, MAX_THREADS = 1024 };
// A thread is DONE while it runs, and adds another of these before it suspends.
enum { DONE = 0, READY = 1, AT_WARP_SYNC = 2, AT_BARRIER = 4, DEAD = 8 };

typedef u32 Index __attribute__((ext_vector_type(4)));  // x, y, z and a spare

typedef struct __attribute__((aligned(64))) Thread {
    Index index;
    u8 status;
    u8 is_excused;  // from barriers, since it left by a `return`
    unsigned short number;
    int site;  // where it is suspended
    void *frame;
    u8 *stack;
    int stack_top, generation, depth;
    int bad_bound;  // a subscript of the next access left its array; `bad_index` has it
    i64 value, result;  // of the barrier or warp call that it is in, as are these:
    int operation, lane_argument, width;
    u32 mask;
    u32 taint, result_taint;  // see pf_shuffle_taint
    i64 bad_index;
    u64 look;  // see polls.c, for these too:
    unsigned short other_looks, cycle, repeats;
    i64 last_spin;
    u8 padding[64];  // to an odd number of cache lines, so that the first, which is used most, can fall in any set
} Thread;

// state.c defines these. A name that starts with pf_ can be reached from a module.
#ifndef GLOBAL
#define GLOBAL extern
#endif
#define launch pf_running
#define sites pf_sites
#define current pf_current
GLOBAL Launch *launch;
extern Site sites[MAX_SITES];  // native.py provides these pages, which cost nothing until they are used
GLOBAL Thread threads[MAX_THREADS], *current;
GLOBAL i64 block_number, block_size, launch_number;
GLOBAL u8 *frames;  // of the kernel, for each thread that has been suspended
GLOBAL int exited_before_barrier;
GLOBAL int is_watching;      // for an endless loop; see endless.c
GLOBAL i64 rounds, passes;  // over the lanes of a warp, and over the warps of a block
GLOBAL Index pf_storing_end;  // on each axis, one past the block's last thread that has stored to global memory

// Compiled kernels use these directly. See `offsets` in compiler/native.py.
GLOBAL Index pf_builtins[3];  // blockIdx, blockDim, gridDim
GLOBAL i64 *pf_variables;
GLOBAL u8 *pf_free_stack, *pf_free_frame;
GLOBAL i64 pf_fuel;
// Of a thread that has run ahead to the kernel's end, and so is DONE: at how many more barriers it counts as waiting.
GLOBAL u8 pf_barriers_left[MAX_THREADS] __attribute__((aligned(WARP)));
GLOBAL i64 pf_returned;
GLOBAL i64 pf_shuffle_taint;  // of what a shuffle is given, then of its result; see compiler/missing_lanes.py
// Whether a warp's lanes wait for each other before a store. That changes what a racy kernel computes, but not
// whether races.c notices, so a launch stops doing it once its first threads have shown no fault, and starts
// again at the first fault.
GLOBAL i64 pf_in_step;

// Fuel is handed out in portions, so that a loop only has to test one number.
GLOBAL i64 portion;
enum { SWITCH_COST = 12, REPORT_COST = 32, SERVICE_COST = 40000 };

INLINE void refill(i64 amount) {
    launch->steps += portion - pf_fuel;
    portion = pf_fuel = amount;
}

INLINE i64 thread_in_grid(void) { return block_number * block_size + current->number; }

// As it would be if no thread ran ahead.
INLINE int status_of(const Thread *thread) { return !thread->status && pf_barriers_left[thread->number] ? AT_BARRIER : thread->status; }

INLINE int lanes_from(i64 first) { return block_size - first < WARP ? block_size - first : WARP; }
INLINE i64 frame_stride(void) { return (launch->frame_bytes & -16) + 16; }

INLINE u64 later(u64 time, u64 other) { return time > other ? time : other; }

INLINE void extend(i64 *end, i64 reach) {
    if (reach > *end) *end = reach;
}

INLINE int needs_history(const Buffer *buffer) { return !buffer->is_race_free && buffer->space != SPACE_CONSTANT; }

void *zeroed(i64 count, i64 size);  // on failure, interrupts the launch
int grow(void *array, i64 *capacity, i64 size, i64 most);  // doubles the array that this points to, if it can
