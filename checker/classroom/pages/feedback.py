"""One page for each student: the points, the answers, their diagnoses and pictures, and the instructor's comments."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from checker.classroom import files, markup
from checker.classroom.gradebook import exchange
from checker.classroom.gradebook.course import Course
from checker.classroom.gradebook.records import Record
from checker.classroom.gradebook.standings import Standing
from checker.classroom.pages import frame
from checker.classroom.submission.assignment import Assignment
from checker.classroom.submission.prompts import Prompt
from checker.classroom.tables import number
from checker.views.blocks import Code, Panel

_LONGEST_ANSWER = 20_000
_LONGEST_FILE = 200_000


def folder(course: Course, lesson: str) -> Path:
    """Holds the whole class's pages, named by student. nbgrader's own copies all have the lesson's name."""
    return course.root / "handback" / lesson


def handback_page(course: Course, lesson: str, student: str) -> Path:
    return folder(course, lesson) / f"{student}-{lesson}.html"


def write_all(course: Course, assignment: Assignment, standings: list[Standing]) -> dict[str, Path]:
    """Returns the page of each student who got one."""
    lesson, prompts, written = assignment.name, course.prompts(assignment), {}
    with course.gradebook() as book:
        for standing in standings:
            student = standing.student
            if not standing.record:
                course.feedback_page(lesson, student).unlink(missing_ok=True)
                continue
            parts = _parts(assignment, prompts, standing, standing.record, _comments(book, assignment, student))
            page = frame.page(f"Feedback: {assignment.title}", parts)
            written[student] = handback_page(course, lesson, student)
            files.write(written[student], page)
            files.write(course.feedback_page(lesson, student), page)
            exchange.prepare(course, lesson, student)
    for outdated in set(folder(course, lesson).glob(f"*-{lesson}.html")) - set(written.values()):
        outdated.unlink()
    return written


def _comments(book: Any, assignment: Assignment, student: str) -> dict[str, list[str]]:
    """By the graded cell or the file that each belongs to, or "" for none."""
    owners = {slot.id: name for name in assignment.points for slot in assignment.cells_of(name)}
    owners |= {slot.id: slot.id for slot in assignment.files.values()}
    found = defaultdict(list)
    for comment in book.find_submission_notebook(assignment.name, assignment.name, student).comments:
        if comment.manual_comment:
            found[owners.get(comment.name, "")].append(comment.manual_comment)
    return found


def _from_instructor(comments: list[str]) -> Iterator[str]:
    return (frame.aside("From your instructor", markup.as_html(comment)) for comment in comments)


def _parts(
    assignment: Assignment,
    prompts: Mapping[str, Prompt],
    standing: Standing,
    record: Record,
    comments: Mapping[str, list[str]],
) -> Iterator[str]:
    who = standing.name if " " in standing.name else standing.student
    if standing.status == "unreadable":
        yield frame.paragraph(f"{who}: your submission could not be read, so it has no score yet.")
        yield frame.paragraph(f"The reason: {standing.reason}. Please tell your instructor.")
        yield from _from_instructor([comment for several in comments.values() for comment in several])
        return
    late = f", after a late penalty of {number(standing.penalty)}" if standing.penalty else ""
    yield frame.paragraph(f"{who}: {number(standing.score)} of {number(assignment.most_points)} points{late}.")
    if standing.status == "needs-review":
        yield frame.paragraph("Your instructor has yet to look at part of this, so the score may change.")
    if assignment.is_lesson and any(outcome.status == "failed" for outcome in record.marked.outcomes.values()):
        yield frame.paragraph(
            "The emulator judged your answers on example inputs and hidden ones. Only examples are shown."
        )
    yield from _from_instructor(comments.get("", []))
    for name, points in assignment.points.items():
        score, outcome = standing.scores.get(name), record.marked.outcomes.get(name)
        answer = record.answers.get(name, "")[:_LONGEST_ANSWER]
        yield frame.heading(prompts[name].title, f"{number(score) or '?'} / {number(points)}")
        if outcome:
            is_overruled = outcome.status == "unsupported" or score != outcome.earned(points)
            yield outcome.html if outcome.status != "unsupported" or score is None else ""
            yield frame.paragraph("Your instructor set these points.") if score is not None and is_overruled else ""
            yield from _from_instructor(comments.get(name, []))
            yield _listing(answer, is_open=bool(outcome.cause)) if answer else ""
            continue
        yield markup.as_html(prompts[name].question)
        if answer and all(slot.kind == "code" for slot in assignment.cells_of(name)):
            yield _listing(answer, is_open=True)
        elif answer:
            yield frame.aside("Your answer", markup.as_html(answer), is_plain=True)
        yield from _from_instructor(comments.get(name, []))
    for name, slot in assignment.files.items():
        if slot.id in record.answers:
            yield frame.heading(name)
            yield from _from_instructor(comments.get(slot.id, []))
            yield _listing(record.answers[slot.id][:_LONGEST_FILE], is_open=False)
        else:
            yield from (frame.heading(name), frame.paragraph("This file was not found in what you handed in."))
            yield from _from_instructor(comments.get(slot.id, []))


def _listing(answer: str, is_open: bool) -> str:
    lines = "\n".join(f"{line:>3}  {text}" for line, text in enumerate(answer.split("\n"), 1))
    listing = Panel("", "plain", [Code(lines)])._repr_html_()
    return f"<details{' open' if is_open else ''}><summary>Your answer</summary>{listing}</details>"
