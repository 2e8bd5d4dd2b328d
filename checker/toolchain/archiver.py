"""The stand-in for `ar`."""

import shlex
from collections.abc import Sequence
from pathlib import Path

from checker.emulator.cuda_c import objects
from checker.emulator.cuda_c.objects import Archive, Object
from checker.errors import Unsupported, UsageError
from checker.toolchain import outputs

_OPERATIONS = "rqdtx"
# They are about the index, the members' dates or ar's own messages.
_HARMLESS = "csSuvDUoT"


def run(words: Sequence[str]) -> int:
    if list(words[:1]) in (["--version"], ["-V"]):
        print("ar (cuda-pitfalls)")
        return 0
    count = next((position for position, word in enumerate(words) if position and not word.startswith("-")), None)
    if count is None:
        raise UsageError("It needs an operation and a library, as in `ar rcs libname.a file.o`.")
    if long_option := next((word for word in words[:count] if word.startswith("--")), None):
        raise Unsupported(f"the option `{long_option}`")
    letters, library = "".join(words[:count]).replace("-", ""), Path(words[count])
    files = [Path(name) for word in words[count + 1 :] for name in _expanded(word)]
    if unknown := [letter for letter in letters if letter not in _OPERATIONS + _HARMLESS]:
        raise Unsupported(f"the option `{unknown[0]}`")
    operation = "".join(letter for letter in letters if letter in _OPERATIONS)
    if len(operation) != 1 and (operation or "s" not in letters):
        raise UsageError(f"`{letters}` must hold one of the operations {', '.join(_OPERATIONS)}.")
    members = [] if operation in ("r", "q") and not library.exists() else _existing(library)
    names = {file.name for file in files}
    if operation in ("t", "x"):
        for name, member in (entry for entry in members if entry[0] in names or not names):
            if operation == "t":
                print(name)
            else:
                outputs.write(Path(name), member)
    elif operation:
        kept = members if operation == "q" else [entry for entry in members if entry[0] not in names]
        added = [] if operation == "d" else [entry for file in files for entry in _members(file)]
        outputs.write(library, Archive((*kept, *added)))
    return 0


def _expanded(word: str) -> list[str]:
    return shlex.split(Path(word[1:]).read_text("utf-8")) if word.startswith("@") else [word]


def _existing(library: Path) -> list[tuple[str, Object]]:
    try:
        return _members(library)
    except UsageError as error:
        advice = f" Delete {library} first." if library.suffix in (".a", ".lib") else ""
        raise UsageError(f"{error}{advice}") from None


def _members(file: Path) -> list[tuple[str, Object]]:
    file.stat()  # for the error, if it is missing
    built = objects.read(file)
    if isinstance(built, Object):
        return [(file.name, built)]
    if isinstance(built, Archive):
        return list(built.members)
    raise UsageError(f"{file} is a whole program, not an object or a library.")
