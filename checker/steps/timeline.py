"""Steps, and what each changes. The viewer's script knows the state only as named tables of texts."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from checker.diagnosis import wording
from checker.emulator.recording.records import Contents
from checker.source.texts import Location

POINTERS, BUFFERS, THREADS = "pointers", "buffers", "threads"


def cells_of(buffer: int) -> str:
    return f"m{buffer}"


def variables_of(thread: int) -> str:
    return f"t{thread}"


class Refill(NamedTuple):
    """A table starts afresh. A buffer's cells take what all the `contents` agree on, and the rest are `otherwise`.

    None among them stands for a buffer that nothing has written.
    """

    otherwise: str = ""
    contents: tuple[Contents | None, ...] = ()


class Use(NamedTuple):
    how: str  # "read", "wrote" or "updated"
    buffer: int  # 0 for what is no buffer
    cell: int
    text: str  # the value; with no buffer, its name too
    is_stray: bool = False
    last: int | None = None  # the last cell of a copy's
    row: tuple[int, int] | None = None  # the cells that a copy uses of each row, and the cells in a row


@dataclass(eq=False)
class Step:
    where: Location | None = None
    text: str = ""  # for a step that is no thread's
    scene: int | None = None  # the block that it is a step of
    thread: int | None = None
    kind: str = ""  # "barrier", "block", "gap", or "rest" for the later part of a statement
    uses: list[Use] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    refills: dict[str, Refill] = field(default_factory=dict)
    changes: dict[str, dict[Any, Any]] = field(default_factory=dict)

    def change(self, table: str, key: object, value: object) -> None:
        self.changes.setdefault(table, {})[key] = value

    def refill(self, table: str, refill: Refill) -> None:
        self.refills[table] = refill
        self.changes.pop(table, None)

    def absorb(self, later: "Step") -> None:
        for table, refill in later.refills.items():
            self.refill(table, refill)
        for table, changes in later.changes.items():
            self.changes.setdefault(table, {}).update(changes)


class Moment(NamedTuple):
    """A step that the reader can jump to."""

    title: str
    step: Step
    cell: tuple[int, int] | None = None


def shortened(steps: Sequence[Step], moments: Iterable[Moment], most: int, most_hosts: int) -> list[Step]:
    """Keeps the steps nearest to the moments. Each stretch of the others becomes one step, with all their changes."""
    positions = {step: position for position, step in enumerate(steps)}
    anchors = [positions[moment.step] for moment in moments] or [0]

    def nearest(candidates: Iterable[int], count: int) -> list[int]:
        listed = list(candidates)
        if len(listed) > count:
            listed.sort(key=lambda position: min(abs(position - anchor) for anchor in anchors))
        return listed[:count]

    kept = {*anchors, *nearest((at for at, step in enumerate(steps) if step.scene is None), most_hosts)}
    kept.update(nearest((at for at, step in enumerate(steps) if step.scene is not None), most))
    short, skipped = list[Step](), 0
    for position, step in enumerate(steps):
        if position in kept:
            short.append(step)
            skipped = 0
            continue
        if not skipped:
            short.append(Step(kind="gap"))
        skipped += 1
        short[-1].absorb(step)
        short[-1].scene = step.scene
        short[-1].text = f"{wording.count(skipped, 'step')} left out here, to keep this page small."
    return short
