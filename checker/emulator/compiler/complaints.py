"""Reads clang's complaints, and tells the student's mistakes from the emulator's limits."""

import re
from typing import NamedTuple

from checker.emulator.compiler import clang, missing
from checker.emulator.compiler.program import MAIN_FILE, Diagnostic, SourceLine
from checker.errors import Unsupported

# The warnings that point at a mistake. The rest are about style, and correct programs earn them.
_TELLING_WARNINGS = re.compile(
    r"array-bounds.*|bool-operation|constant-conversion|constant-logical-operand|division-by-zero|empty-body"
    r"|format|format-extra-args|format-insufficient-args|format-invalid-specifier|infinite-recursion"
    r"|int-to-pointer-cast|integer-overflow|literal-conversion|logical-not-parentheses|loop-analysis"
    r"|for-loop-analysis|memset-transposed-args|null-dereference|parentheses|pointer-bool-conversion"
    r"|return-stack-address|return-type|shift-count-.*|sizeof-.*|string-compare"
    r"|tautological-(overlap-)?compare|uninitialized|unsequenced|unused-comparison|unused-value|xor-used-as-pow"
)
# `long` and `long long` are the same here, so either format prints either.
_HARMLESS_FORMAT = re.compile(r"type '(unsigned )?long( long)?'.* has type .*'(unsigned )?long( long)?'")

_MESSAGE = re.compile(r"^(.+?):(\d+):\d+: (?:fatal )?(error|warning|note): (.*?)(?: \[-W(.*)\])?$")
_INCLUDED_FROM = re.compile(r"In file included from (.+):(\d+):$")
_MISSING_HEADER = re.compile(r"'(.+)' file not found")
_UNKNOWN_NAME = re.compile(
    r"(?P<how>undeclared identifier|unknown type name|no (?:member|template|type) named) '(?P<name>\w+)'"
    r"(?: in (?:namespace )?'(?:\w+::)*(?P<owner>\w+))?"
)
# What nvcc lets through and clang does not.
_STRICTER = {
    "kernel launch from __device__": "launching a kernel from a kernel",
    "reference to __global__ function": "launching a kernel from a kernel",
    "cannot jump from switch statement": "a `case` that declares a variable outside braces",
    "ordered comparison between pointer and zero": "`<` or `>` between a pointer and zero",
    "arithmetic on a pointer to void": "arithmetic on a `void *`",
    "cannot be 'extern'": "an `extern __shared__` variable with a size",
    "to follow '#pragma unroll'": "`#pragma unroll` before anything but a loop",
    "non-scalar arg to printf": "passing a struct to printf",
}


class _Message(NamedTuple):
    line: SourceLine
    severity: str
    text: str
    flag: str
    related: list[SourceLine]  # the includes that led to it, innermost first, then its notes


def read(done: clang.Finished, source: str = "") -> list[Diagnostic]:
    """Of either pass. Unless clang succeeded, one of them is not a warning. `source` is a `SourceModule`'s text."""
    found: list[Diagnostic] = []
    for message in _messages(done.stderr):
        theirs = [line for line in (message.line, *message.related) if not clang.is_library(line.file)]
        is_ours = message.line not in theirs
        is_telling = _TELLING_WARNINGS.fullmatch(message.flag) and not _HARMLESS_FORMAT.search(message.text)
        if message.severity == "error":
            files = {
                *(SourceLine(line.file, 0) for line in theirs),
                *(SourceLine(str(path), 0) for path in done.headers),
            }
            program_text = "\n".join(text for file in files for text in file.file_lines(source))
            found.append(_judge([*theirs, SourceLine(MAIN_FILE, 0)][0], message.text, source, program_text))
            # The student can change only the line that led into a library, and the errors after it all follow from it.
            if is_ours:
                break
        elif is_telling and not is_ours:
            found.append(Diagnostic("warning", message.line, _plain(message.text)))
    if done.returncode and all(diagnostic.severity == "warning" for diagnostic in found):
        raise Unsupported(f"a module that clang gives up on ({done.stderr.strip()[:200]})")
    return list(dict.fromkeys(found))


def _messages(stderr: str) -> list[_Message]:
    messages: list[_Message] = []
    includes: list[SourceLine] = []
    for text in stderr.splitlines():
        if included := _INCLUDED_FROM.match(text):
            includes.insert(0, SourceLine.at(included[1], int(included[2])))
        elif match := _MESSAGE.match(text):
            file, number, severity, words, flag = match.groups("")
            line = SourceLine.at(file, int(number))
            if severity != "note":
                messages.append(_Message(line, severity, words, flag, includes))
            elif messages:
                # Where a template was used says more than where its header was included.
                messages[-1].related.insert(0 if "requested here" in words else len(messages[-1].related), line)
            includes = []
    return messages


def _judge(line: SourceLine, text: str, source: str, program_text: str) -> Diagnostic:
    typed = line.text_in(source)
    if (header := _MISSING_HEADER.match(text)) and missing.is_real_header(header[1]):
        return Diagnostic("unsupported", line, f"the header `{header[1]}`")
    if unknown := _UNKNOWN_NAME.search(text):
        name = "::".join(filter(None, unknown.group("owner", "name")))
        is_variable = unknown["how"] == "undeclared identifier" and not re.search(rf"\b{name}\s*(\(|<.*>)", typed)
        if instead := missing.replacement(name, is_variable):
            return Diagnostic("error", line, f"CUDA 13 no longer has `{name}`; use {instead}")
        if home := missing.header_of(name, is_variable):
            if home == missing.ALWAYS_INCLUDED or home in program_text or "::" in name:
                return Diagnostic("unsupported", line, f"`{name}`")
            return Diagnostic("error", line, f"`{name}` needs `#include <{home}>`")
    if "initialization is not supported for __shared__" in text and not re.search("__shared__[^;]*[={]", typed):
        return Diagnostic("unsupported", line, "a `__shared__` variable whose constructor does something")
    for phrase, feature in _STRICTER.items():
        if phrase in text:
            return Diagnostic("unsupported", line, feature)
    return Diagnostic("error", line, _plain(text))


def _plain(text: str) -> str:
    return re.sub(r"\bpf_|\b__1::", "", text)
