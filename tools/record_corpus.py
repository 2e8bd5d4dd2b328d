"""Runs programs of tests/corpus on a real GPU, and merges what they did into h100.json.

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
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

CORPUS = Path(__file__).parents[1] / "tests" / "corpus"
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


def record(name: str) -> dict[str, Any]:
    command = [sys.executable, "-u", "-c", _RUNNER, str(CORPUS / "programs" / f"{name}.py")]
    environment = {**os.environ, "PITFALLS_BACKEND": "gpu"}
    done = subprocess.run(command, capture_output=True, encoding="utf-8", env=environment, timeout=120)
    raised = re.search(f"^{_MARK}(.*)", done.stderr, re.MULTILINE)
    return {
        "stdout": done.stdout,
        "exit": signal.Signals(-done.returncode).name if done.returncode < 0 else done.returncode,
        # The compiler's message names a temporary folder.
        "exception": raised and json.loads(re.sub(r"\S+/(?=kernel\.cu)", "", raised[1])),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*")
    chosen = parser.parse_args().names
    programs = sorted(path.stem for path in (CORPUS / "programs").glob("*.py"))
    if unknown := set(chosen) - set(programs):
        parser.error(f"no such program: {', '.join(sorted(unknown))}")
    if subprocess.run([sys.executable, "-c", "import pycuda.autoinit"]).returncode:
        parser.error("recording needs real PyCUDA and a GPU")

    file = CORPUS / "h100.json"
    recorded = json.loads(file.read_text(encoding="utf-8"))
    names = chosen or [name for name in programs if name not in recorded]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for name, result in zip(names, pool.map(record, names), strict=True):
            recorded[name] = {**recorded.get(name, {}), **result}
    entries = (f" {json.dumps(name)}: {json.dumps(recorded[name])}" for name in programs if name in recorded)
    file.write_text("{\n" + ",\n".join(entries) + "\n}\n", encoding="utf-8")
    print(f"Recorded {len(names)} programs in {file}.")


if __name__ == "__main__":
    main()
