"""Which mistakes how many students made in each exercise."""

import statistics
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from checker.classroom.gradebook.standings import STATUSES, Standing
from checker.classroom.pages import frame
from checker.classroom.submission.assignment import Assignment
from checker.classroom.submission.prompts import Prompt
from checker.diagnosis.wording import count
from checker.figures import Picture, looks
from checker.figures.sheet import LEFT, RIGHT, Sheet
from checker.views.blocks import Panel, Table

_MOST_BARS = 6
_BAR_START, _ROW = 150, 20


@dataclass
class Tally:
    """One exercise. Each student counts once, under the leading mistake."""

    passed: int = 0
    not_attempted: int = 0
    not_judged: int = 0  # which is no mistake of the student's
    # For each cause, how often each diagnosis was given.
    mistakes: dict[str, Counter[str]] = field(default_factory=dict)

    @property
    def causes(self) -> list[tuple[str, int]]:
        totals = ((cause, diagnoses.total()) for cause, diagnoses in self.mistakes.items())
        return sorted(totals, key=lambda total: (-total[1], total[0]))

    @property
    def students(self) -> int:
        return self.passed + self.not_attempted + self.not_judged + sum(students for _, students in self.causes)


def tally(assignment: Assignment, prompts: Mapping[str, Prompt], standings: list[Standing]) -> dict[str, Tally]:
    """By each exercise's title."""
    tallies = {name: Tally() for name in assignment.answers}
    for record in (standing.record for standing in standings if standing.record):
        for name, outcome in record.marked.outcomes.items():
            tallies[name].passed += outcome.status == "passed"
            tallies[name].not_attempted += outcome.status == "not-attempted"
            tallies[name].not_judged += outcome.status == "unsupported"
            if outcome.status == "failed":
                tallies[name].mistakes.setdefault(outcome.cause, Counter())[outcome.summary] += 1
    return {prompts[name].title: exercise for name, exercise in tallies.items()}


def _chart(tallies: dict[str, Tally], unit: str) -> Picture:
    students = max((exercise.students for exercise in tallies.values()), default=0)
    sheet = Sheet(f"What went wrong in each {unit}", f"Students, out of {students} with readable work.")
    step = (RIGHT - _BAR_START - 70) / max(students, 1)
    for name, exercise in tallies.items():
        causes = exercise.causes
        if len(causes) > _MOST_BARS:
            causes = [*causes[: _MOST_BARS - 1], ("other mistakes", sum(n for _, n in causes[_MOST_BARS - 1 :]))]
        bars = [("passed", exercise.passed, looks.USED), *((cause, n, looks.WRONG) for cause, n in causes)]
        rest = (("not attempted", exercise.not_attempted), ("not judged", exercise.not_judged))
        bars += [(label, size, looks.ABSENT) for label, size in rest if size]
        sheet.text(LEFT, sheet.y + 8, name, looks.BOLD, room=RIGHT - LEFT)
        sheet.y += _ROW
        for label, size, look in bars:
            sheet.text(_BAR_START - 10, sheet.y + 7, label, align="right", room=_BAR_START - LEFT - 10)
            sheet.box(_BAR_START, sheet.y, size * step, 14, look)
            share = f"{size} ({size / max(students, 1):.0%})"
            sheet.text(_BAR_START + size * step + 6, sheet.y + 7, share, looks.SMALL, looks.MUTED)
            sheet.y += _ROW
        sheet.y += 8
    alt = "; ".join(f"{name}: {exercise.passed} of {exercise.students} passed" for name, exercise in tallies.items())
    return sheet.finish("class", f"Each student counts once in each {unit}, under the leading mistake.", alt, source="")


def summary(assignment: Assignment, standings: list[Standing]) -> str:
    statuses = Counter(standing.status for standing in standings)
    line = f"{count(len(standings), 'student')}: {', '.join(f'{statuses[status]} {status}' for status in STATUSES)}."
    if scores := [standing.score for standing in standings if standing.score is not None]:
        line += f" Mean {statistics.mean(scores):.1f}, median {statistics.median(scores):g}"
        line += f", of {assignment.most_points:g} points."
    return line


def page(assignment: Assignment, standings: list[Standing], tallies: dict[str, Tally]) -> str:
    return frame.page(f"Class report: {assignment.title}", _parts(assignment, standings, tallies))


def _parts(assignment: Assignment, standings: list[Standing], tallies: dict[str, Tally]) -> Iterator[str]:
    yield frame.paragraph(summary(assignment, standings))
    yield Panel("", "plain", [_chart(tallies, assignment.unit)])._repr_html_()
    for name, exercise in tallies.items():
        yield frame.heading(name, f"{exercise.passed} of {exercise.students} passed")
        rows = [(n, cause, text) for cause, _ in exercise.causes for text, n in _commonest(exercise.mistakes[cause])]
        table = Table([("students", "mistake", "what they were told"), *rows])
        yield Panel("", "plain", [table if rows else "No mistakes."])._repr_html_()


def _commonest(diagnoses: Counter[str]) -> list[tuple[str, int]]:
    shown = diagnoses.most_common(3)
    rest = diagnoses.total() - sum(n for _, n in shown)
    return [*shown, ("(the same mistake, in other words)", rest)] if rest else shown
