"""Which lesson teaches the cause of a finding. The table lies beside the lessons."""

import tomllib
from collections.abc import Iterable
from dataclasses import replace
from functools import cache

from checker.course.catalogue import BUILT_IN
from checker.diagnosis.findings import Finding


@cache
def lessons_by_cause() -> dict[str, str]:
    table = tomllib.loads((BUILT_IN / "source" / "causes.toml").read_text(encoding="utf-8"))
    written = {notebook.name[:2] for notebook in BUILT_IN.glob("*.ipynb")}
    return {cause: number for number, causes in table.items() if number in written for cause in causes.split()}


def with_lessons(findings: Iterable[Finding], current_lesson: str | None = None) -> tuple[Finding, ...]:
    """The findings, each with its lesson. None is sent to `current_lesson`, a name such as `04_bounds_checks`."""

    def lesson_for(finding: Finding) -> int | None:
        number = lessons_by_cause().get(finding.cause) or lessons_by_cause().get(finding.family)
        is_at_hand = finding.question or (current_lesson or "").partition("_")[0] == number
        return None if is_at_hand or not number else int(number)

    return tuple(replace(finding, lesson=lesson_for(finding)) for finding in findings)
