"""The visual vocabulary. Each meaning has its own pattern or lightness, so that none depends on colour."""

from dataclasses import dataclass

from checker.figures.lettering import Font

PAPER, INK, MUTED, RULE = "#ffffff", "#1c2530", "#55606e", "#b9c1cb"
DIVIDER = "#e3e7ec"
BLUE, RED, AMBER = "#1d5c9e", "#b3261e", "#8a5a00"

TITLE, BOLD, BODY, SMALL = Font(13.5, "bold"), Font(12, "bold"), Font(12), Font(11)
CODE, SMALL_CODE, TINY = Font(12, "code"), Font(10.5, "code"), Font(10.5)


@dataclass(frozen=True)
class Look:
    """How a shape is painted. One on a higher layer covers one on a lower."""

    fill: str = "none"
    edge: str = "none"
    weight: float = 1
    is_dashed: bool = False
    hatch: str = ""
    hatch_colour: str = RULE
    layer: int = 1


PANEL = Look("#f3f5f8", layer=0)
PLAIN = Look(PAPER, MUTED)
EMPTY = Look(PAPER, RULE)
ABSENT = Look(PAPER, MUTED, is_dashed=True)
USED = Look("#a9cbee", BLUE)
HELD = Look("#e2eefa", BLUE)
HOST = Look("#fdf1d6", AMBER)
WRONG = Look("#fde7e4", RED, 1.3, hatch="////", hatch_colour="#d9675e", layer=2)
ALERT = Look("#fff5f3", RED, 2, layer=2)
ELSEWHERE = Look("#f5c97a", AMBER, hatch="---", hatch_colour="#d9a441")  # wrong too, but not this finding
FREED = Look("#eceef1", MUTED, is_dashed=True, hatch="xxx", hatch_colour="#a5adb8")
PADDING = Look("#f7f7f4", RULE, hatch="...", hatch_colour="#a5adb8")
OUTLINE = Look(edge=INK, weight=1.8, layer=3)
CHIP = Look("#e9edf2", layer=0)
PLATE = Look(PAPER, layer=5)
