"""Compares the event times that programs print under the emulator with those that they printed on a GPU.

python tools/timing/score.py RECORDING...    each is a file that record.py wrote, beside its folder of programs

Two variants in one program form a pair if the GPU took at least 1.3 times as long over one of them. The pair is ranked
rightly if the emulator gives that one at least 1.1 times as long.
"""

import json
import math
import subprocess
import sys
import tempfile
from itertools import permutations
from pathlib import Path


def run(program: Path) -> tuple[dict[str, float], list[str]]:
    """The times that it prints, and each kernel's causes."""
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder, "report.json")
        subprocess.run(["pitfalls", "run", "--profile", "--json", report, program], capture_output=True)
        found = json.loads(report.read_bytes())
    causes = [
        f"{kernel['kernel']}: {' '.join(cause['cause'] for cause in kernel['causes']) or '-'}"
        for kernel in found["profile"]["kernels"]
    ]
    return {name: float(ms) for name, ms in map(str.split, found["stdout"].splitlines())}, causes


def main(recording: Path) -> None:
    ranked, ratios = list[bool](), dict[str, float]()
    for program, real in json.loads(recording.read_bytes()).items():
        ours, causes = run(recording.parent / "programs" / f"{program}.cu")
        print(program, *(f"{name} {1000 * ours[name]:.1f}/{1000 * ms:.1f}" for name, ms in real.items()), sep="  ")
        print("   ", "; ".join(causes))
        ratios |= {f"{program}.{name}": ours[name] / ms for name, ms in real.items()}
        pairs = [(slow, fast) for slow, fast in permutations(real, 2) if real[slow] >= 1.3 * real[fast]]
        ranked += [ours[slow] >= 1.1 * ours[fast] for slow, fast in pairs]
    close = sum(0.5 <= ratio <= 2 for ratio in ratios.values())
    print(f"ranked rightly {sum(ranked)}/{len(ranked)}, within a factor of two {close}/{len(ratios)}")
    worst = sorted(ratios, key=lambda name: -abs(math.log(ratios[name])))[:4]
    print("furthest off:", ", ".join(f"{name} {ratios[name]:.2f}" for name in worst))


if __name__ == "__main__":
    for name in sys.argv[1:]:
        main(Path(name))
