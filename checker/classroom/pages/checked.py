"""What `pitfalls check` shows of an assignment's visible cases, in the terminal and on its page."""

import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import replace

from checker.classroom.assignments.checking import Checked
from checker.classroom.assignments.manifest import Manifest
from checker.classroom.assignments.verifying import points
from checker.classroom.pages import frame
from checker.classroom.submission import outcomes
from checker.classroom.tables import number
from checker.diagnosis.findings import Finding
from checker.diagnosis.wording import count
from checker.views import panels, text
from checker.views.blocks import Aside, Block, Caution, Panel, Tone

_TITLES = {"passed": "✓ Passed", "failed": "✗ Not passed yet", "unsupported": "The emulator could not judge this"}


def summary(stated: Manifest, results: Sequence[Checked]) -> str:
    passed = sum(result.verdict.status == "passed" for result in results)
    earned, most = sum(result.earned for result in results), sum(result.case.points for result in results)
    line = f"{passed} of {count(len(results), 'case')} passed: {number(earned)} of {points(most)}."
    hidden = [case.points for case in stated.cases if case.is_hidden]
    if hidden := hidden or list(stated.release.hidden.values() if stated.release else ()):
        line += f" The grader also has {count(len(hidden), 'hidden case')}, for {number(sum(hidden))} more."
    if stated.by_hand:
        line += f" Another {number(sum(stated.by_hand.values()))} are given by hand."
    return line


def table(results: Sequence[Checked]) -> str:
    def row(result: Checked) -> tuple[str, ...]:
        why = "" if result.verdict.status == "passed" else ": ".join(filter(None, outcomes.mistake(result.verdict)))
        return result.case.name, f"{number(result.earned)}/{number(result.case.points)}", result.verdict.status, why

    return text.table([("case", "points", "result", "why"), *map(row, results)])


def details(results: Sequence[Checked]) -> Iterator[str]:
    for result, blocks in _explained(results, with_pictures=False):
        if blocks and not result.same_as:
            wrapped = [textwrap.fill(block, text.WIDTH) if isinstance(block, str) else block for block in blocks]
            yield repr(Panel(f"{result.case.name}: {result.case.command}", "plain", wrapped))


def _explained(results: Sequence[Checked], with_pictures: bool) -> Iterator[tuple[Checked, Sequence[Block]]]:
    """A warning is shown with the first case that has it."""
    seen: set[object] = set()
    for result in results:
        verdict = result.verdict
        fresh = (one for one in verdict.findings if one.severity != "warning" or _place(one) not in seen)
        verdict = replace(verdict, findings=tuple(fresh))
        seen.update(map(_place, verdict.findings))
        if result.same_as:
            yield result, [verdict.message, Aside(f"The same mistake as in `{result.same_as.name}`.")]
        elif verdict.status == "passed":
            gaps = panels.not_checked(verdict.run.not_checked) if verdict.run else []
            yield result, [*panels.findings(verdict.findings), *gaps]
        else:
            yield result, panels.verdict(verdict, with_pictures).blocks[:-1]  # The last offers a lesson's hint.


def _place(finding: Finding) -> object:
    return finding.cause, finding.where


def page(stated: Manifest, results: Sequence[Checked], cautions: Sequence[str]) -> str:
    parts = [frame.paragraph(summary(stated, results)), Panel("", "plain", list(map(Caution, cautions)))._repr_html_()]
    for result, blocks in _explained(results, with_pictures=True):
        status = result.verdict.status
        parts.append(frame.heading(result.case.name, f"{number(result.earned)} / {number(result.case.points)}"))
        command = Aside(f"`{result.case.command}` {result.verdict.message if status == 'passed' else ''}")
        tone: Tone = "good" if status == "passed" else "bad" if status == "failed" else "caution"
        parts.append(Panel(_TITLES[status], tone, [command, *blocks])._repr_html_())
        if result.viewer:
            parts.append(f"<details open><summary>Step through this case</summary>{result.viewer}</details>")
    return frame.page(stated.title, parts, has_viewer=True)
