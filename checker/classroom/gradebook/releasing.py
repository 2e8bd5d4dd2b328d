"""Makes a lesson's release and keeps the gradebook's cells in step with it, also after work has been graded."""

import io
import json
import logging
import re
import shutil
from collections.abc import Collection, Iterator, Mapping
from typing import Any

from nbgrader.api import MissingEntry
from nbgrader.converters import GenerateAssignment
from nbgrader.converters.base import BaseConverter, NbGraderException
from nbgrader.coursedir import CourseDirectory
from nbgrader.preprocessors import SaveCells

from checker.classroom import files
from checker.classroom.assignments.folder import Tree, write_tree
from checker.classroom.gradebook import basis, records
from checker.classroom.gradebook.course import Course
from checker.course import catalogue, sealing
from checker.course.catalogue import METADATA_KEY
from checker.errors import UsageError

_STAGING = ".releasing"
_KINDS = ("grade", "solution", "task", "source")


class _Generator(GenerateAssignment):  # type: ignore[misc]
    init_notebooks = BaseConverter.init_notebooks  # The course's plug-in keeps assignments from nbgrader's own.


def release(course: Course, lesson: str, handout: Tree | None = None) -> bool:
    """Whether the release has changed. nbgrader deletes the old one before it starts, so it works elsewhere.

    With a `handout`, students get those files in place of the notebook.
    """
    log = logging.Logger(__name__, logging.ERROR)
    log.addHandler(logging.StreamHandler(errors := io.StringIO()))
    staging = course.results(lesson) / _STAGING
    directory = CourseDirectory(config=course.config, assignment_id=lesson, log=log)
    directory.release_directory = staging.relative_to(course.root).as_posix()
    generator = _Generator(coursedir=directory, config=course.config, force=True, log=log)
    made, folder = (
        course.root / directory.format_path(directory.release_directory, ".", lesson),
        course.folder("release", lesson),
    )
    try:
        shutil.rmtree(staging, ignore_errors=True)
        generator.start()
        if handout:
            files.remove(made)
            write_tree(handout, made)
        if records.digest_of(made) == records.digest_of(folder):
            return False
        if folder.exists():
            files.move(folder, staging / ".old")
        files.move(made, folder)
        return True
    except NbGraderException as error:
        causes = re.findall(r"^[\w.]*(?:Error|Exception): (.*)", errors.getvalue(), re.MULTILINE)
        raise UsageError(
            f"{lesson} could not be released, and is as it was: {causes[-1] if causes else error}"
        ) from None
    finally:
        shutil.rmtree(staging, ignore_errors=True)


def seal_for(course: Course, name: str, source: Any) -> str:
    """What the release must carry for students to check their answers: nothing, if the lesson is one of ours."""
    try:
        lesson = basis.installed_lesson(course, name)
    except UsageError:
        # With the lesson out of reach, a release keeps what it carries, rather than stop working for students.
        earlier = _sealed_release(course, name)
        return earlier.contents if earlier else ""
    return "" if lesson.folder == catalogue.BUILT_IN else sealing.seal(lesson, source)


def _sealed_release(course: Course, name: str) -> sealing.Sealed | None:
    release = course.notebook("release", name)
    cells = json.loads(release.read_bytes())["cells"] if release.is_file() else []
    return sealing.find_in(["".join(cell["source"]) for cell in cells])


def privacy(course: Course, name: str) -> Iterator[str]:
    """For a lesson of the instructor's own: what students need, and anything that its release gives away."""
    lesson = next((one for one in catalogue.lessons() if one.name == name and one.folder != catalogue.BUILT_IN), None)
    if not lesson:
        return
    if not _sealed_release(course, name):
        cause = "its set-up cell has been changed"
        try:
            sealing.seal(lesson, json.loads(course.notebook("source", name).read_bytes()))
        except UsageError as error:
            cause = str(error)
        yield f"students need your lessons' folder, with its solutions, since the release cannot carry it: {cause}"
        return
    leaks = list(sealing.leaks(lesson, json.loads(course.notebook("release", name).read_bytes())))
    yield from leaks or ["students need only the notebook, which holds no solution and no hidden case"]


class SaveCellsAroundGrades(SaveCells):  # type: ignore[misc]
    """nbgrader refuses to add or remove a cell once there are submissions. We refuse only to lose a person's work."""

    def preprocess(self, nb: Any, resources: Any) -> Any:
        self._is_lesson = METADATA_KEY in nb.metadata
        return super().preprocess(nb, resources)

    def _create_notebook(self, nb: Any) -> None:
        try:
            notebook = self.gradebook.find_notebook(self.notebook_id, self.assignment_id)
        except MissingEntry:
            notebook = None
        if self._is_lesson and notebook and notebook.submissions:
            wanted = {kind: getattr(self, f"new_{kind}_cells") for kind in _KINDS}
            _remove_others(self.gradebook, notebook, wanted)
            for kind, cells in wanted.items():
                for name, details in cells.items():
                    save = getattr(self.gradebook, f"update_or_create_{kind}_cell")
                    save(name, self.notebook_id, self.assignment_id, **details)
        super()._create_notebook(nb)


def _remove_others(book: Any, notebook: Any, wanted: Mapping[str, Collection[str]]) -> None:
    gone = [cell for kind in _KINDS for cell in getattr(notebook, f"{kind}_cells") if cell.name not in wanted[kind]]
    rows = [row for cell in gone for row in (*getattr(cell, "grades", ()), *getattr(cell, "comments", ()))]
    for row in rows:
        is_graded = getattr(row, "manual_score", None) is not None or getattr(row, "extra_credit", None)
        if is_graded or getattr(row, "manual_comment", None):
            raise UsageError(
                f"the cell {row.name!r} is gone or has another ID or type, but {row.student.id} has a manual grade or "
                f"a comment on it. Put it back, with 0 points if it is not to count. Earlier versions of the notebook "
                f"are in results/{notebook.name}/sources."
            )
    for doomed in (*rows, *gone):
        book.db.delete(doomed)
    book.db.commit()
