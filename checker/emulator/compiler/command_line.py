"""What clang is told, for each language and each host."""

import os
import platform
import re
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from checker.emulator.compiler import clang
from checker.emulator.compiler.options import RELAXED_CONSTEXPR

Language = Literal["cuda", "c++", "c"]
_GLIBC_MINOR = 28

_EVERY_LANGUAGE = "-fno-caret-diagnostics -fno-color-diagnostics -Wall -Wsource-uses-openmp -Wno-error=parentheses"
# Where nvcc and GCC are more lenient than clang.
_LENIENT_CPP = (
    "-std=gnu++17 -fno-sized-deallocation -fno-strict-return -Wno-c++11-narrowing -Wno-register "
    "-Wno-reserved-user-defined-literal -Wno-missing-template-arg-list-after-template-kw -Wno-invalid-constexpr"
)
_LANGUAGE_FLAGS = {
    "cuda": (
        f"-x cuda {_LENIENT_CPP} -nocudainc -nocudalib --cuda-path=none --cuda-gpu-arch=sm_90 --cuda-feature=+ptx80 "
        "-D__CUDACC__ -D__NVCC__ -fdeclspec -Xclang -fgpu-exclude-wrong-side-overloads -Wno-unknown-cuda-version "
        # From CUDA 9.2 on, `<<<>>>` becomes `__cudaPushCallConfiguration` and `cudaLaunchKernel`.
        "-Xclang -target-sdk-version=12.0 "
        # Here nvcc is the stricter.
        "-Werror=gnu-folding-constant"
    ),
    "c++": f"-x c++ {_LENIENT_CPP}",
    # GCC before 14 only warns of these, and courses' C is often older than that.
    "c": (
        "-x c -std=gnu17 -Wno-error=implicit-function-declaration -Wno-error=implicit-int -Wno-error=int-conversion "
        "-Wno-error=incompatible-pointer-types -Wno-error=incompatible-function-pointer-types "
        "-Wno-error=return-mismatch"
    ),
}
# Optimisation would delete the very mistakes that we look for.
_TO_IR = "-S -emit-llvm -O0 -g -fno-discard-value-names -fdebug-compilation-dir=. -o -"
# Multiply-adds are fused only within an expression, so that which ones are does not depend on the host's CPU.
DEVICE_PASS = f"--cuda-device-only {_TO_IR} -fstandalone-debug -ffp-contract=on".split()
HOST_PASS = [
    *f"--cuda-host-only {_TO_IR} -fPIC -Qunused-arguments".split(),
    # So that no result depends on whether this processor has fused arithmetic.
    "-ffp-contract=off",
    # So that the student's own calls of these can be told from the assignment of a struct.
    *"-fno-builtin-memcpy -fno-builtin-memmove -fno-builtin-memset".split(),
    # As under nvcc, only the device's pass judges device code's calls: `__CUDA_ARCH__` may hide a `__device__`.
    "-fgpu-defer-diag",
    # clang lists the kernels and the device's variables only when it has device code to embed, so it gets some file.
    *("-Xclang", "-fcuda-include-gpubinary", "-Xclang", str(clang.INCLUDE / "implied" / "cuda.h")),
]
# How `zig c++` configures the libc++ that it links.
_CPP_LIBRARY_MACROS = (
    "ABI_VERSION=1 ABI_NAMESPACE=__1 HAS_THREADS=1 HAS_MONOTONIC_CLOCK HAS_TERMINAL HAS_MUSL_LIBC=0 HAS_FILESYSTEM=1 "
    "DISABLE_VISIBILITY_ANNOTATIONS HAS_VENDOR_AVAILABILITY_ANNOTATIONS=0 HAS_RANDOM_DEVICE HAS_LOCALIZATION "
    "HAS_UNICODE HAS_WIDE_CHARACTERS HAS_NO_STD_MODULES PSTL_BACKEND_SERIAL HARDENING_MODE=_LIBCPP_HARDENING_MODE_NONE "
    "ASSERTION_SEMANTIC_DEFAULT=_LIBCPP_ASSERTION_SEMANTIC_IGNORE"
).split()
_BEFORE_CPP17 = r"-std=\w+\+\+(98|03|0x|11|1y|14)"
_INCLUDED = r'(?m)^\s*#\s*include\s*["<](.+?)[">]'
# The C++ library's headers have no extension. A macro could name one of them.
_MAY_USE_CPP_LIBRARY = r'\bstd\b|stdc\+\+|#\s*include\b(?!\s*["<][^">]*\.\w+[">])'
# Each of NVIDIA's libraries that we have is a folder of headers, of which the engine knows nothing more.
_OUR_FOLDERS = [clang.INCLUDE, clang.INCLUDE / "implied", *sorted(clang.INCLUDE.glob("libraries/*/"))]


class Target(NamedTuple):
    system: str  # as `sys.platform` names it
    zig: str  # for `zig -target`
    triple: str
    library_folders: tuple[Path | str, ...]  # within zig's folder of C libraries
    macros: str
    flags: str = ""  # for every step from a source to machine code


def target(system: str = sys.platform, machine: str = "") -> Target:
    """What host code is compiled for: by default, this machine."""
    if system == "win32":
        macros = "__MSVCRT_VERSION__=0xE00 _WIN32_WINNT=0x0a00 __CRT__NO_INLINE _USE_MATH_DEFINES _CRT_RAND_S"
        macros += " WINPTHREAD_STATIC __USE_MINGW_SETJMP_NON_SEH"  # `longjmp` then calls no destructors, as on Linux.
        # Its C library's `long double` is a double. Bit fields lie as the device's do. No library divides 128 bits.
        flags = "-Xclang -mlong-double-64 -mno-ms-bitfields -mllvm -expand-div-rem-bits=64"
        headers = clang.INCLUDE / "windows-gnu", "any-windows-any"
        # An arm64 Windows runs the x86-64 Python, for which alone our dependencies have wheels.
        return Target(system, "x86_64-windows-gnu", "x86_64-unknown-windows-gnu", headers, macros, flags)
    arch = "aarch64" if (machine or platform.machine()) in ("arm64", "aarch64") else "x86_64"
    if system == "darwin":
        # It never unloads a program, whose inline functions and their variables the next one must not find.
        flags = "-Xarch_host -fvisibility=hidden"
        # Its fortified `memcpy` and `sprintf` would go by other names than those that we check.
        return Target(
            system, f"{arch}-macos.13.0", f"{arch}-apple-macosx13.0.0", ("any-darwin-any",), "_FORTIFY_SOURCE=0", flags
        )
    family = arch.removesuffix("_64")
    folders = (f"{family}-linux-gnu", "generic-glibc", f"{family}-linux-any", "any-linux-any")
    macros = f"__GLIBC_MINOR__={_GLIBC_MINOR} _LIBCPP_HAS_TIME_ZONE_DATABASE"
    # Alone among our hosts, arm64 Linux has an unsigned `char`.
    flags = "-fsigned-char" if arch == "aarch64" else ""
    return Target(system, f"{arch}-linux-gnu.2.{_GLIBC_MINOR}", f"{arch}-unknown-linux-gnu", folders, macros, flags)


def search_folders(flags: Sequence[str]) -> list[Path]:
    """Those of the student's, in which clang looks for headers before it looks among ours."""
    return [Path(found[2]) for flag in flags if (found := re.fullmatch(r"-(I|iquote|isystem)(.+)", flag))]


def has_own_headers(flags: Sequence[str]) -> bool:
    return any(flag.startswith(("-I", "-iquote", "-isystem", "-include")) for flag in flags)


def _included_texts(text: str, flags: Sequence[str], *folders: Path, seen: set[Path] | None = None) -> Iterator[str]:
    """The student's own headers that a text may include."""
    seen = set() if seen is None else seen
    searched = [*folders, *search_folders(flags)]
    for name in re.findall(_INCLUDED, text):
        for path in [Path(name)] if os.path.isabs(name) else [(folder / name).resolve() for folder in searched]:
            if path not in seen and os.path.isfile(path):
                seen.add(path)
                yield (header := clang.read_text(path))
                yield from _included_texts(header, flags, path.parent, seen=seen)


def our_cpp_header(name: str) -> Path | None:
    """A library of ours that is written in C++17 keeps its headers under its own name, as in `thrust/sort.h`."""
    folder, slash, _ = name.partition("/")
    path = clang.INCLUDE / "libraries" / folder / name
    return path if slash and folder.isidentifier() and os.path.isfile(path) else None


def _texts(source: Path | str, flags: Sequence[str]) -> list[str]:
    text, folders = (source, []) if isinstance(source, str) else (clang.read_text(source), [source.parent])
    return [text, *flags, *_included_texts(text, flags, *folders)]


def _includes_our_cpp(text: str) -> bool:
    return any(map(our_cpp_header, re.findall(_INCLUDED, text)))


def may_use_cpp_library(source: Path | str, flags: Sequence[str]) -> bool:
    """A needless yes costs only the time that libc++ takes to parse."""
    if any(flag.startswith("-include") for flag in flags):
        return True
    return any(re.search(_MAY_USE_CPP_LIBRARY, text) or _includes_our_cpp(text) for text in _texts(source, flags))


def library_flags(host: Target, with_cpp_library: bool) -> list[str]:
    """For code that uses the host's C library."""
    library = clang.zig().with_name("lib")
    folders = [library / "include", *(library / "libc" / "include" / name for name in host.library_folders)]
    macros = host.macros.split()
    if with_cpp_library:
        folders = [library / "libcxx" / "include", library / "libcxxabi" / "include", *folders]
        macros += ["PF_CPP_LIBRARY", "_LIBCXXABI_DISABLE_VISIBILITY_ANNOTATIONS"]
        macros += [f"_LIBCPP_{macro}" for macro in _CPP_LIBRARY_MACROS]
    searched = (f"-isystem{folder}" for folder in folders)
    return [f"--target={host.triple}", *host.flags.split(), "-nostdinc", *searched, *(f"-D{macro}" for macro in macros)]


class CommandLine(NamedTuple):
    """What the passes over one source share."""

    language: Language
    flags: Sequence[str]  # the student's, from `options.clang_flags`
    libraries: Sequence[str]  # as `library_flags` gives them
    prelude: str = ""  # the header that comes before the source's first line

    @classmethod
    def of(
        cls, source: Path | str, flags: Sequence[str], language: Language = "cuda", host: Target | None = None
    ) -> "CommandLine":
        with_cpp_library = language == "c++" or (language == "cuda" and may_use_cpp_library(source, flags))
        # Courses ask for the standard that their own day's Thrust needed.
        if any(re.fullmatch(_BEFORE_CPP17, flag) for flag in flags) and any(
            map(_includes_our_cpp, _texts(source, flags))
        ):
            flags = [flag for flag in flags if not re.fullmatch(_BEFORE_CPP17, flag)]
        prelude = "prelude_program.h" if language == "cuda" else ""
        return cls(language, flags, library_flags(host or target(), with_cpp_library), prelude)

    @property
    def has_cpp_library(self) -> bool:
        return "-DPF_CPP_LIBRARY" in self.libraries

    def arguments(self, precompiled: Path | None = None) -> list[str]:
        """A `precompiled` header stands for the prelude."""
        arguments = [*_LANGUAGE_FLAGS[self.language].split(), *_EVERY_LANGUAGE.split()]
        if self.language == "cuda" and RELAXED_CONSTEXPR not in self.flags:
            arguments += ["-Xclang", "-fno-cuda-host-device-constexpr"]
        # Folders of one kind are searched in the order given.
        arguments += [flag for flag in self.flags if flag.startswith("-isystem")]
        arguments += [*self.libraries, *(f"-isystem{folder}" for folder in _OUR_FOLDERS)]
        if precompiled:
            # Its key in the cache has said that it fits.
            arguments += ["-Xclang", "-include-pch", "-Xclang", str(precompiled), "-Xclang", "-fno-validate-pch"]
        elif self.prelude:
            arguments += ["-include", str(clang.INCLUDE / self.prelude)]
        return arguments + [flag for flag in self.flags if self._suits(flag)]

    def _suits(self, flag: str) -> bool:
        """One list of options serves all of a program's files, whatever their languages."""
        return not flag.startswith("-std=") or ("++" in flag) == (self.language != "c")
