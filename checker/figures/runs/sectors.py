"""One warp's addresses on the 32-byte sectors of global memory, or on the banks of shared memory."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from checker.diagnosis import wording
from checker.emulator.events import Launched
from checker.emulator.hardware import WARP_SIZE
from checker.emulator.runtime.abi import Space
from checker.figures import looks, words
from checker.figures.picture import Picture
from checker.figures.sheet import LEFT, RIGHT, Sheet

_BANKS, _SECTOR, _WORD = 32, 32, 4  # the last two in bytes
_MOST_LINES, _LANE = 3, (RIGHT - LEFT) / WARP_SIZE  # the second is the width of one thread's column


@dataclass
class Request:
    """What the lanes of one warp asked for together, on one pass through one place in the kernel."""

    line: int
    writes: bool
    is_shared: bool
    size: int
    addresses: dict[int, int] = field(default_factory=dict)  # by lane

    def units(self, unit: int) -> set[int]:
        """The numbers of the pieces of `unit` bytes that it touches."""
        spans = (range(start // unit, (start + self.size - 1) // unit + 1) for start in self.addresses.values())
        return {piece for span in spans for piece in span}

    @property
    def loads(self) -> Counter[int]:
        """How many different words each bank is asked for."""
        return Counter(word % _BANKS for word in self.units(_WORD))

    @cached_property
    def cost(self) -> int:
        """Its sectors, or the turns that the busiest bank takes."""
        return max(self.loads.values()) if self.is_shared else len(self.units(_SECTOR))

    @property
    def least(self) -> int:
        """What so many bytes must cost."""
        return -(-len(set(self.addresses.values())) * self.size // (_BANKS * _WORD if self.is_shared else _SECTOR))


@dataclass(frozen=True)
class Scene:
    launch: Launched
    requests: list[Request]  # all that the most wasteful place made; none if the launch was too large to record
    has_diverged: bool = False  # or if its lanes took different paths

    @property
    def average(self) -> float:
        return sum(request.cost for request in self.requests) / len(self.requests)

    @property
    def typical(self) -> Request:
        average = self.average
        return min(self.requests, key=lambda request: (abs(request.cost - average), -len(request.addresses)))


def scene_of(launch: object) -> Scene | None:
    if not (isinstance(launch, Launched) and launch.counts):
        return None
    buffers = {use.buffer.number: use.buffer for use in launch.uses if use.buffer.space in (Space.GLOBAL, Space.SHARED)}
    sites: dict[tuple[int, bool], dict[tuple[int, int, int], Request]] = defaultdict(dict)
    visits: Counter[tuple[int, int]] = Counter()
    columns = ["site", "thread", "buffer", "offset", "size", "writes", "line"]
    recorded = launch.accesses[columns].tolist() if launch.accesses is not None and launch.access_stride == 1 else []
    for site, thread, number, offset, size, writes, line in recorded:
        if buffer := buffers.get(number):
            block, inside = divmod(thread, launch.block_size)
            is_shared, (warp, lane) = buffer.space == Space.SHARED, divmod(inside, WARP_SIZE)
            visits[site, thread] += 1
            new = Request(line, bool(writes), is_shared, min(max(size, 1), 16))
            request = sites[site, is_shared].setdefault((block, warp, visits[site, thread]), new)
            request.addresses[lane] = buffer.position + offset

    def waste(requests: list[Request]) -> tuple[float, bool, int]:
        # Among equals shared memory wins, so that a mended conflict is seen to be gone.
        cost, least = sum(request.cost for request in requests), sum(request.least for request in requests)
        return cost / least, requests[0].is_shared, cost

    worst = max((list(requests.values()) for requests in sites.values()), key=waste, default=[])
    if not worst:
        return Scene(launch, [])
    # Each lane's k-th visit is one request only while the lanes stay together. If they part, more are counted.
    line = worst[0].line
    rebuilt = sum(request.line == line for requests in sites.values() for request in requests.values())
    own = (counts for counts in launch.counts if counts.where and counts.where.line == line)
    has_diverged = rebuilt < sum(
        counts.load_requests + counts.store_requests + counts.shared_requests for counts in own
    )
    return Scene(launch, [] if has_diverged else worst, has_diverged)


def draw(scene: Scene) -> Picture:
    caption, kernel = "A request is what the 32 threads of one warp ask for together.", f"`{scene.launch.kernel}`"
    if scene.requests:
        request = scene.typical
        unit, description = "turn" if request.is_shared else "sector", "write" if request.writes else "read"
        setting = f"The most wasteful access of {kernel} makes {wording.count(len(scene.requests), 'request')}, "
        setting += (
            f"at {scene.average:.3g} {unit}{'s' if scene.average != 1 else ''} on average. This takes {request.cost}"
        )
        if request.is_shared:
            setting += ": a bank conflict." if request.cost > request.least else ": no bank conflict."
        else:
            setting += f", and uses {len(request.units(1)):,} of their {request.cost * _SECTOR:,} bytes."
        sheet = Sheet(
            f"A typical {description} of {'shared ' if request.is_shared else ''}memory on line {request.line}", setting
        )
        sheet.ticks(sheet.y + 2, [(_lane_x(lane), str(lane)) for lane in (*range(0, WARP_SIZE, 4), WARP_SIZE - 1)])
        for lane in range(WARP_SIZE):
            sheet.circle(_lane_x(lane), sheet.y + 16, 6, looks.HELD if lane in request.addresses else looks.ABSENT)
        sheet.y += 22
        (_draw_banks if request.is_shared else _draw_sectors)(sheet, request)
    else:
        why = "A warp's threads take different paths, so no one request is typical."
        why = why if scene.has_diverged else "Only a smaller launch keeps its addresses."
        sheet = Sheet(f"What each line of {kernel} asks of memory", why)
    told = _draw_counts(sheet, scene.launch)
    return sheet.finish("sectors", caption, told, "From the emulator's counts, not measured on a GPU.")


def _lane_x(lane: int) -> float:
    return LEFT + (lane + 0.5) * _LANE


def _draw_sectors(sheet: Sheet, request: Request) -> None:
    sectors, top = sorted(request.units(_SECTOR)), sheet.y + 48
    places = np.arange(len(sectors)) + 0.3 * (np.diff(sectors, prepend=sectors[0]) > 1).cumsum()
    width = min((RIGHT - LEFT) / (places[-1] + 1), 115)
    lefts = dict(zip(sectors, ((LEFT + RIGHT - width * (places[-1] + 1)) / 2 + places * width).tolist(), strict=True))
    for left in lefts.values():
        sheet.box(left, top, width, 26, looks.PADDING)
        sheet.box(left, top, width, 26, looks.Look(edge=looks.INK, layer=3))
    for lane, address in request.addresses.items():
        sector, byte = divmod(address, _SECTOR)
        x, size = lefts[sector] + byte / _SECTOR * width, max(min(request.size, _SECTOR - byte) / _SECTOR * width, 2)
        sheet.box(x, top, size, 26, looks.Look(looks.USED.fill if size > 6 else looks.BLUE, looks.BLUE, layer=2))
        sheet.line([(_lane_x(lane), sheet.y), (x + size / 2, top)], looks.BLUE)
    sheet.y = top + 32
    sheet.legend({looks.EMPTY: "a sector of 32 bytes", looks.USED: "bytes used", looks.PADDING: "moved for nothing"})


def _draw_banks(sheet: Sheet, request: Request) -> None:
    loads, top, step = request.loads, sheet.y + 48, min(70 / request.cost, 12)
    for lane, address in request.addresses.items():
        sheet.line([(_lane_x(lane), sheet.y), (_lane_x(address // _WORD % _BANKS), top)], looks.BLUE)
    for bank in range(_BANKS):
        left, served = LEFT + bank * _LANE, min(loads[bank], request.least)
        sheet.box(left, top, _LANE, 18, looks.HELD if served else looks.EMPTY)
        sheet.text(_lane_x(bank), top + 9, str(bank) if bank % 4 == 0 else "", looks.TINY, align="centre")
        for start, words_asked, look in ((0, served, looks.USED), (served, loads[bank] - served, looks.WRONG)):
            if words_asked:
                sheet.box(left + 2, top + 21 + step * start, _LANE - 4, step * words_asked, look)
    sheet.y = top + 28 + step * request.cost
    waiting = {looks.WRONG: "words that wait"} if request.cost > request.least else {}
    sheet.legend({looks.HELD: "a bank", looks.USED: "words served at once"} | waiting)


def _draw_counts(sheet: Sheet, launch: Launched) -> str:
    bars = [
        (cost / requests, counts.where, unit)
        for counts in launch.counts
        for cost, requests, unit in (
            (counts.load_sectors, counts.load_requests, "sectors a read"),
            (counts.store_sectors, counts.store_requests, "sectors a write"),
            (counts.bank_conflicts + counts.shared_requests, counts.shared_requests, "bank turns"),
        )
        if requests
    ]
    bars = sorted(bars, key=lambda bar: -bar[0])[:_MOST_LINES]
    sheet.heading("The average request of each line, over the whole launch")
    for cost, where, unit in bars:
        width = 300 * min(cost, WARP_SIZE) / WARP_SIZE
        sheet.text(LEFT, sheet.y + 6, words.code_of(where), looks.SMALL_CODE)
        sheet.box(LEFT, sheet.y + 15, width, 11, looks.USED)
        sheet.text(LEFT + width + 6, sheet.y + 21, f"{unit}: {cost:.3g}", looks.SMALL)
        sheet.y += 34
    return "; ".join(f"{words.line_of(where)}, {unit}: {cost:.3g}" for cost, where, unit in bars) + "."
