"""The JSON that `pitfalls run` writes."""

from dataclasses import asdict
from typing import Any

from checker.diagnosis.findings import Finding
from checker.emulator.events import Launched
from checker.views import text
from checker.views.text import ESTIMATES
from checker.worker.run import Run


def finding(found: Finding) -> dict[str, Any]:
    return {
        "kind": found.kind,
        "severity": found.severity,
        "file": found.where and found.where.file,
        "line": found.where and found.where.line,
        "message": "\n".join(filter(None, [found.headline, *text.excerpt(found), found.explanation, found.advice])),
        "lesson": found.lesson,
    }


def run(finished: Run, with_counters: bool) -> dict[str, Any]:
    report: dict[str, Any] = {
        "backend": finished.backend,
        "exit": finished.exit,
        "stdout": finished.stdout,
        "exception": finished.raised and {"type": finished.raised.type, "message": finished.raised.message},
        "findings": [finding(found) for group in finished.findings for found in group.ungrouped],
        "not_checked": [
            {"file": gap.where and gap.where.file, "line": gap.where and gap.where.line, "message": gap.what}
            for gap in finished.not_checked
        ],
    }
    if with_counters:
        report["counters"] = {
            "launches": [_launch(launch) for launch in finished.of(Launched)],
            "copies": finished.copy_totals(),
        }
    if finished.has_read_a_time:
        report["times"] = ESTIMATES
    if finished.profile:
        from checker.views import profile  # Most runs have none.

        report["profile"] = profile.as_json(finished.profile)
    return report


def _launch(launch: Launched) -> dict[str, Any]:
    lines = [
        {"line": counts.where and counts.where.line, **{k: v for k, v in asdict(counts).items() if k != "where"}}
        for counts in launch.counts
    ]
    return {"kernel": launch.kernel, "line": launch.where and launch.where.line, "lines": lines}
