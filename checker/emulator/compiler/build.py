"""From a module's source, or its device IR, to a `Program`."""

import hashlib
import json
import re
import zlib
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from checker.emulator import cache, dump
from checker.emulator.compiler import (
    analysis,
    clang,
    command_line,
    complaints,
    dependencies,
    indirect_calls,
    inline_ptx,
    kernels,
    missing,
    respelling,
    strictness,
)
from checker.emulator.compiler.command_line import CommandLine
from checker.emulator.compiler.count_points import CountedBuild, CountPoint
from checker.emulator.compiler.debuginfo import DebugInfo
from checker.emulator.compiler.ir import Module
from checker.emulator.compiler.program import Diagnostic, Program
from checker.emulator.compiler.reader import read_module
from checker.emulator.compiler.supported import UnsupportedAt
from checker.emulator.compiler.trace_points import TRACED

_delegate: Callable[[bytes], Program | None] | None = None


def build(source: str, flags: Sequence[str], extern_c: bool) -> Program:
    """A `SourceModule`."""

    def make(recorder: dependencies.Recorder) -> Program:
        done, diagnostics = compile_module(source, flags, extern_c)
        recorder.add(done.included)
        if any(diagnostic.is_fatal for diagnostic in diagnostics):
            return Program(diagnostics)
        dump.keep("device-clang", done.stdout)
        program = program_from(done.stdout, source, TRACED in flags)
        return replace(program, diagnostics=[*complaints.without_waits(diagnostics, [program]), *program.diagnostics])

    return dependencies.cached(source, flags, f"module {extern_c}", make, lambda program: bool(program.machine_code))


def own_module(source: str, is_traced: bool) -> Program:
    """One of our own kernels. Some make no sense for some types, and the compiler need not warn of that."""
    done, diagnostics = compile_module(source, ["-w", TRACED] if is_traced else ["-w"], extern_c=False)
    if any(diagnostic.is_fatal for diagnostic in diagnostics):
        return Program(diagnostics)
    dump.keep("device-clang", done.stdout)
    return _instrumented(done.stdout, source, is_traced)


def compile_module(source: str, flags: Sequence[str], extern_c: bool) -> tuple[clang.Finished, list[Diagnostic]]:
    """Tries without the C and C++ libraries first: few modules need them, and they take long to parse."""
    # The same sizes of `long` and the same sign of `char` on every host.
    host, flags = command_line.target("linux", "x86_64"), ["-DPF_MODULE", *flags]
    line = CommandLine("cuda", flags, _quick_libraries(source, flags, host), "prelude_module.h")

    def run(text: Path | str, *more: str) -> clang.Finished:
        whole = clang.from_text(f'extern "C" {{\n#line 1\n{text}\n}}\n' if extern_c else str(text))
        return clang.run([*command_line.DEVICE_PASS, *line.arguments(), *clang.LIST_HEADERS, *more, "-"], source=whole)

    def run_respelt(change: respelling.Change, *more: str) -> clang.Finished | None:
        with ExitStack() as stack:
            respelt = respelling.respell(source, list(map(str, done.headers)), change, stack)
            return respelt and run(respelt.source, *respelt.flags, *more)

    if (done := run(source)).returncode:
        line = CommandLine.of(source, flags, host=host)
        if (done := run(source)).returncode:
            done = run_respelt(respelling.as_nvcc_reads(done)) or done
    if extern_c and respelling.may_overload([source, *map(clang.read_text, done.headers)]):
        as_host = run_respelt(respelling.as_host_functions, "-ferror-limit=0")
        if as_host and (overloads := list(respelling.overloads(as_host))):
            return done, overloads
    return done, complaints.read(done, source)


def _quick_libraries(source: str, flags: Sequence[str], host: command_line.Target) -> list[str]:
    folders = [clang.INCLUDE / "quick", clang.zig().with_name("lib") / "include"]
    libraries = [f"--target={host.triple}", "-nostdinc", *(f"-isystem{folder}" for folder in folders)]
    words = re.findall(r"\w+", " ".join([source, *flags]))
    if not command_line.has_own_headers(flags) and missing.maths_names().isdisjoint(words):
        libraries.append("-DPF_WITHOUT_MATHS")
    return libraries


def program_from(ir: str, source: str = "", is_traced: bool = False) -> Program:
    """`source` is the text of a source that has no file."""
    origin = zlib.compress(json.dumps([ir, source]).encode(), 1)
    made = _delegate(origin) if _delegate and not is_traced else None
    return replace(made or _instrumented(ir, source, is_traced), origin=origin)


def delegate_to(instrumenter: Callable[[bytes], Program | None] | None) -> None:
    """From now on it is asked first, and gives what `program_from_origin` would, or None."""
    global _delegate
    _delegate = instrumenter


def program_from_origin(origin: bytes) -> Program:
    """Makes another process's program again, and so need not trust its checks or its machine code."""

    def make() -> Program:
        ir, source = json.loads(zlib.decompress(origin))
        return _instrumented(ir, source, is_traced=False)

    return cache.remember(["origin", hashlib.sha256(origin).hexdigest()], make)


def counted(program: Program) -> CountedBuild:
    ir, source = json.loads(zlib.decompress(program.origin))
    points: list[CountPoint] = []
    made = _instrumented(ir, source, bool(program.trace_points), points)
    return CountedBuild(made.machine_code, {name: kernel.frame_bytes for name, kernel in made.kernels.items()}, points)


def _instrumented(ir: str, source: str, is_traced: bool, count_points: list[CountPoint] | None = None) -> Program:
    """A kernel that is unsupported costs the others nothing."""

    def instrumented(is_chosen: Callable[[str], bool]) -> Program | Diagnostic:
        module = inline_ptx.lowered(read_module(ir))
        refusals = strictness.of_device_code(module, source)
        if any(refusal.is_fatal for refusal in refusals):
            return Program(refusals)
        try:
            reached = analysis.reached_from(indirect_calls.lowered(module), filter(is_chosen, _kernel_names(module)))
            if count_points:
                count_points.clear()  # Only the last try counts.
            program = kernels.instrument(reached, source, is_traced, count_points)
            return replace(program, diagnostics=list(dict.fromkeys([*refusals, *program.diagnostics])))
        except UnsupportedAt as error:
            return Diagnostic("unsupported", DebugInfo(error.module.metadata).line(error.debug), str(error))

    if isinstance(whole := instrumented(lambda name: True), Program):
        return whole
    alone = {name: instrumented(name.__eq__) for name in _kernel_names(read_module(ir))}
    refused = {name: result for name, result in alone.items() if isinstance(result, Diagnostic)}
    rest = instrumented(lambda name: name not in refused)
    return replace(rest, refused=refused) if isinstance(rest, Program) else Program([rest])


def _kernel_names(module: Module) -> list[str]:
    return [name for name, function in module.functions.items() if function.is_kernel]
