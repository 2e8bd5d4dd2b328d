"""What feedback says about the hidden inputs, and about a result that is right only on small ones."""

from dataclasses import replace

import numpy as np
import pytest
from submissions import LESSON, SOLUTIONS, answered, saved

from checker.classroom.submission import marking, reading, restoring
from checker.classroom.submission.assignment import Assignment
from checker.classroom.submission.scratch import private_judge
from checker.course import catalogue

SMOOTH = SOLUTIONS["04_stencil"]
HIDDEN = np.full(777, 31415, np.float32)


@pytest.fixture(scope="module")
def own_judge():
    """These answers leave things behind in their process and its folder."""
    with private_judge("a seed", {}) as judge:
        yield judge


@pytest.fixture
def mark(own_judge):
    def run(answers, partial_credit=False):
        assignment = replace(
            Assignment.load(catalogue.find_lesson(LESSON).instructor_notebook), partial_credit=partial_credit
        )
        task = assignment.exercises["04_stencil"]
        assignment.exercises["04_stencil"] = replace(task, hidden_cases=lambda rng: [{"values": HIDDEN}])
        placed = restoring.restore(assignment, reading.parse("a.ipynb", saved(answered(answers))))
        return dict(marking.mark(assignment, placed, own_judge, with_pictures=False))

    return run


def on_the_hidden_case(statement):
    return SMOOTH.replace("    out = np", f"    if values.size == 777: {statement}\n    out = np")


def test_an_input_that_an_answer_keeps_never_reaches_its_feedback(mark):
    keeping = on_the_hidden_case("import os; os.kept = values[0]; open('kept', 'w').write(str(values[0]))")
    telling = "import os\nkept = [getattr(os, 'kept', 0), os.path.exists('kept') and open('kept').read()]\n"
    outcomes = mark({"04_stencil": keeping, "04_review_halve": f"{telling}def halved(v):\n    raise ValueError(kept)"})
    assert outcomes["04_stencil"].status == "passed"
    assert "ValueError: [0, False]" in outcomes["04_review_halve"].text
    assert "31415" not in repr(outcomes)


@pytest.mark.parametrize(
    ("answer", "cause", "words"),
    [
        (
            SMOOTH.replace("i >= n", "i >= n + (n == 777)"),
            "out-of-bounds",
            ["An index went outside its array", "line 7:", "else out[i] = (in[i - 1]"],
        ),
        (
            SMOOTH.replace("/ 3.0f", "/ (n == 777 ? 2.0f : 3.0f)"),
            "wrong-result",
            ["The result was wrong", "last written in cell", "line 7:", "else out[i] = (in[i - 1]"],
        ),
        (on_the_hidden_case("raise KeyError(values[0])"), "exception", ["KeyError", "line 14:", "raise KeyError("]),
        (on_the_hidden_case("raise type(f'E{values[0]}', (Exception,), {})"), "exception", ["an exception"]),
        (on_the_hidden_case("exec(compile('1 / 0', f'{values[0]}.py', 'exec'))"), "exception", ["ZeroDivisionError"]),
    ],
    ids=["finding", "wrong result", "exception", "value in a type's name", "value in a file's name"],
)
def test_a_failure_on_a_hidden_case_gets_its_line_and_explanation_but_no_value(mark, answer, cause, words):
    outcome = mark({"04_stencil": answer})["04_stencil"]
    assert (outcome.status, outcome.cause) == ("failed", cause)
    text = " ".join(outcome.text.split())
    assert [part for part in ["failed on a hidden input", *words] if part not in text] == []
    assert "31415" not in repr(outcome) and "47122" not in repr(outcome)


UNSAFE = SMOOTH.replace("if (i >= n) return;", "if (i >= n) { volatile float past = in[n]; return; }")


@pytest.mark.parametrize(
    ("limit", "parts", "words"),
    [
        (9999, ["result", "technique"], "The result is right"),
        (10, [], "The result earns no points, because of the case `values=<float32 array of shape (20,)"),
        (None, [], "failed on a hidden input"),
    ],
)
def test_the_result_is_called_right_only_if_it_earns_its_points(mark, limit, parts, words):
    is_wrong = f"n > {limit}" if limit else "n == 777"
    answer = UNSAFE.replace("/ 3.0f", f"/ ({is_wrong} ? 2.0f : 3.0f)")
    outcome = mark({"04_stencil": answer}, partial_credit=True)["04_stencil"]
    assert (outcome.cause, outcome.parts) == ("out-of-bounds", parts)
    assert words in " ".join(outcome.text.split())
    assert ("The result is right" in outcome.html) == bool(parts)


def test_without_partial_credit_one_case_does_not_speak_for_all(mark):
    text = mark({"04_stencil": UNSAFE})["04_stencil"].text
    assert "On this case the output is as expected" in text and "The result is right" not in text
