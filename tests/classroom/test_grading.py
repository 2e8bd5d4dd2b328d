import contextlib
import errno
import os
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
from submissions import LESSON, SOLUTIONS, answered, saved, zipped

from checker.classroom.gradebook.course import Course
from checker.classroom.lms import downloads
from checker.classroom.submission import archives

ONE_POINT = answered({"04_spare_threads": SOLUTIONS["04_spare_threads"]})
# An orphan's parent is a process of the system's, so this ends only a parent that the test itself has started.
END_THE_GRADER = (
    "import psutil; grader = psutil.Process().parent(); "
    f"{os.getpid()} in [ancestor.pid for ancestor in grader.parents()] and grader.kill()"
)


def collect(room, archive):
    course = Course(room.root)
    return downloads.collect(course, course.assignment(LESSON), archive)


def brief(table):
    return {name: (row["status"], row["score"]) for name, row in table.items()}


def test_everyone_in_a_canvas_download_gets_a_status(course, tmp_path, monkeypatch):
    monkeypatch.setenv("PITFALLS_CONFINE", "0")  # so that an answer can stand in for an accident
    unsupported = SOLUTIONS["04_guard"].replace("__global__", "#include <GL/glut.h>\n__global__")
    ends_its_grader = f"{END_THE_GRADER}\nspare = 1"
    members = {
        f"kingada_LATE_11_501_{LESSON}-2.ipynb": b"\xef\xbb\xbf" + saved(answered(SOLUTIONS)),
        f"kingada_11_500_{LESSON}.ipynb": saved(answered({})),
        "oneilben_12_502_lesson (1).ipynb": saved(answered(SOLUTIONS | {"04_guard": unsupported})),
        "cy_13_503_scan.pdf": b"%PDF",
        "di_14_504_a.ipynb": saved(answered({"04_spare_threads": ends_its_grader})),
        "__MACOSX/._x_1_2_a.ipynb": b"",
    }
    with course.gradebook() as book:
        book.add_student("ada", lms_user_id="11")
        book.add_student("absent")
    table = course.grade(zipped(tmp_path / "submissions.zip", members))
    assert brief(table) == {
        "ada": ("graded", "11"),
        "oneilben_12": ("needs-review", "9"),
        "cy_13": ("unreadable", ""),
        "di_14": ("needs-review", "0"),
        "absent": ("missing", ""),
    }
    assert list(table["ada"])[:9] == ["student", "status", "score", "max_score", *SOLUTIONS]
    assert table["ada"]["Exercise 2: keep the spare threads out (repair)"] == "2"
    assert [name for name, row in table.items() if row["late"]] == ["ada"]
    assert "late          ada: Canvas says so" in course.output
    assert table["oneilben_12"]["04_guard"] == ""
    assert all(words in course.output for words in ("GL/glut.h", "scan.pdf", "the grader failed"))
    assert course.file("submitted", "ada").read_bytes() == next(iter(members.values()))

    course.set_by_hand("oneilben_12", "04_guard", 2)
    assert brief(course.grade(tmp_path / "submissions.zip"))["oneilben_12"] == ("graded", "11")
    assert "1 to grade, 3 already" in course.output


@pytest.mark.parametrize(
    ("names", "students"),
    [
        (
            ["José Ruiz_7_assignsubmission_file/a.ipynb", "Li, Wei_8_assignsubmission_file_/a.ipynb"],
            ["José_Ruiz", "Li_Wei"],
        ),
        (
            ["all/Al Bo_7_assignsubmission_file_a.ipynb", "all/Al Bo_8_assignsubmission_file_a.ipynb"],
            ["Al_Bo_7", "Al_Bo_8"],
        ),
        (["=cmd()_7_assignsubmission_onlinetext/onlinetext.html", "B_8_assignsubmission_file/a.ipynb"], ["B", "cmd"]),
        (["submissions/ada_1_2_a.ipynb", "submissions/ben_3_text.html"], ["ada_1", "ben_3"]),
        ([f"submitted/ada/{LESSON}/a.ipynb", f"submitted/ben/{LESSON}/b_1_2_c.ipynb"], ["ada", "ben"]),
        ([f"submitted/ada/{LESSON}/mine.ipynb"], ["ada"]),
        ([f"hand-in/{LESSON}/ada.ipynb", f"hand-in/{LESSON}/ben.ipynb"], ["ada", "ben"]),
        ([f"ada_2027_{LESSON}.ipynb"], [f"ada_2027_{LESSON}"]),
        ([f"{'a' * 59}. b_7_assignsubmission_file/a.ipynb", "Con_8_assignsubmission_file/a.ipynb"], ["_Con", "a" * 59]),
        (["ada\\a.ipynb", "ben\\b.ipynb", "read me.txt"], ["ada", "ben"]),
    ],
)
def test_each_layout_of_download_is_sorted_by_student(course, tmp_path, names, students):
    collect(course, zipped(tmp_path / "a.zip", dict.fromkeys(names, b"{}")))
    assert Course(course.root).submitters(LESSON) == students


def test_an_anonymous_canvas_upload_is_not_given_to_the_user_with_its_number(course, tmp_path):
    with course.gradebook() as book:
        book.add_student("ada", lms_user_id="501")
    names = [f"anon_aB3xZ_501_{LESSON}.ipynb", "LATE_anon_Ab3Xz_502_7_mine.ipynb", "anon_k9Qrs_text.html"]
    collect(course, zipped(tmp_path / "a.zip", dict.fromkeys(names, b"{}")))
    assert Course(course.root).submitters(LESSON) == ["anon_Ab3Xz_", "anon_aB3xZ", "anon_k9Qrs"]


def test_work_that_is_open_in_another_program_stays_whole(course, tmp_path, monkeypatch):
    def refuse(*paths):
        raise PermissionError(errno.EACCES, "Access is denied")

    course.submit("al_1", b"first")
    monkeypatch.setattr(Path, "rename", refuse)  # as Windows does
    assert "open in another" in course.run("grade", zipped(tmp_path / "a.zip", {"al_1_5_a.ipynb": "second"}), status=2)
    assert course.file("submitted", "al_1").read_bytes() == b"first"


def test_a_resubmission_keeps_the_earlier_work_and_an_old_download_does_not_undo_it(course, tmp_path):
    for upload in (5, 6, 5):
        collect(course, zipped(tmp_path / "a.zip", {f"al_1_{upload}_a.ipynb": str(upload)}))
    assert course.file("submitted", "al_1").read_text() == "6"
    assert [file.read_text() for file in course.root.glob("results/*/replaced/*/*/*")] == ["5"]


@pytest.mark.parametrize(
    "name", ["../x_1_2_a.ipynb", "/x_1_2_a.ipynb", "a\\..\\..\\x.ipynb", "C:/x.ipynb", "big_1_2_a.ipynb"]
)
def test_a_dangerous_archive_is_refused_by_name(course, tmp_path, monkeypatch, name):
    monkeypatch.setattr(archives, "LARGEST_FILE", 1000)
    archive = zipped(tmp_path / "bad.zip", {"ok_3_4_a.ipynb": b"{}", name: b"0" * (2000 if "big" in name else 2)})
    output = course.run("grade", archive, status=2)
    assert "bad.zip was refused" in output
    assert name.replace("\\", "/").split("/")[-1] in output
    assert not (course.root / "submitted").exists()


def test_a_resubmission_leaves_no_stale_score_and_keeps_manual_grades(graded, in_process):
    graded.set_by_hand("ben", "04_review_halve", 1.5)
    assert brief(graded.grade())["ben"] == ("graded", "2.5")
    graded.submit("ada", b"{")
    graded.submit("ben", ONE_POINT)
    graded.submit("cy", ONE_POINT)
    assert "changed       ada: Exercise 2: keep the spare threads out (repair): 2 -> no score" in graded.run("feedback")
    assert brief(graded.grade()) == {"ada": ("unreadable", ""), "ben": ("needs-review", "2.5"), "cy": ("graded", "1")}
    with graded.gradebook() as book:
        assert book.find_submission(LESSON, "ada").score == 0
        assert book.find_submission(LESSON, "ada").needs_manual_grade


def test_a_manual_grade_on_a_dropped_exercise_is_raised(graded, pitfalls, in_process):
    graded.set_by_hand("ben", "04_review_halve", 1.5)
    pitfalls("course", graded.root, "--drop", "04_review_halve")
    assert brief(graded.grade())["ben"] == ("needs-review", "2.5")


def test_nbgraders_late_penalty_and_extensions_apply(graded, in_process):
    with (graded.root / "nbgrader_config.py").open("a") as config:
        config.write('c.LateSubmissionPlugin.penalty_method = "zero"\n')
    with graded.gradebook() as book:
        book.update_or_create_assignment(LESSON, duedate="2030-01-01 12:00:00 UTC")
    graded.submit("ben", b"2030-01-01 13:00:00 UTC", "timestamp.txt")
    assert graded.grade()["ben"]["score"] == "0"
    with graded.gradebook() as book:
        book.grant_extension(LESSON, "ben", days=1)
    assert graded.grade()["ben"]["score"] == "1"


@pytest.mark.parametrize("ending", ["kill", "terminate"])
def test_ended_in_the_middle_it_leaves_no_process_or_temporary_file_and_resumes(course, tmp_path, ending, in_process):
    gate, temporary = tmp_path / "gate", tmp_path / "temporary"
    temporary.mkdir()
    waits = (
        f"import os, time\ngate = {str(gate)!r}\nopen(gate + '.reached', 'w')\n"
        "while not os.path.exists(gate): time.sleep(.1)\n"
    )
    course.submit("a", ONE_POINT)
    course.submit("b", answered({"04_spare_threads": waits + SOLUTIONS["04_spare_threads"]}))
    command = [sys.executable, "-m", "checker", "grade", "04", "--course", course.root, "--jobs", "1"]
    with subprocess.Popen(
        command, stderr=subprocess.PIPE, text=True, env=os.environ | {"TMPDIR": str(temporary)}
    ) as process:
        assert "[1/2] a" in process.stderr.readline()
        while not gate.with_suffix(".reached").exists() and process.poll() is None:
            time.sleep(0.05)
        assert "Another `pitfalls grade`" in course.run("grade", status=2)
        family = psutil.Process(process.pid).children(recursive=True)
        assert any(temporary.iterdir())
        getattr(process, ending)()
    deadline = time.monotonic() + 120
    for member in family:
        with contextlib.suppress(psutil.NoSuchProcess):
            while member.status() != psutil.STATUS_ZOMBIE:
                assert time.monotonic() < deadline
                time.sleep(0.05)
    assert list(temporary.iterdir()) == []
    gate.touch()
    assert brief(course.grade()) == {"a": ("graded", "1"), "b": ("graded", "1")}
    assert "1 to grade, 1 already" in course.output


def test_a_grader_that_is_killed_once_is_replaced(course, tmp_path, monkeypatch):
    monkeypatch.setenv("PITFALLS_CONFINE", "0")
    mark = str(tmp_path / "happened")
    once = f"import os\nif not os.path.exists({mark!r}):\n    open({mark!r}, 'w')\n    {END_THE_GRADER}\n"
    course.submit("a", answered({"04_spare_threads": once + SOLUTIONS["04_spare_threads"]}))
    assert brief(course.grade()) == {"a": ("graded", "1")}
    assert os.path.exists(mark)


def test_names_in_a_zip_without_the_utf8_flag_are_not_garbled(course, tmp_path):
    archive = zipped(tmp_path / "a.zip", {"Jos## Ruiz_7_assignsubmission_file/a.ipynb": b"{}"})
    archive.write_bytes(archive.read_bytes().replace(b"##", "é".encode()))
    collect(course, archive)
    assert Course(course.root).submitters(LESSON) == ["José_Ruiz"]


def test_a_download_inside_a_zip_is_named(course, tmp_path):
    output = course.run("grade", zipped(tmp_path / "a.zip", {"submissions.zip": b"PK"}), status=2)
    assert "holds another zip, submissions.zip" in output


@pytest.mark.parametrize(
    ("harm", "cause"),
    [
        (lambda file: file.write_bytes(b"not a database" * 99), "is damaged"),
        (lambda file: file.write_bytes(file.read_bytes()[:20_000]), "is damaged"),
        (lambda file: file.write_bytes(b""), "is missing or empty"),
        (lambda file: file.unlink(), "is missing or empty"),
        (lambda file: file.chmod(0o444), "is read-only"),
    ],
)
def test_a_gradebook_that_cannot_be_used_gets_one_line_and_nothing_changes(graded, tmp_path, harm, cause):
    harm(graded.root / "gradebook.db")
    before = graded.snapshot()
    output = graded.run("grade", zipped(tmp_path / "a.zip", {"al_1_5_a.ipynb": saved(ONE_POINT)}), status=2)
    assert f"gradebook.db {cause}" in output.splitlines()[-1]
    assert graded.snapshot() == before
    if cause == "is read-only":
        assert "2 graded" in graded.run("report")


def test_one_student_is_graded_again_by_id_or_name(graded, in_process):
    with graded.gradebook() as book:
        book.update_or_create_student("ben", first_name="Bén", last_name="O'Neil")
    for name in ("ben", "Ben O'Neil", "O'Neil, Bén"):
        output = graded.run("grade", "--student", name)
        assert all(words in output for words in ("1 to grade, 2 already", "[1/1] ben", "ben has 1 of 11 points"))
    assert "is nobody" in graded.run("grade", "--student", "Ben King", status=2)
    assert "not confined: PITFALLS_CONFINE is 0" in output


def test_a_file_of_the_instructors_is_not_replaced_by_the_scores(graded, tmp_path):
    (tmp_path / "canvas.csv").write_text("Student,ID\n")
    assert "left as it is" in graded.run("grade", "--csv", tmp_path / "canvas.csv", status=2)
    assert (tmp_path / "canvas.csv").read_text() == "Student,ID\n"
