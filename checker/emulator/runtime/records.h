// The records that Python shares with the runtime. abi.py reads their fields from here, so each must be 8 bytes wide.
#pragma once
#include "constants.h"  // which abi.py writes

typedef long long i64;
typedef unsigned long long u64;
typedef unsigned int u32;
typedef unsigned char u8;

typedef struct {
    i64 start, size, space;
    u8 *data, *state;
    i64 floor, ceiling;  // the offsets between which a GPU would not fault
    i64 freed, pitch, width, is_literal, is_race_free;
    i64 last_launch, read_end, write_end;  // the last launch that used it, and how far
    i64 set_end;                      // how far that launch has found every byte to be set
    u64 *cells;                       // its race history
    i64 cell_shift, cell_count, readers_end, writers_end, more_readers, more_writers;
    u8 *footprint;  // in an exact launch, a bit in each byte for each Action that used it
    i64 footprint_start, is_host_accessible;
} Buffer;

typedef struct {
    u64 direct_length;  // in elements, as is span_length; see spans.c
    i64 span_start, span_base;
    u8 *span_data, *span_state;
    i64 direct_count, direct_highest;
    u64 span_length, shared_length;
    u64 *span_writers, *span_readers;
    Buffer *span_buffer;
    i64 is_listed;
    i64 action, size, align, flags, partner, kind;  // from the compiler
    i64 first_fault, value, has_value, gap;
    i64 lowest, highest, second_highest, bound;  // of a guard
} Site;

typedef struct {
    i64 problem, site, buffer, variable, address, low, high;
    i64 thread, threads, site_threads, other_site, other_thread, index, bound, lack, next;
} Fault;

typedef struct {
    i64 thread, site, buffer, offset, size;
} Access;

// Of a counted build. See compiler/count_points.py.
typedef struct {
    i64 owner, loop_start, loop_end;
    i64 cycles, miss_cycles;  // roughly, to pick out a block's slowest warp
    i64 action, align, is_combined;
} Point;

// What warps did at one point. Those before `packed` are sums over the times that a warp ran it.
typedef struct {
    double issues, lanes, present;                         // those times; the lanes that took part, and that could have
    double requests, sectors, least_sectors, lines;        // in global memory
    double missed_requests, missed_sectors, missed_lines;  // those that went on to the L2 cache
    double shared_requests, least_passes, conflicts;       // passes are over the banks, which global memory has too
    double turns;                                          // of atomics, since lanes with one address go one by one
    double constant_requests, constant_passes;
    double packed;                            // the issues, had each block's active lanes been next to each other
    double critical_issues, critical_misses;  // of each block's slowest warp
    double most_turns, most_slice_turns;      // in the whole launch, on any one sector and on any one slice of memory
    double stride, window;                    // in bytes, between the lanes of a wasteful request; its buffer, or -1
} Counts;

struct Thread;
typedef i64 Lanes(struct Thread *first, i64 count);  // see inlined.c
typedef i64 Service(i64 service, i64 site, i64 first, i64 second);

typedef struct {
    i64 grid_x, grid_y, grid_z, block_x, block_y, block_z;
    i64 first_block, end_block, may_split, is_split, must_wait;
    Lanes *start, *resume;
    Service *service;
    u8 *arguments, *argument_state;  // the second is null if all are set
    u8 *shared_state, *stacks;
    i64 *variables;
    int *windows, *touched;
    int *registered;  // the windows of registered host memory, and then a 0
    Buffer *buffers;
    Fault *faults;
    Access *accesses;
    Point *points;  // null unless it is counted, and then these are set too:
    Counts *counts;
    Lanes *counted_start, *counted_resume;
    i64 point_count, block_stride, most_traced, traced, block_cycles, most_block_cycles;
    i64 site_count, shared_bytes, stack_bytes, frame_bytes, thread_steps, block_steps, launch_steps, detailed, is_exact, interrupted;
    i64 generators, repeating_site;  // see generators.c
    i64 resident_blocks, is_cooperative, may_run_ahead, orders_partly, has_block_fence;
    i64 abort, fault_count, touched_count, access_count, access_stride, global_reads, global_writes;  // results
    i64 services, last_storing_x, last_storing_y, last_storing_z, steps, out_of_memory;
    i64 blocks_run, expected_steps, has_parked, has_gaps, is_inexact;
} Launch;
