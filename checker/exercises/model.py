"""What an exercise is. Its prompt, starter and solution are in the lesson's text; the rest is declared here."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from checker.errors import UsageError
from checker.worker.run import Run

# The arguments of one call, in order, by the names that the student sees.
Case = dict[str, Any]
Language = Literal["pycuda", "cuda-c"]
# Looks at a run that gave the right result, and says what is wrong with how it got there, if anything.
Rule = Callable[[Run, Case], str | None]


class Complaint(Exception):
    """Raised by a harness to fail an answer with this message."""


class Edit:
    """A variant of the solution: pairs of old and new text. Each old text must occur in it."""

    def __init__(self, *old_and_new: str) -> None:
        self.replacements = list(zip(old_and_new[::2], old_and_new[1::2], strict=True))

    def apply(self, solution: str) -> str:
        for old, new in self.replacements:
            if old not in solution:
                raise UsageError(f"An Edit looks for {old!r}, which the solution does not hold.")
            solution = solution.replace(old, new)
        return solution


@dataclass(frozen=True)
class Wrong:
    """A known wrong answer, and the cause that its verdict must give: a finding's kind, or one in `verdict.py`."""

    mistake: str
    answer: Edit | str
    cause: str


@dataclass(frozen=True, kw_only=True)
class Exercise:
    id: str
    name: str  # of the function or variable that holds the answer
    form: Literal["predict", "repair", "write", "review"]
    points: int
    hints: tuple[str, str, str]  # a question, the concept, the place
    also_right: Sequence[Edit | str]
    wrong: Sequence[Wrong]
    language: Language = "pycuda"


def call(answer: Callable[..., object], *inputs: object) -> object:
    return answer(*inputs)


@dataclass(frozen=True, kw_only=True)
class Task(Exercise):
    """Answered by code, which runs in the worker on each case."""

    cases: Callable[[np.random.Generator], Sequence[Case]]
    # More of them, which a private release leaves out and its feedback never shows.
    hidden_cases: Callable[[np.random.Generator], Sequence[Case]] = lambda rng: ()
    reference: Callable[..., object]
    # Runs in the worker, with a context. It may set up device memory, and returns what is compared.
    harness: Callable[..., object] = call
    # Who must have produced the result: a kernel, any device memory, or anyone.
    result_from: Literal["kernel", "device"] | None = "kernel"
    # Whether the host may upload values that it has worked out from the input arrays.
    host_may_compute: bool = False
    # The kinds of warning that fail an answer. Errors always do.
    forbids: tuple[str, ...] = ("leak", "dtype-mismatch", "host-layout")
    rules: Sequence[Rule] = ()
    # By cause: what to say in place of a finding's general advice. It must hold for every mistake with that cause.
    advice: Mapping[str, str] = field(default_factory=dict)
    tolerance: float = 1e-4
    # Mutants of the solution that are still right, each named by a part of its changed line.
    harmless: Sequence[str] = ()
    # For a course with partial credit: of "result", "safety" and "technique". One that is left out weighs 1.
    weights: Mapping[str, float] = field(default_factory=dict)
    # The catalogue fills in these, not the author. The solution is the last cell; a private release has only its times.
    solution_cells: Sequence[str] = ()
    solution_times: Callable[..., dict[str, float]] | None = None

    @property
    def parts(self) -> tuple[str, ...]:
        """Those that earn partial credit. Only a task with rules asks for a technique."""
        return ("result", "safety", "technique") if self.rules else ("result", "safety")

    def __post_init__(self) -> None:
        asked = [self.weights.get(part, 1) for part in self.parts]
        if not (set(self.weights) <= {"result", "safety", "technique"} and min(asked) >= 0 and any(asked)):
            raise UsageError(
                f"The weights of {self.id} must be for result, safety or technique, from 0 up and not all 0."
            )


@dataclass(frozen=True, kw_only=True)
class CFunction(Task):
    """Answered by a `%%cuda` cell that defines a function, a kernel or a class, for `call` to use."""

    language: Language = "cuda-c"
    # C statements, in which each part of a case is a variable. They hand what is compared to RESULT.
    call: str
    # C definitions that `call` needs, such as a kernel of its own. They come after the answer.
    support: str = ""

    def variables(self, case: Case) -> Case:
        """Those that `call` finds declared."""
        return case


@dataclass(frozen=True, kw_only=True)
class CProgram(Task):
    """Answered by a `%%cuda` cell that is a whole program. The `reference` returns the text that it must print."""

    language: Language = "cuda-c"
    # Each is given a case's parts, as the reference is.
    stdin: Callable[..., str] = lambda *inputs: ""
    arguments: Callable[..., Sequence[object]] = lambda *inputs: ()


@dataclass(frozen=True, kw_only=True)
class Question(Exercise):
    """Answered by a value: a number, a word, a list, a set, or a dict with one of those for each part."""

    # The right value, or a function that says what is wrong with a value and returns None for a right one.
    expected: object
    # What to say to a likely wrong value. For a dict, the keys are the names of its parts.
    feedback: Mapping[Any, str] = field(default_factory=dict)
    # The only values, of the whole or of each part, that count as an attempt rather than as a slip of the pen.
    choices: Sequence[object] = ()
