"""Gives clang another spelling of a source, with the same lines. The student's files stay as they are."""

import re
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

from checker.emulator.compiler import clang, complaints
from checker.emulator.compiler.program import MAIN_FILE, Diagnostic, SourceLine

# Given a file's name and its text.
Change = Callable[[str, str], str]

_SPACED_LAUNCH = re.compile(r"(?<!operator)<(\s*)<(\s*)<([^;]*?)>(\s*)>(\s*)>(?=\s*\()")
_ON_PARAMETER = r"\b__(?:device|constant|managed|shared)__\b(?=[^;(){}=]*(?:\)|,\s*$))"
_IGNORED = rf'_Pragma("GCC warning \\"`\g<0>` {complaints.IGNORED}\\"")'
# What nvcc takes and clang does not: words of the complaint, a pattern in its line, and what means the same.
_SAME_MEANING = (
    ("a type specifier is required", r"^(\s*)main\b", r"\1int main"),
    (
        "variable-sized object may not be initialized",
        r"(\w+)((?:\[[^]]*\])+)\s*=?\s*\{\s*0?[.0fF]*\s*\}\s*;",
        r"\1\2; __builtin_memset(\1, 0, sizeof \1);",
    ),
    ("not allowed on non-static local", r"\b__device__\s+(?=[\w\s]*__shared__)|(?<=__shared__)\s+__device__\b", " "),
    ("not allowed on non-static local", _ON_PARAMETER, _IGNORED),
    ("local variables not allowed in __host__", _ON_PARAMETER, _IGNORED),
    ("cannot be 'extern'", r"\bextern\b(?=[^;]*\[[^];]*\w)", ""),
)
_OPERATOR = re.compile(r"\boperator\s*([-+*/%^&|~!<>=]+)")
_DEFINITION = re.compile(r"\b(?!(?:if|for|while|switch)\b)(operator[^\w(]+|\w+)\s*\([^()]*\)\s*\{")
_OPERATOR_NAME = "pf_operator_"


class Respelt(NamedTuple):
    source: Path | str
    flags: list[str]  # make clang read a copy of each file that has changed


def respell(source: Path | str, files: Sequence[str], change: Change, stack: ExitStack) -> Respelt | None:
    """None if nothing changes. The copies last as long as `stack`."""
    flags = []
    for file in files:
        text = Path(file).read_bytes().decode("latin-1")  # which keeps every byte as it is
        if (changed := change(file, text)) != text:
            copy = Path(stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True)), "copy")
            copy.write_bytes(changed.encode("latin-1"))
            flags += ["-Xclang", "-remap-file", "-Xclang", f"{file};{copy}"]
    respelt = change(MAIN_FILE, source) if isinstance(source, str) else source
    return Respelt(respelt, flags) if flags or respelt != source else None


def as_nvcc_reads(failed: clang.Finished) -> Change:
    errors = complaints.errors(failed)

    def change(file: str, text: str) -> str:
        # Visual Studio writes launches as `<< <`.
        lines = _SPACED_LAUNCH.sub(r"\1\2<<<\3>>>\4\5", text).split("\n")
        for (line, *_), message in errors:
            for phrase, pattern, replacement in _SAME_MEANING:
                if phrase in message and line == SourceLine.at(file, line.number) and line.number <= len(lines):
                    lines[line.number - 1] = re.sub(pattern, replacement, lines[line.number - 1])
        return "\n".join(lines)

    return change


def may_overload(texts: Sequence[str]) -> bool:
    names = [name.replace(" ", "") for text in texts for name in _DEFINITION.findall(text)]
    return len(set(names)) < len(names)


def as_host_functions(file: str, text: str) -> str:
    """clang lets a device function or an operator with C linkage be overloaded, but not a plain function."""
    plain = _OPERATOR.sub(lambda found: _OPERATOR_NAME + found[1].encode().hex(), text)
    return re.sub(r"\b__(device|host|global)__\b", "", plain)


def overloads(as_host: clang.Finished) -> Iterator[Diagnostic]:
    for lines, message in complaints.errors(as_host):
        clash = re.match(rf"conflicting types for '({_OPERATOR_NAME})?(\w+)'", message)
        if clash and not any(clang.is_library(line.file) for line in lines):
            name = f"operator{bytes.fromhex(clash[2]).decode()}" if clash[1] else clash[2]
            yield Diagnostic("error", lines[0], f"`{name}` is overloaded, but has C linkage")
