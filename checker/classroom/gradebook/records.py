"""What the grader remembers about each submission, beside nbgrader's gradebook: `results/LESSON/students`."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from typing import Any

from checker.classroom import files, formats
from checker.classroom.submission.archives import files_in
from checker.classroom.submission.outcomes import Marked, Outcome


@dataclass(frozen=True)
class ManualGradeBasis:
    """What the instructor had in front of them on giving a manual grade. Empty digests stand for "unknown"."""

    submission: str = ""
    work: str = ""
    points: float = 0
    auto: float | None = None
    given: str = ""  # the manual grade and extra credit themselves


@dataclass(frozen=True)
class Record:
    """A record that 0.1.0 wrote has none of the fields with a default."""

    submission: str  # a digest of the submitted files
    marked: Marked
    answers: dict[str, str]  # the student's text for each graded cell that was attempted
    basis: dict[str, str] = field(default_factory=dict)  # digests of all else that the verdicts follow from
    limits: dict[str, int] = field(default_factory=dict)
    points: dict[str, float] = field(default_factory=dict)
    work: dict[str, str] = field(default_factory=dict)  # a digest of the student's work on each graded cell
    by_hand: dict[str, ManualGradeBasis] = field(default_factory=dict)  # what each manual grade was given for
    is_flagged: bool = False
    is_flagged_by_hand: bool = False
    is_entered: bool = True  # False from just before the gradebook is changed until just after

    @property
    def stamp(self) -> str:
        """Also written into Formgrader's copy of the notebook, to show that it holds these verdicts."""
        return digest([self.submission, self.basis, asdict(self.marked)])


def digest(content: object) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()


def digest_of(folder: Path, chosen: Iterable[Path] | None = None) -> str:
    """Of the names and contents of the folder's files, or of those `chosen`."""
    whole = hashlib.sha256()
    for file in files_in(folder) if chosen is None else chosen:
        whole.update(file.relative_to(folder).as_posix().encode(errors="replace"))
        try:
            with file.open("rb") as stream:
                whole.update(hashlib.file_digest(stream, "sha256").digest())
        except OSError:
            whole.update(b"unreadable")
    return whole.hexdigest()


def save_json(file: Path, content: dict[str, Any]) -> None:
    files.write(file, json.dumps({"format": formats.COURSE_FORMAT, **content}, indent=1) + "\n")


def load_json(file: Path) -> dict[str, Any]:
    content: dict[str, Any] = json.loads(file.read_bytes())
    formats.require_known(file, content.pop("format"))
    return content


def save(file: Path, record: Record) -> None:
    save_json(file, asdict(record))


def load(file: Path) -> Record | None:
    """None if it is absent or damaged: grading again makes it anew."""
    try:
        stored = load_json(file)
        content = {part.name: stored[part.name] for part in fields(Record) if part.name in stored}
        marked = content["marked"]
        outcomes = {name: Outcome(**outcome) for name, outcome in marked["outcomes"].items()}
        content["marked"] = Marked(**{**marked, "outcomes": outcomes, "doubts": tuple(marked["doubts"])})
        content["by_hand"] = {name: ManualGradeBasis(**subject) for name, subject in content.get("by_hand", {}).items()}
        return Record(**content)
    except (OSError, ValueError, KeyError, TypeError, AttributeError):
        return None
