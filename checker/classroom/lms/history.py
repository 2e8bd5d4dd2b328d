"""The downloads that a lesson has taken, and what each replaced: `results/LESSON/downloads.json`."""

from collections.abc import Collection, Iterator
from dataclasses import asdict, dataclass, field
from pathlib import Path

from checker.classroom.gradebook import records
from checker.classroom.gradebook.course import Course
from checker.errors import UsageError

FILE = "downloads.json"


@dataclass(frozen=True)
class Work:
    """One version of a sender's submission."""

    digest: str  # of its files, or "" for no work at all
    name: str  # the sender's
    upload: int = 0
    is_late: bool = False
    is_enrolled: bool = True  # whether the gradebook had the student


@dataclass(eq=False)
class Download:
    name: str
    work: dict[str, Work]  # by each sender's key
    before: dict[str, Work] = field(default_factory=dict)  # what the course held, for those whose work was taken

    @property
    def size(self) -> int:
        return len(self.work)

    @property
    def is_late(self) -> bool:
        return all(work.is_late for work in self.work.values())

    @property
    def contents(self) -> set[tuple[str, str]]:
        return {(key, work.digest) for key, work in self.work.items()}

    def is_same_class(self, other: "Download") -> bool:
        """As two downloads of one assignment are, though some students resubmitted in between."""
        return bool(self.contents & other.contents) and len(self.work.keys() & other.work.keys()) > other.size / 2


History = list[Download]  # oldest first


def file(course: Course, lesson: str) -> Path:
    return course.results(lesson) / FILE


def load(course: Course, lesson: str) -> History:
    def by_sender(stored: dict[str, dict[str, object]]) -> dict[str, Work]:
        return {key: Work(**work) for key, work in stored.items()}  # type: ignore[arg-type]

    path = file(course, lesson)
    try:
        downloads = records.load_json(path)["downloads"] if path.exists() else []
        return [Download(one["name"], by_sender(one["work"]), by_sender(one["before"])) for one in downloads]
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise UsageError(f"{path} is damaged ({error!r}). Put it back from a copy, or delete it.") from None


def save(path: Path, history: History) -> None:
    records.save_json(path, {"downloads": list(map(asdict, history))})


def mistakes(history: History, right: Download) -> tuple[list[Download], bool]:
    """The downloads that `--force` with the `right` one takes for mistakes, and whether that is beyond doubt.

    Late work is no mistake, and corrects none. Moodle does not mark it, so it is also known by being small.
    """
    first = next((place for place, one in enumerate(history) if one.is_same_class(right)), None)
    if right.is_late or any(right.size <= max(1, one.size * 2 / 3) for one in history[:first]):
        return [], False
    others = [one for one in history[first:] if not (one.is_late or one.is_same_class(right))]
    largest = max((one.size for one in others), default=0)
    return [one for one in others if one.size > largest / 2], first is not None and largest >= right.size / 4


def supplied_by(history: History, downloads: Collection[Download]) -> Iterator[tuple[str, Download]]:
    """The senders whose present work came with one of the `downloads`, and with no other."""
    confirmed = {pair for one in history if one not in downloads for pair in one.contents}
    latest = {key: one for one in history for key in one.before}
    for key, download in latest.items():
        if download in downloads and (key, download.work[key].digest) not in confirmed:
            yield key, download


def remove(history: History, downloads: Collection[Download]) -> dict[str, tuple[Work, Work]]:
    """As if they had never been taken. For each sender whose work that changes, returns what goes and what returns."""
    changes: dict[str, tuple[Work, Work]] = {}
    for download in [one for one in history if one in downloads]:
        place = history.index(download)
        for key, before in download.before.items():
            if later := next((one for one in history[place + 1 :] if key in one.before), None):
                if later.before[key].digest == download.work[key].digest:
                    later.before[key] = before
            elif before.digest != download.work[key].digest:
                changes[key] = download.work[key], before
        del history[place]
    return changes
