"""Sorts a Canvas or Moodle download, or a folder for each student, into the course's `submitted` folder."""

import contextlib
import shutil
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from checker.classroom.gradebook import records
from checker.classroom.gradebook.course import Course
from checker.classroom.lms import history, register, roster, senders, staging, undoing, unpacking
from checker.classroom.lms.history import Download, Work
from checker.classroom.submission import archives
from checker.classroom.submission.archives import Member
from checker.classroom.submission.assignment import Assignment
from checker.classroom.submission.runner import OURS, UNREADABLE, Runner
from checker.diagnosis.wording import count
from checker.errors import UsageError


@dataclass
class Collected:
    new: int = 0
    replaced: int = 0
    unchanged: int = 0
    notes: list[str] = field(default_factory=list)


def collect(course: Course, assignment: Assignment, source: Path, force: bool = False) -> Collected:
    """Work that an upload replaces is moved to `results/LESSON/replaced`, never deleted."""
    lesson, runner, collected = assignment.name, course.runner(assignment), Collected()
    if source.resolve() in (course.root, course.root / course.directory.submitted_directory):
        return collected
    with staging.transaction(course, lesson) as stage:
        held = _held(course, lesson, stage.known)
        if held and not history.file(course, lesson).exists():  # An earlier release took it.
            stage.history.append(Download("an earlier download", held))
        with _opened(course, assignment, source) as (everyone, strays):
            collected.notes += [f"{stray.path} belongs to no student, and was left out" for stray in strays]
            collected.notes += roster.name_senders(course, lesson, everyone, stage.known)
            folders = {sender.key: stage.work(stage.known[sender.key].student) for sender in everyone}
            download = _unpack(source, everyone, assignment, folders, collected.notes)
        _require_right_download(runner, source, list(folders.values()))
        _take(course, runner, stage, download, held, force, collected)
        wrong, is_certain = history.mistakes(stage.history, download) if force else ([], False)
        is_repeat = any(one.contents == download.contents for one in stage.history)
        if collected.new or collected.replaced or not is_repeat:
            stage.history.append(download)
        if is_certain:
            for name in dict.fromkeys(one.name for one in wrong):
                collected.notes.append(f"--force undoes {name}. If that was no mistake, grade it again.")
            collected.notes += undoing.undo(course, lesson, stage, wrong)
        else:
            undoing.put_in_doubt(stage, wrong, download)
    return collected


def undo(course: Course, assignment: Assignment, source: Path) -> list[str]:
    """Returns what has become of each student."""
    lesson = assignment.name
    with staging.transaction(course, lesson) as stage:
        with _opened(course, assignment, source) as (everyone, _):
            folders = {sender.key: stage.folder / "undone" / str(number) for number, sender in enumerate(everyone)}
            contents = _unpack(source, everyone, assignment, folders, []).contents
        if not (wrong := [one for one in stage.history if one.contents == contents]):
            raise UsageError(
                f"{lesson} has no record of taking {source.name}, so nothing was changed. To withdraw a submission, "
                f"delete {course.folder('submitted', lesson, 'STUDENT')}."
            )
        return list(undoing.undo(course, lesson, stage, wrong))


@contextlib.contextmanager
def _opened(
    course: Course, assignment: Assignment, source: Path
) -> Iterator[tuple[list[senders.Sender], list[Member]]]:
    if source.resolve() in course.root.parents:
        raise UsageError(f"{source} holds the course itself. Name the download, or a folder with nothing else.")
    if source.is_file() and senders.is_work(assignment, source.name):
        kind, place = (
            "notebook" if assignment.is_lesson else "file",
            course.folder("submitted", assignment.name, "STUDENT"),
        )
        raise UsageError(f"{source.name} is one {kind}. Put it in {place}.")
    with archives.opened(source, has_utf8_names=True) as members:
        everyone, strays = senders.identify(course, assignment, members)
        _require_senders(source, everyone, strays)
        yield everyone, strays


def _unpack(
    source: Path, everyone: list[senders.Sender], assignment: Assignment, folders: dict[str, Path], notes: list[str]
) -> Download:
    work = {}
    for sender in everyone:
        notes += unpacking.unpack(sender, assignment, folders[sender.key])
        digest = records.digest_of(folders[sender.key])
        work[sender.key] = Work(digest, sender.name, sender.latest.number, sender.latest.is_late)
    return Download(source.name, work)


def _held(course: Course, lesson: str, known: register.Register) -> dict[str, Work]:
    """The work that the course has from each sender."""
    held = {}
    for key, sender in known.items():
        if archives.files_in(folder := course.folder("submitted", lesson, sender.student)):
            held[key] = Work(records.digest_of(folder), sender.name, sender.upload, sender.is_late)
    return held


def _require_senders(source: Path, everyone: list[senders.Sender], strays: list[Member]) -> None:
    if everyone:
        return
    if inner := next((stray for stray in strays if archives.is_zip(stray.path.name)), None):
        advice = "Name that zip itself" if source.is_dir() else "Unpack it once, and name the inner zip"
        raise UsageError(f"{source} holds another zip, {inner.path}, and no submission. {advice}.")
    raise UsageError(f"{source} holds no submission: no Canvas or Moodle file names, and no student's folder.")


def _require_right_download(runner: Runner, source: Path, folders: list[Path]) -> None:
    """A few students hand in the wrong file. When most have, it is the wrong download."""
    held = Counter(map(runner.classify, folders))
    others = Counter({content: held[content] for content in held if content.is_other_work})
    if others.total() > held[OURS] or not (held[OURS] or held[UNREADABLE]):
        content, senders_of_it = (others or held).most_common(1)[0]
        raise UsageError(
            f"{source.name} is not {runner.assignment.name}'s download, so nothing was changed: of its "
            f"{count(len(folders), 'submission')}, {senders_of_it} {'holds' if senders_of_it == 1 else 'hold'} "
            f"{content.description}."
        )


def _take(
    course: Course,
    runner: Runner,
    stage: staging.Stage,
    download: Download,
    held: dict[str, Work],
    force: bool,
    collected: Collected,
) -> None:
    """Decides on each sender's work. Only what is to replace the course's stays on the stage."""
    with course.gradebook() as book:
        enrolled = {student.id for student in book.students}
    for key, work in download.work.items():
        sender = stage.known[key]
        folder = course.folder("submitted", runner.assignment.name, sender.student)
        digest = records.digest_of(folder) if archives.files_in(folder) else ""
        before = held.get(key) or Work(digest, sender.name, is_enrolled=sender.student in enrolled)
        staged, is_same = stage.work(sender.student), work.digest == digest
        if digest and not (is_same or force) and _is_older(course, runner, sender, work, staged):
            collected.notes.append(
                f"{sender.student}: older than the work already here, and left out; --force takes it"
            )
            shutil.rmtree(staged)
            continue
        download.before[key], sender.doubt = before, ""
        if not is_same or work.upload >= sender.upload:
            sender.upload, sender.is_late = work.upload, work.is_late
        if is_same:
            collected.unchanged += 1
            shutil.rmtree(staged)
        elif digest:
            collected.replaced += 1
        else:
            collected.new += 1


def _is_older(course: Course, runner: Runner, sender: register.SenderRecord, work: Work, staged: Path) -> bool:
    # Only Canvas numbers its uploads. Elsewhere, work is older if it has been replaced before.
    lesson = runner.assignment.name
    earlier = map(records.digest_of, course.replaced(lesson, sender.student).glob("*"))
    if not (work.upload < sender.upload if work.upload else work.digest in earlier):
        return False
    # Another lesson's upload may have a higher number, but it cannot be the newer version of this one.
    present = runner.classify(course.folder("submitted", lesson, sender.student))
    return not present.is_other_work or runner.classify(staged) != OURS
