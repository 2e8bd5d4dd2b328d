"""Runs the clang inside the ziglang wheel."""

import errno
import importlib.util
import math
import os
import platform
import re
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from subprocess import PIPE
from typing import Any, NamedTuple, Self

import psutil

from checker import limits
from checker.emulator.compiler.program import MAIN_FILE
from checker.errors import Unsupported, UsageError

if sys.platform == "linux":
    import resource

INCLUDE = Path(__file__).parents[1] / "include"
RELAXED_CONSTEXPR = "-D__CUDACC_RELAXED_CONSTEXPR__"
_GLIBC_MINOR = 28
# Where clang works. It looks there for what a source with no file includes, and must find nothing.
_NO_HEADERS = Path(__file__).parent
# These would lead clang to the headers of another compiler or toolkit.
_SEARCH_VARIABLES = ("CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH")
_POLL_SECONDS = 0.25
_KILLED = -9
_SHORTAGES = {
    errno.ENOSPC: "No space left|NoSpaceLeft|not enough space on the disk",
    errno.EDQUOT: "[Qq]uota exceeded|DiskQuota",
    errno.ENOMEM: "out of memory|OutOfMemory|bad_alloc",
}
# With these, clang's output begins with a line for each `#include` that it followed.
LIST_HEADERS = "-Xclang --show-includes -Xclang -sys-header-deps -Xclang -fshow-skipped-includes".split()
_INCLUDING = re.compile(rb"Note: including file: +(.*?)\r?\n")

_CUDA_FLAGS = (
    "-x cuda -nocudainc -nocudalib --cuda-path=none -nostdinc --cuda-gpu-arch=sm_90 --cuda-feature=+ptx80 "
    "-D__CUDACC__ -D__NVCC__ -std=gnu++17 -fdeclspec -fno-sized-deallocation -fno-strict-return "
    "-Xclang -fgpu-exclude-wrong-side-overloads "
    "-fno-caret-diagnostics -fno-color-diagnostics -Wall -Wno-unknown-cuda-version "
    # Where nvcc is more lenient than clang, and where it is stricter.
    "-Wno-c++11-narrowing -Wno-register -Wno-reserved-user-defined-literal -Werror=gnu-folding-constant "
    "-Wno-missing-template-arg-list-after-template-kw -Wno-invalid-constexpr"
).split()
DEVICE_PASS = (
    # Optimisation would delete the very mistakes that we look for.
    "--cuda-device-only -S -emit-llvm -O0 -g -fstandalone-debug -fno-discard-value-names -fdebug-compilation-dir=. "
    # Only within an expression, so that which multiply-adds are fused does not depend on the host's CPU.
    "-ffp-contract=on -o -"
).split()
# How `zig c++` configures the libc++ that it links.
_CPP_LIBRARY_MACROS = (
    "ABI_VERSION=1 ABI_NAMESPACE=__1 HAS_THREADS=1 HAS_MONOTONIC_CLOCK HAS_TERMINAL HAS_MUSL_LIBC=0 HAS_FILESYSTEM=1 "
    "DISABLE_VISIBILITY_ANNOTATIONS HAS_VENDOR_AVAILABILITY_ANNOTATIONS=0 HAS_RANDOM_DEVICE HAS_LOCALIZATION "
    "HAS_UNICODE HAS_WIDE_CHARACTERS HAS_NO_STD_MODULES PSTL_BACKEND_SERIAL HARDENING_MODE=_LIBCPP_HARDENING_MODE_NONE "
    "ASSERTION_SEMANTIC_DEFAULT=_LIBCPP_ASSERTION_SEMANTIC_IGNORE"
).split()
_INCLUDED = re.compile(r'^\s*#\s*include\s*["<](.+?)[">]', re.MULTILINE)
# The C++ library's headers have no extension. A macro could name one of them.
_MAY_USE_CPP_LIBRARY = re.compile(r'\bstd\b|stdc\+\+|#\s*include\b(?!\s*["<][^">]*\.\w+[">])')


class Target(NamedTuple):
    zig: str  # for `zig c++ -target`
    triple: str
    library_folders: tuple[str, ...]
    macros: str = ""


def target(system: str = sys.platform, machine: str = platform.machine()) -> Target:
    """What host code is compiled for: by default, this machine."""
    arch = "aarch64" if machine.lower() in ("arm64", "aarch64") else "x86_64"
    if system == "darwin":
        return Target(f"{arch}-macos.13.0", f"{arch}-apple-macosx13.0.0", ("any-darwin-any",))
    if system == "win32":
        macros = "__MSVCRT_VERSION__=0xE00 _WIN32_WINNT=0x0a00 __CRT__NO_INLINE _USE_MATH_DEFINES"
        return Target(f"{arch}-windows-gnu", f"{arch}-unknown-windows-gnu", ("any-windows-any",), macros)
    family = arch.removesuffix("_64")
    folders = (f"{family}-linux-gnu", "generic-glibc", f"{family}-linux-any", "any-linux-any")
    macros = f"__GLIBC_MINOR__={_GLIBC_MINOR} _LIBCPP_HAS_TIME_ZONE_DATABASE"
    return Target(f"{arch}-linux-gnu.2.{_GLIBC_MINOR}", f"{arch}-unknown-linux-gnu", folders, macros)


@cache
def zig() -> Path:
    package = importlib.util.find_spec("ziglang")
    if package is None or package.origin is None:
        raise UsageError("The emulator's compiler is missing. Install the ziglang package.")
    return Path(package.origin).with_name("zig.exe" if sys.platform == "win32" else "zig")


def is_library(file: str) -> bool:
    """Whether a file is one of our headers or of the C and C++ libraries', which the student cannot change."""
    return file.startswith((str(INCLUDE) + os.sep, str(zig().parent) + os.sep, "<"))


def read_text(path: Path) -> str:
    return path.read_text(encoding="utf-8-sig", errors="replace")


def search_folders(flags: Sequence[str]) -> list[Path]:
    """Those of the student's, in which clang looks for headers before it looks among ours."""
    return [Path(found[2]) for flag in flags if (found := re.fullmatch(r"-(I|iquote|isystem)(.+)", flag))]


def _included_texts(text: str, flags: Sequence[str], *folders: Path, seen: set[Path] | None = None) -> Iterator[str]:
    """The student's own headers that a text may include."""
    seen = set() if seen is None else seen
    searched = [*folders, *search_folders(flags)]
    for name in _INCLUDED.findall(text):
        for path in [Path(name)] if os.path.isabs(name) else [(folder / name).resolve() for folder in searched]:
            if path not in seen and os.path.isfile(path):
                seen.add(path)
                yield (header := read_text(path))
                yield from _included_texts(header, flags, path.parent, seen=seen)


def may_use_cpp_library(text: str, flags: Sequence[str], *folders: Path) -> bool:
    """A needless yes costs only the time that libc++ takes to parse."""
    return any(map(_MAY_USE_CPP_LIBRARY.search, [text, *flags, *_included_texts(text, flags, *folders)]))


def library_flags(host: Target, with_cpp_library: bool) -> list[str]:
    """For code that uses the host's C library."""
    library = zig().with_name("lib")
    folders = [library / "include", *(library / "libc" / "include" / name for name in host.library_folders)]
    macros = host.macros.split()
    if with_cpp_library:
        folders = [library / "libcxx" / "include", library / "libcxxabi" / "include", *folders]
        macros += ["PF_CPP_LIBRARY", "_LIBCXXABI_DISABLE_VISIBILITY_ANNOTATIONS"]
        macros += [f"_LIBCPP_{macro}" for macro in _CPP_LIBRARY_MACROS]
    searched = (f"-isystem{folder}" for folder in folders)
    return [f"--target={host.triple}", "-nostdinc", *searched, *(f"-D{macro}" for macro in macros)]


def cuda_flags(flags: Sequence[str], host: Target, prelude: str, folders: Sequence[Path]) -> list[str]:
    strict = [] if RELAXED_CONSTEXPR in flags else ["-Xclang", "-fno-cuda-host-device-constexpr"]
    headers = [f"-isystem{folder}" for folder in (*folders, INCLUDE, INCLUDE / "implied")]
    implied = ["-include", str(INCLUDE / prelude)]
    return [*_CUDA_FLAGS, *LIST_HEADERS, f"--target={host.triple}", *strict, *headers, *implied, *flags]


def flags_with_libraries(flags: Sequence[str], host: Target, with_cpp_library: bool) -> list[str]:
    library = zig().with_name("lib")
    folders = [library / "include", *(library / "libc" / "include" / name for name in host.library_folders)]
    macros = host.macros.split()
    if with_cpp_library:
        folders = [library / "libcxx" / "include", library / "libcxxabi" / "include", *folders]
        macros += ["PF_CPP_LIBRARY", "_LIBCXXABI_DISABLE_VISIBILITY_ANNOTATIONS"]
        macros += [f"_LIBCPP_{macro}" for macro in _CPP_LIBRARY_MACROS]
    return cuda_flags([*(f"-D{macro}" for macro in macros), *flags], host, "prelude_program.h", folders)


def program_flags(source: Path | str, flags: Sequence[str], host: Target | None = None) -> list[str]:
    """What both passes over a whole program's file share. `flags` are from `options.clang_flags`."""
    text, folders = (source, []) if isinstance(source, str) else (read_text(source), [source.parent])
    with_cpp_library = may_use_cpp_library(text, flags, *folders)
    # From CUDA 9.2 on, `<<<>>>` becomes `__cudaPushCallConfiguration` and `cudaLaunchKernel`.
    modern_launches = ["-Xclang", "-target-sdk-version=12.0"]
    return [*modern_launches, *flags_with_libraries(flags, host or target(), with_cpp_library)]


class Finished(NamedTuple):
    returncode: int
    output: bytes
    stderr: str
    included: tuple[str, ...]  # each header that it read, or passed over as read already, as it spelt the path

    @property
    def stdout(self) -> str:
        return self.output.decode(errors="replace").replace("\r\n", "\n")

    @property
    def headers(self) -> tuple[Path, ...]:
        """The student's own."""
        return tuple(Path(file) for file in self.included if not is_library(file))


class Running:
    """A process of clang's or of its linker's, which works while its caller does. Leaving the `with` block ends it.

    It is given and gives everything through pipes, so it leaves no files behind and a full disk cannot fail it.
    """

    def __init__(
        self,
        arguments: Sequence[str],
        folder: Path = _NO_HEADERS,
        source: str = "",
        *,
        tool: str = "clang",
        is_limited: bool = True,
        environment: Mapping[str, str] = {},
    ) -> None:
        """`source` is its standard input. Only the student's code `is_limited` in time."""
        self._limit = limits.COMPILE_TIME.value if is_limited else math.inf
        inherited = {name: value for name, value in os.environ.items() if name not in _SEARCH_VARIABLES}
        self._process = subprocess.Popen(
            [zig(), tool, *arguments],
            cwd=folder,
            env={**inherited, **environment},
            stdin=PIPE,
            stdout=PIPE,
            stderr=PIPE,
        )
        self._outputs = b"", b""
        self._reader = threading.Thread(target=self._read, args=(source,), daemon=True)
        self._reader.start()
        if sys.platform == "linux" and is_limited:
            # For when this process is killed, and nobody is left to keep the limit.
            with suppress(OSError, ValueError, OverflowError):
                resource.prlimit(self._process.pid, resource.RLIMIT_CPU, (int(3 * self._limit + 10),) * 2)

    def _read(self, source: str) -> None:
        self._outputs = self._process.communicate(source.encode(errors="replace"))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._process.kill()
        self._reader.join()

    def _cpu_seconds(self) -> float:
        try:
            return float(sum(psutil.Process(self._process.pid).cpu_times()[:2]))
        except psutil.Error:  # It has just ended.
            return 0

    def is_done(self, within: float) -> bool:
        self._reader.join(within)
        return not self._reader.is_alive()

    def finish(self) -> Finished:
        """Raises `OSError` if the machine failed it, which says nothing about the source."""
        while not self.is_done(_POLL_SECONDS):
            if self._cpu_seconds() >= self._limit:
                raise Unsupported(f"a build that passes {limits.COMPILE_TIME}")
        output, complaints = self._outputs
        returncode, stderr = self._process.returncode, complaints.decode(errors="replace")
        if returncode:
            _raise_for_shortage(returncode, stderr)
        included, position = [], 0
        while line := _INCLUDING.match(output, position):
            included.append(os.fsdecode(line[1]))
            position = line.end()
        return Finished(returncode, output[position:], stderr, tuple(dict.fromkeys(included)))


def _raise_for_shortage(returncode: int, stderr: str) -> None:
    if returncode == _KILLED:
        raise OSError(errno.ENOMEM, "The system killed the compiler, most likely for lack of memory")
    # A message about the source begins with its place, and may quote anything.
    for line in stderr.splitlines():
        for code, words in _SHORTAGES.items() if not re.match(r".+:\d+:\d+: ", line) else ():
            if re.search(words, line):
                raise OSError(code, os.strerror(code), tempfile.gettempdir() if code != errno.ENOMEM else None)


def run(arguments: Sequence[str], folder: Path = _NO_HEADERS, source: str = "", **options: Any) -> Finished:
    with Running(arguments, folder, source, **options) as process:
        return process.finish()


def from_text(source: str) -> str:
    """The standard input that makes clang take a source with no file for `MAIN_FILE`. Its argument is then `-`."""
    return f'#line 1 "{MAIN_FILE}"\n' + source.removeprefix("\ufeff")
