// Where a block's threads wait. See barriers.c.
#pragma once
#include "state.h"

enum { MOST_AHEAD = 31 };
typedef struct {
    int passable[MOST_AHEAD + 1];    // those of `sites` that a thread may run through
    int sites[MOST_AHEAD + 1];       // of the block's next barriers, as the first thread to reach each found it; or -1
    u8 waits[MAX_THREADS];           // for how many barriers each thread is waiting: more than one if it has run ahead
    u32 waking[MAX_THREADS / WARP];  // each warp's lanes that the last barrier let go
    int is_irregular;                // whether threads have come to different barriers
    int is_vote;                     // whether the barrier that threads are waiting at gives a result
} Barriers;
extern Barriers pf_barriers;

INLINE void wait_at(i64 site, i64 barriers) {
    Thread *thread = current;
    thread->status |= AT_BARRIER, thread->site = site, thread->is_excused = 0;
    pf_barriers.waits[thread->number] = barriers;
}

void pf_barrier_slowly(i64 site, i64 ahead);
void begin_barriers(void), hold_at_barriers(void);
int are_all_at_one_barrier(void);
void pass_regular_barrier(void);
i64 finish_barrier(void);
INLINE int has_anybody_come(void) { return pf_barriers.sites[0] >= 0; }
INLINE int is_anybody_ahead(void) { return pf_barriers.sites[1] >= 0; }
