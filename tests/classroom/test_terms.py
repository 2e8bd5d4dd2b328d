"""Plays random terms through the real commands, beside a simple model of the right grades. The two must agree."""

import copy
import csv
import itertools
import random
from dataclasses import dataclass, field

import pytest
from own_lesson import work
from submissions import question, zipped
from support import sample

from checker.classroom import files
from checker.classroom.gradebook import basis
from checker.course import catalogue

ON_CANVAS = {"ann": 11, "bo": 12, "cy": 13}
OTHER_SECTION = {"xi": 21, "yo": 22}
LATECOMER = {"lee": 15}  # His work comes in a download of its own.
IDS = ON_CANVAS | OTHER_SECTION | LATECOMER
BY_HAND = "dee"  # Her work is put straight into the course, with a timestamp as the exchange writes it.
ANOTHER_LESSON = catalogue.find_lesson("01").student_notebook.read_bytes()


@dataclass
class Model:
    key: dict
    points: dict
    held: dict = field(default_factory=dict)  # by student: the upload's number, and its answers or None
    hand: dict = field(default_factory=dict)  # by student and cell: the score, and the answer, points and verdict seen
    due: int = 23
    extension: int = 0
    submitted_at: int = 0

    def seen(self, student, cell):
        answer = (self.held[student][1] or {}).get(cell)
        return answer, self.points[cell], self.points[cell] * (answer == self.key[cell]) if cell in self.key else None

    def grade(self, student):
        """The final score, or None if it must not be exported."""
        if student not in self.held or self.held[student][1] is None:
            return None
        scores = []
        for cell in self.points:
            answer, points, score = self.seen(student, cell)
            if (student, cell) in self.hand:
                given, old_answer, old_points, old_score = self.hand[student, cell]
                stands = (old_answer, old_points) == (answer, points) and score in (old_score, given)
                if stands:  # Once the verdict has come to agree with it, it is a grade for that verdict.
                    self.hand[student, cell] = given, answer, points, score
                score = given if stands else None
            scores.append(score)
        if None in scores:
            return None
        return 0 if student == BY_HAND and self.submitted_at > self.due + self.extension else sum(scores)

    def grades(self):
        return {student: self.grade(student) for student in (*IDS, BY_HAND)}


class Term:
    def __init__(self, rng, lesson, room, pitfalls, folder, monkeypatch):
        self.rng, self.lesson, self.room, self.pitfalls = rng, lesson, room, pitfalls
        self.folder, self.monkeypatch = folder, monkeypatch
        self.numbers, self.downloads, self.has_roster = itertools.count(500), [{}], False
        self.sent = {}
        room.edit_source(lambda cells: cells.append(question("why", "Because.")))
        with (room.root / "nbgrader_config.py").open("a") as config:
            config.write('c.LateSubmissionPlugin.penalty_method = "zero"\n')
        pitfalls("course", room.root)
        self.model = Model(dict(lesson.key), lesson.points | {"why": 4})
        self.maybe = None  # what the model would be, had an interrupted command taken effect

    def answers(self, student):
        """A resubmission mostly changes one answer."""
        fresh = {"a": self.rng.randint(1, 2), "b": self.rng.randint(1, 2), "why": self.rng.choice(["So.", "Thus."])}
        old, changed = self.model.held.get(student, (0, None))[1], self.rng.choice(list(fresh))
        return old | {changed: fresh[changed]} if old else fresh

    def id_of(self, student):
        is_listed = student == BY_HAND or (self.has_roster and student in ON_CANVAS)
        return student if is_listed else f"{student}_{IDS[student]}"

    def notebook(self, number, answers):
        """The same file each time that it is downloaded, and one that no other upload has."""
        content = work(self.room, answers) if answers else ANOTHER_LESSON
        return self.sent.setdefault(number, content + b" " * number)

    def archive(self, uploads):
        members = {}
        for student, upload in uploads.items():
            mark = "_LATE" if student in LATECOMER else ""
            members[f"{student}{mark}_{IDS[student]}_{upload[0]}_mine.ipynb"] = self.notebook(*upload)
        return zipped(self.folder / "download.zip", members)

    def send(self, uploads, *options):
        archive, after = self.archive(uploads), copy.deepcopy(self.model)
        if sum(not answers for _, answers in uploads.values()) > len(uploads) / 2:
            before = self.room.snapshot()
            assert "nothing was changed" in self.room.run("grade", archive, *options, status=2)
            assert self.room.snapshot() == before
            return
        for student, (number, answers) in uploads.items():
            held_number, held = after.held.get(student, (0, None))
            if options or number >= held_number or (answers and not held):
                after.held[student] = number, answers
        if self.run("grade", archive, *options):
            self.model = after
        else:
            self.maybe = after

    def run(self, *arguments):
        """Whether it ran to its end. One run in three is stopped at a file that it writes or moves."""
        steps, is_stopped = self.rng.randint(1, 16) if self.rng.random() < 1 / 3 else -1, False

        def stopping(act):
            def step(*paths):
                nonlocal steps, is_stopped
                if (steps := steps - 1) == 0:
                    is_stopped = True
                    raise KeyboardInterrupt
                act(*paths)

            return step

        with self.monkeypatch.context() as patch:
            patch.setattr(files, "write", stopping(files.write))
            patch.setattr(files, "move", stopping(files.move))
            try:
                self.room.run(*arguments)
            except AssertionError:
                if not is_stopped:
                    raise
        return not is_stopped

    def upload(self):
        uploads = dict(self.downloads[-1])
        for student in self.rng.sample(list(ON_CANVAS), 2):
            uploads[student] = next(self.numbers), self.answers(student) if self.rng.random() < 0.9 else None
        self.downloads.append(uploads)
        self.send(uploads)

    def earlier_download(self):
        self.send(self.rng.choice(self.downloads[1:]), *self.rng.choice([[], ["--force"]]))

    def wrong_download(self):
        self.send({student: (next(self.numbers), None) for student in ON_CANVAS}, *self.rng.choice([[], ["--force"]]))

    def late_work(self):
        uploads = {student: (next(self.numbers), self.answers(student)) for student in LATECOMER}
        self.send(uploads, *self.rng.choice([[], ["--force"]]))

    def other_section(self):
        """Its download, which may also hold one of ours, is graded by mistake and then undone in either way."""
        right = {student: upload for student, upload in self.model.held.items() if student in ON_CANVAS}
        students = [*OTHER_SECTION, *self.rng.sample(sorted(right), self.rng.randint(0, 1))]
        wrong = {student: (next(self.numbers), self.answers(student)) for student in students}
        before = self.model.held
        self.room.run("grade", self.archive(wrong))
        self.model.held = before | wrong
        self.check()
        can_force = sum(not answers for _, answers in right.values()) <= len(right) / 2
        undo = (self.archive(right), "--force") if can_force and self.rng.random() < 0.7 else None
        undo = undo or (self.archive(wrong), "--undo")
        if not self.run("grade", *undo) and self.exported() and self.holds(("xi", wrong["xi"])):
            self.room.run("grade", *undo)
        self.model.held = before
        assert not {self.id_of(student) for student in OTHER_SECTION} & set(self.room.grade())

    def hand_in(self):
        answers, self.model.submitted_at = self.answers(BY_HAND), self.rng.choice([11, 13])
        self.room.submit(BY_HAND, self.notebook(number := next(self.numbers), answers))
        self.room.submit(BY_HAND, f"2030-01-01 {self.model.submitted_at}:00:00 UTC".encode(), "timestamp.txt")
        self.model.held[BY_HAND] = number, answers
        self.run("grade")

    def correct_lesson(self):
        name = self.rng.choice("ab")
        if self.rng.random() < 0.7:
            self.lesson.key[name] = self.model.key[name] = 3 - self.lesson.key[name]
        else:
            self.lesson.points[name] = self.model.points[name] = 5 - self.lesson.points[name]
        self.lesson.build()
        self.pitfalls("course", self.room.root)
        self.run("grade")

    def new_checker(self):
        version = str(next(self.numbers))
        self.monkeypatch.setattr(basis, "_checker", lambda: version)

    def grade_by_hand(self):
        for student in (student for student, (_, answers) in self.model.held.items() if answers):
            for cell in ["why"] * (self.rng.random() < 0.9) + self.rng.sample("ab", self.rng.choice([0, 0, 1])):
                score = self.rng.randint(0, 2)
                self.room.set_by_hand(self.id_of(student), cell if cell == "why" else f"15_{cell}", score)
                self.model.hand[student, cell] = score, *self.model.seen(student, cell)

    def move_due_date(self):
        self.model.due = self.rng.choice([10, 12, 14])
        with self.room.gradebook() as book:
            book.update_or_create_assignment(self.lesson.name, duedate=f"2030-01-01 {self.model.due}:00:00 UTC")
            if BY_HAND in self.model.held:
                self.model.extension = self.rng.choice([0, 2])
                book.grant_extension(self.lesson.name, BY_HAND, hours=self.model.extension)

    def import_roster(self):
        self.has_roster = True
        with self.room.gradebook() as book:
            for student, number in ON_CANVAS.items():
                book.update_or_create_student(student, lms_user_id=str(number))
        self.run("grade")

    def overwrite_results(self):
        """As nbgrader does when it autogrades without our plug-ins."""
        for file in self.room.root.glob("autograded/*/*/*.ipynb"):
            file.write_text("{}")
        with self.room.gradebook() as book:
            for submission in book.notebook_submissions(self.lesson.name, self.lesson.name):
                for grade in submission.grades:
                    grade.auto_score, grade.needs_manual_grade = 0, grade.manual_score is not None
            book.db.commit()

    def exported(self):
        people = [*IDS.items(), (BY_HAND, 14)]
        rows = [f"{student},{number},{student},A," for student, number in people]
        sheet = self.folder / "sheet.csv"
        sheet.write_text("\n".join(["Student,ID,SIS Login ID,Section,Lab 15: numbers (7)", *rows]))
        self.room.run("export", sheet, "--overwrite")
        filled = csv.reader(sheet.with_name("sheet-filled.csv").read_text("utf-8-sig").splitlines()[1:])
        return {row[0]: float(row[4]) if row[4] else None for row in filled}

    def check(self):
        exported = self.exported()
        if self.maybe and all(map(self.holds, self.maybe.held.items())):  # A download is taken whole or not at all.
            self.model = self.maybe
        self.maybe = None
        assert all(map(self.holds, self.model.held.items()))
        assert exported == self.model.grades()
        return exported

    def holds(self, upload):
        student, (number, _) = upload
        file = self.room.file("submitted", self.id_of(student))
        return file.exists() and file.read_bytes() == self.sent[number]


EVENTS = ("upload", "upload", "earlier_download", "wrong_download", "hand_in", "correct_lesson", "correct_lesson")
EVENTS += ("grade_by_hand", "grade_by_hand", "move_due_date", "import_roster", "overwrite_results", "new_checker")
EVENTS += ("other_section", "other_section", "late_work")


@pytest.mark.parametrize("seed", sample(range(3), 3))
def test_the_grades_of_a_random_term_are_the_models(own, pitfalls, tmp_path, monkeypatch, seed):
    rng = random.Random(seed)
    term, scores = Term(rng, *own, pitfalls, tmp_path, monkeypatch), []
    for event in ("hand_in", "upload", "upload", "grade_by_hand", *rng.sample(EVENTS, len(EVENTS))):
        print(event)  # Shown if the test fails.
        getattr(term, event)()
        scores += term.check().values()
    assert len(set(scores)) > 2
