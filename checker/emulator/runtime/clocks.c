// A launch has millions of threads, so a clock is a radix tree that is never changed, and shares its branches with the
// clocks that it was made from. To copy one is free, and to join two costs as much as they differ. Beside its tree, a
// clock holds one key's time in its own bits, so a flag that each thread writes and reads makes no new trees.
#include "clocks.h"

enum { LEAF_BITS = 2, BRANCH_BITS = 3, REMEMBERED_JOINS = 64, REMEMBERED_BRANCHES = 2048 };
enum { LOW_BITS = LEAF_BITS + 2 * BRANCH_BITS };  // of the keys below a remembered branch
// A clock's bits, from the lowest: its tree, that key, and its time since `first_time`.
enum { TREE_BITS = 23, KEY_BITS = 17, TIME_BITS = 24, MOST_NODES = 1 << TREE_BITS };

typedef u32 Tree;
typedef union {
    Tree children[1 << BRANCH_BITS];
    u64 times[1 << LEAF_BITS];
} Node;

static Node *nodes;
static i64 node_count, capacity;
static int root_bits;  // of the keys below a root
static u64 first_time;

INLINE Tree tree_of(Clock clock) { return clock & (MOST_NODES - 1); }
INLINE i64 own_key(Clock clock) { return clock >> TREE_BITS & ((1 << KEY_BITS) - 1); }
INLINE u64 own_time(Clock clock) { return clock >> TREE_BITS ? first_time + (clock >> (TREE_BITS + KEY_BITS)) : 0; }
INLINE Clock with_tree(Clock clock, Tree tree) { return clock - tree_of(clock) + tree; }

// The threads of a block mostly make the same joins.
static struct { Tree one, other, result; } joins[REMEMBERED_JOINS];
// They also ask for neighbouring keys.
static struct { Tree root, branch; i64 number; } branches[REMEMBERED_BRANCHES];

void reset_clocks(i64 key_count, u64 start) {
    if (nodes) free(nodes), __builtin_memset(joins, 0, sizeof joins), __builtin_memset(branches, 0, sizeof branches);
    nodes = 0, node_count = ALL_TIMES + 1, capacity = 0, first_time = start - 1;
    for (root_bits = LOW_BITS; key_count >> root_bits;) root_bits += BRANCH_BITS;
}

static Node node_of(Tree tree) { return tree ? nodes[tree] : (Node){0}; }

static int are_equal(Node one, Node other) {
    u64 difference = 0;
    for (int i = 0; i < 1 << LEAF_BITS; i++) difference |= one.times[i] ^ other.times[i];
    return !difference;
}

static Tree added(Node node) {
    if (node_count >= capacity && !grow(&nodes, &capacity, sizeof(Node), MOST_NODES)) return launch->is_inexact = 1, ALL_TIMES;
    nodes[node_count] = node;
    return node_count++;
}

INLINE Tree descended(Tree tree, i64 key, int from_bits, int to_bits) {
    for (int bits = from_bits; bits > to_bits && tree > ALL_TIMES; bits -= BRANCH_BITS)
        tree = nodes[tree].children[key >> (bits - BRANCH_BITS) & ((1 << BRANCH_BITS) - 1)];
    return tree;
}

static u64 time_in_tree(Tree root, i64 key) {
    __auto_type known = &branches[(u64)key >> LOW_BITS & (REMEMBERED_BRANCHES - 1)];
    if (known->root != root || known->number != key >> LOW_BITS)
        known->root = root, known->number = key >> LOW_BITS, known->branch = descended(root, key, root_bits, LOW_BITS);
    Tree leaf = descended(known->branch, key, LOW_BITS, LEAF_BITS);
    return leaf == ALL_TIMES ? ~0ull : leaf ? nodes[leaf].times[key & ((1 << LEAF_BITS) - 1)] : 0;
}

INLINED u64 time_in(Clock clock, i64 key) {
    return later(tree_of(clock) ? time_in_tree(tree_of(clock), key) : 0, key == own_key(clock) ? own_time(clock) : 0);
}

static Tree join_below(Tree one, Tree other, int bits) {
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

INLINE Tree joined_trees(Tree one, Tree other) {
    if (one == other || !one || !other) return one | other;
    __auto_type known = &joins[(one * 31 + other) % REMEMBERED_JOINS];
    if (known->one != one || known->other != other)
        known->result = join_below(one, other, root_bits), known->one = one, known->other = other;
    return known->result;
}

// `first` counts from the branch's own first key, so it may be negative.
static Tree advance_below(Tree tree, int bits, i64 first, i64 count, const u64 *times) {
    if (tree == ALL_TIMES) return tree;
    Node old = node_of(tree), node = old;
    int step = bits == LEAF_BITS ? 0 : bits - BRANCH_BITS;
    for (i64 i = first < 0 ? 0 : first >> step; i < 1 << (bits - step) && i << step < first + count; i++) {
        if (step) node.children[i] = advance_below(old.children[i], step, first - (i << step), count, times);
        else node.times[i] = later(old.times[i], times[i - first]);
    }
    return are_equal(node, old) ? tree : added(node);
}

Clock advanced(Clock clock, i64 first_key, i64 count, const u64 *times) {
    return with_tree(clock, advance_below(tree_of(clock), root_bits, first_key & ((1LL << root_bits) - 1), count, times));
}

NOINLINE Clock join_different(Clock one, Clock other) {
    Clock newer = later(one, other), older = one ^ other ^ newer;
    Clock both = with_tree(newer, joined_trees(tree_of(one), tree_of(other)));
    u64 time = own_time(older);
    return time && own_key(older) != own_key(newer) ? advanced(both, own_key(older), 1, &time) : both;
}

INLINED Clock advanced_often(Clock clock, i64 key, u64 time) {
    if (key >> KEY_BITS || (time - first_time) >> TIME_BITS) return advanced(clock, key, 1, &time);
    Clock alone = ((time - first_time) << KEY_BITS | key) << TREE_BITS;
    return key == own_key(clock) ? later(clock, alone | tree_of(clock)) : joined(clock, alone);
}
