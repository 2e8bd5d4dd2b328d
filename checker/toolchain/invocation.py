"""What one command line asks of a compiler."""

import os
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from checker.errors import Unsupported, UsageError

if TYPE_CHECKING:
    from checker.emulator.compiler.command_line import Language

STANDARD_INPUT = "-"
_BY_SUFFIX: dict[str, "Language"] = {".cu": "cuda", ".c": "c"}
_BY_SUFFIX |= dict.fromkeys((".cpp", ".cc", ".cxx", ".c++", ".cp", ".C", ".CPP"), "c++")
_BY_NAME: dict[str, "Language | None"] = {"cu": "cuda", "cuda": "cuda", "c": "c", "c++": "c++", "none": None}
# The linker's options that say only where and how a real program is loaded.
_LINKER_VALUES = (
    "-rpath -rpath-link -R -soname -h -z -install_name -compatibility_version -current_version -out-implib -Map "
    "-major-image-version -minor-image-version -dependency-file -exclude-libs"
).split()
_LINKER_SWITCHES = (
    "-as-needed -no-as-needed -start-group -end-group -( -) -gc-sections -Bstatic -Bdynamic -Bsymbolic -E -s -S -v "
    "-Bsymbolic-functions -export-dynamic -no-undefined -allow-shlib-undefined -enable-new-dtags -disable-new-dtags "
    "-sort-common -build-id -hash-style -O1 -O2 -push-state -pop-state -unresolved-symbols -no-relax -dead_strip "
    "-search_paths_first -headerpad_max_install_names -dead_strip_dylibs"
).split()


class Input(NamedTuple):
    name: str  # a file, or `-lNAME`
    language: "Language | None" = None  # for a source
    is_whole: bool = False  # for a library, whether every member is to be linked


@dataclass
class Invocation:
    tool: str
    flags: list[str] = field(default_factory=list)  # for clang
    inputs: list[Input] = field(default_factory=list)
    options: dict[str, list[str]] = field(default_factory=dict)  # the values of the rest, by their short names

    @property
    def is_nvcc(self) -> bool:
        return self.tool == "nvcc"

    @property
    def sources(self) -> list[Input]:
        return [one for one in self.inputs if one.language]

    def has(self, *names: str) -> bool:
        return any(name in self.options for name in names)

    def path(self, name: str) -> Path | None:
        return Path(self.options[name][-1]) if name in self.options else None


def read(tool: str, words: Sequence[str]) -> Invocation:
    from checker.emulator.compiler import options

    if tool == "nvcc":
        before, after = (shlex.split(os.environ.get(f"NVCC_{end}_FLAGS", "")) for end in ("PREPEND", "APPEND"))
        words = [*before, *words, *after]
    flags, rest = options.read(words, "nvcc" if tool == "nvcc" else "gcc")
    invocation = Invocation(tool, [flag for flag in flags if not _leads_to_a_toolkit(flag)])
    # nvcc's -x is for all files, and GCC's for those after it.
    language = next((_language(value) for name, value in rest if name == "-x" and tool == "nvcc"), None)
    is_whole = False
    for name, value in _with_linker_options(rest):
        if name == "-x":
            language = _language(value)
        elif name in ("-whole-archive", "-no-whole-archive"):
            is_whole = name == "-whole-archive"
        elif name == "-l":
            invocation.inputs.append(Input(f"-l{value}", None, is_whole))
        elif name:
            invocation.options.setdefault(name, []).append(value)
        else:
            invocation.inputs.append(Input(value, _language_of(value, language, tool), is_whole))
    return invocation


def _language(name: str) -> "Language | None":
    if name not in _BY_NAME:
        raise Unsupported(f"the compiler option `-x {name}`")
    return _BY_NAME[name]


def _language_of(file: str, chosen: "Language | None", tool: str) -> "Language | None":
    suffix = Path(file).suffix
    language = _BY_SUFFIX.get(suffix)
    if chosen and suffix not in (".o", ".obj", ".a", ".lib", ".so"):
        return chosen
    if language == "cuda" and tool != "nvcc":
        raise UsageError(f"{file} is CUDA, which only nvcc compiles.")
    if file == STANDARD_INPUT:
        return "c++" if "++" in tool else "c"
    return "c++" if language == "c" and "++" in tool else language


def _leads_to_a_toolkit(flag: str) -> bool:
    """Whether it names the headers of a CUDA toolkit, in whose place ours are used."""
    folder = flag.removeprefix("-I").removeprefix("-isystem")
    return folder != flag and all(os.path.isfile(f"{folder}/{name}.h") for name in ("cuda", "cuda_runtime_api"))


def _with_linker_options(options: Sequence[tuple[str, str]]) -> Iterator[tuple[str, str]]:
    """Those for the linker are given the form of the compiler's own, or left out."""
    awaited = ""
    for name, value in options:
        if awaited:  # Makefiles write `-Xlinker -rpath FOLDER` too.
            awaited = ""
            if name in ("", "-Xlinker"):
                continue
        option, equals, _ = value.removeprefix("-" if value.startswith("--") else "").partition("=")
        if name != "-Xlinker":
            yield name, value
        elif option in _LINKER_VALUES:
            awaited = "" if equals else option
        elif option in ("-whole-archive", "-no-whole-archive"):
            yield option, ""
        elif value[:2] in ("-l", "-L") and value[2:]:
            yield value[:2], value[2:]
        elif not value.startswith("-"):
            yield "", value
        elif option not in _LINKER_SWITCHES:
            raise Unsupported(f"the linker option `{value}`")
