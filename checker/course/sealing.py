"""Puts into a released notebook what `check` and `hint` need for an instructor's own lesson, and nothing private.

It holds each exercise's hints and starter and, for a task, its harness, its rules and the visible cases with their
right results. It holds no solution, known answer, reference, hidden case or maker of cases, and no expected value.
"""

import base64
import contextlib
import itertools
import json
import pickle
import re
import sys
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np

from checker.course import catalogue, shipping
from checker.course.catalogue import METADATA_KEY, Lesson
from checker.course.verifying import attempt, text_of
from checker.errors import UsageError
from checker.exercises.inputs import holds_array
from checker.exercises.model import Case, CFunction, CProgram, Edit, Exercise, Question, Task, Wrong
from checker.exercises.rules import Need, needs_of
from checker.judging import solutions
from checker.judging.judge import Judge
from checker.judging.trials import Trials
from checker.worker.process import Worker

SEAL_FORMAT = 1
_KINDS = {kind.__name__: kind for kind in (CFunction, CProgram, Task, Question)}
# Only these leave the instructor's machine, so that a field which is added later is private until it is listed.
_PUBLIC = (
    "id name form hints language choices harness result_from host_may_compute forbids rules advice tolerance "
    "weights call support"
).split()
_FUNCTIONS_OF_A_CASE = ("reference", "stdin", "arguments")
# A reference such as `np.sort` is no secret.
_SHARED = ("builtins", "numpy", "checker.exercises.model")
_NO_SOLUTION = "# The solution is not part of this notebook."
_SETUP_CALL = re.compile(r"^setup\((.*)\)", re.MULTILINE)
_IN_SETUP = re.compile(r'^setup\(.*\blesson="([^"]+)"', re.MULTILINE)


@dataclass(frozen=True, kw_only=True)
class Withheld(Question):
    """A question that only the grader can judge: even a digest of a small answer would give it away."""


@dataclass(frozen=True)
class Sealed(Lesson):
    contents: str = ""

    @cached_property
    def _opened(self) -> Any:
        return _open(self.contents)

    @cached_property
    def _notebook(self) -> Any:
        return self._opened["notebook"]

    @property
    def notebook(self) -> Any:
        """Its code cells, as the instructor's notebook has them but for the solutions."""
        return self._notebook

    @cached_property
    def declared(self) -> dict[str, Exercise]:
        own = (_unpacked(stated) for stated in pickle.loads(base64.b64decode(self._opened["exercises"])))
        return Lesson(self.name, catalogue.BUILT_IN).exercises | {exercise.id: exercise for exercise in own}


def _open(text: str) -> Any:
    try:
        opened = json.loads(zlib.decompress(base64.b64decode(text)))
    except (ValueError, zlib.error):
        raise UsageError("The notebook's first cell has been damaged. Copy it from a fresh download.") from None
    if opened["format"] > SEAL_FORMAT:
        raise UsageError("This notebook was made with a later cuda-pitfalls. Install the one that your course names.")
    return opened


def unseal(text: str) -> Sealed:
    return Sealed(_open(text)["notebook"]["metadata"][METADATA_KEY]["lesson"], Path(), text)


def find_in(cells: Sequence[str]) -> Sealed | None:
    return next((unseal(found[1]) for text in cells if (found := _IN_SETUP.search(text))), None)


def with_seal(setup_cell: str, seal: str) -> str:
    """The set-up cell's text, with the seal as an argument of its call to `setup`."""
    if not (call := _SETUP_CALL.search(setup_cell)):
        raise UsageError("its set-up cell does not call `setup`")
    arguments = ", ".join(filter(None, [call[1], f'lesson="{seal}"']))
    return f"{setup_cell[: call.start()]}setup({arguments}){setup_cell[call.end() :]}"


def seal(lesson: Lesson, notebook: Any) -> str:
    """`notebook` is the instructor's, as the course has it."""
    cells = list(_public_cells(notebook))
    gradings = (cell["metadata"].get("nbgrader", {}) for cell in cells)
    points = {grading["grade_id"]: grading["points"] for grading in gradings if grading.get("grade")}
    own = [exercise for exercise in _own(lesson) if exercise.id in points]
    secrets = {
        id(secret): f"`{name}` of {exercise.id}"
        for exercise in own
        for name in ("reference", "cases", "hidden_cases", "expected")
        if callable(secret := getattr(exercise, name, None)) and getattr(secret, "__module__", "") not in _SHARED
    }

    def veto(value: object) -> str | None:
        secret = "a known answer" if isinstance(value, Exercise | Edit | Wrong) else secrets.get(id(value))
        return secret and f"a harness or a rule uses {secret}, which is private"

    packed = [_packed(lesson.exercises[exercise.id]) | {"points": points[exercise.id]} for exercise in own]
    contents = {
        "format": SEAL_FORMAT,
        "notebook": {
            "metadata": {key: notebook["metadata"][key] for key in (METADATA_KEY, "kernelspec")},
            "cells": cells,
        },
        "exercises": base64.b64encode(shipping.dumps(packed, veto)).decode(),
    }
    return base64.b64encode(zlib.compress(json.dumps(contents).encode(), 9)).decode()


def _own(lesson: Lesson) -> list[Exercise]:
    """A copy of one of our lessons imports our declarations, and students have those."""
    declared = list(lesson.declared.values()) if lesson.source.with_suffix(".py").exists() else []
    ours = getattr(sys.modules.get(f"checker.exercises.lesson_{lesson.name[:2]}"), "EXERCISES", ())
    return [exercise for exercise in declared if not any(exercise is other for other in ours)]


def _public_cells(notebook: Any) -> Iterator[dict[str, Any]]:
    for cell in (cell for cell in notebook["cells"] if cell["cell_type"] == "code"):
        role, metadata = cell["metadata"].get(METADATA_KEY, {}).get("role"), cell["metadata"]
        if role in ("answer", "check") or not (role or "nbgrader" in metadata):
            kept = {key: metadata[key] for key in (METADATA_KEY, "nbgrader") if key in metadata}
            text = _NO_SOLUTION if role == "answer" else "".join(cell["source"])
            yield {"cell_type": "code", "id": cell.get("id"), "metadata": kept, "source": text}


def _packed(exercise: Exercise) -> dict[str, Any]:
    stated = {part.name: getattr(exercise, part.name) for part in fields(exercise) if part.name in _PUBLIC}
    stated["kind"] = next(name for name, kind in _KINDS.items() if isinstance(exercise, kind))
    if isinstance(exercise, Task):
        # The judge draws twice, to see what changes with the values. The grader's seed has no part in this.
        draws = [exercise.cases(np.random.default_rng([zlib.crc32(exercise.id.encode()), draw])) for draw in range(2)]
        functions = {name: getattr(exercise, name) for name in _FUNCTIONS_OF_A_CASE if hasattr(exercise, name)}
        stated["draws"], stated["results"] = draws, {}
        for name, function in functions.items():
            stated["results"][name] = [(case, function(*case.values())) for cases in draws for case in cases]
            for case in _with_twins_arrays(*draws) if isinstance(exercise, CFunction) else ():
                with contextlib.suppress(Exception):  # Its parts may not fit each other, and it is then never run.
                    stated["results"][name].append((case, function(*case.values())))
        if timed := [case for cases in draws for case in cases if Need.SOLUTION in needs_of(exercise.rules, case)]:
            with contextlib.closing(Worker("emulator")) as worker:
                trials = Trials(worker, exercise, solutions.answer_of(worker, exercise))
                stated["results"]["solution_times"] = [(case, trials.times(case)) for case in timed]
    return stated


def _with_twins_arrays(cases: Sequence[Case], twins: Sequence[Case]) -> Iterator[Case]:
    """What the judge runs in order to find out whether the host did the work."""
    for case, twin in zip(cases, twins, strict=True):
        yield {name: twin[name] if holds_array(value) else value for name, value in case.items()}


def _recorded(results: Sequence[tuple[Case, object]], *parts: object) -> Any:
    """Stands in for a function of a case's parts. The judge passes the very arrays that were shipped."""

    def is_same(shipped: object, given: object) -> bool:
        return shipped is given or (type(shipped) is type(given) in (int, float, str) and shipped == given)

    return next(result for case, result in results if all(map(is_same, case.values(), parts)))


def _unpacked(stated: dict[str, Any]) -> Exercise:
    kind = _KINDS[stated.pop("kind")]
    stated |= {"also_right": (), "wrong": ()}
    if kind is Question:
        return Withheld(**stated, expected=None)
    turns = itertools.cycle(stated.pop("draws"))
    stated |= {name: partial(_recorded, recorded) for name, recorded in stated.pop("results").items()}
    stated["cases"] = lambda rng: next(turns)
    return kind(**stated)


def leaks(lesson: Lesson, release: Any) -> Iterator[str]:
    """What is private in a released notebook, its seal included."""
    sealed = find_in(["".join(cell["source"]) for cell in release["cells"]])
    assert sealed
    packed = base64.b64decode(sealed._opened["exercises"]).decode(errors="replace")
    texts = [*_strings(release), *_strings(sealed.notebook), packed]
    everything = " ".join(form for text in texts for form in (_squeezed(text), "".join(_lines(text))))
    private = {exercise.id for exercise in _own(lesson)}.intersection(sealed.exercise_ids)
    for entry in (entry for entry in lesson.entries if entry.exercise.id in private):
        exercise, given = entry.exercise, set(_lines(entry.starter))
        rights = {"the solution": entry.solution}
        rights |= {f"right answer {n}": text_of(entry, right) for n, right in enumerate(exercise.also_right, 1)}
        for name, text in rights.items():
            # With the line above it, since a hint may well name the one call that a repair needs.
            new = [above + line for above, line in itertools.pairwise(["", *_lines(text)]) if line not in given]
            if new and all(lines in everything for lines in new):
                yield f"every line of {name} of {exercise.id} is in the release"


def problems(judge: Judge, lesson: Lesson) -> Iterator[str]:
    """What would be wrong with the lesson's release: it must hold nothing private, and judge as the lesson does."""
    release = json.loads(lesson.student_notebook.read_bytes())
    try:
        contents = seal(lesson, json.loads(lesson.instructor_notebook.read_bytes()))
    except UsageError as error:
        yield f"it cannot carry its exercises: {error}"
        return
    release["cells"].append({"source": with_seal("setup()", contents)})
    yield from leaks(lesson, release)
    shipped = unseal(contents).declared
    for entry in (entry for entry in lesson.entries if isinstance(entry.exercise, Task)):
        verdict = attempt(judge, replace(entry, exercise=shipped[entry.exercise.id]), entry.solution)
        if verdict.status != "passed":
            yield f"the solution of {entry.exercise.id} does not pass its check there: {verdict.message}"


def _squeezed(text: str) -> str:
    return re.sub(r"\s+", "", text)


def _lines(text: str) -> Iterator[str]:
    return filter(None, (_squeezed(re.split(r"#|//", line)[0]) for line in text.splitlines()))


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)
    elif isinstance(value, str):
        yield value
