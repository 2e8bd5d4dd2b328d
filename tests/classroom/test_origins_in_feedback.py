from submissions import LESSON, SOLUTIONS, answered, saved

from checker.classroom.submission.assignment import Assignment
from checker.classroom.submission.lessons import LessonRunner
from checker.course import catalogue

SOURCE = catalogue.find_lesson(LESSON).instructor_notebook
ASSIGNMENT = Assignment.load(SOURCE)


def test_feedback_says_where_a_value_came_from_with_no_hidden_value_and_no_script(tmp_path):
    answer = SOLUTIONS["04_stencil"].replace("/ 3.0f", "/ 2.0f")
    (tmp_path / "a.ipynb").write_bytes(saved(answered({"04_stencil": answer})))
    first, second = (
        LessonRunner(ASSIGNMENT, SOURCE, seed).mark(tmp_path, None, with_pictures=False).marked.outcomes["04_stencil"]
        for seed in ("one", "two")
    )
    assert "by block 0, thread 1 of `smooth`, with `i` = 1 and `n` = 3, from `in[0]` = " in first.text
    assert first == second
    assert "block 0, thread 1" in first.html and "<script" not in first.html
