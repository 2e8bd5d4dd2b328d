"""`pitfalls run` as a process: it destroys no file, passes output on as it is, and ends as its program would."""

import json
import os
import signal
import subprocess
import sys
import time

import psutil
import pytest
from support import IMPORTS, pitfalls

from checker import limits
from checker.commands._outputs import Output, check_all, starts_with
from checker.errors import UsageError
from checker.worker import attached

posix = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no signals")
RUN = [sys.executable, "-m", "checker", "run"]
BYTES = bytes(range(256)) + b"\r\n"
# One program for every case, so that it is compiled once. Its first letter picks the case.
C_PROGRAM = r"""#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
__global__ void overrun(int *d, int turns) { d[threadIdx.x] = 1; for (volatile int i = 0; i < turns; i = i + 1) {} }
__global__ void say() { printf("\xe9\n"); }
volatile sig_atomic_t calls;
void count(int) { calls = calls + 1; }
void leave(int) { puts("handler"), exit(0); }
int main(int, char **argv) {
    char which = *argv[1];
    if (which == 'b') {
        for (int c; (c = getchar()) != EOF;) putchar(c);
        say<<<1, 1>>>();
        return cudaDeviceSynchronize();
    }
    if (which == 'w') return puts("lost"), 0;
    while (which == 'f') puts("flood");
    int *d;
    cudaMalloc(&d, 4);
    fputs("kept", fopen("unflushed.txt", "w"));
    if (which == 'c' || which == 'e') signal(SIGINT, which == 'c' ? count : leave);
    if (which != 'l') overrun<<<1, 2>>>(d, 0);
    puts("ready");
    if (which == 'l' || which == 'e') overrun<<<1, 2>>>(d, 2000000000);
    while (!calls) {}
    for (volatile int i = 0; i < 50000000; i = i + 1) {}
    printf("%d call\n", calls);
    return cudaFree(d);
}
"""
SCRIPT = (
    IMPORTS
    + r"""
if sys.argv[1] == "b":
    sys.stdout.buffer.write(sys.stdin.buffer.read())
    SourceModule(r'__global__ void say() { printf("\xe9\n"); }').get_function("say")(block=(1, 1, 1))
    sys.exit()
file = open("unflushed.txt", "w")
file.write("kept")
try:
    cuda.memcpy_htod(cuda.mem_alloc(4), np.zeros(2))
except cuda.LogicError:
    print("ready")
    while sys.argv[1] == "s": pass
    sum(range(10**14))  # This never lets go of the interpreter's lock.
"""
)


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("programs")
    (folder / "main.cu").write_text(C_PROGRAM)
    (folder / "main.py").write_text(SCRIPT)
    return folder


@pytest.fixture
def start(programs, tmp_path):
    """Gives the command and its worker, once the program says that it is ready."""
    started = []

    def start(name, case):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        command = subprocess.Popen([*RUN, programs / name, "--", case], cwd=tmp_path, start_new_session=True, **pipes)
        started.append(command)
        assert command.stdout.readline() in ("ready\n", "flood\n")
        (worker,) = psutil.Process(command.pid).children()
        return command, worker

    yield start
    for command in started:
        command.kill()
        command.wait()


def has_ended(worker):
    for _ in range(600):
        try:
            if worker.status() == psutil.STATUS_ZOMBIE:
                return True
        except psutil.NoSuchProcess:
            return True
        time.sleep(0.05)
    worker.kill()
    return False


@pytest.mark.parametrize("option", ["--json", "--steps"])
def test_an_output_option_replaces_no_source(tmp_path, option):
    for name in ("main.cu", "kernels.cu"):
        (tmp_path / name).write_text("// mine")
    done = pitfalls("run", option, "main.cu", "kernels.cu", cwd=tmp_path)
    assert (done.returncode, (tmp_path / "main.cu").read_text()) == (2, "// mine")


def test_an_output_replaces_only_an_earlier_one_of_its_kind(tmp_path):
    def check(name, text, *inputs):
        if text is not None:
            (tmp_path / name).write_bytes(text)
        check_all([Output(tmp_path / name, "a report", starts_with("report\n"))], [tmp_path / file for file in inputs])

    for name, text in (("new", None), ("empty", b""), ("old", b"report\n1"), ("edited", b"\xef\xbb\xbfreport\r\n")):
        check(name, text)
    os.link(tmp_path / "old", tmp_path / "link")
    refused = [("data.json", b"[1]"), ("image", b"\xff\0"), ("a.cu", b""), ("b.IPYNB", None), ("link", None, "old")]
    for case in refused:
        with pytest.raises(UsageError, match=case[0]):
            check(*case)


def test_a_report_does_not_replace_what_the_program_wrote(tmp_path):
    (tmp_path / "main.py").write_text("open('out.json', 'w').write('[1]')")
    done = pitfalls("run", "--json", "out.json", "main.py", cwd=tmp_path)
    assert (done.returncode, (tmp_path / "out.json").read_text()) == (2, "[1]")


@pytest.mark.parametrize(("name", "options"), [("main.cu", []), ("main.cu", ["--json", "a.json"]), ("main.py", [])])
def test_output_passes_byte_for_byte(programs, tmp_path, name, options):
    done = subprocess.run([*RUN, *options, programs / name, "--", "b"], input=BYTES, capture_output=True, cwd=tmp_path)
    assert (done.returncode, done.stdout) == (0, BYTES + b"\xe9\n")


def test_a_spawned_worker_does_as_a_forked_one(programs, tmp_path):
    """As on macOS and Windows."""
    start = f"from {attached.__name__} import Attached; Attached._fork = Attached._spawn; import checker.__main__"
    command = [sys.executable, "-c", start, "run", "--json", "a.json", programs / "main.py", "b"]
    done = subprocess.run(command, input=BYTES, capture_output=True, cwd=tmp_path)
    assert (done.returncode, done.stdout) == (0, BYTES + b"\xe9\n")
    assert json.loads((tmp_path / "a.json").read_text())["stdout"].startswith("\0\1")


@posix
@pytest.mark.parametrize(
    ("name", "case", "kind", "stdout", "status"),
    [
        ("main.cu", "spins", "out-of-bounds", "", -signal.SIGINT),
        ("main.cu", "launches", "out-of-bounds", "", -signal.SIGINT),
        ("main.cu", "counts", "out-of-bounds", "1 call\n", 1),
        ("main.cu", "exits", "out-of-bounds", "handler\n", 1),
        ("main.py", "s", "copy-overrun", "", -signal.SIGINT),
    ],
)
def test_ctrl_c_keeps_the_findings_the_handler_and_the_files(start, tmp_path, name, case, kind, stdout, status):
    command, worker = start(name, case)
    before = sum(worker.cpu_times()[:2])
    while sum(worker.cpu_times()[:2]) < before + 0.2:  # It is then well into its loop or its launch.
        time.sleep(0.02)
    os.killpg(command.pid, signal.SIGINT)
    out, err = command.communicate(timeout=60)
    assert (out, command.returncode, (tmp_path / "unflushed.txt").read_text()) == (stdout, status, "kept")
    assert f"{kind}:" in err and "Abort" not in err


@posix
@pytest.mark.parametrize(("name", "number"), [("main.cu", "SIGTERM"), ("main.py", "SIGHUP"), ("main.py", "SIGKILL")])
def test_no_worker_outlives_the_command(start, name, number):
    command, worker = start(name, "go on")
    command.send_signal(signal.Signals[number])
    assert has_ended(worker)
    err = command.communicate(timeout=60)[1]
    assert command.returncode == -signal.Signals[number]
    assert number == "SIGKILL" or "1 finding" in err


@posix
def test_a_program_ends_when_nobody_reads_its_output(start):
    command, worker = start("main.cu", "flood")
    command.stdout.close()
    assert has_ended(worker) and "SIGPIPE" in command.stderr.read()


def test_an_error_that_only_the_devices_compiler_sees_is_reported_in_a_long_program(tmp_path):
    """The host's code is by then on its way to another compiler, through a pipe that it does not fit in."""
    (source := tmp_path / "main.cu").write_text(
        "int twice(int x) { return 2 * x; }\n__global__ void k(int *a) { *a = twice(*a); }\n"
        f"int main(int n, char **) {{ {'n = twice(n) + n / n;' * 3000} }}"
    )
    done = pitfalls("run", source)
    assert done.returncode == 1 and "compile-error" in done.stderr


def test_a_limit_on_output_that_is_set_holds(programs):
    done = pitfalls("run", programs / "main.cu", "--", "flood", env={**os.environ, "PITFALLS_OUTPUT_KB": "1"})
    assert (done.returncode, len(done.stdout), "PITFALLS_OUTPUT_KB" in done.stderr) == (3, 1025, True)


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="it needs a disk that is always full")
@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('"$@" main.cu -- write > /dev/full', "disk may be full"),
        ('"$@" main.py b > /dev/full', "No space left on device"),
        ('"$@" --json /dev/full main.py b > /dev/null', "/dev/full could not be written: No space left on device"),
        ('ulimit -f 0; "$@" main.cu -- write', "each is full or read-only"),
        ('ulimit -v 200000; "$@" main.cu', "`ulimit -v 200000`"),
    ],
)
def test_what_the_machine_lacks_is_named_in_one_line(programs, line, cause):
    done = subprocess.run(["sh", "-c", line, "sh", *RUN], input="text", capture_output=True, text=True, cwd=programs)
    *above, last = done.stderr.strip().splitlines()
    assert (done.returncode, cause in last, len(above)) == (2, True, line.count("--json"))


def test_the_log_shows_what_the_worker_does(programs):
    done = pitfalls(
        "run", programs / "main.py", "b", input="", errors="replace", env={**os.environ, "PITFALLS_LOG": "debug"}
    )
    assert all(words in done.stderr for words in ("runs RunScript", "Launched at main.py", "ended with status 0"))


def test_limits_follow_the_machine_outside_checks(monkeypatch):
    monkeypatch.setattr(limits, "_machine_mb", lambda: 24 << 10)
    memory = limits.DEVICE_MEMORY.variable
    assert [limits.settings(follow)[memory] for follow in (True, False)] == ["8192", "1536"]
    monkeypatch.setenv(memory, "64")
    assert [limits.settings(follow)[memory] for follow in (True, False)] == ["64", "64"]
