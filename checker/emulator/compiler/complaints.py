"""Reads clang's complaints, and tells the student's mistakes from the emulator's limits."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from checker.emulator.compiler import clang, missing
from checker.emulator.compiler.program import MAIN_FILE, Diagnostic, Program, SourceLine
from checker.emulator.runtime.abi import Action, SiteFlag
from checker.errors import Unsupported

# The warnings that point at a mistake. The rest are about style, and correct programs earn them.
_TELLING_WARNINGS = re.compile(
    r"array-bounds.*|bool-operation|constant-conversion|constant-logical-operand|division-by-zero|empty-body"
    r"|format|format-extra-args|format-insufficient-args|format-invalid-specifier|infinite-recursion"
    r"|int-to-pointer-cast|integer-overflow|literal-conversion|logical-not-parentheses|loop-analysis"
    r"|for-loop-analysis|memset-transposed-args|null-dereference|parentheses|pointer-bool-conversion"
    r"|return-stack-address|return-type|shift-count-.*|shift-overflow|sizeof-.*|string-compare"
    r"|tautological-(overlap-)?compare|uninitialized|unsequenced|unused-comparison|unused-value|xor-used-as-pow"
)
_LONG = r"'(unsigned )?long( long)?'"
_INTEGER = r"'(unsigned )?(int|long|long long)'"
# `long` and `long long` are the same but on Windows, so either format prints either.
_HARMLESS_FORMAT = re.compile(rf"type .*{_LONG}.* has type .*{_LONG}")
# The host gives every argument a whole word. A kernel packs them, so there the wrong width garbles those that follow.
_HARMLESS_ON_HOST = re.compile(rf"type .*{_INTEGER}.* has (underlying )?type .*{_INTEGER}")

_MESSAGE = re.compile(r"(.+?):(\d+):\d+: (?:fatal )?(error|warning|note): (.*?)(?: \[-W(.*)\])?")
_INCLUDED_FROM = re.compile(r"In file included from (.+):(\d+):")
_BYTE_ORDER_MARK = re.compile(r"(?P<encoding>UTF-\d+) \(\w+\) byte order mark detected in '(?P<file>.+)', but")
_NULL_CHARACTERS = re.compile(r"^(?P<file>.+):1:[12]: warning: null character", re.MULTILINE)
_MISSING_HEADER = re.compile(r"'(.+)' file not found")
_UNKNOWN_NAME = re.compile(
    r"(?P<how>undeclared identifier|unknown type name|no (?:member|template|type) named) '(?P<name>\w+)'"
    r"(?: in (?:namespace )?'(?:\w+::)*(?P<owner>\w+))?"
)
_CUDA_SYNTAX = re.compile(r"<<<|\b(__(global|device|shared|constant)__|__syncthreads|threadIdx|blockIdx|blockDim)\b")
REFUSED, IGNORED = "nvcc refuses", "does not apply here, and is ignored"
_REMOVED = "CUDA 13 no longer has"
# Our headers word these themselves.
_OUR_WARNING = re.compile(rf"(?:^|deprecated: )((?:{_REMOVED}|{REFUSED}|`\w+` {IGNORED}).*)")
_IGNORED_ATTRIBUTE = re.compile(r"(?:attribute )?'(device|host|global|shared|constant|launch_bounds|aligned)' (.*)")
_WRONG_SIDE = re.compile(r"call to (__\w+__) function from (__\w+__) function")
_BESSEL = re.compile(r"\b([jy][01n])\b(?!\s*\()")
# What nvcc lets through and clang does not: words of the complaint, a pattern in the line, and our name for it.
_STRICTER = (
    ("kernel launch from __device__", "", "launching a kernel from a kernel"),
    ("reference to __global__ function", "", "launching a kernel from a kernel"),
    ("cannot jump from switch statement", "", "a `case` that declares a variable outside braces"),
    ("ordered comparison between pointer and zero", "", "`<` or `>` between a pointer and zero"),
    ("arithmetic on a pointer to void", "", "arithmetic on a `void *`"),
    ("arithmetic on pointers to void", "", "arithmetic on a `void *`"),
    ("to follow '#pragma unroll'", "", "`#pragma unroll` before anything but a loop"),
    ("non-scalar arg to printf", "", "passing a struct to printf"),
    ("variable-sized object may not be initialized", "", "an initialiser for an array whose length is not a constant"),
    ("not supported for __shared__", "^(?!.*__shared__[^;]*[={])", "a `__shared__` object with a constructor"),
    ("requires target feature", "", "the processor's vector instructions"),
    ("the emulator's atomics have", "", "a `cuda::atomic` of other than 1, 2, 4 or 8 bytes"),
    ("", r"\b__cluster_dims__\b", "a cluster of blocks"),
)


class _Message(NamedTuple):
    severity: str
    text: str
    flag: str
    lines: list[SourceLine]  # its own, then those that led to it, the likeliest first
    notes: list[str]


def read(done: clang.Finished, source: str = "", is_cuda: bool = True) -> list[Diagnostic]:
    """Of either pass. Unless clang succeeded, one of them is not a warning. `source` is a `SourceModule`'s text."""
    if done.returncode and (unreadable := _wrong_encoding(done.stderr)):
        return [unreadable]
    found: list[Diagnostic] = []
    for message in _messages(done.stderr):
        theirs = [line for line in message.lines if not clang.is_library(line.file)]
        is_in_library = message.lines[0] not in theirs
        if message.severity == "error":
            files = {line.file for line in theirs} | set(map(str, done.headers))
            program_text = "\n".join(text for file in files for text in SourceLine(file, 0).file_lines(source))
            line = [*theirs, SourceLine(MAIN_FILE, 0)][0]
            if not is_cuda and (mistake := _cuda_outside_cuda(message, line, done)):
                return [*found, mistake]
            found.append(_judge(message, line, source, program_text))
            # The student can change only the line that led into a library, and the errors after it all follow from it.
            if is_in_library:
                break
        elif theirs and (ours := _OUR_WARNING.search(message.text)):
            found.append(Diagnostic("warning", theirs[0], ours[1]))
        elif not is_in_library and message.flag == "source-uses-openmp":
            found.append(
                Diagnostic("note", theirs[0], "what a team of OpenMP threads would do, since one runs it here")
            )
        elif not is_in_library and (ignored := _ignored_attribute(message)):
            found.append(Diagnostic("warning", theirs[0], ignored))
        elif not is_in_library and _is_telling(message, done.stdout):
            found.append(Diagnostic("warning", theirs[0], _plain(message.text)))
    if done.returncode and not any(diagnostic.is_fatal for diagnostic in found):
        raise Unsupported(f"a module that clang gives up on ({done.stderr.strip()[:200]})")
    # nvcc would refuse it too, so what else the emulator lacks is beside the point.
    removed = [said for said in found if said.severity == "error" and said.message.startswith(_REMOVED)]
    return list(dict.fromkeys(removed or found))


def errors(done: clang.Finished) -> list[tuple[list[SourceLine], str]]:
    """In clang's own words, each with its line and those of its notes."""
    return [(message.lines, message.text) for message in _messages(done.stderr) if message.severity == "error"]


def _ignored_attribute(warning: _Message) -> str:
    if warning.flag != "ignored-attributes" or not (said := _IGNORED_ATTRIBUTE.match(warning.text)):
        return ""
    keyword = "__align__" if said[1] == "aligned" else f"__{said[1]}__"
    return f"`{keyword}` {IGNORED}"


def _wrong_encoding(stderr: str) -> Diagnostic | None:
    """Windows's Notepad and PowerShell's `>` can save a file as UTF-16, of which clang makes nonsense."""
    if marked := _BYTE_ORDER_MARK.search(stderr):
        file, encoding = marked["file"], marked["encoding"]
    elif unmarked := _NULL_CHARACTERS.search(stderr):
        file, encoding = unmarked["file"], "UTF-16"
    else:
        return None
    advice = "which nvcc cannot read either; save it as UTF-8"
    return Diagnostic("error", SourceLine(file, 0), f"`{Path(file).name}` is saved as {encoding}, {advice}")


def _messages(stderr: str) -> list[_Message]:
    messages: list[_Message] = []
    includes: list[SourceLine] = []
    for text in stderr.splitlines():
        if included := _INCLUDED_FROM.fullmatch(text):
            includes.insert(0, SourceLine.at(included[1], int(included[2])))
        elif match := _MESSAGE.fullmatch(text):
            file, number, severity, words, flag = match.groups("")
            line = SourceLine.at(file, int(number))
            if severity != "note":
                messages.append(_Message(severity, words, flag, [line, *includes], []))
            elif messages:
                # Where a template was used says more than where its header was included.
                lines = messages[-1].lines
                lines.insert(1 if words.endswith("requested here") else len(lines), line)
                messages[-1].notes.append(words)
            includes = []
    return messages


def without_waits(diagnostics: Iterable[Diagnostic], programs: Iterable[Program]) -> list[Diagnostic]:
    """A kernel's loop that waits for another thread has an empty body on purpose."""
    loops = (site for program in programs for site in program.sites if site.action == Action.LOOP)
    waits = {site.line for site in loops if not site.flags & SiteFlag.SEALED}
    return [said for said in diagnostics if not (said.line in waits and "while loop has empty body" in said.message)]


def _is_telling(warning: _Message, ir: str) -> bool:
    if not _TELLING_WARNINGS.fullmatch(warning.flag):
        return False
    if _HARMLESS_FORMAT.search(warning.text) and "pf.narrow_long" not in ir:
        return False
    is_device_code = 'triple = "nvptx' in ir and f"DILocation(line: {warning.lines[0].number}," in ir
    return is_device_code or not _HARMLESS_ON_HOST.search(warning.text)


def _cuda_outside_cuda(error: _Message, line: SourceLine, done: clang.Finished) -> Diagnostic | None:
    """Only a .cu file has CUDA's syntax, and its runtime's header without asking."""
    if word := _CUDA_SYNTAX.search(line.text_in("")):
        advice = "rename the file to .cu, or compile it with `-x cu`"
        return Diagnostic("error", line, f"`{word[0]}` is CUDA, but this file is compiled as plain C or C++; {advice}")
    if (unknown := _UNKNOWN_NAME.search(error.text)) and not unknown["owner"]:
        name, home = unknown["name"], missing.ALWAYS_INCLUDED
        if not missing.header_of(name, is_variable=True):
            return Diagnostic("error", line, _plain(error.text)) if missing.header_of(name, is_variable=False) else None
        if missing.header_of(name, is_variable=True) == home and not any(file.endswith(home) for file in done.included):
            return Diagnostic("error", line, f"`{name}` needs `#include <{home}>`")
    return None


def _judge(error: _Message, line: SourceLine, source: str, program_text: str) -> Diagnostic:
    text, typed = error.text, line.text_in(source)
    if (header := _MISSING_HEADER.match(text)) and missing.is_real_header(header[1]):
        return Diagnostic("unsupported", line, f"the header `{header[1]}`")
    if unknown := _UNKNOWN_NAME.search(text):
        name = "::".join(filter(None, unknown.group("owner", "name")))
        # clang gives up on a template at its first unknown argument.
        if reference := re.search(rf"\b(texture|surface)\s*<[^>]*\b{name}\b", typed):
            name = reference[1]
        is_variable = unknown["how"] == "undeclared identifier" and not re.search(rf"\b{name}\s*(\(|<.*>)", typed)
        if instead := missing.replacement(name, is_variable):
            return Diagnostic("error", line, f"{_REMOVED} `{name}`; use {instead}")
        if home := missing.header_of(name, is_variable):
            if home == missing.ALWAYS_INCLUDED or home in program_text or "::" in name:
                return Diagnostic("unsupported", line, f"`{name}`")
            return Diagnostic("error", line, f"`{name}` needs `#include <{home}>`")
    if lacking := missing.lacking_name("\n".join([text, *error.notes])):
        return Diagnostic("unsupported", line, f"`{lacking}`")
    for phrase, pattern, feature in _STRICTER:
        if phrase in text and re.search(pattern, typed):
            return Diagnostic("unsupported", line, feature)
    # nvcc only warns, and all is well unless a kernel reaches the call.
    if text.endswith("in __host__ __device__ function") and not any("called by" in note for note in error.notes):
        return Diagnostic("unsupported", line, "a `__host__ __device__` function that uses what only one side has")
    return Diagnostic("error", line, _explained(error, typed))


def _explained(error: _Message, typed: str) -> str:
    """Names the cause where clang's own words hide it."""
    notes = "\n".join(error.notes)
    if (sides := _WRONG_SIDE.search(notes)) and "no known conversion" not in notes and error.text.startswith("no "):
        return _plain(f"{error.text}: a `{sides[2]}` function cannot call a `{sides[1]}` function")
    if re.search(r"function 'get_[xyz]'|getter for property", error.text):
        return "`threadIdx`, `blockIdx`, `blockDim` and `gridDim` exist only in device code"
    if (name := _BESSEL.search(typed)) and re.search(r"overloaded function|'double \((int, )?double\)", error.text):
        return f"use of undeclared identifier '{name[1]}'; only a function of the maths library has that name"
    return _plain(error.text)


def _plain(text: str) -> str:
    return re.sub(r"\bpf_|\b__1::", "", text)
