"""From a program's source files to an `Executable`."""

import re
import tempfile
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from checker.emulator.compiler import build as kernels
from checker.emulator.compiler import clang, complaints, dependencies
from checker.emulator.compiler.program import MAIN_FILE, Diagnostic, Program, SourceLine
from checker.emulator.compiler.trace_points import TRACED
from checker.emulator.cuda_c import cpp_library, linking
from checker.emulator.cuda_c.host.instrument import instrument
from checker.emulator.cuda_c.host.sites import Entry, Site
from checker.errors import Unsupported

_HOST_PASS = (
    "--cuda-host-only -S -emit-llvm -O0 -g -fPIC -fno-discard-value-names -fdebug-compilation-dir=. -o - "
    # So that no result depends on whether this processor has fused arithmetic.
    "-ffp-contract=off "
    # So that the student's own calls of these can be told from the assignment of a struct.
    "-fno-builtin-memcpy -fno-builtin-memmove -fno-builtin-memset "
    # clang lists the kernels and the device's variables only when it has device code to embed, so it gets some file.
    "-Xclang -fcuda-include-gpubinary -Xclang"
).split()
# What only the C++ library defines, after the names that the support code has too.
_NEEDS_CPP_LIBRARY = re.compile(
    r"(?!__cxa_(atexit|begin_catch|pure_virtual)|__gxx_personality_v0|_ZSt9terminatev|_ZTVN10__cxxabiv1\w+_class_type)"
    r"(_ZN?K?(St|T[VIS])|_ZT[VIS]|__cxa_|__gxx|__dyn)"
)
# After one of these, the process is no longer as the next program would expect it, or is still in this one's code.
_LINGERS = re.compile(
    r"\w*thr(ea)?d_create\w*|CreateThread|\w*signal|sigaction|alarm|setitimer|setlocale|freopen|dup2|putenv"
)
_SPACED_LAUNCH = re.compile(rb"(?<!operator)<(\s*)<(\s*)<([^;]*?)>(\s*)>(\s*)>(?=\s*\()")


@dataclass(frozen=True)
class Executable:
    programs: tuple[Program, ...]  # each file's device code, with what the compiler said of the file
    entries: tuple[tuple[Entry, ...], ...] = ()
    sites: tuple[Site, ...] = ()
    library: bytes = b""  # none if it did not compile
    has_threads: bool = False  # or anything else that outlasts `main`


class _Failed(Exception):
    """Kept out of the cache, since the cure may be a file that does not exist yet."""

    def __init__(self, diagnostics: Sequence[Diagnostic]) -> None:
        self.executable = Executable((Program(list(dict.fromkeys(diagnostics))),))


def build(
    sources: Sequence[Path | str], flags: Sequence[str], announce: Callable[[str], None] | None = None
) -> Executable:
    """A source is a file, or the text of one. `flags` are clang's. See `cpp_library.archive` for `announce`."""
    others = [f"-I{source.parent}" for source in sources[1:] if isinstance(source, Path)]
    try:
        make = partial(_build, sources, flags, announce)
        return dependencies.cached(sources[0], [*flags, *others], f"program {sources} {flags}", make, bool)
    except _Failed as failure:
        return failure.executable


def _build(
    sources: Sequence[Path | str],
    flags: Sequence[str],
    announce: Callable[[str], None] | None,
    recorder: dependencies.Recorder,
) -> Executable:
    sites, programs, entries, objects = [Site(SourceLine("", 0))], [], [], []
    needs_cpp_library = has_threads = False
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name, ExitStack() as stack:
        folder, assemblies = Path(name), []
        for number, source in enumerate(sources):
            if isinstance(source, str):
                (folder / MAIN_FILE).write_bytes(source.encode())
            path, text = (MAIN_FILE, source) if isinstance(source, str) else (str(source), "")
            shared = [*clang.program_flags(folder / path, flags), path]
            done, device = _start_passes(shared, folder, stack)
            if done.returncode and (respelt := _with_tight_launches([path, *map(str, done.headers)], folder)):
                done, device = _start_passes([*respelt, *shared], folder, stack)
            said = complaints.read(done, text)
            if not done.returncode:
                code, first_site = instrument(done.stdout, str(number), TRACED in flags), len(sites) - 1
                sites += code.sites[1:]
                (folder / f"{number}.ll").write_text(code.ir, encoding="utf-8")
                objects.append(f"{number}.o")
                assemble = f"-c -O0 -fPIC -w --target={clang.target().triple} {number}.ll -o {objects[-1]}".split()
                assemblies.append(stack.enter_context(clang.Running(assemble, folder)))
                moved = (
                    row._replace(site=first_site + row.site) if row.site or row.role == "sites" else row
                    for row in code.entries
                )
                entries.append(tuple(moved))
                needs_cpp_library |= any(map(_NEEDS_CPP_LIBRARY.match, code.undefined))
                has_threads |= any(map(_LINGERS.fullmatch, code.undefined))
            program = kernels.program_from(device.finish(), text, TRACED in flags)
            programs.append(replace(program, diagnostics=list(dict.fromkeys([*program.diagnostics, *said]))))
        diagnostics = [diagnostic for program in programs for diagnostic in program.diagnostics]
        if any(diagnostic.severity != "warning" for diagnostic in diagnostics):
            raise _Failed(diagnostics)
        for assembly in assemblies:
            if (done := assembly.finish()).returncode:
                raise Unsupported(f"host code that its checks do not fit ({done.stderr.strip()[:300]})")
        if needs_cpp_library and announce:
            cpp_library.build(announce)
        try:
            library = linking.link(objects, folder, needs_cpp_library)
        except linking.LinkFailed as failure:
            first = SourceLine(MAIN_FILE if isinstance(sources[0], str) else str(sources[0]), 1)
            raise _Failed([*diagnostics, *_link_errors(failure, sites, first)]) from None
    return Executable(tuple(programs), tuple(entries), tuple(sites), library, has_threads)


def _start_passes(shared: list[str], folder: Path, stack: ExitStack) -> tuple[clang.Finished, clang.Running]:
    """The host's pass once it is done, and the device's, which may still be working."""
    host = stack.enter_context(clang.Running([*_HOST_PASS, str(clang.INCLUDE / "implied" / "cuda.h"), *shared], folder))
    device = stack.enter_context(clang.Running([*clang.DEVICE_PASS, *shared], folder))
    return host.finish(), device


def _with_tight_launches(files: list[str], folder: Path) -> list[str]:
    """Flags that make clang read `<< <` as `<<<`. Visual Studio writes launches so, and nvcc takes them."""
    flags = []
    for file in files:
        text = (folder / file).read_bytes()
        if (tight := _SPACED_LAUNCH.sub(rb"\1\2<<<\3>>>\4\5", text)) != text:
            with tempfile.NamedTemporaryFile(dir=folder, delete=False) as copy:
                copy.write(tight)
            flags += ["-Xclang", "-remap-file", "-Xclang", f"{file};{copy.name}"]
    return flags


def _link_errors(failure: linking.LinkFailed, sites: Sequence[Site], first: SourceLine) -> list[Diagnostic]:
    errors = []
    for symbol in failure.undefined + failure.repeated:
        spelt = re.sub(r"^_?pf_|__device_stub__|__1::", "", symbol)
        name = re.sub(r"[(<].*", "", spelt).rpartition("::")[2]
        line = next((site.line for site in sites if site.callee == name), first)
        if symbol in failure.repeated:
            errors.append(Diagnostic("error", line, f"`{spelt}` is defined in more than one file"))
        elif name == "main":
            errors.append(Diagnostic("error", line, "the program has no `main` function"))
        elif spelt.startswith(("__", "std::", "omp_")):
            errors.append(Diagnostic("unsupported", line, f"`{spelt}`"))
        else:
            errors.append(
                Diagnostic("error", line, f"`{spelt}` is declared, but none of the program's files defines it")
            )
    return errors
