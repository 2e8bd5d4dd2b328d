"""Grading where submissions cannot be confined."""

import pytest
from submissions import SOLUTIONS, answered, saved

from checker.worker import confinement


@pytest.fixture
def no_landlock(monkeypatch):
    monkeypatch.delenv("PITFALLS_CONFINE", raising=False)
    monkeypatch.setattr(confinement, "lack", lambda: "there is no Landlock")


def test_grading_stops_and_says_what_to_do_until_it_is_told_to_go_on(
    course, tmp_path, in_process, no_landlock, monkeypatch
):
    (download := tmp_path / "download" / "ben").mkdir(parents=True)
    (download / "a.ipynb").write_bytes(saved(answered(SOLUTIONS)))
    course.submit("ada", answered({"04_spare_threads": SOLUTIONS["04_spare_threads"]}))
    for command in (["grade", download.parent], ["grade"], ["feedback"]):
        output = " ".join(course.run(*command, status=2).split())
        assert all(words in output for words in ("there is no Landlock", "container", "PITFALLS_CONFINE=0"))
    assert not any(course.file(*place).parent.exists() for place in (("submitted", "ben"), ("autograded", "ada")))
    monkeypatch.setenv("PITFALLS_CONFINE", "0")
    assert course.grade()["ada"]["score"] == "1"
    assert "not confined: PITFALLS_CONFINE is 0" in course.output


def test_grades_that_are_up_to_date_can_still_be_read(graded, no_landlock):
    assert "2 graded" in graded.run("report")
