"""Lays out a verdict or an observed run as a panel."""

from collections.abc import Sequence

from checker import figures
from checker.diagnosis.findings import Finding
from checker.emulator.events import NotChecked
from checker.judging.endings import explain, is_unfinished
from checker.judging.verdict import Verdict
from checker.views import profile, text
from checker.views.blocks import Aside, Block, Code, Folded, Panel, Tone
from checker.worker.run import Run

_SHOWN_FINDINGS = 4
_SHOWN_CHARACTERS = 3000
_SHOWN_LINES = 40


def findings(found: Sequence[Finding]) -> list[Block]:
    blocks: list[Block] = list(found[:_SHOWN_FINDINGS])
    if len(found) > _SHOWN_FINDINGS:
        blocks.append(Aside(f"... and {len(found) - _SHOWN_FINDINGS} more. Fix the first; others often go with it."))
    return blocks


def not_checked(gaps: Sequence[NotChecked]) -> list[Block]:
    return [Aside(sentence) for sentence in text.not_checked(gaps)]


def _output(whole: str) -> list[Block]:
    shown = "".join(whole[:_SHOWN_CHARACTERS].splitlines(keepends=True)[:_SHOWN_LINES])
    rest = f"\n... and {len(whole) - len(shown):,} more characters" if shown != whole else ""
    return [Code(shown + rest)] if whole.strip() else []


def _printed(outcome: Verdict) -> list[Block]:
    if not outcome.printed:
        return [Aside("It printed:"), *shown] if outcome.run and (shown := _output(outcome.run.stdout)) else []
    blocks: list[list[Block]] = [
        [Aside("It printed:" if case == outcome.case else f"With `{case}`, it printed:"), *_output(output)]
        for case, output in outcome.printed
    ]
    others = [block for case in blocks[1:] for block in case]
    return [*blocks[0], Folded("What it printed in the larger cases", others)] if others else blocks[0]


def headline(outcome: Verdict) -> str:
    words = {
        "passed": "passed",
        "failed": "not checked" if outcome.cause == "unusable" else "not passed yet",
        "not-attempted": "not attempted",
        "unsupported": "could not be judged",
    }
    return f"{outcome.exercise}: {words[outcome.status]}"


def verdict(
    outcome: Verdict, with_picture: bool = True, with_solution: bool = False, about: Sequence[Block] = ()
) -> Panel:
    """`about` says which code was judged. The last block is the footer, which offers a hint."""
    judged = " ".join(filter(None, [outcome.judged_by and f"Judged by {outcome.judged_by}.", outcome.note]))
    nudge = f'`hint("{outcome.exercise}")` gives a nudge.' if outcome.cause != "unusable" else ""
    if outcome.status == "passed":
        offer = f'Compare with `solution("{outcome.exercise}")`.' if with_solution else ""
        footer = Aside(" ".join(filter(None, [outcome.message, judged, offer])))
        gaps = not_checked(outcome.run.not_checked) if outcome.run else []
        blocks = [*findings(outcome.findings), *gaps, *_printed(outcome), *about, footer]
        return Panel(f"✓ {headline(outcome)}", "good", blocks)
    diagnosis = _diagnosis(outcome, with_picture)
    if outcome.status == "not-attempted":
        lead = ["The starter is unchanged. This is what it does wrong."] if diagnosis else []
        footer = Aside(f"Change the answer's cell and run it, then check again. {nudge}")
        return Panel(headline(outcome), "plain", [*lead, *diagnosis, *about, footer])
    tone: Tone = "bad" if outcome.status == "failed" and outcome.cause != "unusable" else "caution"
    return Panel(f"✗ {headline(outcome)}", tone, [*diagnosis, *about, Aside(f"{judged} {nudge}".strip())])


def _diagnosis(outcome: Verdict, with_picture: bool) -> list[Block]:
    run = outcome.run
    blocks: list[Block] = [f"Failing case: `{outcome.case}`"] if outcome.case else []
    blocks += filter(None, [outcome.message, outcome.origin])
    if run and run.raised and run.raised.where and outcome.cause == "exception" and not is_unfinished(run):
        blocks.append(Code(run.raised.where.text))
    blocks += findings(outcome.findings)
    if with_picture and (picture := _picture(outcome)):
        blocks.append(picture)
    return [*blocks, *_printed(outcome)]


def _picture(outcome: Verdict) -> figures.Picture | None:
    picture = figures.illustrate(outcome.run) if outcome.run and outcome.findings else None
    cells = outcome.difference.cells if outcome.difference else None
    return picture or (figures.compare(*cells) if cells and cells[0].size > 1 else None)


def compilation(run: Run, name: str) -> Panel:
    ending = Aside(f"`{name}` compiles. Its check will run it.") if run.has_returned else explain(run)
    return Panel("", "plain", [*_output(run.stdout + run.stderr), ending, *findings(run.findings)])


def observation(run: Run, place: str, wanted: Sequence[str], steps: Sequence[Block] = ()) -> Panel:
    """`wanted` names pictures, or `counters`. With no picture named, the leading finding picks the picture."""
    is_clean = run.has_returned and not run.findings
    verdict_line = f"No findings. {run.checked}" if is_clean and run.backend == "emulator" else ""
    plots = [
        figures.Picture("plot", plot.png, "image/png", "", "A plot that this cell drew.", plot.width)
        for plot in (run.value if isinstance(run.value, list) else ())
    ]
    ending = f"{explain(run)} {verdict_line}".strip()
    blocks = [*_output(run.stdout + run.stderr), *plots, ending, *findings(run.findings), *not_checked(run.not_checked)]
    if run.raised and run.raised.where and not run.findings:
        blocks.append(Code(run.raised.where.text))
    if "counters" in wanted and run.backend == "emulator":
        blocks.append(Code(text.counters(run)))
    if "profile" in wanted and run.backend == "emulator" and run.has_compiled:
        blocks.append(Code(profile.text(run.profile)))
    closing = [Aside(text.ESTIMATES)] if run.has_read_a_time or run.profile else []
    pictures = [figures.draw(name, run) for name in wanted if name in figures.NAMES] or [figures.illustrate(run)]
    return Panel(
        f"Run in a separate process, on {place}", "plain", [*blocks, *filter(None, pictures), *steps, *closing]
    )
