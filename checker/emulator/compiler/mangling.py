"""Gives a C++ symbol the name that it has in the source."""

import re

_PREFIX = re.compile(r"_Z(?P<special>T[VIS])?Z?(?P<nested>N[rVK]*[RO]?)?L?(?P<std>St)?")
_PART = re.compile(r"L?(\d+)|(C[123])|(D[012])")
_SPECIAL = {"TV": "vtable for ", "TI": "typeinfo for ", "TS": "typeinfo name for "}


def source_name(symbol: str) -> str:
    """`heat::solve` of `_ZN4heat5solveEPf`, without parameters or template arguments. Other text stays as it is."""
    if not (prefix := _PREFIX.match(symbol)):
        return symbol
    parts, position = ["std"] if prefix["std"] else [], prefix.end()
    while part := _PART.match(symbol, position):
        position = part.end() + int(part[1] or 0)
        if part[1]:
            parts.append(symbol[part.end() : position])
        elif parts:
            parts.append(parts[-1] if part[2] else f"~{parts[-1]}")
        if not prefix["nested"]:
            break
    else:
        if symbol[position : position + 1].islower():
            parts.append("operator")
    name = "::".join(part for part in parts if part not in ("__1", "_GLOBAL__N_1"))
    return _SPECIAL.get(prefix["special"], "") + name
