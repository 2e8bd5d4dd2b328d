"""Holds the symptom guide to the errors that programs really give."""

import re
from functools import cache

from checker.course import catalogue
from checker.emulator.events import ApiError

SOURCE = catalogue.BUILT_IN / "source"
_ERROR = re.compile(
    r"It raised (?!Complaint)(.*)|(\bcu[A-Z]\w+ failed: [a-z][a-z -]+|\bcudaError[A-Z]\w+)|(SIGSEGV|SIGABRT)"
)


@cache
def rows():
    """For each row of the guide's tables: the texts that it quotes, and the lessons that it links to."""
    lines = (line.split(" | ") for line in (SOURCE / "symptoms.md").read_text("utf-8").split("\n") if line[:2] == "| ")
    return [(re.findall("`([^`]+)`", cells[0]), re.findall(r"\((\d\d_\w+)\.ipynb\)", cells[-1])) for cells in lines]


def holds(text, quoted):
    return bool(re.search(".*".join(map(re.escape, quoted.split("..."))), text))


def errors_in(text):
    return {"".join(parts) for parts in _ERROR.findall(text)}


def errors_of(run):
    return errors_in("\n".join([run.ending, run.stdout, *(failed.error for failed in run.of(ApiError))]))


def _lessons_for(error):
    return [lessons for quotes, lessons in rows() if any(holds(error, quoted) for quoted in quotes)]


def without_a_row(errors):
    return sorted(error for error in errors if not _lessons_for(error))


def not_linked_to(lesson, errors):
    """A lesson that shows an error on purpose must be among those that the guide gives for it."""
    return sorted(error for error in errors if not any(lesson in lessons for lessons in _lessons_for(error)))
