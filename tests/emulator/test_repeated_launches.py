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
