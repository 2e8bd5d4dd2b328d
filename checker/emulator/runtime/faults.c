// Keeps the record of what went wrong in a launch.
#include "faults.h"
#include "spans.h"

Tally tallies[MAX_FAULTS], site_tallies[MAX_FAULTS];

// Returns whether the current thread is new to the tally. Blocks run in turns, so one block's bits are enough.
static int join_tally(Tally *tally) {
    u32 *word = &tally->threads[current->number / 32], bit = 1u << current->number % 32;
    if (tally->block != block_number) *tally = (Tally){block_number};
    int is_new = !(*word & bit);
    *word |= bit;
    return is_new;
}

// Counts the current thread in the fault with this cause and buffer, and in the total over all buffers, which
// the site's oldest such fault keeps. Returns the fault if this is the lowest-numbered thread in it so far.
COLD Fault *report(i64 problem, i64 site, i64 buffer, i64 variable, i64 address, i64 offset, i64 other_site) {
    enum { BUFFERS_PER_SITE = 8 };
    Fault *faults = launch->faults, *fault = 0, *oldest = 0;
    int alike = 0;
    if (launch->must_wait) launch->must_wait = 0, launch->service(SERVICE_TURN, 0, 0, 0);
    pf_fuel -= REPORT_COST, pf_in_step = 1;
    for (i64 next = sites[site].first_fault; next; next = faults[next - 1].next) {
        Fault *known = &faults[next - 1];
        if (known->problem != problem || known->other_site != other_site) continue;
        if (known->buffer == buffer && known->variable == variable) fault = known;
        oldest = known, alike++;
    }
    if (!fault && alike < BUFFERS_PER_SITE && launch->fault_count < MAX_FAULTS) {
        fault = &faults[launch->fault_count++];
        *fault = (Fault){.problem = problem, .site = site, .buffer = buffer, .variable = variable,
                         .low = offset, .high = offset, .thread = __LONG_LONG_MAX__,
                         .other_site = other_site, .next = sites[site].first_fault};
        tallies[fault - faults].block = site_tallies[fault - faults].block = -1;
        sites[site].first_fault = launch->fault_count;
        if (!oldest) oldest = fault;
    }
    if (oldest) oldest->site_threads += join_tally(&site_tallies[oldest - faults]);
    if (!fault) return 0;
    if (offset < fault->low) fault->low = offset;
    if (offset > fault->high) fault->high = offset;
    fault->threads += join_tally(&tallies[fault - faults]);
    if (thread_in_grid() >= fault->thread) return 0;
    fault->thread = thread_in_grid(), fault->address = address;
    return fault;
}

COLD Fault *report_here(i64 problem, i64 site) { return report(problem, site, -1, -1, 0, 0, -1); }

// A dead thread's accesses do nothing, and it returns at its next loop or call. The others run on, so that
// a finding can say how many made the mistake.
COLD void kill_thread(i64 reason) {
    if (!launch->abort) launch->abort = reason;
    current->status = DEAD;
    allow_spans(0);
    refill(0);
}

void pf_problem(i64 problem, i64 site) {
    if (current->status & DEAD) return;
    report_here(problem, site);
    if (problem == PROBLEM_ASSERT) kill_thread(ABORT_ASSERT);
    if (problem == PROBLEM_TRAP || problem == PROBLEM_NOT_COOPERATIVE) kill_thread(ABORT_FAILURE);
}

// Only a site's first is reported, and the launch goes on as it was: a hash may overflow at every step.
void pf_overflow(i64 left, i64 right, i64 site) {
    if (sites[site].first_fault || current->status & DEAD) return;
    i64 was_in_step = pf_in_step;
    Fault *fault = report_here(PROBLEM_OVERFLOW, site);
    if (fault) fault->index = left, fault->bound = right;
    pf_in_step = was_in_step;
}
