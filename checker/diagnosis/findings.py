"""A finding: one mistake, as a named cause and the evidence for it."""

from dataclasses import field, replace
from typing import Literal, cast

from checker.diagnosis import wording
from checker.diagnosis.wording import Language
from checker.emulator.events import ApiError
from checker.frozen import frozen
from checker.source.texts import Location

Severity = Literal["error", "warning", "unsupported"]


@frozen
class Finding:
    cause: str  # an entry of causes.toml, such as "overrun.no-guard"
    where: Location | None
    evidence: object = field(repr=False, compare=False)  # a record of `evidence.py`, or an event that says it all
    language: Language = "pycuda"
    repeats: int = 1
    alike: tuple["Finding", ...] = ()  # the same mistake at other lines or in other buffers, told as part of this one
    ignored: ApiError | None = None  # the error that a call gave for it, which the program never looked at
    question: str | None = None
    lesson: int | None = None  # the course fills it in

    @property
    def family(self) -> str:
        return self.cause.partition(".")[0]

    @property
    def kind(self) -> str:
        return self._say("kind")

    @property
    def severity(self) -> Severity:
        return cast(Severity, self._say("severity"))

    @property
    def headline(self) -> str:
        return self._say("headline")

    @property
    def detail(self) -> str:
        return self._say("detail")

    @property
    def explanation(self) -> str:
        repeats = f" This happened {self.repeats:,} times." if self.repeats > 1 else ""
        others = [f"{other.headline} {wording.line(other.where, self.where)}" for other in self.alike]
        alike = f" Likewise, {wording.listed(others)}." if others else ""
        note = self.ignored and wording.say("ignored-error", "note", self.ignored, self.where, self.language)
        return self.detail + repeats + alike + (f" {note}" if note else "")

    @property
    def advice(self) -> str:
        lesson = f" See lesson {self.lesson:02}." if self.lesson else ""
        return f"Next: {self.question or self._say('advice')}{lesson}"

    @property
    def ungrouped(self) -> tuple["Finding", ...]:
        """This finding and those alike, each by itself."""
        return replace(self, alike=()), *(replace(other, lesson=self.lesson) for other in self.alike)

    def asking(self, question: str) -> "Finding":
        """The same finding, with an exercise's own question in place of the general advice and its lesson."""
        return replace(self, question=question, lesson=None)

    def _say(self, part: str) -> str:
        return wording.say(self.cause, part, self.evidence, self.where, self.language)
