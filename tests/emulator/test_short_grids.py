"""A grid that ends before its data is noticed, and one that ends at a border is not."""

import pytest

PROGRAM = '''
kernel = SourceModule("""__global__ void k(const int *a, int *out, int w, int h) {
    __shared__ int s[128]; int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
    %s }""").get_function("k")
a, out = (cuda.to_device(np.zeros(100, np.int32)) for _ in range(2))
kernel(a, out, np.int32(%d), np.int32(%d), block=(16, 1, 1), grid=%s)
cuda.from_device(out, 100, np.int32)
'''
WALK = "for (int j = t; j < w; j += 16) s[j] = j; __syncthreads(); if (i < w) out[i] = s[i];"


@pytest.mark.parametrize(
    ("body", "sizes", "grid", "phrase"),
    [
        (WALK, (100, 1), (6, 1), "96 threads along x (6 x 16), so the highest index was 95. But `w` is 100"),
        ("if (i < w * h) out[i] = a[i];", (10, 10), (6, 1), "the guard on line 4 lets through indices below 100"),
        ("i += blockIdx.y * 48; if (i < w) out[i] = a[i];", (100, 1), (3, 2), "96 threads in all (6 x 16)"),
        ("i += 10; if (i < w) out[i] = a[i - 10];", (100, 1), (4, 1), "the highest index was 73"),
    ],
)
def test_a_short_grid_is_named(run_program, body, sizes, grid, phrase):
    (finding,) = run_program(PROGRAM % (body, *sizes, grid)).findings
    assert finding.kind == "untouched"
    assert phrase in finding.detail


@pytest.mark.parametrize(("body", "blocks"), [(WALK, 7), ("i += 10; if (i < w) out[i] = a[i - 10] + a[i + 10];", 5)])
def test_a_grid_that_reaches_the_end_or_its_border_is_not(run_program, body, blocks):
    run = run_program(PROGRAM % (body, 100, 1, (blocks, 1)))
    assert (run.has_returned, run.findings) == (True, [])
