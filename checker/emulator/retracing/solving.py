"""Works backwards from the address that a thread reached, to a value that it got from other threads."""

from checker.emulator.retracing.terms import Term

_LARGEST = 2**31  # Beyond it, a sum may have wrapped round.


def solve(term: Term, number: int, is_turn_known: bool) -> None:
    """Gives the term this value, and likewise its one unknown part for as long as that follows exactly."""
    if term.number is not None or term.text == "?" or not (term.is_pointer or abs(number) < _LARGEST):
        return
    term.number = number
    if term.kind == "variable":
        solve(term.parts[0], number, is_turn_known)
    elif term.kind in ("offset", "operator"):
        for position, known in enumerate(reversed(term.parts)):
            if isinstance(known.number, int) and (is_turn_known or not known.varies):
                if (operand := _operand(term, position, number, known.number)) is not None:
                    solve(term.parts[position], operand, is_turn_known)
                return


def _operand(term: Term, position: int, result: int, other: int) -> int | None:
    match term.text or term.kind, position:
        case "offset", 0:
            return result - other * term.scale
        case "offset", 1:
            return _exact_quotient(result - other, term.scale)
        case "+", _:
            return result - other
        case "-", _:
            return other - result if position else result + other
        case "*", _:
            return _exact_quotient(result, other)
    return None


def _exact_quotient(dividend: int, divisor: int) -> int | None:
    return dividend // divisor if divisor and not dividend % divisor else None
