"""What 0.2.0 stored opens whole.

It made `course_from_0.2.0.zip`: the guide's private homework, a course of that and lesson 15 with partial credit and a
roster, a Canvas download (`32.zip`) and a Moodle one, a manual grade, a comment, its tables of scores, and progress.
"""

import csv
import zipfile
from pathlib import Path

import pytest
from submissions import zipped

from checker.course import progress


@pytest.fixture
def stored(tmp_path):
    with zipfile.ZipFile(Path(__file__).with_name("course_from_0.2.0.zip")) as archive:
        archive.extractall(tmp_path)
    return tmp_path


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
