"""A cell as plain Python, and the names that it defines and needs."""

import pytest

from checker.source.cell_analysis import analyse

KERNEL = 'source = """\nint r = i\n  % n;\n"""\n'


@pytest.mark.parametrize(
    ("typed", "python"),
    [
        (KERNEL + "%time a = 1", KERNEL + "a = 1"),
        ("\n \n!ls \\\n -l\na = 1\n", "\n\npass\n\na = 1\n"),
        ("if a:\n    files = !ls\nb = %time f()", "if a:\n    pass\nb = f()"),
        ("!echo don't\npip install a\nf?\na = 1", "pass\npass\npass\na = 1"),
        ("  a = 1\n  b = 2", "a = 1\nb = 2"),
        (">>> a = 1\n>>> b = 2", "a = 1\nb = 2"),
        ("%%time\n%run ./helpers.py", "\nfrom helpers import *"),
        ("%ls\r\na = 1\r\n", "pass\na = 1\r\n"),
    ],
)
def test_magics_go_and_lines_keep_their_numbers(typed, python):
    assert (analyse(typed).text.replace("\r", ""), analyse(typed).is_valid) == (python.replace("\r", ""), True)


@pytest.mark.parametrize(
    ("typed", "defines"),
    [
        ("a, b = (1", {"a", "b"}),
        ("if a == 1\nfor b in c:\n!ls\ndef f(:", {"f"}),
        ("def f():\n    return g()\nreturn 1", {"f"}),
        ("a = '\0", {"a"}),
        ("a b = %time 1\n  c = (", set()),
    ],
)
def test_a_cell_that_does_not_compile_defines_what_it_seems_meant_to(typed, defines):
    assert (analyse(typed).is_valid, analyse(typed).defines) == (False, defines)


def test_a_cells_inputs_are_what_it_reads_before_it_assigns():
    code = analyse("def f():\n    return a + b\nb = 1\nc = c + 1\nfor d in e:\n    d.free()\nd = b")
    assert (code.inputs, code.defines) == ({"a", "c", "e"}, {"b", "c", "d", "f"})
