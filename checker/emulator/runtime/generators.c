// Counts the draws from each seeding of a cuRAND state, so that a copy which has fallen behind is noticed.
#include "faults.h"

// Python keeps it from launch to launch. A newer generator takes the place of one that is `GENERATORS` older.
typedef struct {
    u64 last_serial;
    struct { u32 serial, draws; } slots[GENERATORS];
} Generators;

static Generators *generators(void) {
    if (!launch->generators) launch->generators = launch->service(SERVICE_GENERATORS, 0, 0, 0);
    return (Generators *)launch->generators;
}

i64 pf_new_generator(void) { return generators() ? ++generators()->last_serial : 0; }

// Whether to report that another copy has made this draw, which follows so many others.
i64 pf_was_drawn(i64 site, i64 serial, i64 draws) {
    if (!generators() || current->status & DEAD) return 0;
    __auto_type slot = &generators()->slots[(u64)serial % GENERATORS];
    if (slot->serial > serial) return !leave_unchecked(site, GAP_OLD_GENERATOR);
    if (slot->serial < serial || slot->draws <= draws) return slot->serial = serial, slot->draws = draws + 1, 0;
    // A report takes a call of Python's, and one thread speaks for all.
    if (launch->repeating_site == site + 1) return 0;
    return launch->repeating_site = site + 1, 1;
}
