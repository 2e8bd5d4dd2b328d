"""The jobs of an auditor, which is a worker that runs no host code of the student's."""

import io
import pickle
from dataclasses import field

from checker.emulator import device
from checker.frozen import frozen
from checker.worker.channel import DataUnpickler
from checker.worker.jobs import Job


@frozen
class ReplayCalls(Job):
    log: bytes = field(repr=False)  # another worker's

    def perform(self) -> None:
        from checker.emulator.audit.replay import replay  # The job's caller has no use for the engine.

        file, entries = io.BytesIO(self.log), []
        while file.tell() < len(self.log):
            entries.append(DataUnpickler(file).load())
        replay(device.current(), entries)


@frozen
class Instrument(Job):
    """Makes a `Program` for another worker. The replay will need it too, so it is made only once, and here."""

    origin: bytes = field(repr=False)

    def perform(self) -> bytes:
        from checker.emulator.compiler import build

        return pickle.dumps(build.program_from_origin(self.origin))
