"""What happens to a course when its lesson, its questions or its roster change, or a command is a mistake."""

import json
import re
import zipfile
from pathlib import Path

import pytest
from nbgrader.apps import NbGraderAPI
from nbgrader.converters import Autograde
from nbgrader.coursedir import CourseDirectory
from own_lesson import work
from submissions import LESSON, position, prose, question, saved, stripped, zipped

from checker.classroom.gradebook import basis
from checker.classroom.gradebook.course import Course
from checker.course import catalogue

WHY = "cell-70b6a4c1d2e3f405"


def brief(table):
    return {name: (row["status"], row["score"]) for name, row in table.items()}


def released(room):
    """The cells' texts, without the exercises that the first one carries."""
    cells = json.loads(room.file("release").read_bytes())["cells"]
    return [re.sub(r'lesson="[^"]+"', "", "".join(cell["source"])) for cell in cells]


def test_a_course_made_with_the_release_keeps_every_grade_and_comment(tmp_path, classroom, pitfalls, in_process):
    """0.1.0 made it, with changed points, a dropped exercise, a question, a late penalty and an extension."""
    with zipfile.ZipFile(Path(__file__).with_name("course_from_0.1.0.zip")) as archive:
        archive.extractall(tmp_path)
    room = classroom(tmp_path)
    header, *rows = (line.split(",") for line in (tmp_path / "scores.csv").read_text().splitlines())

    def is_whole():
        table = room.grade()
        return [[table[row[0]][column] for column in header] for row in rows] == rows and len(table) == len(rows)

    output = room.run("feedback")
    assert "the checker changed: 6" in output and "\nchanged " not in output
    ada, ben = (
        (tmp_path / "handback" / LESSON / f"{name}-{LESSON}.html").read_text("utf-8") for name in ("ada_11", "ben_12")
    )
    assert all(words in ada for words in ("10.5 of 15", "Why round up?", "<em>spare</em>", "Blocks are whole", "Well"))
    assert WHY not in ada and "<code>i &lt; n</code>" in ben
    assert is_whole()
    source = room.file("source").read_bytes()
    assert "--prefer" in pitfalls("course", tmp_path)
    assert room.file("source").read_bytes() == source
    assert is_whole()
    assert "0 to grade" in room.output


def test_a_wrong_key_costs_nobody_and_its_correction_is_listed(own):
    lesson, room = own
    lesson.key["a"] = 9
    lesson.build(solutions={"a": 1, "b": 2})
    room.submit("ada", work(room, {"a": 1, "b": 2}))
    assert brief(room.grade()) == {"ada": ("needs-review", "3")}
    assert "does not pass either" in room.output
    lesson.key["a"] = 1
    lesson.build()
    assert brief(room.grade()) == {"ada": ("graded", "5")}
    assert "changed       ada: Exercise 1: the value of a (predict): no score -> 2" in room.output


def test_all_that_a_verdict_follows_from_regrades_and_nothing_else(own, monkeypatch, pitfalls):
    lesson, room = own
    room.submit("ada", work(room, {"a": 1, "b": 7}))
    room.grade()
    changes = {
        "the seed changed": lambda: (room.root / "seed.txt").write_text("new"),
        "the files handed out with it changed": lambda: room.file("source").with_name("data.txt").write_text("1"),
        "the lesson's declarations changed": lambda: (lesson.folder / "source" / "table.csv").write_text("1"),
        "the checker changed": lambda: monkeypatch.setattr(basis, "_checker", lambda: "next"),
        "a limit was raised": lambda: monkeypatch.setenv("PITFALLS_CHECK_SECONDS", "99"),
        "0 to grade": lambda: monkeypatch.delenv("PITFALLS_CHECK_SECONDS"),
    }
    for words, change in changes.items():
        change()
        assert words in room.run("grade")
    assert "released again" in pitfalls("course", room.root)
    assert room.file("release").with_name("data.txt").exists()


def test_forgetting_pitfalls_lessons_does_not_swap_in_our_key(graded, tmp_path, monkeypatch, pitfalls):
    pitfalls("build", tmp_path / "mine", "--copy", "04")
    monkeypatch.setenv("PITFALLS_LESSONS", str(tmp_path / "mine"))
    pitfalls("course", graded.root)
    monkeypatch.delenv("PITFALLS_LESSONS")
    assert "is your own lesson" in graded.run("report", status=2)
    assert "not compared" in pitfalls("course", graded.root)


def test_corrections_to_the_lesson_are_carried_over_around_the_instructors_edits(own, pitfalls):
    lesson, room = own
    room.edit_source(lambda cells: cells.extend([prose("And why?"), question("why", "Because.")]))
    pitfalls("course", room.root, "--drop", "15_b", "--points", "why=1", "--install-from", "a.whl")
    before = released(room)
    lesson.introduction, lesson.points["a"] = "Two numbers.", 5
    lesson.build()
    assert "released again, 1 exercises, 6 points\n  the lesson's changes were" in pitfalls("course", room.root)
    assert released(room) == [text.replace("numbres", "numbers") for text in before] != before
    assert "kept" in pitfalls("course", room.root)


@pytest.mark.parametrize(("prefer", "text", "points"), [("lesson", "Theirs.", 8), ("course", "Mine.", 4)])
def test_a_clash_changes_nothing_until_the_instructor_chooses(own, pitfalls, prefer, text, points):
    lesson, room = own
    room.file("source").write_bytes(room.file("source").read_bytes().replace(b"Two numbres.", b"Mine."))
    pitfalls("course", room.root, "--points", "15_a=1")
    lesson.introduction, lesson.points["a"] = "Theirs.", 5
    lesson.build()
    before = released(room)
    assert "differs from the lesson" in pitfalls("course", room.root)
    assert released(room) == before
    assert f"{points} points" in pitfalls("course", room.root, "--prefer", prefer)
    assert released(room) == [cell.replace("Mine.", text) for cell in before]
    assert "differs" not in pitfalls("course", room.root)
    assert any(b"Mine." in file.read_bytes() for file in room.root.glob("results/*/sources/*"))


def test_a_question_can_be_added_after_grading_and_removed_until_it_is_graded(own, pitfalls):
    _, room = own
    room.submit("ada", work(room, {"a": 1, "b": 2}))
    room.grade()

    def add(cells):
        cells.append(question("why", "Because."))

    for change, status in ((add, "needs-review"), (list.pop, "graded"), (add, "needs-review")):
        room.edit_source(change)
        pitfalls("course", room.root)
        assert brief(room.grade()) == {"ada": (status, "5")}
    with_question = room.file("source").read_bytes()
    room.set_by_hand("ada", "why", 3)
    room.edit_source(list.pop)
    before = room.snapshot()
    assert "ada has a manual grade" in pitfalls("course", room.root, status=2)
    assert room.snapshot() == before
    room.file("source").write_bytes(with_question)
    assert brief(room.grade()) == {"ada": ("graded", "8")}


@pytest.mark.parametrize(
    ("mistake", "cause"),
    [
        (lambda cells: cells.append(cells[-1] | {"id": "copy"}), "have the same ID"),
        (lambda cells: cells.append(question("why", "### BEGIN SOLUTION\n1", kind="code")), "no end solution"),
        (lambda cells: cells.append(question("why", "", points=None)), "has no points"),
    ],
)
def test_a_source_that_cannot_be_released_changes_nothing(own, pitfalls, mistake, cause):
    _, room = own
    room.edit_source(mistake)
    before = {file: data for file, data in room.snapshot().items() if "sources" not in file.parts}
    assert cause in pitfalls("course", room.root, "--points", "15_a=9", status=2)
    assert before.items() <= room.snapshot().items()


def test_a_mistaken_course_command_makes_no_course(course, pitfalls, monkeypatch, tmp_path):
    monkeypatch.chdir(course.root)
    assert "a second course inside" in pitfalls("course", course.root.name, status=2)
    assert "04_gaurd" in pitfalls("course", tmp_path / "new", "--drop", "04_gaurd", status=2)
    assert not (course.root / course.root.name).exists() and not (tmp_path / "new").exists()


def test_an_earlier_moodle_download_is_left_out_unless_forced_and_another_lessons_is_refused(own, tmp_path):
    _, room = own
    name = "Ada King_7_assignsubmission_file/a.ipynb"
    first, second = (zipped(tmp_path / f"{b}.zip", {name: work(room, {"a": 1, "b": b})}) for b in (1, 2))
    assert [room.grade(download)["Ada_King"]["score"] for download in (first, second, first)] == ["2", "5", "5"]
    assert "--force takes it" in room.output
    assert room.grade(first, "--force")["Ada_King"]["score"] == "2"
    other = stripped(json.loads(catalogue.find_lesson("01").student_notebook.read_bytes()))
    for wrong in ({name.replace("7", "8"): saved(other)}, {name.replace("ipynb", "pdf"): b"%PDF"}):
        assert "nothing was changed" in room.run("grade", zipped(tmp_path / "wrong.zip", wrong), status=2)


def test_a_roster_that_comes_late_or_is_corrected_moves_the_work_with_its_grades(own, tmp_path, pitfalls):
    _, room = own
    senders = {"kingada_11_1_": 1, "oneilben_12_2_": 2, "José Ruiz_7_assignsubmission_file/": 1}
    senders |= {f"Al Bo_{number}_assignsubmission_file/": 1 for number in (8, 9)}
    room.grade(zipped(tmp_path / "a.zip", {f"{start}a.ipynb": work(room, {"a": a}) for start, a in senders.items()}))
    room.set_by_hand("kingada_11", "15_b", 1)
    roster = tmp_path / "roster.csv"
    for ada, ben in ((12, 11), (11, 12)):
        lines = ["ID;First name;Last name;lms_user_id", f"ada;;;{ada}", f"ben;;;{ben}", "jr;José;Ruiz;", "al;Al;Bo;"]
        roster.write_text("\r\n".join(lines), "utf-8-sig")
        pitfalls("course", room.root, "--roster", roster)
    table = room.grade()
    assert {name: row["score"] for name, row in table.items()} == {
        "ada": "3", "ben": "0", "jr": "2", "al": "", "Al_Bo_8": "2", "Al_Bo_9": "2",
    }  # fmt: skip
    assert "Al_Bo_8 or Al_Bo_9" in table["al"]["reason"]
    assert "0 to grade" in room.output


def test_a_canvas_export_serves_as_a_roster(own, tmp_path, pitfalls):
    _, room = own
    (tmp_path / "a.csv").write_text('Student,ID,SIS Login ID,Section\nPoints Possible,,,\n"King, Ada",11,ada,A\n')
    pitfalls("course", room.root, "--roster", tmp_path / "a.csv")
    table = room.grade(zipped(tmp_path / "a.zip", {"kingada_11_1_a.ipynb": work(room, {"a": 1})}))
    assert [(name, row["name"], row["score"]) for name, row in table.items()] == [("ada", "Ada King", "2")]


def test_an_answer_that_lost_its_id_is_shown_under_its_question_without_the_mark_scheme(own, pitfalls):
    _, room = own
    scheme = "Draw it.\n=== BEGIN MARK SCHEME ===\nSecret\n=== END MARK SCHEME ==="
    task = question("draw", scheme, grade=False, solution=False, task=True, locked=True)
    room.edit_source(lambda cells: cells.extend([task, prose("Why *so*?"), question(WHY, "Secret")]))
    pitfalls("course", room.root)
    room.submit("ada", stripped(json.loads(work(room, {WHY: "It is **so**."}))))
    assert "Why so?" in room.grade()["ada"]
    room.run("feedback")
    page = room.file("feedback", "ada").with_suffix(".html").read_text("utf-8")
    assert all(words in page for words in ("Draw it.", "Why <em>so</em>?", "It is <strong>so</strong>"))
    assert "Secret" not in page


@pytest.mark.filterwarnings("ignore::sqlalchemy.exc.SAWarning")
def test_nbgraders_autograde_scores_the_instructors_own_test_and_grade_keeps_that(own, pitfalls):
    _, room = own
    answer = question("c", "c = 3", kind="code", grade=False)
    del answer["metadata"]["nbgrader"]["points"]
    test = question("c_test", "assert c == 3", kind="code", solution=False, locked=True)
    room.edit_source(lambda cells: cells.extend([answer, test]))
    pitfalls("course", room.root)
    script = "c = 3\nfrom IPython.display import HTML\nHTML('<scr' + 'ipt>')"
    room.submit("ada", work(room, {"a": 1, "c": script}))
    config = Course(room.root).config
    Autograde(coursedir=CourseDirectory(config=config, assignment_id=room.lesson), config=config).start()
    assert brief(room.grade()) == {"ada": ("graded", "6")}
    shown = json.loads(room.file("autograded", "ada").read_bytes())
    assert list(shown["cells"][position(shown, "c")]["outputs"][0]["data"]) == ["text/plain"]


def test_nbgraders_autograde_takes_what_grade_takes_and_never_loses_the_review_copy(own, tmp_path):
    _, room = own
    whole = work(room, {"a": 1})
    room.submit("zipped", zipped(tmp_path / "a.zip", {"mine.ipynb": whole}).read_bytes(), "a.zip")
    room.submit("renamed", whole, "mine (1).ipynb")
    room.submit("cut", whole[:99])
    room.submit("pdf", b"%PDF", "a.pdf")
    course, students = Course(room.root), ("zipped", "renamed", "cut", "pdf")

    def press_autograde(student):
        return NbGraderAPI(course.directory, config=course.config).autograde(room.lesson, student)

    results = {student: press_autograde(student) for student in students}
    assert all(result["success"] for result in results.values()), results
    assert "cut short" in results["cut"]["log"]
    assert [row["score"] for row in room.grade().values()] == ["", "", "2", "2"]
    assert "0 to grade" in room.output
    with course.locked(room.lesson):
        assert "is at work" in press_autograde("renamed")["log"]
    assert all(room.file("autograded", student).exists() for student in students)
