"""The symptom guide against the H100's recordings. test_lessons.py holds it to the lessons' own errors."""

import json

import pytest
import symptoms
from support import ROOT


def recorded_errors(program):
    exception = program["exception"] and "It raised {type}: {message}".format(**program["exception"])
    errors = symptoms.errors_in("\n".join(map(str, (program["stdout"], program["exit"], exception))))
    reports = program.get("compute_sanitizer", {}).values()
    return errors | {report for report in reports if not report.startswith("Program hit")}


@pytest.mark.parametrize("corpus", ["corpus", "cuda_c"])
def test_every_error_that_was_recorded_has_a_row(corpus):
    programs = json.loads((ROOT / "tests" / corpus / "h100.json").read_bytes()).values()
    errors = {error for program in programs for error in recorded_errors(program)}
    assert len(errors) > 10 and symptoms.without_a_row(errors) == []


def test_each_linked_lesson_quotes_the_error():
    silent = [
        (lesson, quotes[0])
        for quotes, lessons in symptoms.rows()
        for lesson in lessons
        for text in [(symptoms.SOURCE / f"{lesson}.md").read_text("utf-8")]
        if quotes and not any(symptoms.holds(text, quoted) for quoted in quotes)
    ]
    assert silent == []


def test_an_unknown_error_has_no_row():
    unknown = ["cuMemFree failed: unknown error", "TypeError: 'int' object is not callable", "cudaErrorUnknown"]
    assert symptoms.without_a_row(unknown) == sorted(unknown)
