// How atomics and volatile accesses pass order from thread to thread. See flags.c.
#pragma once
#include "ordering.h"

typedef struct {
    i64 address, is_shared;
} Word;

void forget_flags(void);
void watch_flag(Word word), acquire(Word word, int is_ticket);
// After a write that has replaced `old`. `may_lock` is for one that could be taking a lock.
void release(Word word, u64 old, u64 value, int may_lock);
void note_locked_access(void);
void draw_ticket(Word counter, u64 number), see_number(Word word, u64 number);
int is_lock_word(Word word);
int has_seen_write(Word word, u64 time);
extern int has_unfenced_locks;  // whether `was_unfenced_in_lock` can hold at all
int was_unfenced_in_lock(i64 block, u32 thread, u64 time);
