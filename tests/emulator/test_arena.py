"""Memory that is used again starts as a GPU's would, whatever its size."""

import pytest

from checker.emulator.arena import Arena


@pytest.mark.parametrize("size", [5120, (300 << 20) + 512])
def test_memory_that_is_taken_again_is_zero_and_unset(size):
    arena = Arena(400 << 20)
    start = arena.take(size)
    places = [start, start + 4096, start + size // 2, start + size - 1]
    for array in (arena.data, arena.state):
        array[[start - 1, *places, start + size]] = 1
    arena.give_back(start, size)
    assert arena.take(size) == start
    for array in (arena.data, arena.state):
        assert array[[start - 1, *places, start + size]].tolist() == [1, 0, 0, 0, 0, 1]
