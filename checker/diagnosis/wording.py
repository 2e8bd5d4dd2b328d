"""Fills in the sentences of causes.toml from a finding's evidence, and has the grammar that they share."""

import re
import string
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum
from functools import cache
from pathlib import Path
from typing import Any, Literal, get_args

from checker.diagnosis import sizes
from checker.diagnosis.evidence import Access, HostPointerUse, Memory, Thread, pointer_kind
from checker.emulator.datatypes import DataType
from checker.emulator.events import (
    ArgumentsPassed,
    Buffer,
    Dimensions,
    HostData,
    Refused,
    Stream,
    StreamOp,
    Target,
)
from checker.emulator.runtime.abi import MAX_CALL_DEPTH, Space
from checker.source.texts import Location

Language = Literal["pycuda", "cuda-c"]
_MOST_LISTED = 4


@cache
def table(language: Language) -> dict[str, Any]:
    """causes.toml, with one language's overrides in place and the other's left out."""
    import tomllib  # A run with no finding does not need it.

    def resolved(entry: dict[str, Any]) -> dict[str, Any]:
        common = {key: value for key, value in entry.items() if key not in get_args(Language)}
        merged = common | entry.get(language, {})
        return {key: resolved(value) if isinstance(value, dict) else value for key, value in merged.items()}

    return resolved(tomllib.loads(Path(__file__).with_name("causes.toml").read_text(encoding="utf-8")))


@cache
def _entry(cause: str, language: Language) -> dict[str, Any]:
    """A variant, such as `overrun.no-guard`, takes from its family each part that it does not give itself."""
    family, _, variant = cause.partition(".")
    entry = table(language)[family]
    own = entry[variant] if variant else {}
    inherited = {key: value for key, value in entry.items() if not ("advice" in own and key in ("when", "blames"))}
    return {"severity": "error"} | inherited | own


def template(cause: str, part: str, language: Language) -> str:
    return str(_entry(cause, language).get(part, ""))


def labelled_places(cause: str, language: Language) -> list[str]:
    """The facts of the evidence that are lines, and to which the cause gives a label."""
    return [part.removeprefix("at ") for part in _entry(cause, language) if part.startswith("at ")]


def fact(evidence: object, path: str) -> Any:
    """None if any step of the path is."""
    for name in path.split("."):
        evidence = evidence.facts.get(name) if isinstance(evidence, Refused) else evidence and getattr(evidence, name)
    return evidence


def say(cause: str, part: str, evidence: object, here: Location | None, language: Language) -> str:
    said = _Filler(evidence, here, table(language)["phrases"]).format(template(cause, part, language)).strip()
    # A name such as "the host array" may begin a sentence.
    return re.sub(r"(^|(?<=\. ))the ", "The ", said) if part == "detail" else said


def say_phrase(phrase: str, value: object) -> str:
    """The choice that this value picks."""
    return _Filler(None, None, table("pycuda")["phrases"]).format_field(value, phrase)


@dataclass
class _Filler(string.Formatter):
    """The head of causes.toml explains what may stand in braces."""

    evidence: object
    here: Location | None
    phrases: dict[str, Any]

    def get_value(self, key: int | str, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Any:
        if isinstance(key, int):
            return self.evidence
        if isinstance(self.evidence, Refused) and key in self.evidence.facts:
            return self.evidence.facts[key]
        if isinstance(phrase := self.phrases.get(key), str):
            return self.format(phrase)
        return _CONSTANTS[key] if key in _CONSTANTS else getattr(self.evidence, key)

    def format_field(self, value: Any, format_spec: str) -> str:
        if format_spec.startswith("if "):
            return self.format(self.phrases[format_spec.removeprefix("if ")]) if value else ""
        if variants := self.phrases.get(format_spec):
            choice = (
                value.name
                if isinstance(value, Enum)
                else pointer_kind(value)
                if isinstance(value, Target)
                else str(value)
            )
            return self.format(variants.get(choice, variants.get("otherwise", "")))
        if format_spec.startswith("count "):
            return count(value if isinstance(value, int) else len(value), format_spec.removeprefix("count "))
        if format_spec.startswith("or "):
            return quoted(value, format_spec.removeprefix("or "))
        if format_spec in _PLACED_FORMS:
            return _PLACED_FORMS[format_spec](value, self.here)
        return _FORMS[format_spec](value) if format_spec in _FORMS else format(value, format_spec)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(items: Sequence[str]) -> str:
    shown = list(items[:_MOST_LISTED])
    if len(items) > _MOST_LISTED:
        shown.append(f"{len(items) - _MOST_LISTED:,} more")
    return ", and ".join(filter(None, [", ".join(shown[:-1]), shown[-1]]))


def indefinite(noun: str) -> str:
    """Type names are read aloud: an int32, a uint8, an ndarray."""
    return f"{'an' if noun.lower().startswith(('a', 'e', 'i', 'o', 'un', 'nd')) else 'a'} {noun}"


def elements(number: int, element: DataType) -> str:
    if element.target:
        return count(number, "pointer")
    if element.name in ("byte", "char", "short", "int", "long", "float", "double", "bool", "unsigned int"):
        return count(number, element.name)
    return count(number, f"{element.name} element")


def amount(memory: Memory) -> str:
    """Such as: 20 ints (80 bytes)."""
    if memory.element.size < 2 or memory.size % memory.element.size:
        return count(memory.size, "byte")
    return f"{elements(memory.length, memory.element)} ({count(memory.size, 'byte')})"


def labelled(noun: str, numbers: range) -> str:
    """Such as: byte 4, or bytes 4..7."""
    return f"{noun}{'s' if len(numbers) != 1 else ''} {_interval(numbers)}"


def _interval(numbers: range) -> str:
    return str(numbers.start) if len(numbers) == 1 else f"{numbers.start}..{numbers.stop - 1}"


def line(where: Location | None, here: Location | None) -> str:
    """`on line 10`, with the file or cell too if that is not the one under discussion."""
    if where is None:
        return "outside your code"
    return f"on line {where.line}" if here and here.file == where.file else f"in {where}"


def quoted(name: str | None, otherwise: str) -> str:
    return f"`{name}`" if name else otherwise


def name_of(named: Memory | Buffer | HostData, here: Location | None = None) -> str:
    """The student's name for it, or else the line that made it."""
    if named.name or isinstance(named, HostData):
        return quoted(named.name, "the host array")
    if isinstance(named, Memory) and not named.origin:
        return "a temporary value"
    made = named.declared if isinstance(named, Memory) else named.where
    buffer = named.buffer if isinstance(named, Memory) else named
    what = "the vector allocated" if buffer and buffer.is_in_container else "the memory allocated"
    return f"{what} {line(made, here)}" if made else "the memory that your code was given"


def _introduce(memory: Memory | Buffer, here: Location | None) -> str:
    """Its name, and what kind of memory it is, unless that is the device's global memory."""
    buffer = memory if isinstance(memory, Buffer) else memory.buffer
    if buffer:
        kind = {Space.SHARED: "shared memory", Space.CONSTANT: "constant memory"}.get(buffer.space)
        kind = {"managed": "managed memory", "pagelocked": "pinned host memory"}.get(buffer.owner, kind)
        if buffer.owner == "argument" and buffer.name not in (None, memory.name):
            kind = f"passed as `{buffer.name}`"
    else:
        assert isinstance(memory, Memory)
        kind = "on the host" if memory.block else "a local variable" if memory.size else None
    return name_of(memory, here) + (f" ({kind})" if kind else "")


def _contents(memory: Memory) -> str:
    """Such as: 20 ints, 0..19, in 80 bytes."""
    size, whole = memory.size, elements(memory.length, memory.element)
    if memory.element.size < 2:
        return count(size, "byte")
    if size % memory.element.size or not size:
        return f"{count(size, 'byte')}, room for {whole}"
    indices = f", {_interval(range(memory.length))}," if memory.length > 1 else ""
    return f"{whole}{indices} in {size:,} bytes"


def _room(memory: Memory) -> str:
    """Claims nothing about what it holds."""
    size, buffer = count(memory.size, "byte"), memory.buffer
    if buffer and buffer.pitch:
        return f"{size}: {count(memory.rows, 'row')} of {buffer.width:,}, {buffer.pitch:,} apart"
    return f"{size}, room for {elements(memory.length, memory.element)}" if memory.element.size > 1 else size


def _indices(access: Access) -> str:
    fault, unit, buffer = access.fault, access.memory.element.size, access.memory.buffer
    if buffer and buffer.pitch:
        return "in " + labelled("row", sizes.reached(fault, buffer.pitch))
    reached = sizes.reached(fault, unit)
    if len(reached) == 1:
        return labelled("byte" if unit == 1 else "element", reached)
    # Only the two ends are recorded, and so few threads need not have touched all that lies between.
    is_sparse = fault.threads * max(fault.operation.size // unit, 1) < len(reached) > 2
    return ("some of " if is_sparse else "") + (labelled("byte", reached) if unit == 1 else _interval(reached))


def _reached(access: Access) -> str:
    """Where the first thread's own access lies."""
    memory, target = access.memory, access.fault.target
    if memory.buffer and memory.buffer.pitch and target:
        row, column = divmod(target.offset, memory.buffer.pitch)
        return f"byte {column:,} of row {row:,}"
    if target and target.offset % memory.element.size:
        covered = range(target.offset, target.offset + max(access.fault.operation.size, 1))
        return f"{labelled('byte', covered)} (from element {access.index:,})"
    return f"{'element' if memory.element.size > 1 else 'byte'} {access.index:,}"


def _element(access: HostPointerUse) -> str:
    """The first that lies outside, if any does."""
    memory, unit = access.memory, access.memory.element.size
    first = next(iter(sizes.outside(access.covered, memory.size)), access.covered).start
    return f"{'element' if unit > 1 else 'byte'} {first // unit:,}"


def thread(which: Thread) -> str:
    def coordinates(number: int, extents: Dimensions) -> str:
        parts = sizes.coordinates(number, extents)
        used = 3 if extents[2] > 1 else 2 if extents[1] > 1 else 1
        return str(parts[0]) if used == 1 else str(tuple(parts[:used]))

    if which.number < 0:
        return "a thread of an earlier block"
    block, inside = divmod(which.number, which.launch.block_size)
    return f"block {coordinates(block, which.launch.grid)}, thread {coordinates(inside, which.launch.block)}"


def stream(stream: Stream | None) -> str:
    if stream is None:
        return "the host"
    unnamed = f"the stream created in {stream.where}" if stream.where else "the stream that your code was given"
    return quoted(stream.name, unnamed) if stream.number else "the default stream"


def _step(step: StreamOp) -> str:
    return {"launch": f"the kernel `{step.name}`", "access": "the host"}.get(step.what, indefinite(step.what))


def _signature(call: ArgumentsPassed) -> str:
    return f"{call.kernel}({', '.join(f'{kind.name} {name}'.replace('* ', '*') for name, kind, _ in call.parameters)})"


def _numpy(kind: DataType) -> str:
    if len(kind.scalars) != 1:
        return "a numpy record with the same members"
    (scalar,) = kind.scalars
    name = "float" if scalar.kind == "float" else "uint" if scalar.is_unsigned or kind.name == "bool" else "int"
    return f"`np.{name}{8 * scalar.size}`"


def _offsets(record: DataType) -> str:
    return ", ".join(str(scalar.offset) for scalar in record.scalars[:8]) + (", ..." if len(record.scalars) > 8 else "")


_CONSTANTS = {"MAX_CALL_DEPTH": MAX_CALL_DEPTH}
_PLACED_FORMS: dict[str, Callable[[Any, Location | None], str]] = {
    "line": line,
    "introduce": _introduce,
    "name": name_of,
}
_FORMS: dict[str, Callable[[Any], str]] = {
    "a": indefinite,
    "amount": amount,
    "bytes": lambda numbers: labelled("byte", numbers),
    "contents": _contents,
    "element": _element,
    "elements": lambda memory: elements(memory.length, memory.element),
    "from 0": lambda length: _interval(range(length)),
    "index": lambda index: "" if index is None else f" (element {index:,})",
    "indices": _indices,
    "library": lambda inside: f"`{inside}`, called from this line," if inside else "This line",
    "stream": stream,
    "names": lambda names: ", ".join(f"`{name}`" for name in names) or "none",
    "numpy": _numpy,
    "offsets": _offsets,
    "reached": _reached,
    "room": _room,
    "signature": _signature,
    "step": _step,
    "thread": thread,
}
