"""Writes the table with which include/libraries/curand jumps ahead in a XORWOW sequence.

A step is a linear map of 160 bits, so n steps are the polynomial x^n modulo the map's characteristic polynomial.
"""

from checker.emulator.compiler.clang import INCLUDE

BITS, WORD = 160, 2**32 - 1
# An offset counts steps, and a sequence is 2^67 of them. Each is a number of 64 bits.
POWERS = 67 + 64


def lowest_bits(count: int) -> list[int]:
    state, bits = [1, 2, 3, 4, 5], []
    for _ in range(count):
        mixed, last = state[0] ^ state[0] >> 2, state[4]
        state = [*state[1:], (last ^ last << 4 ^ mixed ^ mixed << 1) & WORD]
        bits.append(state[4] & 1)
    return bits


def characteristic_polynomial() -> int:
    """By Berlekamp and Massey's method, which finds the shortest recurrence of a sequence of bits."""
    current, previous, length, gap, seen = 1, 1, 0, 1, 0
    for position, bit in enumerate(lowest_bits(2 * BITS)):
        seen = seen << 1 | bit
        if (current & seen).bit_count() % 2:
            corrected = current ^ previous << gap
            if 2 * length <= position:
                previous, length, gap = current, position + 1 - length, 0
            current = corrected
        gap += 1
    assert length == BITS
    return int(f"{current:0{BITS + 1}b}"[::-1], 2)


def square(polynomial: int, modulus: int) -> int:
    result = int("0".join(f"{polynomial:b}"), 2)
    while result.bit_length() > BITS:
        result ^= modulus << result.bit_length() - BITS - 1
    return result


def main() -> None:
    modulus, polynomial, rows = characteristic_polynomial(), 0b10, []
    for _ in range(POWERS):
        rows.append("{" + ", ".join(f"{polynomial >> shift & WORD:#010x}" for shift in range(0, BITS, 32)) + "},")
        polynomial = square(polynomial, modulus)
    head = "// Written by tools/write_xorwow_jumps.py. Row i is the polynomial of 2^i steps, lowest term first.\n"
    (INCLUDE / "libraries" / "curand" / "curand_xorwow_jumps.h").write_text(head + "\n".join(rows) + "\n")


if __name__ == "__main__":
    main()
