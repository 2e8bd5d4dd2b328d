"""Writes IR back as text."""

from checker.emulator.compiler.ir import BINARY, CASTS, Function, Global, Instruction, Module, Value

_ESCAPES = [chr(byte) if 32 <= byte < 127 and chr(byte) not in '"\\' else f"\\{byte:02X}" for byte in range(256)]


def print_value(value: Value) -> str:
    text, kind = value.text, value.type
    if text.startswith("%"):
        return text
    if text.startswith("@"):
        address = f"getelementptr (i8, ptr {text}, i64 {value.offset})" if value.offset else text
        return address if kind.name == "ptr" else f"ptrtoint (ptr {address} to {kind})"
    if text == "parts":
        inner = ", ".join(map(print_typed, value.parts))
        if kind.name == "struct":
            return f"<{{{inner}}}>" if kind.packed else f"{{{inner}}}"
        return f"[{inner}]" if kind.name == "array" else f"<{inner}>"
    if text == "data":
        return 'c"' + "".join(_ESCAPES[byte] for byte in value.data) + '"'
    if text == "expression":
        return " ".join(value.tokens)
    if kind.name == "ptr" and value.integer is not None:
        return f"inttoptr (i64 {text} to {kind})" if value.integer else "null"
    return text


def print_typed(value: Value) -> str:
    if value.attributes:
        return f"{value.type} {' '.join(value.attributes)} {print_value(value)}"
    return f"{value.type} {print_value(value)}"


def _operands(step: Instruction) -> str:
    typed = [print_typed(operand) for operand in step.operands]
    match step.opcode:
        case "load" | "getelementptr" | "alloca":
            return ", ".join([str(step.type), *typed])
        case _ if step.callee:
            return f"{step.type} {step.signature} {print_value(step.callee)}({', '.join(typed)})"
        case "br":
            return ", ".join([*typed, *(f"label {label}" for label in step.labels)])
        case "switch":
            default, *cases = (f"{value}, label {label}" for value, label in zip(typed, step.labels, strict=True))
            return f"{default} [{' '.join(cases)}]"
        case "phi":
            edges = zip(step.operands, step.labels, strict=True)
            return f"{step.type} " + ", ".join(f"[{print_value(value)}, {label}]" for value, label in edges)
        case "ret" if not typed:
            return "void"
        case opcode if opcode in BINARY or opcode in ("icmp", "fcmp"):
            return f"{step.detail} {typed[0]}, {print_value(step.operands[1])}"
        case opcode if opcode in CASTS:
            return f"{typed[0]} to {step.type}"
        case "atomicrmw":
            return f"{step.detail} {', '.join(typed)}"
    return ", ".join([*typed, *map(str, step.indices)])


def print_instruction(step: Instruction) -> str:
    """Without its metadata."""
    if step.tokens:
        text = " ".join(step.tokens)
    else:
        text = " ".join((step.opcode, *step.flags, _operands(step), step.suffix))
        if step.opcode == "invoke":
            text += f" to label {step.labels[0]} unwind label {step.labels[1]}"
    return f"{step.result} = {text}" if step.result else text


def print_header(function: Function) -> str:
    parameters = [print_typed(parameter) for parameter in function.parameters]
    if function.is_variadic:
        parameters.append("...")
    keyword, call = "define" if function.blocks else "declare", f"{function.identifier}({', '.join(parameters)})"
    return " ".join([keyword, *function.linkage, str(function.returns), call, *function.suffix])


def print_function(function: Function) -> str:
    lines = [f"{print_header(function)} {function.attachments} {{"]
    for label, block in function.blocks.items():
        if label:
            lines.append(f"{label[1:]}:")
        lines += [f"  {print_instruction(step)}{step.attachments}" for step in block]
    return "\n".join([*lines, "}"])


def _print_global(known: Global) -> str:
    value = print_typed(known.initial) if known.initial else str(known.type)
    section = [f'section "{known.section}"'] if known.section else []
    return ", ".join([f"{known.name} = {' '.join(known.linkage)} {value}", *section, *known.suffix])


def print_module(module: Module) -> str:
    """Without the debug records of variables."""
    lines = [f"target {name} = {value}" for name, value in module.target.items()]
    lines += module.others
    lines += [f"{name} = type {body}" for name, body in module.types.items()]
    lines += map(_print_global, module.globals.values())
    lines += [f"{name} = {body}" for name, body in module.aliases.items()]
    lines += map(print_header, module.declarations.values())
    lines += map(print_function, module.functions.values())
    lines += [f"attributes {group} = {body}" for group, body in module.attributes.items()]
    lines += [f"{name} = {body}" for name, body in module.metadata.items()]
    return "\n".join(lines) + "\n"
