import ast
import csv
import json
import os
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from submissions import ENTRIES, LESSON, SOLUTIONS, answered, position, saved, stripped, wrong

from checker.classroom.gradebook.course import Course


def nbgrader(course, *arguments):
    command = [sys.executable, "-m", "nbgrader", *map(str, arguments)]
    done = subprocess.run(command, cwd=course.root, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def source_of(notebook, grade_id):
    return "".join(notebook["cells"][position(notebook, grade_id)]["source"])


def test_stock_nbgrader_releases_validates_and_grades(course):
    course.file("release").unlink()
    nbgrader(course, "generate_assignment", LESSON, "--force")
    release = answered({}, course.file("release"))
    assert all(source_of(release, f"{name}_answer") == entry.starter for name, entry in ENTRIES.items())
    assert "setup(solutions=False)" in source_of(release, "setup")
    assert "smooth_kernel" not in json.dumps(release)
    assert "Success" in nbgrader(course, "validate", course.file("source"))

    segfault = "import ctypes\n\ndef smoothed(values):\n    ctypes.string_at(0)"
    course.submit("solved", answered(SOLUTIONS, course.file("release")))
    course.submit("untouched", release)
    course.submit("segfault", answered(SOLUTIONS | {"04_stencil": segfault}, course.file("release")))
    # Without our plug-ins for autograding, so that it is nbgrader that runs the notebooks.
    config = course.root / "nbgrader_config.py"
    config.write_text((ours := config.read_text()) + "del c['Autograde']\n")
    nbgrader(course, "autograde", LESSON)
    config.write_text(ours)
    with course.gradebook() as book:
        stock = {work.student_id: work.score for work in book.assignment_submissions(LESSON)}
    assert stock == {"solved": 11, "untouched": 0, "segfault": 8}
    assert {name: float(row["score"]) for name, row in course.grade().items()} == stock


def test_nbgraders_export_keeps_its_columns_and_gives_no_false_score(graded, tmp_path):
    from checker.classroom.plugins import QuotedExport

    with graded.gradebook() as book:
        book.update_or_create_student("ada", last_name="King, Jr.", first_name="=1+1")
        book.find_submission_notebook(LESSON, LESSON, "ben").flagged = True
        book.db.commit()
        QuotedExport(to=str(tmp_path / "out.csv"), config=Course(graded.root).config).export(book)
    rows = {row["student_id"]: row for row in csv.DictReader((tmp_path / "out.csv").read_text().splitlines())}
    assert [rows["ada"][column] for column in ("last_name", "first_name", "score")] == ["King, Jr.", "'=1+1", "11"]
    assert rows["cy"]["score"] == rows["ben"]["score"] == ""


def test_points_drops_and_solutions_reach_the_release_and_the_students_check(course, pitfalls):
    pitfalls("course", course.root, "--points", "04_guard=5.5", "--drop", "04_stencil", "--solutions")
    release = answered({"04_guard": SOLUTIONS["04_guard"]}, course.file("release"))
    assert source_of(release, "setup").endswith("setup()")
    assert "smooth a signal" not in json.dumps(release)
    course.submit("ada", release)
    assert "5.5/11.5" in pitfalls("check", course.file("submitted", "ada"), status=1)


def install_from(file):
    tree = ast.parse(source_of(json.loads(file.read_bytes()), "setup"))
    (value,) = (
        node.value for node in tree.body if isinstance(node, ast.Assign) and node.targets[0].id == "INSTALL_FROM"
    )
    return ast.literal_eval(value)


def test_the_install_location_stays_text_is_remembered_and_regrades_nobody(graded, pitfalls):
    location = 'C:\\new\\1 "wheels"\\José\'s 🐍.whl"; raise SystemExit #\\'
    pitfalls("course", graded.root, "--install-from", location)
    pitfalls("course", graded.root, "--lessons", "01")
    assert [install_from(file) for file in graded.root.glob("release/*/*.ipynb")] == [location, location]
    assert source_of(answered({}, graded.file("release")), "setup").endswith("setup(solutions=False)")
    assert graded.grade()["ada"]["score"] == "11"
    assert "0 to grade" in graded.output
    pitfalls("course", graded.root, "--install-from", "")
    assert [install_from(file) for file in graded.root.glob("release/*/*.ipynb")] == ["", ""]


def test_a_set_up_cell_without_the_install_line_is_named_and_nothing_changes(course, pitfalls):
    source = course.file("source")
    source.write_bytes(edited := source.read_bytes().replace(b"INSTALL_FROM", b"WHERE"))
    assert "has lost its line" in pitfalls(
        "course", course.root, "--lessons", "01", "--install-from", "a.whl", status=2
    )
    assert [file.read_bytes() for file in course.root.glob("source/*/*")] == [edited]


def test_a_course_of_a_later_format_is_refused_by_name(course):
    source = answered({}, course.file("source"))
    source["metadata"]["pitfalls"]["format"] = 2
    course.file("source").write_bytes(saved(source))
    assert "has format 2" in course.run("grade", status=2)


def test_the_courses_settings_lie_over_jupyters_as_they_do_for_nbgrader(course, tmp_path, monkeypatch):
    settings = 'c.CourseDirectory.submitted_directory = "inbox"\nc.CourseDirectory.course_id = "other"\n'
    (tmp_path / "nbgrader_config.py").write_text(settings)
    monkeypatch.setenv("JUPYTER_CONFIG_DIR", str(tmp_path))
    directory = Course(course.root).directory
    assert (directory.submitted_directory, directory.course_id) == ("inbox", "a-course")


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [(["--help"], "Grade a Canvas"), (["check", "mine/a.ipynb"], "2/11")],
    ids=["help", "check"],
)
def test_students_need_nothing_that_only_instructors_install(tmp_path, arguments, expected):
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    for requirement in project["optional-dependencies"]["instructor"]:
        # Files on the path, so that the worker process lacks them too.
        name = Requirement(requirement).name
        if name != "traitlets":  # IPython needs it too.
            (tmp_path / f"{name}.py").write_text(f"raise ModuleNotFoundError(name={name!r})")
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine" / "a.ipynb").write_bytes(saved(answered({"04_guard": SOLUTIONS["04_guard"]})))
    command, environment = [sys.executable, "-m", "checker", *arguments], os.environ | {"PYTHONPATH": str(tmp_path)}
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert expected in done.stdout, done.stderr


def test_running_it_again_keeps_edits_seed_and_grades(graded, pitfalls, in_process):
    source, seed = graded.file("source"), (graded.root / "seed.txt").read_text()
    source.write_bytes(source.read_bytes().replace(b"Missing bounds checks", b"Week four"))
    pitfalls("course", graded.root)
    assert b"Week four" in graded.file("release").read_bytes()
    assert (graded.root / "seed.txt").read_text() == seed
    assert graded.grade()["ada"]["score"] == "11"
    assert "0 to grade" in graded.output

    assert "stays, with 0 points" in pitfalls("course", graded.root, "--drop", "04_stencil")
    assert "changed       ada: Exercise 4: smooth a signal (write): 3 -> 0" in graded.run("report")
    assert [graded.grade()["ada"][column] for column in ("score", "max_score")] == ["8", "8"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--points", "04_guard=-1"], "from 0 up"),
        (["--drop", "04_gaurd"], "04_gaurd"),
        (["--lessons", "99"], "99"),
        (["--install-from", "-e ."], "no options"),
        (["--install-from", "a\nb"], "one URL"),
    ],
)
def test_bad_options_are_named(course, pitfalls, options, cause):
    assert cause in pitfalls("course", course.root, *options, status=2)


def test_an_instructors_own_configuration_is_left_alone(tmp_path, pitfalls):
    (tmp_path / "nbgrader_config.py").write_text("c = get_config()\n")
    assert "Add these lines" in pitfalls("course", tmp_path, status=2)
    assert (tmp_path / "nbgrader_config.py").read_text() == "c = get_config()\n"


def test_check_scores_a_renamed_notebook_and_goes_on_after_an_unreadable_one(tmp_path, pitfalls):
    notebook = stripped(answered(SOLUTIONS | {"04_guard": wrong("04_guard", "<= for <")}))
    (tmp_path / "mine (1).ipynb").write_bytes(saved(notebook))
    (tmp_path / "cut.ipynb").write_bytes(saved(notebook)[:99])
    output = pitfalls("check", tmp_path / "cut.ipynb", tmp_path / "mine (1).ipynb", status=2)
    assert "cut.ipynb is cut short" in output
    assert "9/11" in output
    assert "out-of-bounds" in output


def test_a_question_graded_by_hand_and_another_assignment_fit_in(course, pitfalls, in_process):
    other = course.root / "source" / "essay" / "essay.ipynb"
    other.parent.mkdir()
    other.write_bytes(saved(stripped(answered({}))))
    source = answered({}, course.file("source"))
    grading = {"grade": True, "solution": True, "locked": False, "grade_id": "why", "points": 4, "schema_version": 3}
    source["cells"].append(
        {"cell_type": "markdown", "id": "why", "metadata": {"nbgrader": grading}, "source": "Secret"}
    )
    course.file("source").write_bytes(saved(source))
    assert "Run `pitfalls course" in course.run("grade", status=2)
    assert "15 points" in pitfalls("course", course.root)

    release = answered({}, course.file("release"))
    release["cells"][-1]["source"] = "Because threads come in blocks."
    course.submit("ada", release)
    row = course.grade()["ada"]
    assert [row[column] for column in ("status", "max_score", "why")] == ["needs-review", "15", ""]
    shown = course.file("autograded", "ada").read_text(encoding="utf-8")
    assert "Because threads" in shown
    assert "Secret" not in shown
