"""Graded lessons on CUDA memory mistakes. The names here are the student's verbs."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from checker.notebook.verbs import (
        CheckFailed,
        animate,
        check,
        hint,
        practice,
        progress,
        recording,
        setup,
        solution,
        starter,
        timings,
    )

__all__ = [
    "CheckFailed",
    "animate",
    "check",
    "hint",
    "practice",
    "progress",
    "recording",
    "setup",
    "solution",
    "starter",
    "timings",
]


def load_ipython_extension(shell: Any) -> None:
    """`%load_ext checker` gives any notebook `%%cuda`, and `!nvcc` where there is no GPU."""
    importlib.import_module("checker.toolchain.toolkit").offer_to_notebooks()
    shell.register_magic_function(importlib.import_module("checker.notebook.cuda").cuda, "cell")


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that the command line and the worker start without them.
    if name in __all__:
        return getattr(importlib.import_module("checker.notebook.verbs"), name)
    raise AttributeError(f"module 'checker' has no attribute {name!r}")
