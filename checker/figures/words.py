"""Names and numbers as the pictures put them."""

import numpy as np

from checker.diagnosis import wording
from checker.diagnosis.evidence import Memory
from checker.emulator.runtime.abi import Action
from checker.source.texts import Location

DID = {Action.READ: "read", Action.WRITE: "wrote", Action.ATOMIC: "updated"}
DONE = DID | {Action.WRITE: "written"}
DOES = {Action.READ: "reads", Action.WRITE: "writes", Action.ATOMIC: "updates"}


def name_of(memory: Memory) -> str:
    return wording.quoted(memory.name, f"line {memory.declared.line}'s memory" if memory.declared else "the input")


def line_of(where: Location | None) -> str:
    return f"line {where.line}" if where else "a line outside your code"


def code_of(where: Location | None) -> str:
    return f"{where.line}: {where.text}" if where else ""


def number(value: object, digits: int = 5) -> str:
    return f"{value:.{digits}g}" if isinstance(value, float | complex | np.inexact) else str(value)
