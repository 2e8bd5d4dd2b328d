"""Gives each of one sender's files its name in the submission, and writes them out."""

import errno
from collections import Counter
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from checker.classroom import files
from checker.classroom.lms import canvas
from checker.classroom.lms.senders import Sender
from checker.classroom.submission.archives import Member
from checker.classroom.submission.assignment import Assignment
from checker.classroom.submission.reading import is_notebook
from checker.errors import UsageError

# These come from a file's name. Any other, such as a full disk, is not the submission's fault.
_BAD_NAME = (errno.ENAMETOOLONG, errno.ENOTDIR, errno.EISDIR, errno.EEXIST, errno.EINVAL, errno.EILSEQ, errno.ENOENT)


def unpack(sender: Sender, assignment: Assignment, folder: Path) -> Iterator[str]:
    """Yields what the instructor should know."""
    chosen = _named(sender)
    taken = set(chosen.values())
    for upload in sender.uploads:
        if upload.member not in taken:
            yield f"{upload.member.path} is from an earlier attempt, and was left out"
    # An assignment knows which files it wants, and finds them under any of their names.
    if assignment.is_lesson:
        copies = _unnumbered_copies(chosen) if sender.latest.number else {}
        chosen = _with_lessons_name(chosen | copies, assignment.name)
    for name, member in chosen.items():
        if problem := _write(member, folder / name):
            # An empty file in its place makes the submission unreadable rather than missing.
            files.write(folder / files.plain_name(name), b"")
            yield problem


def _write(member: Member, file: Path) -> str:
    try:
        content = member.read()
    except (UsageError, OSError) as error:
        return str(error)
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content)
    except OSError as error:
        if error.errno not in _BAD_NAME:
            raise files.unwritable(file, error) from None
        return f"{member.path} cannot be unpacked ({error.strerror})"
    return ""


def _named(sender: Sender) -> dict[str, Member]:
    """Canvas sends only the latest attempt, but one download may have been unpacked over another."""
    uploads = sorted(sender.uploads, key=lambda upload: upload.number)
    latest = {upload.name: upload for upload in uploads}
    named: dict[str, Member] = {}
    taken: set[str] = set()
    for upload in uploads:
        if upload.number and (upload.is_late != sender.latest.is_late or upload is not latest[upload.name]):
            continue
        name = upload.name
        while name.casefold() in taken:  # macOS and Windows would take the two for one.
            name = f"_{name}"
        named[name] = upload.member
        taken.add(name.casefold())
    return named


def _unnumbered_copies(named: dict[str, Member]) -> dict[str, Member]:
    """`helper-1.py` may be the student's name or Canvas's, so it is also `helper.py` if no other file could be."""
    originals = {name: canvas.unnumbered(name) for name in named if not is_notebook(name)}
    uses = Counter(name.casefold() for name in (*named, *originals.values()))
    return {original: named[name] for name, original in originals.items() if uses[original.casefold()] == 1}


def _with_lessons_name(named: dict[str, Member], lesson: str) -> dict[str, Member]:
    """With that name, nbgrader's commands find the notebook too. What lay beside it moves with it."""
    notebooks = list(filter(is_notebook, named))
    if len(notebooks) != 1:
        return named
    moved, prefix = {f"{lesson}.ipynb": named[notebooks[0]]}, f"{PurePosixPath(notebooks[0]).parent}/"
    for name, member in named.items():
        if name != notebooks[0]:
            moved[name if name.removeprefix(prefix) in named else name.removeprefix(prefix)] = member
    return moved
