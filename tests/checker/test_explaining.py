"""The words for a case, a stopped run and an unknown exercise."""

import sys

import numpy as np
import pytest

from checker.course import catalogue
from checker.errors import UsageError
from checker.judging.cases import describe
from checker.judging.judge import is_starter
from checker.source.loops import stuck_at
from checker.source.texts import Cell


@pytest.mark.parametrize(
    ("value", "words"),
    [
        (np.float32([0.1, 2]), "array([0.1, 2.0], dtype=float32)"),
        (np.int32([[1, 2], [3, 4]]), "array([[1, 2], [3, 4]], dtype=int32)"),
        (np.arange(40, dtype=np.int32).reshape(4, 10), "<int32 array of shape (4, 10): 0, 1, 2, 3, 4, 5, ...>"),
        ([np.int32([1]), np.int32([2, 3])], "[array([1], dtype=int32), array([2, 3], dtype=int32)]"),
        ([np.zeros(length, "f") for length in (4, 150, 1)], "<3 float32 arrays of lengths 4, 150, 1>"),
        ([np.zeros(2, "f")] * 1031, "<1,031 float32 arrays of 2 values each>"),
        (list(range(20)), "[0, 1, 2, 3, 4, 5, ... (20 in all)]"),
        (["load", "blur"], "['load', 'blur']"),
        ([], "[]"),
    ],
)
def test_a_case_shows_its_values(value, words):
    assert describe({"x": value}) == f"x={words}"


@pytest.mark.parametrize(
    ("program", "line"),
    [
        ("def helper():\n    for k in [0]:\n        look()\ni = 0\nwhile i < 3:\n    helper()", "while i < 3:"),
        ("i = 0\nwhile i < 3:\n    k = 0\n    while k < 3:\n        k += look()", "while i < 3:"),
        ("i = 0\nwhile i < 3:\n    while i < 2:\n        look()\n    i += 1", "while i < 2:"),
        ("for row in [0]:\n    look()", "for row in [0]:"),
        ("for row in []:\n    pass\nlook()", "look()"),
    ],
)
def test_the_loop_that_cannot_end_is_the_one_named(program, line):
    def look():
        raise LookupError(stuck_at(sys._getframe(1)))

    Cell("<stuck>", "cell", program).register()
    with pytest.raises(LookupError) as stopped:
        exec(compile(program, "<stuck>", "exec"), {"look": look})
    assert stopped.value.args[0].text == line


@pytest.mark.parametrize(("name", "guess"), [("30_histogram", None), ("04_gaurd", "04_guard"), ("guard", "04_guard")])
def test_an_exercise_of_a_missing_lesson_is_not_taken_for_a_typing_slip(name, guess):
    with pytest.raises(UsageError, match="PITFALLS_LESSONS") as error:
        catalogue.find_exercise(name)
    assert f"Did you mean {guess!r}" in str(error.value) if guess else "Did you mean" not in str(error.value)


def test_two_cells_that_are_not_python_are_not_therefore_alike():
    assert is_starter("%%c\nint  a;\n", "%%c\nint a;") and not is_starter("%%c\nint b;", "%%c\nint a;")
