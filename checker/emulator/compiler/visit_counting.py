"""Makes a function count each thread's visits to each stretch of its code, and trace the first of them.

runtime/counters.c puts the traces of a warp's lanes in step. This adds no site, so findings stay as they are.
"""

from checker.emulator.compiler.builder import Pass
from checker.emulator.compiler.costs import Costs, Stretch
from checker.emulator.compiler.count_points import CountPoint, Operation
from checker.emulator.compiler.ir import Instruction, Value
from checker.emulator.compiler.loop_shapes import LoopShape
from checker.emulator.compiler.program import SourceLine
from checker.emulator.compiler.writer import Writer
from checker.frozen import copy_with


class VisitCounter(Pass):
    def __init__(self, out: Writer, points: list[CountPoint]) -> None:
        """Adds to `points`, which a module's functions share."""
        self._out, self._points, self._costs = out, points, Costs(out.unit, out.function)
        self._blocks = list(out.function.blocks.values())
        self._targets = out.function.successors
        self._visits: dict[int, list[int]] = {}  # by instruction: the points to count before it
        self._accesses: dict[int, list[tuple[int, Value]]] = {}
        self._is_traced = out.temporary("i1")
        self._add_points()

    def before(self, step: Instruction) -> None:
        out = self._out
        for point in self._visits.get(id(step), []):
            is_traced = out.let(f"icmp ne i64 {out.runtime('visit', point, returns='i64')}, 0")
            out.emit(f"store i1 {is_traced}, ptr {self._is_traced}")
        for point, pointer in self._accesses.get(id(step), []):
            size = out.widen(step.operands[2]) if step.detail.startswith("llvm.mem") else step.type.size
            after = out.begin_if(out.let(f"load i1, ptr {self._is_traced}"))
            out.runtime("trace_visit", point, out.value(pointer), size)
            out.end_if(after)

    def _add_points(self) -> None:
        stretches, loops, points = self._costs.stretches, self._costs.loops, self._points
        # A loop's plain test needs no counter of its own: it runs about as often as the block after it.
        tests = {loop.first for loop in loops if self._is_plain_test(loop)}
        owners: dict[int, int] = {}  # by block
        ends: dict[int, int] = {}  # by block: one past its last point
        governors = self._governors()
        for at, stretch in enumerate(stretches):
            if stretch.first == at and at not in tests:
                owners[at] = len(points)
                test = stretches[at - 1].operations if at - 1 in tests else ()
                governor = at if any(loop.first == at for loop in loops) else governors[at]
                parent = owners.get(governors[at] if governor == at else governor, -1)
                self._add_stretch(stretch, self._branch_line(governor), parent, test)
            else:
                owners[at] = owners[at - 1]
            for loop in (loop for loop in reversed(loops) if loop.last == at):
                self._add_turn_end(loop, owners[at])
            ends[at] = len(points)
        for loop in loops:  # Inner ones come later, and so win.
            span = ends[loop.first - 1], ends[loop.last]
            points[span[0] : span[1]] = [copy_with(point, loop=span) for point in points[span[0] : span[1]]]

    def _is_plain_test(self, loop: LoopShape) -> bool:
        stretch, ways = self._costs.stretches[loop.first], self._targets[loop.first]
        is_test = len(ways) == 2 and ways[0] == loop.first + 1 <= loop.last < ways[1]
        has_call = any(
            step.opcode in ("call", "enter") and "builtin" not in step.detail for step in self._blocks[loop.first]
        )
        starts_loop = any(other.first == loop.first + 1 for other in self._costs.loops)
        return is_test and not (stretch.accesses or has_call or starts_loop)

    def _add_stretch(self, stretch: Stretch, line: SourceLine, parent: int, more: tuple[Operation, ...]) -> None:
        points, owner = self._points, len(self._points)
        first = next(step for step in self._blocks[stretch.first] if step.opcode != "phi")
        self._visits.setdefault(id(first), []).append(owner)
        points.append(CountPoint(line, owner, (0, 0), parent, (*more, *stretch.operations)))
        for step, pointer, at, access in stretch.accesses:
            self._accesses.setdefault(id(step), []).append((len(points), pointer))
            points.append(CountPoint(at, owner, (0, 0), access=access))

    def _add_turn_end(self, loop: LoopShape, parent: int) -> None:
        """Where there are several ways back, as with `continue`, the lanes meet here before the next turn."""
        ways_back = [at for at in range(loop.first, loop.last + 1) if loop.first in self._targets[at]]
        if len(ways_back) > 1:
            point = len(self._points)
            self._points.append(CountPoint(self._branch_line(loop.first), point, (0, 0), parent))
            for at in ways_back:
                self._visits.setdefault(id(self._blocks[at][-1]), []).append(point)

    def _governors(self) -> list[int]:
        """For each block, the nearest whose branch decides whether it runs, or -1."""
        governors = [-1] * len(self._blocks)
        for at, ways in enumerate(self._targets):
            for inner in range(at + 1, self._out.function.join_after(at)) if len(ways) > 1 else ():
                governors[inner] = at
        return governors

    def _branch_line(self, at: int) -> SourceLine:
        debug, function = self._out.unit.debug, self._out.function
        lines = (debug.users_line(step.debug) for step in reversed(self._blocks[at] if at >= 0 else []))
        return next(filter(None, lines), debug.line(function.debug))
