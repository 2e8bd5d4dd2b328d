"""From a module's source, or its device IR, to a `Program`."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from checker.emulator import dump
from checker.emulator.compiler import analysis, clang, command_line, complaints, dependencies, kernels, missing
from checker.emulator.compiler.command_line import CommandLine
from checker.emulator.compiler.debuginfo import DebugInfo
from checker.emulator.compiler.ir import Module
from checker.emulator.compiler.program import Diagnostic, Program
from checker.emulator.compiler.reader import read_module
from checker.emulator.compiler.supported import UnsupportedAt
from checker.emulator.compiler.trace_points import TRACED


def build(source: str, flags: Sequence[str], extern_c: bool) -> Program:
    """A `SourceModule`."""

    def make(recorder: dependencies.Recorder) -> Program:
        done = compile_module(source, flags, extern_c)
        recorder.add(done.included)
        diagnostics = complaints.read(done, source)
        if done.returncode:
            return Program(diagnostics)
        dump.keep("device-clang", done.stdout)
        program = program_from(done.stdout, source, TRACED in flags)
        return replace(program, diagnostics=[*diagnostics, *program.diagnostics])

    return dependencies.cached(source, flags, f"module {extern_c}", make, lambda program: bool(program.machine_code))


def compile_module(source: str, flags: Sequence[str], extern_c: bool) -> clang.Finished:
    """Tries without the C and C++ libraries first: few modules need them, and they take long to parse."""
    # The same sizes of `long` and the same sign of `char` on every host.
    host = command_line.target("linux", "x86_64")
    text = clang.from_text(f'extern "C" {{\n#line 1\n{source}\n}}\n' if extern_c else source)

    def compile_with(line: CommandLine) -> clang.Finished:
        return clang.run([*command_line.DEVICE_PASS, *line.arguments(), *clang.LIST_HEADERS, "-"], source=text)

    folders = [clang.INCLUDE / "quick", clang.zig().with_name("lib") / "include"]
    libraries = [f"--target={host.triple}", "-nostdinc", *(f"-isystem{folder}" for folder in folders)]
    words = re.findall(r"\w+", " ".join([source, *flags]))
    if not command_line.has_own_headers(flags) and missing.maths_names().isdisjoint(words):
        libraries.append("-DPF_WITHOUT_MATHS")
    done = compile_with(CommandLine("cuda", flags, libraries, "prelude_module.h"))
    return compile_with(CommandLine.of(source, flags, host=host)) if done.returncode else done


def program_from(ir: str, source: str = "", is_traced: bool = False) -> Program:
    """`source` is the text of a source that has no file. A kernel that is unsupported costs the others nothing."""

    def instrumented(is_chosen: Callable[[str], bool]) -> Program | Diagnostic:
        module = read_module(ir)
        try:
            reached = analysis.reached_from(module, filter(is_chosen, _kernel_names(module)))
            return kernels.instrument(reached, source, is_traced)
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
