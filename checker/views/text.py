"""Plain text, for terminals and for notebooks that are read without HTML."""

import textwrap
from collections.abc import Sequence

from checker.diagnosis.findings import Finding
from checker.emulator.events import Launched
from checker.worker.run import Run

WIDTH = 100
SHOWN_FINDINGS = 8


def title(finding: Finding) -> str:
    needs_label = finding.severity == "warning" and "warning" not in finding.kind
    return f"{finding.kind}{' (warning)' * needs_label}: {finding.headline}"


def finding(it: Finding) -> str:
    place = str(it.where or "")
    lines = [f"{title(it)}  {place:>{max(WIDTH - len(title(it)) - 2, 1)}}".rstrip()]
    lines += [f"    {it.where.text}"] if it.where and it.where.text else []
    for paragraph in (it.explanation, it.advice):
        lines += textwrap.wrap(paragraph, WIDTH, initial_indent="  ", subsequent_indent="  ", break_on_hyphens=False)
    return "\n".join(lines)


def findings(found: Sequence[Finding]) -> str:
    more = [f"... and {len(found) - SHOWN_FINDINGS} more."] * (len(found) > SHOWN_FINDINGS)
    return "\n\n".join([*map(finding, found[:SHOWN_FINDINGS]), *more])


def table(rows: Sequence[Sequence[object]]) -> str:
    """Numbers to the right and text to the left, by the last row's types."""
    cells = [[f"{cell:,}" if isinstance(cell, int) else str(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    sides = [">" if isinstance(cell, int) else "<" for cell in rows[-1]]
    return "\n".join(
        "  ".join(f"{cell:{side}{width}}" for cell, side, width in zip(row, sides, widths, strict=True)).rstrip()
        for row in cells
    )


def counters(run: Run) -> str:
    header = ("kernel", "line", "loads", "sectors", "stores", "sectors", "shared", "conflicts", "source")
    rows = [
        (launch.kernel, it.where.line if it.where else 0, it.load_requests, it.load_sectors, it.store_requests,
         it.store_sectors, it.shared_requests, it.bank_conflicts, it.where.text if it.where else "")
        for launch in run.of(Launched)
        for it in launch.counts
    ]  # fmt: skip
    copies = [(way.replace("_", " "), it["copies"], it["bytes"]) for way, it in run.copy_totals().items()]
    tables = [[header, *rows]] * bool(rows) + [[("direction", "copies", "bytes"), *copies]]
    return "\n\n".join(
        ["Counted by the emulator. A load, store or shared access is one warp's request.", *map(table, tables)]
    )
