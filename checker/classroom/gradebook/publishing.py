"""Puts an assignment's folder into a course, and releases it. It is proved first, so no release gives anything away."""

import json
import re
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from checker.classroom import files
from checker.classroom.assignments import folder, manifest, notebook, verifying
from checker.classroom.assignments.folder import SOLUTION, File, Folder, Tree
from checker.classroom.assignments.verifying import Proof
from checker.classroom.gradebook import records, releasing
from checker.classroom.gradebook.course import Course
from checker.classroom.submission.assignment import Assignment
from checker.diagnosis.wording import count
from checker.errors import UsageError


@dataclass(frozen=True)
class Proved:
    name: str
    folder: Folder
    proof: Proof

    @property
    def files(self) -> Tree:
        """What the course keeps of the folder."""
        solution = {f"{SOLUTION}/{name}": file for name, file in self.folder.solution.items()}
        return self.folder.files | solution | {manifest.FILE: File.read(self.folder.manifest.table.file)}


def prove(root: Path, course_root: Path) -> Proved:
    """It changes nothing, so it can come before a course is made."""
    name = root.resolve().name
    if course_root.resolve().is_relative_to(root.resolve()):
        raise UsageError(f"The course would lie inside {name}, and be released with it. Choose a folder outside it.")
    if re.search(r"[][*?+]|^\.", name):
        raise UsageError(f"nbgrader cannot call an assignment {name!r}. Rename the folder to {files.plain_name(name)}.")
    proof = verifying.prove(found := folder.read(root))
    if proof.solution or proof.leaks:
        raise UsageError("\n".join([f"{name} was not released.", *verifying.report(found, proof)]))
    return Proved(name, found, proof)


def renew(course: Course, name: str) -> Iterator[str]:
    """From the course's own copy, which the instructor may have edited."""
    if _stamp(course, name) == _stored_stamp(course, name):
        yield _summary(course, name, "kept")
    else:
        yield from publish(course, prove(course.assignment_folder(name), course.root))


def publish(course: Course, proved: Proved) -> Iterator[str]:
    name = proved.name
    source, kept = course.notebook("source", name), course.assignment_folder(name)
    if source.parent.exists() and name not in course.source_assignments():
        raise UsageError(f"{course.root} already has a lesson or a notebook called {name}. Rename the folder.")
    with course.locked(name):
        before = source.read_bytes() if source.exists() else None
        files.write(source, json.dumps(notebook.of(proved.folder.manifest), indent=1) + "\n")
        try:
            is_released_anew = releasing.release(course, name, proved.proof.release)
        except UsageError:
            if before:
                files.write(source, before)
            else:
                files.remove(source.parent)
            raise
        earlier = _keep_copy(course, proved) if proved.folder.manifest.table.file.parent.resolve() != kept else None
        is_changed = is_released_anew or _stamp(course, name) != _stored_stamp(course, name)
        records.save_json(_stamp_file(course, name), {"digest": _stamp(course, name)})
    yield _summary(course, name, "added" if not before else "released again" if is_changed else "kept")
    yield from (f"  {problem}" for problem in (*proved.proof.skeleton, *proved.proof.cautions))
    if earlier:
        yield f"  {earlier.relative_to(course.root)} has the old copy"
    if is_changed and course.submitters(name):
        yield f"  work has been handed in: `pitfalls grade {name}` will list any score that this changes"


def _keep_copy(course: Course, proved: Proved) -> Path | None:
    """Returns where a copy that differed has gone."""
    kept, incoming = course.assignment_folder(proved.name), course.results(proved.name) / ".copying"
    shutil.rmtree(incoming, ignore_errors=True)
    folder.write_tree(proved.files, incoming)
    if records.digest_of(incoming) == records.digest_of(kept):
        files.remove(incoming)
        return None
    earlier = files.next_numbered(course.results(proved.name) / "sources") if kept.exists() else None
    if earlier:
        files.move(kept, earlier)
    files.move(incoming, kept)
    return earlier


def _stamp_file(course: Course, name: str) -> Path:
    return course.results(name) / "released.json"


def _stamp(course: Course, name: str) -> str:
    folders = (course.assignment_folder(name), course.folder("source", name), course.folder("release", name))
    return records.digest(list(map(records.digest_of, folders)))


def _stored_stamp(course: Course, name: str) -> str:
    try:
        return str(records.load_json(_stamp_file(course, name))["digest"])
    except (OSError, ValueError, KeyError):
        return ""


def require_released(course: Course, name: str) -> None:
    """Its data and its solution may change at any time, but its cases and points are in the gradebook."""
    stated = manifest.read(course.assignment_folder(name))
    if notebook.of(stated) != json.loads(course.notebook("source", name).read_bytes()):
        raise UsageError(f"{stated.table.file} has changed since its release. Run `pitfalls course {course.root}`.")


def _summary(course: Course, name: str, state: str) -> str:
    assignment = Assignment.load(course.notebook("source", name))
    credit = ", with partial credit" if assignment.partial_credit else ""
    return (
        f"{name}: {state}, {count(len(assignment.answers), 'case')}, {verifying.points(assignment.most_points)}{credit}"
    )
