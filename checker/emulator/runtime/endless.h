// What the scheduler needs to know of endless.c.
#pragma once
#include "state.h"

extern i64 rounds, passes;  // over the lanes of a warp, and over the warps of a block
extern int is_watching;

INLINE int should_stop(void) { return launch->abort == ABORT_STOPPED || *(volatile i64 *)&launch->interrupted; }
COLD void stop(i64 problem, i64 site);
void begin_block_fuel(void);
