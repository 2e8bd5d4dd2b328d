// Which locks were held at an access, and the order that they make. See sections.c.
#pragma once
#include "ordering.h"

// These are of the running thread. A section's number is 0 if there was no room for it.
u32 open_section(i64 address, int is_shared, u64 free_value);
u32 section_ended_by(i64 address, u64 value);  // among the few that it opened last
void close_section(u32 number, u32 earlier);  // the last one of its lock

// Those threads have come to a barrier, after which others may work under their locks.
void share_sections(u32 first_thread, u32 count);
// Until one has ended, many sections show that these are compare-and-swaps of another sort.
int may_be_locks(void);
// A bit for each lock that the running thread is under, if that access was under it too.
u64 locks_in_common(u32 thread, u64 time);
// Whether the running thread comes after all who have held that access's locks since, up to the time `end`.
int follows_holders_since(u32 thread, u64 time, u64 end);

Order order_after(u32 thread, u64 time);
int was_handed_over(u32 thread, u64 time);  // whether it was the last holder's of the running thread's lock
void forget_sections(void);
