"""Records which names and headers the CUDA toolkit has. It needs nvcc, but no GPU.

With that list, the emulator tells a real name that it lacks from a student's slip.
"""

import json
import re
import subprocess
import tempfile
from pathlib import Path

from checker.emulator.compiler.missing import ALWAYS_INCLUDED, NAMES_FILE

# Each header, and the records and classes of it whose members are listed too.
HEADERS = {
    ALWAYS_INCLUDED: "cudaDeviceProp cudaFuncAttributes cudaPointerAttributes cudaMemcpy3DParms",
    "cuda.h": "",
    "cuda_fp16.h": "",
    "cuda_profiler_api.h": "",
    "math_constants.h": "",
    "cooperative_groups.h": "thread_block coalesced_group grid_group thread_block_tile<32>",
}
PRIVATE = re.compile(r"_[A-Z]|__[A-Z]|__(has_|nv_(?!half|bfloat)|cuda|internal)|\w+_(v\d|st)$|NV_|CCCL|u?int\d+_t")


def nvcc(source: str, *options: str) -> str:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "probe.cu").write_text(source)
        done = subprocess.run(["nvcc", "-arch=sm_90", *options, "probe.cu"], cwd=folder, capture_output=True, text=True)
    return done.stdout + done.stderr


def toolkit_text(preprocessed: str) -> str:
    """Leaves out what the C and C++ libraries declare, and NVIDIA's own C++ library."""
    parts = re.split(r'^# \d+ "(.*)".*$', preprocessed, flags=re.MULTILINE)
    files = zip(parts[1::2], parts[2::2], strict=True)
    return "".join(text for file, text in files if "/cuda" in file and "/cccl/" not in file)


def accepted(includes: str, words: list[str], probe: str) -> list[str]:
    """The words for which nvcc has no complaint about this line of C++."""
    lines = "\n".join(probe.replace("WORD", word) for word in words)
    complaints = nvcc(f"{includes}#line 1\n{lines}", "-ptx", "-Xcudafe", "--error_limit=1000000")
    if "errors detected in" not in complaints:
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


def main() -> None:
    names = {header: names_in(header, records.split()) for header, records in HEADERS.items()}
    folder = Path(re.findall(r"\S+/cuda_runtime\.h", nvcc("", "-M"))[0]).parent
    always = names[ALWAYS_INCLUDED]
    recorded = {
        "headers": sorted(header.name for header in folder.glob("*.h") if not header.name.startswith("generated_")),
        "names": {header: sorted(own if own is always else own - always) for header, own in names.items()},
    }
    NAMES_FILE.write_text(json.dumps(recorded, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    main()
