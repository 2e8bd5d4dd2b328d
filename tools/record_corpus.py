"""Runs programs of tests/corpus, cuda_c and varied on a real GPU, and merges what they did into each h100.json.

    python tools/record_corpus.py [NAME ...]

With no names it records the programs that have no entry yet.
"""

import argparse
import json
import os
import re
import signal
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

TESTS = Path(__file__).parents[1] / "tests"
CORPORA = {
    TESTS / name: sorted(path for path in (TESTS / name / "programs").iterdir() if path.suffix in suffixes)
    for name, suffixes in {"corpus": (".py",), "cuda_c": (".cu",), "varied": (".py", ".cu")}.items()
}
_MARK = "ended by: "
# PyCUDA's clean-up prints errors of its own, so the one that ended the program gets a marked line.
_RUNNER = f"""
import json, runpy, sys
try:
    names = runpy.run_path(sys.argv[1], run_name="__main__")
except Exception as error:
    raised = {{"type": type(error).__name__, "message": str(error).partition("\\n")[0]}}
    sys.exit("\\n{_MARK}" + json.dumps(raised))
"""


def record(program: Path) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-u", "-c", _RUNNER, str(program)]
        if program.suffix == ".cu":
            command = [str(Path(folder, program.stem))]
            options = re.findall(r"\A// nvcc: (.*)", program.read_text(encoding="utf-8"))
            subprocess.run(
                ["nvcc", "-w", "-arch=native", "-o", *command, program, *" ".join(options).split()], check=True
            )
        environment = {**os.environ, "PITFALLS_BACKEND": "gpu"}
        done = subprocess.run(command, capture_output=True, encoding="utf-8", env=environment, timeout=120, cwd=folder)
    raised = re.search(f"^{_MARK}(.*)", done.stderr, re.MULTILINE)
    return {
        # PyCUDA announces the temporary folders of some of its own kernels.
        "stdout": re.sub(r"(?m)^\*\*\* compiler output in .*\n", "", done.stdout),
        "exit": signal.Signals(-done.returncode).name if done.returncode < 0 else done.returncode,
        # The compiler's message names a temporary folder.
        "exception": raised and json.loads(re.sub(r"\S+/(?=kernel\.cu)", "", raised[1])),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*")
    chosen = parser.parse_args().names
    if unknown := set(chosen) - {program.stem for programs in CORPORA.values() for program in programs}:
        parser.error(f"no such program: {', '.join(sorted(unknown))}")
    if subprocess.run([sys.executable, "-c", "import pycuda.autoinit"]).returncode:
        parser.error("recording needs real PyCUDA and a GPU")

    for folder, programs in CORPORA.items():
        file = folder / "h100.json"
        recorded = json.loads(file.read_text(encoding="utf-8"))
        wanted = [
            program for program in programs if (program.stem in chosen if chosen else program.stem not in recorded)
        ]
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            for program, result in zip(wanted, pool.map(record, wanted), strict=True):
                recorded[program.stem] = {**recorded.get(program.stem, {}), **result}
        names = sorted(recorded.keys() & {program.stem for program in programs})
        entries = (f" {json.dumps(name)}: {json.dumps(recorded[name])}" for name in names)
        file.write_text("{\n" + ",\n".join(entries) + "\n}\n", encoding="utf-8")
        print(f"Recorded {len(wanted)} programs in {file}.")


if __name__ == "__main__":
    main()
