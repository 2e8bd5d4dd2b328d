// The observer that finds races. See races.c.
#pragma once
#include "state.h"

void check_races(Buffer *buffer, i64 offset, i64 size, i64 site, int writes, int changes_nothing);
// The same where a site's span shows that the buffer has a history, with a cell for each word.
void check_races_in_span(Buffer *buffer, i64 offset, i64 size, i64 site, int writes, int changes_nothing);
