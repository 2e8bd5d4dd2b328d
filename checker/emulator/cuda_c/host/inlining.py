"""Copies a library's accessor, such as a vector's `operator[]`, to the place of its call.

Left in the library, its check would remember one span for all of a program's vectors, and miss each time.
"""

from checker.emulator.cuda_c.host.text import REGISTER, Function, Statement, parse_statement, value_of

_PLAIN = {"label", "alloca", "store", "load", "getelementptr", "ptrtoint", "sub", "sdiv", "ret"}


def body_at(call: Statement, callee: Function) -> list[Statement] | None:
    """The statements that do the call's work, up to its `ret`. None unless it only reads, in a straight line."""
    opcodes = [statement.opcode for statement in callee.statements]
    if call.opcode != "call" or not call.result or not _PLAIN.issuperset(opcodes) or opcodes.count("label") > 1:
        return None
    values = dict(zip(callee.parameters, map(value_of, call.operands), strict=False))
    slots: dict[str, str] = {}  # what each of its own variables holds
    body: list[Statement] = []

    def renamed(text: str) -> str:
        return REGISTER.sub(lambda found: values.get(found[0], found[0]), text)

    for statement in callee.statements[1:]:
        slot = value_of(statement.operands[1]) if statement.opcode in ("load", "store") else ""
        if statement.opcode == "alloca":
            slots[statement.result] = "undef"
        elif statement.opcode == "store" and slot in slots:
            slots[slot] = renamed(value_of(statement.operands[0]))
        elif slot in slots:
            values[statement.result] = slots[slot]
        elif statement.opcode == "store" or slots.keys() & REGISTER.findall(statement.rest):
            return None
        else:
            if statement.result:
                values[statement.result] = f"%pf{len(body)}.{call.result[1:]}"
            body.append(parse_statement(renamed(statement.text)))
    return body
