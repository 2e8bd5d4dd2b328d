"""Keeps the IR that each pass leaves, in the folder that `PITFALLS_KEEP_IR` names."""

import itertools
import os
from pathlib import Path

_VARIABLE = "PITFALLS_KEEP_IR"
_numbers = itertools.count(1)


def is_wanted() -> bool:
    return bool(os.environ.get(_VARIABLE))


def keep(name: str, ir: object) -> None:
    """The files are named by process and then in order. `ir` is text, or a module that prints as its text."""
    if is_wanted():
        folder = Path(os.environ[_VARIABLE])
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"{os.getpid()}-{next(_numbers):03}-{name}.ll").write_text(str(ir), encoding="utf-8")
