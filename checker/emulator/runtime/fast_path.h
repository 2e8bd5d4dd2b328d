// What compiled kernels call for a load or store that is not direct. See fast_path.c.
#pragma once
#include "state.h"

typedef u64 Load(i64 base, i64 address, i64 site);
typedef void Store(i64 base, i64 address, i64 site, u64 value);
Load pf_load_fast1, pf_load_fast2, pf_load_fast4, pf_load_fast8;
Store pf_store_fast1, pf_store_fast2, pf_store_fast4, pf_store_fast8;
