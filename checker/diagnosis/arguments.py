"""Launch arguments that do not fit the kernel's parameters."""

from collections.abc import Iterator

from checker.diagnosis import wording
from checker.diagnosis.element_types import same_kind
from checker.diagnosis.findings import Finding
from checker.diagnosis.ledger import Ledger
from checker.emulator.datatypes import DataType, shifted
from checker.emulator.events import ArgumentsPassed, Given

_RULE = "PyCUDA packs arguments by their Python types and never looks at the kernel."


def mismatch(call: ArgumentsPassed, ledger: Ledger) -> Iterator[Finding]:
    if _bytes_line_up(call):
        return
    signature = (
        f"{call.kernel}({', '.join(f'{kind.name} {name}'.replace('* ', '*') for name, kind, _ in call.parameters)})"
    )
    if len(call.given) != len(call.parameters):
        headline = f"{call.kernel} takes {wording.count(len(call.parameters), 'argument')}, but got {len(call.given)}"
        detail = f"The kernel is {signature}. {_RULE} {_effect(call)}"
        yield Finding("argument-mismatch", headline, call.where, detail, "compare the call with that list.", 5)
        return
    for (name, kind, offset), given in zip(call.parameters, call.given, strict=True):
        if given.offset != offset or given.type.size != kind.size or not _fits(kind, given):
            what, advice, lesson = _explain(kind, given)
            passed = f"{wording.quoted(given.text, 'The argument')} is {what}"
            detail = f"In {signature}, `{name}` takes {kind.size} bytes. {passed}. {_RULE} {_effect(call)}"
            headline = f"`{name}` is declared {kind.name}, but got {what.partition(',')[0]}"
            yield Finding("argument-mismatch", headline, call.where, detail, advice, lesson)
            return


def _end(call: ArgumentsPassed) -> tuple[int, int]:
    declared = max((offset + kind.size for _, kind, offset in call.parameters), default=0)
    return declared, max((given.offset + given.type.size for given in call.given), default=0)


def _bytes_line_up(call: ArgumentsPassed) -> bool:
    """Compared by bytes, not by position: a struct may be passed member by member, or the other way round."""
    declared, passed = _end(call)
    if passed != declared or any(given.form == "invalid" for given in call.given):
        return False
    opaque = [range(it.offset, it.offset + it.type.size) for it in call.given if _is_opaque(it)]
    offered = {scalar.offset: scalar for it in call.given for scalar in shifted(it.type.scalars, it.offset)}
    return all(
        any(scalar.offset in bytes_ for bytes_ in opaque)
        or (scalar.offset in offered and same_kind(offered[scalar.offset], scalar))
        # PyCUDA cannot pass a bool, so any integer stands in for one.
        or (kind.name == "bool" and scalar.offset in offered and offered[scalar.offset].kind == "int")
        for _, kind, offset in call.parameters
        for scalar in shifted(kind.scalars, offset)
    )


def _is_opaque(given: Given) -> bool:
    return not given.type.scalars or (given.form == "array" and given.type.name == "uint8")


def _fits(kind: DataType, given: Given) -> bool:
    return given.form != "invalid" and all(map(same_kind, kind.scalars, given.type.scalars))


def _explain(kind: DataType, given: Given) -> tuple[str, str, int]:
    if kind.target and given.form != "address" and (given.form == "array" or given.type.name != "int"):
        what = "a host array" if given.form == "array" else wording.indefinite(given.type.name)
        return what, "a pointer parameter needs device memory. How does the data get there?", 2
    if given.form == "invalid":
        advice = (
            "pass the allocation, or np.uintp(address)." if kind.target else f"which numpy type matches {kind.name}?"
        )
        return f"a Python {given.type.name}, which has no fixed size", advice, 5
    if given.form == "address":
        return given.type.name, "are the arguments in the kernel's order?", 5
    return f"{given.type.name}, {given.type.size} bytes", f"which numpy type has the same bytes as {kind.name}?", 5


def _effect(call: ArgumentsPassed) -> str:
    declared, passed = _end(call)
    if any(given.form == "invalid" for given in call.given):
        return "It refuses a value that it cannot size."
    if passed > declared or not passed:
        return f"A GPU refuses the launch: it got {passed:,} bytes of arguments for {declared:,}."
    return "A GPU says nothing and runs with the wrong values."
