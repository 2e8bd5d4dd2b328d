// Counts what a warp does, in the blocks that run a counted build. See counters.c.
#pragma once
#include "state.h"

// By point and then by thread. The odd length keeps one thread's counters in different sets of this CPU's cache.
enum { VISITS_PITCH = MAX_THREADS + 16 };
extern u32 (*pf_visits)[VISITS_PITCH];
extern u32 pf_most_traced;  // of a thread's visits to one point
void pf_trace_visit(i64 point, i64 address, i64 size);

void begin_counting(void);
void begin_counted_turn(void);  // chooses the build that the block runs
void end_counted_turn(void);
void end_counting(void);
