// How to report what goes wrong. See faults.c.
#pragma once
#include "state.h"

// The threads of the running block that have been counted in a fault, and in its site's total.
typedef struct {
    i64 block;
    u32 threads[MAX_THREADS / 32];
} Tally;
extern Tally tallies[MAX_FAULTS], site_tallies[MAX_FAULTS];

COLD Fault *report(i64 problem, i64 site, i64 buffer, i64 variable, i64 address, i64 offset, i64 other_site);
COLD Fault *report_here(i64 problem, i64 site);
COLD void kill_thread(i64 reason);

// Lets the access pass, and has the run say that its line was not checked.
INLINE int leave_unchecked(i64 site, i64 gap) { return sites[site].gap = gap, launch->has_gaps = 1; }
