// A launch has millions of threads, so a clock is a radix tree that is never changed, and shares its branches with the
// clocks that it was made from. To copy one is free, and to join two costs as much as they differ.
#include "clocks.h"

enum { LEAF_BITS = 2, BRANCH_BITS = 3, MOST_NODES = 1 << 23, REMEMBERED_JOINS = 64 };

typedef union {
    Clock children[1 << BRANCH_BITS];
    u64 times[1 << LEAF_BITS];
} Node;

static Node *nodes;
static i64 node_count, capacity;
static int root_bits;  // of the keys below a root

// The threads of a block mostly make the same joins.
static struct { Clock one, other, result; } joins[REMEMBERED_JOINS];

void reset_clocks(i64 key_count) {
    if (nodes) free(nodes), __builtin_memset(joins, 0, sizeof joins);
    nodes = 0, node_count = ALL_TIMES + 1, capacity = 0;
    for (root_bits = LEAF_BITS; key_count >> root_bits;) root_bits += BRANCH_BITS;
}

static Node node_of(Clock clock) { return clock ? nodes[clock] : (Node){0}; }

static int are_equal(Node one, Node other) {
    u64 difference = 0;
    for (int i = 0; i < 1 << LEAF_BITS; i++) difference |= one.times[i] ^ other.times[i];
    return !difference;
}

static Clock added(Node node) {
    if (node_count >= capacity && !grow(&nodes, &capacity, sizeof(Node), MOST_NODES)) return launch->is_inexact = 1, ALL_TIMES;
    nodes[node_count] = node;
    return node_count++;
}

u64 time_in(Clock clock, i64 key) {
    for (int bits = root_bits; bits > LEAF_BITS && clock > ALL_TIMES; bits -= BRANCH_BITS)
        clock = nodes[clock].children[key >> (bits - BRANCH_BITS) & ((1 << BRANCH_BITS) - 1)];
    if (clock == ALL_TIMES) return ~0ull;
    return clock ? nodes[clock].times[key & ((1 << LEAF_BITS) - 1)] : 0;
}

static Clock join_below(Clock one, Clock other, int bits) {
    if (one == other || !other || one == ALL_TIMES) return one;
    if (!one || other == ALL_TIMES) return other;
    Node first = nodes[one], second = nodes[other], both = first;
    if (bits == LEAF_BITS)
        for (int i = 0; i < 1 << LEAF_BITS; i++) both.times[i] = later(first.times[i], second.times[i]);
    else
        for (int i = 0; i < 1 << BRANCH_BITS; i++)
            if (first.children[i] != second.children[i])
                both.children[i] = join_below(first.children[i], second.children[i], bits - BRANCH_BITS);
    pf_fuel -= ACCESS_COST;
    // Given the choice, all take the newer branch, so that equal branches come to be the same one.
    if (are_equal(both, first)) return other > one && are_equal(both, second) ? other : one;
    return are_equal(both, second) ? other : added(both);
}

Clock joined(Clock one, Clock other) {
    if (one == other || !one || !other) return one | other;
    __auto_type known = &joins[(one * 31 + other) % REMEMBERED_JOINS];
    if (known->one != one || known->other != other)
        known->result = join_below(one, other, root_bits), known->one = one, known->other = other;
    return known->result;
}

// `first` counts from the branch's own first key, so it may be negative.
static Clock advance_below(Clock clock, int bits, i64 first, i64 count, const u64 *times) {
    if (clock == ALL_TIMES) return clock;
    Node old = node_of(clock), node = old;
    int step = bits == LEAF_BITS ? 0 : bits - BRANCH_BITS;
    for (i64 i = first < 0 ? 0 : first >> step; i < 1 << (bits - step) && i << step < first + count; i++) {
        if (step) node.children[i] = advance_below(old.children[i], step, first - (i << step), count, times);
        else node.times[i] = later(old.times[i], times[i - first]);
    }
    return are_equal(node, old) ? clock : added(node);
}

Clock advanced(Clock clock, i64 first_key, i64 count, const u64 *times) {
    return advance_below(clock, root_bits, first_key & ((1LL << root_bits) - 1), count, times);
}
