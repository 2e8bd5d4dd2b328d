"""The compiler's errors and warnings."""

import re
from collections.abc import Iterator

from checker.diagnosis.findings import Finding
from checker.diagnosis.state import RunState
from checker.emulator.events import CompilerDiagnostic

# Each variant, by a phrase of the compiler's message.
_VARIANTS = {
    "compile-error": {
        "linkage": r"must have C\+\+ linkage",
        "conflict": "conflicting types|different language linkage",
    },
    "compile-warning": {
        "removed": "^CUDA 13 no longer has",
        "refused": "^nvcc refuses",
        "attribute": "does not apply here",
        "one-shared-array": "start at the same address",
        "chained": "chained comparison",
        "sizeof": "size is based|sizeof on |size of the pointer|is the same pointer",
        "format": "^format specifies|not used by format string|more '%' conversions",
        "index": "array index",
    },
}
_LITERAL_OR_COMMENT = re.compile(r"""//.*|/\*.*?\*/|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])+'""")


def diagnostic(said: CompilerDiagnostic, state: RunState) -> Iterator[Finding]:
    family = "compile-error" if said.severity == "error" else "compile-warning"
    variants = [name for name, phrase in _VARIANTS[family].items() if re.search(phrase, said.message)]
    if said.severity == "error" and said.where and _lost_an_escape(said.typed, said.where.text):
        variants = ["python-escape"]
    if family == "compile-warning" and said.message.startswith("overflow in expression"):
        family, variants = "integer-overflow", ["constant"]
    yield Finding(".".join([family, *variants[:1]]), said.where, said)


def _lost_an_escape(typed: str, received: str) -> bool:
    """Whether Python used up a backslash that a C string or character on this line needed."""
    is_unescaped = re.sub(r"""\\(["'\\])""", r"\1", typed) == received != typed
    if re.search(r"[\"']", _LITERAL_OR_COMMENT.sub("", received)):
        # A literal is left open: cut short where `\n` was typed, or by a quote or backslash that lost its escape.
        return is_unescaped or any(f"{received[-2:]}{space}\\n" in typed for space in ("", " "))
    return is_unescaped and '\\"' in typed and "\\" not in _LITERAL_OR_COMMENT.sub("", typed)
