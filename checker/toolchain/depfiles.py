"""Dependency files: rules that tell make which headers a source read."""

import os
import re
from collections.abc import Sequence

from checker.toolchain.invocation import Invocation


def rule(invocation: Invocation, default_target: str, source: str, files: Sequence[str]) -> str:
    """`files` are the source and the student's own headers."""
    targets = [*invocation.options.get("-MT", ()), *map(_quoted, invocation.options.get("-MQ", ()))]
    headers = [_quoted(_spelt_like(source, file)) for file in files if not _is_same(file, source)]
    headers = list(dict.fromkeys(headers))
    # CMake's FindCUDA relies on nvcc's space.
    colon = " :" if invocation.is_nvcc else ":"
    text = f"{' '.join(targets or [_quoted(default_target)])}{colon} " + " \\\n  ".join([_quoted(source), *headers])
    empty_rules = [f"\n{header}:\n" for header in headers] if invocation.has("-MP") else []
    return "".join([text, "\n", *empty_rules])


def _is_same(file: str, source: str) -> bool:
    return os.path.realpath(file) == os.path.realpath(source)


def _spelt_like(source: str, file: str) -> str:
    """make knows a file by its spelling, and a makefile that names sources from its own folder names headers so."""
    whole = os.path.realpath(file)
    is_near = not os.path.isabs(source) and os.path.splitdrive(whole)[0] == os.path.splitdrive(os.getcwd())[0]
    return (os.path.relpath(whole) if is_near else whole).replace(os.sep, "/")


def _quoted(file: str) -> str:
    return re.sub(r"([ #])", r"\\\1", file).replace("$", "$$")
