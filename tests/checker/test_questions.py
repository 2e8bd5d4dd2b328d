import numpy as np
import pytest

from checker.exercises import Question
from checker.judging.questions import judge_question
from checker.worker.jobs import plain


def judged(expected, value, **more):
    question = Question(
        id="q",
        name="x",
        form="predict",
        points=1,
        hints=("", "", ""),
        also_right=[],
        wrong=[],
        expected=expected,
        **more,
    )
    return judge_question(question, plain(value))


@pytest.mark.parametrize(
    ("expected", "value"),
    [
        (4, 4.0),
        (4, np.int64(4)),
        ("silent", " Silent "),
        ({1, 2}, [2, 1]),
        ([1, 2], np.array([1, 2])),
        (0.1, np.float32(0.1)),
    ],
)
def test_spelling_is_not_part_of_the_answer(expected, value):
    assert judged(expected, value).status == "passed"


@pytest.mark.parametrize(
    ("expected", "value", "words"),
    [
        (4, "four", "should be a number"),
        (4, print, "should be a number"),
        ([1, 2], [2, 1], "Not that"),
        ([1, 2], {1, 2}, "Not that"),
        ({1, 2}, [1, 2, 3], "Not that"),
        ({1, 2}, [{"a": 1}, 2], "should be a number"),
        ({1, 2}, 1, "should be a list"),
        ({"a": 1, "b": 2}, {"a": 1}, "keys 'a', 'b'"),
        ({"a": 1, "b": 2}, {"a": 1, "b": ...}, "`x['b']` is not filled in"),
    ],
)
def test_a_wrong_value_is_explained(expected, value, words):
    verdict = judged(expected, value)
    assert verdict.status == "failed" and words in verdict.message


def test_a_typing_slip_is_told_apart_from_a_wrong_choice():
    options = {"choices": ["crash", "silent"], "feedback": {"crash": "Who would notice?"}}
    assert "one of 'crash', 'silent'" in judged("silent", "slient", **options).message
    assert judged("silent", "Crash", **options).message == "Who would notice?"


@pytest.mark.parametrize("value", [..., None, [...], {"a": ..., "b": ...}])
def test_a_blank_is_not_attempted(value):
    assert judged({"a": 1, "b": 2}, value).status == "not-attempted"
