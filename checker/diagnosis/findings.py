"""A finding: one mistake, as data."""

from dataclasses import dataclass, field, replace
from typing import Literal

from checker.emulator.events import Event, Fault
from checker.source.texts import Location

Severity = Literal["error", "warning", "unsupported"]


@dataclass(frozen=True)
class Finding:
    kind: str
    headline: str
    where: Location | None
    detail: str
    next_step: str
    lesson: int | None
    severity: Severity = "error"
    repeats: int = 1
    # What it was made from, for pictures.
    event: Event | None = field(default=None, repr=False, compare=False)
    fault: Fault | None = field(default=None, repr=False, compare=False)

    @property
    def explanation(self) -> str:
        return self.detail + (f" This happened {self.repeats:,} times." if self.repeats > 1 else "")

    @property
    def advice(self) -> str:
        return f"Next: {self.next_step}" + (f" See lesson {self.lesson:02}." if self.lesson else "")

    def asking(self, question: str) -> "Finding":
        """The same finding, with an exercise's own question in place of the general advice and its lesson."""
        return replace(self, next_step=question, lesson=None)
