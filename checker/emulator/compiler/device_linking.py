"""Links the device IR of files that use one another's functions or variables, before any of it is instrumented."""

import hashlib
from collections.abc import Sequence

import llvmlite.binding as llvm

from checker.emulator.compiler import codegen
from checker.emulator.compiler.program import DeviceCode

_SHARED_POINTER = "ptr addrspace(3)"
# clang makes a template's explicit instantiation internal. No other file can ask for a name that is `static`.
_STRONG = (llvm.Linkage.external, llvm.Linkage.internal)


def describe(ir: str, texts: Sequence[str]) -> DeviceCode:
    """`texts` are its sources, which alone say where an `extern __shared__` array is declared."""
    module = llvm.parse_assembly(ir, llvm.create_context())
    values = [*module.functions, *module.global_variables]
    definitions = [value for value in values if not value.is_declaration]
    declared = {value.name: str(value.type) for value in values if value.is_declaration}
    return DeviceCode(
        ir if definitions else "",
        hashlib.sha256(repr([ir, texts if _SHARED_POINTER in declared.values() else []]).encode()).hexdigest(),
        frozenset(value.name for value in definitions if value.linkage in _STRONG),
        # `extern __shared__` declares a launch's own memory, not another file's variable.
        frozenset(name for name, kind in declared.items() if kind != _SHARED_POINTER),
    )


def groups(files: Sequence[DeviceCode]) -> list[list[int]]:
    """The positions of the files that must be linked together. Most files need no other, and stay a module each."""
    found: list[list[int]] = []
    for position, file in enumerate(files):
        if file.ir:
            joined = [group for group in found if any(_are_related(file, files[other]) for other in group)]
            found = [group for group in found if group not in joined]
            found.append(sorted([position, *(other for group in joined for other in group)]))
    return sorted(found)


def _are_related(one: DeviceCode, other: DeviceCode) -> bool:
    return bool(one.undefined & other.defined or other.undefined & one.defined)


def ambiguous(files: Sequence[DeviceCode]) -> list[str]:
    """What one file needs and several define."""
    needed = {name for file in files for name in file.undefined}
    return sorted(name for name in needed if sum(name in file.defined for file in files) > 1)


def link(files: Sequence[DeviceCode]) -> tuple[str, list[dict[str, str]]]:
    """Also returns the symbols of each file that had to be renamed.

    Two files may each have a kernel or variable of their own by one name: a `static` one, or one from a header.
    """
    if len(files) < 2:
        return "".join(file.ir for file in files), [{} for _ in files]
    context = llvm.create_context()
    modules = [llvm.parse_assembly(file.ir, context) for file in files]
    needed, taken = {name for file in files for name in file.undefined}, set[str]()
    renamed: list[dict[str, str]] = []
    for position, (file, module) in enumerate(zip(files, modules, strict=True)):
        names = {name: f"{name}.{position}" for name in file.defined & taken}
        values = [value for value in (*module.functions, *module.global_variables) if not value.is_declaration]
        linkages = [value.linkage for value in values]
        # This takes each kernel out of its comdat, by which the linker would merge two whatever their new names.
        codegen.internalise(module)
        for value, linkage in zip(values, linkages, strict=True):
            value.linkage = llvm.Linkage.external if value.name in needed & file.defined else linkage
            value.name = names.get(value.name, value.name)
        taken |= file.defined
        renamed.append(names)
    for module in modules[1:]:
        modules[0].link_in(module)
    return str(modules[0]), renamed
