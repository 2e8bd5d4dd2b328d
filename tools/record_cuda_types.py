"""Writes the headers in include/recorded from the facts of the CUDA toolkit. It needs nvcc, but no GPU.

A library's facts go in its own folder. If the toolkit lacks a library, put its headers' folder in CPATH.

The facts are the names and values of constants, the members of records, the names of calls and the texts of errors.
"""

import ctypes
import json
import re
import subprocess
import tempfile
import textwrap
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from record_cuda_names import toolkit_folder

from checker.emulator.compiler import clang, command_line
from checker.emulator.compiler.missing import NAMES_FILE

Node = dict[str, Any]

RECORDED = clang.INCLUDE / "recorded"
HEAD = "// Written by tools/record_cuda_types.py from the facts of CUDA 13.0. Do not edit.\n"
ONCE = "#pragma once\n#pragma clang system_header\n"
# Our own headers declare these.
OURS = re.compile(r"cudaFuncAttributes$|cudaError$|dim3$|u?(char|short|int|long|longlong|float|double)[1-4]")
CUDAS = re.compile(r"_?(cu|CU|libraryPropertyType)")
# These are not constants, or are ours.
OTHER_MACROS = re.compile(r"CUDART_(VERSION|CB|DEVICE)|CUDARTAPI|CUDAAPI|CUDA_CB|CU_UUID_HAS|cu[A-Z]")
# Each one's folder, its header, what its calls return, and how the names of its constant macros begin.
LIBRARIES = (
    ("curand", "curand.h", "curandStatus_t", "CURAND_VER"),
    ("cublas", "cublas_v2.h", "cublasStatus_t", "CUBLAS_VER"),
    ("cufft", "cufft.h", "cufftResult", "CUFFT_"),
)
# The headers that add to a library's first one. We have none of their calls.
EXTENSIONS = {"cublas": ("cublas.h", "cublasLt.h", "cublasXt.h"), "cufft": ("cufftXt.h",)}
CUB_HELPERS = "NoNVTX|Internal|Private|Strategy|Sync|FlagT$"
CUB_FUNCTIONS = re.compile(r"(Load|Store)Direct|Shuffle|Thread(Load|Reduce|Exit)")


def parse(header: str) -> tuple[list[Node], dict[str, str]]:
    """A header's declarations and its macros, as C."""
    built_in = clang.zig().with_name("lib") / "include"
    command = [str(clang.zig()), "clang", f"-I{toolkit_folder()}", f"-isystem{built_in}", "-w", "-x", "c", "-"]

    def output(*options: str) -> str:
        source = f"#include <{header}>\n#include <library_types.h>\n" if "runtime" in header else f"#include <{header}>"
        return subprocess.run([*command, *options], input=source, capture_output=True, text=True, check=True).stdout

    tree = json.loads(output("-fsyntax-only", "-Xclang", "-ast-dump=json"))
    return tree["inner"], dict(re.findall(r"^#define (\w+) (.+)", output("-E", "-dD"), re.MULTILINE))


def children(node: Node, *kinds: str) -> list[Node]:
    return [child for child in node.get("inner", ()) if child["kind"] in kinds]


def enumerators(enum: Node) -> dict[str, int]:
    values, value = {}, -1
    for constant in children(enum, "EnumConstantDecl"):
        given = children(constant, "ConstantExpr", "ImplicitCastExpr")
        while given and given[0]["kind"] != "ConstantExpr":
            given = given[0]["inner"]
        value = values[constant["name"]] = int(given[0]["value"]) if given else value + 1
    return values


def declarator(kind: str, name: str) -> str:
    if "(*)" in kind:
        return kind.replace("(*)", f"(*{name})", 1)
    base, bracket, lengths = kind.partition("[")
    return f"{base}{'' if base.endswith('*') else ' '}{name}{bracket}{lengths}"


def definition(node: Node) -> str:
    """Of an enumeration, struct or union."""
    name = f" {node['name']}" if node.get("name") else ""
    if node["kind"] == "EnumDecl":
        return f"enum{name} {{ {', '.join(f'{key}={value}' for key, value in enumerators(node).items())} }}"
    members, nested = [], ""
    for child in children(node, "RecordDecl", "FieldDecl"):
        if child["kind"] == "RecordDecl":
            nested = definition(child) if child.get("completeDefinition") else ""
            continue
        kind, nested = nested or child["type"]["qualType"], ""
        width = f" : {child['inner'][0]['value']}" if child.get("isBitfield") else ""
        field = child.get("name", "")
        members.append(f"{f'{kind} {field}' if '{' in kind else declarator(kind, field)}{width};")
    if name == " cudaDeviceProp":
        members.append("PF_OLD_PROPERTIES")
    alignment = "".join(f" __align__({one['inner'][0]['value']})" for one in children(node, "AlignedAttr"))
    return f"{node['tagUsed']}{alignment}{name} {{ {' '.join(members)} }}"


def types(nodes: list[Node], wanted: re.Pattern[str] = CUDAS) -> Iterator[str]:
    aliases = {node["name"] for node in nodes if node["kind"] == "TypedefDecl"}
    unnamed: Node = {}
    for node in nodes:
        name, kind = node.get("name", ""), node["kind"]
        if kind in ("EnumDecl", "RecordDecl") and not name:
            unnamed = node
            continue
        if wanted.match(name) and not OURS.match(name):
            if kind == "TypedefDecl" and unnamed:
                yield f"typedef {definition(unnamed)} {name};"
            elif kind == "TypedefDecl":
                yield f"typedef {declarator(node['type']['qualType'], name)};"
            elif kind == "EnumDecl" or node.get("completeDefinition"):
                # Our own headers name types alike in C and C++.
                is_aliased = name in aliases or name.endswith(("_st", "_enum", "_union"))
                yield definition(node) + (";" if is_aliased else f"; PF_TYPE({node.get('tagUsed', 'enum')}, {name})")
        unnamed = {}


def constants(macros: dict[str, str], prefixes: tuple[str, ...] = ("cu", "CU")) -> Iterator[str]:
    for name, value in macros.items():
        if name.startswith(prefixes) and not OTHER_MACROS.match(name):
            value = re.sub(r"\b0x[\da-fA-F]+\b", lambda number: str(int(number[0], 16)), value)
            yield f"#define {name} {value.strip()}"


def versioned_names(macros: dict[str, str]) -> Iterator[str]:
    """The toolkit turns `cublasSdot` into `cublasSdot_v2`, and some programs write the second."""
    for name, value in macros.items():
        if re.fullmatch(r"cu\w+_v\d(_64)?", value := value.strip()):
            yield f"#define {value} {name}"


def call_names(nodes: list[Node], status: str = "") -> set[str]:
    calls = (node for node in nodes if node["kind"] == "FunctionDecl" and node["type"]["qualType"].startswith(status))
    return {re.sub(r"_v\d(?=$|_64)", "", call["name"]) for call in calls}


def stubs(names: set[str], status: str) -> Iterator[str]:
    yield " ".join(f"PF_LACKS({status},{name})" for name in sorted(names))


def lacking_calls(nodes: list[Node], status: str) -> Iterator[str]:
    """Those that return a status, and that none of our headers has."""
    return stubs(call_names(nodes, status) - our_calls(), status)


def extension(header: str, library: str, first: list[Node], status: str) -> Iterator[str]:
    """What a header adds to the library's first. A call may share its name with one that we have, but not its form."""
    known = {node.get("name") for node in first if node.get("name")}
    nodes = [node for node in parse(header)[0] if node.get("name") not in known]
    yield from types(nodes, re.compile(f"{library}|cuda(Lib)?Xt|libFormat"))
    names = {name for name in call_names(nodes) if name.startswith(library)}
    yield from stubs(names - (call_names(first, status) - our_calls()), status)


def cub_classes() -> Iterator[str]:
    """Each class of a device, block or warp with the names of its functions, and the choices of algorithm."""
    public = [name.removeprefix("cub::") for name in json.loads(NAMES_FILE.read_bytes())["names"]["cub"]]
    root = toolkit_folder() / "cccl" / "cub"
    files = [file for folder in ("device", "block", "warp") for file in sorted(root.glob(f"{folder}/*.cuh"))]
    files.append(root / "thread" / "thread_load.cuh")
    code = re.sub(r"/\*.*?\*/|//[^\n]*", "", "".join(file.read_text() for file in files), flags=re.DOTALL)
    for name, body in re.findall(r"^enum (\w+)\s*\{(.*?)\}", code, re.MULTILINE | re.DOTALL):
        if name in public:
            yield f"enum {name} {{ {', '.join(re.findall('[A-Z][A-Z_]+', body))} }};"
    classes = r"^(?:template <([^{};]*?)>\n)?(?:struct|class) ((?:Device|Block|Warp)\w+)\s[^{;]*\{(.*?)^\};"
    found = {name: (head, body) for head, name, body in re.findall(classes, code, re.MULTILINE | re.DOTALL)}
    collectives = []
    for name, (head, body) in found.items():
        inherited = found["BlockMergeSortStrategy"][1] if name.endswith("MergeSort") and head else ""
        declared = re.findall(r"(?:FORCEINLINE|cudaError_t|void)\s[\w\s:<>&]*?\b([A-Z]\w+)\(", body + inherited)
        functions = sorted({one for one in declared if not re.search(f"^{name}$|{CUB_HELPERS}", one)})
        if name not in public or not functions:
            continue
        if name.startswith("Device"):
            yield f"struct {name} {{ {' '.join(f'PF_ON_HOST({name},{one})' for one in functions)} }};"
            continue
        are_types = [one.split()[0] in ("typename", "class") for one in re.sub(r"<.*?>", "", head).split(",")]
        first, *others = ("class" if is_type else "auto" for is_type in are_types)
        parameters = [f"{first} T", *(f"{kind} = {'void' if kind == 'class' else 0}" for kind in others)]
        members = " ".join(f"PF_IN_KERNEL({name},{one})" for one in functions)
        collectives.append(
            f"PF_COLLECTIVE({name}, ({', '.join(parameters)}), {'T' if are_types[0] else 'int'}, {members})"
        )
    yield " ".join(f"PF_CUB_FUNCTION({name})" for name in public if CUB_FUNCTIONS.match(name))
    yield from ("#ifdef __CUDACC__", *collectives, "#endif")


def only_in_cpp(lines: Iterator[str]) -> Iterator[str]:
    yield "#ifdef __cplusplus"
    yield from lines
    yield "#endif"


@cache
def our_calls() -> set[str]:
    source = "#include <cudaProfiler.h>\n#include <cublas_v2.h>\n#include <curand.h>"
    arguments = command_line.CommandLine.of(source, [], "c++").arguments()
    text = clang.run(["-E", *arguments, "-"], source=source).stdout
    return set(re.findall(r"(\w+) ?\((?!\.\.\.\))", text))


def errors(nodes: list[Node]) -> Iterator[str]:
    describe = ctypes.CDLL(str(toolkit_folder().parent / "lib" / "libcudart.so")).cudaGetErrorString
    describe.restype = ctypes.c_char_p
    (enum,) = (node for node in nodes if node["kind"] == "EnumDecl" and node.get("name") == "cudaError")
    for name, number in enumerators(enum).items():
        if number:
            yield f"PF_ERROR({number}, {name.removeprefix('cudaError')}, {json.dumps(describe(number).decode())})"


def maths_constants() -> Iterator[str]:
    names = [name for name in parse("math_constants.h")[1] if name.startswith("CUDART_")]
    # Some are defined by intrinsics that only kernels have.
    source = """#include <stdio.h>
        #include <math_constants.h>
        #define __int_as_float(bits) __builtin_bit_cast(float, bits)
        #define __longlong_as_double(bits) __builtin_bit_cast(double, bits)
        int main() {"""
    source += "".join(f'printf("%zu %a\\n", sizeof({name}), (double)({name}));' for name in names) + "}"
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "print.cpp").write_text(source)
        done = subprocess.run(["nvcc", "-run", "print.cpp"], cwd=folder, capture_output=True, text=True, check=True)
    for name, line in zip(names, done.stdout.splitlines(), strict=True):
        size, text = line.split()
        suffix = "f" if size == "4" else ""
        special = {"inf": f"__builtin_inf{suffix}()", "nan": f'__builtin_nan{suffix}("")'}.get(text.lstrip("-"))
        yield f"#define {name} ({special or repr(float.fromhex(text)) + suffix})"


def write(name: str, start: str, *parts: Iterator[str]) -> None:
    lines = [
        line if line.startswith(("#", "PF_ERROR")) else textwrap.fill(line, 120, subsequent_indent="    ")
        for part in parts
        for line in part
    ]
    (RECORDED / name).resolve().write_text(HEAD + start + "\n".join(lines) + "\n")


def recorded_for(library: str, header: str) -> str:
    return f"../libraries/{library}/{Path(header).stem}_recorded.h"


def main() -> None:
    (runtime, runtime_macros), (driver, driver_macros) = parse("cuda_runtime_api.h"), parse("cuda.h")
    write("runtime_errors.h", "", errors(runtime))
    write("runtime_types.h", ONCE, types(runtime), constants(runtime_macros))
    write("runtime_calls.h", ONCE, only_in_cpp(lacking_calls(runtime, "cudaError_t")))
    # The two APIs share this record.
    own = [node for node in driver if node.get("name") != "CUuuid_st"]
    write("driver_types.h", ONCE, types(own), constants(driver_macros))
    write("driver_calls.h", ONCE, only_in_cpp(lacking_calls(driver, "CUresult")), versioned_names(driver_macros))
    write("math_constants.h", ONCE, maths_constants())
    for library, header, status, prefix in LIBRARIES:
        nodes, macros = parse(header)
        declared = types(nodes, re.compile(library)), constants(macros, (prefix,))
        write(recorded_for(library, header), ONCE, *declared, lacking_calls(nodes, status), versioned_names(macros))
        for other in EXTENSIONS.get(library, ()):
            write(recorded_for(library, other), ONCE, extension(other, library, nodes, status))
    write(recorded_for("cub", "cub.cuh"), ONCE, cub_classes())


if __name__ == "__main__":
    main()
