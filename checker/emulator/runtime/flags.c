// A flag is any word that is written, by an atomic or a volatile store, after a fence. It keeps a clock for each scope
// of fence. A thread that reads the flag has seen those clocks, and its own next fence makes them known.
#include "flags.h"

// The accesses that a lock's holder made before its first fence. Had it come second, nothing would have ordered them.
typedef struct {
    i64 block, thread;
    u64 start, end;
} Unfenced;

typedef struct {
    i64 address, owner;
    i64 block;  // that made it, which matters if the scope is the block
    Clock clock;
    u32 key;
    u8 is_lock, is_signal;  // whether a thread has given it back as a lock; and written it in any other way than as one
    u8 serves_tickets;      // whether a thread has passed it on as a ticket lock
    u64 written, stamped;  // just after its last write; and the time that `clock` has for its own key
    Unfenced unfenced;
} Flag;

// A hash table. Blocks that run one after another have the same `flag_owner`, and so reuse their entries.
enum { DEVICE_OWNER = -1, FIRST_SLOTS = 64 };
static Flag *flags, *last_slot;
static u64 slots, used_slots, flag_count;
int has_unfenced_locks;

void forget_flags(void) {
    free(flags);
    flags = 0, slots = used_slots = flag_count = has_unfenced_locks = 0;
}

INLINE Flag *slot_for(i64 address, i64 owner) {
    u64 slot = (address + (owner << 20)) * 0x9e3779b97f4a7c15ull >> (__builtin_clzll(slots) + 1);
    for (;; slot++) {
        Flag *flag = &flags[slot & (slots - 1)];
        if (!flag->address || (flag->address == address && flag->owner == owner)) return flag;
    }
}

static int make_room(void) {
    if (2 * used_slots < slots) return 1;
    u64 old_slots = slots, new_slots = slots ? 2 * slots : FIRST_SLOTS;
    Flag *old = flags, *larger = zeroed(new_slots, sizeof(Flag));
    if (!larger) return 0;
    flags = last_slot = larger, slots = new_slots;
    for (u64 slot = 0; slot < old_slots; slot++)
        if (old[slot].address) *slot_for(old[slot].address, old[slot].owner) = old[slot];
    free(old);
    return 1;
}

INLINE int narrowest_scope(Word word) { return word.is_shared || launch->has_block_fence ? SCOPE_BLOCK : SCOPE_DEVICE; }
INLINE int widest_scope(Word word) { return word.is_shared ? SCOPE_BLOCK : SCOPE_DEVICE; }
INLINE i64 owner_in(int scope) { return scope == SCOPE_BLOCK ? block_order.flag_owner : DEVICE_OWNER; }

// Stands for every flag for which there was no room.
static COLD Flag *overflow(void) {
    static Flag flag;
    flag = (Flag){.clock = ALL_TIMES, .is_signal = 1}, launch->is_inexact = 1;
    return &flag;
}

INLINE Flag *find_flag(Word word, int scope) {
    if (!flag_count) return 0;
    Flag *flag = last_slot;  // One atomic asks several times.
    if (flag->address != word.address || flag->owner != owner_in(scope)) last_slot = flag = slot_for(word.address, owner_in(scope));
    if (flag->address && (scope == SCOPE_DEVICE || flag->block == block_number)) return flag;
    return flag_count == MOST_FLAGS ? overflow() : 0;
}

static NOINLINE Flag *new_flag(Word word, int scope) {
    if (!make_room()) return overflow();
    Flag *flag = slot_for(word.address, owner_in(scope));
    used_slots += !flag->address;
    *flag = (Flag){word.address, owner_in(scope), block_number, .key = flag_count++};
    return flag;
}

INLINE Flag *make_flag(Word word, int scope) { return find_flag(word, scope) ?: new_flag(word, scope); }

// A word that is polled is a flag even if it passes no data on, and so has no fences.
void watch_flag(Word word) { make_flag(word, widest_scope(word)); }

static NOINLINE void see_flags(Word word, int is_ticket) {
    for (int scope = narrowest_scope(word); scope <= widest_scope(word); scope++) {
        Flag *flag = find_flag(word, scope);
        if (!flag) continue;
        if (flag->stamped < flag->written) flag->clock = advanced_often(flag->clock, flag->key, flag->written);
        flag->stamped = flag->written, block_order.has_waited |= !is_ticket;
        block_order.has_signal |= flag->is_signal || (flag->written && !flag->is_lock && !flag->serves_tickets);
        block_order.has_learnt |= flag->serves_tickets;
        Clock *seen = &own_clocks()->seen[scope], before = *seen;
        if ((*seen = joined(before, flag->clock)) != before) note_news(current);
    }
}

INLINED void acquire(Word word, int is_ticket) {
    if (flag_count) see_flags(word, is_ticket);
}

// The running thread comes after a look at this flag that came after all its writes before this time. No fence is
// needed for that, as all threads see one word change in the same order.
u64 seen_writes_end(Word word) {
    const Clocks *own = own_clocks();
    Flag *flag = find_flag(word, widest_scope(word));
    if (!flag) return 0;
    return later(time_in(own->known, flag->key), time_in(own->seen[widest_scope(word)], flag->key));
}

static void give_lock_back(Word word, Lock *lock) {
    for (int scope = narrowest_scope(word); scope <= widest_scope(word); scope++) {
        Flag *flag = make_flag(word, scope);
        flag->is_lock = 1;
        if (!lock->unfenced_end[scope]) continue;
        flag->unfenced = (Unfenced){block_number, current->number, lock->taken_at, lock->unfenced_end[scope]};
        has_unfenced_locks = 1;
    }
    lock->address = lock->is_proved = 0;
    if (launch->orders_partly) count_lock(-1);
}

INLINE int is_current(const Ticket *ticket) { return ticket->drawn_at >= block_order.start; }

INLINED void draw_ticket(Word counter, u64 number) {
    Ticket *ticket = &orders[current->number].ticket;
    if (!is_current(ticket) || !ticket->served_by) *ticket = (Ticket){number, clock_now, counter.address};
}

// After a poll.
INLINED void see_number(Word word, u64 number) {
    Ticket *ticket = &orders[current->number].ticket;
    if (ticket->number != number || !is_current(ticket) || ticket->served_by || ticket->counter == word.address) return;
    ticket->served_by = word.address, block_order.has_clocks = 1, count_lock(1);
}

static NOINLINE int publish(Word word, u64 value, int may_lock) {
    ThreadOrder *own = own_order();
    int unlocks = own->lock.address == word.address && own->lock.free_value == value;
    int passes_on = own->ticket.served_by == word.address && is_current(&own->ticket) && value == own->ticket.number + 1;
    if (passes_on) own->ticket = (Ticket){0}, count_lock(-1);
    int is_signal = !unlocks && !passes_on && (!may_lock || own->lock.address == word.address);
    if (unlocks) give_lock_back(word, &own->lock);
    const Release *fenced = &own->clocks.released[SCOPE_BLOCK];
    if (!fenced->time && !fenced->clock && !find_flag(word, widest_scope(word))) return 0;
    for (int scope = narrowest_scope(word); scope <= widest_scope(word); scope++) {
        Flag *flag = make_flag(word, scope);
        flag->clock = joined(flag->clock, published(scope, flag->key));
        flag->written = clock_now + 1, flag->is_signal |= is_signal, flag->serves_tickets |= passes_on;
    }
    return unlocks;
}

INLINED int release(Word word, u64 value, int may_lock) {
    int may_publish = flag_count || (block_order.has_clocks && (launch->orders_partly || own_order()->lock.free_value == value));
    return may_publish && publish(word, value, may_lock);
}

void take_lock(Word word, u64 free_value) {
    const Flag *flag = find_flag(word, widest_scope(word));
    if (launch->orders_partly) count_lock(1);
    own_order()->lock = (Lock){word.address, word.is_shared, flag && flag->is_lock, free_value, clock_now};
    block_order.has_clocks = 1;
}

INLINED void note_locked_access(void) {
    Lock *lock = &own_order()->lock;
    if (lock->is_fenced[SCOPE_DEVICE]) return;
    for (int scope = SCOPE_BLOCK; lock->address && scope < SCOPES; scope++)
        if (!lock->is_fenced[scope]) lock->unfenced_end[scope] = clock_now + 1;
}

// Whether that access was made in the lock that the running thread now holds, with no fence before it.
int was_unfenced_in_lock(i64 block, u32 thread, u64 time) {
    const Lock *lock = &own_order()->lock;
    if (!lock->is_proved || (block == block_number && (thread == current->number || time < barrier_clock))) return 0;
    Word word = {lock->address, lock->is_shared};
    const Flag *flag = find_flag(word, block == block_number ? narrowest_scope(word) : SCOPE_DEVICE);
    const Unfenced *gap = flag ? &flag->unfenced : 0;
    return gap && gap->block == block && gap->thread == thread && time >= gap->start && time < gap->end;
}
