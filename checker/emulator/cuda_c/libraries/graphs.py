"""Graphs that are captured from streams. To launch one makes its calls again, each at its own line."""

from ctypes import c_int, c_size_t
from dataclasses import dataclass, field, replace
from typing import NamedTuple, cast

from checker.emulator import driver
from checker.emulator.cuda_c.api.runtime import WAITS, ApiCall, Function, Handle, Work, require, succeed
from checker.emulator.driver import Status
from checker.emulator.events import Stream
from checker.emulator.order import DEFAULT

_MODES = 3
# These take their stream last, and no argument points at anything but the bytes that they move.
_TRANSFERS = "copy copy_2d copy_to_symbol copy_from_symbol fill".split()
# These copy their arguments, and then call `ApiCall.submit`.
_LAUNCHES = "launch launch_cooperative launch_for_library".split()
# These queue nothing and wait for nothing.
_HARMLESS = (
    "take_error peek_error read_clock pointed constant attribute hint new_stream new_event stream_settings".split()
)


class _Node(NamedTuple):
    api: ApiCall
    stream: Stream
    work: Work


@dataclass
class Graph:
    name: str | None
    origin: Stream
    nodes: list[_Node]


class Instance(Graph):
    """What `cudaGraphInstantiate` makes of one."""


@dataclass
class _Capture:
    origin: Stream
    nodes: list[_Node] = field(default_factory=list)
    # For each stream that takes part, the latest node of each stream that it comes after.
    clocks: dict[Stream, dict[Stream, int]] = field(default_factory=dict)
    # Each record has a stand-in, as a graph leaves the program's own event alone.
    records: dict[driver.CudaEvent, tuple[driver.CudaEvent, dict[Stream, int]]] = field(default_factory=dict)

    def perform(self, api: ApiCall, function: Function, words: list[int]) -> Status | int:
        name = function.__name__
        if name == "record" and api.stream(words[1]) in self.clocks and not words[2]:
            return self._record(api, api.event(words[0]), api.stream(words[1]))
        if name == "stream_wait_event" and api.event(words[1]) in self.records and api.stream(words[0]) != DEFAULT:
            return self._wait(api, api.stream(words[0]), api.event(words[1]))
        if name in _TRANSFERS and words[-1] != WAITS:
            return self.add(api, api.stream(words[-1]), lambda again: cast(Status, function(again, *words)))
        if name not in (*_LAUNCHES, *_HARMLESS) and function.__module__ != __name__:
            api.unchecked.unsupported(f"`{api.site.callee}` while a stream is being captured")
        return function(api, *words)

    def add(self, api: ApiCall, stream: Stream, work: Work) -> Status:
        if stream not in self.clocks:
            api.unchecked.unsupported("work on another stream while one is being captured")
        self.nodes.append(_Node(api, stream, work))
        self.clocks[stream][stream] = len(self.nodes)
        return Status.SUCCESS

    def _record(self, api: ApiCall, event: driver.CudaEvent, stream: Stream) -> Status:
        stand_in = driver.CudaEvent(event.name, is_timed=False)
        self.records[event] = stand_in, dict(self.clocks[stream])
        self.nodes.append(_Node(api, stream, lambda again: driver.record(again.on(), stand_in)))
        return Status.SUCCESS

    def _wait(self, api: ApiCall, stream: Stream, event: driver.CudaEvent) -> Status:
        (stand_in, recorded), clock = self.records[event], self.clocks.setdefault(stream, {})
        clock |= {other: max(last, clock.get(other, 0)) for other, last in recorded.items()}
        self.nodes.append(_Node(api, stream, lambda again: driver.wait_for_event(again.on(), stand_in)))
        return Status.SUCCESS

    @property
    def is_joined(self) -> bool:
        return all(self.clocks[self.origin].get(stream) == clock.get(stream) for stream, clock in self.clocks.items())


def _capture(api: ApiCall) -> _Capture | None:
    return cast(_Capture | None, api.runtime.capture)


def begin_capture(api: ApiCall, number: int, mode: int) -> Status:
    stream, capture = api.stream(number), _capture(api)
    api.begin()
    require(mode < _MODES)
    require(stream != DEFAULT, Status.NOT_CAPTURABLE)
    if capture:
        require(stream not in capture.clocks, Status.ILLEGAL_STATE)
        api.unchecked.unsupported("two captures at once")
    api.runtime.capture = _Capture(stream, clocks={stream: {}})
    return Status.SUCCESS


def capture_status(api: ApiCall, stream: int, result: int) -> Status:
    capture = _capture(api)
    api.store(result, c_int(capture is not None and api.stream(stream) in capture.clocks))
    return Status.SUCCESS


def end_capture(api: ApiCall, number: int, result: int) -> Status:
    stream, capture = api.stream(number), _capture(api)
    api.store(result, c_size_t(0))
    require(capture and stream in capture.clocks, Status.ILLEGAL_STATE)
    assert capture
    require(stream == capture.origin, Status.CAPTURE_UNMATCHED)
    api.runtime.capture = None
    require(capture.is_joined, Status.CAPTURE_UNJOINED)
    api.store(result, c_size_t(api.runtime.new_handle(Handle(Graph(api.name_at(result), stream, capture.nodes)))))
    return Status.SUCCESS


def instantiate(api: ApiCall, result: int, number: int) -> Status:
    require(number)
    graph = cast(Graph, api.handle(number, Graph).held)
    instance = Instance(api.name_at(result), graph.origin, graph.nodes)
    api.store(result, c_size_t(api.runtime.new_handle(Handle(instance))))
    return Status.SUCCESS


def launch_graph(api: ApiCall, number: int, stream_number: int) -> Status:
    if _capture(api):
        api.unchecked.unsupported("`cudaGraphLaunch` while a stream is being captured")
    require(number)
    graph, stream = cast(Graph, api.handle(number, Instance).held), api.stream(stream_number)
    api.begin()
    swapped = {stream: graph.origin, graph.origin: stream}
    for node in graph.nodes:
        succeed(node.work(replace(node.api, graph_stream=swapped.get(node.stream, node.stream))))
    return Status.SUCCESS


def destroy(api: ApiCall, number: int) -> Status:
    require(number)
    handle = api.handle(number, Graph)
    handle.is_destroyed, handle.destroyed_at = True, api.unchecked.where
    return Status.SUCCESS
