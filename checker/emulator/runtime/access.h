// The slow path to a kernel's memory. See access.c.
#pragma once
#include "address.h"

Place load(i64 base, i64 address, i64 site, i64 size);
Place store(i64 base, i64 address, i64 site, u64 value, i64 size);
