"""Makes `nbgrader autograde` and Formgrader's Autograde button grade a lesson as `pitfalls grade` does.

nbgrader's own steps cannot be part of that. Before any plug-in runs, it refuses a submission that is not one whole
notebook with the lesson's name, and on any failure it deletes the copy that Formgrader shows. It has no setting for
either, so we wrap the method in which it finds its work.
"""

import copy
import fnmatch
import glob
import shutil
import tempfile
from pathlib import Path
from typing import Any

import nbformat
from nbgrader import preprocessors, utils
from nbgrader.converters import Autograde
from nbgrader.converters.base import BaseConverter, NbGraderException

from checker.classroom import files, updating
from checker.classroom.gradebook import grading, records
from checker.classroom.gradebook.course import Course
from checker.classroom.submission.assignment import Assignment
from checker.errors import UsageError

# Formgrader would run a script in any other kind of output.
_HARMLESS = ("text/plain", "image/png", "image/jpeg")


def install(config: Any) -> None:
    config.Autograde.Lessons.enabled = True  # One server may also have courses that are not ours.
    Autograde.init_notebooks = _init_notebooks


def _init_notebooks(converter: Any) -> None:
    """Grades the lessons, and leaves nbgrader the other assignments."""
    if not converter.config.Autograde.Lessons.get("enabled"):
        BaseConverter.init_notebooks(converter)
        return
    wanted = converter.coursedir
    try:
        course = Course(Path(wanted.root))
        lessons = fnmatch.filter(course.lessons(), wanted.assignment_id)
        for lesson in lessons:
            _grade(converter, course, course.assignment(lesson))
    except UsageError as error:
        converter.log.error("%s", error)
        raise NbGraderException(str(error)) from None
    ours = {course.folder("submitted", lesson, student) for lesson in lessons for student in course.submitters(lesson)}
    folders = glob.glob(wanted.format_path(wanted.submitted_directory, wanted.student_id, wanted.assignment_id))
    if not folders or any(Path(folder).resolve() not in ours for folder in folders):
        BaseConverter.init_notebooks(converter)
    others = converter.assignments.items()
    converter.assignments = {folder: found for folder, found in others if Path(folder).resolve() not in ours}


def _grade(converter: Any, course: Course, assignment: Assignment) -> None:
    chosen = fnmatch.filter(course.submitters(assignment.name), converter.coursedir.student_id)
    students = set(chosen) - set(converter.coursedir.student_id_exclude.split(","))
    if not converter.force:
        students &= set(grading.due(course, assignment))
    if not students:
        converter.log.info("Nothing to grade in %s. --force grades again.", assignment.name)
        return
    converter.run_pre_convert_hook()
    updating.update(course, assignment, converter.log.info, updating.Request(force=converter.force, only=students))
    for student in sorted(students & set(course.submitters(assignment.name))):
        record = records.load(course.record(assignment.name, student))
        if record and record.marked.unreadable:
            converter.log.warning("%s's work is unreadable: %s", student, record.marked.unreadable)
        else:
            _run_own_code(converter, course, assignment, student)
    converter.run_post_convert_hook()


def _run_own_code(converter: Any, course: Course, assignment: Assignment, student: str) -> None:
    """The code cells that the instructor added are nbgrader's business: it runs them, and scores the tests."""
    lesson, file = assignment.name, course.notebook("autograded", assignment.name, student)
    graded = nbformat.read(file, nbformat.NO_CONVERT)
    if not any(_is_own_code(assignment, cell) for cell in graded.cells):
        return
    ran = _execute(converter, copy.deepcopy(graded), course, lesson, student)
    with course.gradebook() as book:
        for cell, result in zip(graded.cells, ran.cells, strict=True):
            if not _is_own_code(assignment, cell):
                continue
            if cell.metadata.nbgrader.grade_id in assignment.own_tests:
                grade = book.find_grade(cell.metadata.nbgrader.grade_id, lesson, lesson, student)
                grade.auto_score, _ = utils.determine_grade(result, converter.log)
                grade.needs_manual_grade &= grade.manual_score is not None
            cell.outputs = result.outputs
            for output in (output for output in cell.outputs if "data" in output):
                output.data = {kind: data for kind, data in output.data.items() if kind in _HARMLESS}
        book.db.commit()
    files.write(file, nbformat.writes(graded))


def _execute(converter: Any, notebook: Any, course: Course, lesson: str, student: str) -> Any:
    """Beside the student's files, with those that were handed out laid over them."""
    ignored = [*converter.coursedir.ignore, "*.ipynb"]
    students_own = converter.exclude_overwriting.get(lesson, [])
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        for source, skipped in (
            (course.folder("submitted", lesson, student), ignored),
            (course.folder("source", lesson), [*ignored, *students_own]),
        ):
            shutil.copytree(source, folder, ignore=shutil.ignore_patterns(*skipped), dirs_exist_ok=True)
        resources = {"metadata": {"path": folder}}
        with utils.setenv(PITFALLS_BACKEND="emulator", NBGRADER_EXECUTION="autograde"):
            ran, _ = preprocessors.Execute(parent=converter).preprocess(notebook, resources)
    return preprocessors.LimitOutput(parent=converter).preprocess(ran, resources)[0]


def _is_own_code(assignment: Assignment, cell: Any) -> bool:
    name = cell.metadata.get("nbgrader", {}).get("grade_id")
    is_own = any(slot.id == name and not slot.role for slot in assignment.slots)
    return bool(is_own and cell.cell_type == "code" and (utils.is_grade(cell) or utils.is_solution(cell)))
