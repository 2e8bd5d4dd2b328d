// The slow path: checks a load, store or copy in full, and shows it to the observers, which are usage.c, samples.c and
// races.c. Only the accesses that stay within a site's span skip this.
#include "access.h"
#include "faults.h"
#include "flags.h"
#include "polls.h"
#include "races.h"
#include "samples.h"
#include "spans.h"
#include "usage.h"

// Why a GPU would end the launch at this bad access, if it would.
static i64 abort_for(Place place, int is_misaligned, int writes) {
    if (place.problem == PROBLEM_INVALID_POINTER) return ABORT_ILLEGAL_ADDRESS;
    if (is_misaligned) return ABORT_MISALIGNED;
    if (!place.buffer) return ABORT_NONE;
    if (place.buffer->space == SPACE_CONSTANT) return writes ? ABORT_FAILURE : ABORT_NONE;
    return place.data ? ABORT_NONE : ABORT_ILLEGAL_ADDRESS;
}

// Reports a bad access, then lets it do what it would on a GPU: fault, or land on whatever lies there.
static COLD Place stray(i64 base, i64 address, i64 size, i64 site, int writes, i64 bad_bound) {
    Place place = decode(base, address, size);
    int is_misaligned = (place.buffer || place.data) && address & (sites[site].align - 1);
    if (!place.problem || place.problem == PROBLEM_IN_PADDING) {
        if (is_misaligned) place.problem = PROBLEM_MISALIGNED;
        else if (bad_bound) place.problem = PROBLEM_PAST_ROW;
        else if (!place.problem) place.problem = PROBLEM_READ_ONLY;
    }
    Fault *fault = report(place.problem, site, window_of(place.buffer), place.variable, address, place.offset, -1);
    if (fault && place.problem == PROBLEM_PAST_ROW) fault->index = current->bad_index, fault->bound = bad_bound;
    if (launch->detailed && place.buffer) sample_access(place.buffer, place.offset, size, site);
    i64 abort = abort_for(place, is_misaligned, writes);
    if (abort) kill_thread(abort), place.data = 0;
    place.buffer = 0;  // No observer hears of it.
    return place;
}

INLINE Place find(i64 base, i64 address, i64 size, i64 site, int writes) {
    i64 bad_bound = current->bad_bound;
    current->bad_bound = 0;
    if (UNLIKELY(current->status & DEAD)) return (Place){.problem = PROBLEM_TRAP};
    Place place = decode(base, address, size);
    i64 space = place.buffer ? place.buffer->space : SPACE_LOCAL;
    if (writes && space == SPACE_GLOBAL) launch->global_writes++, record_storing_thread();
    if (UNLIKELY(place.problem || address & (sites[site].align - 1) || bad_bound || (writes && space == SPACE_CONSTANT)))
        return stray(base, address, size, site, writes, bad_bound);
    if (!place.buffer) return place;
    record_use(place.buffer, place.offset, size, site, writes);
    if (launch->detailed && !(sites[site].flags & SITE_UNCOUNTED)) sample_access(place.buffer, place.offset, size, site);
    return place;
}

// The value is reported only if a shuffle takes it on into memory. See compiler/missing_lanes.py.
void pf_offer_unset(i64 site) { pf_shuffle_taint = 1 + site * WARP; }

static COLD void report_unset(Place place, i64 address, i64 site) {
    if (place.problem) return;
    if (sites[site].flags & SITE_BIT_FIELDS) {
        // One state stands for a whole byte, so only a word in which nothing is set can be judged.
        int is_judged = !(sites[site].flags & SITE_MAY_BE_UNSET) && !bytes_at(place.state, sites[site].size);
        if (!is_judged) return (void)leave_unchecked(site, GAP_BIT_FIELDS);
    }
    if (sites[site].flags & SITE_MAY_BE_UNSET) return;
    if (sites[site].flags & SITE_OFFERED) return pf_offer_unset(site);
    int after_exit = exited_before_barrier && place.buffer && place.buffer->space == SPACE_SHARED;
    i64 problem = after_exit ? PROBLEM_UNSET_AFTER_EXIT : PROBLEM_UNSET;
    report(problem, site, window_of(place.buffer), place.variable, address, place.offset, -1);
}

// Each copy of check_races lengthens the runtime's build. Only bytes get their own, as they have no fast path.
static NOINLINE void check_any_read(Buffer *buffer, i64 offset, i64 size, i64 site) { check_races(buffer, offset, size, site, 0, 0); }

static NOINLINE void check_any_write(Buffer *buffer, i64 offset, i64 size, i64 site, int changes_nothing) {
    check_races(buffer, offset, size, site, 1, changes_nothing);
}

INLINE Word word_at(Place place, i64 address) { return (Word){address, place.buffer->space == SPACE_SHARED}; }

static NOINLINE void poll(Word word, i64 site, u64 value) {
    watch_flag(word), acquire(word, 0), see_number(word, value);
    note_poll(word.address, word.is_shared, site, value);
}

// The place to take the value from.
INLINED Place load(i64 base, i64 address, i64 site, i64 size) {
    Place place = find(base, address, size, site, 0);
    if (UNLIKELY(!place.data)) return place;
    if (UNLIKELY(!is_set(place, size))) report_unset(place, address, site);
    if (UNLIKELY(sites[site].flags & SITE_POLLS) && place.buffer) poll(word_at(place, address), site, bytes_at(place.data, size));
    if (place.buffer && size == 1) check_races(place.buffer, place.offset, 1, site, 0, 0);
    else if (place.buffer) check_any_read(place.buffer, place.offset, size, site);
    return place;
}

INLINED Place store(i64 base, i64 address, i64 site, u64 value, i64 size) {
    Place place = find(base, address, size, site, 1);
    if (UNLIKELY(!place.data)) return place;
    int changes_nothing = bytes_at(place.data, size) == value;
    if (place.buffer && size == 1) check_races(place.buffer, place.offset, 1, site, 1, changes_nothing);
    else if (place.buffer) check_any_write(place.buffer, place.offset, size, site, changes_nothing);
    put(place, value, size);
    if (UNLIKELY(sites[site].flags & SITE_VOLATILE) && place.buffer) release(word_at(place, address), 0, value, 0), note_signal();
    return place;
}

static Place find_range(i64 base, i64 address, i64 size, i64 site, int writes) {
    if (!size) return (Place){0};
    // A negative length is a huge one, and must not wrap around the bounds test.
    Place place = find(base, address, (u64)size >> 48 ? 1LL << 48 : size, site, writes);
    if (place.data) pf_fuel -= size;
    return place;
}

// A struct may be moved with unset members or padding. Only a range with nothing set in it is reported.
static Place read_range(i64 base, i64 address, i64 site, i64 size) {
    Place from = find_range(base, address, size, site, 0);
    if (!from.buffer) return from;
    i64 unset = 0;
    while (unset < size && !from.state[unset]) unset++;
    if (unset == size) report_unset(from, address, site);
    check_any_read(from.buffer, from.offset, size, site);
    return from;
}

static Place write_range(i64 base, i64 address, i64 site, i64 size, const u8 *data, u8 filler) {
    Place to = find_range(base, address, size, site, 1);
    if (!to.data) return to;
    i64 same = 0;
    while (same < size && to.data[same] == (data ? data[same] : filler)) same++;
    if (to.buffer) check_any_write(to.buffer, to.offset, size, site, same == size);
    if (data) __builtin_memmove(to.data, data, size);
    else __builtin_memset(to.data, filler, size);
    return to;
}

// Returns a bit for each of a local variable's first bytes that is unset.
u64 pf_read(i64 base, i64 address, i64 site, u8 *value) {
    Place from = read_range(base, address, site, sites[site].size);
    if (from.data) __builtin_memcpy(value, from.data, sites[site].size);
    else __builtin_memset(value, 0, sites[site].size);
    u64 unset = 0;
    for (i64 i = 0; from.data && from.variable >= 0 && i < sites[site].size && i < 64; i++) unset |= (u64)!from.state[i] << i;
    return unset;
}

// After a store of those bytes.
void pf_unset_local(i64 base, i64 address, u64 unset) {
    Place place = decode(base, address, 64 - __builtin_clzll(unset));
    for (; unset && place.variable >= 0 && !place.problem; unset &= unset - 1) place.state[__builtin_ctzll(unset)] = 0;
}

// Writes `data`, or `filler` throughout when there is none.
void pf_write(i64 base, i64 address, i64 site, i64 size, const u8 *data, i64 filler) {
    Place to = write_range(base, address, site, size, data, filler);
    if (to.data) __builtin_memset(to.state, BYTE_WRITTEN | BYTE_FROM_KERNEL, size);
}

// A copy is two calls, because either side may have a bad subscript of its own to announce.
static struct { i64 base, address, site, bad_index, bad_bound; } target;

void pf_copy_to(i64 base, i64 address, i64 site) {
    target.base = base, target.address = address, target.site = site;
    target.bad_index = current->bad_index, target.bad_bound = current->bad_bound;
    current->bad_bound = 0;
}

// `members` has a bit for each byte that is known to be no padding.
void pf_copy_from(i64 base, i64 address, i64 site, i64 size, u64 members) {
    Place copied = read_range(base, address, site, size);
    pf_bad_index(target.bad_index, target.bad_bound, target.site);
    Place to = write_range(target.base, target.address, target.site, size, copied.data, 0);
    if (!to.data) return;
    // Unset bytes stay unset in a local variable. Elsewhere they are taken for padding, unless all are unset.
    int any_set = copied.problem || copied.buffer;
    for (i64 i = 0; i < size && !any_set; i++) any_set = copied.state[i];
    if (!any_set && to.buffer) to.buffer->set_end = 0, forget_spans();
    for (i64 i = 0; i < size; i++) {
        int set = to.variable >= 0 && !copied.problem ? copied.state[i] & BYTE_WRITTEN : any_set;
        to.state[i] = set ? BYTE_WRITTEN | BYTE_FROM_KERNEL : 0;
    }
    // A member stays unset for kernels. To copy it back is no fault, and the host could store it unseen if it can reach it.
    if (!any_set || !to.buffer || copied.problem || to.buffer->is_host_accessible) return;
    for (; members; members &= members - 1) {
        i64 i = __builtin_ctzll(members);
        if (copied.state[i]) continue;
        to.state[i] = BYTE_FROM_KERNEL;
        if (to.offset + i < to.buffer->set_end) to.buffer->set_end = 0, forget_spans();
    }
}

static u64 float_sum(u64 a, u64 b, i64 size) {
    union { u64 bits; float narrow; double wide; } x = {a}, y = {b};
    if (size == 4) x.narrow += y.narrow;
    else x.wide += y.wide;
    return x.bits;
}

INLINE u64 combine(i64 operation, u64 old, u64 value, u64 replacement, i64 size) {
    int is_less = size == 4 ? (int)value < (int)old : (i64)value < (i64)old;
    switch (operation) {
    case ATOMIC_ADD: return old + value;
    case ATOMIC_FADD: return float_sum(old, value, size);
    case ATOMIC_SUB: return old - value;
    case ATOMIC_CAS: return old == value ? replacement : old;
    case ATOMIC_MIN: return is_less ? value : old;
    case ATOMIC_MAX: return is_less ? old : value;
    case ATOMIC_UMIN: return value < old ? value : old;
    case ATOMIC_UMAX: return value < old ? old : value;
    case ATOMIC_INC: return old >= value ? 0 : old + 1;
    case ATOMIC_DEC: return old == 0 || old > value ? value : old - 1;
    case ATOMIC_AND: return old & value;
    case ATOMIC_OR: return old | value;
    case ATOMIC_XOR: return old ^ value;
    default: return value;
    }
}

INLINE void observe_atomic(Place place, Word word, i64 site, i64 operation, u64 old, i64 size, int is_spanned) {
    i64 flags = sites[site].flags;
    u64 value = bytes_at(place.data, size);
    int is_blind = flags & SITE_BLIND, is_look = !is_blind && value == old;
    int counts = operation == ATOMIC_ADD || operation == ATOMIC_SUB || operation == ATOMIC_INC || operation == ATOMIC_DEC;
    if (!is_blind) acquire(word, counts && !is_look);
    if (is_look && counts && flags & SITE_POLLS) block_order.has_waited = 1;
    if (is_spanned) check_races_in_span(place.buffer, place.offset, size, site, 1, 0);
    else check_any_write(place.buffer, place.offset, size, site, 0);
    if (is_look && flags & SITE_POLLS) see_number(word, value), note_poll(word.address, word.is_shared, site, value);
    if (is_look) return;
    if (counts && !is_blind && launch->orders_partly) draw_ticket(word, old);
    int may_lock = !is_blind && (operation == ATOMIC_CAS || (operation == ATOMIC_EXCH && !old));
    release(word, old, value, may_lock);
    // A blind count may be of the turns that the thread has waited.
    if (value != old && !(is_blind && counts)) note_signal();
}

INLINE u64 update(Place place, i64 address, i64 site, i64 operation, u64 value, u64 replacement, i64 size, int is_spanned) {
    pf_fuel -= 2 * ACCESS_COST;
    u64 old = bytes_at(place.data, size);
    put(place, combine(operation, old, value, replacement, size), size);
    if (is_spanned || place.buffer) observe_atomic(place, word_at(place, address), site, operation, old, size, is_spanned);
    return old;
}

INLINE u64 atomic(i64 base, i64 address, i64 site, i64 operation, u64 value, u64 replacement, i64 size) {
    Place place = find(base, address, size, site, 1);
    if (!place.data) return 0;
    if (UNLIKELY(place.variable >= 0 && !place.buffer) && sites[site].flags & SITE_NOT_LOCAL)
        return report(PROBLEM_LOCAL_ATOMIC, site, -1, place.variable, address, place.offset, -1), kill_thread(ABORT_FAILURE), 0;
    if (!is_set(place, size)) report_unset(place, address, site);
    u64 old = update(place, address, site, operation, value, replacement, size, 0);
    if (size == 4 && place.buffer && needs_history(place.buffer)) remember_span(place, base, site, size);
    return old;
}

// The usual size gets code of its own, and a span.
static NOINLINE u64 atomic_slowly(i64 base, i64 address, i64 site, i64 operation, u64 value, u64 replacement) {
    if (sites[site].size == 4) return atomic(base, address, site, operation, value, replacement, 4);
    return atomic(base, address, site, operation, value, replacement, sites[site].size);
}

u64 pf_atomic(i64 base, i64 address, i64 site, i64 operation, u64 value, u64 replacement) {
    const Site *here = &sites[site];
    Place place = place_in_span(here, address);
    if (!is_in_span(here, base, address, 4) || !is_set(place, 4)) return atomic_slowly(base, address, site, operation, value, replacement);
    place.buffer = here->span_buffer, place.offset = address - here->span_start;
    record_use_in_span(place.buffer, place.offset, 4, 1);
    return update(place, address, site, operation, value, replacement, 4, 1);
}

// printf's arguments are packed in a local variable, which only the runtime can reach. A format that asks for
// more than there is gets zeros: the compiler has already warned about it.
i64 pf_peek_argument(i64 arguments, i64 site, i64 offset, i64 size) {
    Place place = find(arguments, arguments, 1, site, 0);
    int is_inside = place.data && place.variable >= 0 && place.offset + offset + size <= sites[place.variable].size;
    return is_inside ? bytes_at(place.data + offset, size) : 0;
}

i64 pf_peek_string(i64 address, i64 site, u8 *text, i64 room) {
    i64 length = 0;
    for (; length < room; length++) {
        Place place = find(address, address + length, 1, site, 0);
        if (!place.data || !(text[length] = *place.data)) break;
    }
    return length;
}

i64 pf_service(i64 service, i64 site, i64 first, i64 second) {
    if (current->status & DEAD) return 0;
    pf_fuel -= SERVICE_COST;
    launch->services++;
    if (service == SERVICE_FREE) forget_spans();
    i64 result = launch->service(service, site, first, second);
    if (service == SERVICE_FREE && result) kill_thread(ABORT_FAILURE);
    // The thread has no true result to go on with, and what it did next would be blamed on the program.
    if (service == SERVICE_MISSING) kill_thread(ABORT_STOPPED);
    return result;
}

static COLD void stop_at_call(i64 problem, i64 address, i64 site) {
    if (current->status & DEAD) return;
    report(problem, site, -1, -1, address, 0, -1);
    kill_thread(ABORT_ILLEGAL_ADDRESS);
}

void pf_invalid_callee(i64 address, i64 site) { stop_at_call(PROBLEM_INVALID_CALLEE, address, site); }

void pf_check_vtable(i64 address, i64 site) {
    if (decode(address, address, 1).problem == PROBLEM_INVALID_POINTER) stop_at_call(PROBLEM_INVALID_VTABLE, address, site);
}
