"""From objects and archives to an `Executable`."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from checker.emulator import cache, dump
from checker.emulator.compiler.mangling import source_name
from checker.emulator.compiler.options import RELOCATABLE
from checker.emulator.compiler.program import MAIN_FILE, Diagnostic, Program, SourceLine
from checker.emulator.compiler.trace_points import TRACED
from checker.emulator.cuda_c.host.sites import Entry, Site
from checker.emulator.cuda_c.objects import DEVICE_LINK, Archive, Executable, Object, Table

# What only the C++ library defines, after the names that the support code has too.
_IN_CPP_LIBRARY = (
    r"(?!__cxa_(atexit|begin_catch|pure_virtual)|__gxx_personality|_ZSt9terminatev|_ZTVN10__cxxabiv1\w+_class_type)"
    r"(_ZN?K?(St|T[VIS])|_ZT[VIS]|__cxa_|__gxx|__dyn)"
)
# After one of these, the process is no longer as the next program would expect it, or is still in this one's code.
_LINGERS = (
    r"\w*thr(ea)?d_create\w*|CreateThread|_beginthread\w*|"
    r"\w*signal|sigaction|alarm|setitimer|setlocale|freopen|dup2|putenv"
)
_Renamed = dict[str, str]


def link(inputs: Sequence[Object | Archive], announce: Callable[[str], None] | None = None) -> Executable:
    """See `cpp_library.archive` for `announce`."""
    objects = choose(inputs)
    if any(one.has_errors for one in objects):
        return _failed(objects, [])
    key = ["executable", *(f"{one.name} {one.device.digest} {one.diagnostics}" for one in objects)]
    executable: Executable | None = None if dump.is_wanted() else cache.recall(key)
    if executable is None:
        executable = _link(objects, announce)
        if not executable.has_errors:
            cache.store(key, executable)
    return replace(executable, origins=tuple(one.origin for one in objects))


def choose(inputs: Sequence[Object | Archive], needs_main: bool = True) -> list[Object]:
    """The objects, and the archives' members that they need."""
    roots = {"pf_main"} if needs_main else set()
    objects = [one for one in inputs if isinstance(one, Object)]
    spare: list[Object] = []
    for archive in (one for one in inputs if isinstance(one, Archive)):
        for _, member in (entry for entry in archive.members if entry != DEVICE_LINK):
            if not archive.is_whole:
                spare.append(member)
            elif member not in objects:  # A library may be named twice.
                objects.append(member)
    while True:
        on_host = roots.union(*(one.undefined for one in objects)).difference(*(one.defined for one in objects))
        devices = [one.device for one in objects]
        on_device = set().union(*(one.undefined for one in devices)).difference(*(one.defined for one in devices))
        needed = next((one for one in spare if one.defined & on_host or one.device.defined & on_device), None)
        if needed is None:
            return objects
        objects.append(needed)


def _failed(objects: Sequence[Object], errors: Sequence[Diagnostic]) -> Executable:
    said = [*(diagnostic for one in objects for diagnostic in one.diagnostics), *errors]
    return Executable((Program(list(dict.fromkeys(said))),))


def _link(objects: Sequence[Object], announce: Callable[[str], None] | None) -> Executable:
    # An unchanged program starts without these.
    from checker.emulator.compiler import complaints, device_linking
    from checker.emulator.cuda_c import cpp_library, host_linking

    if ambiguous := device_linking.ambiguous([one.device for one in objects]):
        return _failed(objects, _errors(objects, [], [source_name(symbol) for symbol in ambiguous]))
    undefined = set().union(*(one.undefined for one in objects)).difference(*(one.defined for one in objects))
    library = cpp_library.archive(announce) if any(re.match(_IN_CPP_LIBRARY, symbol) for symbol in undefined) else None
    # A program with no kernels has a module all the same, as loading it starts the device.
    groups = device_linking.groups([one.device for one in objects]) or [[]]
    with host_linking.Linking([one.host_code for one in objects], undefined, library) as host:
        modules = [_device_module([objects[position] for position in group]) for group in groups]
        programs = [program for program, _ in modules]
        said = [diagnostic for program in programs for diagnostic in program.diagnostics]
        if any(diagnostic.is_fatal for diagnostic in said):
            return _failed(objects, said)
        said += _needs_relocation([objects[position] for group in groups if len(group) > 1 for position in group])
        try:
            code = host.finish()
        except host_linking.LinkFailed as failure:
            return _failed(objects, _errors(objects, failure.undefined, failure.repeated))
    places = {
        position: (number, renamed)
        for number, group in enumerate(groups)
        for position, renamed in zip(group, modules[number][1], strict=True)
    }
    sites, tables = [Site(SourceLine("", 0))], []
    for position, one in enumerate(objects):
        tables.append(_table(one, len(sites) - 1, *places.get(position, (None, {}))))
        sites += one.sites[1:]
    first, *others = (replace(program, diagnostics=[]) for program in programs)
    distinct = dict.fromkeys([*(diagnostic for one in objects for diagnostic in one.diagnostics), *said])
    warnings = complaints.without_waits(distinct, programs)
    has_threads = any(re.fullmatch(_LINGERS, symbol) for symbol in undefined)
    return Executable((replace(first, diagnostics=warnings), *others), tuple(tables), tuple(sites), code, has_threads)


def _needs_relocation(linked: Sequence[Object]) -> list[Diagnostic]:
    """Device code is linked across files here whatever the options, and by nvcc only when it is asked."""
    if all(RELOCATABLE in one.origin.flags for one in linked):
        return []
    what = "whether your build gives nvcc `-rdc=true`, without which a kernel cannot use another file's code"
    return [Diagnostic("note", SourceLine("", 0), what)]


def _device_module(objects: Sequence[Object]) -> tuple[Program, list[_Renamed]]:
    """Cached by itself, so that an edit leaves the other files' kernels alone."""

    is_traced = any(TRACED in one.origin.flags for one in objects)

    def make() -> tuple[Program, list[_Renamed]]:
        from checker.emulator.compiler import build, device_linking  # A cached module does not need the passes.

        ir, renamed = device_linking.link([one.device for one in objects])
        dump.keep("device-linked", ir)
        text = next((one.origin.source for one in objects if isinstance(one.origin.source, str)), "")
        return build.program_from(ir, text, is_traced), renamed

    key = ["device module", str(is_traced), *(one.device.digest for one in objects)]
    return make() if dump.is_wanted() else cache.remember(key, make)


def _table(one: Object, first_site: int, program: int | None, renamed: _Renamed) -> Table:
    def moved(entry: Entry) -> Entry:
        site = first_site + entry.site if entry.site or entry.role == "sites" else 0
        return entry._replace(symbol=renamed.get(entry.symbol, entry.symbol), site=site)

    return Table(f"pf_addresses_{one.name}", tuple(map(moved, one.entries)), program)


def _errors(objects: Sequence[Object], undefined: Sequence[str], repeated: Sequence[str]) -> list[Diagnostic]:
    errors = []
    for symbol in [*undefined, *repeated]:
        spelt = re.sub(r"^_?pf_|__device_stub__|__1::", "", source_name(symbol))
        name = re.split(r"::| ", re.sub(r"[(<].*", "", spelt))[-1]
        line = _line_of(name, objects, is_repeated=symbol in repeated)
        if spelt.startswith("addresses_"):
            severity, message = "error", "one of the program's files is given twice"
        elif symbol in repeated:
            severity, message = "error", f"`{spelt}` is defined in more than one file"
        elif name == "main":
            severity, message = "error", "the program has no `main` function"
        elif spelt.startswith(("__", "std::", "omp_")):
            severity, message = "unsupported", f"`{spelt}`"
        elif _differs_in_linkage(objects, spelt, name):
            advice = 'C++ and CUDA files must declare it `extern "C"`'
            severity, message = "error", f"`{name}` is a C function in one file and a C++ function in another; {advice}"
        else:
            severity, message = "error", f"`{spelt}` is declared, but none of the program's files defines it"
        errors.append(Diagnostic(severity, line, message))
    return errors


def _differs_in_linkage(objects: Sequence[Object], spelt: str, name: str) -> bool:
    defined = {symbol for one in objects for symbol in one.defined}
    if spelt != name:  # Only a C++ function's symbol holds its parameters.
        return name in defined
    return any(symbol != name and source_name(symbol) == name for symbol in defined)


def _line_of(name: str, objects: Sequence[Object], is_repeated: bool) -> SourceLine:
    """Its call or its variable, or else the top of the file: the last that defines it, or the first that needs it."""

    def has(symbols: frozenset[str]) -> bool:
        return any(re.split(r"::| |__device_stub__", source_name(symbol))[-1] == name for symbol in symbols)

    concerned = [one for one in objects if has(one.defined if is_repeated else one.undefined)]
    if not (candidates := (concerned[-1:] if is_repeated else concerned) or objects):
        return SourceLine("", 0)
    lines = (
        site.line for one in candidates for site in one.sites if name == (site.name if is_repeated else site.callee)
    )
    source = candidates[0].origin.source
    return next(lines, SourceLine(MAIN_FILE if isinstance(source, str) else str(source), 1))
