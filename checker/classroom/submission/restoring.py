"""Puts a submitted notebook back into the lesson's order, whatever was duplicated, deleted, moved or stripped.

Each of the instructor's cells appears once. The student's own cells follow the cell that they followed before.
"""

import hashlib
import itertools
import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from checker.classroom.submission.assignment import Assignment, Slot
from checker.classroom.submission.dependencies import needed
from checker.classroom.submission.reading import Written, WrittenCell
from checker.judging.judge import is_starter
from checker.source.cell_analysis import Code, analyse


@dataclass(frozen=True, eq=False)
class Placed:
    slot: Slot | None  # None for a cell of the student's own
    written: WrittenCell | None  # None where the instructor's text stands

    @property
    def text(self) -> str:
        source = self.written or self.slot
        return source.text if source else ""

    @property
    def kind(self) -> str:
        source = self.slot or self.written
        return source.kind if source else ""

    @property
    def code(self) -> Code:
        return analyse(self.text if self.kind == "code" else "")


@lru_cache(maxsize=256)
def _is_untouched(text: str, starter: str) -> bool:
    code = analyse(text)
    if not code.is_python:
        return text.split() == starter.split()
    return code.is_valid and is_starter(code.text, starter)


def _match(assignment: Assignment, cells: Sequence[WrittenCell]) -> dict[WrittenCell, Slot]:
    by_id = {slot.id: slot for slot in assignment.slots}
    by_text = defaultdict(list)
    for slot in assignment.slots:
        by_text[slot.text.strip()].append(slot)
    matches = {}
    for cell in cells:
        alike = by_text[cell.text.strip()] if cell.text.strip() else []
        found = [by_id[name] for name in cell.ids if name in by_id] or (alike if len(alike) == 1 else [])
        if found:
            matches[cell] = found[0]
    return matches


def _choose_answer(
    assignment: Assignment, slot: Slot, cells: Sequence[WrittenCell], matches: dict[WrittenCell, Slot]
) -> WrittenCell | None:
    """The last attempt above the check, as in a run from the top. Failing that, the marked one, or the last."""
    name = assignment.exercises[slot.exercise].name
    rivals = {other for other in assignment.answers.values() if assignment.exercises[other.exercise].name == name}
    # Where exercises share a name, an unmarked cell belongs to the one whose text it lies under.
    order = {other: number for number, other in enumerate(assignment.slots)}
    under, candidates, check_number = -1, [], 0
    for cell in cells:
        match = matches.get(cell)
        under = order[match] if match else under
        nearest = min(rivals, key=lambda rival: (abs(order[rival] - under), -order[rival]))
        code = analyse(cell.text if cell.kind == "code" or match is slot else "")
        is_free = nearest is slot and (match is None or match.role == "check")
        if match is slot or (is_free and name in code.defines):
            candidates.append((cell, code))
        if slot.exercise in code.checks and (match or not check_number):
            check_number = cell.number

    def rank(cell: WrittenCell, code: Code) -> tuple[int, ...]:
        is_above = cell.number <= check_number
        is_attempt = bool(code.text.strip() or not code.is_python) and not _is_untouched(cell.text, slot.text)
        is_marked_stray = not is_above and matches.get(cell) is slot
        return name in code.defines, is_attempt, code.is_valid, is_above, is_marked_stray, cell.number

    return max(candidates, key=lambda candidate: rank(*candidate))[0] if candidates else None


def restore(assignment: Assignment, written: Written) -> list[Placed]:
    matches = _match(assignment, written.cells)
    filled: dict[Slot, WrittenCell] = {}
    for slot in assignment.answers.values():
        if answer := _choose_answer(assignment, slot, written.cells, matches):
            filled[slot] = answer
    answered = {cell: slot for slot, cell in filled.items()}

    before: dict[Slot, list[WrittenCell]] = defaultdict(list)
    after: dict[Slot | None, list[WrittenCell]] = defaultdict(list)
    previous: Slot | None = None
    for cell in written.cells:
        match = answered.get(cell) or matches.get(cell)
        previous = match or previous
        is_instructors = match and match.role != "answer" and cell.text.strip() == match.text.strip()
        if cell in answered or is_instructors or not cell.text.strip():
            continue
        if match and match.role == "answer":
            # Half of a split cell, or another copy. Only an addition that came later may stay later.
            is_addition = match in filled and cell.number > filled[match].number and _adds_to(assignment, match, cell)
            (after if is_addition else before)[match].append(cell)
        elif match and match.is_editable and match not in filled:
            filled[match] = cell
        elif not match or cell.kind == "code":
            after[previous].append(cell)

    for above, slot in itertools.pairwise(assignment.slots):
        # A question's answer that has lost its id is known by its place.
        is_lost = slot.is_editable and slot.role != "answer" and slot not in filled
        if is_lost and after[above] and after[above][0].kind == slot.kind:
            filled[slot], *after[slot] = after.pop(above)

    placed = [Placed(None, cell) for cell in after[None]]
    for slot in assignment.slots:
        placed += [Placed(None, cell) for cell in before[slot]]
        placed += [Placed(slot, filled.get(slot)), *(Placed(None, cell) for cell in after[slot])]
    return placed


def _adds_to(assignment: Assignment, slot: Slot, cell: WrittenCell) -> bool:
    return assignment.exercises[slot.exercise].name not in analyse(cell.text).defines


def holds_answers(placed: Sequence[Placed]) -> bool:
    return any(cell.slot and cell.slot.role == "answer" and cell.written for cell in placed)


def attempted(placed: Sequence[Placed]) -> dict[str, str]:
    """The text of each answer that differs from its starter."""
    answers = ((cell.slot, cell.text) for cell in placed if cell.slot and cell.slot.role == "answer" and cell.written)
    return {slot.exercise: text for slot, text in answers if not _is_untouched(text, slot.text)}


def cells_for(assignment: Assignment, placed: Sequence[Placed], exercise: str) -> tuple[int, list[int]]:
    """The position of the exercise's answer, and those of all the cells to run for it, in order."""
    answer = next(number for number, cell in enumerate(placed) if cell.slot is assignment.answers[exercise])
    check = next(number for number, cell in enumerate(placed) if cell.slot and cell.slot.id == exercise)
    name = assignment.exercises[exercise].name
    return answer, needed([cell.code for cell in placed], answer, max(answer + 1, check), name)


def written_for(assignment: Assignment, placed: Sequence[Placed], name: str) -> list[str]:
    """What the student wrote for the graded cell `name`."""
    if name in assignment.answers:
        cells = [placed[position] for position in cells_for(assignment, placed, name)[1]]
    else:
        slots, under, cells = assignment.cells_of(name), None, []
        for cell in placed:
            under = cell.slot or under
            if under in slots:
                cells.append(cell)
    return [cell.text for cell in cells if cell.written]


def work_digests(assignment: Assignment, placed: Sequence[Placed]) -> dict[str, str]:
    """For each graded cell, a digest that changes only with the student's work on it."""
    everything = [cell.text for cell in placed if cell.written]
    tasks = {slot.id for slot in assignment.slots if slot.grading.get("task")}  # Their answer may be anywhere.
    work = {name: everything if name in tasks else written_for(assignment, placed, name) for name in assignment.points}
    return {name: hashlib.sha256(json.dumps(texts).encode()).hexdigest() for name, texts in work.items()}
