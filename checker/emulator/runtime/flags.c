// A flag is any word that is written, by an atomic or a volatile store, after a fence. It keeps a clock for each scope
// of fence. A thread that reads the flag has seen those clocks, and its own next fence makes them known.
#include "flags.h"
#include "sections.h"

// The accesses that a lock's holder made before its first fence. Had it come second, nothing would have ordered them.
typedef struct {
    i64 block, thread;
    u64 start, end;
} Unfenced;

typedef struct {
    i64 address, owner;
    i64 block;  // that made it, which matters if the scope is the block
    Clock clock;
    Clock sure;  // if it `follows_lock`: as much of `clock` as does not come from who took a lock first
    u32 key;
    u32 section;      // the latest, if it is a lock
    u8 follows_lock;  // whether a thread has written it after seeing a lock
    u8 is_lock, is_signal;  // whether a thread has given it back as a lock; and written it in any other way than as one
    u8 serves_tickets, deals_tickets;  // whether a thread has passed it on as a ticket lock; and drawn that ticket from it
    u64 written, stamped;  // just after its last write; and the time that `clock` has for its own key
    Section last_section;
    Unfenced unfenced;
} Flag;

// `flags` are in the order of their first use, from 1 on, and `slots` is a hash table of their places. Blocks that run one
// after another have the same `flag_owner`, and so reuse their entries.
enum { DEVICE_OWNER = -1, FIRST_SLOTS = 64 };
static Flag *flags, *last_found;
static u32 *slots;
static u64 slot_count, entry_count, flag_count;
static Clock sure_before_draw;
int has_unfenced_locks;

void forget_flags(void) {
    free(flags), free(slots), forget_sections();
    flags = 0, slots = 0, slot_count = entry_count = flag_count = sure_before_draw = has_unfenced_locks = 0;
}

INLINE int is_entry(const Flag *flag, i64 address, i64 owner) { return flag->address == address && flag->owner == owner; }

INLINE u32 *slot_for(i64 address, i64 owner) {
    for (u64 number = (address + (owner << 20)) * 0x9e3779b97f4a7c15ull >> (__builtin_clzll(slot_count) + 1);; number++) {
        u32 *slot = &slots[number & (slot_count - 1)];
        if (!*slot || is_entry(flags + *slot, address, owner)) return slot;
    }
}

// An empty entry stays before the first and after the last.
static int make_room(void) {
    if (2 * entry_count < slot_count) return 1;
    u64 new_count = slot_count ? 2 * slot_count : FIRST_SLOTS;
    Flag *new_flags = zeroed(new_count / 2 + 2, sizeof(Flag));
    u32 *new_slots = zeroed(new_count, sizeof(u32));
    if (!new_flags || !new_slots) return free(new_flags), free(new_slots), 0;
    if (flags) __builtin_memcpy(new_flags, flags, (entry_count + 1) * sizeof(Flag));
    free(flags), free(slots);
    flags = last_found = new_flags, slots = new_slots, slot_count = new_count;
    for (u64 place = 1; place <= entry_count; place++) *slot_for(flags[place].address, flags[place].owner) = place;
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
    // One atomic asks several times, and the next thread mostly asks for the same flag or the next.
    Flag *flag = last_found;
    if (!is_entry(flag, word.address, owner_in(scope)))
        last_found = flag = is_entry(flag + 1, word.address, owner_in(scope)) ? flag + 1 : flags + *slot_for(word.address, owner_in(scope));
    if (flag->address && (scope == SCOPE_DEVICE || flag->block == block_number)) return flag;
    return flag_count == MOST_FLAGS ? overflow() : 0;
}

static NOINLINE Flag *new_flag(Word word, int scope) {
    if (!make_room()) return overflow();
    u32 *slot = slot_for(word.address, owner_in(scope));
    if (!*slot) *slot = ++entry_count;
    Flag *flag = last_found = flags + *slot;
    *flag = (Flag){word.address, owner_in(scope), block_number, .key = flag_count++};
    return flag;
}

INLINE Flag *make_flag(Word word, int scope) { return find_flag(word, scope) ?: new_flag(word, scope); }

// A word that is polled is a flag even if it passes no data on, and so has no fences.
void watch_flag(Word word) { make_flag(word, widest_scope(word)); }

// A flag in global memory mostly has one scope, and that case gets code of its own.
#define BY_SCOPES(action, word, ...)                                                                   \
    (narrowest_scope(word) == SCOPE_DEVICE ? action((Word){word.address}, SCOPE_DEVICE, __VA_ARGS__) \
                                           : action(word, SCOPE_BLOCK, __VA_ARGS__))

INLINE int is_part_of_lock(const Flag *flag) { return flag->deals_tickets || (!flag->is_signal && (flag->is_lock || flag->serves_tickets)); }

// A word that has only been taken may yet prove to be a lock.
INLINE Clock sure_part(const Flag *flag) {
    return flag->deals_tickets || !flag->is_signal ? NO_TIMES : flag->follows_lock ? flag->sure : flag->clock;
}

INLINE void take_in(const Flag *flag, int scope) {
    Clocks *own = own_clocks();
    Clock sure = sure_part(flag), seen = joined(own->seen[scope], flag->clock);
    int is_by_chance = own->knows_by_chance || sure != flag->clock;
    if (is_by_chance) own->sure = joined(sure_of(own), sure), own->knows_by_chance = 1;
    if (is_by_chance || seen != own->seen[scope]) own->seen[scope] = seen, note_news(current);
}

INLINE void see_in_scopes(Word word, int narrowest, int is_ticket) {
    for (int scope = narrowest; scope <= widest_scope(word); scope++) {
        Flag *flag = find_flag(word, scope);
        if (!flag) continue;
        if (flag->stamped < flag->written) {
            flag->clock = advanced_often(flag->clock, flag->key, flag->written);
            if (UNLIKELY(flag->follows_lock)) flag->sure = advanced_often(flag->sure, flag->key, flag->written);
        }
        flag->stamped = flag->written, block_order.has_waited |= !is_ticket;
        if (is_part_of_lock(flag)) block_order.has_seen_lock = 1, block_order.has_learnt |= flag->serves_tickets;
        else if (flag->clock) block_order.has_learnt = 1, block_order.has_seen_lock |= flag->follows_lock;
        take_in(flag, scope);
    }
}

static NOINLINE void see_flags(Word word, int is_ticket) {
    if (is_ticket) sure_before_draw = sure_of(own_clocks());
    BY_SCOPES(see_in_scopes, word, is_ticket);
}

INLINED void acquire(Word word, int is_ticket) {
    if (flag_count) see_flags(word, is_ticket);
}

// After `pf_set_aside`. An acquire whose result is not used still takes in a flag that the thread had looked at before.
void pf_see_again(i64 address) {
    for (int scope = SCOPE_BLOCK; scope < SCOPES; scope++) {
        const Flag *flag = find_flag((Word){address}, scope);
        if (flag && time_in(asides[current->number].seen[scope], flag->key)) take_in(flag, scope);
    }
}

int is_lock_word(Word word) {
    const Flag *flag = find_flag(word, widest_scope(word));
    return flag && (flag->is_lock || flag->serves_tickets);
}

// Whether the running thread comes after a look at this flag that came after its writes of that time. No fence is
// needed for that, as all threads see one word change in the same order.
int has_seen_write(Word word, u64 time) {
    const Clocks *own = own_clocks();
    const Flag *flag = find_flag(word, widest_scope(word));
    return flag && (time < time_in(own->seen[widest_scope(word)], flag->key) || time < time_in(own->known, flag->key));
}

INLINE void note_unlock(Flag *flag, const Lock *lock, int scope, u64 fenced) {
    flag->last_section = (Section){later(lock->taken_at, turn_clock), fenced, current->number};
    if (!lock->unfenced_end[scope]) return;
    flag->unfenced = (Unfenced){block_number, current->number, lock->taken_at, lock->unfenced_end[scope]};
    has_unfenced_locks = 1;
}

INLINE int is_current(const Ticket *ticket) { return ticket->drawn_at >= block_order.start; }

INLINED void draw_ticket(Word counter, u64 number) {
    Ticket *ticket = &orders[current->number].ticket;
    if (!is_current(ticket) || !ticket->served_by) *ticket = (Ticket){0, counter.address, number, clock_now, sure_before_draw};
}

// After a poll.
INLINED void see_number(Word word, u64 number) {
    Ticket *ticket = &orders[current->number].ticket;
    if (ticket->number != number || !is_current(ticket) || ticket->served_by || ticket->counter == word.address) return;
    ticket->served_by = word.address, count_lock(1);
    ticket->section = open_section(word.address, word.is_shared, number + 1);
    // Until now, the counter may have looked like any other flag.
    Clocks *own = own_clocks();
    own->sure = ticket->sure, own->knows_by_chance = 1, note_news(current);
}

static NOINLINE void pass_ticket_on(Ticket *ticket, int is_shared) {
    Word counter = {ticket->counter, is_shared};
    for (int scope = narrowest_scope(counter); scope <= widest_scope(counter); scope++) {
        Flag *flag = find_flag(counter, scope);
        if (flag) flag->deals_tickets = 1;
    }
    count_lock(-1), *ticket = (Ticket){0};
}

INLINE void take_lock(ThreadOrder *own, Word word, u64 free_value, int is_proved, Section previous) {
    if (launch->orders_partly) count_lock(1), open_section(word.address, word.is_shared, free_value);
    own->lock = (Lock){word.address, free_value, clock_now, .previous = previous, word.is_shared, is_proved, own->lock.address != 0};
    block_order.has_clocks = 1;
}

INLINE int has_chance_order(void) { return block_order.has_seen_lock && own_clocks()->knows_by_chance; }

// A thread that has seen a lock knows of the earlier holders' work only by chance, and a flag must not make that sure.
static NOINLINE void publish_beside_lock(Flag *flag, Clock news, int is_logged) {
    if (!flag->follows_lock) flag->sure = flag->clock, flag->follows_lock = 1;
    flag->sure = joined(flag->sure, has_chance_order() ? known_without_locks(is_logged) : news);
}

INLINE void publish_in_scopes(Word word, int narrowest, u64 old, u64 value, int may_lock) {
    ThreadOrder *own = own_order();
    int passes_on = own->ticket.served_by == word.address && is_current(&own->ticket) && value == own->ticket.number + 1;
    u32 section = passes_on ? own->ticket.section : block_order.locks_held ? section_ended_by(word.address, value) : 0;
    int is_innermost = own->lock.address == word.address && own->lock.free_value == value;
    int unlocks = is_innermost || (section && !passes_on);
    int is_signal = !unlocks && !passes_on && (!may_lock || own->lock.address == word.address);
    if (passes_on) pass_ticket_on(&own->ticket, word.is_shared);
    if (is_innermost) own->lock.address = own->lock.is_proved = 0;
    if (unlocks && launch->orders_partly) count_lock(-1);
    Release *released = own->clocks.released;
    Flag *widest = find_flag(word, widest_scope(word));
    int is_proved = widest && widest->is_lock;
    Section previous = is_proved ? widest->last_section : (Section){0};
    int is_flag = widest || unlocks || section || released[SCOPE_BLOCK].time || released[SCOPE_BLOCK].clock;
    for (int scope = widest_scope(word); is_flag && scope >= narrowest; scope--) {
        Flag *flag = widest && scope == widest_scope(word) ? widest : make_flag(word, scope);
        flag->is_lock |= unlocks;
        if (section && scope == widest_scope(word)) close_section(section, flag->section), flag->section = section;
        if (is_innermost) note_unlock(flag, &own->lock, scope, released[scope].time);
        Clock news = published(released, scope, flag->key);
        flag->written = clock_now + 1, flag->is_signal |= is_signal, flag->serves_tickets |= passes_on;
        if (!is_part_of_lock(flag) && (flag->follows_lock || (news && has_chance_order())))
            publish_beside_lock(flag, news, released[scope].time != 0);
        flag->clock = joined(flag->clock, news);
    }
    if (may_lock && !unlocks) take_lock(own, word, old, is_proved, previous);
}

static NOINLINE void publish(Word word, u64 old, u64 value, int may_lock) { BY_SCOPES(publish_in_scopes, word, old, value, may_lock); }

INLINED void release(Word word, u64 old, u64 value, int may_lock) {
    if (flag_count || (block_order.has_clocks && (launch->orders_partly || own_order()->lock.free_value == value)))
        publish(word, old, value, may_lock);
    else if (may_lock) take_lock(own_order(), word, old, 0, (Section){0});
}

INLINED void note_locked_access(void) {
    if (orders[current->number].lock.is_fenced[SCOPE_DEVICE]) return;
    Lock *lock = &own_order()->lock;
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
