"""Lays out a verdict or an observed run as a panel."""

from collections.abc import Sequence

from checker import figures
from checker.diagnosis.findings import Finding
from checker.judging.verdict import Verdict
from checker.views import text
from checker.views.blocks import Aside, Block, Code, Panel
from checker.worker.run import Run

_SHOWN_FINDINGS = 4
_SHOWN_CHARACTERS = 3000
_SHOWN_LINES = 40


def findings(found: Sequence[Finding]) -> list[Block]:
    more = [Aside(f"... and {len(found) - _SHOWN_FINDINGS} more. Mend the first; others often go with it.")]
    return [*found[:_SHOWN_FINDINGS], *more * (len(found) > _SHOWN_FINDINGS)]


def _output(run: Run) -> list[Block]:
    whole = run.stdout + run.stderr
    shown = "".join(whole[:_SHOWN_CHARACTERS].splitlines(keepends=True)[:_SHOWN_LINES])
    rest = f"\n... and {len(whole) - len(shown):,} more characters" * (shown != whole)
    return [Code(shown + rest)] if whole.strip() else []


def headline(it: Verdict) -> str:
    words = {
        "passed": "passed",
        "failed": "not passed yet",
        "not-attempted": "not attempted",
        "unsupported": "could not be judged",
    }
    return f"{it.exercise}: {words[it.status]}"


def verdict(it: Verdict, with_picture: bool = True, with_solution: bool = False) -> Panel:
    if it.status == "not-attempted":
        advice = f'Change the cell above and run it, then check again. `hint("{it.exercise}")` gives a nudge.'
        return Panel(headline(it), "plain", [Aside(advice)])
    judged = " ".join(filter(None, [it.judged_by and f"Judged by {it.judged_by}.", it.note]))
    if it.status == "passed":
        offer = f'Compare with `solution("{it.exercise}")`.' * with_solution
        footer = " ".join(filter(None, [it.message, judged, offer]))
        return Panel(f"✓ {headline(it)}", "good", [*findings(it.findings), Aside(footer)])

    blocks: list[Block] = [f"Smallest failing case: `{it.case}`"] if it.case else []
    blocks.append(it.message)
    if it.run and it.run.raised and it.run.raised.where and it.cause == "exception":
        blocks.append(Code(it.run.raised.where.text))
    blocks += findings(it.findings)
    if with_picture and (picture := _picture(it)):
        blocks.append(picture)
    if it.run and (output := _output(it.run)):
        blocks += [Aside("It printed:"), *output]
    blocks.append(Aside(f'{judged} `hint("{it.exercise}")` gives a nudge.'.strip()))
    return Panel(f"✗ {headline(it)}", "bad" if it.status == "failed" else "caution", blocks)


def _picture(it: Verdict) -> figures.Picture | None:
    picture = figures.illustrate(it.run) if it.run and it.findings else None
    return picture or (figures.compare(*it.difference.cells) if it.difference and it.difference.cells else None)


def observation(run: Run, place: str, wanted: Sequence[str]) -> Panel:
    """`wanted` names pictures, or `counters`. With none, the leading finding picks the picture."""
    is_clean = run.has_returned and not run.findings
    verdict_line = "No findings." if is_clean and run.backend == "emulator" else ""
    blocks = [*_output(run), f"{run.ending} {verdict_line}".strip(), *findings(run.findings)]
    if run.raised and run.raised.where and not run.findings:
        blocks.append(Code(run.raised.where.text))
    if "counters" in wanted and run.backend == "emulator":
        blocks.append(Code(text.counters(run)))
    pictures = (
        [figures.draw(name, run) for name in wanted if name in figures.NAMES] if wanted else [figures.illustrate(run)]
    )
    return Panel(f"Run in a separate process, on {place}", "plain", [*blocks, *filter(None, pictures)])
