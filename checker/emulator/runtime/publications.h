// Which flags each thread has written after a fence, and when. See publications.c.
#pragma once
#include "clocks.h"

void forget_publications(u64 start);
// The running thread writes a flag at `written`, after a fence at `fenced`. Returns whether there was room to log that.
int log_publication(i64 flag_key, u64 fenced, u64 written);
// Whether a clock has seen a write of a flag that came after that thread's access, and after a fence that followed it.
int has_seen_publication(Clock clock, i64 thread, u64 time);
