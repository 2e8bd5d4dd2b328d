"""Does what a compiler's command line asks: preprocesses, compiles, makes a library, or links."""

import atexit
import os
import re
import sys
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path

from checker.emulator.compiler import clang
from checker.emulator.compiler.program import Diagnostic
from checker.emulator.cuda_c import compiling
from checker.emulator.cuda_c.objects import DEVICE_LINK, Archive, Object
from checker.errors import Unsupported, UsageError
from checker.toolchain import depfiles, executables, launchers, outputs, processes
from checker.toolchain.invocation import STANDARD_INPUT, Input, Invocation
from checker.toolchain.libraries import Libraries
from checker.toolchain.statuses import FAILED, UNSUPPORTED

_LINE_MARKER = re.compile(r'^# \d+ "(.*)"', re.MULTILINE)


class _Failed(Exception):
    """The diagnostics have been shown."""

    def __init__(self, diagnostics: Iterable[Diagnostic]) -> None:
        self.status = UNSUPPORTED if any(one.severity == "unsupported" for one in diagnostics) else FAILED


def run(asked: Invocation) -> int:
    if refused := next((name for name in ("-ptx", "-cubin", "-fatbin", "-S") if asked.has(name)), None):
        raise Unsupported(f"the compiler option `{refused}`, since the emulator makes no code for a GPU or to read")
    files = [Path(one.name) for one in asked.inputs]
    gives_text = asked.has("-E", "-M", "-MM")
    for output, is_text in ((asked.path("-o"), gives_text), (asked.path("-MF"), True)):
        if output:
            outputs.check(output, files, is_text)
    try:
        if gives_text:
            _preprocess(asked)
        elif asked.has("-c", "-dc", "-dw"):
            _compile_only(asked)
        else:
            _link(asked)
    except _Failed as failure:
        return failure.status
    return 0


def _output(asked: Invocation, default: str) -> Path:
    return asked.path("-o") or Path(asked.path("-odir") or "", default)


def _object_name(source: Input) -> str:
    return f"{Path(source.name).stem}.o"


def _sources(asked: Invocation) -> list[Input]:
    """For a command that makes one file from each."""
    if not asked.sources:
        raise UsageError("None of the files is a source.")
    if asked.has("-o") and len(asked.sources) > 1:
        raise UsageError("-o names one file, but each of the sources gives one.")
    return asked.sources


def _file(source: Input) -> Path:
    if source.name != STANDARD_INPUT:
        return Path(source.name)
    folder = tempfile.TemporaryDirectory()
    atexit.register(folder.cleanup)
    (file := Path(folder.name, "stdin")).write_bytes(sys.stdin.buffer.read())
    return file


def _emit(text: str, file: Path | None) -> None:
    if file and str(file) != "-":
        launchers.write(file, os.fsencode(text))
    else:
        sys.stdout.buffer.write(os.fsencode(text))


def _preprocess(asked: Invocation) -> None:
    wants_rules, texts = asked.has("-M", "-MM"), []
    for source in _sources(asked):
        file = _file(source)
        try:
            text = compiling.preprocess(file, asked.flags, source.language)
        except UsageError:
            # The compiler can tell a slip from a library that we lack.
            _show_or_fail([compiling.compile_source(file, asked.flags, source.language)])
            raise
        if wants_rules:
            names = (name.replace("\\\\", "\\") for name in dict.fromkeys(_LINE_MARKER.findall(text)))
            read = [name for name in names if not clang.is_library(name)]
            text = depfiles.rule(asked, str(Path(asked.path("-odir") or "", _object_name(source))), source.name, read)
        texts.append(text)
    _emit("".join(texts), (asked.path("-MF") if wants_rules else None) or asked.path("-o"))


def _compile(asked: Invocation, source: Input) -> Object:
    return compiling.compile_source(_file(source), asked.flags, source.language)


def _write_dependencies(asked: Invocation, output: Path, compiled: Sequence[tuple[Input, Object]]) -> None:
    if asked.has("-MD", "-MMD") and compiled:
        rules = (depfiles.rule(asked, output.as_posix(), source.name, one.files) for source, one in compiled)
        _emit("".join(rules), asked.path("-MF") or output.with_suffix(".d"))


def _compile_only(asked: Invocation) -> None:
    compiled = [(source, _compile(asked, source)) for source in _sources(asked)]
    for source, one in compiled:
        if not one.has_errors:
            output = _output(asked, _object_name(source))
            _write_dependencies(asked, output, [(source, one)])
            outputs.write(output, one)
    _show_or_fail([one for _, one in compiled])


def _link(asked: Invocation) -> None:
    libraries = Libraries(asked.options.get("-L", ()))
    given = [(one, libraries.load(one)) for one in asked.inputs if not one.language]
    compiled = [(source, _compile(asked, source)) for source in asked.sources]
    _show_or_fail([one for _, one in compiled])
    inputs = [(Path(one.name).name, built) for one, built in given]
    inputs = [*((_object_name(source), one) for source, one in compiled), *inputs]
    if asked.has("-dlink"):
        outputs.write(output := _output(asked, "a_dlink.o"), Archive((DEVICE_LINK,)))
    elif asked.has("-lib"):
        members = (entry for name, built in inputs for entry in _members(name, built))
        outputs.write(output := _output(asked, "a.a"), Archive(tuple(members)))
    elif asked.has("-shared"):
        from checker.emulator.cuda_c import linking
        from checker.toolchain import real_linkers

        needed = linking.choose([built for _, built in inputs], needs_main=False)
        entries = [(one.name, one) for one in needed]
        if real_linkers.has_device_link(asked, given):
            entries.append(DEVICE_LINK)
        outputs.write(output := _output(asked, "a.out"), Archive(tuple(entries), True))
    else:
        output = launchers.program_name(_output(asked, "a" if sys.platform == "win32" else "a.out"))
        _judge_link(asked, sorted([*compiled, *given], key=lambda pair: _position(asked, pair[0])))
        _link_program([built for _, built in inputs], libraries, output)
    _write_dependencies(asked, output, compiled)
    if asked.has("-run"):
        arguments = [word for value in asked.options.get("-run-args", ()) for word in value.split()]
        processes.become(str(output.absolute()), [str(output), *arguments], os.environ)


def _members(name: str, built: Object | Archive) -> Sequence[tuple[str, Object]]:
    return built.members if isinstance(built, Archive) else [(name, built)]


def _position(asked: Invocation, wanted: Input) -> int:
    """By identity, as a library may be named twice."""
    return next(position for position, one in enumerate(asked.inputs) if one is wanted)


def _judge_link(asked: Invocation, given: Sequence[tuple[Input, Object | Archive]]) -> None:
    from checker.toolchain import real_linkers

    _show(complaints := real_linkers.complaints(asked, given))
    if any(complaint.is_fatal for complaint in complaints):
        raise _Failed(complaints)


def _link_program(inputs: Sequence[Object | Archive], libraries: Libraries, output: Path) -> None:
    from checker.emulator.cuda_c import linking

    executable = linking.link(inputs, lambda news: print(news, file=sys.stderr, flush=True))
    if not executable.has_errors:
        executables.write(output, executable, libraries.shared)
        return
    errors = [one for one in executable.diagnostics if one.is_fatal]
    _show(errors)
    for name in libraries.missing:
        print(f"note: there is no library {name} in any folder that -L names", file=sys.stderr)
    if libraries.foreign:
        raise Unsupported(f"linking {', '.join(libraries.foreign)}, which pitfalls did not build from source")
    raise _Failed(errors)


def _show_or_fail(compiled: Sequence[Object]) -> None:
    _show(diagnostics := [diagnostic for one in compiled for diagnostic in one.diagnostics])
    if any(one.has_errors for one in compiled):
        raise _Failed(diagnostics)


def _show(diagnostics: Iterable[Diagnostic]) -> None:
    for severity, line, message in dict.fromkeys(diagnostics):
        file = Path(line.file)
        place = file.relative_to(Path.cwd()) if file.is_relative_to(Path.cwd()) else file
        start = f"{place}:{line.number}: " if line.file else ""
        lead = "note: not checked" if severity == "note" else severity
        print(f"{start}{lead}: {message}", file=sys.stderr)
        if text := line.text_in("").strip():
            print(f"{line.number:>5} | {text}", file=sys.stderr)
