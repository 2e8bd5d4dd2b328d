"""Imports point one way, down the tables in docs/architecture.md, and each layer is kept from what it must not know."""

import ast
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGE = (ROOT / "docs" / "architecture.md").read_text("utf-8")
FRONT_ENDS = ("emulator/pycuda", "emulator/cuda_c")
COMPILER = ROOT / "checker" / "emulator" / "compiler"
IR_LAYER = ("ir", "reader", "printer", "builder", "debuginfo", "inlining", "naming")
DEVICE_PASSES = [f"checker.emulator.compiler.{name}" for name in ("kernels", "instrument", "accesses", "writer")]


def order_in(folder):
    """Within a row, too, a part may import only those after it."""
    rows = PAGE[PAGE.index(f"| in `{folder}/`") :].partition("\n\n")[0].splitlines()[2:]
    return [name for row in rows for name in re.findall(r"`(\w+)/?`", row.split("|")[1])]


def sources(*folders, but=()):
    files = (file for folder in folders for file in (ROOT / "checker" / folder).rglob("*.py"))
    return [file for file in files if not any(file.is_relative_to(ROOT / "checker" / other) for other in but)]


def cuda_c_files(*names):
    return [ROOT / "checker" / "emulator" / "cuda_c" / f"{name}.py" for name in names]


def in_cuda_c(*names):
    return [f"checker.emulator.cuda_c.{name}" for name in names]


def imports(file):
    for node in ast.walk(ast.parse(file.read_text("utf-8"))):
        if isinstance(node, ast.Import | ast.ImportFrom):
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            yield from (prefix + alias.name for alias in node.names)


@pytest.mark.parametrize("folder", ["checker", "checker/emulator", "checker/worker"])
def test_no_part_imports_one_above_it(folder):
    order, package, upward = order_in(folder), folder.replace("/", "."), []
    for file in (ROOT / folder).rglob("*.py"):
        own = file.relative_to(ROOT / folder).with_suffix("").parts[0]
        if not own.startswith("__"):
            above = tuple(f"{package}.{name}." for name in order[: order.index(own)])
            upward += [f"{file.name} imports {name}" for name in imports(file) if f"{name}.".startswith(above)]
    assert upward == []


@pytest.mark.parametrize(
    ("files", "unknown"),
    [
        (sources("emulator", but=["emulator/pycuda"]), ["checker.source.calls", "checker.emulator.pycuda"]),
        (sources("emulator/pycuda"), ["checker.emulator.cuda_c"]),
        (sources(*FRONT_ENDS), ["checker.emulator.launch"]),
        (
            sources("diagnosis"),
            ["matplotlib", *(f"checker.emulator.{part}" for part in ("device", "driver", "pycuda"))],
        ),
        (sources("figures/runs"), ["checker.worker", "checker.diagnosis.state", "checker.diagnosis.diagnose"]),
        ([COMPILER / f"{name}.py" for name in IR_LAYER], [*DEVICE_PASSES, "checker.emulator.runtime"]),
        (sources("emulator/cuda_c/host"), DEVICE_PASSES),
        (cuda_c_files("compiling"), [*DEVICE_PASSES, *in_cuda_c("linking", "host_linking", "building", "running")]),
        (cuda_c_files("linking", "host_linking"), in_cuda_c("compiling", "host.instrument", "building", "running")),
        (cuda_c_files("objects", "running"), in_cuda_c("compiling", "linking", "building")),
    ],
    ids=[
        "core and Python's frames",
        "front ends",
        "front ends and launches",
        "detectors",
        "pictures",
        "IR",
        "host IR",
        "compiling",
        "linking",
        "running",
    ],
)
def test_a_layer_does_not_know(files, unknown):
    prefixes = tuple(f"{name}." for name in unknown)
    assert files
    assert [(file.name, name) for file in files for name in imports(file) if f"{name}.".startswith(prefixes)] == []


def test_ir_is_changed_as_data_and_never_as_text():
    passes = [file for file in sources("emulator") if "checker.emulator.compiler.ir." in " ".join(imports(file))]
    nodes = [(file.name, node) for file in passes for node in ast.walk(ast.parse(file.read_text("utf-8")))]
    assert {"reader.py", "rewriting.py", "accesses.py"} <= {name for name, _ in nodes}
    assert [name for name, node in nodes if isinstance(node, ast.Attribute) and node.attr in ("sub", "replace")] == []
    handlers = (
        (file.name, ast.unparse(node.type))
        for file in sources("emulator/compiler", "emulator/cuda_c")
        for node in ast.walk(ast.parse(file.read_text("utf-8")))
        if isinstance(node, ast.ExceptHandler) and node.type
    )
    assert [name for name, caught in handlers if re.search("TypeError|AttributeError|LookupError", caught)] == []


def test_the_engine_holds_no_lesson():
    engine = [file for part in ("diagnosis", "emulator", "figures") for file in (ROOT / "checker" / part).rglob("*.*")]
    texts = {file.name: file.read_text("utf-8") for file in engine if file.suffix in (".py", ".toml")}
    assert [name for name, text in texts.items() if re.search(r"[Ll]esson(s? \d| *= *\d)", text)] == []
    assert not list((ROOT / "checker").rglob("lesson_*.py"))


def test_nothing_is_called_it():
    files = [
        file
        for folder in ("checker", "benchmarks", "tools", "notebooks/source")
        for file in (ROOT / folder).rglob("*.py")
    ]
    nodes = ((file, node) for file in files for node in ast.walk(ast.parse(file.read_text("utf-8"))))
    assert {file.name for file, node in nodes if "it" in (getattr(node, "id", ""), getattr(node, "arg", ""))} == set()
