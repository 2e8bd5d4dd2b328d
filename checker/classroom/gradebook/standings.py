"""Where each student stands on a lesson. This is the one place in which a final score is worked out, as it is read."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any, Literal, get_args

from nbgrader.api import BaseCell, Grade, MissingEntry, SubmittedAssignment, SubmittedNotebook
from nbgrader.preprocessors import AssignLatePenalties

from checker.classroom import tables
from checker.classroom.gradebook import records
from checker.classroom.gradebook.course import Course
from checker.classroom.gradebook.records import Record
from checker.classroom.submission.assignment import Assignment
from checker.classroom.submission.prompts import Prompt
from checker.errors import UsageError

Status = Literal["graded", "needs-review", "unreadable", "missing"]
STATUSES: tuple[Status, ...] = get_args(Status)


@dataclass
class Entry:
    """One submission's rows in the gradebook."""

    is_flagged: bool
    seconds_late: float
    auto: dict[str, float | None] = field(default_factory=dict)
    manual: dict[str, float] = field(default_factory=dict)
    scores: dict[str, float | None] = field(default_factory=dict)  # with manual grades and extra credit
    unsettled: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Standing:
    student: str
    status: Status
    reason: str = ""
    score: float | None = None  # after any late penalty
    scores: dict[str, float | None] = field(default_factory=dict)
    penalty: float = 0
    record: Record | None = None  # None for one who is missing
    name: str = ""
    late: str = ""  # how we know that it was, if it was


def require_release(course: Course, assignment: Assignment, book: Any) -> None:
    try:
        notebook = book.find_notebook(assignment.name, assignment.name)
        stored = {cell.name: cell.max_score for cell in (*notebook.grade_cells, *notebook.task_cells)}
    except MissingEntry:
        stored = {}
    if stored != assignment.points:
        raise UsageError(
            f"The questions or points in {course.notebook('source', assignment.name)} have changed since its release. "
            f"Run `pitfalls course {course.root}`."
        )


def entries(book: Any, assignment: Assignment) -> dict[str, Entry]:
    # One query for the class; nbgrader's own look-ups take several for each grade.
    notebook = book.find_notebook(assignment.name, assignment.name)
    about = (SubmittedAssignment.student_id, SubmittedAssignment.timestamp, SubmittedAssignment.extension)
    columns = (Grade.auto_score, Grade.manual_score, Grade.score, Grade.needs_manual_grade)
    rows = (
        book.db.query(*about, SubmittedNotebook.flagged, BaseCell.name, *columns)
        .select_from(Grade)
        .join(BaseCell, BaseCell.id == Grade.cell_id)
        .join(SubmittedNotebook, SubmittedNotebook.id == Grade.notebook_id)
        .join(SubmittedAssignment, SubmittedAssignment.id == SubmittedNotebook.assignment_id)
        .filter(SubmittedNotebook.notebook_id == notebook.id)
    )
    found: dict[str, Entry] = {}
    due_date = notebook.assignment.duedate
    for student, timestamp, extension, is_flagged, name, auto, manual, score, is_unsettled in rows:
        late = timestamp - due_date - (extension or timedelta()) if timestamp and due_date else timedelta()
        entry = found.setdefault(student, Entry(bool(is_flagged), late.total_seconds()))
        entry.auto[name], entry.scores[name] = auto, None if auto is None and manual is None else score
        if manual is not None:
            entry.manual[name] = manual
        points = assignment.points[name]
        if (points and (is_unsettled or entry.scores[name] is None)) or (manual or 0) > points:
            entry.unsettled.append(name)
    return found


def _reasons(assignment: Assignment, prompts: Mapping[str, Prompt], entry: Entry, record: Record) -> Iterator[str]:
    if entry.is_flagged:
        yield from record.marked.doubts or ["it is flagged in Formgrader"]
    for name in (name for name in assignment.points if name in entry.unsettled):
        title, points = prompts[name].title, assignment.points[name]
        if entry.manual.get(name, 0) > points:
            yield f"{title}: its manual grade, {entry.manual[name]:g}, is more than its {points:g} points"
        elif entry.scores[name] is not None:
            yield f"{title}: its manual grade was given before the answer, its points or its verdict changed"
        elif outcome := record.marked.outcomes.get(name):
            yield f"{title}: {outcome.cause}: {outcome.summary}"
        else:
            how = "by `nbgrader autograde`, or by hand" if name in assignment.own_tests else "by hand"
            yield f"{title}: it is graded {how}"


def of_class(
    course: Course, assignment: Assignment, late_in_lms: Mapping[str, str], doubts: Mapping[str, str]
) -> list[Standing]:
    """Everyone in the gradebook or in `submitted`. Nothing may be due for grading. Both mappings are by student."""
    with course.gradebook() as book:
        require_release(course, assignment, book)
        graded = entries(book, assignment)
        names = {row.id: " ".join(filter(None, [row.first_name, row.last_name])) for row in book.students}
    policy = AssignLatePenalties(config=course.config, log=course.log)
    policy.init_plugin()
    prompts, submitters, found = course.prompts(assignment), course.submitters(assignment.name), []
    for student in sorted({*names, *course.folder_owners()}):
        name, record = names.get(student, ""), records.load(course.record(assignment.name, student))
        if student not in submitters:
            namesakes = [other for other in submitters if name and names.get(other) == name]
            reason = "its files are gone" if student in graded else "nothing was submitted"
            reason += f", unless it is under {' or '.join(namesakes)}, of the same name" if namesakes else ""
            found.append(Standing(student, "missing", reason, name=name))
            continue
        if not (record and (entry := graded.get(student))):
            raise UsageError(f"{student}'s work arrived just now. Run `pitfalls grade {assignment.name}` again.")
        late = _lateness(entry.seconds_late) or late_in_lms.get(student, "")
        if record.marked.unreadable and entry.unsettled:
            found.append(Standing(student, "unreadable", record.marked.unreadable, record=record, name=name, late=late))
            continue
        earned, penalty = max(float(sum(filter(None, entry.scores.values()))), 0.0), 0.0
        if entry.seconds_late > 0:
            asked = policy.plugin_inst.late_submission_penalty(student, earned, entry.seconds_late)
            penalty = min(max(asked or 0.0, 0.0), earned)
        reason = "; ".join(filter(None, [doubts.get(student), *_reasons(assignment, prompts, entry, record)]))
        status: Status = "needs-review" if reason else "graded"
        found.append(Standing(student, status, reason, earned - penalty, entry.scores, penalty, record, name, late))
    return found


def _lateness(seconds: float) -> str:
    hours, minutes = divmod(-int(-seconds // 60), 60)
    return f"{hours} h {minutes} min after the due date" if seconds > 0 else ""


def store_penalties(course: Course, assignment: Assignment, standings: list[Standing]) -> None:
    """For nbgrader's own feedback pages. We never read them back."""
    penalties = {standing.student: standing.penalty for standing in standings}
    with course.gradebook() as book:
        for notebook in book.find_notebook(assignment.name, assignment.name).submissions:
            notebook.late_submission_penalty = penalties.get(notebook.assignment.student_id) or None
        book.db.commit()


def as_csv(assignment: Assignment, prompts: Mapping[str, Prompt], standings: list[Standing]) -> str:
    """Each score stands twice: under its id for programs, and under its title for people."""
    titled = [name for name in assignment.points if prompts[name].title != name]
    header = ["student", "status", "score", "max_score", *assignment.points, "name", "late", "reason"]
    split = [(name, part) for name, shares in assignment.shares.items() for part in shares]
    header += [*(prompts[name].title for name in titled), *(f"{name}:{part}" for name, part in split)]
    rows: list[list[object]] = [list(header)]
    for standing in standings:
        rows.append([standing.student, standing.status, standing.score, assignment.most_points])
        rows[-1] += [*map(standing.scores.get, assignment.points), standing.name, standing.late, standing.reason]
        rows[-1] += map(standing.scores.get, titled)
        outcomes = standing.record.marked.outcomes if standing.record else {}
        for name, part in split:
            rows[-1].append(outcomes[name].earned_for(part, assignment.points[name]) if name in outcomes else None)
    return tables.as_csv(rows)
