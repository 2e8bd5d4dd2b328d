"""From a module's device IR to its checked kernels."""

import re
from collections.abc import Iterator
from dataclasses import replace

from checker.emulator.compiler import analysis, clang, machine, overlays, row_lengths, sharing, supported
from checker.emulator.compiler.count_points import CountPoint
from checker.emulator.compiler.debuginfo import DebugInfo
from checker.emulator.compiler.idioms import Idioms
from checker.emulator.compiler.inlining import inline_device_functions
from checker.emulator.compiler.instrument import (
    FunctionRewriter,
    cost,
    find_coroutines,
    mark_early_returns,
)
from checker.emulator.compiler.ir import Function, Instruction, Module, symbol_of
from checker.emulator.compiler.mangling import source_name
from checker.emulator.compiler.program import MAIN_FILE, Diagnostic, Kernel, Parameter, Program, SourceLine
from checker.emulator.compiler.trace_points import TracePoint
from checker.emulator.compiler.tracing import Tracer
from checker.emulator.compiler.variables import read_variables
from checker.emulator.compiler.writer import Unit
from checker.emulator.datatypes import round_up
from checker.emulator.hardware import ARGUMENT_BYTES, CONSTANT_BYTES, SHARED_BYTES
from checker.emulator.runtime.abi import Service, Space

_BUILT_IN = {"threadIdx", "blockIdx", "blockDim", "gridDim"}
_DYNAMIC_SHARED = re.compile(r"^[^/]*\b(extern\b[^;]*__shared__|__shared__[^;]*\bextern)\b")

_SERVICES = {"vprintf": Service.PRINTF, "pf.malloc": Service.MALLOC}


def instrument(written: Module, source: str, is_traced: bool, count_points: list[CountPoint] | None = None) -> Program:
    """Give it only what the kernels reach. With a list for its `count_points`, it is a counted build."""
    supported.check(written)
    debug = DebugInfo(written.metadata)
    for name in find_coroutines(written):
        mark_early_returns(written.functions[name])
    module = inline_device_functions(written, debug)
    unit = Unit(module, debug, read_variables(module, debug), find_coroutines(module))
    kernels = {
        name: _kernel(unit, function, _local_bytes(written, name), source)
        for name, function in module.functions.items()
        if function.is_kernel
    }
    if errors := [*_link_errors(unit, kernels), *_host_arrays(unit), *_constant_stores(unit)]:
        return Program(errors)
    warnings = [said for name in kernels for said in overlays.find(module.functions[name], unit.variables, debug)]
    warnings += _recursive_calls(unit)
    used = {function for name in kernels for function in analysis.reachable(module, module.functions[name])}
    points: list[TracePoint] = []
    functions = []
    for name, function in module.functions.items():
        if function in used:
            rewriter = FunctionRewriter(unit, function, kernels[name].parameters if function.is_kernel else ())
            if is_traced:
                rewriter.out.passes.append(Tracer(rewriter.out, points))
            if count_points is not None:
                from checker.emulator.compiler.visit_counting import VisitCounter  # Few runs need it.

                rewriter.out.passes.append(VisitCounter(rewriter.out, count_points))
            first_site = len(unit.sites)
            functions.append(rewriter.text())
            if function.is_kernel:
                kernels[name] = replace(kernels[name], sites=range(first_site, len(unit.sites)))
    entries = [kernel.entry for kernel in kernels.values()]
    machine_code, frames = machine.machine_code(unit, functions, entries, optimises=not is_traced)
    kernels = {name: replace(kernel, frame_bytes=frames[kernel.entry]) for name, kernel in kernels.items()}
    return Program(warnings, kernels, list(unit.variables.values()), unit.sites, machine_code, points)


def _local_bytes(module: Module, kernel: str) -> int:
    functions = analysis.reachable(module, module.functions[kernel])
    return sum(step.type.size for function in functions for step in function.instructions if step.opcode == "alloca")


def _kernel(unit: Unit, function: Function, local_bytes: int, source: str) -> Kernel:
    parameters, end, lengths = [], 0, row_lengths.of_parameters(function)
    kinds, uses = unit.debug.parameter_types(function.debug), sharing.of_parameters(unit.module, function)
    for value, kind, use in zip(function.parameters, kinds, uses, strict=True):
        offset = round_up(end, value.align if value.by_value else value.type.align)
        name = value.text[1:].strip('"')
        parameters.append(Parameter(name, kind, offset, *use, lengths.get(name, ())))
        end = offset + (value.by_value or value.type).size
    functions = analysis.reachable(unit.module, function)
    instructions = [step for reached in functions for step in reached.instructions]
    named = {operand.text for step in instructions for operand in step.operands}
    variables = enumerate(unit.variables.items())
    return Kernel(
        symbol=function.name,
        name=unit.debug.fields(function.debug).get("name", function.name),
        entry=unit.host_name(function.name),
        line=unit.debug.line(function.debug),
        parameters=tuple(parameters),
        argument_bytes=end,
        shared=tuple(number for number, (name, known) in variables if known.space == Space.SHARED and name in named),
        local_bytes=local_bytes,
        steps=cost(function, function.instructions),
        is_brief=len(functions) == 1 and not analysis.may_linger(function),
        is_separable=sharing.is_separable(unit.module, function),
        reads_pointers=any(map(analysis.reads_pointers, functions)),
        max_threads=function.max_threads,
        stores=any(analysis.store_targets(reached) for reached in functions),
        decides_by_data=len(functions) > 1 or Idioms(function, analysis.private_slots(function)).decides_by_data,
        polls=any(step.volatile or step.detail.startswith("pf.atomic.") for step in instructions),
        orders_partly=any(map(_orders_partly, instructions)),
        has_block_fence=any(step.detail == "pf.fence.BLOCK" for step in instructions),
        services=frozenset(_SERVICES[step.detail] for step in instructions if step.detail in _SERVICES),
        dynamic_shared_line=_dynamic_shared_line(source, unit.debug.line(function.debug)),
    )


def _orders_partly(step: Instruction) -> bool:
    is_partial = step.detail == "pf.sync.WARP" and step.operands[0].integer != -1
    return is_partial or step.detail.startswith("pf.fence.")


def _dynamic_shared_line(source: str, kernel: SourceLine) -> SourceLine:
    """clang keeps no record of an `extern` declaration. Takes the first in the kernel, or else the last above it."""
    lines = kernel.file_lines(source)
    declarations = [number for number, line in enumerate(lines, 1) if _DYNAMIC_SHARED.search(line)]
    later_kernels = (number for number, line in enumerate(lines, 1) if number > kernel.number and "__global__" in line)
    end = next(later_kernels, len(lines) + 1)
    inside = [number for number in declarations if kernel.number <= number < end]
    above = [number for number in declarations if number < kernel.number]
    found = inside[:1] or above[-1:]
    return kernel._replace(number=found[0]) if found else kernel


def _recursive_calls(unit: Unit) -> Iterator[Diagnostic]:
    for function in unit.module.functions.values():
        for call in analysis.calls(unit.module, function):
            is_recursive = function in analysis.reachable(unit.module, unit.module.functions[call.detail])
            if is_recursive and (line := unit.debug.users_line(call.debug)):
                yield Diagnostic(
                    "note", line, "whether this recursion fits in a GPU's stack, of 1 KiB unless it is raised"
                )


def _host_arrays(unit: Unit) -> Iterator[Diagnostic]:
    """clang quietly gives kernels a copy of a host's constant array. nvcc does not."""
    for name, variable in unit.variables.items():
        known, is_in_function = unit.module.globals[name], name.startswith("@_ZZ")
        is_hosts = known.address_space == 4 and not (known.annotation or is_in_function)
        if is_hosts and known.type.name == "array" and not clang.is_library(variable.line.file):
            advice = "a kernel can use it only if it is `__constant__` or `__device__`"
            yield Diagnostic("error", variable.line, f"`{variable.name}` is a host array; {advice}")


def _constant_stores(unit: Unit) -> Iterator[Diagnostic]:
    """nvcc refuses to assign to a `__constant__` variable, though it lets an array's element through."""
    for function in unit.module.functions.values():
        for store in (step for step in function.instructions if step.opcode == "store"):
            variable = unit.variables.get(store.operands[1].text)
            if variable and variable.space == Space.CONSTANT and variable.type and not variable.type.element:
                line = unit.debug.line(store.debug)
                yield Diagnostic("error", line, f"a kernel cannot change constant `{variable.name}`")


def _link_errors(unit: Unit, kernels: dict[str, Kernel]) -> Iterator[Diagnostic]:
    """What clang lets through and nvcc's assembler refuses."""
    variables = list(unit.variables.values())
    for kernel in kernels.values():
        if (size := sum(variables[number].size for number in kernel.shared)) > SHARED_BYTES:
            message = f"`{kernel.name}` declares {size:,} bytes of shared memory; a block may have {SHARED_BYTES:,}"
            yield Diagnostic("error", kernel.line, message)
        if (size := kernel.argument_bytes) > ARGUMENT_BYTES:
            message = f"the parameters of `{kernel.name}` take {size:,} bytes; a kernel may have {ARGUMENT_BYTES:,}"
            yield Diagnostic("error", kernel.line, message)
        for function in analysis.reachable(unit.module, unit.module.functions[kernel.symbol]):
            for call in function.instructions:
                is_provided = call.detail.startswith(("pf.", "llvm.", "vprintf", "__"))
                if call.opcode == "call" and not is_provided and call.detail not in unit.module.functions:
                    line = unit.debug.line(call.debug)
                    yield Diagnostic("error", line, f"`{source_name(call.detail)}` is declared but has no body")
    for function in unit.module.functions.values():
        for step in function.instructions:
            for name in step.globals():
                if name in unit.module.globals and name not in unit.variables and symbol_of(name) not in _BUILT_IN:
                    message = f"`{source_name(symbol_of(name))}` is declared `extern`, but no file defines it"
                    yield Diagnostic("error", unit.debug.line(step.debug), message)
    constants = [variable for variable in variables if variable.space == Space.CONSTANT and variable.symbol]
    if (size := sum(constant.size for constant in constants)) > CONSTANT_BYTES:
        line = constants[-1].line if constants[-1].line.number else SourceLine(MAIN_FILE, 1)
        yield Diagnostic("error", line, f"{size:,} bytes of `__constant__` data; a module may have {CONSTANT_BYTES:,}")
