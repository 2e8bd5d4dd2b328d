"""Finds the slips that make fair hunts, and proves those that are listed."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from checker.course import hunts
from checker.course.hunts import Hunt, Program
from checker.course.mutating import mutants
from checker.course.teaching import with_lessons
from checker.course.verifying import Proof, attempt, told, try_lazy_answers
from checker.errors import UsageError
from checker.exercises.model import Task
from checker.judging.judge import Judge
from checker.judging.verdict import Verdict

# A mutant says what was done to it. A student who made the slip would simply have left the text out.
_TRACES = r"^(if \(false\) .*|/\*.*\*/;|pass  # .*)$|if \(true\) "
_MOST_MUTANTS = 5  # from one program, so that the commonest slips do not crowd out the rest


def _as_hunt(program: Program, text: str) -> Hunt:
    pairs = enumerate(zip(program.cell.split("\n"), text.split("\n"), strict=True), 1)
    changed = [(number, new) for number, (old, new) in pairs if old != new]
    if len(changed) != 1:
        raise UsageError(f"A slip must change one line of {program.name}, but one changes {len(changed)}.")
    return Hunt(program, changed[0][0], re.sub(_TRACES, "", changed[0][1].strip()))


def _verdicts_by_case(judge: Judge, hunt: Hunt) -> Iterator[Verdict]:
    entry = hunt.entry
    assert isinstance(entry.exercise, Task)
    for case in hunt.program.cases(np.random.default_rng(0)):
        task = replace(entry.exercise, cases=lambda rng, case=case: [case], result_from=None)  # type: ignore[misc]
        yield attempt(judge, replace(entry, exercise=task), hunt.text)


def _examined(judge: Judge, hunt: Hunt) -> Hunt | None:
    """With what it causes, or None if it is harmless, is of no listed kind, or shows only for some values."""
    verdict = attempt(judge, hunt.entry, hunt.text)
    kind = hunts.kind_of(verdict)
    if verdict.status != "not-attempted" or kind not in hunts.kinds():
        return None
    failed = [other for other in _verdicts_by_case(judge, hunt) if other.status != "passed"]
    if kind not in map(hunts.kind_of, failed):
        return None
    seen = {*map(hunts.kind_of, failed), *(finding.kind for other in failed for finding in other.findings)}
    seen.update(*map(hunts.slow_causes, failed))
    taught = (finding.lesson for finding in with_lessons(verdict.findings) if finding.kind == kind)
    lesson = next(taught, None) or hunt.program.lesson
    return replace(hunt, kind=kind, lesson=lesson, other_kinds=sorted(seen & hunts.kinds().keys() - {kind}))


def discover(judge: Judge, program: Program) -> Iterator[Hunt]:
    """The program's own slips, and then some of its mutants, of kinds that it does not yet have twice."""
    own = [_as_hunt(program, slip.apply(program.cell)) for slip in program.slips]
    made = {(hunt := _as_hunt(program, mutant.text)).id: hunt for mutant in mutants(program.cell)}
    # Ids are hashes, so this order is fixed, yet favours no part of the program.
    others = [made[name] for name in sorted(made.keys() - {hunt.id for hunt in own})]
    found = list(filter(None, (_examined(judge, hunt) for hunt in own)))
    yield from found
    if program.speed_rule:  # A mutant would not be right.
        return
    taken = Counter(hunt.kind for hunt in found)
    for hunt in filter(None, (_examined(judge, hunt) for hunt in others)):
        if taken[hunt.kind] < 2:
            taken[hunt.kind] += 1
            yield hunt
        if taken.total() == len(found) + _MOST_MUTANTS:
            break


def write_listing(found: Iterable[Hunt]) -> None:
    rows = ([hunt.program.name, hunt.line, hunt.slip, hunt.kind, hunt.lesson, hunt.other_kinds] for hunt in found)
    hunts.LISTING.write_text("[\n" + ",\n".join(map(json.dumps, rows)) + "\n]\n", encoding="utf-8")


def broken_rules(judge: Judge, chosen: Iterable[Hunt], with_lazy: bool = True) -> Iterator[tuple[Hunt, list[str]]]:
    """Each must fail with its listed kind. Its program must pass with no finding, and no lazy answer in its place."""
    working: dict[str, Verdict] = {}
    proofs: dict[str, Proof] = defaultdict(Proof)
    for hunt in chosen:
        entry, name = hunt.entry, hunt.program.name
        if name not in working:
            working[name] = attempt(judge, entry, entry.solution)
            if with_lazy:
                try_lazy_answers(judge, entry, proofs[name])
        problems = list(proofs[name].broken_rules)
        if working[name].status != "passed" or working[name].findings:
            problems.append(f"{name} must pass cleanly, but it is {told(working[name])}")
        # Outputs alone cannot give a diagnosis, and a faulty program is not sent to a GPU.
        verdict = None if judge.outputs_only else attempt(judge, entry, hunt.text)
        if verdict and (verdict.status != "not-attempted" or hunts.kind_of(verdict) != hunt.kind):
            problems.append(f"line {hunt.line} of {name} must cause {hunt.kind}, but it is {told(verdict)}")
        yield hunt, problems
