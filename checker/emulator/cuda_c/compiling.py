"""From one source to its `Object`."""

import hashlib
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from checker.emulator import dump
from checker.emulator.compiler import clang, command_line, dependencies
from checker.emulator.compiler.command_line import CommandLine, Language
from checker.emulator.compiler.options import AS_CUDA
from checker.emulator.compiler.program import DeviceCode
from checker.emulator.compiler.trace_points import TRACED
from checker.emulator.cuda_c.objects import Object, Origin
from checker.errors import Unsupported, UsageError

# Checks split the code into small blocks, and the usual allocator of -O0 spills every value between two of them.
_BACK_END = "-c -O0 -mllvm -optimize-regalloc -mllvm -regalloc=greedy -fPIC -w -x ir - -o -".split()


def language_of(source: Path | str, flags: Sequence[str] = ()) -> Language:
    """As nvcc decides it."""
    if isinstance(source, str) or AS_CUDA in flags or source.suffix.lower() == ".cu":
        return "cuda"
    return "c" if source.suffix == ".c" else "c++"


def compile_source(source: Path | str, flags: Sequence[str], language: Language | None = None) -> Object:
    """A source is a file, or the text of one. `flags` are from `options.clang_flags`."""
    origin = _origin(source, flags, language)

    def make(recorder: dependencies.Recorder) -> Object:
        with ExitStack() as stack:
            compiled = _compile(origin, recorder, stack)
        return replace(
            compiled, files=tuple(recorder.files), origin=origin._replace(dependencies=recorder.dependencies)
        )

    kind = f"{origin.language} object"
    return dependencies.cached(origin.source, origin.flags, kind, make, lambda compiled: not compiled.has_errors)


def preprocess(source: Path, flags: Sequence[str], language: Language | None = None) -> str:
    """The text that the host's compiler would see."""
    origin = _origin(source, flags, language)
    line = CommandLine.of(origin.source, origin.flags, origin.language)
    done = clang.run(["--cuda-host-only", "-Qunused-arguments", "-E", *line.arguments(), str(origin.source)])
    if done.returncode:
        raise UsageError(done.stderr.strip())
    return done.stdout


def _origin(source: Path | str, flags: Sequence[str], language: Language | None) -> Origin:
    whole = source.absolute() if isinstance(source, Path) else source
    return Origin(whole, tuple(flag for flag in flags if flag != AS_CUDA), language or language_of(source, flags))


def _compile(origin: Origin, recorder: dependencies.Recorder, stack: ExitStack) -> Object:
    """Each process is started early, and works while Python does."""
    # A cached object needs none of these, and loading them would slow each run.
    from checker.emulator.compiler import complaints, device_linking, strictness
    from checker.emulator.cuda_c.host.instrument import instrument

    text = origin.source if isinstance(origin.source, str) else ""
    host_pass, device = _front_end(origin, recorder, stack)
    diagnostics = complaints.read(host_pass, text, is_cuda=bool(device))
    if not host_pass.returncode:
        name = hashlib.sha256(repr([origin, host_pass.stdout]).encode()).hexdigest()[:32]
        host = instrument(host_pass.stdout, name, TRACED in origin.flags)
        target = command_line.target()
        to_machine_code = [*_BACK_END, f"--target={target.triple}", *target.flags.split()]
        back_end = stack.enter_context(clang.Running(to_machine_code, source=host.ir))
    device_code = DeviceCode()
    if device:
        device_pass = device.finish()
        recorder.add(device_pass.included)
        diagnostics = [*complaints.read(device_pass, text), *diagnostics]
        if not device_pass.returncode:
            dump.keep("device-clang", device_pass.stdout)
            texts = [text, *map(clang.read_text, map(Path, recorder.files))]
            device_code = device_linking.describe(device_pass.stdout, texts)
            if not host_pass.returncode:
                diagnostics += strictness.of_whole_file(host_pass.stdout, device_pass.stdout, texts)
    said = tuple(dict.fromkeys(diagnostics))
    if any(diagnostic.is_fatal for diagnostic in said):
        return Object(origin, said)
    if (done := back_end.finish()).returncode:
        raise Unsupported("this host code, which could not be turned into machine code with its checks")
    return Object(
        origin, said, (), name, done.output, host.sites, host.entries, host.defined, host.undefined, device_code
    )


def _front_end(
    origin: Origin, recorder: dependencies.Recorder, stack: ExitStack
) -> tuple[clang.Finished, clang.Running | None]:
    """The host's pass once it is done, and the device's, which may still be working."""
    from checker.emulator.compiler import precompiled, respelling

    source = origin.source
    line = CommandLine.of(source, [flag for flag in origin.flags if flag != TRACED], origin.language)
    passes = [command_line.HOST_PASS]
    if origin.language == "cuda":
        passes.append(command_line.DEVICE_PASS)

    def start(
        source: Path | str, headers: Sequence[precompiled.Header | None], *more: str
    ) -> tuple[clang.Finished, clang.Running | None]:
        file, text = ("-", clang.from_text(source)) if isinstance(source, str) else (str(source), "")
        processes = []
        for one, header in zip(passes, headers, strict=True):
            arguments = [*one, *line.arguments(header.file.path if header else None), *clang.LIST_HEADERS, *more, file]
            processes.append(stack.enter_context(clang.Running(arguments, source=text)))
            recorder.add(header.included if header else ())
        done = processes[0].finish()
        recorder.add(done.included)
        return done, processes[1] if processes[1:] else None

    headers = precompiled.headers(source, line, passes)
    done, device = start(source, headers)
    # Another process may have deleted a header, to make room in the cache.
    if done.returncode and any(header and not header.file.is_whole() for header in headers):
        done, device = start(source, headers := [None for _ in passes])
    respelt = done.returncode and respelling.respell(source, recorder.files, respelling.as_nvcc_reads(done), stack)
    if respelt:
        done, device = start(respelt.source, headers, *respelt.flags)
    return done, device
