"""From a module's source to a `Program`."""

import re
from collections.abc import Sequence
from pathlib import Path

from checker.emulator import dump
from checker.emulator.compiler import clang, complaints, dependencies, kernels, missing
from checker.emulator.compiler.debuginfo import DebugInfo
from checker.emulator.compiler.program import Diagnostic, Program
from checker.emulator.compiler.reader import read_module
from checker.emulator.compiler.supported import UnsupportedAt
from checker.emulator.compiler.trace_points import TRACED


def build(source: str, flags: Sequence[str], extern_c: bool) -> Program:
    """A `SourceModule`."""

    def make(recorder: dependencies.Recorder) -> Program:
        done = compile_module(source, flags, extern_c)
        recorder.add(done.included)
        return program_from(done, source, TRACED in flags)

    return dependencies.cached(source, flags, f"module {extern_c}", make, lambda program: bool(program.machine_code))


def compile_module(source: str, flags: Sequence[str], extern_c: bool) -> clang.Finished:
    """Tries without the C and C++ libraries first: few modules need them, and they take long to parse."""
    # The same sizes of `long` and the same sign of `char` on every host.
    host = clang.target("linux", "x86_64")
    text = clang.from_text(f'extern "C" {{\n#line 1\n{source}\n}}\n' if extern_c else source)
    words = re.findall(r"\w+", " ".join([source, *flags]))
    needs_maths = clang.search_folders(flags) or not missing.maths_names().isdisjoint(words)
    folders = [clang.INCLUDE / "quick", clang.zig().with_name("lib") / "include"]
    quick = clang.cuda_flags(
        flags if needs_maths else ["-DPF_WITHOUT_MATHS", *flags], host, "prelude_module.h", folders
    )
    done = clang.run([*clang.DEVICE_PASS, *quick, "-"], source=text)
    if done.returncode:
        full = clang.flags_with_libraries(flags, host, clang.may_use_cpp_library(source, flags))
        done = clang.run([*clang.DEVICE_PASS, *full, "-"], source=text)
    return done


def start_device_pass(path: Path, flags: Sequence[str]) -> clang.Running:
    """For a whole program's file. Give what `finish` returns to `program_from`."""
    return clang.Running([*clang.DEVICE_PASS, *clang.program_flags(path, flags), str(path.resolve())])


def build_file(path: Path, flags: Sequence[str]) -> Program:
    with start_device_pass(path, flags) as process:
        return program_from(process.finish())


def program_from(device_pass: clang.Finished, source: str = "", is_traced: bool = False) -> Program:
    diagnostics = complaints.read(device_pass, source)
    if device_pass.returncode:
        return Program(diagnostics)
    dump.keep("device-clang", device_pass.stdout)
    try:
        return kernels.instrument(read_module(device_pass.stdout), diagnostics, source, is_traced)
    except UnsupportedAt as error:
        return Program([Diagnostic("unsupported", DebugInfo(error.module.metadata).line(error.debug), str(error))])
