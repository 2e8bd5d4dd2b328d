"""Rewrites one function: a check before each access, the site before each call, and its arrays off the stack."""

import re
from dataclasses import replace

from checker.emulator.cuda_c.host import inlining
from checker.emulator.cuda_c.host.borrowing import Borrowing
from checker.emulator.cuda_c.host.naming import Names, Types
from checker.emulator.cuda_c.host.sites import Site
from checker.emulator.cuda_c.host.text import GLOBAL, REGISTER, Function, Statement, leading_type, size_of, value_of
from checker.emulator.cuda_c.support.records import SCRATCH_BYTES
from checker.emulator.runtime.abi import Action

DECLARATIONS = """
declare ptr @pf_enter()
declare ptr @pf_check(ptr, ptr, ptr, i64, i32, i32)
declare i64 @pf_check_range(ptr, i64, i64, i32)
declare ptr @pf_local(ptr, i64, i64, i32, i32)
declare ptr @pf_mark(ptr)
declare void @pf_leave(ptr, ptr)
"""
_READ, _WRITE = Action.READ, Action.WRITE
# Library functions that use a run of items: which argument counts them, which gives their size, and what is done
# through each pointer.
_RANGES: dict[str, tuple[int, int | None, dict[int, Action]]] = {
    r"(llvm\.)?mem(cpy|move)(\..*)?": (2, None, {0: _WRITE, 1: _READ}),
    r"(llvm\.)?memset(\..*)?|strncpy": (2, None, {0: _WRITE}),
    "memcmp": (2, None, {0: _READ, 1: _READ}),
    "fread": (2, 1, {0: _WRITE}),
    "fwrite": (2, 1, {0: _READ}),
    "qsort": (1, 2, {0: _WRITE}),
    r"read|_ZNSt3__113basic_istreamIc\w+4readEPc[lx]": (2, None, {1: _WRITE}),
    r"write|_ZNSt3__113basic_ostreamIc\w+5writeEPKc[lx]": (2, None, {1: _READ}),
}
_ANY_RANGE = re.compile("|".join(f"(?P<range{number}>{names})" for number, names in enumerate(_RANGES)))
_ALLOCATES = re.compile(r"@(malloc|calloc|realloc|aligned_alloc|_Zn[wa][my]\w*)")
_NAMES_ITS_POINTERS = re.compile(r"cuda[A-Z]|free|realloc|mem|f?read|f?write|qsort|strn")
_INDEXES = re.compile(r"@_ZNK?St3__1\w*ix(B\w+)?E[lmxy]")
# Where each instruction has its pointer, and what it does there.
_ACCESSES = {"load": (1, _READ), "store": (1, _WRITE), "atomicrmw": (0, _WRITE), "cmpxchg": (0, _WRITE)}
_AROUND_POINTER = re.compile(r"^(\w+ )?ptr | (syncscope\S+ )?(unordered|monotonic|acquire|release|acq_rel|seq_cst)$")


class FunctionRewriter:
    def __init__(
        self, types: Types, borrowing: Borrowing, function: Function, sites: list[Site], symbols: set[str]
    ) -> None:
        """Adds to `sites`. `symbols` are the host's stand-ins for the device's variables."""
        self._module, self._types, self._function, self._sites, self._symbols = (
            types.module,
            types,
            function,
            sites,
            symbols,
        )
        self._names, self._borrowing = Names(types, function), borrowing
        self._definitions = self._names.definitions
        # A kernel's stub has the kernel's line, but stands for its launch.
        self.is_students = bool(self._module.students_line(function.debug)) and "__device_stub__" not in function.name
        self._lines: list[str] = []
        self._slow_ways: list[str] = []  # put last, so that the usual way runs straight on
        self._label = ""
        self._last_labels: dict[str, str] = {}
        self._count = self._span_count = 0
        self._moved = self._escaping_variables() if self.is_students else set()
        self._spans = f'@"pf.spans.{function.name[1:].strip(chr(34))}"'

    def text(self) -> str:
        statements = self._function.statements
        for statement in statements:
            self._rewrite(statement)
        lines = [
            self._with_last_labels(line) if " = phi " in line and ".pf" not in line[:12] else line
            for line in self._lines + self._slow_ways
        ]
        if any("%pf." in line for line in lines):
            start = ["%pf.thread = call ptr @pf_enter()", "%pf.caller = load i32, ptr %pf.thread"]
            start += ["%pf.indexed = getelementptr i8, ptr %pf.thread, i64 8"] * any(
                "%pf.indexed" in line for line in lines
            )
            start += ["%pf.mark = call ptr @pf_mark(ptr %pf.thread)"] * bool(self._moved)
            lines[1:1] = start
        spans = f"{self._spans} = internal global [{self._span_count} x [2 x i64]] zeroinitializer\n" * bool(
            self._span_count
        )
        return "\n".join([spans + self._function.header, *lines, "}"])

    def _with_last_labels(self, phi: str) -> str:
        """A check splits its block, so a value now arrives from the last piece."""
        return re.sub(
            rf", ({REGISTER.pattern}) \]", lambda found: f", {self._last_labels.get(found[1], found[1])} ]", phi
        )

    def _fresh(self) -> str:
        self._count += 1
        return f"%.pf{self._count}"

    def _site(self, statement: Statement, **facts: object) -> int:
        line = self._module.students_line(statement.debug) if self.is_students else None
        if line:
            self._sites.append(replace(Site(line), **facts))  # type: ignore[arg-type]
        return len(self._sites) - 1 if line else 0

    def _say_where(self, statement: Statement, **facts: object) -> None:
        if site := self._site(statement, **facts):
            self._lines.append(f"store i32 {site}, ptr %pf.thread")

    def _rewrite(self, statement: Statement) -> None:
        text = statement.text
        if statement.opcode == "label":
            self._label = statement.result
        elif statement.opcode == "alloca" and statement.result in self._moved:
            text = self._move(statement)
        elif statement.opcode == "alloca" and self.is_students and statement.result in self._function.variables:
            text += self._unset(statement)
        elif statement.opcode in _ACCESSES:
            text = self._access(statement)
        elif statement.callee:
            self._call(statement)
            return
        elif statement.closes_loop or statement.opcode in ("sdiv", "udiv", "srem", "urem"):
            self._say_where(statement)
        elif statement.opcode == "ret":
            self._return(statement)
        self._lines.append(text)

    def _origin(self, pointer: str) -> tuple[str, bool]:
        """The pointer that this one was worked out from, and whether it only picks members of what that points at."""
        is_member = True
        while (step := self._definitions.get(pointer)) and step.opcode == "getelementptr":
            pointer = value_of(step.operands[1])
            is_member &= step.operands[0][0] in "%{<" and step.operands[2:3] == ["i32 0"]
        if pointer.startswith("getelementptr") and (variable := GLOBAL.search(pointer)):
            return variable[0], False
        return pointer, is_member

    def _is_local(self, pointer: str) -> bool:
        return pointer in self._definitions and self._definitions[pointer].opcode == "alloca"

    def _fits(self, pointer: str, size: str) -> bool:
        """False for a number that is used as a wider one, as in `*(double *)&single`."""
        room = size_of(self._definitions[pointer].operands[0]) if self._is_local(pointer) else ""
        return not (room.isdigit() and size.isdigit() and int(size) > int(room))

    def _escaping_variables(self) -> set[str]:
        """Those that are indexed, or whose address may be kept or misused. Only they can be overrun."""
        escaping = set()
        for statement in self._function.statements:
            if statement.opcode != "getelementptr":
                followed = value_of(statement.operands[1]) if statement.opcode in ("load", "store") else ""
                for register in REGISTER.findall(statement.rest):
                    origin, is_member = self._origin(register)
                    is_in_place = (
                        register == followed
                        and is_member
                        and self._fits(register, size_of(leading_type(statement.operands[0])))
                    ) or self._is_copied_within(statement, register)
                    if origin in self._function.variables and not (is_in_place or self._is_lent(statement, register)):
                        escaping.add(origin)
        return set(filter(self._is_local, escaping))

    def _is_lent(self, call: Statement, pointer: str) -> bool:
        if not (call.callee and self._is_local(pointer)):
            return False
        kind, *count, _ = self._definitions[pointer].operands
        return not count and self._borrowing.only_borrows(call, pointer, kind)

    def _is_copied_within(self, call: Statement, pointer: str) -> bool:
        """Whether this is a copy or a memset of a fixed size, which the local variable at `pointer` has room for."""
        if not (
            call.callee.startswith("@llvm.mem") and pointer in self._function.variables and self._is_local(pointer)
        ):
            return False
        kind, size = (
            self._types.described(self._types.fields(self._function.variables[pointer])["type"]),
            value_of(call.operands[2]),
        )
        return bool(
            kind and size.isdigit() and int(size) <= kind.size and len(self._definitions[pointer].operands) == 2
        )

    def _filling(self, alloca: Statement) -> int:
        """An unset variable holds the same nonsense on every machine: no number, or no address."""
        return 0xFF if re.fullmatch(r"[][\d x]*(float|double)]*", alloca.operands[0]) else 0xAA

    def _unset(self, alloca: Statement) -> str:
        size, filling = size_of(alloca.operands[0]), self._filling(alloca)
        if size.isdigit() and "arg" in self._types.fields(self._function.variables[alloca.result]):
            return ""
        if size.isdigit():
            return (
                f"\nstore i{8 * int(size)} {int.from_bytes(bytes([filling]) * int(size))}, ptr {alloca.result}, align 1"
            )
        return f"\ncall void @llvm.memset.p0.i64(ptr {alloca.result}, i8 {filling}, i64 {size}, i1 false)"

    def _move(self, alloca: Statement) -> str:
        node = self._function.variables[alloca.result]
        fields, size = self._types.fields(node), size_of(alloca.operands[0])
        if len(alloca.operands) > 2:
            self._lines.append(f"{(total := self._fresh())} = mul {alloca.operands[1]}, {size}")
            size = total
        facts = {
            "name": fields.get("name"),
            "type": self._types.described(fields["type"]),
            "is_parameter": "arg" in fields,
        }
        site, align = self._site(replace(alloca, debug=node), **facts), alloca.operands[-1].removeprefix("align ")
        arguments = f"ptr %pf.thread, i64 {size}, i64 {align}, i32 {site}, i32 {self._filling(alloca)}"
        return f"{alloca.result} = call ptr @pf_local({arguments})"

    def _access(self, access: Statement) -> str:
        position, action = _ACCESSES[access.opcode]
        pointer = _AROUND_POINTER.sub("", access.operands[position])
        if not pointer.startswith(("%", "@", "getelementptr", "null", "inttoptr")):
            return access.text
        size = size_of(leading_type(access.operands[0 if position else 1]))
        before, _, after = (
            access.text.rpartition(f"ptr {pointer}") if position else access.text.partition(f"ptr {pointer}")
        )
        return f"{before}ptr {self._checked(access, pointer, size, action)}{after}"

    def _checked(self, statement: Statement, pointer: str, size: str, action: Action) -> str:
        """The pointer to use in its place. For a stray one, that leads to scratch memory."""
        origin, is_member = self._origin(pointer)
        is_member &= self._fits(pointer, size)
        is_variable = self._is_local(origin) or (origin[0] == "@" and origin not in self._symbols)
        if is_variable and (is_member or not (origin in self._moved or origin[0] == "@" or self.is_students)):
            return pointer
        if self.is_students and (source := self._definitions.get(origin)) and _INDEXES.fullmatch(source.callee):
            origin = f"{origin}.pf"
        span = f"getelementptr ([2 x i64], ptr {self._spans}, i64 {self._span_count})"
        self._span_count += 1
        site = (
            self._site(statement, name=self._names.pointer(origin.removesuffix(".pf")).text) if self.is_students else 0
        )
        check = (
            f"call ptr @pf_check(ptr {span}, ptr {pointer}, ptr {origin}, i64 {size}, i32 {action.value}, i32 {site})"
        )
        name = self._fresh()
        if not self.is_students:
            self._lines.append(f"{name} = {check}")
            return name
        # The site remembers the span that it is working in, so most accesses need no call.
        current = self._last_labels.get(self._label, self._label)
        self._lines += [
            f"{name}.at = ptrtoint ptr {pointer} to i64",
            f"{name}.start = load i64, ptr {span}",
            f"{name}.offset = sub i64 {name}.at, {name}.start",
            f"{name}.room = load i64, ptr getelementptr (i64, ptr {span}, i64 1)",
            f"{name}.fits = icmp ult i64 {name}.offset, {name}.room",
            f"br i1 {name}.fits, label {name}.go, label {name}.slow",
            f"{name[1:]}.go:",
            f"{name} = phi ptr [ {pointer}, {current} ], [ {name}.checked, {name}.slow ]",
        ]
        self._slow_ways += [f"{name[1:]}.slow:", f"{name}.checked = {check}", f"br label {name}.go"]
        self._last_labels[self._label] = f"{name}.go"
        return name

    def _call(self, call: Statement) -> None:
        text, callee = call.text, call.callee
        operands, ranged = (
            list(call.operands),
            _ANY_RANGE.fullmatch(callee[1:]) and callee not in self._module.functions,
        )
        if callee.startswith("@llvm.stack") and self._moved:
            saves = callee.startswith("@llvm.stacksave")
            text = (
                f"{call.result} = call ptr @pf_mark(ptr %pf.thread)"
                if saves
                else f"call void @pf_leave(ptr %pf.thread, {operands[0]})"
            )
        elif self.is_students and (ranged or not callee.startswith("@llvm.")):
            self._say_where(call, **self._facts(call))
        if ranged:
            self._check_ranges(call, operands)
            text = text.replace(", ".join(call.operands), ", ".join(operands), 1)
        is_indexing = self.is_students and _INDEXES.fullmatch(callee)
        if is_indexing and self._inline(call):
            return
        self._lines += ["store ptr null, ptr %pf.indexed"] * bool(is_indexing)
        if is_indexing and call.opcode == "invoke":
            self._lines.append(f"{call.result}.pf = inttoptr i64 0 to ptr")
        self._lines.append(text)
        if is_indexing and call.opcode == "call":
            self._lines.append(f"{call.result}.pf = load ptr, ptr %pf.indexed")

    def _inline(self, call: Statement) -> bool:
        callee = self._module.functions.get(call.callee)
        body = callee and inlining.body_at(call, callee)
        if not body or not body[-1].rest.startswith("ptr "):
            return False
        self._definitions |= {statement.result: statement for statement in body[:-1]}
        for statement in body[:-1]:
            self._rewrite(statement)
        element = value_of(body[-1].rest)
        self._lines += [
            f"{call.result} = getelementptr i8, ptr {element}, i64 0",
            f"{call.result}.pf = getelementptr i8, ptr {self._origin(element)[0]}, i64 0",
        ]
        return True

    def _check_ranges(self, call: Statement, operands: list[str]) -> None:
        """Changes the operands so that the call stays in bounds."""
        found = _ANY_RANGE.fullmatch(call.callee[1:])
        assert found and found.lastgroup
        count, unit, actions = list(_RANGES.values())[int(found.lastgroup.removeprefix("range"))]
        if len(operands) <= max(count, unit or 0) or not operands[count].startswith("i64"):
            return
        for position, action in actions.items():
            pointer, items = value_of(operands[position]), value_of(operands[count])
            if self.is_students and self._is_copied_within(call, pointer):
                continue
            if call.callee.startswith("@llvm.") and items.isdigit() and self._copies_a_value(pointer, int(items)):
                operands[position] = operands[position].removesuffix(pointer) + self._checked(
                    call, pointer, items, action
                )
                continue
            size = "1" if unit is None else value_of(operands[unit])
            checked = f"@pf_check_range(ptr {pointer}, i64 {items}, i64 {size}, i32 {action.value})"
            self._lines.append(f"{(name := self._fresh())} = call i64 {checked}")
            operands[count] = f"i64 {name}"

    def _copies_a_value(self, pointer: str, size: int) -> bool:
        """As an assignment of a struct does. A variable that is too small for it must still be noticed."""
        origin, is_member = self._origin(pointer)
        is_own = is_member and self.is_students and (origin in self._moved or self._types.globals.get(origin))
        return 0 < size <= SCRATCH_BYTES and not is_own

    def _facts(self, call: Statement) -> dict[str, object]:
        callee = self._names.callee(call)
        pointers = [value_of(operand) for operand in call.operands if operand.startswith("ptr ")]
        facts: dict[str, object] = {"callee": callee, "is_discarded": not self._function.uses[call.result]}
        if (callee and _NAMES_ITS_POINTERS.match(callee)) or call.callee.startswith("@_Zd"):
            facts["pointers"] = tuple(map(self._names.pointer, pointers))
        if _ALLOCATES.fullmatch(call.callee):
            stores = (other for other in self._function.statements if other.opcode == "store")
            keeper = next((store for store in stores if store.operands[0] == f"ptr {call.result}"), None)
            if keeper and (kept := self._names.pointer(value_of(keeper.operands[1]))).is_address:
                facts |= {"name": kept.text, "type": kept.target and kept.target.target}
        elif call.callee.startswith("@_ZNSt") and pointers:
            facts["name"], facts["type"] = self._names.container(pointers[0])
        return facts

    def _return(self, statement: Statement) -> None:
        if self._moved:
            self._lines.append("call void @pf_leave(ptr %pf.thread, ptr %pf.mark)")
        if self.is_students and any(
            other.callee or other.closes_loop or "div" in other.opcode or "rem" in other.opcode
            for other in self._function.statements
        ):
            # A library that called this function goes on at its own caller's line.
            self._lines.append("store i32 %pf.caller, ptr %pf.thread")
        elif not self.is_students and _INDEXES.fullmatch(self._function.name) and statement.rest.startswith("ptr "):
            # Tells the caller which array the element was meant to be in.
            self._lines.append(f"store ptr {self._origin(value_of(statement.rest))[0]}, ptr %pf.indexed")
