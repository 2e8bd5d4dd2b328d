"""Rewrites the host IR of one source file."""

import itertools
from dataclasses import dataclass, replace

from checker.emulator import dump
from checker.emulator.compiler.debuginfo import DebugInfo
from checker.emulator.compiler.inlining import inline
from checker.emulator.compiler.ir import I8, I64, POINTER, Function, Global, Instruction, Module, Type, Value, symbol_of
from checker.emulator.compiler.printer import print_module
from checker.emulator.compiler.reader import read_module
from checker.emulator.cuda_c.host import bounds
from checker.emulator.cuda_c.host.escapes import Escapes
from checker.emulator.cuda_c.host.initialization import Initialization
from checker.emulator.cuda_c.host.rewriting import FunctionRewriter
from checker.emulator.cuda_c.host.sites import Entry, Site
from checker.emulator.cuda_c.host.tracing import PointerTracer
from checker.emulator.cuda_c.host.writer import FIRST_SITE, Unit
from checker.emulator.cuda_c.support.records import GAP_BYTES

# The support code has an interceptor for each, called `pf_NAME`.
_INTERCEPTED = "malloc calloc realloc free aligned_alloc posix_memalign getline getdelim fclose fork".split()
_INTERCEPTED += "rand srand random srandom setvbuf".split()
_INTERCEPTED += "strcpy strcat strncat fgets sprintf snprintf vprintf vfprintf vsprintf vsnprintf".split()
_INTERCEPTED += [
    f"_Zn{form}{size}{more}" for form in "wa" for size in "my" for more in ("", "RKSt9nothrow_t", "St11align_val_t")
]
_INTERCEPTED_IN_LIBRARIES_TOO = "exit _exit _Exit quick_exit atexit at_quick_exit __cxa_atexit".split()
# What clang adds to register kernels with NVIDIA's runtime. The table of addresses takes its place.
_REGISTRATION = ("__cuda_", "__cudaRegister", "__cudaUnregister")
_GAP = Value(Type("array", (I8,), GAP_BYTES), "zeroinitializer")
_ROW = Type("struct", (POINTER, I64))


@dataclass(frozen=True)
class HostCode:
    ir: str
    sites: tuple[Site, ...]
    entries: tuple[Entry, ...]  # the rows of its table of addresses
    defined: frozenset[str]  # symbols, for the linker
    undefined: frozenset[str]


def instrument(text: str, name: str, is_traced: bool) -> HostCode:
    """The object exports its table as `pf_addresses_NAME`."""
    dump.keep("host", text)
    module = read_module(text)
    debug, table = DebugInfo(module.metadata), _Table()
    kernels, symbols = _registered(module, "__cudaRegisterFunction"), _registered(module, "__cudaRegisterVar")
    constructors = _constructors(module)
    _drop_registration(module)
    names = _share_stand_ins(module, symbols) | _interceptors(module, _INTERCEPTED_IN_LIBRARIES_TOO)
    module = module.renamed(names | {"@main": "@pf_main"})
    symbols = {names.get(stand_in, stand_in): symbol for stand_in, symbol in symbols.items()}
    unit = Unit(module, debug, set(symbols))
    interceptors = _interceptors(module, _INTERCEPTED)
    functions = _rewritten_functions(unit, interceptors, is_traced)

    table.add(Entry("sites"), FIRST_SITE)
    for stub, symbol in kernels.items():
        table.add(Entry("kernel", symbol), stub)
    for constructor in constructors:
        table.add(Entry("constructor"), constructor)
    for function in module.functions.values():
        if unit.is_users(function) and not function.name.startswith("_Z"):
            table.add(Entry("function"), function.identifier, 1)  # Its name does not tell it from the C library's.
    variables = [_padded(unit, table, known.renamed(interceptors), symbols) for known in module.globals.values()]
    variables.append(Global(FIRST_SITE, Type("i32"), Value(Type("i32"), "0"), ("internal", "global")))
    variables.append(table.variable(f"@pf_addresses_{name}", "windows" in module.target["triple"]))
    outline = replace(module, globals={known.name: known for known in variables}, functions={}, metadata={})
    declared = {symbol_of(function.identifier) for function in module.declarations.values()}
    added = [declaration for symbol, declaration in unit.declarations.items() if symbol not in declared]
    rewritten = "\n".join([print_module(outline), *added, *functions])
    dump.keep("host-instrumented", rewritten)
    return HostCode(rewritten, tuple(unit.sites), tuple(table.entries), *_linker_symbols(module))


class _Table:
    def __init__(self) -> None:
        self.entries: list[Entry] = []
        self._rows: list[Value] = []

    def add(self, entry: Entry, address: str, size: int = 0) -> None:
        self.entries.append(entry)
        self._rows.append(Value(_ROW, "parts", parts=(Value(POINTER, address), Value(I64, str(size)))))

    def variable(self, name: str, is_windows: bool) -> Global:
        rows = Value(Type("array", (_ROW,), len(self._rows)), "parts", parts=tuple(self._rows))
        return Global(name, rows.type, rows, ("dllexport", "constant") if is_windows else ("constant",))


def _registered(module: Module, how: str) -> dict[str, str]:
    """The device's name for each kernel's stub, or for each variable's stand-in."""
    function, names = module.functions.get("__cuda_register_globals"), {}
    for call in function.instructions if function else ():
        if call.detail == how and (name := module.globals[call.operands[2].text].initial):
            names[call.operands[1].text] = name.data.rstrip(b"\0").decode()
    return names


def _constructors(module: Module) -> list[str]:
    """In the order of their priorities."""
    listed = module.globals.get("@llvm.global_ctors")
    rows = sorted(listed.initial.parts if listed and listed.initial else (), key=lambda row: int(row.parts[0].text))
    return [row.parts[1].text for row in rows if not symbol_of(row.parts[1].text).startswith(_REGISTRATION)]


def _drop_registration(module: Module) -> None:
    for functions in (module.functions, module.declarations):
        for name in [name for name in functions if name.startswith(_REGISTRATION)]:
            del functions[name]
    for name, known in list(module.globals.items()):
        is_device_code = known.section.endswith("nv_fatbin") or symbol_of(name).startswith(_REGISTRATION)
        if is_device_code or name in ("@llvm.global_ctors", "@llvm.global.annotations"):
            del module.globals[name]


def _share_stand_ins(module: Module, symbols: dict[str, str]) -> dict[str, str]:
    """Lets another file's `extern __device__` find a variable, though two files may each have their own."""
    names = {}
    for name in symbols:
        if module.globals[name].initial:
            names[name] = f'@"{symbol_of(name)}.own"'
            module.aliases[name] = f"weak alias i8, ptr {names[name]}"
    return names


def _interceptors(module: Module, symbols: list[str]) -> dict[str, str]:
    """The interceptor of each of these that it takes from a library."""
    return {module.declarations[name].identifier: f"@pf_{name}" for name in symbols if name in module.declarations}


def _rewritten_functions(unit: Unit, interceptors: dict[str, str], is_traced: bool) -> list[str]:
    module, copies = unit.module, itertools.count(1)
    escapes, initialization = Escapes(module), Initialization(module)
    for declared in [known for known in module.declarations.values() if known.identifier in interceptors]:
        module.declarations[f"pf_{declared.name}"] = declared.renamed(interceptors)

    def plain_subscript(call: Instruction, _: int) -> Function | None:
        callee = module.functions.get(call.detail) if bounds.is_subscript(call.detail) else None
        return callee if callee and bounds.is_plain_subscript(callee) else None

    texts = []
    for function in module.functions.values():
        if is_users := unit.is_users(function):
            function = inline(function, plain_subscript, unit.debug, copies).renamed(interceptors)
        rewriter = FunctionRewriter(unit, function, escapes, initialization)
        if is_traced and is_users:
            rewriter.out.passes.append(PointerTracer(rewriter.out))
        texts.append(rewriter.text())
    return texts


def _padded(unit: Unit, table: _Table, known: Global, symbols: dict[str, str]) -> Global:
    """Lists a variable of the user's, and leaves a gap after it so that its end is no other's start."""
    variable, where = unit.debug.variable(known.debug), unit.debug.users_line(known.debug)
    is_per_thread = any(word.startswith("thread_local") for word in known.linkage)
    if not known.initial or is_per_thread or not (where or known.name in symbols):
        return known
    if where:
        unit.sites.append(Site(where, variable.get("name"), unit.type(variable["type"])))
    site = len(unit.sites) - 1 if where else 0
    if known.name in symbols:
        entry = Entry("symbol", symbols[known.name], site)
    else:
        entry = Entry("static" if "name" in variable else "literal", site=site)
    table.add(entry, known.name, known.type.size)
    kind = Type("struct", (known.type, _GAP.type), packed=True)
    return replace(known, type=kind, initial=Value(kind, "parts", parts=(known.initial, _GAP)), section="")


def _linker_symbols(module: Module) -> tuple[frozenset[str], frozenset[str]]:
    """Those that it defines for others, and those that it needs."""
    defined, undefined = list(module.aliases), [known.identifier for known in module.declarations.values()]
    for function in module.functions.values():
        if {"internal", "private"}.isdisjoint(function.linkage):
            defined.append(function.identifier)
    for name, known in module.globals.items():
        if {"internal", "private"}.isdisjoint(known.linkage):
            (defined if known.initial else undefined).append(name)
    names = [
        frozenset(symbol_of(name) for name in group if not name.startswith("@llvm.")) for group in (defined, undefined)
    ]
    return names[0], names[1]
