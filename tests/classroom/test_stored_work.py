"""What 0.2.0 stored opens whole.

It made `course_from_0.2.0.zip`: the guide's private homework, a course of that and lesson 15 with partial credit and a
roster, a Canvas download (`32.zip`) and a Moodle one, a manual grade, a comment, its tables of scores, and progress.
It also made `own_21_and_24_from_0.2.0.zip`: a graded course of two lessons with numbers that we have used since. One
has an exercise id of ours, and the other the whole name of our lesson.
"""

import csv
import zipfile
from pathlib import Path

import pytest
from submissions import zipped

from checker.course import catalogue, progress


def unpacked(name, folder):
    with zipfile.ZipFile(Path(__file__).with_name(name)) as archive:
        archive.extractall(folder)
    return folder


@pytest.fixture
def stored(tmp_path):
    return unpacked("course_from_0.2.0.zip", tmp_path)


def scores(file):
    """Without the columns for people, whose headings follow the lesson's text."""
    rows = csv.DictReader(file.read_text("utf-8").splitlines())
    return [{column: cell for column, cell in row.items() if " " not in column} for row in rows]


def test_its_course_keeps_every_grade_and_goes_on(stored, classroom, pitfalls, monkeypatch, in_process):
    monkeypatch.setenv("PITFALLS_LESSONS", str(stored / "my-lessons"))
    rooms = [classroom(folder.parents[1], folder.name) for folder in sorted(stored.glob("course/source/*"))]
    for room in rooms:
        room.grade()
        assert scores(room.root / "scores.csv") == scores(stored / f"{room.lesson[:2]}.csv")
    room = rooms[-1]
    room.run("feedback")
    page = room.file("feedback", "ben").with_suffix(".html").read_text("utf-8")
    assert "Bén Neil: 6.5 of 9" in page and "Share the work <em>out</em>" in page

    pitfalls("build", stored / "my-lessons")
    pitfalls("course", room.root)
    room.grade(zipped(stored / "other.zip", {"zed_99_600_a.ipynb": room.file("release").read_bytes()}))
    room.grade(stored / "32.zip", "--force")
    assert scores(room.root / "scores.csv") == scores(stored / "32.csv")


def test_its_private_release_checks_itself_and_its_progress_is_read(stored, pitfalls, monkeypatch):
    handed_in = stored / "course" / "submitted"
    output = pitfalls("check", handed_in / "ben" / "32_scan" / "32_scan.ipynb", status=1)
    assert "6/8" in output and "one thread made" in output
    monkeypatch.setenv("PITFALLS_HOME", str(stored / "home"))
    assert progress.read("32_scan").items() >= {"passed": True, "attempts": 3, "hints": 1}.items()


def test_its_own_lessons_keep_the_numbers_that_we_have_used_since(
    tmp_path, classroom, pitfalls, monkeypatch, in_process
):
    monkeypatch.chdir(unpacked("own_21_and_24_from_0.2.0.zip", tmp_path))
    monkeypatch.setattr(catalogue, "handed_out", {})
    rooms = [classroom(tmp_path / "course", lesson) for lesson in ("21_ours", "24_libraries")]
    assert "PITFALLS_LESSONS" in pitfalls("course", "course", "--lessons", "21", status=2)
    assert "Only the grader can judge 24_twice" in pitfalls("check", rooms[1].file("submitted", "ada"))
    catalogue.handed_out.clear()

    monkeypatch.setenv("PITFALLS_LESSONS", "my-lessons")
    assert "2 of 2 exercises hold" in pitfalls("verify", "21_overflow", "24")
    assert pitfalls("course", "course", "--lessons", "21,24").count("students need only the notebook") == 2
    for room in rooms:
        room.grade("--force")
        assert scores(room.root / "scores.csv") == scores(tmp_path / f"{room.lesson[:2]}.csv")
    assert pitfalls("course", "next term", "--lessons", "21").count("students need only the notebook") == 1
    assert len(catalogue.find_lesson("21_numbers_that_lie").entries) == 6
