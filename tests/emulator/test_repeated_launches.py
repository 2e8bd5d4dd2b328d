"""A launch that repeats an earlier one is prepared only once, and must still see whatever has changed since."""

import pytest

from checker.emulator.events import Launched

PROGRAM = '''
import numpy as np, pycuda.autoinit, pycuda.driver as cuda
from pycuda.compiler import SourceModule
module = SourceModule("""
__global__ void pick(int *out, const int *index) { out[*index] += 1; }
__global__ void follow(int **table) { table[0][0] += 1; }
""")
out, other, index = (cuda.to_device(np.zeros(size, np.int32)) for size in (4, 1, 1))
table = cuda.to_device(np.array([int(out)], np.uintp))
address, pick, follow = np.uintp(int(out)), module.get_function("pick"), module.get_function("follow")
for turn in range(4):
    if turn == 3:
        %s
    pick(address, index, block=(1, 1, 1))
    follow(table, block=(1, 1, 1))
print(cuda.from_device(other, 1, np.int32))
'''


@pytest.mark.parametrize("detailed", [False, True])
@pytest.mark.parametrize(
    ("change", "kinds", "printed"),
    [
        ("pass", set(), "[0]\n"),
        ("cuda.memcpy_htod(index, np.array([4], np.int32))", {"out-of-bounds"}, "[0]\n"),
        ("out.free()", {"use-after-free"}, "[0]\n"),
        ("cuda.memcpy_htod(table, np.array([int(other)], np.uintp))", set(), "[1]\n"),
    ],
)
def test_the_last_turn_is_judged_as_it_is(run_program, change, kinds, printed, detailed):
    run = run_program(PROGRAM % change, detailed)
    assert ({finding.kind for finding in run.findings if finding.severity == "error"}, run.stdout) == (kinds, printed)


def test_each_event_says_how_far_its_own_launch_reached(run_program):
    run = run_program(PROGRAM % "cuda.memcpy_htod(index, np.array([2], np.int32))", False)
    picks = [launch for launch in run.of(Launched) if launch.kernel == "pick"]
    assert [max(use.write_end for use in launch.uses) for launch in picks] == [4, 4, 4, 12]


CHANGING = '''
import numpy as np, pycuda.autoinit, pycuda.driver as cuda
from pycuda.compiler import SourceModule
add = SourceModule("""
__global__ void add(float *v, int n, int stride, float step) { if (threadIdx.x < n) v[threadIdx.x * stride] += step; }
""").get_function("add")
v = cuda.to_device(np.zeros(64, np.float32))
for offset, n, stride, step in [(0, 64, 1, 1), (0, 64, 1, 2), %s]:
    add(np.uintp(int(v) + 4 * offset), np.int32(n), np.int32(stride), np.float32(step), block=(64, 1, 1))
print(cuda.from_device(v, 64, np.float32)[-1])
'''


@pytest.mark.parametrize(
    ("last", "kinds", "printed"),
    [
        ((0, 64, 1, 4), set(), "7.0\n"),
        ((0, 8, 1, 4), set(), "3.0\n"),
        ((32, 32, 1, 4), set(), "7.0\n"),
        ((1, 64, 1, 4), {"out-of-bounds"}, "7.0\n"),
        ((0, 64, 0, 4), {"race"}, "3.0\n"),
    ],
)
def test_a_launch_with_other_arguments_runs_and_is_judged_with_them(run_program, last, kinds, printed):
    run = run_program(CHANGING % (last,), False)
    assert ({finding.kind for finding in run.findings if finding.severity == "error"}, run.stdout) == (kinds, printed)
    seen = [
        (v.target.offset // 4, n.integer, stride.integer) for v, n, stride, _ in (x.arguments for x in run.of(Launched))
    ]
    assert seen == [(0, 64, 1), (0, 64, 1), last[:3]]


def test_launches_that_differ_only_in_an_integer_each_keep_their_own(run_program):
    program = CHANGING.replace("float step", "int step").replace("np.float32(step)", "np.int32(step)")
    run = run_program(program % "(0, 64, 1, 2), (0, 64, 1, 1)", False)
    assert ([launch.arguments[3].integer for launch in run.of(Launched)], run.stdout) == ([1, 2, 2, 1], "6.0\n")
