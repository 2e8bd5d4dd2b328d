"""Proves that an exercise accepts right answers and refuses wrong ones for the intended reason."""

import re
import shutil
import tempfile
import textwrap
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from checker.course.catalogue import BUILT_IN, Entry, Lesson
from checker.course.dependence import dependent_lines
from checker.course.lazy_answers import lazy_answers
from checker.course.mutating import HOST_SAYS, KERNEL_SAYS, Mutant, mutants, with_printing
from checker.emulator.events import Launched
from checker.exercises.model import Edit, Task
from checker.judging.judge import Judge, is_starter
from checker.judging.replay import judge_cells
from checker.judging.verdict import Verdict
from checker.source.texts import Cell


@dataclass
class Proof:
    broken_rules: list[str] = field(default_factory=list)
    right: int = 0
    wrong: int = 0
    lazy: int = 0
    mutants: int = 0


def text_of(entry: Entry, variant: Edit | str) -> str:
    return variant.apply(entry.solution) if isinstance(variant, Edit) else textwrap.dedent(variant).strip("\n")


def attempt(judge: Judge, entry: Entry, answer: str) -> Verdict:
    """Judges `answer` as if it were typed into the exercise's cell, with no other exercise done."""
    return judge_cells(judge, entry.exercise, _cells(entry, answer), entry.starter)


def _cells(entry: Entry, answer: str) -> list[Cell]:
    texts = enumerate([*entry.preamble, answer], 1)
    return [Cell(f"<{entry.lesson.name} {number}>", f"cell [{number}]", text) for number, text in texts]


@contextmanager
def beside_its_files(judge: Judge, lesson: Lesson) -> Iterator[None]:
    """Answers run among copies of the headers and data that lie with the lesson's source, as a student's would."""
    files, usual = lesson.support_files, judge.worker.working_folder
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        for name, file in files.items():
            Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, Path(folder, name))
        judge.worker.working_folder = Path(folder) if files else usual
        try:
            yield
        finally:
            judge.worker.working_folder = usual


def told(verdict: Verdict) -> str:
    details = [verdict.cause, verdict.case, verdict.message, *(finding.headline for finding in verdict.findings)]
    return f"{verdict.status} ({'; '.join(filter(None, details))})"


def verify(
    judge: Judge,
    entry: Entry,
    with_mutants: bool = False,
    on_verdict: Callable[[Verdict], None] | None = None,
    with_lazy: bool = True,
) -> Proof:
    """`on_verdict` is shown the verdict on the starter, and on each wrong answer and mutant."""

    def refused(answer: str) -> Verdict:
        verdict = attempt(judge, entry, answer)
        if on_verdict:
            on_verdict(verdict)
        return verdict

    exercise, proof = entry.exercise, Proof(right=1 + len(entry.exercise.also_right), wrong=len(entry.exercise.wrong))
    problems = proof.broken_rules
    if not exercise.also_right or len(exercise.wrong) < 2:
        problems.append("it needs one more right answer and two wrong ones")
    # Some starters give the right output, by an unsafe or slow way.
    if not judge.outputs_only and (verdict := refused(entry.starter)).status != "not-attempted":
        problems.append(f"the starter must fail as not attempted, but it is {told(verdict)}")

    rights = {f"right answer {number}": text_of(entry, right) for number, right in enumerate(exercise.also_right, 1)}
    problems += [f"{name} is the solution again" for name, text in rights.items() if is_starter(text, entry.solution)]
    for name, text in {"the solution": entry.solution, **rights}.items():
        verdict = attempt(judge, entry, text)
        if verdict.status != "passed" or verdict.findings or "disagreed" in verdict.note:
            problems.append(f"{name} must pass cleanly, but it is {told(verdict)} {verdict.note}")
    problems += _printing_problems(judge, entry)

    # Outputs alone cannot give a diagnosis, and a faulty answer is not sent to a GPU.
    for wrong in () if judge.outputs_only else exercise.wrong:
        verdict = refused(text_of(entry, wrong.answer))
        causes = {verdict.cause, *(finding.kind for finding in verdict.findings[:1])}
        if verdict.status == "passed" or wrong.cause not in causes:
            problems.append(f"{wrong.mistake!r} must fail with {wrong.cause}, but it is {told(verdict)}")
    if with_lazy:
        try_lazy_answers(judge, entry, proof)
    if with_mutants and isinstance(exercise, Task) and not judge.outputs_only:
        problems += _surviving_mutants(refused, entry, exercise, proof)
    return proof


def try_lazy_answers(judge: Judge, entry: Entry, proof: Proof) -> None:
    """One that fails for another reason than its shortcut, as when it does not fit this solution, proves nothing."""
    task = entry.exercise
    if not isinstance(task, Task) or judge.outputs_only:
        return
    for lazy in lazy_answers(task, entry.solution):
        if any(part in lazy.shortcut for part in task.harmless):
            continue
        verdict = attempt(judge, replace(entry, exercise=lazy.task, starter=""), lazy.text)
        proof.lazy += verdict.cause in lazy.causes
        if verdict.status == "passed" and not (lazy.control and attempt(judge, entry, lazy.control).status == "passed"):
            remedy = "add a larger case or a rule that catches it, or list it as harmless"
            proof.broken_rules.append(f"this lazy answer passes; {remedy}: it {lazy.shortcut}")


def _printing_problems(judge: Judge, entry: Entry) -> Iterator[str]:
    """Students debug by printing, and that must never cost them a pass."""
    talkative = replace(entry, preamble=tuple(map(with_printing, entry.preamble)))
    verdict = attempt(judge, talkative, answer := with_printing(entry.solution))
    if verdict.status != "passed" or verdict.findings:
        yield f"the solution must pass with a `printf` and a `print` added, but it is {told(verdict)}"
        return
    has_own_kernel = KERNEL_SAYS in answer and verdict.run and verdict.run.of(Launched)
    has_own_function = re.search(rf"\b({entry.exercise.name}|main)\b.*\s*.*{HOST_SAYS}", answer)
    expected = [words for words, is_there in ((KERNEL_SAYS, has_own_kernel), (HOST_SAYS, has_own_function)) if is_there]
    shown = "".join(output for _, output in verdict.printed)
    if any(words not in shown for words in expected):
        yield "the verdict must show what the solution prints, but its harness swallows that"


def _surviving_mutants(judged: Callable[[str], Verdict], entry: Entry, task: Task, proof: Proof) -> Iterator[str]:
    shortcuts = [lazy.shortcut for lazy in lazy_answers(task, entry.solution)]
    unused = {part for part in task.harmless if not any(part in shortcut for shortcut in shortcuts)}
    for mutant in mutants(entry.solution):
        excuses = {part for part in task.harmless if part in mutant.line}
        unused -= excuses
        verdict = judged(mutant.text)
        has_passed = verdict.status == "passed"
        if entry.lesson.folder == BUILT_IN:  # It would be the checker's fault, which no other author can mend.
            yield from misplaced_blame(entry, mutant, verdict)
        proof.mutants += not has_passed
        if has_passed and not excuses:
            yield f"this mutant passes; add a case that catches it, or list it as harmless: {mutant.line}"
    yield from (f"no mutant holds the harmless text {part!r}" for part in unused)


def misplaced_blame(entry: Entry, mutant: Mutant, verdict: Verdict) -> Iterator[str]:
    """A line that a finding's advice blames must be the one that was changed, or depend on it."""
    cells = _cells(entry, mutant.text)
    lines = [(cell.label, number, line) for cell in cells for number, line in enumerate(cell.text.split("\n"), 1)]
    changed = [place[:2] for place in lines].index((cells[-1].label, mutant.number + 1))
    affected = dependent_lines([line for *_, line in lines], changed, entry.solution.split("\n")[mutant.number])
    allowed = {lines[number][:2] for number in affected}
    for finding in verdict.findings:
        for where in finding.blamed:
            if (where.label, where.line) not in allowed:
                yield f"{finding.cause} blames `{where.text}`, which does not depend on this mutant: {mutant.line}"


def fooled_by_outputs(judge: Judge, entry: Entry) -> tuple[int, int]:
    """How many of a task's known wrong answers `judge` passes, and how many there are."""
    wrong = entry.exercise.wrong if isinstance(entry.exercise, Task) else ()
    return sum(attempt(judge, entry, text_of(entry, known.answer)).status == "passed" for known in wrong), len(wrong)
