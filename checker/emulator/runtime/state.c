// The state of the running launch, and the record of what went wrong in it.
// The runtime's files are compiled as one unit, in the order that native.py lists, after the header from abi.py.

typedef unsigned long long u64;
typedef unsigned int u32;
typedef unsigned char u8;

void *calloc(u64, u64);
void *realloc(void *, u64);
void free(void *);

#define AT(type, address) ((type *)(address))
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define INLINE static inline __attribute__((always_inline))
#define NOINLINE static __attribute__((noinline))
#define COLD static __attribute__((noinline, cold))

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
    i64 operation, mask, value, lane_argument, width, result;  // of the barrier or warp call that it is in
    i64 doubt, result_doubt;  // whether `value` and `result` came from a missing lane; see pf_missing_lane
    u64 warp_clock, acquired;  // accesses before these times are ordered before its own; see races.c
    u64 fenced;  // when it, or a thread that it has waited for, last made a fence
    i64 lock;  // the address that it last changed with an exchange whose result it used
    i64 bad_index, bad_bound;  // a subscript of the next access left its array
    u64 agreed;  // the buffers where it, or a thread that it has waited for, repeated another's store
} Thread;

static Launch *launch;
static Site *sites;
static Thread threads[MAX_THREADS], *current;
static i64 block_number, block_size, launch_number;
static int exited_before_barrier, any_at_barrier, any_agreed;
static Index storing_end;  // on each axis, one past the block's last thread that has stored to global memory
// The current thread's stamp while it is calm: it is alive, has no bad subscript pending and has acquired nothing
// through a fence, and the clock has not ticked since the last barrier. Otherwise 0. See plain.c.
static u64 calm_stamp;

typedef struct {
    i64 block;
    u32 threads[MAX_THREADS / 32];
} Tally;
static Tally tallies[MAX_FAULTS], site_tallies[MAX_FAULTS];

// Compiled kernels use these directly.
Index pf_builtins[4];  // threadIdx, blockIdx, blockDim, gridDim
i64 *pf_variables;
i64 pf_fuel;
i64 pf_returned;
// Whether a warp's lanes wait for each other before a store. That changes what a racy kernel computes, but not
// whether races.c notices, so a launch stops doing it once its first threads have shown no fault, and starts
// again at the first fault.
i64 pf_in_step;

// Fuel is handed out in portions, so that a loop only has to test one number.
static i64 portion;
enum { ACCESS_COST = 16, SWITCH_COST = 12, REPORT_COST = 32, SERVICE_COST = 40000 };
// A jump through a large buffer misses this CPU's caches, a longer one its page tables too, and the first to reach a
// page of race history makes the system provide it. Charging for these keeps steps in line with time.
enum { FAR = 1 << 16, FAR_COST = 96, VERY_FAR = 1 << 22, VERY_FAR_COST = 160, NEW_PAGE_COST = 4000 };

INLINE void refill(i64 amount) {
    launch->steps += portion - pf_fuel;
    portion = pf_fuel = amount;
}

INLINE i64 thread_in_grid(void) { return block_number * block_size + current->number; }

// Returns whether the current thread is new to the tally. Blocks run in turn, so one block's bits are enough.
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
    Fault *faults = AT(Fault, launch->faults), *fault = 0, *oldest = 0;
    int alike = 0;
    pf_fuel -= REPORT_COST, pf_in_step = 1;
    for (i64 next = sites[site].first_fault; next; next = faults[next - 1].next) {
        Fault *it = &faults[next - 1];
        if (it->problem != problem || it->other_site != other_site) continue;
        if (it->buffer == buffer && it->variable == variable) fault = it;
        oldest = it, alike++;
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
    current->status = DEAD, calm_stamp = 0;
    refill(0);
}

void pf_problem(i64 problem, i64 site) {
    if (current->status == DEAD) return;
    report_here(problem, site);
    if (problem == PROBLEM_ASSERT) kill_thread(ABORT_ASSERT);
    if (problem == PROBLEM_TRAP) kill_thread(ABORT_FAILURE);
}

// Keeps the two highest indices that a guard saw: their difference is the stride between threads.
void pf_guard(i64 index, i64 bound, i64 site) {
    Site *it = &sites[site];
    if (!it->evaluated++) it->lowest = it->highest = it->second_highest = index;
    it->bound = bound;
    if (index < it->lowest) it->lowest = index;
    if (index > it->highest) {
        it->second_highest = it->highest;
        it->highest = index;
    } else if (index < it->highest && (index > it->second_highest || it->second_highest == it->highest)) {
        it->second_highest = index;
    }
}

// A C library works out a remainder one bit of the quotient at a time.
void pf_charge_remainder(u64 dividend, u64 divisor) {
    i64 bits = (i64)(dividend >> 52 & 0x7ff) - (i64)(divisor >> 52 & 0x7ff);
    if (bits > 0) pf_fuel -= 8 * bits;
}

// The value, the same in every thread, that a site stores or that its result is compared with.
void pf_value(i64 site, u64 value) {
    sites[site].value = value << (64 - 8 * sites[site].size);
    sites[site].has_value = 1;
}

COLD void forget_spans(void) {
    for (i64 site = 0; site < launch->site_count; site++) sites[site].span_length = sites[site].span_reached = 0;
}

static void *zeroed(i64 count, i64 size) {
    void *memory = calloc(count, size);
    if (!memory) launch->out_of_memory = launch->interrupted = 1;
    return memory;
}
