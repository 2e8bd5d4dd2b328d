"""Reads typed values from a TOML file. A mistake is reported with its line and a suggestion."""

import difflib
import math
import re
import tomllib
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn

from checker.errors import UsageError

_HEADER = re.compile(r"\s*\[\[?\s*([\w-]+)[\w.\s-]*\]\]?\s*(#.*)?$")
# What a line that TOML refuses may hold, and the cure.
_SYNTAX_HINTS = {
    "[\u201c\u201d\u2018\u2019]": 'Use straight quotes ("), not curly ones.',
    r"=\s*(True|False|TRUE|FALSE|yes|no)\s*(#|$)": "Write true or false.",
    r"\\": "Write / in a path, and put a regular expression in single quotes.",
    r"^\s*[\w-]+\s*:": "Write `key = value`.",
    r"^\s*\[[\w-]+\]": "Each of several tables begins with double brackets, as in [[case]].",
    r"=\s*\[?\s*(?!true|false)[A-Za-z./]": "Put text in double quotes.",
}


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A sentence with a space before it, or nothing."""
    spellings = {name.casefold(): name for name in known}
    close = difflib.get_close_matches(word.casefold(), spellings, n=1)
    return f" Did you mean {spellings[close[0]]!r}?" if close else ""


@dataclass(frozen=True)
class Table:
    file: Path
    lines: list[str]
    start: int  # the index of its header among the lines
    values: dict[str, Any]
    defaults: "Table | None" = None  # where a key that it lacks is looked up

    def place(self, key: str = "") -> str:
        """The key's file and line, or else the header's."""
        if key not in self.values and self.defaults and key in self.defaults.values:
            return self.defaults.place(key)
        setting = re.compile(rf"""\s*\[*\s*["']?{re.escape(key)}["']?\s*[=.\]]""")
        found = (index for index in range(self.start, len(self.lines)) if setting.match(self.lines[index]))
        return f"{self.file}:{next(found, self.start) + 1 if key in self.values else self.start + 1}"

    def refuse(self, key: str, problem: str) -> NoReturn:
        raise UsageError(f"{self.place(key)}: {problem}")

    def allow_only(self, known: Collection[str]) -> None:
        for key in (key for key in self.values if key not in known):
            advice = did_you_mean(key, known) or f" The keys here are: {', '.join(known)}."
            self.refuse(key, f"there is no key {key!r}.{advice}")

    def get(self, key: str, default: Any = None) -> Any:
        return self.values.get(key, self.defaults.get(key, default) if self.defaults else default)

    def text(self, key: str, required: str = "") -> str:
        """`required` is an example of a value, if there must be one."""
        if not isinstance(value := self.get(key, ""), str):
            self.refuse(key, f"{key} takes one text in quotes, not {value!r}.")
        if required and not value.strip():
            self.refuse(key, f'{key} is missing. Add a line such as: {key} = "{required}"')
        return value.strip()

    def texts(self, key: str) -> tuple[str, ...]:
        """A list, or one text that stands for a list of one."""
        values = self.items(key)
        if not all(isinstance(value, str) and value.strip() for value in values):
            self.refuse(key, f'{key} takes a list of texts, as in {key} = ["one", "another"].')
        return values

    def items(self, key: str) -> tuple[Any, ...]:
        return tuple(value) if isinstance(value := self.get(key, []), list) else (value,)

    def number(self, key: str, default: float = 0) -> float:
        value = self.get(key, default)
        if type(value) not in (int, float) or not math.isfinite(value) or value < 0:
            self.refuse(key, f"{key} takes a number from 0 up, with no quotes, not {value!r}.")
        return float(value)

    def flag(self, key: str, default: bool = False) -> bool:
        if not isinstance(value := self.get(key, default), bool):
            self.refuse(key, f"{key} takes true or false, with no quotes, not {value!r}.")
        return value

    def table(self, key: str) -> "Table":
        if not isinstance(values := self.get(key, {}), dict):
            self.refuse(key, f"{key} takes a table, as in {key} = {{ name = 1 }}.")
        return Table(self.file, self.lines, int(self.place(key).rpartition(":")[2]) - 1, values)

    def tables(self, key: str, defaults: "Table | None" = None) -> list["Table"]:
        values = self.values.get(key, [])
        if not isinstance(values, list) or not all(isinstance(value, dict) for value in values):
            self.refuse(key, f"begin each {key} with double brackets: [[{key}]]")
        starts = [index for index, line in enumerate(self.lines) if (found := _HEADER.match(line)) and found[1] == key]
        starts += [self.start] * len(values)  # Tables that are written inline have no header.
        return [Table(self.file, self.lines, start, one, defaults) for start, one in zip(starts, values, strict=False)]


def read(file: Path) -> Table:
    try:
        text = file.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise UsageError(f"{file} is not UTF-8. Save it as that.") from None
    except OSError as error:
        raise UsageError(f"{file} cannot be read: {error.strerror}.") from None
    lines = text.split("\n")
    try:
        return Table(file, lines, 0, tomllib.loads(text))
    except tomllib.TOMLDecodeError as error:
        problem, _, where = str(error).rpartition(" (at ")
        number = int(found[1]) if (found := re.match(r"line (\d+)", where)) else len(text.rstrip().split("\n"))
        line = lines[number - 1]
        hint = next((hint for pattern, hint in _SYNTAX_HINTS.items() if re.search(pattern, line)), "")
        if "overwrite" in problem:
            hint = "This key is given twice. Is a [[case]] missing above it?"
        raise UsageError(f"{file}:{number}: {problem}, in `{line.strip()}`. {hint}".strip()) from None
