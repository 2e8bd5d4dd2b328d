// Sets a block aside while it waits for others. See parking.c.
#pragma once
#include "state.h"

typedef struct Parked Parked;
typedef struct {
    Parked *first, *last;
    i64 count;
} Queue;

void park(Queue *queue), unpark(Queue *queue), discard(Queue *queue);
