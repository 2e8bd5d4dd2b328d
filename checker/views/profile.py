"""A run's profile, as text and as JSON."""

import math
import textwrap
from collections.abc import Sequence
from typing import Any

from checker.diagnosis.slowness import LIMITS, duration, explain
from checker.diagnosis.wording import count
from checker.emulator.timing.records import KernelProfile, Profile, SlowCause
from checker.source.texts import Location

_WIDTH, _SHOWN_KERNELS, _SHOWN_CAUSES = 100, 12, 3
HEADING = "Profile. Every time is an estimate for an H100, not a measurement."
_THE_REST = " The rest goes on the host's calls and waits, and on any memsets and copies within the device."
MISSING = "There is no profile, as the program did not run to an end that the emulator could see."


def summary(kernel: KernelProfile) -> str:
    """Its time, its limit and its ceiling."""
    whole, own = (duration(seconds) for seconds in (kernel.seconds + kernel.launch_seconds, kernel.seconds))
    if kernel.launches == 1:
        time = f"About {own}, or {whole} with its launch."
    else:
        each = duration(kernel.seconds / kernel.launches)
        time = f"About {each} each, or {whole} for all {kernel.launches:,} with their launches."
    limit = {"memory": "dram", "arithmetic": "arithmetic"}[kernel.ceiling] if kernel.is_near_ceiling else kernel.limit
    sentences = [time, f"It is limited by {LIMITS[limit]}."]
    share = f"{kernel.ceiling_share:.0%}" if kernel.ceiling_share >= 0.01 else "under 1%"
    if kernel.is_near_ceiling:
        sentences.append(f"It is near the {kernel.ceiling} ceiling, at {share}, so there is little left to gain.")
    elif kernel.limit == "launch" and not kernel.causes:
        sentences.append("It has too little work for its own speed to matter.")
    elif kernel.lines:
        sentences.append(f"It reaches {share} of the {kernel.ceiling} ceiling.")
        sentences += [] if kernel.causes else ["No cause that the profile knows would save much."]
    return " ".join(sentences)


def title(kernel: KernelProfile) -> str:
    grid, block = (" x ".join(f"{size:,}" for size in _used(sizes)) for sizes in (kernel.grid, kernel.block))
    blocks = "block" if math.prod(kernel.grid) == 1 else "blocks"
    threads = "thread" if math.prod(kernel.block) == 1 else "threads"
    return f"{kernel.name}, {grid} {blocks} of {block} {threads}" if kernel.lines else kernel.name


def _used(sizes: Sequence[int]) -> Sequence[int]:
    return sizes[: 3 if sizes[2] > 1 else 2 if sizes[1] > 1 else 1]


def shown_kernels(profile: Profile) -> list[KernelProfile]:
    """The slowest, in the program's order."""
    slowest = sorted(profile.kernels, key=lambda kernel: -kernel.seconds - kernel.launch_seconds)[:_SHOWN_KERNELS]
    return [kernel for kernel in profile.kernels if kernel in slowest]


def totals(profile: Profile) -> str:
    if not profile.timeline:
        return "The program gave the device no work."
    launches = sum(kernel.launches for kernel in profile.kernels)
    kernel_seconds = sum(kernel.seconds + kernel.launch_seconds for kernel in profile.kernels)
    kernels = duration(kernel_seconds)
    copies = f"copies to and from the host take {duration(profile.copy_seconds)}" if profile.copy_seconds else ""
    parts = [
        f"{launches:,} {'launch takes' if launches == 1 else 'launches take'} {kernels}" if launches else "",
        copies,
    ]
    listed = (profile.copy_seconds + kernel_seconds) / profile.seconds
    remark = " Some of that overlaps." if listed > 1.05 else _THE_REST if listed < 0.95 else ""
    hidden = len(profile.kernels) - _SHOWN_KERNELS
    rest = f" Not listed: {count(hidden, 'quicker kernel')}." if hidden > 0 else ""
    shares = ", and ".join(filter(None, parts)) or "only memsets"
    return f"In all, about {duration(profile.seconds)}: {shares}.{remark}{rest}"


def _placed(words: str, where: Location | None) -> str:
    return f"{words}  {where or ''!s:>{max(_WIDTH - len(words) - 2, 1)}}".rstrip()


def _wrapped(words: str, indent: int) -> list[str]:
    margin = " " * indent
    return textwrap.wrap(words, _WIDTH, initial_indent=margin, subsequent_indent=margin, break_on_hyphens=False)


def _causes(causes: Sequence[SlowCause]) -> list[str]:
    lines = []
    for number, cause in enumerate(causes[:_SHOWN_CAUSES], 1):
        words = explain(cause)
        lines.append(_placed(f"  {number}. {words.title}: about {duration(cause.saving)} to save", cause.where))
        lines += [f"       {cause.where.text}"] if cause.where and cause.where.text else []
        lines += [*_wrapped(words.fact, 5), *_wrapped(words.advice, 5)]
    return lines


def text(profile: Profile | None) -> str:
    if not profile:
        return MISSING
    sections = [
        [_placed(title(kernel), kernel.where), *_wrapped(summary(kernel), 2), *_causes(kernel.causes)]
        for kernel in shown_kernels(profile)
    ]
    sections.append([*_wrapped(totals(profile), 0), *_causes(profile.copy_causes)])
    return "\n\n".join([HEADING, *map("\n".join, sections)])


def _place(where: Location | None) -> dict[str, Any]:
    return {"file": where and where.file, "line": where and where.line}


def _ms(seconds: float) -> float:
    return round(1000 * seconds, 6)


def _cause(cause: SlowCause) -> dict[str, Any]:
    words = explain(cause)
    figures = {"saving_ms": _ms(cause.saving), "figure": round(cause.figure, 2), "ideal": round(cause.ideal, 2)}
    return {"cause": cause.id, **_place(cause.where), **figures, **words._asdict()}


def _kernel(kernel: KernelProfile) -> dict[str, Any]:
    return {
        "kernel": kernel.name,
        **_place(kernel.where),
        "grid": kernel.grid,
        "block": kernel.block,
        "launches": kernel.launches,
        "estimated_ms": _ms(kernel.seconds),
        "launch_ms": _ms(kernel.launch_seconds),
        "limit": kernel.limit,
        "ceiling": kernel.ceiling,
        "ceiling_share": round(kernel.ceiling_share, 3),
        "near_ceiling": kernel.is_near_ceiling,
        "active_lanes": round(kernel.active_lanes, 3),
        "lines": [{**_place(where), "share": round(share, 3)} for where, share in kernel.lines],
        "causes": list(map(_cause, kernel.causes)),
    }


def as_json(profile: Profile) -> dict[str, Any]:
    return {
        "estimated_for": "H100",
        "estimated_ms": _ms(profile.seconds),
        "copy_ms": _ms(profile.copy_seconds),
        "kernels": list(map(_kernel, profile.kernels)),
        "copy_causes": list(map(_cause, profile.copy_causes)),
        "timeline": [
            {"what": span.what, "name": span.name, "stream": span.stream.number, **_place(span.where)}
            | {"start_ms": _ms(span.start), "end_ms": _ms(span.end)}
            for span in profile.timeline
        ],
        "timeline_is_whole": profile.is_timeline_whole,
    }
