"""Records which names and headers the CUDA toolkit has. It needs nvcc, but no GPU.

With that list, the emulator tells a real name that it lacks from a student's slip. If the toolkit lacks
cuRAND and cuBLAS, put the folder of their headers in CPATH, with a name that begins with `cuda`.
"""

import json
import re
import subprocess
import tempfile
from functools import cache
from pathlib import Path

from checker.emulator.compiler.missing import ALWAYS_INCLUDED, NAMES_FILE

# Each header, and the records and classes of it whose members are listed too.
HEADERS = {
    ALWAYS_INCLUDED: "cudaDeviceProp cudaFuncAttributes cudaPointerAttributes cudaMemcpy3DParms",
    "cuda.h": "",
    "cuda_fp16.h": "",
    "curand.h": "",
    "curand_kernel.h": "",
    "cublas_v2.h": "",
    "cuda_profiler_api.h": "",
    "math_constants.h": "",
    "cooperative_groups.h": "thread_block coalesced_group grid_group thread_block_tile<32>",
}
NAMESPACES = {
    "thrust": ["thrust/*.h", "thrust/iterator/*.h"],
    "cub": ["cub/*.cuh", "cub/block/*.cuh", "cub/device/*.cuh", "cub/warp/*.cuh"],
}
PRIVATE = re.compile(r"_[A-Z]|__[A-Z]|__(has_|nv_(?!half|bfloat)|cuda|internal)|\w+_(v\d|st)$|NV_|CCCL|u?int\d+_t")


def nvcc(source: str, *options: str) -> str:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "probe.cu").write_text(source)
        done = subprocess.run(["nvcc", "-arch=sm_90", *options, "probe.cu"], cwd=folder, capture_output=True, text=True)
    return done.stdout + done.stderr


@cache
def toolkit_folder() -> Path:
    """The one with the toolkit's headers."""
    return Path(re.findall(r"\S+/cuda_runtime\.h", nvcc("", "-M"))[0]).parent


def toolkit_text(preprocessed: str) -> str:
    """Leaves out what the C and C++ libraries declare, and NVIDIA's own C++ library."""
    parts = re.split(r'^# \d+ "(.*)".*$', preprocessed, flags=re.MULTILINE)
    files = zip(parts[1::2], parts[2::2], strict=True)
    return "".join(text for file, text in files if "/cuda" in file and "/cccl/" not in file)


def accepted(includes: str, words: list[str], probe: str) -> list[str]:
    """The words for which nvcc has no complaint about this line of C++."""
    lines = "\n".join(probe.replace("WORD", word) for word in words)
    complaints = nvcc(f"{includes}#line 1\n{lines}", "-ptx", "-Xcudafe", "--error_limit=1000000")
    if not re.search("errors? detected in", complaints):
        raise RuntimeError(f"nvcc did not reach the end:\n{complaints[-1000:]}")
    refused = {int(number) for number in re.findall(r"probe\.cu\((\d+)\): error", complaints)}
    return [word for number, word in enumerate(words, 1) if number not in refused]


def names_in(header: str, records: list[str]) -> set[str]:
    includes, scope = f"#include <{header}>\n", ""
    if header == "cooperative_groups.h":
        includes, scope = includes + "#include <cooperative_groups/reduce.h>\n", "cooperative_groups::"
    preprocessed = nvcc(includes, "-E", "-Xcompiler", "-dD")
    words = {word for word in re.findall(r"\b[A-Za-z_]\w+", toolkit_text(preprocessed)) if not PRIVATE.match(word)}
    macros = words & set(re.findall(r"^#define (\w+)", preprocessed, re.MULTILINE))
    plain = sorted(words - macros)
    names = {scope + word for word in accepted(includes, plain, f"namespace of_WORD {{ using ::{scope}WORD; }}")}
    for record in records:
        probe = f"struct of_WORD : {scope}{record} {{ using {scope}{record}::WORD; }};"
        names |= {f"{record.split('<')[0]}::{word}" for word in accepted(includes, plain, probe) if word[0] != "_"}
    return names if scope else names | macros


def names_of_namespace(namespace: str) -> set[str]:
    """Of Thrust or CUB, as far as their public headers mention them."""
    root = toolkit_folder() / "cccl"
    headers = [path for pattern in NAMESPACES[namespace] for path in sorted(root.glob(pattern))]
    includes = "".join(f"#include <{path.relative_to(root).as_posix()}>\n" for path in headers)
    code = re.sub(r"/\*.*?\*/|//[^\n]*", "", "".join(path.read_text() for path in headers), flags=re.DOTALL)
    words = sorted({word for word in re.findall(r"\b[A-Za-z]\w+", code) if not word.isupper() or "BLOCK_" in word})
    known = accepted(includes, words, f"namespace of_WORD {{ using ::{namespace}::WORD; }}")
    return {f"{namespace}::{word}" for word in known}


def shape(parameters: str) -> str:
    """A letter for each parameter, as in `missing.c_function`."""
    letters = {r"[*\[]": "p", r"\bfloat\b": "f", r"\bdouble\b": "d", "": "i"}
    each = [one for one in parameters.split(",") if one.strip() not in ("", "void")]
    return "".join(next(letter for word, letter in letters.items() if re.search(word, one)) for one in each)


def c_functions() -> dict[str, list[str]]:
    """The functions with C linkage that nvcc declares for every kernel, the C library's among them."""
    text = re.sub(r"^#.*", "", nvcc("", "-E"), flags=re.MULTILINE)
    declared: dict[str, set[str]] = {}
    for name, parameters in re.findall(r"\b([a-z]\w+) ?\(([^()]*)\)", text):
        declared.setdefault(name, set()).add(shape(parameters))
    words = [word for word in sorted(declared) if not word.startswith("cuda")]
    known = accepted("", words, "namespace of_WORD { using ::WORD; }")
    types = accepted("", known, "typedef ::WORD type_WORD;")
    functions = [word for word in known if word not in types]
    free = accepted("struct Probe;\n", functions, 'extern "C" __device__ void (WORD)(Probe *, Probe *);')
    # `index` and its kin are C++ functions, so a C function may have their names, though a variable may not.
    return {word: [] if word in free else sorted(declared[word]) for word in functions}


def main() -> None:
    names = {header: names_in(header, records.split()) for header, records in HEADERS.items()}
    names |= {namespace: names_of_namespace(namespace) for namespace in NAMESPACES}
    always = names[ALWAYS_INCLUDED]
    headers = [header.name for header in toolkit_folder().glob("*.h")]
    recorded = {
        "headers": sorted(name for name in headers if not name.startswith("generated_")),
        "names": {header: sorted(own if own is always else own - always) for header, own in names.items()},
        "functions": c_functions(),
    }
    NAMES_FILE.write_text(json.dumps(recorded, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    main()
