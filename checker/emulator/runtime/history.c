// Keeps each cell's readers and writers. An access is dropped once a later one stands for it: one that happens after it,
// and can race with all that it can. So most cells hold one stamp of each, and few need a list.
#include "history.h"

enum { MOST_ENTRIES = 1 << 23 };
Entry *entries;
int keeps_every_access;
static i64 entry_count, capacity;
static u32 first_spare;

void forget_lists(void) {
    free(entries);
    entries = 0, entry_count = 1, capacity = first_spare = 0;
}

// Returns 0 if there is no room.
static u32 new_entry(u64 stamp, u32 next) {
    u32 number = first_spare;
    if (number) first_spare = entries[number].next;
    else if (entry_count < capacity || grow(&entries, &capacity, sizeof(Entry), MOST_ENTRIES)) number = entry_count++;
    else return launch->is_inexact = 1, 0;
    entries[number] = (Entry){stamp, next, stamp_kind(stamp) | (next ? entries[next].kinds : 0)};
    return number;
}

INLINE u64 list_from(u32 number, u64 newest) { return stamp_time(newest) << TIME_SHIFT | LIST_BIT | number; }

INLINED void forget_more(History history) {
    Entry *list = stamp_time(*history.more_cell) >= launch_clock ? list_in(*history.more_cell) : 0, *last = list;
    *history.more_cell = 0;
    if (!list) return;
    while (last->next) last = &entries[last->next];
    last->next = first_spare, first_spare = list - entries;
}

INLINE int stands_for(u32 kind, u64 stamp) { return is_as_strong(kind, stamp_kind(stamp)) && order_of(stamp) == ORDERED; }

// The stamp of `more` that a new one can take the place of, if any.
static u64 *replaceable(History history, u32 kind) {
    Entry *entry = list_in(history.more);
    u64 *stamp = entry ? &entry->stamp : history.more_cell, *alike = stamp_kind(history.first) == kind ? history.first_cell : 0;
    // Each thread that repeats a store is kept, as it may then read the word.
    if (keeps_every_access || kind & STORES) return stands_for(kind, *stamp) && stamp_kind(*stamp) == kind ? stamp : 0;
    for (; stamp; entry = entry ? entry_at(entry->next) : 0, stamp = entry ? &entry->stamp : 0) {
        if (stamp_kind(*stamp) != kind) continue;
        if (order_of(*stamp) == ORDERED || alike == history.first_cell) return stamp;
        if (alike) return stamp_time(*stamp) > stamp_time(*alike) ? stamp : alike;
        alike = stamp;
    }
    return 0;
}

INLINE u64 without_revision(u64 stamp) { return stamp & ~(3ull << REVISION_SHIFT); }

NOINLINE void add_to_more(History history, u64 stamp) {
    if (!history.more) return replace_more(history, stamp);
    Entry *list = list_in(history.more);
    u64 newest = later(stamp = without_revision(stamp), history.more);
    u32 older = list ? list - entries : new_entry(history.more, 0), number = older ? new_entry(stamp, older) : 0;
    if (number) *history.more_cell = list_from(number, newest), *history.more_use = HOLDS_LISTS;
    else if (list) list->stamp = stamp, list->kinds |= stamp_kind(stamp), *history.more_cell = list_from(list - entries, newest);
    else *history.more_cell = stamp;
}

static NOINLINE void remember_among_many(History history, u64 stamp, u32 kind) {
    Entry *list = list_in(history.more);
    u64 *place = replaceable(history, kind);
    if (place) {
        *place = stamp;
        if (list) *history.more_cell = list_from(list - entries, stamp);
        return;
    }
    add_to_more(history, stamp);
}

// Whether a new stamp leaves no need for any in `more`, which is quick to tell in the usual cases.
INLINE int replaces_more(History history, u32 kind) {
    if (keeps_every_access || stamp_kind(history.first) != kind) return 0;
    u32 kinds = history.more & LIST_BIT ? list_in(history.more)->kinds : stamp_kind(history.more);
    return kinds == kind && (!(kind & STORES) || stamp_time(history.more) < turn_clock);
}

INLINED void replace_more(History history, u64 stamp) {
    if (*history.more_use == HOLDS_LISTS) forget_more(history);
    else *history.more_use = HOLDS_STAMPS;
    *history.more_cell = without_revision(stamp);
}

INLINED void remember(History history, u64 stamp, u32 kind) {
    if (!history.first || stands_for(kind, history.first)) return (void)(*history.first_cell = stamp);
    if (history.more && !replaces_more(history, kind)) remember_among_many(history, without_revision(stamp), kind);
    else replace_more(history, stamp);
}

static u64 copy_of_list(u64 more) {
    u32 head = 0, tail = 0;
    for (u32 number = list_in(more) - entries, copy; number; number = entries[number].next, tail = copy) {
        if (!(copy = new_entry(entries[number].stamp, 0))) break;
        entries[copy].kinds = entries[number].kinds;
        if (tail) entries[tail].next = copy;
        else head = copy;
    }
    return head ? list_from(head, more) : newest_in(more);
}

// Cells start one to a word, and split into bytes when a buffer first sees a narrower access.
COLD void make_cells(Buffer *buffer, i64 shift) {
    u64 *old = buffer->cells;
    i64 old_count = buffer->cell_count, count = (buffer->size >> shift) + 1;
    buffer->cell_shift = shift, buffer->cell_count = count;
    u64 *cells = zeroed(PLANES * count, sizeof(u64));
    for (int plane = 0; old && cells && plane < PLANES; plane++) {
        int is_more = plane == MORE_READERS || plane == MORE_WRITERS;
        i64 end = plane == READERS || plane == MORE_READERS ? buffer->readers_end : buffer->writers_end;
        for (i64 byte = 0; byte < end; byte++) {
            u64 stamp = old[plane * old_count + byte / 4];
            if (stamp_time(stamp) < launch_clock) continue;
            cells[plane * count + byte] = is_more && stamp & LIST_BIT && byte % 4 ? copy_of_list(stamp) : stamp;
        }
    }
    free(old);
    buffer->cells = cells;
}

void pf_forget(Buffer *buffer) {
    free(buffer->cells);
    buffer->cells = 0;
}
