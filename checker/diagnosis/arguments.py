"""Launch arguments that do not fit the kernel's parameters."""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

from checker.diagnosis.element_types import same_kind
from checker.diagnosis.evidence import PackedArguments
from checker.diagnosis.findings import Finding
from checker.diagnosis.state import RunState
from checker.emulator.datatypes import DataType, shifted
from checker.emulator.events import ArgumentsPassed, PassedArgument


def mismatch(call: ArgumentsPassed, state: RunState) -> Iterator[Finding]:
    if _is_well_packed(call):
        return
    packing = PackedArguments(call, *_sizes(call))
    if len(call.given) != len(call.parameters):
        yield Finding("argument-count", call.where, packing)
        return
    pairs = list(zip(call.parameters, call.given, strict=True))
    is_only_misfit = sum(not fits(kind, given) for (_, kind, _), given in pairs) == 1
    for (name, kind, offset), given in pairs:
        if given.offset != offset or not fits(kind, given):
            evidence = replace(packing, parameter=(name, kind, offset), given=given, is_only_misfit=is_only_misfit)
            variant = "prepared" if call.is_prepared and not fits(kind, given) else _variant(kind, given)
            yield Finding(f"argument-type.{variant}", call.where, evidence)
            return


def _sizes(call: ArgumentsPassed) -> tuple[int, int]:
    """Of what was passed, and of what is declared."""
    passed = max((given.offset + given.type.size for given in call.given), default=0)
    return passed, max((offset + kind.size for _, kind, offset in call.parameters), default=0)


@lru_cache(maxsize=64)
def _is_well_packed(call: ArgumentsPassed) -> bool:
    passed, declared = _sizes(call)
    return passed == declared and _bytes_line_up(call)


def _bytes_line_up(call: ArgumentsPassed) -> bool:
    """Compared by bytes, not by position: a struct may be passed member by member, or the other way round."""
    if any(given.form == "invalid" for given in call.given):
        return False
    opaque = [range(given.offset, given.offset + given.type.size) for given in call.given if _is_opaque(given)]
    offered = {scalar.offset: scalar for given in call.given for scalar in shifted(given.type.scalars, given.offset)}
    return all(
        any(scalar.offset in bytes_ for bytes_ in opaque)
        or (scalar.offset in offered and same_kind(offered[scalar.offset], scalar))
        # PyCUDA cannot pass a bool, so any integer stands in for one.
        or (kind.name == "bool" and scalar.offset in offered and offered[scalar.offset].kind == "int")
        for _, kind, offset in call.parameters
        for scalar in shifted(kind.scalars, offset)
    )


def _is_opaque(given: PassedArgument) -> bool:
    return not given.type.scalars or (given.form == "array" and given.type.name == "uint8")


def fits(kind: DataType, given: PassedArgument) -> bool:
    is_sized = given.form != "invalid" and given.type.size == kind.size
    return is_sized and all(map(same_kind, kind.scalars, given.type.scalars))


def _variant(kind: DataType, given: PassedArgument) -> str:
    if fits(kind, given):
        return "misaligned"
    if kind.target and given.form != "address" and (given.form == "array" or given.type.name != "int"):
        return "host-array" if given.form == "array" else "not-an-address"
    if given.form == "invalid":
        return "bare-address" if kind.target else "python-number"
    return "misplaced-address" if given.form == "address" else "wrong-type"
