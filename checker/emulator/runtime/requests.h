// What one warp's request asks of the memory. See requests.c.
#pragma once
#include "state.h"

void begin_block_requests(void);
// Each of the `lanes` uses the point's `align` bytes, from `skipped` past its address. The block stands for `weight`
// blocks, and the request for `scale` of that block's.
void count_request(i64 point, Counts *seen, const i64 *addresses, u32 lanes, i64 skipped, double weight, double scale);
void end_requests(void);
