"""A cooperative launch's barrier for the whole grid. The corpus has what an H100 does with it."""

KERNEL = """#include <cooperative_groups.h>
__global__ void k(int *a) { auto grid = cooperative_groups::this_grid(); int i = grid.thread_rank(); %s }"""
MAIN = """int *a; cudaMalloc(&a, 1024); cudaMemset(a, 0, 1024); void *arguments[] = {&a};
    cudaLaunchCooperativeKernel(k, 3, 40, arguments);"""


def errors(run):
    return [finding.cause for finding in run.findings if finding.severity == "error"]


def test_it_orders_only_what_lies_on_either_side_of_it(run_c):
    body = "a[i] = i; grid.sync(); int other = a[(i + 40) % 120]; a[i] = other;"
    assert errors(run_c(MAIN, KERNEL % body)) == ["race.between-blocks"]


def test_a_block_that_skips_it_leaves_the_rest_waiting(run_c):
    assert errors(run_c(MAIN, KERNEL % "if (blockIdx.x != 1) grid.sync(); a[i] = 1;")) == ["skipped-grid-barrier"]
