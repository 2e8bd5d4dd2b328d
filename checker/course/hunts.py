"""Bug hunts: working programs, each with one line changed or taken out. The programs lie beside the lessons."""

import hashlib
import json
import re
import tomllib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, Literal, NamedTuple, TypeGuard

import numpy as np

from checker.course.catalogue import BUILT_IN, Entry, Lesson, load_declarations
from checker.errors import UsageError
from checker.exercises.counting import frees_its_pinned_memory
from checker.exercises.model import Case, CFunction, Edit, Language, Rule, Task
from checker.judging.verdict import Verdict

FOLDER = BUILT_IN / "practice"
LISTING = FOLDER / "hunts.json"
_PYTHON_IMPORTS = """\
import numpy as np
import pycuda.autoinit
import pycuda.driver as cuda
from pycuda.compiler import SourceModule
"""
_FIRST_HINT = (
    "Follow the program by hand, for a small input if it takes one. For each buffer, how many bytes does it have, "
    "which line fills it, who uses which part of it, and which line frees it?"
)
_FIRST_HINT_ON_SPEED = (
    "Take a large input. How many launches and copies are there, and how many blocks and threads? Then follow one "
    "warp: do its lanes use neighbouring elements, and do the same work?"
)


@dataclass(frozen=True, kw_only=True)
class Program:
    lesson: int  # the last one that a student needs, to read it
    name: str  # of the function that is checked
    prompt: str
    text: str
    cases: Callable[[np.random.Generator], Sequence[Case]]
    reference: Callable[..., object]
    call: str = ""  # as a CFunction's; only a program in CUDA C has one
    options: str = ""  # for `%%cuda`
    result_from: Literal["kernel", "device"] | None = "kernel"
    slips: Sequence[Edit] = ()  # beside its mutants; each changes one line
    speed_rule: Rule | None = None  # With one, its hunts are those in which it is still right, and slow.

    @property
    def language(self) -> Language:
        return "cuda-c" if self.call else "pycuda"

    @property
    def cell(self) -> str:
        if self.call:
            magic = f"%%cuda --name {self.name} {self.options}".rstrip()
            return f"{magic}\n#include <stdlib.h>\n#include <string.h>\n{self.text.rstrip()}"
        pointers = "\nfrom checker.pointers import free, malloc\n" if re.search(r"\bmalloc\(", self.text) else ""
        return _PYTHON_IMPORTS + pointers + self.text.rstrip()


class Kind(NamedTuple):
    meaning: str
    question: str


class _Practice(Lesson):
    """Stands where an exercise has its lesson. A hunt needs no other cell."""

    @cached_property
    def entries(self) -> list[Entry]:
        return []


@dataclass(frozen=True)
class Hunt:
    program: Program
    line: int  # of the working cell, from 1
    slip: str  # what that line became; empty if it was taken out
    kind: str = "wrong-result"  # what the checker reports first
    lesson: int = 0  # the one that teaches it
    other_kinds: Sequence[str] = ()  # what else it causes, on any case

    @property
    def id(self) -> str:
        """Says nothing of the slip, and stays the same when other hunts come and go."""
        return "hunt_" + hashlib.sha256(f"{self.program.name} {self.line} {self.slip}".encode()).hexdigest()[:6]

    @property
    def needs(self) -> int:
        """The last lesson that a student must have met."""
        return max(self.lesson, self.program.lesson)

    @property
    def is_slow(self) -> bool:
        return self.program.speed_rule is not None

    @property
    def right_line(self) -> str:
        return self.program.cell.split("\n")[self.line - 1]

    @property
    def text(self) -> str:
        lines, right = self.program.cell.split("\n"), self.right_line
        lines[self.line - 1 : self.line] = [right.removesuffix(right.lstrip()) + self.slip] if self.slip else []
        return "\n".join(lines)

    @property
    def entry(self) -> Entry:
        program, kind = self.program, kinds()[self.kind]
        place = f"Look at line {self.line}." if self.slip else f"A line is missing after line {self.line - 1}."
        first_hint = _FIRST_HINT_ON_SPEED if self.is_slow else _FIRST_HINT
        rules = [program.speed_rule] if program.speed_rule else []
        fields: dict[str, Any] = {
            "id": self.id,
            "name": program.name,
            "form": "repair",
            "points": 0,
            "hints": (first_hint, f"It is `{self.kind}`: {kind.meaning}. {kind.question}", place),
            "also_right": (),
            "wrong": (),
            "cases": program.cases,
            "reference": program.reference,
            "result_from": program.result_from,
        }
        if program.call:
            task: Task = CFunction(call=program.call, rules=[frees_its_pinned_memory, *rules], **fields)
        else:
            task = Task(rules=rules, **fields)
        return Entry(task, _Practice("practice", BUILT_IN), self.text, program.cell, ())


@cache
def kinds() -> dict[str, Kind]:
    table = tomllib.loads((FOLDER / "kinds.toml").read_text(encoding="utf-8"))
    return {name: Kind(*words) for name, words in table.items()}


@cache
def programs() -> dict[str, Program]:
    modules = (load_declarations(file, f"pitfalls_practice_{file.stem}") for file in sorted(FOLDER.glob("*.py")))
    return {program.name: program for module in modules for program in module.PROGRAMS}


@cache
def listed() -> dict[str, Hunt]:
    """The hunts that have been proved, by id."""
    hunts = (Hunt(programs()[name], *rest) for name, *rest in json.loads(LISTING.read_bytes()))
    return {hunt.id: hunt for hunt in hunts}


def is_id(name: object) -> TypeGuard[str]:
    """By its whole form, since an instructor's exercise may be called `hunt_1`."""
    return isinstance(name, str) and bool(re.fullmatch("hunt_[0-9a-f]{6}", name))


def find(hunt_id: str) -> Hunt:
    if hunt_id not in listed():
        raise UsageError(f"There is no hunt {hunt_id!r}. `practice()` gives you one.")
    return listed()[hunt_id]


def slow_causes(verdict: Verdict) -> list[str]:
    """For an answer that is right and too slow. Its kernels' causes come first, since any program has copies."""
    profile = verdict.run.profile if verdict.run and verdict.cause == "technique" else None
    return [cause.id for cause in (*profile.kernel_causes, *profile.copy_causes)] if profile else []


def kind_of(verdict: Verdict) -> str:
    """The mistake in a failed answer. A warning that explains a wrong result says more than `wrong-result` does."""
    if causes := slow_causes(verdict):
        return causes[0]
    explaining = (finding.kind for finding in verdict.findings if finding.kind != "compile-warning")
    return next(explaining, verdict.cause) if verdict.cause == "wrong-result" else verdict.cause
