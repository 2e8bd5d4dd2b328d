"""Sorts a Canvas or Moodle download, or a folder for each student, into the course's `submitted` folder.

The whole download is unpacked and looked at first. It is then taken by renaming one folder, so that it is either
refused with nothing changed, or else put in place by this command or the next.
"""

import re
import shutil
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from checker.classroom import files
from checker.classroom.gradebook import records
from checker.classroom.gradebook.course import Course
from checker.classroom.lms import register, roster, senders
from checker.classroom.submission import archives, marking, reading
from checker.classroom.submission.archives import Member
from checker.classroom.submission.assignment import Assignment
from checker.classroom.submission.reading import is_notebook
from checker.diagnosis.wording import count
from checker.errors import UsageError

# What a submission holds, when it is not the name of another lesson.
_OURS, _UNREADABLE, _NO_NOTEBOOK, _UNKNOWN = "ours", "unreadable", "no notebook", "some other notebook"


@dataclass
class Collected:
    new: int = 0
    replaced: int = 0
    unchanged: int = 0
    notes: list[str] = field(default_factory=list)


def collect(course: Course, assignment: Assignment, source: Path, take_older: bool = False) -> Collected:
    """Work that an upload replaces is moved to `results/LESSON/replaced`, never deleted."""
    lesson, collected = assignment.name, Collected()
    if source.resolve() in course.root.parents:
        raise UsageError(f"{source} holds the course itself. Name the download, or a folder with nothing else.")
    if source.resolve() in (course.root, course.root / course.directory.submitted_directory):
        return collected
    if is_notebook(source.name) and source.is_file():
        raise UsageError(f"{source.name} is one notebook. Put it in {course.folder('submitted', lesson, 'STUDENT')}.")
    finish(course, lesson)
    staging, known = _staging(course, lesson), register.load(course, lesson)
    try:
        with archives.opened(source) as members:
            everyone, strays = senders.identify(course, lesson, members)
            _require_senders(source, everyone, strays)
            collected.notes += [f"{stray.path} belongs to no student, and was left out" for stray in strays]
            collected.notes += roster.name_senders(course, lesson, everyone, known)
            folders = {sender.key: staging / "work" / known[sender.key].student for sender in everyone}
            for sender in everyone:
                collected.notes += _unpack(_latest_files(sender, lesson), folders[sender.key])
        _require_lessons_work(assignment, source, list(folders.values()))
        for sender in everyone:
            if not _is_taken(course, assignment, sender, known[sender.key], folders[sender.key], take_older, collected):
                shutil.rmtree(folders[sender.key])
        register.save(staging / register.FILE, known)
        files.move(staging, _taken(course, lesson))
    finally:
        shutil.rmtree(staging, ignore_errors=True)
    finish(course, lesson)
    return collected


def _staging(course: Course, lesson: str) -> Path:
    return course.results(lesson) / ".incoming"


def _taken(course: Course, lesson: str) -> Path:
    return course.results(lesson) / ".taken"


def is_unfinished(course: Course, lesson: str) -> bool:
    return _taken(course, lesson).exists()


def finish(course: Course, lesson: str) -> None:
    """Puts a download that has been taken in its place. It can be stopped anywhere, and run again."""
    shutil.rmtree(_staging(course, lesson), ignore_errors=True)
    taken = _taken(course, lesson)
    if (taken / register.FILE).exists():
        files.write(register.file(course, lesson), (taken / register.FILE).read_bytes())
    for work in sorted(taken.glob("work/*")):
        if (folder := course.folder("submitted", lesson, work.name)).exists():
            files.move(folder, files.next_numbered(course.replaced(lesson, work.name)))
        files.move(work, folder)
    shutil.rmtree(taken, ignore_errors=True)


def _require_senders(source: Path, everyone: list[senders.Sender], strays: list[Member]) -> None:
    if everyone:
        return
    if inner := next((stray for stray in strays if archives.is_zip(stray.path.name)), None):
        advice = "Name that zip itself" if source.is_dir() else "Unpack it once, and name the inner zip"
        raise UsageError(f"{source} holds another zip, {inner.path}, and no submission. {advice}.")
    raise UsageError(f"{source} holds no submission: no Canvas or Moodle file names, and no student's folder.")


def _holding(assignment: Assignment, folder: Path) -> str:
    with reading.contents(folder) as found:
        if any(marking.is_lessons(assignment, notebook) for notebook in found.notebooks):
            return _OURS
        if not found.notebooks:
            return _UNREADABLE if found.problems else _NO_NOTEBOOK
        named = found.notebooks[0].about.get("lesson")
        return f"lesson {named}" if named and named != assignment.name else _UNKNOWN


def _require_lessons_work(assignment: Assignment, source: Path, folders: list[Path]) -> None:
    """A few students hand in the wrong file. When most have, it is the wrong download."""
    held = Counter(_holding(assignment, folder) for folder in folders)
    others = Counter({what: held[what] for what in held if what not in (_OURS, _UNREADABLE, _NO_NOTEBOOK)})
    if others.total() > held[_OURS] or held[_NO_NOTEBOOK] == len(folders):
        what, senders_of_it = (others or held).most_common(1)[0]
        raise UsageError(
            f"{source.name} is not {assignment.name}'s download, so nothing was changed: of its "
            f"{count(len(folders), 'submission')}, {senders_of_it} hold{'s' * (senders_of_it == 1)} {what}."
        )


def _is_taken(
    course: Course,
    assignment: Assignment,
    sender: senders.Sender,
    known: register.Known,
    staged: Path,
    take_older: bool,
    collected: Collected,
) -> bool:
    """Decides on one sender's work, and notes the decision in `known` and `collected`."""
    folder, latest = course.folder("submitted", assignment.name, known.student), max(sender.uploads, key=_number)
    digest, is_held = records.digest_of(staged), bool(archives.files_in(folder))
    is_same = is_held and digest == records.digest_of(folder)
    # Only Canvas numbers its uploads. Elsewhere, work is older if it has been replaced before.
    earlier = map(records.digest_of, course.replaced(assignment.name, known.student).glob("*"))
    is_older = is_held and not is_same and (latest.number < known.upload if latest.number else digest in earlier)
    # Another lesson's upload may have a higher number, but it cannot be the newer version of this one.
    is_mending = is_older and _holding(assignment, staged) == _OURS and _holds_another(assignment, folder)
    if is_older and not (take_older or is_mending):
        collected.notes.append(f"{known.student}: older than the work already here, and left out; --force takes it")
        return False
    if not is_same or latest.number >= known.upload:
        known.upload, known.is_late = latest.number, latest.is_late
    collected.unchanged += is_same
    collected.replaced += is_held and not is_same
    collected.new += not is_held
    return not is_same


def _holds_another(assignment: Assignment, folder: Path) -> bool:
    return _holding(assignment, folder) not in (_OURS, _UNREADABLE, _NO_NOTEBOOK)


def _number(upload: senders.Upload) -> int:
    return upload.number


def _latest_files(sender: senders.Sender, lesson: str) -> dict[str, Member]:
    latest: dict[str, tuple[str, Member]] = {}
    names = {upload.name for upload in sender.uploads}
    for number, name, member, _ in sorted(sender.uploads, key=_number):
        # Canvas numbers a file that is uploaded again, as in lesson-2.ipynb, but part-1 and part-2 are two notebooks.
        first_name = re.sub(r"-\d+(?=\.\w+$)", "", name)
        if number and (first_name in names or not is_notebook(name)):
            name = first_name
        while not number and name.casefold() in latest:
            name = f"_{name}"
        latest[name.casefold()] = name, member
    chosen = dict(latest.values())
    # With the lesson's own name, nbgrader's commands find it too. What lay beside it moves with it.
    if len(notebooks := [name for name in chosen if is_notebook(name)]) == 1:
        notebook, prefix = chosen.pop(notebooks[0]), f"{PurePosixPath(notebooks[0]).parent}/"
        for name in [name for name in chosen if name.startswith(prefix) and name.removeprefix(prefix) not in chosen]:
            chosen[name.removeprefix(prefix)] = chosen.pop(name)
        chosen[f"{lesson}.ipynb"] = notebook
    return chosen


def _unpack(members: dict[str, Member], folder: Path) -> Iterator[str]:
    """Yields what went wrong."""
    for name, member in members.items():
        try:
            files.write(folder / name, member.read())
        except (UsageError, OSError) as error:
            # An empty file in its place makes the submission unreadable rather than missing.
            files.write(folder / files.plain_name(name), b"")
            yield str(error)
