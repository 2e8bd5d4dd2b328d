"""A worker's limits and its end, which each system does in its own way."""

import psutil
import pytest

from checker.worker.jobs import RunScript


@pytest.fixture
def run(worker, laptop):
    def run(text):
        (script := laptop / "script.py").write_text(text)
        return worker.run(RunScript(str(script), needs_context=False))

    return run


def test_the_process_that_is_measured_runs_the_job(worker, run):
    assert int(run("import os; print(os.getpid())").stdout) == worker.start().process.pid


def test_too_much_memory_stops_a_job(run, monkeypatch):
    monkeypatch.setenv("PITFALLS_HOST_MB", "700")
    assert run("import time\nheld = b'x' * (800 << 20)\ntime.sleep(100)").stopped.cause == "memory-limit"


def test_an_endless_loop_is_stopped_at_its_line(run, monkeypatch):
    monkeypatch.setenv("PITFALLS_CHECK_SECONDS", "2")
    stopped = run("n = 0\nwhile True: n += 1").stopped
    assert (stopped.cause, stopped.where.line) == ("time-limit", 2)


def test_a_crash_in_ctypes_ends_the_job_and_its_children(run):
    done = run(
        "import ctypes, subprocess, sys\n"
        "print(subprocess.Popen([sys.executable, '-c', 'import time; time.sleep(100)']).pid)\n"
        "ctypes.memset(8, 0, 1)"
    )
    assert done.exit == "SIGSEGV"
    orphans = [psutil.Process(pid) for pid in psutil.pids() if pid == int(done.stdout)]
    assert [left for left in psutil.wait_procs(orphans, timeout=10)[1] if left.status() != psutil.STATUS_ZOMBIE] == []
