"""Reports the use of a value that was never set, and carries that state along where the value is only copied.

A loaded value has an origin, which is 0 if it is set. support/unset.c knows it for memory. A scalar variable whose
address goes nowhere keeps it in a second slot. A struct that stays on the stack is judged by support/by_value.c.
"""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

from checker.emulator.compiler import analysis, bit_fields
from checker.emulator.compiler.ir import Instruction, Type, Value
from checker.emulator.compiler.printer import print_value
from checker.emulator.cuda_c.host.writer import MOST_INLINE_BYTES, Writer, repeated, words_of
from checker.emulator.cuda_c.support.records import BIT_FIELD_TURNS, SCRATCH_BYTES
from checker.emulator.datatypes import Scalar
from checker.emulator.runtime.abi import POISON

_FOLLOWED = ("i8", "i16", "i24", "i32", "i64", "float", "double", "ptr")
_MOST_TESTED_MEMBERS = 4  # For more, it is quicker to look at all of a struct's bytes at once.


def is_result_slot(argument: Value) -> bool:
    """Whether a call returns a struct there."""
    return any(word.startswith("sret") for word in argument.attributes)


class UnsetValues:
    def __init__(self, out: Writer, recorded: set[str], maybe_unset: set[str]) -> None:
        """`recorded` variables have a shadow. Those that are `maybe_unset` are scalars that stay on the stack."""
        self._out, self._function, self._recorded = out, out.function, recorded
        self._private = analysis.private_slots(out.function) - recorded
        self._origins: dict[str, str] = {}  # of each register that is copied
        self._unset_bits: dict[str, str] = {}  # of each word in which a bit field has been assigned
        self._origin_slots = {slot: out.temporary("i32") for slot in sorted(maybe_unset)}
        self._received = self._received_structs() if out.is_users else set()
        stores = [step for step in out.function.instructions if step.opcode == "store" and not step.tokens]
        while reached := [store for store in stores if self._brings_origin(store)]:
            self._origin_slots |= {store.pointer.text: out.temporary("i32") for store in reached}

    def _received_structs(self) -> set[str]:
        """The structs on the stack that are given what may be unset, and not only values that have been used."""
        targets = []
        for step in (step for step in self._function.instructions if not step.tokens):
            if step.opcode == "store":
                source = self._function.definitions.get(step.operands[0].text)
                if self._is_piece_stored(step) or (source and source.opcode == "load" and step.type.name != "ptr"):
                    targets.append(step.pointer)
            elif step.detail.startswith("llvm.memcpy") and not step.operands[1].text.startswith("@__const"):
                targets.append(step.operands[0])
            elif step.callee:
                targets += filter(is_result_slot, step.operands[:2])
        return {self._base(target) for target in targets if not self.may_have_shadow(target)} - self._private

    def _is_piece_stored(self, store: Instruction) -> bool:
        """Whether it stores a piece of a struct that was passed or returned in registers."""
        value, target = store.operands[0].text, self._function.definitions.get(store.pointer.text)
        source = self._function.definitions.get(value)
        if store.type.name == "ptr" or not source:
            return store.type.name != "ptr" and ".coerce" in value
        is_whole = target and (
            target.result.startswith("%coerce") or (target.opcode == "alloca" and target.type.is_aggregate)
        )
        return source.opcode == "extractvalue" or bool(source.callee and is_whole)

    def _base(self, pointer: Value) -> str:
        return analysis.address_chain(self._function, pointer)[0].text

    def may_be_unset(self, pointer: Value) -> bool:
        return self.may_have_shadow(pointer) or self._base(pointer) in self._received

    def _brings_origin(self, store: Instruction) -> bool:
        """Whether it may copy an unset value into a variable that has no slot for the origin yet."""
        slot, load = store.pointer.text, self._function.definitions.get(store.operands[0].text)
        if slot not in self._private or slot in self._origin_slots or not load:
            return False
        return load.opcode == "load" and self._is_followed(load) and self._is_copy(load, store)

    def declare(self, slot: Instruction) -> None:
        if slot.result in self._origin_slots:
            record = self._function.variables.get(slot.result, "")
            origin = self._out.site(record, name=self._out.unit.debug.fields(record).get("name"))
            self._out.emit(f"store i32 {origin}, ptr {self._origin_slots[slot.result]}")

    def may_have_shadow(self, pointer: Value) -> bool:
        base = self._base(pointer)
        if base.startswith("@"):
            return base in self._out.unit.exposed
        slot = self._function.definitions.get(base)
        return not slot or slot.opcode != "alloca" or base in self._recorded

    def _is_on_stack(self, pointer: Value) -> bool:
        """For certain."""
        return not (self._base(pointer).startswith("@") or self.may_have_shadow(pointer))

    def _may_be_on_stack(self, pointer: Value) -> bool:
        """A variable that is indexed or overrun has been moved off it."""
        base, steps = analysis.address_chain(self._function, pointer)
        is_indexed = any(analysis.constant_offset(step) is None for step in steps)
        return not (
            is_indexed or base.text.startswith("@") or base.text in self._recorded or base.text in self._private
        )

    def _is_followed(self, load: Instruction) -> bool:
        if load.tokens or load.type.name not in _FOLLOWED or "atomic" in load.flags:
            return False
        if load.pointer.text in self._private:
            return load.pointer.text in self._origin_slots
        # A library's members are its own business. What matters there is the elements that it is given.
        step = self._function.definitions.get(load.pointer.text)
        is_member = step and step.opcode == "getelementptr" and len(step.operands) > 2
        return self.may_be_unset(load.pointer) and (self._out.is_users or not is_member)

    def _is_copy(self, load: Instruction, use: Instruction) -> bool:
        is_stored = use.opcode == "store" and use.operands[0].text == load.result
        return is_stored and load.type.name != "ptr" and not use.pointer.text.startswith("%retval")

    def _is_use(self, load: Instruction, use: Instruction) -> bool:
        if load.type.name == "ptr":
            # Following an unset pointer is found where that happens, with more to say.
            return use.opcode == "icmp" and self._out.is_users
        if use.callee:
            # clang leaves this word off the pieces of a struct, whose members may be unset.
            return any(operand.text == load.result and "noundef" in operand.attributes for operand in use.operands)
        if use.opcode == "ret":
            return not load.pointer.text.startswith(("%retval", "%coerce"))
        if use.opcode == "trunc" and use.type.name == "i1":
            return not all(later.result.startswith("%storedv") for later in self._function.users.get(use.result, ()))
        is_carried = bit_fields.used_bits(self._function, load) == 0
        return not (self._is_copy(load, use) or is_carried or use.opcode == "insertvalue")

    def _is_piece_passed(self, load: Instruction, use: Instruction) -> bool:
        is_handed_on = use.opcode == "ret" or (use.callee and not use.detail.startswith("llvm."))
        is_in_struct = load.type.name != "ptr" and load.pointer.text not in self._private
        return bool(is_handed_on and is_in_struct and (load.type.name not in _FOLLOWED or not self._is_use(load, use)))

    def after_load(self, load: Instruction, pointer: Value) -> None:
        """`pointer` is the one that it really used."""
        out, uses = self._out, self._function.users.get(load.result, [])
        if any(self._is_piece_passed(load, use) for use in uses):
            self.pass_by_value(pointer, load.pointer, load.type.size, load.debug)
        is_word = load.type.is_integer and load.pointer.text not in self._private
        if out.is_users and is_word and self.may_have_shadow(load.pointer):
            self._follow_bits(load, print_value(pointer))
        if not self._is_followed(load):
            return
        is_used, is_copied = (any(test(load, use) for use in uses) for test in (self._is_use, self._is_copy))
        if not (is_used or is_copied):
            return
        if load.pointer.text in self._private:
            origin = self._origins[load.result] = out.let(f"load i32, ptr {self._origin_slots[load.pointer.text]}")
            if is_used:
                with out.slow_path(out.let(f"icmp ne i32 {origin}, 0")):
                    self._use(load, origin, "null")
            return
        address, fast = print_value(pointer), out.last_label
        with out.slow_path(self._is_poison(load.type, load.result)) as slow:
            origin = out.external("i32", "pf_origin", f"ptr {address}", f"i64 {load.type.size}")
            if is_used:
                self._use(load, origin, address)
        if is_copied:
            self._origins[load.result] = out.let(f"phi i32 [0, {fast}], [{origin}, {slow}]")

    def _follow_bits(self, load: Instruction, address: str) -> None:
        out = self._out
        word = f"ptr {address}", f"i64 {load.type.bits // 8}"
        if assignment := bit_fields.kept_bits(self._function, load):
            if not (left := bit_fields.left_unassigned(self._function, out.names, load)):
                return
            fast = out.last_label
            with self._in_first_turns(load) as slow:
                unset = out.let(f"and i64 {out.external('i64', 'pf_unset_bits', *word)}, {left}")
            self._unset_bits[assignment[0].result] = out.let(f"phi i64 [0, {fast}], [{unset}, {slow}]")
        elif used := bit_fields.used_bits(self._function, load):
            with self._in_first_turns(load):
                self._use(load, out.external("i32", "pf_origin_of_bits", *word, f"i64 {used}"), address)

    @contextmanager
    def _in_first_turns(self, load: Instruction) -> Iterator[str]:
        """What is emitted inside runs only so many times. Gives its label."""
        out = self._out
        counter = f'@"pf.turns.{self._function.name}.{len(out.globals)}"'
        out.globals.append(f"{counter} = internal global i32 0")
        turns = out.let(f"load i32, ptr {counter}")
        with out.slow_path(out.let(f"icmp ult i32 {turns}, {BIT_FIELD_TURNS}")) as slow:
            out.emit(f"store i32 {out.let(f'add i32 {turns}, 1')}, ptr {counter}")
            out.external("void", "pf_count_bit_field", f"i32 {turns}", f"i32 {out.site(load.debug)}")
            yield slow

    def _is_poison(self, kind: Type, value: str) -> str:
        out, word = self._out, Type(f"i{kind.bits}")
        if not kind.is_integer:
            value = out.let(f"{'ptrtoint' if kind.name == 'ptr' else 'bitcast'} {kind} {value} to {word}")
        return out.let(f"icmp eq {word} {value}, {repeated(POISON, kind.size)}")

    @contextmanager
    def _if_partly_unset(self, pointer: Value, as_written: Value, size: int) -> Iterator[str]:
        """What is emitted inside runs if a struct may hold POISON. Gives a mask of its bytes that are no padding."""
        kind = self._out.pointer(as_written).target
        used = kind.used_offsets() if kind and kind.size == size <= SCRATCH_BYTES else set(range(min(size, 64)))
        guard: AbstractContextManager[object]
        members = kind.scalars if kind and kind.size == size else ()
        if 0 < len(members) <= _MOST_TESTED_MEMBERS and all(one.size in (1, 2, 4, 8) for one in members):
            guard = self._out.slow_path(self._member_is_poison(pointer, one) for one in members)
        elif size <= MOST_INLINE_BYTES:
            found = self._holds_poison(pointer, size, used)
            if not members:  # It may have bit fields, and a byte that is set in part holds no POISON.
                found = self._out.let(f"or i1 {found}, {self._is_raised('pf_has_marked_bits')}")
            guard = self._out.slow_path(found)
        else:
            guard = nullcontext()
        with guard:
            yield f"i64 {sum(1 << at for at in used if at < 63)}"

    def _is_raised(self, flag: str) -> str:
        """Of one of the support code's."""
        out = self._out
        out.unit.declarations[flag] = f"@{flag} = external hidden global i8"
        return out.let(f"icmp ne i8 {out.let(f'load i8, ptr @{flag}')}, 0")

    def _member_is_poison(self, pointer: Value, member: Scalar) -> str:
        out, word = self._out, f"i{8 * member.size}"
        place = out.let(f"getelementptr i8, ptr {print_value(pointer)}, i64 {member.offset}")
        return out.let(
            f"icmp eq {word} {out.let(f'load {word}, ptr {place}, align 1')}, {repeated(POISON, member.size)}"
        )

    def _holds_poison(self, pointer: Value, size: int, used: set[int]) -> str:
        """It loads the pieces that a copy has just stored, as any others would wait for those stores."""
        out, found, whole = self._out, "false", size // 16 * 16
        for start in range(0, whole, 16):
            place = out.let(f"getelementptr i8, ptr {print_value(pointer)}, i64 {start}")
            piece = out.let(f"load <16 x i8>, ptr {place}, align 1")
            equal = out.let(f"icmp eq <16 x i8> {piece}, splat (i8 {repeated(POISON, 1)})")
            mask = sum(1 << at for at in range(16) if start + at in used)
            bits = out.let(f"and i16 {out.let(f'bitcast <16 x i1> {equal} to i16')}, u0x{mask:04X}")
            found = out.let(f"or i1 {found}, {out.let(f'icmp ne i16 {bits}, 0')}")
        for start, width in ((whole + start, width) for start, width in words_of(size - whole)):
            word, place = f"i{8 * width}", out.let(f"getelementptr i8, ptr {print_value(pointer)}, i64 {start}")
            tops = int.from_bytes([0x80 if start + at in used else 0 for at in range(width)], "little", signed=True)
            # POISON becomes 0, and only a 0 gains its top bit when 1 is taken from each byte.
            rest = out.let(f"xor {word} {out.let(f'load {word}, ptr {place}, align 1')}, {repeated(POISON, width)}")
            less, clear = out.let(f"sub {word} {rest}, {repeated(1, width)}"), out.let(f"xor {word} {rest}, -1")
            gained = out.let(f"and {word} {out.let(f'and {word} {less}, {clear}')}, {tops}")
            found = out.let(f"or i1 {found}, {out.let(f'icmp ne {word} {gained}, 0')}")
        return found

    def _use(self, load: Instruction, origin: str, address: str) -> None:
        out = self._out
        site = out.site(load.debug, name=out.names.pointee(load.pointer).text or None) if out.is_users else "0"
        out.external("void", "pf_use", f"i32 {origin}", f"ptr {address}", f"i32 {site}")

    def pass_by_value(self, pointer: Value, as_written: Value, size: int, debug: str = "") -> None:
        """`debug` is its line, unless a call has just said that."""
        if not self._is_on_stack(as_written):
            with self._if_partly_unset(pointer, as_written, size) as used:
                self._out.set_site(debug)
                self._out.external("void", "pf_pass_by_value", f"ptr {print_value(pointer)}", f"i64 {size}", used)

    def _receive_by_value(self, pointer: Value, as_written: Value, size: int) -> None:
        out = self._out
        if self.may_have_shadow(as_written):
            with out.slow_path(self._is_raised("pf_has_by_value")):
                out.external("void", "pf_receive_by_value", f"ptr {print_value(pointer)}", f"i64 {size}")

    def after_assignment(self, copy: Instruction, to: Value, source: Value, size: int) -> None:
        """Of a struct, by the pointers that it really used. It has been marked as set, which is mostly right."""
        if not all(map(self.may_be_unset, copy.operands[:2])):
            if self._may_be_on_stack(copy.operands[0]):
                self.pass_by_value(source, copy.operands[1], size, copy.debug)
        elif not self.may_have_shadow(copy.operands[1]):
            self._receive_by_value(to, copy.operands[0], size)
        else:
            with self._if_partly_unset(to, copy.operands[1], size) as used:
                sides = (f"ptr {print_value(side)}" for side in (to, source))
                self._out.set_site(copy.debug)
                self._out.external("void", "pf_copy_struct", *sides, f"i64 {size}", used)

    def after_fill(self, fill: Instruction, to: Value, count: str) -> None:
        """Of a `memset`."""
        if self._may_be_on_stack(fill.operands[0]) and fill.operands[1].integer in (None, POISON, POISON - 256):
            byte = print_value(fill.operands[1])
            byte = (
                byte
                if fill.operands[1].type.size == 1
                else self._out.let(f"trunc {fill.operands[1].type} {byte} to i8")
            )
            self._if_real_poison(Type("i8"), byte, to, count, "0")

    def _may_store_real_poison(self, store: Instruction) -> bool:
        """On the stack."""
        constant = store.operands[0].integer
        if store.type.name not in _FOLLOWED or constant not in (None, repeated(POISON, store.type.size)):
            return False
        return self._may_be_on_stack(store.pointer) and not self._is_piece_stored(store)

    def _if_real_poison(self, kind: Type, value: str, to: Value, size: str, origin: str) -> None:
        with self._out.slow_path(self._is_poison(kind, value)):
            self._out.external("void", "pf_stored_poison", f"ptr {print_value(to)}", f"i64 {size}", f"i32 {origin}")

    def after_store(self, store: Instruction, pointer: Value) -> None:
        out, origin = self._out, self._origins.get(store.operands[0].text)
        if self._may_store_real_poison(store):
            self._if_real_poison(
                store.type, print_value(store.operands[0]), pointer, str(store.type.size), origin or "0"
            )
        if store.pointer.text in self._origin_slots:
            out.emit(f"store i32 {origin or 0}, ptr {self._origin_slots[store.pointer.text]}")
        elif unset := self._unset_bits.get(store.operands[0].text):
            with out.slow_path(out.let(f"icmp ne i64 {unset}, 0")):
                out.external(
                    "void",
                    "pf_mark_bits",
                    f"ptr {print_value(pointer)}",
                    f"i64 {unset}",
                    f"i32 {out.site(store.debug)}",
                )
        elif self._is_piece_stored(store) and out.is_users:
            self._receive_by_value(pointer, store.pointer, store.type.size)
        elif origin and self.may_be_unset(store.pointer):
            with out.slow_path(out.let(f"icmp ne i32 {origin}, 0")):
                arguments = f"ptr {print_value(pointer)}", f"i64 {store.type.size}", f"i32 {origin}"
                out.external("void", "pf_mark_unset", *arguments)
