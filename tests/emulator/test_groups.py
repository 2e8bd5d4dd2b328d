"""Cooperative groups."""

import numpy as np

PROGRAM = '''
module = SourceModule("""#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
namespace cg = cooperative_groups;
__device__ int sum(cg::thread_group group, int *room, int value) {
    for (int gap = group.size() / 2, rank = group.thread_rank(); gap; gap /= 2) {
        room[rank] = value;
        group.sync();
        if (rank < gap) value += room[rank + gap];
        group.sync();
    }
    return group.thread_rank() ? 0 : value;
}
extern "C" __global__ void k(int *out) {
    __shared__ int room[64];
    auto block = cg::this_thread_block();
    auto tile = cg::tiled_partition<8>(block);
    int t = block.thread_rank(), *next = out + t;
    %s
}""", no_extern_c=True)
out = np.zeros((%d, 64), np.int32)
module.get_function("k")(cuda.InOut(out), block=(16, 4, 1))
print(out.tolist())
'''
T = np.arange(64)
THIRDS = T % 32 % 3 == 0
RESULTS = {
    "sum(block, room, t)": (T == 0) * 2016,
    "sum(cg::tiled_partition(block, 4), room + t / 4 * 4, t)": (T % 4 == 0) * (4 * T + 6),
    "tile.meta_group_rank() * 100 + tile.meta_group_size() * 10 + tile.thread_rank()": T // 8 * 100 + 80 + T % 8,
    "tile.shfl(t, 3)": T // 8 * 8 + 3,
    "tile.shfl_down(t, 2)": np.where(T % 8 < 6, T + 2, T),
    "tile.shfl_up(make_double2(0, t), 3).y": np.where(T % 8 >= 3, T - 3, T),
    "tile.shfl_xor(t, 5)": T ^ 5,
    "tile.ballot(t % 2) + 1000 * tile.any(t == 9) + 10000 * tile.all(t > 55)": (
        170 + 1000 * (T // 8 == 1) + 10000 * (T > 55)
    ),
    "tile.match_any(t / 2)": 3 << T % 8 // 2 * 2,
    "cg::reduce(tile, t, cg::plus<int>())": T // 8 * 64 + 28,
    "cg::reduce(tile, 0.5f * t, cg::greater<float>())": T // 8 * 4 + 3,
    "cg::exclusive_scan(tile, 2)": T % 8 * 2,
    "t % 32 % 3 ? -1 : (int)cg::coalesced_threads().thread_rank()": np.where(THIRDS, T % 32 // 3, -1),
    "t % 32 % 3 ? -1 : cg::reduce(cg::coalesced_threads(), t % 32, cg::plus<int>())": np.where(THIRDS, 165, -1),
    "cg::binary_partition(tile, t % 8 < 3).size()": np.where(T % 8 < 3, 3, 5),
    "cg::this_grid().thread_rank() + cg::this_grid().size()": T + 64,
}


def test_each_operation_gives_what_its_definition_says(run_program):
    body = " ".join(f"next[{64 * row}] = {expression}; block.sync();" for row, expression in enumerate(RESULTS))
    run = run_program(PROGRAM % (body, len(RESULTS)))
    assert run.findings == []
    assert run.stdout == f"{[values.tolist() for values in RESULTS.values()]}\n"


def test_a_tiles_barrier_does_not_order_the_block(run_program, found):
    run = run_program(PROGRAM % ("room[t] = t; tile.sync(); *next = room[63 - t];", 1))
    assert ("race", 20) in found(run)


def test_a_barrier_for_the_whole_grid_needs_a_cooperative_launch(run_program, found):
    assert found(run_program(PROGRAM % ("cg::this_grid().sync();", 1))) == [("invalid-launch", 20)]
