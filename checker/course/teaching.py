"""Which lesson teaches the cause of a finding."""

from collections.abc import Iterable
from dataclasses import replace

from checker.diagnosis.findings import Finding


def with_lessons(findings: Iterable[Finding], current_lesson: str | None = None) -> tuple[Finding, ...]:
    """The findings, each with its lesson. None is sent to `current_lesson`, a name such as `04_bounds_checks`."""
    current_number = current_lesson and current_lesson.partition("_")[0]
    return tuple(
        replace(finding, lesson=None) if finding.lesson and f"{finding.lesson:02}" == current_number else finding
        for finding in findings
    )
