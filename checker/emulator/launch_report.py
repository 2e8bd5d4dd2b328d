"""Turns the runtime's records of one launch into a `Launched` event."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice
from typing import Any, TypeVar, cast

import numpy as np

from checker.emulator import events
from checker.emulator.compiler.program import Kernel
from checker.emulator.datatypes import DataType
from checker.emulator.events import Argument, Array, Buffer, Dimensions, Operation, Target
from checker.emulator.memory import Allocation
from checker.emulator.module import LoadedModule
from checker.emulator.runtime.abi import Abort, Action, Gap, Lack, LaunchState, Problem, SiteFlag, Space
from checker.frozen import copy_with
from checker.source.texts import Location

_TABLE_ENTRIES = 256
_LISTED_USES, _LISTED_STORES = 4096, 32
_ASSUMED_ORDERS = {Gap.LOCKSTEP: "lockstep", Gap.TICKET: "unfenced-count", Gap.CACHED: "stale-cache"}
_GAPS = {
    Gap.RELAXATION: "whether it matters if this read of `{}` comes before or after other threads' atomics on it",
    Gap.EARLY_STOP: "whether it matters which threads see `{}` change in time to return",
    Gap.LOCK_ORDER: "whether this use of `{}` is safe in every order in which threads could take their lock. It or "
    "the use before it is outside the lock, so that depends on what the thread knows of the others' progress",
    Gap.BIT_FIELDS: "whether each bit field of `{}` is set before it is read. In a kernel, to set one counts for its "
    "neighbours too",
    Gap.OLD_GENERATOR: "whether this generator's numbers came before, as millions of others were seeded after it",
}
_MOST_SHARED_PARTS = 1024
T = TypeVar("T")
ACCESS = np.dtype(
    [(name, np.int64) for name in ("thread", "buffer", "offset", "size", "writes", "line", "site", "atomic")]
)


class LaunchReport:
    """Made before the launch, to see the arguments as the kernel finds them."""

    def __init__(
        self,
        module: LoadedModule,
        kernel: Kernel,
        grid: Dimensions,
        block: Dimensions,
        shared: int,
        arguments: bytes,
        where: Location | None,
    ) -> None:
        self.module, self.memory, self.kernel = module, module.device.memory, kernel
        self.grid, self.block, self.shared, self.where = grid, block, shared, where
        self._values = arguments
        self._latest: tuple[object, events.Launched] | None = None
        self.arguments = tuple(
            self._argument(one.name, one.type, arguments[one.offset :], one.row_lengths) for one in kernel.parameters
        )
        self.variables = tuple(
            self._variable(variable.type, allocation)
            for variable, allocation in zip(module.program.variables, module.allocations, strict=True)
            if variable.symbol and variable.type and variable.space != Space.SHARED
        )
        self._declared = [
            (allocation, pointee.element or pointee)
            for one in self.arguments + self.variables
            if one.target and (pointee := one.type.target) and one.target.kind == "device"
            if (allocation := self.memory.owner_of(one.target.address))
        ]

    def update_arguments(self, earlier: bytes, values: bytes) -> list[str]:
        """Returns the names of those that have changed."""
        arguments, changed, self._values = list(self.arguments), [], values
        for position, one in enumerate(self.kernel.parameters):
            place = slice(one.offset, one.offset + (8 if one.type.target else one.type.size))
            if values[place] != earlier[place]:
                arguments[position] = self._argument(one.name, one.type, values[place], one.row_lengths)
                changed.append(one.name)
        if (updated := tuple(arguments)) != self.arguments:  # An event holds no value of a float or a struct.
            self.arguments = updated
        return changed

    @property
    def is_reusable(self) -> bool:
        """Whether it holds for as long as the allocations do. An address that lies in memory may change sooner."""
        kinds = [one.type.target for one in self.arguments]
        kinds += [variable.type for variable in self.module.program.variables if variable.symbol]
        is_on_device = all(one.target.buffer for one in self.arguments if one.target)
        return is_on_device and not any(kind and (kind.element or kind).target for kind in kinds)

    def declare_elements(self) -> None:
        for allocation, element in self._declared:
            allocation.element = element

    def _argument(self, name: str, kind: DataType, raw: bytes, row_lengths: tuple[int | str, ...] = ()) -> Argument:
        if kind.target:
            return self._pointer(name, kind, int.from_bytes(raw[:8], "little"), row_lengths)
        is_integer = len(kind.scalars) == 1 and kind.scalars[0].kind == "int"
        integer = int.from_bytes(raw[: kind.size], "little", signed=True) if is_integer else None
        return self._shared((name, id(kind), integer), Argument, name, kind, None, (), integer)

    def _shared(self, key: object, make: Callable[..., T], *fields: Any) -> T:
        """Launches that differ still have most parts in common. Each is made, and sent, only once."""
        parts = self.module.event_parts
        if (part := parts.get(key)) is None:
            if len(parts) > _MOST_SHARED_PARTS:
                parts.clear()
            part = parts[key] = make(*fields)
        return cast(T, part)

    def _variable(self, kind: DataType, allocation: Allocation) -> Argument:
        name = allocation.buffer.name or ""
        if kind.target:
            return self._argument(name, kind, allocation.data.tobytes())
        element = kind.element or kind
        return self._pointer(name, DataType(kind.name, 8, target=element), allocation.buffer.address)

    def _pointer(self, name: str, kind: DataType, address: int, row_lengths: tuple[int | str, ...] = ()) -> Argument:
        allocation, entries = self.memory.owner_of(address), list[Target]()

        def argument() -> Argument:
            return Argument(name, kind, self.memory.describe(address), tuple(entries), row_lengths=row_lengths)

        if allocation and kind.target and not allocation.is_freed:
            buffer = allocation.buffer
            if not kind.target.target:
                return self._shared((self.kernel.symbol, name, kind, buffer.number, address), argument)
            offsets = range(address - buffer.address, buffer.size - 7, 8) if address >= buffer.address else ()
            for start in offsets[:_TABLE_ENTRIES]:
                entry = int.from_bytes(allocation.data[start : start + 8].tobytes(), "little")
                is_set = allocation.state[start : start + 8].all()
                entries.append(self.memory.describe(entry) if is_set else Target(entry, "unset"))
        return argument()

    def event(
        self,
        state: LaunchState,
        sites: Array,
        faults: Array,
        reached: dict[int, tuple[int, int]],
        accesses: Array,
        is_library_kernel: bool,
    ) -> events.Launched:
        """`reached` says, by window, how far each buffer was read and written."""
        if state.fault_count or state.detailed:
            return self._event(state, sites, faults, reached, accesses, is_library_kernel)
        # In a loop, most launches leave just the records that the one before left.
        records = bytes(state), sites.tobytes(), reached, is_library_kernel
        if not self._latest or self._latest[0] != records:
            self._latest = records, self._event(state, sites, faults, reached, accesses, is_library_kernel)
        elif self._latest[1].arguments is not self.arguments:
            self._latest = records, copy_with(self._latest[1], arguments=self.arguments)
        return self._latest[1]

    def _event(
        self,
        state: LaunchState,
        sites: Array,
        faults: Array,
        reached: dict[int, tuple[int, int]],
        accesses: Array,
        is_library_kernel: bool,
    ) -> events.Launched:
        seen = zip(*(sites[field].tolist() for field in ("lowest", "highest", "second_highest", "bound")), strict=True)
        guards = [
            self._shared((site, figures), self._guard, site, *figures)
            for site, figures in enumerate(seen)
            if figures[0] <= figures[1]
        ]
        uses = (self._use(self._buffer(window), *ends) for window, ends in reached.items())
        return events.Launched(
            where=self.where,
            kernel=self.kernel.name,
            grid=self.grid,
            block=self.block,
            shared_bytes=self.shared,
            arguments=self.arguments,
            variables=self.variables,
            faults=self._faults(faults, reached) if state.fault_count else (),
            abort=Abort(state.abort),
            uses=tuple(islice(uses, _LISTED_USES)),
            guards=tuple(guard for guard in guards if guard.parameter),
            fixed_guards=tuple(guard for guard in guards if not guard.parameter),
            defined_at=self.module.locate(self.kernel.line) or self.where,
            decides_by_data=self.kernel.decides_by_data,
            is_library_kernel=is_library_kernel,
            stores=self._shared((self.kernel.symbol, "stores"), self._stores),
            can_store=self.kernel.stores,
            global_reads=state.global_reads,
            global_writes=state.global_writes,
            services=state.services,
            last_storing=(state.last_storing_x, state.last_storing_y, state.last_storing_z),
            accesses=self._accesses(accesses, sites) if state.detailed else None,
            access_stride=state.access_stride,
        )

    def gaps(self, state: LaunchState, sites: Array) -> Iterator[events.Event]:
        for number in np.flatnonzero(sites["gap"]).tolist():
            gap, name, where = Gap(sites["gap"][number]), self.module.program.sites[number].name, self.site_line(number)
            if gap in _ASSUMED_ORDERS:
                yield events.OrderAssumed(where, _ASSUMED_ORDERS[gap], self.kernel.name, name)
            else:
                yield events.NotChecked(where, _GAPS[gap].format(name))
        if state.is_inexact:
            what = f"some races in {self.kernel.name}, which has more fences and shared words than can be remembered"
            yield events.NotChecked(self.where, what)

    def _use(self, buffer: Buffer, read_end: int, write_end: int) -> events.BufferUse:
        return self._shared((id(buffer), read_end, write_end), events.BufferUse, buffer, read_end, write_end)

    def _buffer(self, window: int) -> Buffer:
        buffer = self.memory.by_window[window].buffer
        if buffer.owner != "module" or not any(
            self.module.allocations[number].window == window for number in self.module.dynamic_shared
        ):
            return buffer
        return replace(
            buffer, size=self.shared, where=self.module.locate(self.kernel.dynamic_shared_line) or self.where
        )

    def site_line(self, number: int) -> Location | None:
        return self.module.locate(self.module.program.sites[number].line) or self.where

    def _operation(self, number: int) -> Operation:
        site = self.module.program.sites[number]
        is_in_library = not self.module.locate(site.line)
        return Operation(self.site_line(number), site.action, site.size, site.name, site.element, is_in_library)

    def _stores(self) -> tuple[Operation, ...]:
        sites = self.module.program.sites
        numbers = (number for number in self.kernel.sites if sites[number].action in (Action.WRITE, Action.ATOMIC))
        stores = dict.fromkeys(store for store in map(self._operation, numbers) if not store.is_in_library)
        return tuple(islice(stores, _LISTED_STORES))

    def _faults(self, faults: Array, reached: dict[int, tuple[int, int]]) -> tuple[events.Fault, ...]:
        rows = [dict(zip(faults.dtype.names or (), row, strict=True)) for row in faults.tolist()]
        totals: dict[tuple[int, int, int], int] = {}
        for row in rows:
            cause = row["problem"], row["site"], row["other_site"]
            row["site_threads"] = totals.setdefault(cause, row["site_threads"])
        found = tuple(map(self._fault, rows))
        # An auditor's programs keep no IR, and nobody reads its findings.
        if not self.module.program.origin or all(fault.operation.is_in_library for fault in found):
            return found
        from checker.emulator.retracing.faults import LaunchRetracer  # It loads much of the compiler.

        written = {window for window, (_, write_end) in reached.items() if write_end}
        retracer = LaunchRetracer(self.module, self.kernel, self.grid, self.block, self._values, written, self.where)
        return tuple(
            retracer.explained(fault, row["site"], row["other_site"], row["address"] % 2**64)
            for fault, row in zip(found, rows, strict=True)
        )

    def _fault(self, row: dict[str, Any]) -> events.Fault:
        problem, address, target, neighbour = Problem(row["problem"]), row["address"] % 2**64, None, None
        if row["buffer"] >= 0:
            allocation = self.memory.by_window[row["buffer"]]
            kind = "freed" if problem == Problem.FREED else "device"
            target = Target(row["address"], kind, self._buffer(row["buffer"]))  # type: ignore[arg-type]
            if allocation.buffer.space == Space.GLOBAL:
                start = allocation.buffer.position
                allocation.arena.note_stray_writes(start + row["high"] + 16)
                reached = (self.memory.occupant(allocation.arena, start + row[end]) for end in ("low", "high"))
                neighbour = next((found.buffer for found in reached if found and found is not allocation), None)
        elif problem in (Problem.INVALID_POINTER, Problem.INVALID_CALLEE, Problem.INVALID_VTABLE):
            target = self.memory.describe(address)
        return events.Fault(
            problem=problem,
            operation=self._operation(row["site"]),
            target=target,
            variable=self._operation(row["variable"]) if row["variable"] >= 0 else None,
            other=self._operation(row["other_site"]) if row["other_site"] >= 0 else None,
            neighbour=neighbour,
            lack=Lack(row["lack"]),
            **{name: row[name] for name in "low high thread threads site_threads other_thread index bound".split()},
        )

    def _guard(self, number: int, lowest: int, highest: int, second_highest: int, bound: int) -> events.Guard:
        site, stride = self.module.program.sites[number], highest - second_highest if lowest < highest else 1
        size = bound + 1 if site.flags & SiteFlag.INCLUSIVE.value else bound
        return events.Guard(
            self.site_line(number), site.name, site.axes, highest, stride, size, lowest, site.is_shifted
        )

    def _accesses(self, sampled: Array, sites: Array) -> Array:
        accesses = np.empty(len(sampled), ACCESS)
        for name in ("thread", "offset", "size", "site"):
            accesses[name] = sampled[name]
        accesses["writes"] = sites["action"][sampled["site"]] != Action.READ
        accesses["atomic"] = sites["action"][sampled["site"]] == Action.ATOMIC
        windows, which = np.unique(sampled["buffer"], return_inverse=True)
        accesses["buffer"] = np.array([self._buffer(window).number for window in windows.tolist()], int)[which]
        numbers, which = np.unique(sampled["site"], return_inverse=True)
        places = map(self.site_line, numbers.tolist())
        accesses["line"] = np.array([where.line if where else 0 for where in places], int)[which]
        return accesses
