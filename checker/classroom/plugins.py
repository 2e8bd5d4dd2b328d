"""What a course's nbgrader_config.py plugs into nbgrader, so that its own commands suit these lessons.

Every course imports `configure` from here, so neither may be renamed. Other assignments get nbgrader's own ways.
"""

import contextlib
from pathlib import Path
from typing import Any

from nbgrader import preprocessors, utils
from nbgrader.converters import GenerateAssignment
from nbgrader.converters.base import BaseConverter, NbGraderException
from nbgrader.plugins import ExportPlugin

from checker.classroom import autograding, files, tables, updating
from checker.classroom.gradebook import publishing
from checker.classroom.gradebook.course import Course
from checker.classroom.gradebook.releasing import SaveCellsAroundGrades, seal_for
from checker.course import sealing
from checker.course.building import put_back_starter
from checker.course.catalogue import METADATA_KEY
from checker.errors import UsageError

# A check stops its own answer long before this; nbgrader's 30 seconds could cut off several slow cases.
_CELL_SECONDS = 120
_EXPORTED = (
    "assignment duedate timestamp student_id last_name first_name email "
    "raw_score late_submission_penalty score max_score"
).split()


def configure(config: Any, config_file: str) -> None:
    root = Path(config_file).resolve().parent
    config.CourseDirectory.root = str(root)
    # A file of that name beside the notebook would be imported in our place.
    config.CourseDirectory.ignore = [".ipynb_checkpoints", "*.pyc", "__pycache__", "feedback", "checker", "checker.py"]
    config.Execute.timeout = _CELL_SECONDS
    config.ExportApp.plugin_class = QuotedExport
    ours = {preprocessors.ClearSolutions: PutBackStarters, preprocessors.SaveCells: SaveCellsAroundGrades}
    stock = GenerateAssignment.preprocessors.default()
    config.GenerateAssignment.preprocessors = [ours.get(step, step) for step in stock]
    GenerateAssignment.init_notebooks = _init_notebooks_to_release
    autograding.install(config)


def _init_notebooks_to_release(converter: Any) -> None:
    """nbgrader would release the notebook that only stands for an assignment, so we release those ourselves."""
    BaseConverter.init_notebooks(converter)
    if not converter.config.Autograde.Lessons.get("enabled"):
        return
    course = Course(Path(converter.coursedir.root))
    for name in course.source_assignments():
        source = course.folder("source", name)
        for folder in [folder for folder in converter.assignments if Path(folder).resolve() == source]:
            del converter.assignments[folder]
            try:
                converter.log.info("\n".join(publishing.renew(course, name)))
            except UsageError as error:
                converter.log.error("%s", error)
                raise NbGraderException(str(error)) from None


def _course(configurable: Any) -> Course:
    return Course(Path(configurable.config.CourseDirectory.root))


class PutBackStarters(preprocessors.ClearSolutions):  # type: ignore[misc]
    """Leaves each exercise's buggy starter where nbgrader would leave a stub."""

    def preprocess(self, nb: Any, resources: Any) -> Any:
        if METADATA_KEY in nb.metadata:
            # So that `pitfalls check` shows a student the instructor's points.
            checks = (cell.metadata.nbgrader for cell in nb.cells if utils.is_grade(cell))
            nb.metadata[METADATA_KEY]["points"] = {check.grade_id: check.points for check in checks}
            self._seal(nb, resources["nbgrader"]["notebook"])
        return super().preprocess(nb, resources)

    def _seal(self, nb: Any, lesson: str) -> None:
        setups = [cell for cell in nb.cells if cell.metadata.get(METADATA_KEY, {}).get("role") == "setup"]
        # Such a lesson can still be shared as a folder. `pitfalls course` says so, with the cause.
        with contextlib.suppress(UsageError):
            if setups and (seal := seal_for(_course(self), lesson, nb)):
                setups[0].source = sealing.with_seal(setups[0].source, seal)

    def preprocess_cell(self, cell: Any, resources: Any, cell_index: int) -> Any:
        if "starter" not in cell.metadata.get(METADATA_KEY, {}):
            return super().preprocess_cell(cell, resources, cell_index)
        put_back_starter(cell)
        return cell, resources


class QuotedExport(ExportPlugin):  # type: ignore[misc]
    """`nbgrader export` with its usual columns, quoted. Work that is not `graded` gets no score, not a zero."""

    def export(self, gradebook: Any) -> None:
        course, rows = _course(self), list[list[object]]([list(_EXPORTED)])
        names = [work.name for work in gradebook.assignments if _is_wanted(work.name, self.assignment)]
        final = {name: self._final_scores(course, name) for name in names if name in course.lessons()}
        gradebook.db.expire_all()  # Grading may have changed it.
        students = [student for student in gradebook.students if _is_wanted(student.id, self.student)]
        for lesson in map(gradebook.find_assignment, names):
            submissions = {work.student_id: work for work in lesson.submissions}
            for student in students:
                work = submissions.get(student.id)
                scores = final[lesson.name].get(student.id) if lesson.name in final else _stock_scores(work)
                person = [student.id, student.last_name, student.first_name, student.email]
                about = [lesson.name, lesson.duedate, work and work.timestamp]
                rows.append([*about, *person, *(scores or ("", "", "")), lesson.max_score])
        files.write(Path(self.to or "grades.csv"), tables.as_csv(rows))

    def _final_scores(self, course: Course, lesson: str) -> dict[str, list[float]]:
        """The raw score, the late penalty and what is left."""
        try:
            everyone = (
                updating.read(course, course.assignment(lesson), self.log.warning) if course.submitters(lesson) else []
            )
        except UsageError as error:
            self.log.error("%s has no scores here. %s", lesson, error)
            return {}
        for standing in (one for one in everyone if one.status in ("needs-review", "unreadable")):
            self.log.warning("%s has no score for %s yet: %s", standing.student, lesson, standing.reason)
        graded = ((one.student, one.score or 0.0, one.penalty) for one in everyone if one.status == "graded")
        return {student: [score + penalty, penalty, score] for student, score, penalty in graded}


def _is_wanted(name: str, wanted: list[object]) -> bool:
    return not wanted or name in map(str, wanted)


def _stock_scores(submission: Any) -> list[float] | None:
    grades = (grade for notebook in submission.notebooks for grade in notebook.grades) if submission else ()
    if all(grade.auto_score is None and grade.manual_score is None for grade in grades):
        return None
    penalty = submission.late_submission_penalty or 0.0
    return [submission.score, penalty, max(0.0, submission.score - penalty)]
