"""A long loop of launches says how long it has left, where its source tells."""

from types import SimpleNamespace

import pytest

from checker.emulator import long_work
from checker.emulator.cuda_c import building, running
from checker.emulator.device import Device
from checker.emulator.events import Launched
from checker.source.loops import counted_loop
from checker.source.texts import Location
from checker.worker.progress import Progress


def test_the_estimate_follows_the_counter(monkeypatch):
    clock, said = SimpleNamespace(now=0), []
    monkeypatch.setattr(long_work, "monotonic", lambda: clock.now)
    listener = Progress(said.append, is_on_terminal=False).show
    device = SimpleNamespace(is_interrupted=False, host_readings=0, listener=listener)
    tracker = long_work.ProgressTracker()
    for turn in range(10):
        device.counted_loop = lambda left=400 - turn: (Location("a.cu", "a.cu", 7, ""), left)
        began = tracker.begin_launch()
        clock.now += 0.25
        tracker.tell(device, None, "step", began)
    assert said == ["Running step, launch 8: 2 s so far, about 98 s to go in the loop on line 7."]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("for i in range(2 * n):\n for j in range(3): look()", (1, 10)),
        ("def f():\n for _ in range(len(rows), 0, -1): look()\nwhile not seen: f()", (2, 3)),
        ("for i in range(n):\n look()\n if i: break", None),
        ("for i in range(int(input.read())): look()", None),
        ("for i in range(n): pass\nlook()", None),
    ],
)
def test_a_scripts_loop(tmp_path, text, expected):
    (script := tmp_path / "loop.py").write_text(text)
    seen, stream = [], SimpleNamespace(read=lambda: "2")
    names = {"n": 5, "rows": [1, 2, 3], "seen": seen, "input": stream, "look": lambda: seen.append(counted_loop())}
    exec(compile(text, script, "exec"), names)
    assert (seen[0] and (seen[0][0].line, seen[0][1])) == expected


def test_a_c_programs_loop(tmp_path):
    (source := tmp_path / "loop.cu").write_text("""__global__ void step() {}
void sweep() { for (size_t j = 0; j < 2; j++) step<<<1, 1>>>(); }
int main() {
    for (int i = 2; i > 0; i--) sweep();
    sweep();
    for (int i = 0; i < 9; i++) { step<<<1, 1>>>(); if (!i) break; }
}""")
    seen = []
    device = Device(lambda event: isinstance(event, Launched) and seen.append(device.counted_loop()))
    running.Process(device, building.build([source], [])).run(["loop"])
    assert [loop and (loop[0].line, loop[1]) for loop in seen] == [(4, 2), (4, 2), (4, 1), (4, 1), (2, 2), (2, 1), None]
