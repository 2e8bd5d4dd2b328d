// The observer that finds races. See races.c.
#pragma once
#include "state.h"

void check_races(Buffer *buffer, i64 offset, i64 size, i64 site, int writes, int changes_nothing);
