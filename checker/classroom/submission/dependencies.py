"""Finds which cells an answer depends on."""

from collections.abc import Sequence

from checker.source.cell_analysis import ANYTHING, Code


def needed(cells: Sequence[Code], answer: int, end: int, name: str) -> list[int]:
    """The positions of the cells to run for `name`, in order.

    They come from those before `end`. A later cell is taken, and run before the answer, only for a name that no
    earlier one defines: the notebook was then run out of order.
    """
    modules = frozenset().union(*(cell.imports for cell in cells))
    defined_early = frozenset().union(*(cell.defines for cell in cells[:end]))
    chosen, wanted, setters = {answer}, {name, ANYTHING}, set[str]()
    while True:
        size = len(chosen), len(wanted), len(setters)
        wanted.update(*(cells[position].reads for position in chosen))
        for position, cell in enumerate(cells):
            if position >= end:
                if cell.defines & (wanted - defined_early - {ANYTHING}):
                    chosen.add(position)
            elif (cell.defines | cell.assigns_inside | (cell.may_change - modules)) & wanted or cell.reads & setters:
                chosen.add(position)
                setters |= cell.defines if cell.assigns_inside & wanted else set()
        if size == (len(chosen), len(wanted), len(setters)):
            early = [position for position in sorted(chosen) if position < end]
            before = [position for position in early if position < answer]
            return [*before, *(position for position in sorted(chosen) if position >= end), *early[len(before) :]]
