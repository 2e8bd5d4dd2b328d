"""Lays out a finding's labelled source lines, for text and HTML alike."""

from typing import NamedTuple

from checker.diagnosis.findings import Finding
from checker.source.texts import Location

_OF_THE_MISTAKE = ("own", "fault.other.where", "race.earlier.where")


class Line(NamedTuple):
    where: Location
    heading: str  # its file or cell, where that changes
    is_leading: bool  # the finding's own line
    labels: list[tuple[str, bool]]  # each with whether it tells of the mistake itself


def lines(finding: Finding) -> list[Line]:
    """The finding's own file comes first, and each file's lines are in order."""
    labelled: dict[Location, dict[str, bool]] = {}
    for label in finding.labels:
        assert label.where
        labelled.setdefault(label.where, {}).setdefault(label.text, label.role in _OF_THE_MISTAKE)
    files = list(dict.fromkeys(where.label for where in (finding.where, *labelled) if where))
    found, current = [], finding.where and finding.where.label
    for where in sorted(labelled, key=lambda where: (files.index(where.label), where.line)):
        labels = [pair for pair in labelled[where].items() if pair[0]]
        found.append(Line(where, "" if where.label == current else where.label, where == finding.where, labels))
        current = where.label
    return found
