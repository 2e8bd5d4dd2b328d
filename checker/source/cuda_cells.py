"""A notebook cell that begins with `%%cuda`: its options, and its CUDA C with the place of each line."""

import re
import shlex
from dataclasses import dataclass

from checker.errors import Unsupported, UsageError
from checker.source import compiler_options
from checker.source.texts import Cell, Location

_HEADER = re.compile(r"\s*%%cuda\b(?P<options>.*)")
_NAME = re.compile(r"\s(?:-n|--name)[ =]+[\"']?(\w+)")
_COMMENT_OR_STRING = re.compile(r"""//[^\n]*|/\*.*?\*/|"(?:\\.|[^"\\\n])*\"""", re.DOTALL)
_LONG_NAMES = {"-c": "--compiler-args", "-n": "--name", "-p": "--profile"}
_WITH_VALUE = ("--compiler-args", "--name", "--args", "--input")


@dataclass(frozen=True, repr=False)
class CudaCell:
    cell: Cell
    name: str | None = None
    options: tuple[str, ...] = ()  # nvcc's
    arguments: tuple[str, ...] = ()
    stdin: str = ""
    words: tuple[str, ...] = ()  # which choose pictures, as after `%%observe`

    def __repr__(self) -> str:
        return f"<the CUDA C in {self.cell.label}>"

    @property
    def cells(self) -> tuple[Cell, ...]:
        return (self.cell,)

    @property
    def code(self) -> str:
        """With the magic's line left blank, so that lines keep their numbers."""
        return re.sub(r"%%cuda.*", "", self.cell.text, count=1)

    @property
    def lines(self) -> tuple[Location, ...]:
        numbered = enumerate(self.code.split("\n"), 1)
        return tuple(Location(self.cell.file, self.cell.label, number, text.strip()) for number, text in numbered)

    @property
    def has_main(self) -> bool:
        return bool(re.search(r"\bmain\s*\(", _COMMENT_OR_STRING.sub("", self.code)))


def is_cuda(text: str) -> bool:
    return bool(_HEADER.match(text))


def defined_name(text: str) -> str | None:
    """The name that such a cell is meant to have, even if its other options are wrong."""
    header = _HEADER.match(text)
    name = _NAME.search(header["options"]) if header else None
    return name[1] if name else None


def read(cell: Cell) -> CudaCell:
    if not (header := _HEADER.match(cell.text)):
        raise UsageError("A cell of CUDA C must begin with the line `%%cuda`.")
    values, words, direct = {}, [], []
    try:
        remaining = iter(shlex.split(header["options"]))
        for word in remaining:
            typed, equals, value = word.partition("=")
            option = _LONG_NAMES.get(typed, typed)
            if option in _WITH_VALUE:
                values[option] = value if equals else next(remaining)
            elif word == "-t":  # Other `%%cuda` magics time a cell with it, so nvcc's meaning would only confuse.
                raise Unsupported(word)
            elif option.startswith("-") and option != "--profile":
                direct += compiler_options.take(word, remaining)
            else:
                words.append("profile" if option == "--profile" else word)
        options, arguments = (tuple(shlex.split(values.get(key, ""))) for key in ("--compiler-args", "--args"))
    except StopIteration:
        raise UsageError(f"After {typed}, %%cuda needs a value.") from None
    except Unsupported:
        known = f"{', '.join(_WITH_VALUE)} and --profile, and takes nvcc's, such as -O3"
        raise UsageError(f"%%cuda has no option {typed}. It has {known}.") from None
    except ValueError:
        raise UsageError("A quote on the `%%cuda` line is never closed.") from None
    if not values.get("--name", "_").isidentifier():
        raise UsageError(
            f"--name gives the cell a Python name, and {values['--name']!r} is not one. To save a file, such as a "
            "header, begin the cell with `%%writefile` instead."
        )
    stdin = values["--input"].replace("\\n", "\n") + "\n" if "--input" in values else ""
    return CudaCell(cell, values.get("--name"), (*direct, *options), arguments, stdin, tuple(words))
