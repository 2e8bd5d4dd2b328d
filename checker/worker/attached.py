"""Runs one program as if it had been started by itself: on the caller's standard streams, and with no time limit.

The worker has a session of its own, and the caller passes each signal on. So the program gets it exactly once, whether
it came from a terminal or from `kill`, and the caller lives to report what was found until then.
"""

import base64
import contextlib
import gc
import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from checker import limits
from checker.emulator.events import NotSupported
from checker.source import calls
from checker.worker import interpreter
from checker.worker.jobs import Job
from checker.worker.messages import Finished
from checker.worker.programs import RunProgram

if TYPE_CHECKING:
    from checker.worker.run import Run

_PASSED_ON = ("SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGUSR1", "SIGUSR2")
# A handler that only sets a flag is not heeded until a launch ends, and that can take minutes here.
_MOST_INTERRUPTS, _GRACE_SECONDS = 3, 5


class Attached:
    """It starts at once, so that the caller can load the diagnosis while the program runs."""

    def __init__(self, job: Job, backend: str, keeps_stdout: bool) -> None:
        self._job, self._backend = job, backend
        self.signals: list[int] = []  # those that this process has received
        self.machine_failure = ""
        self._stdout = bytearray()
        output = os.pipe() if keeps_stdout or limits.OUTPUT.is_set else None
        os.environ.update(limits.settings(follow_machine=True) | interpreter.SETTINGS)
        self._channel, theirs = os.pipe()
        # CUDA cannot be used across a fork, nor can macOS's libraries.
        start = self._fork if sys.platform == "linux" and backend == "emulator" else self._spawn
        self._pid, self._wait = start(theirs, output)
        self._pass_signals_on()
        os.close(theirs)
        self._copier = None
        if output:
            os.close(output[1])
            self._copier = threading.Thread(target=self._copy_stdout, args=(output[0],), daemon=True)
            self._copier.start()

    def _fork(self, channel: int, output: tuple[int, int] | None) -> tuple[int, Callable[[], int]]:
        """What both processes need is then loaded once."""
        if sys.platform != "linux":
            raise NotImplementedError
        caller = os.getpid()
        if pid := os.fork():
            return pid, lambda: os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
        os.setsid()
        os.close(self._channel)
        if output:
            os.dup2(output[1], 1)
            for descriptor in output:
                os.close(descriptor)
        if not isinstance(self._job, RunProgram):
            calls.disown_callers()
        from checker.worker import attached_child

        attached_child.run(self._job, self._backend, caller, channel)

    def _spawn(self, channel: int, output: tuple[int, int] | None) -> tuple[int, Callable[[], int]]:
        options: dict[str, Any] = {"pass_fds": [channel], "start_new_session": True}
        if sys.platform == "win32":
            import msvcrt

            os.set_handle_inheritable(channel := msvcrt.get_osfhandle(channel), True)
            options = {"startupinfo": subprocess.STARTUPINFO(lpAttributeList={"handle_list": [channel]})}
        order = base64.b64encode(pickle.dumps((self._job, self._backend, os.getpid(), channel))).decode()
        command = [*interpreter.command("attached_child", "main"), order]
        variables = {**os.environ, **interpreter.OWN_VENV}
        process = subprocess.Popen(command, stdout=output[1] if output else 1, env=variables, **options)
        return process.pid, process.wait

    def _pass_signals_on(self) -> None:
        self._handlers = {}
        for name in (*_PASSED_ON, "SIGTSTP"):
            # `nohup` ignores one.
            if (number := getattr(signal, name, None)) and signal.getsignal(number) != signal.SIG_IGN:
                self._handlers[number] = signal.signal(number, self._pass_on)

    def _pass_on(self, number: int, frame: object) -> None:
        self.signals.append(number)
        if sys.platform != "win32":  # There, Ctrl-C reaches every process of the console.
            if number == signal.SIGTSTP:
                self._send(signal.SIGSTOP)
                signal.raise_signal(signal.SIGSTOP)
                self._send(signal.SIGCONT)
                return
            self._send(number)
            if number in (signal.SIGTERM, signal.SIGHUP):
                deadline = threading.Timer(_GRACE_SECONDS, self._kill)
                deadline.daemon = True
                deadline.start()
        if self.signals.count(signal.SIGINT) >= _MOST_INTERRUPTS:
            self._kill()

    def _send(self, number: int) -> None:
        if sys.platform != "win32":
            try:
                os.killpg(self._pid, number)
            except (ProcessLookupError, PermissionError):  # It has no session yet, or has ended.
                with contextlib.suppress(ProcessLookupError):
                    os.kill(self._pid, number)

    def _kill(self) -> None:
        from checker.worker import trees

        trees.end(self._pid)

    def _copy_stdout(self, pipe: int) -> None:
        """If nobody reads our output any more, closing the pipe tells the program so."""
        most = limits.OUTPUT.value << 10
        try:
            with open(pipe, "rb", 0) as source, open(1, "wb", closefd=False) as stdout:
                while data := source.read(min(most + 1 - len(self._stdout), 1 << 16)):
                    self._stdout += data
                    stdout.write(data)
                    stdout.flush()
                if len(self._stdout) > most:
                    self._kill()
        except BrokenPipeError:
            pass
        except OSError as error:
            self.machine_failure = f"The program's output could not be written: {error.strerror}."
            self._kill()

    def finish(self) -> "Run":
        from checker.diagnosis.diagnose import Diagnosis
        from checker.worker import channel
        from checker.worker.log import log
        from checker.worker.progress import Progress, announce
        from checker.worker.run import Run, Stopped

        gc.freeze()
        gc.enable()
        log.info("process %d runs %s on the %s", self._pid, self._job, self._backend)
        run = Run(self._backend, language="cuda-c" if isinstance(self._job, RunProgram) else "pycuda")
        progress, ending = Progress(announce, sys.stderr.isatty()), None
        diagnosis = Diagnosis(run.language)  # It keeps up with the program, on another core.
        for message in channel.read(os.fdopen(self._channel, "rb")):
            channel.receive(message, run, progress)
            diagnosis.add(run.events[diagnosis.event_count :])
            if isinstance(message, Finished):
                ending = message
        progress.clear()
        status = channel.exit_status(self._wait())
        log.info("process %d ended with status %s", self._pid, status)
        if self._copier:
            self._copier.join()
        for number, handler in self._handlers.items():
            signal.signal(number, handler)
        if ending:
            self.machine_failure = self.machine_failure or ending.machine_failure
        else:
            run.exit = status
        run.set_output(bytes(self._stdout), b"")
        if len(self._stdout) > limits.OUTPUT.value << 10:
            run.stop(Stopped("output-limit", str(limits.OUTPUT), None))
            run.events.append(NotSupported(None, f"a program that passes {limits.OUTPUT}"))
        diagnosis.add(run.events[diagnosis.event_count :])
        run.findings = diagnosis.finish(is_complete=run.exit == 0)
        return run
