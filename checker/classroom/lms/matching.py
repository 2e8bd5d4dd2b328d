"""Finds whose grade belongs in each row of a sheet. A row that is in any doubt gets nobody's."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from checker.classroom.gradebook.course import Course
from checker.classroom.gradebook.standings import Standing
from checker.classroom.lms import register, sheets
from checker.classroom.lms.sheets import Person, Sheet


@dataclass
class Directory:
    """What an LMS may call our students."""

    ids: list[tuple[str, str]] = field(default_factory=list)  # such as ("canvas:11", "ada")
    logins: list[tuple[str, str]] = field(default_factory=list)  # and email addresses, in lower case
    names: dict[str, str] = field(default_factory=dict)  # each sender's, by a key such as "moodle:7"


@dataclass(frozen=True)
class Match:
    person: Person
    standing: Standing | None = None
    doubt: str = ""


def directory(course: Course, lesson: str) -> Directory:
    known, made_up = register.load(course, lesson), register.made_up_ids(course)
    found = Directory([(key, sender.student) for key, sender in known.items()])
    found.names = {key: sender.name for key, sender in known.items()}
    downloaded = {sender.student for key, sender in known.items() if key.startswith("canvas:")}
    with course.gradebook() as book:
        for student in book.students:
            if student.lms_user_id and student.id not in downloaded:
                found.ids.append((f"canvas:{sheets.identifier(student.lms_user_id)}", student.id))
            logins = [student.email, student.id not in made_up and student.id]
            found.logins += [(login.casefold(), student.id) for login in logins if login]
    return found


def match(sheet: Sheet, standings: Sequence[Standing], known: Directory) -> list[Match]:
    """A student whose id in the LMS we know is found by that alone, and any other by a login or an email address."""
    submitted = {standing.student: standing for standing in standings if standing.status != "missing"}
    with_id = {student for key, student in known.ids if key.startswith(f"{sheet.system.lower()}:")}
    called: dict[str, set[str]] = defaultdict(set)
    for alias, student in [*known.ids, *(pair for pair in known.logins if pair[1] not in with_id)]:
        called[alias] |= {student} & submitted.keys()
    people = list(sheet.people(known.names))
    fitting = [sorted(set().union(*(called[alias] for alias in (one.key, *one.logins)))) for one in people]
    claimants = defaultdict(set)
    for person, students in zip(people, fitting, strict=True):
        for student in students:
            claimants[student].add(person.key)

    def decide(person: Person, students: list[str]) -> Match:
        if person.doubt or not students:
            return Match(person, doubt=person.doubt)
        if len(students) > 1:
            return Match(person, doubt=f"the row fits the work of both {' and '.join(students)}")
        if len(claimants[students[0]]) > 1:
            return Match(person, doubt=f"{students[0]}'s work fits another row too")
        return Match(person, submitted[students[0]])

    return [decide(*pair) for pair in zip(people, fitting, strict=True)]
