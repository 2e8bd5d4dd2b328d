"""On a GPU: records the times that programs print, as the median of five runs. Each line is a name and a number.

python tools/timing/record.py benchmarks    the micro-benchmarks here, which fit.py reads
python tools/timing/record.py FOLDER        FOLDER/programs/*.cu, into a file there that is named for the card
"""

import json
import statistics
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

HERE = Path(__file__).parent
RECORDINGS = HERE.parents[1] / "assets" / "recordings"


def built(source: Path, folder: str) -> str:
    program = f"{folder}/{source.stem}"
    subprocess.run(["nvcc", "-arch=native", "-o", program, source, "-lcublas"], check=True)
    return program


def medians(*command: str) -> dict[str, float]:
    runs = [dict(map(str.split, subprocess.check_output(command, text=True).splitlines())) for _ in range(5)]
    return {name: statistics.median(float(run[name]) for run in runs) for name in runs[0]}


def main(what: str) -> None:
    is_benchmarks = what == "benchmarks"
    sources = sorted((HERE if is_benchmarks else Path(what, "programs")).glob("*.cu"))
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor() as pool:
        programs = list(pool.map(lambda source: built(source, folder), sources))
        times = {Path(program).name: medians(program, "5") for program in programs}
    name = subprocess.check_output(["nvidia-smi", "--query-gpu=name", "--format=csv,noheader"], text=True)
    card = name.split()[1].lower()
    if is_benchmarks:
        times["calls"] |= medians(sys.executable, str(HERE / "pycuda_calls.py"))
    file = RECORDINGS / f"micro_benchmarks_{card}.json" if is_benchmarks else Path(what, f"{card}.json")
    file.write_text(json.dumps(times, indent=1) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main(sys.argv[1])
