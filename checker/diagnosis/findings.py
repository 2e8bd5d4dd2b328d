"""A finding: one mistake, as a named cause and the evidence for it."""

from dataclasses import field, replace
from typing import TYPE_CHECKING, Literal, cast

from checker.diagnosis import wording
from checker.diagnosis.evidence import Access
from checker.diagnosis.wording import Language
from checker.emulator.events import ApiError
from checker.frozen import frozen
from checker.source.texts import Location

if TYPE_CHECKING:
    from checker.diagnosis.labels import Label

Severity = Literal["error", "warning", "unsupported"]
_MOST_ALIKE = 4


@frozen
class Finding:
    cause: str  # an entry of causes.toml, such as "overrun.no-guard"
    where: Location | None
    evidence: object = field(repr=False, compare=False)  # a record of `evidence.py`, or an event that says it all
    language: Language = "pycuda"
    repeats: int = 1
    alike: tuple["Finding", ...] = ()  # the same mistake at other lines or in other buffers, told as part of this one
    ignored: ApiError | None = None  # the error that a call gave for it, which the program never looked at
    may_follow: bool = False  # from an earlier finding, and so its advice cannot be sure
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
        unshown = len(self.alike) - _MOST_ALIKE
        more = f" The same mistake is made in {wording.count(unshown, 'more place')}." if unshown > 0 else ""
        is_one_of_many = isinstance(self.evidence, Access) and any(other.where != self.where for other in self.alike)
        scope = ""
        if self.where and is_one_of_many:
            scope = (
                f" The values and counts are for line {self.where.line} alone; other marks may be from other moments."
            )
        return self.detail + repeats + scope + more

    @property
    def labels(self) -> list["Label"]:
        """For each line involved. The checker's own calls have no line, and so no label."""
        from checker.diagnosis.labels import Label, of_evidence  # A run with no finding does not load it.

        found = [*of_evidence(self.evidence), Label(self.where, self._say("here"), "own"), *self._named_labels()]
        for other in self.alike[:_MOST_ALIKE]:
            found += [Label(other.where, other._say("here") or other.headline, "own"), *other._named_labels()]
        if self.ignored:
            text = wording.say("ignored-error", "label", self.ignored, self.ignored.where, self.language)
            found.append(Label(self.ignored.where, text, "ignored"))
        return [label for label in dict.fromkeys(found) if label.where]

    @property
    def remedy(self) -> str:
        """The cause's advice, if the evidence singles it out."""
        condition = self._part("when")
        is_sure = not self.may_follow and (not condition or wording.fact(self.evidence, condition))
        return self._say("advice") if is_sure else ""

    @property
    def blamed(self) -> list[Location]:
        """The lines that the remedy says are wrong. There are none if it says that a line is missing."""
        role = self._part("blames") or "own"
        labels = replace(self, alike=()).labels if self.remedy else []
        places = [label.where for label in labels if label.role == role and label.where]
        # Other memory may be shown too, such as a copy's other side.
        memory = getattr(self.evidence, "memory", None) if role == "allocation" else None
        return [place for place in places if not memory or place == memory.declared]

    @property
    def advice(self) -> str:
        """It is empty where there is neither a remedy nor a lesson."""
        step = self.question or self.remedy
        lesson = f" See lesson {self.lesson:02}." if self.lesson else ""
        return f"Next: {step}{lesson}" if step else lesson.strip()

    @property
    def ungrouped(self) -> tuple["Finding", ...]:
        """This finding and those alike, each by itself."""
        return replace(self, alike=()), *(replace(other, lesson=self.lesson) for other in self.alike)

    def asking(self, question: str) -> "Finding":
        """The same finding, with an exercise's own question in place of the general advice and its lesson."""
        return replace(self, question=question, lesson=None)

    def _named_labels(self) -> list["Label"]:
        from checker.diagnosis.labels import Label

        places = {
            path: wording.fact(self.evidence, path) for path in wording.labelled_places(self.cause, self.language)
        }
        return [Label(where, self._say(f"at {path}"), path) for path, where in places.items() if where]

    def _part(self, part: str) -> str:
        return wording.template(self.cause, part, self.language)

    def _say(self, part: str) -> str:
        return wording.say(self.cause, part, self.evidence, self.where, self.language)
