"""The JSON that `pitfalls run` writes."""

from dataclasses import asdict
from typing import Any

from checker.diagnosis.findings import Finding
from checker.emulator.events import Launched
from checker.worker.run import Run


def finding(it: Finding) -> dict[str, Any]:
    return {
        "kind": it.kind,
        "severity": it.severity,
        "file": it.where and it.where.file,
        "line": it.where and it.where.line,
        "message": "\n".join([it.headline, it.explanation, it.advice]),
        "lesson": it.lesson,
    }


def run(it: Run, with_counters: bool) -> dict[str, Any]:
    report: dict[str, Any] = {
        "backend": it.backend,
        "exit": it.exit,
        "stdout": it.stdout,
        "exception": it.raised and {"type": it.raised.type, "message": it.raised.message},
        "findings": [finding(found) for found in it.findings],
    }
    if with_counters:
        report["counters"] = {"launches": [_launch(launch) for launch in it.of(Launched)], "copies": it.copy_totals()}
    return report


def _launch(launch: Launched) -> dict[str, Any]:
    lines = [
        {"line": counts.where and counts.where.line, **{k: v for k, v in asdict(counts).items() if k != "where"}}
        for counts in launch.counts
    ]
    return {"kernel": launch.kernel, "line": launch.where and launch.where.line, "lines": lines}
