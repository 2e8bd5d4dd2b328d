"""Builds the text of one rewritten function, of the host's or of the device's."""

import itertools
from collections.abc import Callable

from checker.emulator.compiler.ir import Function, Instruction, Type

RARELY = ', !prof !{!"branch_weights", i32 1, i32 2000}'  # after a branch: how often it takes its first way


class Pass:
    """Adds code around each instruction while a function is rewritten, as tracing does."""

    def before(self, step: Instruction) -> None:
        pass

    def after(self, step: Instruction) -> None:
        pass


class Builder:
    def __init__(self, function: Function, declarations: dict[str, str]) -> None:
        """Adds to `declarations`, which a module's functions share."""
        self.function, self._declarations = function, declarations
        self.passes: list[Pass] = []
        self.entry: list[str] = []
        self.body: list[str] = []
        self.block = ""  # the label of the original block that is being rewritten
        self.last_label = ""
        self._numbers = itertools.count()

    def visit(self, step: Instruction, rewrite: Callable[[Instruction], None]) -> None:
        for outer in self.passes:
            outer.before(step)
        rewrite(step)
        for inner in reversed(self.passes):
            inner.after(step)

    def fresh(self) -> str:
        return f"%pf.{next(self._numbers)}"

    def emit(self, text: str) -> None:
        self.body.append(text)

    def let(self, expression: str) -> str:
        self.emit(f"{(name := self.fresh())} = {expression}")
        return name

    def label(self, name: str) -> None:
        self.last_label = name
        self.emit(f"{name[1:]}:")

    def temporary(self, kind: Type | str) -> str:
        self.entry.append(f"{(name := self.fresh())} = alloca {kind}, align 8")
        return name

    def call_text(self, returns: Type | str, name: str, *arguments: str) -> str:
        """Declares a function outside the module, and spells a call of it. Each argument is a type and a value."""
        if name not in self._declarations:
            types = ", ".join(argument.split()[0] for argument in arguments)
            self._declarations[name] = f"declare {returns} @{name}({types})"
        return f"call {returns} @{name}({', '.join(arguments)})"

    def external(self, returns: Type | str, name: str, *arguments: str) -> str:
        call = self.call_text(returns, name, *arguments)
        if str(returns) == "void":
            self.emit(call)
            return ""
        return self.let(call)

    def begin_if(self, condition: str, is_rare: bool = True) -> str:
        then, after = self.fresh(), self.fresh()
        self.emit(f"br i1 {condition}, label {then}, label {after}{RARELY if is_rare else ''}")
        self.label(then)
        return after

    def end_if(self, after: str) -> None:
        self.emit(f"br label {after}")
        self.label(after)
