"""Finds the files that an assignment asks for among whatever a student has handed in."""

import contextlib
import re
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from checker.classroom.assignments.folder import File, Folder, Tree
from checker.classroom.submission import archives
from checker.classroom.submission.archives import Member
from checker.diagnosis.wording import listed
from checker.errors import UsageError

_MOST_NESTING = 3
_MOST_ARCHIVES = 20
_MOST_NAMED = 5
_LARGEST_FILE = 32 << 20
# What Canvas, a browser or a file manager adds to a name that is taken, perhaps more than once.
_REPEAT = r"(-[1-7]|-[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}|[ _+]?\(\d+\)|[ _]copy( \d+)?|[ _]-[ _]copy)"


@dataclass
class HandIn:
    files: Tree = field(default_factory=dict)  # by the names in `submit`
    doubts: list[str] = field(default_factory=list)
    has_named_file: bool = False  # whether any of them was known by its name
    is_damaged: bool = False


class _Copy(NamedTuple):
    """One candidate for a wanted file."""

    member: Member
    file: File
    same_folders: int  # how many of those above it are the wanted file's
    project: tuple[str, ...]  # the folder that would then be the assignment's
    is_handed_out: bool  # It is as the course gave it, under this name or another.


def read(folder: Folder, submitted: Path) -> HandIn:
    found, wanted = HandIn(), folder.manifest.submit
    with contextlib.ExitStack() as stack:
        problems: list[str] = []
        members = _all_members(submitted, stack, problems)
        claims = {member: _claims(member.path, wanted) for member in members}
        copies: dict[str, list[_Copy]] = {}
        for name in wanted:
            candidates = [member for member in members if name in claims[member]]
            found.has_named_file |= bool(candidates)
            if not candidates:
                candidates = _unclaimed(folder, name, [member for member in members if not claims[member]])
                found.doubts.append(_absence(name, candidates, members))
            copies[name] = list(_copies(folder, name, candidates, found))
        for name in wanted:
            others = (copy for other in wanted if other != name for copy in copies[other])
            _choose(folder, name, copies[name], {copy.project for copy in others if not copy.is_handed_out}, found)
        shared = (member for member in members if len(claims[member]) > 1)
        found.doubts += [f"{member.path} could be {' or '.join(claims[member])}" for member in shared]
    # A broken archive may have held a later version.
    found.doubts[:0], found.is_damaged = problems, bool(problems)
    return found


def _all_members(submitted: Path, stack: contextlib.ExitStack, problems: list[str]) -> list[Member]:
    """With those of each archive, as if it were a folder."""
    members = stack.enter_context(archives.opened(submitted))
    waiting, opened = [(member, 1) for member in members if archives.is_archive(member.path.name)], 0
    while waiting:
        archive, depth = waiting.pop(0)
        if depth > _MOST_NESTING or (opened := opened + 1) > _MOST_ARCHIVES:
            problems.append(f"{archive.path} was not opened, as there are too many archives around it")
            break
        try:
            file = submitted / archive.path
            if not file.is_file():
                file = Path(stack.enter_context(tempfile.TemporaryDirectory()), archive.path.name)
                file.write_bytes(archive.read())
            inner = [Member(archive.path / one.path, one.read) for one in stack.enter_context(archives.opened(file))]
        except (UsageError, OSError) as error:
            problems.append(str(error))
            continue
        members += inner
        waiting += [(member, depth + 1) for member in inner if archives.is_archive(member.path.name)]
    return [member for member in members if "CMakeFiles" not in member.path.parts]


def _claims(path: PurePosixPath, wanted: Sequence[str]) -> list[str]:
    """Which of the wanted files this is. Its name decides first, and then the folders above it."""
    ranks = {name: rank for name in wanted if (rank := _likeness(path, PurePosixPath(name)))}
    return [name for name in ranks if ranks[name] == max(ranks.values())]


def _likeness(path: PurePosixPath, wanted: PurePosixPath) -> tuple[int, int, int] | None:
    renamed = rf"{re.escape(wanted.stem)}{_REPEAT}*{re.escape(wanted.suffix)}({_REPEAT}*\.txt)?"
    if not re.fullmatch(renamed, path.name, re.IGNORECASE):
        return None
    above = zip(reversed(path.parent.parts), reversed(wanted.parent.parts), strict=False)
    same_folders = [*(ours.casefold() == theirs.casefold() for ours, theirs in above), False].index(False)
    return len(wanted.name), path.name == wanted.name, same_folders


def _unclaimed(folder: Folder, name: str, others: list[Member]) -> list[Member]:
    """The only file of its kind that the student has named, if there is just one."""
    handed_out = {PurePosixPath(path).name for path in folder.files}
    suffix = PurePosixPath(name).suffix.casefold()
    fitting = [one for one in others if one.path.suffix.casefold() == suffix and one.path.name not in handed_out]
    is_only_one_wanted = sum(other.casefold().endswith(suffix) for other in folder.manifest.submit) == 1
    # With no suffix, as for a Makefile, there is no telling a file's kind.
    return fitting if suffix and len(fitting) == 1 and is_only_one_wanted else []


def _absence(name: str, stand_ins: list[Member], members: list[Member]) -> str:
    if stand_ins:
        return f"{name} is missing, so {stand_ins[0].path} was graded in its place"
    names = [member.path.name for member in members[:_MOST_NAMED]]
    if len(members) > _MOST_NAMED:
        names.append(f"{len(members) - _MOST_NAMED:,} more")
    return f"{name} is missing (the hand-in holds {listed(names) if names else 'nothing'})"


def _choose(folder: Folder, name: str, copies: list[_Copy], worked_in: set[tuple[str, ...]], found: HandIn) -> None:
    """What was handed out is no rival, and nor is a file of that name in another part of the project.

    `worked_in` has the projects in which another wanted file was changed. There, this one may rightly be unchanged,
    and a namesake in some other folder does not take its place.
    """
    changed = [copy for copy in copies if not copy.is_handed_out]
    if not any(project[: len(copy.project)] == copy.project for copy in changed for project in worked_in):
        changed[:0] = [copy for copy in copies if copy.is_handed_out and copy.project in worked_in][:1]
    versions: dict[str, _Copy] = {}
    for copy in changed or copies[:1]:
        versions.setdefault(copy.file.digest, copy)
    if not versions:
        return
    chosen, *others = versions.values()
    path, content = chosen.member.path, chosen.file.content
    found.files[name] = File(content, name in folder.skeleton and folder.skeleton[name].is_executable)
    if not content.strip():
        found.doubts.append(f"{path} is empty")
    rivals = (other.member.path for other in others if other.same_folders == chosen.same_folders)
    found.doubts += [f"{path} was graded as {name}, but {rival} differs from it" for rival in rivals]


def _copies(folder: Folder, name: str, members: list[Member], found: HandIn) -> Iterator[_Copy]:
    """The likeliest first."""
    wanted = PurePosixPath(name)
    namesakes = (file for path, file in folder.released.items() if _likeness(PurePosixPath(path), wanted))
    handed_out = {file.digest for file in namesakes}

    def rank(member: Member) -> tuple[int, int, bool]:
        _, is_exact, same_folders = _likeness(member.path, wanted) or (0, 0, 0)
        return -same_folders, len(member.path.parts), not is_exact

    for member in sorted(members, key=rank)[: _MOST_NAMED * 4]:
        try:
            if len(content := member.read()) > _LARGEST_FILE:
                raise UsageError(f"{member.path} is larger than {_LARGEST_FILE >> 20} MiB")
        except (UsageError, OSError) as error:
            found.doubts.append(str(error))
            continue
        file, same_folders = File(content), -rank(member)[0]
        yield _Copy(member, file, same_folders, member.path.parts[: -1 - same_folders], file.digest in handed_out)
