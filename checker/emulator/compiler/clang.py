"""Runs the clang inside the ziglang wheel."""

import importlib.util
import os
import platform
import re
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple, Self

from checker import limits
from checker.errors import Unsupported, UsageError

INCLUDE = Path(__file__).parents[1] / "include"
RELAXED_CONSTEXPR = "-D__CUDACC_RELAXED_CONSTEXPR__"
_GLIBC_MINOR = 28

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


def included_texts(text: str, flags: Sequence[str], *folders: Path, seen: set[Path] | None = None) -> Iterator[str]:
    """The student's own headers that a text may include."""
    seen = set() if seen is None else seen
    searched = [*folders, *(Path(flag[2:]) for flag in flags if flag.startswith("-I"))]
    for name in _INCLUDED.findall(text):
        for path in [(folder / name).resolve() for folder in searched] + [Path(name)] * Path(name).is_absolute():
            if path not in seen and path.is_file():
                seen.add(path)
                yield (header := read_text(path))
                yield from included_texts(header, flags, path.parent, seen=seen)


def may_use_cpp_library(text: str, flags: Sequence[str], *folders: Path) -> bool:
    """A needless yes costs only the time that libc++ takes to parse."""
    return any(map(_MAY_USE_CPP_LIBRARY.search, [text, *flags, *included_texts(text, flags, *folders)]))


def cuda_flags(flags: Sequence[str], host: Target, prelude: str, folders: Sequence[Path]) -> list[str]:
    strict = [] if RELAXED_CONSTEXPR in flags else ["-Xclang", "-fno-cuda-host-device-constexpr"]
    headers = [f"-isystem{folder}" for folder in (*folders, INCLUDE, INCLUDE / "implied")]
    return [*_CUDA_FLAGS, f"--target={host.triple}", *strict, *headers, "-include", str(INCLUDE / prelude), *flags]


def flags_with_libraries(flags: Sequence[str], host: Target, with_cpp_library: bool) -> list[str]:
    library = zig().with_name("lib")
    folders = [library / "include", *(library / "libc" / "include" / name for name in host.library_folders)]
    macros = host.macros.split()
    if with_cpp_library:
        folders = [library / "libcxx" / "include", library / "libcxxabi" / "include", *folders]
        macros += ["PF_CPP_LIBRARY", "_LIBCXXABI_DISABLE_VISIBILITY_ANNOTATIONS"]
        macros += [f"_LIBCPP_{macro}" for macro in _CPP_LIBRARY_MACROS]
    return cuda_flags([*(f"-D{macro}" for macro in macros), *flags], host, "prelude_program.h", folders)


def program_flags(path: Path, flags: Sequence[str], host: Target | None = None) -> list[str]:
    """What both passes over a whole program's file share. `flags` are from `options.clang_flags`."""
    with_cpp_library = may_use_cpp_library(read_text(path), flags, path.parent)
    # From CUDA 9.2 on, `<<<>>>` becomes `__cudaPushCallConfiguration` and `cudaLaunchKernel`.
    modern_launches = ["-Xclang", "-target-sdk-version=12.0"]
    return [*modern_launches, *flags_with_libraries(flags, host or target(), with_cpp_library)]


class Finished(NamedTuple):
    returncode: int
    stdout: str
    stderr: str
    headers: tuple[Path, ...]  # the student's own that were read


class Running:
    """A clang process, which works while its caller does. Leaving the `with` block ends it."""

    def __init__(self, arguments: Sequence[str], folder: Path | None = None) -> None:
        command: list[str | Path] = [zig(), "clang", *arguments]
        self._scratch = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        # Files, since a full pipe would hold clang up until somebody read it.
        self._outputs = [Path(self._scratch.name, name) for name in ("stdout", "stderr", "headers")]
        self._outputs[2].touch()
        command += ["-Xclang", "-header-include-file", "-Xclang", self._outputs[2]]
        with self._outputs[0].open("wb") as stdout, self._outputs[1].open("wb") as stderr:
            self._process = subprocess.Popen(
                command, cwd=folder, stdin=subprocess.DEVNULL, stdout=stdout, stderr=stderr
            )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._process.kill()
        self._process.wait()
        self._scratch.cleanup()

    def finish(self) -> Finished:
        # `wait` with a timeout polls, and would oversleep by up to 50 ms.
        began, timer = time.monotonic(), threading.Timer(limits.COMPILE_TIME.value, self._process.kill)
        timer.start()
        try:
            returncode = self._process.wait()
        finally:
            timer.cancel()
        if returncode and time.monotonic() - began >= limits.COMPILE_TIME.value:
            raise Unsupported(f"a build that passes {limits.COMPILE_TIME}")
        stdout, stderr, headers = map(read_text, self._outputs)
        paths = dict.fromkeys(map(Path, headers.splitlines()))
        return Finished(returncode, stdout, stderr, tuple(path for path in paths if not is_library(str(path))))


def run(arguments: Sequence[str], folder: Path) -> Finished:
    with Running(arguments, folder) as process:
        return process.finish()
