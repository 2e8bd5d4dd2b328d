// What the scheduler needs to know of endless.c.
#pragma once
#include "state.h"

extern int is_stuck;       // whether the block stands still, and should make way for others
extern i64 other_blocks;  // how many those could be

INLINE int should_stop(void) { return launch->abort == ABORT_STOPPED || *(volatile i64 *)&launch->interrupted; }
COLD void stop(i64 problem, i64 site);
void begin_block_fuel(void), end_turn_fuel(int has_finished);
