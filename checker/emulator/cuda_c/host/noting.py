"""Makes a host function report each of its pointer variables that takes or gives up a device address."""

from checker.emulator.cuda_c.host.rewriting import FunctionRewriter
from checker.emulator.cuda_c.host.text import Statement, value_of
from checker.emulator.runtime.abi import FIRST_ADDRESS, WINDOW_BYTES, WINDOW_COUNT

# Most pointers never hold a device address, and those cost no call. `%was` is what was last reported for the variable.
DEFINITIONS = f"""
@pf.pointed = private constant [8 x i8] c"pointed\\00"
define internal void @pf.point(ptr %thread, i32 %site, ptr %was, ptr %pointer) {{
  %words = alloca i64
  %address = ptrtoint ptr %pointer to i64
  %distance = sub i64 %address, {FIRST_ADDRESS}
  %is.devices = icmp ult i64 %distance, {WINDOW_BYTES * WINDOW_COUNT}
  %was.devices = load i1, ptr %was
  %is.news = or i1 %is.devices, %was.devices
  br i1 %is.news, label %report, label %done
report:
  store i1 %is.devices, ptr %was
  store i64 %address, ptr %words
  %before = load i32, ptr %thread
  store i32 %site, ptr %thread
  call i32 @pf_api(ptr @pf.pointed, ptr %words)
  store i32 %before, ptr %thread
  br label %done
done:
  ret void
}}
"""


class TracingRewriter(FunctionRewriter):
    def text(self) -> str:
        self._followed: dict[str, str] = {}  # the name of the variable in each slot
        function = self._types.fields(self._function.debug).get("name")
        for slot, record in self._function.variables.items() if self.is_students else ():
            name = self._types.fields(record).get("name")
            if name and self._is_local(slot) and self._definitions[slot].operands[0] == "ptr" and '"' not in slot:
                self._followed[slot] = name if function == "main" else f"{name} in {function}()"
        return super().text()

    def _rewrite(self, statement: Statement) -> None:
        if statement.opcode == "ret" and self._function.name != "@main":
            for slot in self._followed:
                self._report(statement, slot, "null")
        super()._rewrite(statement)
        if statement.opcode == "label" and len(self._lines) == 1:
            for slot in self._followed:
                self._lines += [f"{_flag(slot)} = alloca i1", f"store i1 false, ptr {_flag(slot)}"]
        elif statement.opcode == "store" and statement.operands[0].startswith("ptr "):
            if (slot := value_of(statement.operands[1])) in self._followed:
                self._report(statement, slot, statement.operands[0].removeprefix("ptr "))
        elif statement.opcode == "call":
            # A callee that is given a variable's address may set it, as cudaMalloc does.
            for slot in self._followed.keys() & map(value_of, statement.operands):
                self._lines.append(f"{(pointer := self._fresh())} = load ptr, ptr {slot}")
                self._report(statement, slot, pointer)

    def _report(self, statement: Statement, slot: str, pointer: str) -> None:
        # A parameter is stored on no line.
        placed = statement if statement.debug else Statement("", debug=self._function.variables[slot])
        if site := self._site(placed, name=self._followed[slot]):
            self._lines.append(f"call void @pf.point(ptr %pf.thread, i32 {site}, ptr {_flag(slot)}, ptr {pointer})")


def _flag(slot: str) -> str:
    return f"%was.{slot[1:]}.pf"
