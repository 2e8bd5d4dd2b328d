"""Has Nsight Compute count the memory traffic of two programs, for the emulator's counters to be tested against.

python tools/record_counters.py
"""

import csv
import json
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]
# Each recording, and its program.
PROGRAMS = {
    "nsight_counters.json": "tests/corpus/programs/counted_layouts_ok.py",
    "nsight_divergent.json": "tests/timing/divergent.py",
}
# Each of the emulator's counters, and the metrics that add up to it.
METRICS = {
    "load_requests": ["l1tex__t_requests_pipe_lsu_mem_global_op_ld.sum"],
    "load_sectors": ["l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum"],
    "store_requests": ["l1tex__t_requests_pipe_lsu_mem_global_op_st.sum"],
    "store_sectors": ["l1tex__t_sectors_pipe_lsu_mem_global_op_st.sum"],
    "shared_requests": [f"smsp__inst_executed_op_shared_{way}_pred_on_any.sum" for way in ("ld", "st")],
    "bank_conflicts": [f"l1tex__data_bank_conflicts_pipe_lsu_mem_shared_op_{way}.sum" for way in ("ld", "st")],
}


def output_of(*command: str) -> list[str]:
    return subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, text=True, check=True).stdout.splitlines()


def record(program: str, file: Path) -> None:
    wanted = ",".join(metric for metrics in METRICS.values() for metric in metrics)
    lines = output_of("ncu", "--csv", "--clock-control", "none", "--metrics", wanted, sys.executable, program)
    measured: dict[str, dict[str, int]] = {}
    for row in csv.DictReader(line for line in lines if line.startswith('"')):
        measured.setdefault(row["Kernel Name"], {})[row["Metric Name"]] = int(row["Metric Value"].replace(",", ""))
    recording = {
        "gpu": output_of("nvidia-smi", "--query-gpu=name", "--format=csv,noheader")[0],
        "tool": "Nsight Compute " + output_of("ncu", "--version")[-1],
        "program": program,
        "metrics": METRICS,
        "kernels": {
            kernel: {counter: sum(values[metric] for metric in metrics) for counter, metrics in METRICS.items()}
            for kernel, values in measured.items()
        },
    }
    file.write_text(json.dumps(recording, indent=1) + "\n", encoding="utf-8")
    print(f"Recorded {len(measured)} kernels in {file}.")


if __name__ == "__main__":
    for name, program in PROGRAMS.items():
        record(program, ROOT / "assets" / "recordings" / name)
