"""What nvcc or GCC would say of a link that works here, where device code and every library are always at hand."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from checker.emulator.compiler import device_linking
from checker.emulator.compiler.mangling import source_name
from checker.emulator.compiler.options import RELOCATABLE
from checker.emulator.compiler.program import Diagnostic, SourceLine
from checker.emulator.cuda_c import linking
from checker.emulator.cuda_c.objects import DEVICE_LINK, Archive, Object
from checker.toolchain.invocation import Input, Invocation

Given = Sequence[tuple[Input, Object | Archive]]
_NOWHERE = SourceLine("", 0)
_MATHS = r"(a?(sin|cos|tan)h?|atan2|exp(2|m1)?|log(2|10|1p)?|pow|sqrt|cbrt|hypot|fmod|erfc?|[lt]gamma|ll?round)[fl]?"
# The calls that need each library.
_LIBRARIES = {"cudart": r"cuda[A-Z]\w+", "cublas": r"cublas[A-Z]\w+", "curand": r"curand[A-Z]\w+", "m": _MATHS}


def has_device_link(asked: Invocation, given: Given) -> bool:
    return asked.is_nvcc or any(isinstance(built, Archive) and DEVICE_LINK in built.members for _, built in given)


def complaints(asked: Invocation, given: Given) -> list[Diagnostic]:
    """Only a missing device link is sure to stop a real build. The rest depend on the system or its optimiser."""
    linked = linking.choose([built for _, built in given])
    return [
        *_unlinked_device_code(asked, given, linked),
        *_unrelocatable(linked),
        *_missing_libraries(asked, given, linked),
        *([] if asked.is_nvcc else _early_libraries(given, linked)),
    ]


def _name(one: Object) -> str:
    return Path(one.origin.source).name


def _unlinked_device_code(asked: Invocation, given: Given, linked: Sequence[Object]) -> Iterator[Diagnostic]:
    names = [_name(one) for one in linked if one.origin.language == "cuda" and RELOCATABLE in one.origin.flags]
    if names and not has_device_link(asked, given):
        message = f"{', '.join(names)} had `-dc` or `-rdc=true`, and {asked.tool} cannot link device code. "
        yield Diagnostic("error", _NOWHERE, message + "Link with nvcc, or add the object that `nvcc -dlink` makes")


def _unrelocatable(linked: Sequence[Object]) -> Iterator[Diagnostic]:
    for group in device_linking.groups([one.device for one in linked]):
        members = [linked[position] for position in group]
        names = [_name(one) for one in members if RELOCATABLE not in one.origin.flags]
        shared = (
            symbol for one in members for other in members for symbol in one.device.undefined & other.device.defined
        )
        if names and (symbol := min(shared, default="")):
            message = f"device code uses `{source_name(symbol)}` from another file, which nvcc allows only if "
            yield Diagnostic("warning", _NOWHERE, f"{message}{' and '.join(names)} had `-dc` or `-rdc=true`")


def _missing_libraries(asked: Invocation, given: Given, linked: Sequence[Object]) -> Iterator[Diagnostic]:
    if any(isinstance(built, Archive) and built.is_whole for _, built in given):
        return  # A shared library brings its own.
    named = [Path(one.name).name for one, _ in given if not one.language]
    implied = {"cudart", "m"} if asked.is_nvcc else {"m"} if "++" in asked.tool else set()
    for library, calls in _LIBRARIES.items():
        if library in implied or any(re.match(rf"(-l:?)?(lib)?{library}(_static)?(\.|$)", name) for name in named):
            continue
        sites = (site for one in linked for site in one.sites if re.fullmatch(calls, site.callee or ""))
        defined = {source_name(symbol) for one in linked for symbol in one.defined} if library == "m" else set()
        if site := next((site for site in sites if site.callee not in defined), None):
            system = " on Linux" if library == "m" else ""
            yield Diagnostic(
                "warning", site.line, f"`{site.callee}` needs `-l{library}` when {asked.tool} links{system}"
            )


def _early_libraries(given: Given, linked: Sequence[Object]) -> Iterator[Diagnostic]:
    """GNU's linker takes from a library only what the files before it need."""
    inputs = [built for _, built in given]
    for position, (library, built) in enumerate(given):
        if isinstance(built, Archive) and not built.is_whole and built not in inputs[position + 1 :]:
            taken = linking.choose(inputs[: position + 1])
            left = {symbol for _, one in built.members if one in linked and one not in taken for symbol in one.defined}
            if late := next(
                (one for one, later in given[position:] if isinstance(later, Object) and later.undefined & left), None
            ):
                yield Diagnostic(
                    "warning", _NOWHERE, f"on Linux, {library.name} must come after {late.name}, which uses it"
                )
