// Logs each critical section: the time for which a thread holds a lock. Two accesses that are ordered only by who took
// a lock first are safe if both lie in sections of one lock. Any compare-and-swap may open one, so some never end.
#include "sections.h"

enum { MOST_SECTIONS = 1 << 23, KEPT_SECTIONS = 1 << 19, DEEPEST = 4, MOST_HELD = 63, LONGEST_SEARCH = 4 * MAX_THREADS };
#define NEVER (~0u)

typedef struct {
    u64 address : 52, thread : 11, is_shared : 1;
    u32 free_value;
    u32 start, shared_from, end;  // since the epoch began
    u32 outer, older;             // the latest that were open at its start: its thread's, and its block's
    u32 next;                     // of its lock
} Logged;

static Logged *sections;
static i64 count, capacity;
static int is_full, has_closed;
// Many threads with the same clocks ask about the same holders.
static struct Asker { Clock known, sure; u64 barrier, address; } asker;
static u32 followed_first, followed_last;

void forget_sections(void) {
    // Fresh pages would cost a launch as much as the log itself.
    if (capacity > KEPT_SECTIONS) free(sections), sections = 0, capacity = 0;
    count = 1, is_full = has_closed = followed_last = 0;
}

INLINE u32 age(u64 time) { return time - launch_clock; }

// `orders` outlasts a block.
INLINE u32 innermost(u32 thread) {
    u32 number = orders[thread].section_at >= block_order.start ? orders[thread].section : 0;
    while (number && sections[number].end != NEVER) number = sections[number].outer;
    return number;
}

INLINED u32 open_section(i64 address, int is_shared, u64 free_value) {
    if (count >= capacity && !grow(&sections, &capacity, sizeof(Logged), MOST_SECTIONS)) is_full = 1;
    if (UNLIKELY(is_full |= clock_now - launch_clock >= NEVER)) return 0;
    u32 older = block_order.last_section;
    while (older && sections[older].end != NEVER) older = sections[older].older;
    sections[count] = (Logged){address, current->number, is_shared, free_value, age(clock_now), NEVER, NEVER, innermost(current->number), older};
    orders[current->number].section_at = clock_now;
    return block_order.last_section = orders[current->number].section = count++;
}

INLINED u32 section_ended_by(i64 address, u64 value) {
    u32 number = innermost(current->number);
    for (int depth = 0; number && depth < DEEPEST; depth++, number = sections[number].outer) {
        const Logged *one = &sections[number];
        if (one->address == address && one->free_value == (u32)value && one->end == NEVER) return number;
    }
    return 0;
}

INLINED void close_section(u32 number, u32 earlier) {
    sections[number].end = age(clock_now), sections[earlier].next = number, has_closed = 1;
}

INLINED int may_be_locks(void) { return has_closed || count <= MAX_THREADS; }

NOINLINE void share_sections(u32 first_thread, u32 thread_count) {
    for (u32 thread = first_thread; thread < first_thread + thread_count; thread++)
        for (u32 number = innermost(thread); number && sections[number].shared_from == NEVER; number = sections[number].outer)
            sections[number].shared_from = age(block_order.locks_changed_at = clock_now);
}

INLINE int contains(const Logged *section, u32 thread, u64 time) {
    return age(time) < section->end && age(time) >= (section->thread == thread ? section->start : section->shared_from);
}

static i64 steps_left;

// The block's latest section at that time.
static u32 latest_at(i64 block, u64 time) {
    u32 low = 0;
    for (u32 high = count; high - low > 1;) {
        u32 middle = (low + high) / 2;
        if (sections[middle].start <= age(time)) low = middle;
        else high = middle;
    }
    while (low && block_at(launch_clock + sections[low].start) != block && --steps_left > 0) low--;
    return low;
}

u64 locks_in_common(u32 thread, u64 time) {
    if (!block_order.locks_held || !was_locked_at(time)) return 0;
    i64 block = block_at(time), held[MOST_HELD], held_count = 0;
    steps_left = is_full ? 0 : LONGEST_SEARCH;
    for (u32 number = block_order.last_section; number && held_count < MOST_HELD && --steps_left > 0; number = sections[number].older)
        if (contains(&sections[number], current->number, clock_now)) held[held_count++] = sections[number].address;
    u64 common = 0, all = (1ull << held_count) - 1;
    for (u32 number = all ? latest_at(block, time) : 0; number && common != all && --steps_left > 0; number = sections[number].older) {
        const Logged *one = &sections[number];
        if (!contains(one, thread, time) || (one->is_shared && block != block_number)) continue;
        for (int place = 0; place < held_count; place++) common |= (u64)(held[place] == one->address) << place;
    }
    pf_fuel -= LONGEST_SEARCH - steps_left;
    if (common || (steps_left > 0 && held_count < MOST_HELD)) return common;
    return launch->is_inexact = 1;
}

// `*total += x` asks about the same thread's read and store, twice over.
static struct { u64 earlier, now; } last_ordered;
INLINE u64 moment(u32 thread, u64 time) { return time * MAX_THREADS + thread; }

static NOINLINE Order find_order(u32 thread, u64 time) {
    Order order = order_by_clocks(thread, time);
    if (order == BY_LOCK_ORDER && locks_in_common(thread, time)) order = ORDERED;
    if (order == ORDERED) last_ordered.earlier = moment(thread, time), last_ordered.now = moment(current->number, clock_now);
    return order;
}

// Most accesses in a lock meet only those of its last holder, and need no clock.
INLINED int was_handed_over(u32 thread, u64 time) {
    const Lock *lock = &orders[current->number].lock;
    if (thread != lock->previous.thread || time < lock->previous.start || time >= lock->previous.end) return 0;
    return lock->address && lock->taken_at >= block_order.start && lock->is_fenced[lock->is_shared ? SCOPE_BLOCK : SCOPE_DEVICE];
}

Order order_after(u32 thread, u64 time) {
    if (block_order.locks_held && was_handed_over(thread, time)) return ORDERED;
    int is_known = last_ordered.earlier == moment(thread, time) && last_ordered.now == moment(current->number, clock_now);
    return is_known ? ORDERED : find_order(thread, time);
}

static int follows_sections(u32 first, u64 end) {
    const Clocks *own = own_clocks();
    struct Asker now = {own->known, sure_of(own), barrier_clock, sections[first].address};
    if (__builtin_memcmp(&now, &asker, sizeof now) || first < followed_first || first > followed_last)
        asker = now, followed_first = followed_last = first;
    for (u32 next; (next = sections[followed_last].next) && sections[next].start <= age(end); followed_last = next, pf_fuel -= ACCESS_COST)
        if (order_after(sections[next].thread, launch_clock + sections[next].start) != ORDERED) return 0;
    return 1;
}

int follows_holders_since(u32 thread, u64 time, u64 end) {
    steps_left = LONGEST_SEARCH;
    for (u32 number = latest_at(block_at(time), time); number && --steps_left > 0; number = sections[number].older)
        if (contains(&sections[number], thread, time) && !follows_sections(number, end)) return 0;
    pf_fuel -= LONGEST_SEARCH - steps_left;
    return 1;
}
