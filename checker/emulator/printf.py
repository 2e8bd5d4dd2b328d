"""Formats a kernel's printf call."""

import math
import re
import struct
from typing import NamedTuple

from checker.emulator.compiler.native import runtime

_CONVERSION = rb"%([-+ #0]*)(\*|\d*)(?:\.(\*|\d*))?(hh|h|ll|l|z)?([diouxXcspfFeEgGaA%])"
_LONGEST = 1 << 16
_MOST_ARGUMENTS = 32


class Formatted(NamedTuple):
    text: bytes
    arguments: int  # how many it used
    first_garbled: int  # the first of them that an H100 gets wrong, counting from 1; or 0


def _integer(number: int, kind: bytes, flags: bytes, digits: int, columns: int) -> bytes:
    """All but the padding with spaces. Python's own `%` differs from C's on zeros, prefixes and precision."""
    body = (b"%" + kind) % abs(number) if number or digits else b""
    prefix = b""
    if kind in b"di":
        prefix = b"-" if number < 0 else b"+" if b"+" in flags else b" " if b" " in flags else b""
    elif b"#" in flags and kind in b"xX" and number:
        prefix = b"0" + kind
    elif b"#" in flags and kind == b"o" and not body.startswith(b"0"):
        body = b"0" + body
    fills_field = digits < 0 and b"0" in flags and b"-" not in flags
    return prefix + body.rjust(columns - len(prefix) if fills_field else digits, b"0")


def _hexadecimal(value: float, digits: int) -> str:
    parts = re.fullmatch(r"(-?0x)(\w)\.(\w+)(p.*)", value.hex())
    if not parts:
        return value.hex()
    start, whole, fraction, power = parts.groups()
    digits = len(fraction.rstrip("0")) if digits < 0 else digits
    kept = round(int(whole + fraction, 16) / 16 ** len(fraction[digits:]))
    rounded = f"{kept:0{1 + len(fraction[:digits])}x}".ljust(1 + digits, "0")
    return f"{start}{rounded[0]}{'.' if digits else ''}{rounded[1:]}{power}"


def format_call(site: int, template: int, arguments: int, long_bytes: int) -> Formatted:
    """What it reads is checked as an access at `site`."""
    offset = count = 0
    garbled = [_MOST_ARGUMENTS + 1]

    def string(address: int) -> bytes:
        return runtime().peek_string(address, site)

    def take(size: int, signed: bool = False, keep: int = 8) -> int:
        nonlocal offset, count
        offset, count = -(-offset // size) * size + size, count + 1
        bits = runtime().peek_argument(arguments, site, offset - size, size) % 2**64 if arguments else 0
        return int.from_bytes(bits.to_bytes(8, "little")[: min(size, keep)], "little", signed=signed)

    def take_double() -> float:
        return float(struct.unpack("<d", take(8).to_bytes(8, "little"))[0])

    def convert(match: re.Match[bytes]) -> bytes:
        flags, width, precision, length, kind = match.groups()
        if kind == b"%":
            return b"%"
        if precision == b"*" or length in (b"z", b"hh"):
            garbled.append(count + 2)
        columns = take(4, signed=True) if width == b"*" else int(width or 0)
        padding = (b"-" if columns < 0 else b"") + (b"%d" % min(abs(columns), _LONGEST) if columns else b"")
        field = b"%" + flags + padding
        digits = take(4, signed=True) if precision == b"*" else -1 if precision is None else int(precision or 0)
        exact = field + (b".%d" % min(digits, _LONGEST) if digits >= 0 else b"")
        if kind in b"aA":
            text = _hexadecimal(take_double(), min(digits, _LONGEST))
            return (field + b"s") % (text.upper() if kind == b"A" else text).encode()
        if kind in b"fFeEgG":
            value = take_double()
            # Unlike Python, C pads an infinity with spaces.
            form: bytes = exact if math.isfinite(value) else b"%" + flags.replace(b"0", b"") + padding
            return bytes((form + kind) % value)
        if kind == b"s":
            return (exact + b"s") % (string(address) if (address := take(8)) else b"(null)")
        if kind == b"p":
            return (field + b"s") % (b"%#x" % address if (address := take(8)) else b"(nil)")
        if kind == b"c":
            return (field + b"c") % take(4, keep=1)
        size = {b"l": long_bytes, b"ll": 8, b"z": 8}.get(length, 4)
        number = take(size, kind in b"di", {b"h": 2, b"hh": 1}.get(length, 8))
        return (field + b"s") % _integer(number, kind, flags, min(digits, _LONGEST), min(columns, _LONGEST))

    text = re.sub(_CONVERSION, convert, string(template))
    return Formatted(text, count, min(garbled) if min(garbled) <= count else 0)
