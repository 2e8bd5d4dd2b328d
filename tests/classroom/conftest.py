import contextlib
import csv
import json
import shutil
import sqlite3

import pytest
from click.testing import CliRunner
from own_lesson import OwnLesson
from submissions import LESSON, SOLUTIONS, answered, saved, wrong

from checker.commands._parsing import group
from checker.worker import confinement


@pytest.fixture(scope="session", autouse=True)
def unconfined_if_need_be(isolated_user):
    """As an instructor on macOS or Windows would."""
    with pytest.MonkeyPatch.context() as patch:
        if confinement.lack():
            patch.setenv("PITFALLS_CONFINE", "0")
        yield


@pytest.fixture(scope="session")
def pitfalls():
    """Runs a command in this process, because nbgrader takes seconds to import."""

    def run(*arguments, status=0):
        result = CliRunner().invoke(group, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result.output

    return run


class Classroom:
    def __init__(self, root, pitfalls, lesson=LESSON):
        self.root, self._pitfalls, self.lesson = root, pitfalls, lesson

    def copy(self, root):
        shutil.copytree(self.root, root)
        return Classroom(root, self._pitfalls, self.lesson)

    def file(self, step, student="."):
        return self.root / step / student / self.lesson / f"{self.lesson}.ipynb"

    def submit(self, student, content, name=None):
        file = self.file("submitted", student).with_name(name or f"{self.lesson}.ipynb")
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content if isinstance(content, bytes) else saved(content))

    def run(self, command, *arguments, status=0):
        return self._pitfalls(command, self.lesson.partition("_")[0], *arguments, "--course", self.root, status=status)

    def grade(self, *arguments, jobs=2):
        """The table of scores, by student. What was printed is kept in `output`."""
        self.output = self.run("grade", *arguments, "--jobs", jobs, "--csv", self.root / "scores.csv")
        with (self.root / "scores.csv").open(encoding="utf-8", newline="") as file:
            return {row["student"]: row for row in csv.DictReader(file)}

    def set_by_hand(self, student, cell, score):
        """As Formgrader does."""
        with self.gradebook() as book:
            grade = book.find_grade(cell, self.lesson, self.lesson, student)
            grade.manual_score, grade.needs_manual_grade = score, False
            book.db.commit()

    def edit_source(self, change):
        notebook = json.loads(self.file("source").read_bytes())
        change(notebook["cells"])
        self.file("source").write_bytes(saved(notebook))

    def snapshot(self):
        """Every file but the locks."""
        return {file: file.read_bytes() for file in self.root.rglob("*") if file.is_file() and file.name != ".lock"}

    def gradebook(self):
        from checker.classroom.gradebook.course import Course

        return Course(self.root).gradebook()


@pytest.fixture(scope="session")
def empty_course(isolated_user, tmp_path_factory, pitfalls):
    root = tmp_path_factory.mktemp("empty") / "a course"
    pitfalls("course", root, "--lessons", "04")
    return Classroom(root, pitfalls)


@pytest.fixture
def course(empty_course, tmp_path):
    return empty_course.copy(tmp_path / "a course")


@pytest.fixture(scope="session")
def graded_once(empty_course, tmp_path_factory):
    room = empty_course.copy(tmp_path_factory.mktemp("graded") / "course")
    hostile = wrong("04_review_halve", "mends only the grid") + "\n# <script>alert(1)</script>"
    notebook = answered({"04_spare_threads": SOLUTIONS["04_spare_threads"], "04_review_halve": hostile})
    notebook["cells"].append({"cell_type": "markdown", "metadata": {}, "source": "<script>window.ran = 1</script>"})
    room.submit("ada", answered(SOLUTIONS))
    room.submit("ben", notebook)
    room.submit("cy", saved(notebook)[:900])
    room.grade()
    return room


@pytest.fixture
def graded(graded_once, tmp_path):
    """ada has 11 points, ben has 1 and an out-of-bounds answer, and cy's file is cut short."""
    return graded_once.copy(tmp_path / "course")


@pytest.fixture
def classroom(pitfalls):
    return lambda root, lesson=LESSON: Classroom(root, pitfalls, lesson)


@pytest.fixture
def own(empty_course, tmp_path, monkeypatch, pitfalls, in_process):
    """An instructor's own lesson, and a course made from it."""
    lesson = OwnLesson(tmp_path / "lessons", pitfalls)
    monkeypatch.setenv("PITFALLS_LESSONS", str(lesson.folder))
    room = Classroom(tmp_path / "own course", pitfalls, lesson.name)
    room.root.mkdir()
    shutil.copy(empty_course.root / "gradebook.db", room.root)  # Making one takes nbgrader a second process.
    with contextlib.closing(sqlite3.connect(room.root / "gradebook.db")) as database, database:
        database.execute("DELETE FROM assignment")
    pitfalls("course", room.root, "--lessons", lesson.name)
    return lesson, room
