// Notices threads that are waiting for others. See polls.c.
#pragma once
#include "state.h"

// In `rounds`: when a thread last spun, last looked at a global word that it waits for, and last changed such a word.
extern i64 last_spin, last_global_poll, last_signal;

void note_poll(i64 address, int is_shared, i64 site, u64 value);
INLINE void note_signal(void) { last_signal = rounds, current->repeats = 0; }
