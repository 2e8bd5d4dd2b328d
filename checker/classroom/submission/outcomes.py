"""What a submission has earned, with its feedback, in the form that is stored."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from checker.judging.judge import Judge
from checker.judging.verdict import Verdict
from checker.views import panels
from checker.views.blocks import Aside, Block, Panel
from checker.worker.process import Disturbed

GRADER_ERROR = "grader-error"
HARMLESS_TO_RESULT = ("compile-warning", "leak")
# A verdict says the first of the one case that it shows. It may stand only where it is true of them all.
_RIGHT, _RIGHT_HERE = "The result is right", "On this case the output is as expected"


@dataclass(frozen=True)
class Outcome:
    status: str  # a verdict's
    cause: str = ""
    summary: str = ""  # one line
    text: str = ""
    html: str = ""
    # Only with partial credit: each part's share of the points, and the parts that it has earned.
    shares: dict[str, float] = field(default_factory=dict)
    parts: list[str] = field(default_factory=list)

    def earned(self, points: float) -> float:
        return (
            points
            if self.status == "passed"
            else round(sum(self.shares.get(part, 0) for part in self.parts) * points, 2)
        )

    def showing(self, blocks: Sequence[Block]) -> "Outcome":
        """With these under its verdict."""
        more = Panel("", "plain", blocks)
        return replace(self, text=f"{self.text}\n{more!r}", html=self.html + more._repr_html_())

    def earned_for(self, part: str, points: float) -> float | None:
        if part not in self.shares:
            return None
        return round(self.shares[part] * points, 2) if part in self.parts else 0.0


@dataclass(frozen=True)
class Marked:
    outcomes: dict[str, Outcome] = field(default_factory=dict)
    file: str = ""
    unreadable: str = ""  # why nothing could be graded
    doubts: tuple[str, ...] = ()  # about the submission as a whole, for a person to settle

    @property
    def remarks(self) -> tuple[str, ...]:
        return *filter(None, [self.unreadable]), *self.doubts


def guarded(marking: Callable[[], Outcome], judge: Judge) -> Outcome:
    """Whatever an answer provokes in the grader, the other exercises and students go on."""
    try:
        return marking()
    except Exception as error:
        judge.close()
        return failure(error.cause if isinstance(error, Disturbed) else f"{type(error).__name__}: {error}")


def with_shares(outcome: Outcome, shares: Mapping[str, float], points: float) -> Outcome:
    """For partial credit. Each part's points also go under the verdict, wherever that is shown."""
    if not shares or outcome.status == "unsupported":
        return outcome
    outcome = replace(outcome, shares=dict(shares), parts=list(shares) if outcome.status == "passed" else outcome.parts)
    each = (
        f"{part} {outcome.earned_for(part, points):g} of {round(share * points, 2):g}" for part, share in shares.items()
    )
    return outcome.showing([f"Points: {', '.join(each)}."])


def failure(reason: str) -> Outcome:
    """For an exercise on which the grader itself failed."""
    return unjudged(GRADER_ERROR, f"the grader failed ({reason[:200]})")


def solution_fails(solution: Outcome) -> Outcome:
    why = solution.summary or solution.status
    return unjudged("solution-fails", f"the course's own solution does not pass either ({why})")


def unjudged(cause: str, summary: str) -> Outcome:
    panel = Panel("This answer could not be judged. Your instructor will look at it.", "caution")
    return Outcome("unsupported", cause, summary, repr(panel), panel._repr_html_())


def of_failure(verdict: Verdict, with_pictures: bool, more: Sequence[Block] = ()) -> Outcome:
    """With all that the run showed, so it must have had no hidden input."""
    if "result" not in verdict.parts:
        verdict = replace(verdict, message=verdict.message.replace(_RIGHT, _RIGHT_HERE))
    panel = panels.verdict(verdict, with_pictures)
    panel = replace(panel, title=_title(verdict), blocks=[*panel.blocks[:-1], *more])  # Hints are over by now.
    return Outcome(verdict.status, *mistake(verdict), repr(panel), panel._repr_html_(), parts=sorted(verdict.parts))


def mistake(verdict: Verdict) -> tuple[str, str]:
    """Its cause, and one line about it. A finding says more than the wrong result that it led to."""
    cause, summary = verdict.cause, verdict.message
    for finding in verdict.findings:
        if finding.kind == verdict.cause or (
            verdict.cause == "wrong-result" and finding.kind not in HARMLESS_TO_RESULT
        ):
            cause, summary = finding.kind, finding.headline
            break
    return cause, summary.partition("\n")[0][:300]


def of_hidden_failure(verdict: Verdict, blocks: Sequence[Block]) -> Outcome:
    """The `blocks` are from `hidden.explain`."""
    panel = Panel(_title(verdict), "caution" if verdict.status == "unsupported" else "bad", blocks)
    summary = str(blocks[0]).rstrip(":")
    return Outcome(
        verdict.status, verdict.cause, summary, repr(panel), panel._repr_html_(), parts=sorted(verdict.parts)
    )


def _title(verdict: Verdict) -> str:
    words = {"passed": "✓ Passed", "failed": "✗ Not passed", "not-attempted": "Not attempted"}
    return words.get(verdict.status, "The emulator could not judge this answer. Your instructor will look at it.")


def plain(verdict: Verdict, message: str) -> Outcome:
    panel = Panel(
        _title(verdict), "good" if verdict.status == "passed" else "plain", [Aside(message)] if message else []
    )
    return Outcome(verdict.status, "", message, repr(panel), panel._repr_html_())
