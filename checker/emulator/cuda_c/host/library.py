"""Checks the memory that the host gives to the functions of the C and C++ libraries, and follows what they set."""

import re
from dataclasses import replace
from typing import NamedTuple

from checker.emulator.compiler.ir import Instruction, Value
from checker.emulator.compiler.naming import without_version
from checker.emulator.compiler.printer import print_typed, print_value
from checker.emulator.cuda_c.host.bounds import Bounds
from checker.emulator.cuda_c.host.unset import UnsetValues
from checker.emulator.cuda_c.host.writer import Writer
from checker.emulator.cuda_c.support.records import SCRATCH_BYTES
from checker.emulator.runtime.abi import Action


class Model(NamedTuple):
    """What a function does with its arguments, which are given by their positions."""

    length: int | None = None  # of its ranges in items, or the most that it reads of its strings
    item_size: int | None = None
    written: int | None = None
    copied: int | None = None  # to the range that is written
    used: tuple[int, ...] = ()
    reordered: int | None = None
    returns_count: bool = False  # of the items that it wrote
    strings: tuple[int, ...] = ()  # that it reads
    string_result: int | None = None  # that it writes and terminates
    pointer_result: int | None = None
    prints: int | None = None  # the format
    scans: int | None = None


_STREAM = r"_ZNSt3__11[35]basic_(istream|ostream|streambuf)Ic\w+"
# support/strings.c has interceptors for those that write a string.
_MODELS = {
    r"(llvm\.)?mem(cpy|move)(\..*)?": Model(2, written=0, copied=1),
    r"(llvm\.)?memset(\..*)?": Model(2, written=0),
    "memcmp": Model(2, used=(0, 1)),
    "fread": Model(2, 1, written=0, returns_count=True),
    "fwrite": Model(2, 1, used=(0,)),
    "qsort": Model(1, 2, reordered=0),
    "p?read(64)?": Model(2, written=1, returns_count=True),
    rf"{_STREAM}(4read|5sgetn)(B\w+)?EPc[lx]": Model(2, written=1),
    rf"p?write(64)?|{_STREAM}5writeEPKc[lx]": Model(2, used=(1,)),
    rf"{_STREAM}(7getline|3get)(B\w+)?EPc[lx]c?": Model(string_result=1),
    "stpcpy": Model(strings=(1,), string_result=0),
    "strncpy": Model(2, written=0, strings=(1,)),
    "strn(case)?cmp": Model(2, strings=(0, 1)),
    "strn(len|dup)": Model(1, strings=(0,)),
    "str(len|dup|r?chr)|f?puts|perror|ato(i|l|ll|f)|getenv": Model(strings=(0,)),
    "str(cmp|casecmp|coll|str|c?spn|pbrk|tok)|fopen(64)?": Model(strings=(0, 1)),
    "strto(u?ll?|f|l?d)": Model(strings=(0,), pointer_result=1),
    "printf": Model(prints=0),
    "[fs]printf": Model(prints=1),
    "snprintf": Model(prints=2),
    "scanf": Model(scans=0),
    "fscanf": Model(scans=1),
    "sscanf": Model(strings=(0,), scans=1),
}
_ANY_MODEL = re.compile("|".join(f"(?P<model{number}>{names})" for number, names in enumerate(_MODELS)))
# Where each of these has its `FILE *`.
_FILE_POSITIONS = {
    **dict.fromkeys("fclose feof ferror fgetc getc fileno fprintf fscanf fseek ftell rewind setvbuf".split(), 0),
    **dict.fromkeys("fputc putc fputs ungetc".split(), 1),
    **dict.fromkeys(("fgets", "getline"), 2),
    **dict.fromkeys(("fread", "fwrite"), 3),
}
_STANDARD = ("_ZSt", "_ZNSt", "_ZNKSt")
RESERVES = re.compile(r"_ZNSt3__16vectorI(?!b).*E7reserveE[my]")


def model_of(call: Instruction) -> Model | None:
    if not ((found := _ANY_MODEL.fullmatch(without_version(call.detail))) and found.lastgroup):
        return None
    model = list(_MODELS.values())[int(found.lastgroup.removeprefix("model"))]
    # A program may declare a function of its own by one of these names.
    kinds = dict(enumerate(operand.type.name for operand in call.operands))
    pointers = (
        model.written,
        model.copied,
        model.reordered,
        model.prints,
        model.scans,
        model.string_result,
        *model.used,
        *model.strings,
    )
    wanted = dict.fromkeys(pointers, "ptr") | dict.fromkeys((model.length, model.item_size), "i64")
    return model if all(position is None or kinds.get(position) == kind for position, kind in wanted.items()) else None


def assigned_bytes(call: Instruction) -> int:
    """The size of the struct that it assigns or clears, and 0 for any other call."""
    size = call.operands[2].integer or 0 if call.detail.startswith("llvm.mem") else 0
    return size if 0 < size <= SCRATCH_BYTES else 0


def check_file(out: Writer, call: Instruction) -> None:
    """Reads the `FILE` first. Given a null pointer, only some systems' libraries crash."""
    position = _FILE_POSITIONS.get(without_version(call.detail), len(call.operands))
    if position < len(call.operands) and call.operands[position].type.name == "ptr":
        out.let(f"load volatile i8, ptr {print_value(call.operands[position])}")


class LibraryCalls:
    def __init__(self, out: Writer, bounds: Bounds, unset: UnsetValues) -> None:
        self._out, self._bounds, self._unset = out, bounds, unset

    def unmodelled(self, call: Instruction) -> None:
        """Emits a call of a function that this file does not define."""
        out = self._out
        self.trust_arguments(call)
        is_allocation = call.callee and call.callee.text.startswith(("@_Znw", "@_Zna"))
        # The library fills all else that it makes, and following that would only slow it.
        if is_allocation and any(name in out.function.name for name in out.unit.constructed):
            out.keep_and_continue(call)
            out.external("void", "pf_library_allocated", f"ptr {call.result}", print_typed(call.operands[0]))
        else:
            out.keep(call)

    def reserve(self, call: Instruction) -> None:
        self._out.keep_and_continue(call)
        self._out.external("void", "pf_reserved", print_typed(call.operands[0]))

    def trust_arguments(self, call: Instruction) -> None:
        """All that it is given may be set by it."""
        out, symbol = self._out, call.callee.text[1:] if call.callee else ""
        is_checked = symbol.startswith(("pf_", "llvm.", "__cuda")) or (
            symbol.startswith("_Z") and not symbol.startswith(_STANDARD)
        )
        for operand in call.operands if call.callee and not is_checked else ():
            if operand.type.name == "ptr" and operand.integer is None and self._unset.may_have_shadow(operand):
                out.external("void", "pf_trust", f"ptr {print_value(operand)}", f"ptr @{symbol}")

    def modelled(self, call: Instruction, model: Model) -> None:
        out, given = self._out, [print_value(operand) for operand in call.operands]
        for position in model.strings:
            most = -1 if model.length is None else given[model.length]
            if not self._is_literal(call.operands[position]):
                out.external("i64", "pf_check_string", f"ptr {given[position]}", f"i64 {most}")
        if model.prints is not None and any(
            operand.type.name == "ptr" for operand in call.operands[model.prints + 1 :]
        ):
            out.external("void", "pf_check_printing", *self._formatted(call, model.prints))
        elif model.prints is not None and not self._is_literal(call.operands[model.prints]):
            out.external("i64", "pf_check_string", f"ptr {given[model.prints]}", "i64 -1")
        if model.written is not None or model.used or model.reordered is not None:
            self._with_ranges(call, model)
            return
        out.keep_and_continue(call)
        if model.string_result is not None:
            out.external("void", "pf_check_written", f"ptr {given[model.string_result]}")
        if model.pointer_result is not None:
            out.external("void", "pf_mark_set", f"ptr {given[model.pointer_result]}", "i64 8")
        if model.scans is not None and call.type.name == "i32":
            out.external("void", "pf_check_scanned", *self._formatted(call, model.scans), f"i32 {call.result}")

    def _is_literal(self, pointer: Value) -> bool:
        return pointer.text.startswith("@.str") and not pointer.offset

    def _formatted(self, call: Instruction, position: int) -> tuple[str, str, str]:
        """Its format, and the arguments after that as an array of words."""
        out, (format_string, *arguments) = self._out, call.operands[position:]
        words = out.temporary(f"[{len(arguments)} x i64]")
        for index, argument in enumerate(arguments):
            if argument.type.name in ("ptr", "i32"):
                word = out.let(f"getelementptr i64, ptr {words}, i64 {index}")
                out.emit(f"store {argument.type} {print_value(argument)}, ptr {word}")
            else:
                out.emit(f"store i64 0, ptr {out.let(f'getelementptr i64, ptr {words}, i64 {index}')}")
        return f"ptr {print_value(format_string)}", f"ptr {words}", f"i64 {len(arguments)}"

    def _with_ranges(self, call: Instruction, model: Model) -> None:
        """Emits the call with arguments that keep it in bounds."""
        assert model.length is not None
        out, operands = self._out, list(call.operands)
        item_size = "1" if model.item_size is None else print_value(operands[model.item_size])
        actions = {model.written: Action.WRITE, model.reordered: Action.WRITE}
        actions |= dict.fromkeys((model.copied, *model.used), Action.READ)
        size = operands[model.length].integer or 0
        is_assignment = assigned_bytes(call) > 0
        for position, action in actions.items():
            if position is None:
                continue
            pointer, length = operands[position], operands[model.length]
            if is_assignment:
                operands[position] = self._bounds.checked(call, pointer, size, action)
            else:
                given = f"ptr {print_value(pointer)}", f"i64 {print_value(length)}", f"i64 {item_size}"
                count = out.external("i64", "pf_check_range", *given, f"i32 {action.value}")
                operands[model.length] = Value(length.type, count)
        count = print_value(operands[model.length])
        for position in model.used:
            extent = out.let(f"mul i64 {count}, {item_size}")
            given = f"ptr {print_value(operands[position])}", f"i64 {extent}", f"i64 {self._unit(operands[position])}"
            out.external("void", "pf_use_range", *given)
        out.keep_and_continue(replace(call, operands=operands))
        if model.written is None:
            return
        to, source = operands[model.written], None if model.copied is None else operands[model.copied]
        is_shadowed = self._unset.may_have_shadow(call.operands[model.written])
        if source and is_shadowed and not is_assignment and self._unset.may_have_shadow(source):
            out.external("void", "pf_copy_shadow", print_typed(to), print_typed(source), f"i64 {count}")
            return
        if model.returns_count and call.type.name == "i64":
            count = out.let(f"select i1 {out.let(f'icmp slt i64 {call.result}, 0')}, i64 0, i64 {call.result}")
        if is_shadowed and not is_assignment:  # An assignment's check has marked it.
            out.external("void", "pf_mark_set", print_typed(to), f"i64 {out.let(f'mul i64 {count}, {item_size}')}")
        if source and size:
            self._unset.after_assignment(call, to, source, size)
        elif "memset" in call.detail:
            self._unset.after_fill(call, to, count)

    def _unit(self, pointer: Value) -> int:
        """How many bytes must be unset together to count. Plain bytes may be a struct's, padding and all."""
        target = self._out.pointer(pointer).target
        return target.size if target and target.size > 1 else 16
