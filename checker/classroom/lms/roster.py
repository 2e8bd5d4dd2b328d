"""Keeps each sender's work under one student id: the roster's where it has one, whenever it was imported."""

import contextlib
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from checker.classroom import files
from checker.classroom.gradebook.course import Course
from checker.classroom.lms import register, sheets
from checker.classroom.lms.register import Register, SenderRecord
from checker.classroom.lms.senders import Sender


@dataclass(frozen=True)
class _Listed:
    id: str
    canvas_id: str
    names: frozenset[str]  # in either order, as `_bare` gives them


def _bare(name: str) -> str:
    """Canvas drops the accents, spaces and punctuation from a name."""
    return sheets.words(unicodedata.normalize("NFKD", name)).replace(" ", "")


def _roster(course: Course, known: Register) -> list[_Listed]:
    made_up = register.made_up_ids(course) | {sender.student for sender in known.values() if sender.is_made_up}
    with course.gradebook() as book:
        return [_listed(student) for student in book.students if student.id not in made_up]


def _listed(student: Any) -> _Listed:
    first, last = student.first_name, student.last_name
    names = frozenset({_bare(first + last), _bare(last + first)} if first and last else ())
    return _Listed(student.id, sheets.identifier(student.lms_user_id or ""), names)


def _matches(roster: Sequence[_Listed], names: dict[str, str]) -> dict[str, str]:
    """The roster's id for each sender, of those with these `names`, who is on it beyond doubt."""
    namesakes, found = Counter(map(_bare, names.values())), {}
    for key, name in names.items():
        system, _, number = key.partition(":")
        fitting = [listed for listed in roster if system == "canvas" and listed.canvas_id == number]
        if not fitting and system in ("canvas", "moodle") and namesakes[_bare(name)] == 1:
            fitting = [listed for listed in roster if _bare(name) in listed.names]
            if system == "canvas" and any(listed.canvas_id for listed in fitting):
                continue  # The roster says that this is somebody else.
        if len(fitting) == 1:
            found[key] = fitting[0].id
    uses = Counter(found.values())
    return {key: student for key, student in found.items() if uses[student] == 1}


def _own_id(key: str, name: str) -> str:
    return f"{files.plain_name(name)}_{key.partition(':')[2]}"


def name_senders(course: Course, lesson: str, senders: Sequence[Sender], known: Register) -> Iterator[str]:
    """Adds each new sender to `known`, with a student id. Yields what the instructor should check."""
    roster = _roster(course, known)
    names = {key: sender.name for key, sender in known.items()} | {sender.key: sender.name for sender in senders}
    listed, canvas_ids = _matches(roster, names), {person.id: person.canvas_id for person in roster}
    with course.gradebook() as book:
        seen_on_canvas = {f"canvas:{student.lms_user_id}": student.id for student in book.students}
    # Ids become folders, and macOS and Windows do not tell capitals from small letters.
    taken = {student.casefold() for student in (*course.submitters(lesson), *(one.student for one in known.values()))}
    namesakes = Counter(files.plain_name(sender.name).casefold() for sender in senders)
    for sender in senders:
        if sender.key in known:
            known[sender.key].name = sender.name
            continue
        system, student = sender.key.partition(":")[0], files.plain_name(sender.name)
        is_shared, match = namesakes[student.casefold()] > 1, listed.get(sender.key, "")
        is_by_id = bool(match and system == "canvas" and canvas_ids[match])
        is_listed = is_by_id or bool(match and match.casefold() not in taken)
        if is_listed:
            student = match
            if not is_by_id:
                yield _by_name(sender.name, student)
        elif system == "canvas":
            earlier = seen_on_canvas.get(sender.key)
            student = earlier if earlier and earlier not in canvas_ids else _own_id(sender.key, sender.name)
        elif system == "moodle" and (is_shared or student.casefold() in taken | set(map(str.casefold, canvas_ids))):
            student = _own_id(sender.key, sender.name)
        while system in ("folder", "anonymous") and is_shared and student.casefold() in taken:
            student += "_"
        taken.add(student.casefold())
        known[sender.key] = SenderRecord(
            student, sender.name, is_made_up=system in ("canvas", "moodle") and not is_listed
        )


def _by_name(name: str, student: str) -> str:
    return f"{name} is taken to be {student} on the roster, by name alone"


def pending(course: Course, lesson: str) -> dict[str, str]:
    """The senders whose work is not yet under their id on the roster, with that id."""
    known = register.load(course, lesson)
    matches = _matches(_roster(course, known), {key: sender.name for key, sender in known.items()})
    unfinished = {key: sender.student for key, sender in known.items() if sender.moving_from}
    return {key: student for key, student in matches.items() if student != known[key].student} | unfinished


def reconcile(course: Course, lesson: str) -> Iterator[str]:
    """Moves work, grades and comments to the roster's ids. Yields what the instructor should know."""
    known = register.load(course, lesson)
    for key in known:
        _finish_move(course, lesson, known, key)
    wanted = pending(course, lesson)
    former = {key: known[key].student for key in wanted}
    # A corrected roster may swap two students, so work first leaves any id that is not its own.
    for key in (key for key in wanted if not known[key].is_made_up):
        _move(course, lesson, known, key, _own_id(key, known[key].name), is_made_up=True)
    with course.gradebook() as book:
        with_work = {*course.submitters(lesson), *(work.student_id for work in book.assignment_submissions(lesson))}
        on_canvas = {student.id for student in book.students if student.lms_user_id}
    for key, student in wanted.items():
        if student in with_work:
            yield f"{known[key].student} seems to be {student}, and both have work. Neither was moved."
        else:
            _move(course, lesson, known, key, student, is_made_up=False)
            is_by_id = key.startswith("canvas:") and student in on_canvas
            yield f"{former[key]} is now {student}, from the roster{'' if is_by_id else ', by name alone'}"


def _move(course: Course, lesson: str, known: Register, key: str, student: str, is_made_up: bool) -> None:
    sender = known[key]
    sender.moving_from, sender.student, sender.is_made_up = sender.student, student, is_made_up
    register.save(register.file(course, lesson), known)
    _finish_move(course, lesson, known, key)


def _finish_move(course: Course, lesson: str, known: Register, key: str) -> None:
    """It can be stopped anywhere, and run again."""
    old, new = known[key].moving_from, known[key].student
    if not old:
        return
    steps = ("submitted", "autograded", "feedback")
    places = [(course.folder(step, lesson, old), course.folder(step, lesson, new)) for step in steps]
    places += [(place(lesson, old), place(lesson, new)) for place in (course.record, course.replaced)]
    for source, target in (pair for pair in places if pair[0].exists()):
        if target.exists():  # left over from work that has gone
            files.move(target, files.next_numbered(course.results(lesson) / "displaced" / new))
        files.move(source, target)
        with contextlib.suppress(OSError):
            source.parent.rmdir()  # only if that was the last of the student's folders
    is_ours_alone = old not in register.made_up_ids(course) and not known[key].is_made_up
    with course.gradebook() as book:
        owner = book.update_or_create_student(new)
        for work in book.assignment_submissions(lesson):
            if work.student_id == old:
                work.student = owner
        book.db.commit()
        if is_ours_alone and (
            ghost := next((one for one in book.students if one.id == old and not one.submissions), None)
        ):
            book.db.delete(ghost)
            book.db.commit()
    known[key].moving_from = ""
    register.save(register.file(course, lesson), known)


def called(course: Course, lesson: str, name: str) -> list[str]:
    """Those who have submitted and have this id, or else this full name in either order."""
    if name in (submitters := course.submitters(lesson)):
        return [name]
    names = {student: {_bare(student)} for student in submitters}
    for sender in register.load(course, lesson).values():
        names.get(sender.student, set()).add(_bare(sender.name))
    with course.gradebook() as book:
        for student in book.students:
            names.get(student.id, set()).update(_listed(student).names)
    first, _, last = name.strip().rpartition(" ")
    return [student for student in submitters if names[student] & {_bare(name), _bare(last + first)}]


def describe_students(course: Course, lesson: str) -> None:
    """Gives Formgrader a name to show for each student who has none, and the gradebook Canvas's ids."""
    senders = {sender.student: (key, sender) for key, sender in register.load(course, lesson).items()}
    submitters = set(course.submitters(lesson))
    with course.gradebook() as book:
        for student in (student for student in book.students if student.id in submitters):
            key, sender = senders.get(student.id, ("", SenderRecord(student.id, student.id)))
            if student.first_name is None and student.last_name is None:
                first, _, student.last_name = (sender.name or student.id).rpartition(" ")
                student.first_name = first
            if key.startswith("canvas:") and sender.is_made_up:
                student.lms_user_id = key.partition(":")[2]
        book.db.commit()
