"""Integer formats, against this machine's C library."""

import ctypes
import random
import sys

import pytest


@pytest.mark.skipif(sys.platform != "linux", reason="calls a variadic C function")
def test_integers_print_as_in_c(run_kernel):
    rng, text, cases = random.Random(5), ctypes.create_string_buffer(64), {}
    for _ in range(200):
        kind = rng.choice("diuxXo")
        flags = "".join(rng.sample("-0+ " if kind in "di" else "-0" if kind == "u" else "-0#", rng.randint(0, 2)))
        form = f"%{flags}{rng.choice(['', 1, 7, 14])}{rng.choice(['', '', '.0', '.5'])}{kind}|"
        number = rng.choice([0, 1, -1, 255, rng.randint(-(2**31) + 1, 2**31 - 1)])
        ctypes.CDLL(None).snprintf(text, 64, form.encode(), number)
        cases[f'printf("{form}\\n", {number});'] = text.value.decode()
    assert run_kernel(" ".join(cases), block=1).stdout.split("\n")[:-2] == list(cases.values())


def test_what_the_h100_garbles_gets_a_warning(run_kernel, found):
    run = run_kernel(
        'printf("%d %zu", 1, sizeof n);\nprintf("%zu %d", sizeof n, 1);\nprintf("%d %.*f", 0, 1, 1.0);', block=2
    )
    assert found(run) == [("compile-warning", 4), ("compile-warning", 5)]
