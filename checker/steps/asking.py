"""The words after `%%observe` and `%%cuda` that ask for steps."""

from collections.abc import Sequence

from checker.emulator.recording.records import Request
from checker.errors import UsageError

WORDS = ("steps", "block=N", "launch=N")
_LARGEST = 2**32 - 1


def read(words: Sequence[str]) -> tuple[Request | None, list[str]]:
    """The request, if any, and the other words."""
    numbers, others = {}, []
    for word in words:
        name, _, value = word.partition("=")
        if name not in ("block", "launch"):
            others.append(word)
        elif value.isascii() and value.isdecimal() and (name == "launch") <= int(value[:11]) <= _LARGEST:
            numbers[name] = int(value)
        else:
            raise UsageError(f"Write `{name}=` and then a whole number from {int(name == 'launch')} up, not `{word}`.")
    is_wanted = numbers or "steps" in others
    request = Request(numbers.get("launch"), numbers.get("block")) if is_wanted else None
    return request, [word for word in others if word != "steps"]
