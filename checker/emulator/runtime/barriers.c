// Checks that a block's threads come to the same barriers, and lets them through. See also compiler/run_ahead.py.
#include "barriers.h"
#include "faults.h"
#include "sections.h"
#include "spans.h"

Barriers pf_barriers __attribute__((aligned(WARP)));

typedef u8 WarpBytes __attribute__((ext_vector_type(WARP)));
typedef _Bool WarpBits __attribute__((ext_vector_type(WARP)));

INLINE WarpBytes *waits_from(i64 first) { return (WarpBytes *)&pf_barriers.waits[first]; }
INLINE WarpBytes *left_from(i64 first) { return (WarpBytes *)&pf_barriers_left[first]; }

INLINE u32 lanes_with(WarpBytes bytes, u8 value) { return __builtin_bit_cast(u32, __builtin_convertvector(bytes == value, WarpBits)); }

void hold_at_barriers(void) { __builtin_memset(pf_barriers.passable, -1, sizeof pf_barriers.passable); }

void begin_barriers(void) {
    for (i64 first = 0; first < block_size; first += WARP) *waits_from(first) = *left_from(first) = 0;
    __builtin_memset(pf_barriers.sites, -1, sizeof pf_barriers.sites), hold_at_barriers();
    pf_barriers.is_irregular = pf_barriers.is_vote = 0;
}

// As pf_barrier, for one that may not be known to be the block's.
void pf_barrier_slowly(i64 site, i64 ahead) {
    wait_at(site, ahead + 1);
    if (pf_barriers.sites[ahead] == site) return;
    if (pf_barriers.sites[ahead] >= 0) return (void)(pf_barriers.is_irregular = 1);
    pf_barriers.sites[ahead] = site;
    if (launch->may_run_ahead && !is_watching && ahead < MOST_AHEAD) pf_barriers.passable[ahead] = site;
}

INLINE u32 lanes_elsewhere(i64 first) { return lanes_with(*waits_from(first) | *left_from(first), 0); }

INLINED int are_all_at_one_barrier(void) {
    i64 last = (block_size - 1) & -WARP;
    u32 elsewhere = lanes_elsewhere(last) << (WARP - lanes_from(last));
    for (i64 first = 0; first < last; first += WARP) elsewhere |= lanes_elsewhere(first);
    return !(elsewhere || pf_barriers.is_irregular || pf_barriers.is_vote || launch->abort);
}

INLINED void pass_regular_barrier(void) {
    pass_barrier();
    if (UNLIKELY(block_order.locks_held)) share_sections(0, block_size);
    __builtin_memmove(pf_barriers.sites, pf_barriers.sites + 1, MOST_AHEAD * sizeof *pf_barriers.sites);
    __builtin_memmove(pf_barriers.passable, pf_barriers.passable + 1, MOST_AHEAD * sizeof *pf_barriers.passable);
    pf_barriers.sites[MOST_AHEAD] = -1, pf_barriers.is_vote = 0;
    for (u64 first = 0, end = block_size; first < end; first += WARP) {
        pf_barriers.waking[first / WARP] = lanes_with(*waits_from(first), 1);
        *waits_from(first) = __builtin_elementwise_sub_sat(*waits_from(first), (WarpBytes)1);
        *left_from(first) = __builtin_elementwise_sub_sat(*left_from(first), (WarpBytes)1);
    }
}

// Only a thread that has not run ahead can be at another than the block's.
static i64 next_barrier(const Thread *thread) { return pf_barriers.waits[thread->number] == 1 ? thread->site : pf_barriers.sites[0]; }

// Makes ready whoever is at any barrier. Returns the first thread's, or -1 if there is nobody.
i64 finish_barrier(void) {
    Thread *first = 0;
    i64 arrived = 0, true_votes = 0, site = -1;
    for (Thread *thread = threads; thread < threads + block_size; thread++) {
        if (status_of(thread) != AT_BARRIER) continue;
        if (!first) first = thread, site = next_barrier(thread);
        arrived++, true_votes += thread->value != 0;
        if (next_barrier(thread) == site || launch->abort) continue;
        current = thread, allow_spans(0);  // Loads that were sure to be undisturbed no longer are.
        Fault *fault = report(PROBLEM_SPLIT_BARRIER, next_barrier(thread), -1, -1, 0, 0, site);
        if (fault) fault->other_thread = block_number * block_size + first->number;
    }
    if (!first) return -1;
    exited_before_barrier |= arrived < block_size;
    for (current = threads; arrived < block_size && !launch->abort && current < threads + block_size; current++)
        if (status_of(current) == DONE && !current->is_excused++) report_here(PROBLEM_SKIPPED_BARRIER, site);
    current = first;
    pass_regular_barrier();
    for (Thread *thread = first; thread < threads + block_size; thread++) {
        if (thread->status != AT_BARRIER || pf_barriers.waits[thread->number]) continue;
        thread->status = READY;
        thread->result = thread->operation == SYNC_BLOCK_AND  ? true_votes == arrived
                         : thread->operation == SYNC_BLOCK_OR ? true_votes > 0
                                                              : true_votes;
    }
    return site;
}
