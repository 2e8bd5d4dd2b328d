"""What nvcc refuses or warns of, and clang lets through, as far as a file's IR shows it.

Most of it means just what it seems to, so it runs, with a warning.
"""

import re
from collections.abc import Collection, Iterator, Sequence

from checker.emulator.compiler import analysis, clang, missing
from checker.emulator.compiler.complaints import IGNORED, REFUSED
from checker.emulator.compiler.debuginfo import DebugInfo
from checker.emulator.compiler.ir import Function, Module, symbol_of
from checker.emulator.compiler.mangling import source_name
from checker.emulator.compiler.program import Diagnostic, SourceLine
from checker.emulator.compiler.reader import read_module

_CONSTANT_SPACE = 4
# Of two ints, two longs and so on. nvcc leaves the one for ints undefined where it compiles only for the device.
_OWN_MIN_OR_MAX = re.compile(r"_ZL?3(?P<name>min|max)(?P<type>[ijlmxy])(?P=type)")
_ORDER_DEFINED = re.compile(r"^define .*@_ZL?3m(in|ax)", re.MULTILINE)
_DEFINITION = re.compile(
    r'distinct !DISubprogram\(name: "\w+", linkageName: "(?P<symbol>\w+)", scope: !\d+, file: (?P<file>!\d+), '
    r"line: (?P<line>\d+),"
)
_INCLUDE = re.compile(r"^\s*#\s*include\s*(\S+)", re.MULTILINE)
_LARGE_HEADERS = r"stdc\+\+|thrust/|cub/|cuda/|curand|cublas|cooperative_groups"
# Our prelude has these headers, and nvcc's has not. Each name's calls in the IR, and the headers that may bring it in.
_NOT_IMPLIED = {
    "stdio.h": (
        r"v?printf|f?puts|putchar|fprintf|f?scanf|fopen\w*|__isoc\d+_f?scanf",
        rf"stdio|[<\"](?!c(math|stdlib|string|assert|time|stdint)\b)\w+[>\"]|^\w|{_LARGE_HEADERS}",
    ),
    "assert.h": (r"pf\.assert|__assert_fail|__assert_rtn|_assert", rf"assert|^\w|{_LARGE_HEADERS}"),
}


def of_device_code(module: Module, source: str) -> list[Diagnostic]:
    """`source` is the text of a source that has no file."""
    debug = DebugInfo(module.metadata)
    own = [function for function in module.functions.values() if debug.users_line(function.debug)]
    return [
        *_c_overloads(own, debug),
        *_variables_named_as_functions(module, debug),
        *_host_constants(module, own, debug, source),
        *_host_lambdas(module, own, debug),
        *_hidden_types(module, debug),
        *_own_min_and_max(module),
        *_shared_parameters(own, debug),
    ]


def of_whole_file(host_ir: str, device_ir: str, texts: Sequence[str]) -> list[Diagnostic]:
    """What only the host's pass refuses, which a module never meets. The IR is long, and seldom needs reading."""
    found = list(_own_min_and_max(read_module(host_ir), is_hosts=True)) if _ORDER_DEFINED.search(host_ir) else []
    if not any("__CUDA_ARCH__" in text for text in texts):
        found += _defined_for_each_side(host_ir, device_ir)
    included = [name for text in texts for name in _INCLUDE.findall(text)]
    for header, (callees, bringers) in _NOT_IMPLIED.items():
        if not any(re.search(bringers, name) for name in included):
            uses = [line for ir in (host_ir, device_ir) for line in _calls(ir, callees)]
            found += [_refused(min(uses), f"this line with no `#include <{header}>`")] if uses else []
    return found


def _defined_for_each_side(host_ir: str, device_ir: str) -> Iterator[Diagnostic]:
    """clang lets `__host__` and `__device__` tell two functions apart."""
    on_host, on_device = ({found["symbol"]: found for found in _DEFINITION.finditer(ir)} for ir in (host_ir, device_ir))
    for symbol in sorted(on_host.keys() & on_device.keys()):
        if on_host[symbol]["line"] != on_device[symbol]["line"]:
            lines = [_users_line(ir, one[symbol]) for ir, one in ((host_ir, on_host), (device_ir, on_device))]
            if lines[0] and lines[1]:
                name = source_name(symbol)
                yield _refused(max(lines[0], lines[1]), f"one `{name}` for the host and another for the device")


def _users_line(ir: str, definition: re.Match[str]) -> SourceLine | None:
    """Without reading the whole IR."""
    file = re.search(rf"^{definition['file']} = (.*)", ir, re.MULTILINE)
    return DebugInfo({"": definition[0], definition["file"]: file[1] if file else ""}).users_line("")


def _calls(ir: str, callees: str) -> Iterator[SourceLine]:
    if re.search(rf'^declare [^@]*@"?(\\01)?({callees})"?\(', ir, re.MULTILINE):
        module = read_module(ir)
        debug = DebugInfo(module.metadata)
        for step in (step for function in module.functions.values() for step in function.instructions):
            if re.fullmatch(callees, step.detail) and (line := debug.users_line(step.debug)):
                yield line


def _own_min_and_max(module: Module, is_hosts: bool = False) -> Iterator[Diagnostic]:
    debug = DebugInfo(module.metadata)
    for function in module.functions.values():
        own = _OWN_MIN_OR_MAX.fullmatch(function.name)
        if own and (own["type"] != "i" or is_hosts) and (line := debug.users_line(function.debug)):
            yield _refused(line, f"a `{own['name']}` of your own for these types, since CUDA defines one")


def _shared_parameters(functions: list[Function], debug: DebugInfo) -> Iterator[Diagnostic]:
    for function in functions:
        for slot in function.annotated:
            yield Diagnostic(
                "warning", debug.line(function.variables.get(slot, function.debug)), f"`__shared__` {IGNORED}"
            )


def _refused(line: SourceLine, what: str) -> Diagnostic:
    return Diagnostic("warning", line, f"{REFUSED} {what}")


def _c_overloads(functions: list[Function], debug: DebugInfo) -> Iterator[Diagnostic]:
    """Only a function with C linkage has its bare name for a symbol."""
    for function in functions:
        letters = {"ptr": "p", "float": "f", "double": "d"}
        shape = "".join("?" if one.by_value else letters.get(one.type.name, "i") for one in function.parameters)
        if (shapes := missing.c_function(function.name)) and shape not in shapes:
            message = f"the library has another function called `{function.name}`, and only one may have C linkage"
            yield Diagnostic("error", debug.line(function.debug), message)


def _variables_named_as_functions(module: Module, debug: DebugInfo) -> Iterator[Diagnostic]:
    for node, text in module.metadata.items():
        if (
            "DIGlobalVariable(" in text
            and missing.c_function((fields := debug.fields(node)).get("name", "")) is not None
        ):
            is_global = "DICompileUnit(" in module.metadata.get(fields["scope"], "")
            if is_global and (line := debug.users_line(node)):
                yield _refused(line, f"a variable called `{fields['name']}`, since the library has such a function")


def _host_constants(module: Module, functions: list[Function], debug: DebugInfo, source: str) -> Iterator[Diagnostic]:
    """A kernel may use the value of the host's constant, but nothing that needs its address."""
    for step in (step for function in functions for step in function.instructions):
        passed = step.operands if step.opcode == "call" else step.operands[:1] if step.opcode == "store" else []
        for identifier in step.globals():
            known, symbol = module.globals.get(identifier), symbol_of(identifier)
            if not known or known.annotation or symbol.startswith("_ZZ") or not (line := debug.users_line(step.debug)):
                continue
            name = source_name(symbol.removesuffix(".const"))
            if known.type.name == "array":
                if symbol.endswith(".const") and _is_plainly_constexpr(name, line, source):
                    yield _refused(line, f"the host's array `{name}` in a kernel; declare it `__device__` too")
            elif known.address_space == _CONSTANT_SPACE and known.initial and not known.type.is_aggregate:
                is_ours = clang.is_library(debug.line(known.debug).file)
                if not is_ours and any(value.text == identifier for value in passed):
                    yield _refused(line, f"a reference to the host's constant `{name}` in a kernel; copy it first")


def _is_plainly_constexpr(name: str, used_at: SourceLine, source: str) -> bool:
    """clang folds such an array into its users, and keeps no record of whether it was `__device__`."""
    declaration = rf"(^|[;{{}}])\s*((static|inline|const)\s+)*constexpr\s[\w\s:]*\b{name.rpartition(':')[2]}\s*\["
    found = re.search(declaration, "\n".join(used_at.file_lines(source)), re.MULTILINE)
    # A word in capitals may be a macro for `__device__`.
    return bool(found) and not re.search(r"__|\b[A-Z_]+\s+\w+\s+\w", found[0] if found else "")


def _template_arguments(module: Module, debug: DebugInfo) -> Collection[str]:
    """The kernels', with the types that those are made of."""

    def parts(node: str) -> list[str]:
        fields = debug.fields(node)
        listed = debug.listed(fields.get("templateParams", "")) + debug.listed(fields.get("value", ""))
        return listed + [fields[key] for key in ("type", "baseType") if key in fields]

    return analysis.closure((function.debug for function in module.functions.values() if function.is_kernel), parts)


def _is_hidden(member: dict[str, str], debug: DebugInfo) -> bool:
    """Whether it is private or protected. Only what is not its class's default has a flag."""
    owner, flags = debug.fields(member.get("scope", "")).get("tag"), member.get("flags", "")
    is_default = owner == "DW_TAG_class_type" and "DIFlagPublic" not in flags
    return is_default or "DIFlagPrivate" in flags or "DIFlagProtected" in flags


def _hidden_types(module: Module, debug: DebugInfo) -> Iterator[Diagnostic]:
    for node in _template_arguments(module, debug):
        fields = debug.fields(node)
        is_named = "name" in fields and "DICompositeType" in module.metadata.get(node, "")
        if is_named and _is_hidden(fields, debug) and (line := debug.users_line(node)):
            yield _refused(line, f"`{fields['name']}` as a kernel's template argument, unless it is public")


def _host_lambdas(module: Module, functions: list[Function], debug: DebugInfo) -> Iterator[Diagnostic]:
    """clang takes any lambda for the device's. One among a kernel's template arguments was written in host code."""
    given = _template_arguments(module, debug)
    annotations = module.globals.get("@llvm.global.annotations")
    marked = set(annotations.initial.globals()) if annotations and annotations.initial else set()
    for function in functions:
        fields = debug.fields(function.debug)
        is_lambda = fields.get("name", "").startswith("operator()") and "name" not in debug.fields(fields["scope"])
        if is_lambda and fields["scope"] in given:
            line = debug.line(function.debug)
            if function.identifier not in marked:
                yield _refused(line, "a lambda that a kernel is given, unless it is marked `__device__`")
            elif _is_in_constructor(function.name):
                yield _refused(line, "a `__device__` lambda in a constructor or a destructor")
            elif "pf_extended_lambda" not in module.functions:
                # `pitfalls run --backend gpu` gives the option itself, so only another build can lack it.
                yield Diagnostic("note", line, "whether your build gives nvcc the `--extended-lambda` that this needs")


def _is_in_constructor(lambda_symbol: str) -> bool:
    """Or in a destructor. Its name is that of the function around it."""
    *owners, name = source_name(lambda_symbol).split("::")
    return owners[-1:] == [name.removeprefix("~")]
