"""Runs the clang inside the ziglang wheel, and reads its complaints."""

import importlib.util
import re
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from checker import limits
from checker.emulator.compiler.program import MAIN_FILE, Diagnostic, SourceLine
from checker.errors import Unsupported, UsageError

INCLUDE = Path(__file__).parents[1] / "include"

_CUDA_FLAGS = (
    "-x cuda --cuda-device-only -nocudainc -nocudalib -nostdinc --cuda-gpu-arch=sm_90 --cuda-feature=+ptx80 "
    # The same sizes of `long` and the same sign of `char` on every host.
    "--target=x86_64-unknown-linux-gnu -std=c++17 -fdeclspec -fno-sized-deallocation "
    # Optimisation would delete the very mistakes that we look for.
    "-S -emit-llvm -g -fstandalone-debug -O0 -fno-discard-value-names -fno-strict-return "
    "-fno-caret-diagnostics -fno-color-diagnostics -Wall -Wno-unknown-cuda-version "
    # Where nvcc is more lenient than clang, and where it is stricter.
    "-Wno-c++11-narrowing -Wno-register -Werror=vla-cxx-extension"
).split()
# The warnings that point at a mistake. The rest are about style, and correct programs earn them.
_TELLING_WARNINGS = re.compile(
    r"array-bounds.*|bool-operation|constant-conversion|constant-logical-operand|division-by-zero|empty-body"
    r"|format|format-extra-args|format-insufficient-args|format-invalid-specifier|infinite-recursion"
    r"|int-to-pointer-cast|integer-overflow|literal-conversion|logical-not-parentheses|loop-analysis"
    r"|for-loop-analysis|memset-transposed-args|null-dereference|parentheses|pointer-bool-conversion"
    r"|return-stack-address|return-type|shift-count-.*|sizeof-.*|string-compare|tautological-(compare|overlap-compare)"
    r"|uninitialized|unsequenced|unused-comparison|unused-value|xor-used-as-pow"
)
# `long` and `long long` are the same here, so either format prints either.
_HARMLESS_FORMAT = re.compile(r"type '(unsigned )?long( long)?'.* has type .*'(unsigned )?long( long)?'")

# The prelude already declares what these hold.
_EMPTY_HEADERS = (
    "stdio.h stdlib.h string.h math.h assert.h limits.h stddef.h stdbool.h time.h cstdio cstdlib cstring cmath cassert "
    "climits cstddef ctime new cuda.h cuda_runtime.h cuda_runtime_api.h device_launch_parameters.h device_functions.h "
    "device_atomic_functions.h vector_types.h vector_functions.h math_functions.h builtin_types.h"
).split()
_HEADER_ALIASES = {"cstdint": "stdint.h", "cinttypes": "inttypes.h", "cfloat": "float.h"}

# Real parts of CUDA that the prelude lacks: their absence is our limit, not the student's mistake.
_MISSING_HEADER = re.compile(
    r"'((?:cu[A-Z_a-z].*|coop.*|mma\.h|sm_.*|pycuda-.*|thrust/.*|cub/.*|sys/.*|texture.*|(?:complex|ctype|errno)\.h"
    r"|algorithm|array|complex|functional|iostream|limits|numeric|string|tuple|type_traits|utility|vector))' file not"
)
_MISSING_NAME = re.compile(
    r"(?:undeclared identifier|unknown type name|no template named) '((?:texture|surface|tex[123]D\w*|surf[123]D\w*"
    r"|cuda[A-Z]\w+|__(?:h|low|high|nv|v[a-z]+[24]|dp2a|ld|st[cw]|is[A-Z]|fns|pipeline|cvta|builtin_|prof|brkpt)\w*"
    r"|__\w+_r[nzud]|__\w*half\w*|h2?(?:exp|log|sin|cos|tanh|rsqrt|rcp|ceil|floor|rint|trunc|sqrt)\d*"
    r"|(?:[jy][01n]|remquo|r?norm|cyl_bessel_i[01]|scalbln)f?))'"
)
_DIAGNOSTIC = re.compile(r"^(.+?):(\d+):\d+: (?:fatal )?(error|warning): (.*?)(?: \[-W(.*)\])?$", re.MULTILINE)


def run(arguments: Sequence[str], folder: Path) -> subprocess.CompletedProcess[str]:
    package = importlib.util.find_spec("ziglang")
    if package is None or package.origin is None:
        raise UsageError("The emulator's compiler is missing. Install the ziglang package.")
    zig = Path(package.origin).with_name("zig.exe" if sys.platform == "win32" else "zig")
    try:
        return subprocess.run(
            [zig, "clang", *arguments],
            cwd=folder,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=limits.COMPILE_TIME.value,
        )
    except subprocess.TimeoutExpired:
        raise Unsupported(f"a build that passes {limits.COMPILE_TIME}") from None


def compile_cuda(source: str, flags: Sequence[str]) -> tuple[str | None, list[Diagnostic]]:
    """The module's IR, or None if it does not compile."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / MAIN_FILE).write_bytes(source.encode())
        (folder / "standard").mkdir()
        for header in (*_EMPTY_HEADERS, *_HEADER_ALIASES):
            alias = _HEADER_ALIASES.get(header)
            if header in source or flags:
                (folder / "standard" / header).write_text(f"#include <{alias}>\n" if alias else "")
        headers = ["-isystem", str(INCLUDE), "-isystem", "standard", "-include", str(INCLUDE / "prelude.h")]
        done = run([*_CUDA_FLAGS, *headers, *flags, MAIN_FILE, "-o", "-"], folder)
    diagnostics = [
        _diagnostic(file, number, severity, message)
        for file, number, severity, message, flag in _DIAGNOSTIC.findall(done.stderr)
        if severity == "error" or (_TELLING_WARNINGS.fullmatch(flag) and not _HARMLESS_FORMAT.search(message))
    ]
    if done.returncode and all(diagnostic.severity == "warning" for diagnostic in diagnostics):
        raise Unsupported(f"a module that clang gives up on ({done.stderr.strip()[:200]})")
    return None if done.returncode else done.stdout, diagnostics


def _diagnostic(file: str, number: str, severity: str, message: str) -> Diagnostic:
    line = SourceLine(file, int(number))
    if header := _MISSING_HEADER.search(message):
        return Diagnostic("unsupported", line, f"the header `{header[1]}`")
    if name := _MISSING_NAME.search(message):
        return Diagnostic("unsupported", line, f"`{name[1]}`")
    if "kernel launch from __device__" in message or "reference to __global__ function" in message:
        return Diagnostic("unsupported", line, "launching a kernel from a kernel")
    return Diagnostic(severity, line, re.sub(r"\bpf_", "", message))
