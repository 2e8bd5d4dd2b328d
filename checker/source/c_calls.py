"""Which parameter of a C function is given each variable of its caller's."""

import re
from collections.abc import Iterator

_COMMENT = re.compile(r"//[^\n]*|/\*.*?\*/", re.DOTALL)
_LIST = r"\(((?:[^()]|\([^()]*\))*)\)"
_DECLARED = re.compile(r"[\s*&](\w+)\s*(?:\[[^\]]*\]\s*)*(?:=.*)?$", re.DOTALL)


def parameter_names(function: str, definition: str, call: str) -> dict[str, str]:
    """By variable, what the function calls it: `&d` given to `float **p` is `*p`. Kernels and constructors too."""
    defined = list(_lists(rf"\b{function}\s*{_LIST}\s*[{{:]", _COMMENT.sub(" ", definition)))
    names: dict[str, str] = {}
    for arguments in _lists(rf"\b{function}\b(?: \w+|<<<.*?>>>)?{_LIST}", call):
        parameters = next((one for one in defined if len(one) == len(arguments)), [])
        for argument, parameter in zip(arguments, parameters, strict=False):
            if (variable := re.fullmatch(r"(&?)([A-Za-z_]\w*)", argument)) and (
                declared := _DECLARED.search(parameter)
            ):
                names.setdefault(variable[2], f"*{declared[1]}" if variable[1] else declared[1])
    return names


def _lists(pattern: str, code: str) -> Iterator[list[str]]:
    for listed in re.findall(pattern, code):
        yield [item.strip() for item in re.sub(r"\([^()]*\)", "()", listed).split(",")]
