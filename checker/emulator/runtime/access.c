// Checks the loads, stores and copies of a kernel. Only those that fast_path.c finds no doubt about skip this.
//
// Each comes with the pointer that its address was computed from, and that `base` picks the buffer. So
// however far an index strays, the right buffer is blamed.
#include "access.h"
#include "counters.h"

u8 *push(i64 size, i64 site) {
    size = (size + STACK_UNIT - 1) / STACK_UNIT * STACK_UNIT;
    if (current->stack_top + size > launch->stack_bytes) {
        if (!(current->status & DEAD)) report_here(PROBLEM_STACK_OVERFLOW, site);
        kill_thread(ABORT_ILLEGAL_ADDRESS);
        return 0;
    }
    current->stack_top += size;
    return current->stack + current->stack_top - size;
}

// `initial` holds a kernel's by-value argument; every other variable starts unset.
i64 pf_local(i64 site, const u8 *initial) {
    i64 size = sites[site].size, position = current->stack_top / STACK_UNIT;
    Local *local = (Local *)push(sizeof(Local) + 2 * size, site);
    if (!local) return 0;
    i64 tag = LOCAL_BIT | (i64)current->number << 52 | (i64)(current->generation++ & 63) << 46 | position << 30;
    *local = (Local){tag ^ (i64)local, size, site, 0};
    u8 *data = (u8 *)(local + 1);
    __builtin_memset(data, 0, 2 * size);
    if (initial) __builtin_memcpy(data, initial, size), __builtin_memset(data + size, BYTE_WRITTEN, size);
    pf_fuel -= ACCESS_COST + size / 8;
    return tag + LOCAL_MIDDLE;
}

static COLD Place refuse(i64 problem, i64 site, i64 window, i64 variable, i64 address, i64 offset, i64 abort) {
    report(problem, site, window, variable, address, offset, -1);
    if (abort) kill_thread(abort);
    return (Place){0};
}

static COLD void report_row(i64 site, i64 window, i64 variable, i64 address, i64 offset, i64 bound) {
    Fault *fault = report(PROBLEM_PAST_ROW, site, window, variable, address, offset, -1);
    if (fault) fault->index = current->bad_index, fault->bound = bound;
}

static Place find_local(i64 base, i64 address, i64 size, i64 site, i64 bad_bound) {
    i64 tag = base >> 30 << 30, position = (base >> 30 & 0xffff) * STACK_UNIT;
    if ((base >> 52 & (MAX_THREADS - 1)) != current->number)
        return refuse(PROBLEM_INVALID_POINTER, site, -1, -1, address, 0, ABORT_ILLEGAL_ADDRESS);
    Local *local = (Local *)(current->stack + position);
    if (position >= current->stack_top || local->tag != (tag ^ (i64)local) || (u64)local->site >= (u64)launch->site_count ||
        local->size != sites[local->site].size || position + 2 * local->size > current->stack_top)
        return refuse(PROBLEM_DEAD_LOCAL, site, -1, -1, address, 0, 0);
    i64 offset = address - tag - LOCAL_MIDDLE;
    if (offset < 0 || offset > local->size - size)
        return refuse(offset < 0 ? PROBLEM_BEFORE_START : PROBLEM_PAST_END, site, -1, local->site, address, offset, 0);
    if (offset & (sites[site].align - 1))
        return refuse(PROBLEM_MISALIGNED, site, -1, local->site, address, offset, ABORT_MISALIGNED);
    if (bad_bound) report_row(site, -1, local->site, address, offset, bad_bound);
    u8 *data = (u8 *)(local + 1) + offset;
    return (Place){data, data + local->size, 0, offset, local->site, !bad_bound};
}

// Reports a bad access, then lets it do what it would on a GPU: fault, or land on whatever lies there.
static COLD Place stray(Buffer *buffer, i64 address, i64 size, i64 site, int writes, i64 bad_bound) {
    i64 window = buffer - launch->buffers, offset = address - buffer->start;
    int is_mapped = offset >= buffer->floor && offset <= buffer->ceiling - size;
    int is_aligned = !(address & (sites[site].align - 1));
    i64 problem = buffer->freed                  ? PROBLEM_FREED
                  : offset < 0                   ? PROBLEM_BEFORE_START
                  : offset > buffer->size - size ? PROBLEM_PAST_END
                  : !is_aligned                  ? PROBLEM_MISALIGNED
                  : bad_bound                    ? PROBLEM_PAST_ROW
                  : buffer->pitch                ? PROBLEM_IN_PADDING
                                                 : PROBLEM_READ_ONLY;
    int is_constant = buffer->space == SPACE_CONSTANT;
    i64 abort = !is_aligned ? ABORT_MISALIGNED : is_constant ? writes * ABORT_FAILURE : !is_mapped * ABORT_ILLEGAL_ADDRESS;
    if (problem == PROBLEM_PAST_ROW && !abort)
        report_row(site, window, -1, address, offset, bad_bound);
    else
        refuse(problem, site, window, -1, address, offset, abort);
    if (launch->detailed) sample(site, window, offset, size);
    if (abort || !is_mapped) return (Place){0};
    return (Place){buffer->data + offset, buffer->state + offset, 0, offset, -1, 0};
}

INLINE void begin_use(Buffer *buffer) {
    if (UNLIKELY(buffer->last_launch != launch_number)) {
        buffer->last_launch = launch_number;
        buffer->set_end = buffer->read_end = buffer->write_end = buffer->readers_end = buffer->writers_end = 0;
        if (launch->touched_count < WINDOW_COUNT && !buffer->is_literal)
            launch->touched[launch->touched_count++] = buffer - launch->buffers;
    }
}

INLINE void note_use(Buffer *buffer, i64 offset, i64 size, int writes) {
    extend(writes ? &buffer->write_end : &buffer->read_end, offset + size);
    if (buffer->space == SPACE_GLOBAL && !writes) launch->global_reads++;
}

// The system provides only the pages of marks that are written, so a chunk of a large buffer is cheap.
INLINE void mark(Buffer *buffer, i64 offset, i64 size, i64 action) {
    if (buffer->space == SPACE_SHARED || buffer->is_literal) return;
    if (!buffer->marks) buffer->marks = zeroed(buffer->size, 1), buffer->first_mark = offset;
    if (!buffer->marks) return;
    if (offset < buffer->first_mark) buffer->first_mark = offset;
    for (u8 *byte = buffer->marks + offset; size--;) *byte++ |= 1 << action;
}

void pf_forget_marks(Buffer *buffer) {
    free(buffer->marks);
    buffer->marks = 0;
}

// The buffer that a pointer came from, or null.
INLINE Buffer *buffer_of(i64 base) {
    u64 window = (u64)(base - FIRST_ADDRESS) / WINDOW_BYTES;
    i64 first = window < WINDOW_COUNT ? launch->windows[window] : 0;
    return first ? launch->buffers + first : 0;
}

INLINE Place find(i64 base, i64 address, i64 size, i64 site, int writes) {
    i64 bad_bound = current->bad_bound;
    current->bad_bound = 0;
    if (UNLIKELY(current->status & DEAD)) return (Place){0};
    if (base >> 62 == 1) return find_local(base, address, size, site, bad_bound);

    Buffer *buffer = buffer_of(base);
    if (UNLIKELY(!buffer)) return refuse(PROBLEM_INVALID_POINTER, site, -1, -1, address, 0, ABORT_ILLEGAL_ADDRESS);
    i64 offset = address - buffer->start;
    if (writes && buffer->space == SPACE_GLOBAL) launch->global_writes++, note_storing_thread();
    if (UNLIKELY(offset < 0 || offset > buffer->size - size || buffer->freed || address & (sites[site].align - 1) ||
                 bad_bound || (writes && buffer->space == SPACE_CONSTANT) ||
                 (buffer->pitch && offset % buffer->pitch >= buffer->width)))
        return stray(buffer, address, size, site, writes, bad_bound);
    begin_use(buffer);
    note_use(buffer, offset, size, writes);
    if (UNLIKELY(launch->is_exact)) mark(buffer, offset, size, sites[site].action);
    if (launch->detailed) observe(buffer, offset, size, site);
    return (Place){buffer->data + offset, buffer->state + offset, buffer, offset, -1, 1};
}

static COLD void report_unset(Place place, i64 address, i64 site) {
    if (!place.is_sound || sites[site].flags & SITE_MAY_BE_UNSET) return;
    int after_exit = exited_before_barrier && place.buffer && place.buffer->space == SPACE_SHARED;
    i64 window = place.buffer ? place.buffer - launch->buffers : -1;
    report(after_exit ? PROBLEM_UNSET_AFTER_EXIT : PROBLEM_UNSET, site, window, place.variable, address, place.offset, -1);
}

INLINE void note_read(Place place, i64 size, i64 site) {
    if (place.buffer) check_races(place.buffer, place.offset, size, site, 0, 0);
}

// The place to take the value from.
INLINED Place load(i64 base, i64 address, i64 site, i64 size) {
    Place place = find(base, address, size, site, 0);
    if (UNLIKELY(!place.data)) return place;
    if (UNLIKELY(!is_set(place, size))) report_unset(place, address, site);
    if (UNLIKELY(sites[site].flags & SITE_VOLATILE)) acquire(address);
    note_read(place, size, site);
    return place;
}

INLINED Place store(i64 base, i64 address, i64 site, u64 value, i64 size) {
    Place place = find(base, address, size, site, 1);
    if (UNLIKELY(!place.data)) return place;
    int changes_nothing = bytes_at(place.data, size) == value;
    if (place.buffer && !(changes_nothing && sites[site].flags & SITE_MAY_KEEP))
        check_races(place.buffer, place.offset, size, site, 1, changes_nothing);
    put(place, value, size);
    if (UNLIKELY(sites[site].flags & SITE_VOLATILE)) release(address);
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
    note_read(from, size, site);
    return from;
}

static Place write_range(i64 base, i64 address, i64 site, i64 size, const u8 *data, u8 filler) {
    Place to = find_range(base, address, size, site, 1);
    if (!to.data) return to;
    i64 same = 0;
    while (same < size && to.data[same] == (data ? data[same] : filler)) same++;
    if (to.buffer) check_races(to.buffer, to.offset, size, site, 1, same == size);
    if (data) __builtin_memmove(to.data, data, size);
    else __builtin_memset(to.data, filler, size);
    return to;
}

void pf_read(i64 base, i64 address, i64 site, u8 *value) {
    Place from = read_range(base, address, site, sites[site].size);
    if (from.data) __builtin_memcpy(value, from.data, sites[site].size);
    else __builtin_memset(value, 0, sites[site].size);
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

void pf_copy_from(i64 base, i64 address, i64 site, i64 size) {
    Place copied = read_range(base, address, site, size);
    pf_bad_index(target.bad_index, target.bad_bound, target.site);
    Place to = write_range(target.base, target.address, target.site, size, copied.data, 0);
    if (!to.data) return;
    // Unset bytes stay unset in a local variable. Elsewhere they are taken for padding, unless all are unset.
    int any_set = !copied.is_sound || copied.buffer;
    for (i64 i = 0; i < size && !any_set; i++) any_set = copied.state[i];
    if (!any_set && to.buffer) to.buffer->set_end = 0, forget_spans();
    for (i64 i = 0; i < size; i++) {
        int set = to.variable >= 0 && copied.is_sound ? copied.state[i] : any_set;
        to.state[i] = set ? BYTE_WRITTEN | BYTE_FROM_KERNEL : 0;
    }
}

static u64 float_sum(u64 a, u64 b, i64 size) {
    union { u64 bits; float narrow; double wide; } x = {a}, y = {b};
    if (size == 4) x.narrow += y.narrow;
    else x.wide += y.wide;
    return x.bits;
}

static u64 combine(i64 operation, u64 old, u64 value, u64 replacement, i64 size) {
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

u64 pf_atomic(i64 base, i64 address, i64 site, i64 operation, u64 value, u64 replacement) {
    i64 size = sites[site].size;
    Place place = find(base, address, size, site, 1);
    if (!place.data) return 0;
    pf_fuel -= 2 * ACCESS_COST;
    if (!is_set(place, size)) report_unset(place, address, site);
    int is_blind = sites[site].flags & SITE_BLIND;
    if (!is_blind) acquire(address);
    if (place.buffer) check_races(place.buffer, place.offset, size, site, 1, 0);
    u64 old = bytes_at(place.data, size);
    put(place, combine(operation, old, value, replacement, size), size);
    // Unlocking needs a fence, but so many working programs leave it out that one is assumed.
    int is_exchange = operation == ATOMIC_EXCH || operation == ATOMIC_CAS;
    if (address == current->lock || (is_exchange && is_blind)) pf_fence(), current->lock = 0;
    else if (is_exchange && bytes_at(place.data, size) != old) current->lock = address, any_ordered = 1;
    release(address);
    return old;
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
    return result;
}
