"""Rewrites variables, loads, stores and copies as checked calls into the runtime."""

from typing import Any

from checker.emulator.compiler import analysis, bit_fields
from checker.emulator.compiler.counting import uncounted_loads
from checker.emulator.compiler.ir import POINTER, Instruction, Type, Value, as_written
from checker.emulator.compiler.naming import Names
from checker.emulator.compiler.sharing import cached_pointers, own_accesses, undisturbed_loads
from checker.emulator.compiler.variables import plain_type
from checker.emulator.compiler.writer import Writer
from checker.emulator.runtime.abi import Action, Problem, SiteFlag, Space
from checker.errors import Unsupported

# LLVM takes minutes over a larger struct in registers.
_MAX_VALUE_BYTES = 4096
_WIDEST_ACCESS = 16
# Suspending before a store only makes lost updates show, which is not worth a slow build of a very long kernel.
_MOST_OPTIONAL_SUSPENSIONS = 128


def _member_bytes(kind: Type) -> int:
    """A bit for each that is surely no padding, which clang may write as single bytes."""
    if not kind.is_aggregate:
        return (1 << kind.size) - 1 if kind.size > 1 else 0
    parts = map(kind.step, range(len(kind.members) if kind.name == "struct" else kind.count))
    return sum(_member_bytes(member) << offset for member, offset in parts)


class Accesses:
    def __init__(self, writer: Writer, signals: dict[str, SiteFlag]) -> None:
        self.out, self.function, self.signals = writer, writer.function, signals
        self.private = analysis.private_slots(self.function)
        variables, module = writer.unit.variables.items(), writer.unit.module
        shared = {name: name if known.size else "dynamic" for name, known in variables if known.space == Space.SHARED}
        self._uncounted = uncounted_loads(self.function, set(shared), set(module.functions))
        self._undisturbed = undisturbed_loads(module, self.function, shared)
        self._cached = cached_pointers(module, self.function)
        self._own = own_accesses(module, self.function, shared)
        self._fixed = analysis.fixed_slots(self.function) if self.function.is_kernel else set()
        self.names = Names(module, writer.unit.debug, self.function, shows_indices=False)
        self.load_sites: dict[str, int] = {}
        self._moved: dict[str, str] = {}  # how far each computed address is from its base
        self._room: dict[str, int] = {}  # the size of each checked local variable
        self._is_set: dict[str, str] = {}
        self._filled_in: set[str] = set()
        self._unset_bytes: dict[str, str] = {}  # of each struct in registers, a bit for each of its first bytes
        self._stored = writer.temporary("i64")  # the bits that are about to be stored

    def declare(self, slot: str, kind: Type, initial: str = "null") -> str:
        """A checked local variable, and its address."""
        record, self._room[slot] = self.function.variables.get(slot, ""), kind.size
        declared = self.out.unit.debug.variable(record)
        self.out.debug = record or self.function.debug
        element = self.out.unit.debug.type(declared["type"]) if "type" in declared else None
        site = self.out.site(Action.DECLARE, size=kind.size, name=declared.get("name", ""), element=element)
        return self.out.runtime("local", site, f"ptr {initial}", returns="i64")

    def declare_private(self, slot: Instruction) -> None:
        name = self.out.value(Value(slot.type, slot.result))
        self.out.entry += [
            f"{name} = alloca {slot.type.lowered}",
            f"store {slot.type.lowered} zeroinitializer, ptr {name}",
        ]
        values = analysis.stored_in(self.function, slot.result)
        if values and values[0].text in self.out.unit.variables and len(set(values)) == 1:
            # nvcc replaces a pointer that only ever gets one address by that address, even where it is unset.
            self.out.emit(f"store {self.out.typed(values[0])}, ptr {name}")
            self._filled_in.add(slot.result)
        if slot.result in self.function.variables and not as_written(slot.result).endswith(".addr"):
            # The optimiser removes this flag wherever the variable is plainly set before it is read.
            self._is_set[slot.result] = self.out.temporary("i1")
            self.out.emit(f"store i1 false, ptr {self._is_set[slot.result]}")

    def declare_again(self, step: Instruction) -> None:
        """A variable that is declared in a loop is unset at each turn."""
        for slot in step.declares:
            if "arg" in self.out.unit.debug.fields(self.function.variables.get(slot, "")):
                continue
            if slot in self._is_set:
                self.out.emit(f"store i1 false, ptr {self._is_set[slot]}")
            elif slot in self._room and self.out.block in analysis.repeated_blocks(self.function):
                self.out.runtime("declare_again", self.out.value(Value(POINTER, slot)), self._room[slot])

    def offset(self, step: Instruction) -> str:
        address, kind = self.out.value(step.operands[0]), Type("array", (step.type,))
        moved = self._moved.get(step.operands[0].text, str(step.operands[0].offset))
        for index in step.operands[1:]:
            if index.integer is not None:
                kind, constant = kind.step(index.integer)
                distance = str((constant + 2**63) % 2**64 - 2**63)
            else:
                kind = kind.members[0]
                distance = self.out.let(f"mul i64 {self.out.widen(index, signed=True)}, {kind.size}")
            if distance != "0":
                address = self.out.let(f"add i64 {address}, {distance}")
                moved = self.out.let(f"add i64 {moved}, {distance}")
        self._moved[step.result] = moved
        return address

    def place(
        self, pointer: Value, action: Action, size: int, align: int, flags: int = 0, **details: Any
    ) -> tuple[str, str, int]:
        """The base pointer, address and site that the runtime takes for an access."""
        base, steps = analysis.address_chain(self.function, pointer)
        flags |= SiteFlag.CACHED.when(action == Action.READ and pointer.text in self._cached)
        align = min(align, size & -size or 1, _WIDEST_ACCESS)
        site = self.out.site(action, size=size, align=align, flags=int(flags), name=self.name(base), **details)
        may_pause = self.function.is_kernel and self.out.suspensions < _MOST_OPTIONAL_SUSPENSIONS
        if flags & SiteFlag.VOLATILE or action == Action.ATOMIC:
            self.out.let_others_run(site)
        elif action == Action.WRITE and may_pause and not analysis.is_local(self.function, pointer):
            # With every lane's loads done before any lane's store, updates get lost as they do on a GPU.
            after = self.out.begin_if(self.out.let(f"icmp ne i64 {self.out.let('load i64, ptr @pf_in_step')}, 0"))
            self.out.let_others_run(site)
            self.out.end_if(after)
        if size and not self._is_plain_element(base, steps):
            self._check_subscripts(steps, site)
        return self.out.value(base), self.out.value(pointer), site

    def load(self, load: Instruction) -> str:
        pointer, is_offered = load.operands[0], load.result in analysis.offered_loads(self.function)
        # A bit field's word is loaded to set a part of it.
        is_assigning = bit_fields.kept_bits(self.function, load) is not None
        is_carried = is_assigning or load.result not in self.function.users
        if pointer.text in self.private:
            if pointer.text in self._is_set and not is_carried:
                self._check_is_set(pointer, is_offered)
            return self.out.let(f"load {load.type.lowered}, ptr {self.out.value(pointer)}")
        flags = SiteFlag.VOLATILE.when(load.volatile) | SiteFlag.MAY_BE_UNSET.when(is_carried)
        flags |= SiteFlag.OFFERED.when(is_offered)
        if load.result.startswith("%bf.load"):
            is_completed = is_assigning and not bit_fields.left_unassigned(self.function, self.names, load)
            flags |= SiteFlag.BIT_FIELDS.when(not is_completed)
        flags |= self.signals.get(load.result, 0) | SiteFlag.UNCOUNTED.when(load.result in self._uncounted)
        flags |= SiteFlag.OWN.when(("load", pointer.text) in self._own)
        flags |= SiteFlag.UNDISTURBED.when(load.result in self._undisturbed)
        place = self.place(
            pointer, Action.READ, load.type.size, self._alignment(load), flags, element=plain_type(load.type)
        )
        self.load_sites[load.result] = place[2]
        if is_offered and load.volatile:  # Other threads have run since this was cleared.
            self.out.emit("store i64 0, ptr @pf_shuffle_taint")
        if not load.type.is_aggregate:
            bits = self._access(load, flags, *place)
            return self.out.narrow(bits, load.type)
        copy = self._temporary(load.type)
        self._unset_bytes[load.result] = self.out.runtime("read", *place, f"ptr {copy}", returns="i64")
        return self.out.let(f"load {load.type.lowered}, ptr {copy}")

    def store(self, store: Instruction, tested_by: str | None) -> None:
        """`tested_by` is the load that this store is the mark for."""
        value, pointer = store.operands
        if pointer.text in self.private:
            self.out.emit(f"store {self.out.typed(value)}, ptr {self.out.value(pointer)}")
            if pointer.text in self._is_set:
                self.out.emit(f"store i1 true, ptr {self._is_set[pointer.text]}")
            return
        flags = SiteFlag.VOLATILE.when(store.volatile) | SiteFlag.MARKS.when(tested_by is not None)
        flags |= SiteFlag.OWN.when(("store", pointer.text) in self._own)
        flags |= SiteFlag.MAY_KEEP.when(analysis.may_store_old_value(self.function, self.private, store))
        details = {"element": plain_type(store.type), "partner": self.load_sites[tested_by] if tested_by else 0}
        if not store.type.is_aggregate:
            self.out.emit(f"store i64 {self.out.widen(value)}, ptr {self._stored}")
            self.out.in_registers[self._stored] = "i64"
        place = self.place(pointer, Action.WRITE, store.type.size, self._alignment(store), flags, **details)
        self.out.in_registers.pop(self._stored, None)
        if tested_by:
            self.out.runtime("value", place[2], self.out.widen(value))
        if store.type.is_aggregate:
            copy = self._temporary(store.type)
            self.out.emit(f"store {self.out.typed(value)}, ptr {copy}")
            self.out.runtime("write", *place, store.type.size, f"ptr {copy}", 0)
        else:
            self._access(store, flags, *place, self.out.let(f"load i64, ptr {self._stored}"))
        self._carry_unset(value, *place[:2])

    def _carry_unset(self, stored: Value, base: str, address: str) -> None:
        """A returned struct is stored a member at a time, and one that was unset must stay so."""
        out, whole, offset = self.out, stored, 0
        if (step := self.function.definitions.get(stored.text)) and step.opcode == "extractvalue":
            whole, kind = step.operands[0], step.operands[0].type
            for index in step.indices:
                kind, distance = kind.step(index)
                offset += distance
        if whole.text in self._unset_bytes and offset + stored.type.size < 64:
            bits = out.let(f"lshr i64 {self._unset_bytes[whole.text]}, {offset}")
            bits = out.let(f"and i64 {bits}, {(1 << stored.type.size) - 1}")
            after = out.begin_if(out.let(f"icmp ne i64 {bits}, 0"))
            out.runtime("unset_local", base, address, bits)
            out.end_if(after)

    def copy(self, call: Instruction) -> None:
        """`memcpy`, `memmove` and `memset`, which also stand for assigning a struct."""
        target, source, length = call.operands[:3]
        size, count = length.integer or 0, self.out.widen(length)
        align = max(target.align, source.align)
        to_align, from_align = (align if self._is_in_scalars(side) else side.align for side in (target, source))
        # The write's site comes first: it may suspend, and nothing may come between the two halves.
        to = self.place(target, Action.WRITE, size, to_align)
        if call.detail.startswith("llvm.memset"):
            self.out.runtime("write", *to, count, "ptr null", self.out.widen(source))
            return
        self.out.runtime("copy_to", *to)
        slot = self.function.definitions.get(source.text)
        is_whole = slot and slot.opcode == "alloca" and slot.type.name == "struct" and slot.type.size == size < 64
        members = _member_bytes(slot.type) if slot and is_whole else 0
        self.out.runtime("copy_from", *self.place(source, Action.READ, size, from_align), count, members)

    def _alignment(self, access: Instruction) -> int:
        """Through a cast of a variable's address, clang asks only for the variable's. A GPU needs the type's."""
        pointer = access.operands[-1]
        base, steps = analysis.address_chain(self.function, pointer)
        if base.text not in self.out.unit.variables or access.type.is_aggregate:
            return access.align
        is_packed = any(step.type.packed or step.operands[0].is_in_packed for step in steps) or pointer.is_in_packed
        return access.align if is_packed else access.type.size

    def _is_in_scalars(self, pointer: Value) -> bool:
        """Whether it points into a variable that holds no struct, so that a struct is copied there through a cast."""
        base = analysis.address_chain(self.function, pointer)[0].text
        kind = self.out.unit.module.globals[base].type if base in self.out.unit.variables else None
        while kind and kind.name == "array":
            kind = kind.members[0]
        return kind is not None and not kind.is_aggregate

    def _access(self, access: Instruction, flags: int, *arguments: str | int) -> str:
        """Of a scalar. It tries the inlined fast path first, unless that is sure to miss."""
        pointer, returns = access.operands[-1], "i64" if access.result else "void"
        base = analysis.address_chain(self.function, pointer)[0].text
        variable, source = self.out.unit.variables.get(base), self.function.definitions.get(base)
        is_watched = variable and variable.space != Space.CONSTANT and not flags & SiteFlag.UNDISTURBED
        if base in self._room and not access.volatile:
            return self.out.runtime(
                f"{access.opcode}_local{access.type.size}", *arguments, self._room[base], returns=returns
            )
        moved = self._moved.get(pointer.text, pointer.offset)
        if variable and variable.space == Space.SHARED and is_watched and access.type.size >= 4 and not access.volatile:
            way = "own" if flags & SiteFlag.OWN else "shared"
            # By its number, as its address would have to be kept across each barrier.
            place = list(self.out.unit.variables).index(base), moved, *arguments[2:]
            return self.out.runtime(f"{access.opcode}_{way}{access.type.size}", *place, returns=returns)
        if is_watched or access.volatile:
            return self.out.runtime(f"{access.opcode}_fast{access.type.size}", *arguments, returns=returns)
        is_fixed = variable or (source and source.opcode == "load" and source.operands[0].text in self._fixed)
        if flags & SiteFlag.UNDISTURBED:
            return self.out.runtime(f"load_undisturbed{access.type.size}", *arguments, moved, returns=returns)
        return self.out.runtime(f"{access.opcode}{access.type.size}", *arguments, int(bool(is_fixed)), returns=returns)

    def _temporary(self, kind: Type) -> str:
        if kind.size > _MAX_VALUE_BYTES:
            raise Unsupported(f"returning a struct of more than {_MAX_VALUE_BYTES:,} bytes")
        return self.out.temporary(kind.lowered)

    def name(self, base: Value) -> str:
        """The variable that a pointer was read from, such as `out`, or `table[...]` for one of its entries."""
        variable = None if base.variable else self.out.unit.variables.get(base.text)
        return variable.name if variable else self.names.of(base).text

    def _check_is_set(self, slot: Value, is_offered: bool) -> None:
        is_set = self.out.let(f"load i1, ptr {self._is_set[slot.text]}")
        after = self.out.begin_if(self.out.let(f"xor i1 {is_set}, true"))
        problem = Problem.UNSET_BUT_FILLED if slot.text in self._filled_in else Problem.UNSET_VARIABLE
        site = self.out.site(Action.READ, name=self.name(slot))
        if is_offered:
            self.out.runtime("offer_unset", site)
        else:
            self.out.runtime("problem", problem.value, site)
        self.out.end_if(after)

    def _is_plain_element(self, base: Value, steps: list[Instruction]) -> bool:
        """Whether it takes one subscript of a whole variable, which cannot be wrong and stay inside it."""
        variable = self.out.unit.variables.get(base.text)
        size = variable.size if variable else self._room.get(base.text)
        if len(steps) != 1 or steps[0].type.size != size or len(steps[0].operands) != 3:
            return False
        return not steps[0].operands[0].offset and steps[0].operands[1].integer == 0

    def _check_subscripts(self, steps: list[Instruction], site: int) -> None:
        """`tile[0][i]` can leave its row and stay inside `tile`, where the bounds check would not see it."""
        for step in steps:
            # Arrays of 0 or 1 elements are C's way to declare one of unknown length.
            if step.type.name == "array" and step.type.count > 1 and len(step.operands) == 3:
                index = self.out.widen(step.operands[2], signed=True)
                after = self.out.begin_if(self.out.let(f"icmp uge i64 {index}, {step.type.count}"))
                self.out.runtime("bad_index", index, step.type.count, site)
                self.out.end_if(after)
