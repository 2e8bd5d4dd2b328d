// Runs the lanes of one warp. See warps.c.
#pragma once
#include "state.h"

// How a warp's turn ends: with each lane at a barrier or done, with lanes that could go on, or with all of those spinning.
typedef enum { SETTLED, RUNNING, STALLED } Progress;
Progress run_warp(Thread *lanes, int count);
