"""A finding points at the line that the student typed, however the source was put together or saved."""

import gc
from pathlib import Path

import pytest

from checker.emulator import device
from checker.source import calls
from checker.worker.jobs import RunScript

LAUNCH = '\nSourceModule(source).get_function("k")(cuda.InOut(np.zeros(4, np.int32)), block=(1, 1, 1))\n'
# The faulty line is the one that holds `+ 100`.
SOURCES = {
    "continued": 'source = """\\\n__global__ void k(int *a) {\n    a[0 + 100] = 1;\n}"""',
    "escapes": 'source = """\n__global__ void k(int *a) {\n'
    '    if (*a) printf("a\\\\nb\\\\n");\n    a[0 + 100] = 1;\n}"""',
    "adjacent": 'source = (\n"__global__ void k(int *a) {\\n"\n"a[0] = 1;\\n"\n"a[0 + 100] = 1;\\n"\n"}")',
    "joined": 'source = "\\n".join([\n"__global__ void k(int *a) {",\n"a[0] = 1;",\n"a[0 + 100] = 1;",\n"}"])',
    "added to": 'source = "__global__ void k(int *a) {\\n"\nsource += "a[0] = 1;\\n"\n'
    'source += "a[0 + 100] = 1;\\n"\nsource += "}"',
    "f-string": 'N = 3\nsource = f"""\n__global__ void k(int *a) {{\n    a[{N}] = 1;\n    a[{N} + 100] = {N};\n}}"""',
    "long expressions": 'the_number_of_columns = 3\nsource = f"""\n__global__ void k(int *a) {{\n'
    '    a[{the_number_of_columns}] = 1;\n    a[{the_number_of_columns} + 100] = 1;\n}}"""',
    "format": 'source = """\n__global__ void k(int *a) {{\n    a[{size_of_the_tile}] = 1;\n'
    '    a[{size_of_the_tile} + 100] = {value};\n}}""".format(size_of_the_tile=1, value=2)',
    "percent": 'source = """\n__global__ void k(int *a) {\n    a[%(MATRIX_SIZE)s] = 1;\n'
    '    a[%(MATRIX_SIZE)s + 100] = %(MATRIX_SIZE)s;\n}""" % {"MATRIX_SIZE": 1}',
    "template": 'import string\nsource = string.Template("""\n__global__ void k(int *a) {\n    a[${tile_width}] = 1;\n'
    '    a[$tile_width + 100] = $tile_width;\n}""").substitute(tile_width=1)',
    "lines put in": 'body = """\n    a[0] = 1;\n    a[1] = 2;\n"""\nsource = f"""\n__global__ void k(int *a) {{\n'
    '{body}\n    a[0 + 100] = 1;\n}}"""',
    "fault put in": 'body = "a[0 + 100] = 1;"\nsource = """\n__global__ void k(int *a) {\n    a[0] = 1;\n'
    '    BODY\n}""".replace("BODY", body)',
    "prefixed": 'source = "#define N %d\\n" % 3 + """\n__global__ void k(int *a) {\n    a[N + 100] = 1;\n}"""',
    "dedented": 'import textwrap\nsource = textwrap.dedent("""\n    __global__ void k(int *a) {\n'
    '        a[0 + 100] = 1;\n    }""")',
    "macro": 'source = r"""\n#define PUT(i) \\\n    a[i] = 1\n__global__ void k(int *a) {\n    PUT(0 + 100);\n}"""',
}


@pytest.mark.parametrize("form", SOURCES)
def test_a_built_source(run_program, found, form):
    text = "\n" + SOURCES[form] + LAUNCH
    line = text[: text.index("+ 100")].count("\n") + 1
    assert found(run_program(text)) == [("out-of-bounds", line)]


@pytest.mark.parametrize(
    "source", ['open(folder / "k.cu").read()', """'#include "%s"' % (folder / "k.cu").as_posix()"""]
)
def test_a_kernel_in_a_file_of_its_own(run_program, tmp_path, source):
    (tmp_path / "k.cu").write_text("// déjà vu\n__global__ void k(int *a) {\n    a[100] = 1;\n}\n", encoding="utf-8")
    (finding,) = run_program(
        f"import pathlib; folder = pathlib.Path(__file__).parent; source = {source}{LAUNCH}"
    ).findings
    assert (str(finding.where), finding.where.text) == ("k.cu line 3", "a[100] = 1;")


PROGRAM = Path(__file__).parents[1] / "corpus" / "programs" / "no_guard_neighbour_bug.py"


@pytest.mark.parametrize(
    ("name", "encoding", "newline", "comment"),
    [
        ("crlf.py", "utf-8", "\r\n", ""),
        ("old_mac.py", "utf-8", "\r", ""),
        ("bom.py", "utf-8-sig", "\r\n", ""),
        ("accents.py", "utf-8", "\n", " /* déjà vu, 日本語, \u2028 */"),
        ("mon devoir (1)/café au lait.py", "utf-8", "\n", ""),
    ],
)
def test_however_it_was_saved(worker, tmp_path, name, encoding, newline, comment):
    def outcome(path):
        run = worker.run(RunScript(str(path)))
        return run.stdout, [
            (finding.kind, finding.where.line, finding.headline, finding.detail) for finding in run.findings
        ]

    copy = tmp_path / name
    copy.parent.mkdir(exist_ok=True)
    copy.write_text(PROGRAM.read_text().replace(";", ";" + comment), encoding=encoding, newline=newline)
    assert outcome(PROGRAM)[1]
    assert outcome(copy) == outcome(PROGRAM)


def test_collecting_an_allocation_parses_nothing(monkeypatch):
    """The collector may run in the middle of `ast.parse`, which Python 3.11 cannot enter twice."""
    gc.collect()
    parsed, gpu = [], device.Device(lambda event: None)
    monkeypatch.setattr(calls, "parse", parsed.append)
    allocation = gpu.memory.allocate(4, "pycuda", "d", None)
    gpu.collect(allocation)
    gpu.release_collected()
    assert (parsed, allocation.is_freed) == ([], True)


@pytest.mark.parametrize("typed", [r"i=\t%d", r"\\\"%d\\\"", r"%d\\n", r"\'%d\'"])
def test_a_line_that_an_escape_changed_keeps_its_number(run_program, found, typed):
    run = run_program(f'SourceModule("""\n__global__ void k(int i) {{\n    printf("{typed}", absent);\n}}""")')
    assert found(run) == [("compile-error", 3)]
