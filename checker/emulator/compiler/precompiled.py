"""Precompiled headers: a source's prelude and the C++ headers that it begins with, parsed once for all its edits.

A source means the same with one as without, so any trouble with one costs only time.
"""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

from checker.emulator import cache
from checker.emulator.compiler import clang, dependencies
from checker.emulator.compiler.command_line import CommandLine, our_cpp_header, search_folders

_COMMENT = re.compile(r"//[^\n]*|/\*.*?\*/", re.DOTALL)
_GUARD = re.compile(r"\A\s*#\s*ifndef\s+(\w+)\s+#\s*define\s+\1\b(.*)#\s*endif\s*\Z", re.DOTALL)
_INCLUDE = re.compile(r'#\s*include\s*(["<])(.+)[">]')
# A library's header cannot be affected by such a macro: its own names are reserved ones, or in lower case.
_OWN_MACRO = r"(?!PF_|NDEBUG|CUDA|UNICODE|NOMINMAX)[A-Z][A-Z\d_]*\b.*"
_HARMLESS = re.compile(rf"#\s*(pragma\s+once|define\s+{_OWN_MACRO})|")
_PRECOMPILE = (
    *("-Xclang", "-emit-pch"),
    # Otherwise each edit would instantiate the templates that the headers themselves use.
    "-fpch-instantiate-templates",
    # Installing again changes our headers' dates, and `#pragma once` would then take them for other files.
    *("-Xclang", "-fno-pch-timestamp"),
)


class Header(NamedTuple):
    file: cache.File
    included: tuple[str, ...]  # the files in it


def headers(source: Path | str, line: CommandLine, passes: Sequence[Sequence[str]]) -> list[Header | None]:
    """One for each pass, where one can be had."""
    folders = search_folders(line.flags)
    wanted = _leading_headers(source, folders) if line.has_cpp_library else []
    if not (line.prelude or wanted) or any(flag.startswith("-include") for flag in line.flags):
        return [None for _ in passes]
    text = "".join(f"#include <{name}>\n" for name in wanted)
    # Without the student's folders and sizes, so that it serves with any of them.
    flags = [flag for flag in line.flags if not (search_folders([flag]) or re.fullmatch(f"-D{_OWN_MACRO}", flag))]
    shared = line._replace(flags=flags).arguments()
    commands = [[*one, *shared, *clang.LIST_HEADERS, *_PRECOMPILE, "-"] for one in passes]
    found = [_recall([text, *command]) for command in commands]
    # A confined worker's own cache is small, and goes when it does.
    if not all(found) and not os.environ.get(cache.SHARED) and cache.is_writable():
        with ExitStack() as stack:
            processes = [stack.enter_context(clang.Running(command, source=text)) for command in commands]
            found = [_store([text, *command], one.finish()) for command, one in zip(commands, processes, strict=True)]
    return [header if header and not _is_shadowed(header, folders) else None for header in found]


def _leading_headers(source: Path | str, folders: Sequence[Path]) -> list[str]:
    """The C++ library's headers that are included, also by the student's own, before anything else happens."""
    names = set()
    for name in _opening(source, folders, seen=set()):
        if name is None:
            break
        if "." not in name or name == "bits/stdc++.h":
            names.add(name)
        elif ours := our_cpp_header(name):
            # Many only pass on to the same one, and so they can share it.
            passed_on = _INCLUDE.fullmatch(clang.read_text(ours).strip())
            names.add(passed_on[2] if passed_on else name)
    return sorted(names)


def _opening(source: Path | str, folders: Sequence[Path], seen: set[Path]) -> Iterator[str | None]:
    """The name of each library header in turn, and None for each line that could matter to those after it."""
    text = _COMMENT.sub(" ", source if isinstance(source, str) else clang.read_text(source))
    for line in map(str.strip, _GUARD.sub(r"\2", text).split("\n")):
        if included := _INCLUDE.fullmatch(line):
            beside = [source.parent] if isinstance(source, Path) and included[1] == '"' else []
            paths = (folder / included[2] for folder in (*beside, *folders))
            if (own := next(filter(os.path.isfile, paths), None)) is None:
                yield included[2]
            elif own.resolve() not in seen:
                seen.add(own.resolve())
                yield from _opening(own, folders, seen)
        elif not _HARMLESS.fullmatch(line):
            yield None


def _is_shadowed(header: Header, folders: Sequence[Path]) -> bool:
    names = dependencies.library_names(header.included) if folders else ()
    return any(os.path.isfile(folder / name) for folder in folders for name in names)


def _recall(key: Sequence[str]) -> Header | None:
    header: Header | None = cache.recall(key, is_valid=lambda header: header.file.is_whole())
    return header


def _store(key: Sequence[str], done: clang.Finished) -> Header | None:
    if done.returncode or not (file := cache.store_file(done.output)):
        return None
    cache.store(key, header := Header(file, done.included))
    return header
