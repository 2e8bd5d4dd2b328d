"""Plain text, for terminals and for notebooks that are read without HTML."""

import textwrap
from collections.abc import Sequence

from checker.diagnosis.findings import Finding
from checker.diagnosis.wording import count, listed
from checker.emulator.events import Launched, NotChecked
from checker.views import excerpts
from checker.worker.run import Run

WIDTH = 100
SHOWN_FINDINGS = 8
ESTIMATES = "Times are estimates for an H100, not measurements: most are within a factor of two, and some further off."


def title(finding: Finding) -> str:
    needs_label = finding.severity == "warning" and "warning" not in finding.kind
    return f"{finding.kind}{' (warning)' if needs_label else ''}: {finding.headline}"


def finding(found: Finding) -> str:
    place = str(found.where or "")
    lines = [f"{title(found)}  {place:>{max(WIDTH - len(title(found)) - 2, 1)}}".rstrip(), *excerpt(found)]
    for paragraph in (found.explanation, found.advice):
        lines += _wrapped(paragraph, "  ", "  ")
    return "\n".join(lines)


def excerpt(found: Finding) -> list[str]:
    """`>` marks the finding's own line, and `^` each label that tells of the mistake itself."""
    shown, lines = excerpts.lines(found), []
    margin = " " * (2 + max((len(str(line.where.line)) for line in shown), default=0))
    for line in shown:
        if line.heading:
            lines.append(f"{margin}--> {line.heading}")
        lines.append(
            f"{'>' if line.is_leading else ' '}{line.where.line:>{len(margin) - 1}} | {line.where.text}".rstrip()
        )
        lines += [f"{margin} |     {rest}" for rest in line.where.rest]
        for label, is_mistake in line.labels:
            lines += _wrapped(label, f"{margin} |   {'^' if is_mistake else '-'} ", f"{margin} |     ")
    return lines


def _wrapped(paragraph: str, first: str, later: str) -> list[str]:
    return textwrap.wrap(paragraph, WIDTH, initial_indent=first, subsequent_indent=later, break_on_hyphens=False)


def findings(found: Sequence[Finding]) -> str:
    more = [f"... and {len(found) - SHOWN_FINDINGS} more."] if len(found) > SHOWN_FINDINGS else []
    return "\n\n".join([*map(finding, found[:SHOWN_FINDINGS]), *more])


def not_checked(gaps: Sequence[NotChecked]) -> list[str]:
    """A sentence for each check that was not made, with the lines at which it was not."""
    places: dict[str, list[str]] = {}
    for gap in dict.fromkeys(gaps):
        lines = places.setdefault(gap.what, [])
        if gap.where:
            lines.append(str(gap.where))
    return [
        f"Not checked in {listed(lines)}: {what}." if lines else f"Not checked: {what}."
        for what, lines in places.items()
    ]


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
    header = (
        "kernel",
        "line",
        "loads",
        "sectors",
        "stores",
        "sectors",
        "shared",
        "conflicts",
        "atomics",
        "lanes",
        "source",
    )
    rows = [
        (launch.kernel, line.where.line if line.where else 0, line.load_requests, line.load_sectors,
         line.store_requests, line.store_sectors, line.shared_requests, line.bank_conflicts, line.atomic_turns,
         round(line.active_lanes),         line.where.text if line.where else "")
        for launch in run.of(Launched)
        for line in launch.counts
    ]  # fmt: skip
    copies = [(way.replace("_", " "), total["copies"], total["bytes"]) for way, total in run.copy_totals().items()]
    tables = [table([header, *rows])] if rows else []
    tables.append(table([("direction", "copies", "bytes"), *copies]))
    key = (
        "Counted by the emulator. A load, store or shared access is one warp's request. Atomics count once\n"
        "for each lane that shares an address. Lanes are those of the 32 that were active, on average."
    )
    return "\n\n".join([key, *tables])


def report(run: Run, with_counters: bool, with_profile: bool = False) -> str:
    """What `pitfalls run` prints after the program's own output."""
    is_emulated = run.backend == "emulator"
    found = count(len(run.findings), "finding") if is_emulated else "outputs only, no diagnosis"
    if run.language == "cuda-c" and run.raised and not run.findings:  # The fault is the emulator's own.
        found = "no verdict"
    if run.not_checked:
        found += f", {count(len(run.not_checked), 'check')} not made"
    raised = run.raised if run.language == "pycuda" and run.exit != "SIGINT" else None
    summary = f"[{run.backend}: {found}] {f'It raised {raised.type}.' if raised else run.ending}"
    if is_emulated and run.has_compiled:
        summary += f" {run.checked}"
    sections = [raised and raised.traceback, findings(run.findings), "\n".join(not_checked(run.not_checked))]
    if with_counters:
        sections.append(counters(run))
    if with_profile and run.has_compiled:
        from checker.views import profile  # Most runs have none.

        sections.append(profile.text(run.profile))
    if run.has_read_a_time or with_profile:
        summary += f" {ESTIMATES}"
    return "".join(f"\n{section}\n" for section in sections if section) + f"\n{summary}"
