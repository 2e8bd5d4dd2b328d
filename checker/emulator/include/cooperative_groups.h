// Cooperative groups, made of barriers and warp calls.
#pragma once
#pragma clang system_header
#include "grouping.h"

#define PF_MEMBER __attribute__((device, always_inline, nodebug))
__device__ long long pf_is_cooperative() PF_RUNTIME("is_cooperative");
__device__ void pf_not_cooperative() PF_RUNTIME("not_cooperative");
__device__ void pf_grid_barrier() PF_RUNTIME("sync.BLOCK_AND_GRID");
PF_INLINE void pf_grid_sync() { pf_is_cooperative() ? pf_grid_barrier() : pf_not_cooperative(); }
__device__ void pf_wide_tile() PF_RUNTIME("missing.a tile of more than 32 threads");
__device__ void pf_cluster() PF_RUNTIME("missing.a cluster of blocks");

PF_INLINE unsigned pf_rank_in_block() { return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x; }
PF_INLINE unsigned pf_block_size() { return blockDim.x * blockDim.y * blockDim.z; }
PF_INLINE unsigned pf_lane() { return pf_rank_in_block() % 32; }
PF_INLINE unsigned pf_rank_among(unsigned lanes) { return __popc(lanes & ((1u << pf_lane()) - 1)); }
PF_INLINE unsigned pf_lane_of_rank(unsigned lanes, unsigned rank) {
    while (rank--) lanes &= lanes - 1;
    return __ffs(lanes) - 1;
}
PF_INLINE unsigned pf_tile_lanes(unsigned size) { return (~0u >> (32 - size)) << (pf_lane() & -size); }
// A vote's bits by rank, from its bits by lane.
PF_INLINE unsigned pf_by_rank(unsigned votes, unsigned lanes) {
    unsigned packed = 0;
    for (unsigned rank = 0; lanes; lanes &= lanes - 1, rank++) packed |= (votes & lanes & -lanes ? 1u : 0u) << rank;
    return packed;
}
template <class T> PF_INLINE T pf_from_lane(unsigned lanes, T value, unsigned lane) {
    if constexpr (__is_arithmetic(T)) {
        return __shfl_sync(lanes, +value, lane);
    } else {
        unsigned words[(sizeof(T) + 3) / 4] = {};
        memcpy(words, &value, sizeof(T));
        // By index, so that the checks see unset padding stay in a local variable.
        for (unsigned i = 0; i < sizeof words / 4; i++) words[i] = __shfl_sync(lanes, words[i], lane);
        memcpy(&value, words, sizeof(T));
        return value;
    }
}

namespace cooperative_groups {

// Any group. It is the block when it has no lanes, unless it is the grid.
class thread_group {
public:
    unsigned pf_lanes, pf_is_grid;
    PF_MEMBER explicit thread_group(unsigned lanes, bool is_grid = false) : pf_lanes(lanes), pf_is_grid(is_grid) {}
    PF_MEMBER unsigned long long size() const {
        return pf_lanes ? __popc(pf_lanes) : pf_block_size() * (pf_is_grid ? 1ull * gridDim.x * gridDim.y * gridDim.z : 1);
    }
    PF_MEMBER unsigned long long num_threads() const { return size(); }
    PF_MEMBER unsigned long long thread_rank() const {
        unsigned long long block = pf_is_grid ? (1ull * blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x : 0;
        return pf_lanes ? pf_rank_among(pf_lanes) : block * pf_block_size() + pf_rank_in_block();
    }
    PF_MEMBER void sync() const { pf_is_grid ? pf_grid_sync() : pf_lanes ? __syncwarp(pf_lanes) : __syncthreads(); }
};

class thread_block : public thread_group {
public:
    PF_MEMBER thread_block() : thread_group(0) {}
    static PF_MEMBER void sync() { __syncthreads(); }
    static PF_MEMBER unsigned size() { return pf_block_size(); }
    static PF_MEMBER unsigned num_threads() { return pf_block_size(); }
    static PF_MEMBER unsigned thread_rank() { return pf_rank_in_block(); }
    static PF_MEMBER dim3 group_index() { return blockIdx; }
    static PF_MEMBER dim3 thread_index() { return threadIdx; }
    static PF_MEMBER dim3 group_dim() { return blockDim; }
    static PF_MEMBER dim3 dim_threads() { return blockDim; }
};

class grid_group : public thread_group {
public:
    PF_MEMBER grid_group() : thread_group(0, true) {}
    PF_MEMBER void sync() const { pf_grid_sync(); }
    PF_MEMBER bool is_valid() const { return pf_is_cooperative(); }
    static PF_MEMBER unsigned long long num_blocks() { return 1ull * gridDim.x * gridDim.y * gridDim.z; }
    static PF_MEMBER unsigned long long block_rank() { return (1ull * blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x; }
    static PF_MEMBER unsigned long long size() { return num_blocks() * pf_block_size(); }
    static PF_MEMBER unsigned long long num_threads() { return size(); }
    static PF_MEMBER unsigned long long thread_rank() { return block_rank() * pf_block_size() + pf_rank_in_block(); }
    static PF_MEMBER dim3 block_index() { return blockIdx; }
    static PF_MEMBER dim3 dim_blocks() { return gridDim; }
    static PF_MEMBER dim3 group_dim() { return gridDim; }
};

// Some lanes of one warp.
class pf_lane_group : public thread_group {
public:
    unsigned pf_meta_rank, pf_meta_size;
    PF_MEMBER pf_lane_group(unsigned lanes, unsigned rank, unsigned count)
        : thread_group(lanes), pf_meta_rank(rank), pf_meta_size(count) {}
    PF_MEMBER void sync() const { __syncwarp(pf_lanes); }
    PF_MEMBER unsigned size() const { return __popc(pf_lanes); }
    PF_MEMBER unsigned num_threads() const { return size(); }
    PF_MEMBER unsigned thread_rank() const { return pf_rank_among(pf_lanes); }
    PF_MEMBER unsigned meta_group_rank() const { return pf_meta_rank; }
    PF_MEMBER unsigned meta_group_size() const { return pf_meta_size; }
    template <class T> PF_MEMBER T shfl(T value, unsigned rank) const {
        return pf_from_lane(pf_lanes, value, pf_lane_of_rank(pf_lanes, rank % size()));
    }
    template <class T> PF_MEMBER T shfl_up(T value, unsigned by) const {
        return shfl(value, thread_rank() - (by <= thread_rank() ? by : 0));
    }
    template <class T> PF_MEMBER T shfl_down(T value, unsigned by) const {
        return shfl(value, thread_rank() + (by < size() - thread_rank() ? by : 0));
    }
    PF_MEMBER int any(int vote) const { return __any_sync(pf_lanes, vote); }
    PF_MEMBER int all(int vote) const { return __all_sync(pf_lanes, vote); }
    PF_MEMBER unsigned ballot(int vote) const { return pf_by_rank(__ballot_sync(pf_lanes, vote), pf_lanes); }
    template <class T> PF_MEMBER unsigned match_any(T value) const { return pf_by_rank(__match_any_sync(pf_lanes, value), pf_lanes); }
    template <class T> PF_MEMBER unsigned match_all(T value, int &agree) const {
        return pf_by_rank(__match_all_sync(pf_lanes, value, &agree), pf_lanes);
    }
};

class coalesced_group : public pf_lane_group {
public:
    PF_MEMBER explicit coalesced_group(unsigned lanes, unsigned rank = 0, unsigned count = 1) : pf_lane_group(lanes, rank, count) {}
};

// Its lanes follow from its size, so these need no search for them.
template <unsigned Size, class Parent = void> class thread_block_tile : public pf_lane_group {
    static_assert(Size && !(Size & (Size - 1)) && Size <= 512, "a tile's size must be a power of two, up to 512");
    template <class T> static PF_MEMBER T pf_from_rank(T value, unsigned rank) {
        return pf_from_lane(pf_tile_lanes(Size), value, pf_lane() - thread_rank() + rank);
    }
public:
    PF_MEMBER thread_block_tile(unsigned rank, unsigned count) : pf_lane_group(pf_tile_lanes(Size), rank, count) {
        if constexpr (Size > 32) pf_wide_tile();
    }
    template <class Other> PF_MEMBER thread_block_tile(const thread_block_tile<Size, Other> &tile) : pf_lane_group(tile) {}
    static PF_MEMBER constexpr unsigned size() { return Size; }
    static PF_MEMBER constexpr unsigned num_threads() { return Size; }
    static PF_MEMBER unsigned thread_rank() { return pf_rank_in_block() % Size; }
    template <class T> PF_MEMBER T shfl(T value, int rank) const { return pf_from_rank(value, rank & (Size - 1)); }
    template <class T> PF_MEMBER T shfl_up(T value, unsigned by) const {
        return pf_from_rank(value, thread_rank() - (by <= thread_rank() ? by : 0));
    }
    template <class T> PF_MEMBER T shfl_down(T value, unsigned by) const {
        return pf_from_rank(value, thread_rank() + (by < Size - thread_rank() ? by : 0));
    }
    template <class T> PF_MEMBER T shfl_xor(T value, unsigned bits) const {
        return pf_from_rank(value, thread_rank() ^ (bits < Size ? bits : 0));
    }
};

PF_INLINE thread_block this_thread_block() { return thread_block(); }
PF_INLINE grid_group this_grid() { return grid_group(); }
PF_INLINE thread_block this_cluster() { return pf_cluster(), thread_block(); }
PF_INLINE thread_block_tile<1> this_thread() { return {pf_rank_in_block(), pf_block_size()}; }
PF_INLINE coalesced_group coalesced_threads() { return coalesced_group(__activemask()); }
template <class Group> PF_INLINE void sync(const Group &group) { group.sync(); }
template <class Group> PF_INLINE auto thread_rank(const Group &group) -> decltype(group.size()) { return group.thread_rank(); }
template <class Group> PF_INLINE auto group_size(const Group &group) -> decltype(group.size()) { return group.size(); }

template <unsigned Size, class Parent> PF_INLINE thread_block_tile<Size, Parent> tiled_partition(const Parent &parent) {
    return {unsigned(parent.thread_rank() / Size), unsigned((parent.size() + Size - 1) / Size)};
}
PF_INLINE coalesced_group tiled_partition(const coalesced_group &parent, unsigned size) {
    unsigned lanes = 0, tile = parent.thread_rank() / size, rank = 0;
    for (unsigned rest = parent.pf_lanes; rest; rest &= rest - 1)
        if (rank++ / size == tile) lanes |= rest & -rest;
    return coalesced_group(lanes, tile, (parent.size() + size - 1) / size);
}
PF_INLINE thread_group tiled_partition(const thread_group &parent, unsigned size) {
    if (!size || size > 32 || size & (size - 1)) __trap();
    unsigned existing = min(32u, pf_block_size() - (pf_rank_in_block() & ~31u));
    return tiled_partition(coalesced_group(parent.pf_lanes ? parent.pf_lanes : ~0u >> (32 - existing)), size);
}
template <class Label> PF_INLINE coalesced_group labeled_partition(const pf_lane_group &parent, Label label) {
    return coalesced_group(__match_any_sync(parent.pf_lanes, (unsigned long long)label));
}
PF_INLINE coalesced_group binary_partition(const pf_lane_group &parent, bool side) {
    return coalesced_group(labeled_partition(parent, side).pf_lanes, side, 2);
}

struct pf_associative {};
// Tries an operator of the program's own on the first three values that a lane sees.
template <class T, class F> PF_INLINE void pf_try_groupings(F &combine, const T &a, const T &b, const T &c) {
    if constexpr (!__is_base_of(pf_associative, F))
        if (blockIdx.x + blockIdx.y + blockIdx.z < 8) pf_is_order_dependent(combine, a, b, c);
}
#define PF_OPERATION(name, result) \
    template <class T> struct name : pf_associative { PF_MEMBER T operator()(T a, T b) const { return result; } };
PF_OPERATION(plus, a + b) PF_OPERATION(less, b < a ? b : a) PF_OPERATION(greater, a < b ? b : a)
PF_OPERATION(bit_and, a & b) PF_OPERATION(bit_or, a | b) PF_OPERATION(bit_xor, a ^ b)

template <class Group, class T, class F = plus<T>> PF_INLINE T inclusive_scan(const Group &group, T value, F combine = F()) {
    T own = value, neighbour = value;
    for (unsigned gap = 1; gap < group.size(); gap *= 2) {
        T before = group.shfl_up(value, gap);
        if (gap == 1) neighbour = before;
        if (gap == 2 && group.thread_rank() >= gap) pf_try_groupings(combine, before, neighbour, own);
        if (group.thread_rank() >= gap) value = combine(before, value);
    }
    return value;
}
template <class Group, class T, class F = plus<T>> PF_INLINE T exclusive_scan(const Group &group, T value, F combine = F()) {
    T before = group.shfl_up(inclusive_scan(group, value, combine), 1);
    return group.thread_rank() ? before : T();
}
template <class T, class F> PF_INLINE T reduce(const coalesced_group &group, T value, F combine) {
    return group.shfl(inclusive_scan(group, value, combine), group.size() - 1);
}
template <unsigned Size, class Parent, class T, class F>
PF_INLINE T reduce(const thread_block_tile<Size, Parent> &tile, T value, F combine) {
    // The GPU has an instruction for these, which leaves out the lanes that have returned.
    if constexpr (__is_base_of(pf_associative, F) && __is_integral(T) && sizeof(T) == 4) {
        unsigned lanes = pf_present_lanes(pf_tile_lanes(Size));
        if (lanes != pf_tile_lanes(Size)) return reduce(coalesced_group(lanes), value, combine);
    }
    T own = value, partner = value;
    for (unsigned gap = Size / 2; gap; gap /= 2) {
        T other = tile.shfl_xor(value, gap);
        if (gap == Size / 2) partner = other;
        if (gap == Size / 4) pf_try_groupings(combine, own, partner, other);
        value = combine(value, other);
    }
    return value;
}

}  // namespace cooperative_groups
