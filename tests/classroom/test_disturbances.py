"""What the machine does to a worker or to the cache is never held against the code that it runs."""

import random
import signal
import sys
import tempfile
from types import SimpleNamespace

import psutil
import pytest

from checker.emulator import cache
from checker.worker import clock, process
from checker.worker.jobs import RunScript

posix = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no signals")


@pytest.fixture
def run(worker, tmp_path):
    def run(text):
        (tmp_path / "job.py").write_text(f"import os, signal, time\n{text}")
        return worker.run(RunScript(str(tmp_path / "job.py"), needs_context=False))

    return run


@posix
@pytest.mark.parametrize(
    "accident",
    ["os.kill(os.getpid(), signal.SIGKILL)", "signal.raise_signal(signal.SIGTERM)", "raise KeyboardInterrupt",
     "os._exit(1)", "raise OSError(28, 'No space left on device')"],
)  # fmt: skip
def test_a_job_that_is_cut_short_once_is_run_again(run, tmp_path, accident):
    mark = str(tmp_path / "happened")
    done = run(f"if not os.path.exists({mark!r}):\n    open({mark!r}, 'w').close()\n    {accident}\nprint('done')")
    assert (done.has_returned, done.stdout) == (True, "done\n")


@posix
def test_a_job_that_is_always_killed_has_no_run_but_its_own_crash_has_one(run, tmp_path):
    with pytest.raises(process.Disturbed, match="killed from outside, by SIGKILL"):
        run("os.kill(os.getpid(), signal.SIGKILL)")
    tally = tmp_path / "tally"
    assert run(f"print(1, file=open({str(tally)!r}, 'a'), flush=True)\nos.abort()").exit == "SIGABRT"
    assert tally.read_text() == "1\n"


def test_a_worker_that_cannot_start_is_not_the_jobs_crash(tmp_path):
    (tmp_path / "sitecustomize.py").write_text("import os; os._exit(7)")
    broken = process.Worker("emulator")
    broken.environment = {"PYTHONPATH": str(tmp_path)}
    with pytest.raises(process.Disturbed, match="did not start"):
        broken.run(RunScript("unused.py"))


@pytest.mark.parametrize(
    ("step", "share", "is_waiting", "charged"),
    [(0.5, 1, False, 10), (0.5, 0.07, False, 0.7), (0.5, 0, True, 10), (600, 0, True, 20), (600, 0, False, 0)],
    ids=["working", "starved", "asleep", "asleep and unwatched", "suspended"],
)
def test_the_clock_charges_only_the_time_that_a_job_had(monkeypatch, step, share, is_waiting, charged):
    now = SimpleNamespace(seconds=0)
    monkeypatch.setattr(clock, "time", SimpleNamespace(monotonic=lambda: now.seconds))
    monkeypatch.setattr(clock, "_seconds_worked", lambda processes: now.seconds * share)
    monkeypatch.setattr(clock, "_is_waiting", lambda processes, work: is_waiting)
    watch = clock.Clock(psutil.Process().pid)
    for _ in range(20):
        now.seconds += step
        watch.tick()
    assert watch.charged == pytest.approx(charged)


@posix
def test_a_worker_that_is_suspended_for_longer_than_the_limit_passes(run, monkeypatch):
    tick = clock.Clock.tick

    def wake_later(self):
        if self.watched > 3:
            psutil.Process(self._pid).send_signal(signal.SIGCONT)
        return tick(self)

    monkeypatch.setattr(clock.Clock, "tick", wake_later)
    monkeypatch.setenv("PITFALLS_CHECK_SECONDS", "2")
    assert run("os.kill(os.getpid(), signal.SIGSTOP)").has_returned


def test_a_job_that_sleeps_is_stopped_at_its_line_and_leaves_no_temporary_file(worker, run, monkeypatch, tmp_path):
    worker.close()
    (tmp_path / "temporary").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "temporary"))
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "temporary"))
    monkeypatch.setenv("PITFALLS_CHECK_SECONDS", "1")
    monkeypatch.setattr(process, "_CURRENT_LINE_POLLS", 10**4)
    stopped = run("import tempfile; tempfile.mkdtemp()\nwhile True: time.sleep(0.2)").stopped
    assert (stopped.cause, stopped.where.line) == ("time-limit", 3)
    assert list((tmp_path / "temporary").iterdir()) == []


def test_a_cache_entry_with_any_damage_is_made_again(tmp_path, monkeypatch):
    monkeypatch.setenv("PITFALLS_CACHE", str(tmp_path))
    rng, made = random.Random(1), []
    code = rng.randbytes(4000)

    def recall():
        monkeypatch.setattr(cache, "_in_memory", {})
        return cache.remember(["key"], lambda: made.append(1) or code)

    assert (recall(), recall(), len(made)) == (code, code, 1)
    (entry,) = tmp_path.iterdir()
    whole = entry.read_bytes()
    for place in rng.sample(range(len(whole) - 512), 10):
        for damaged in (whole[:place], whole[:place] + bytes(512) + whole[place + 512 :]):
            entry.write_bytes(damaged)
            assert cache.damaged() == [entry]
            assert (recall(), cache.damaged()) == (code, [])
