"""Has a run's device work done again out of the answer's reach, since an answer shares its process with the emulator.

The auditor's worker runs no host code of the student's. It gets only the calls that were logged, and the kernels' IR.
"""

from dataclasses import replace

from checker import limits
from checker.judging.verdict import Verdict
from checker.worker.audits import Instrument, ReplayCalls
from checker.worker.log import log
from checker.worker.process import Worker
from checker.worker.run import Run

NOT_REPRODUCED = "not-reproduced"
_INSTRUMENTING_SECONDS = 5


class Auditor:
    def __init__(self) -> None:
        self.worker = Worker("emulator")
        self.worker.shows_progress = False

    def instrument(self, origin: bytes) -> bytes:
        """For `Worker.instrument`. If it fails or is slow, the answer's own worker meets the same trouble."""
        made = self.worker.run(Instrument(origin, seconds=_INSTRUMENTING_SECONDS, needs_context=False)).value
        return made if isinstance(made, bytes) else b""

    def replayed(self, run: Run) -> Run:
        """The run, with the replay's events. Its job must be one that `logs_calls`."""
        job = run.job
        assert job and job.logs_calls
        seconds = 2 * (job.seconds or limits.CHECK_TIME.value) + limits.COMPILE_TIME.value
        again = self.worker.run(
            ReplayCalls(
                b"".join(run.call_log),
                detailed=job.detailed,
                most_detailed_threads=job.most_detailed_threads,
                counts=job.counts,
                profiles=job.profiles,
                scramble=job.scramble,
                frees_wait=job.frees_wait,
                runs_kernels=job.runs_kernels,
                is_check=job.is_check,
                seconds=seconds,
                needs_context=False,
            )
        )
        log.info("the replay is over. %s", again.ending)
        return replace(run, events=again.events, has_returned=run.has_returned and again.has_returned)


def earns_marks(verdict: Verdict) -> bool:
    return verdict.status == "passed" or bool(verdict.parts)


def confirmed(claimed: Verdict, audited: Verdict) -> Verdict:
    """Where the replay earns less, nothing is earned until a person has looked: it is cheating, or a fault of ours."""
    if audited.status == "passed" or (claimed.status != "passed" and claimed.parts <= audited.parts):
        return claimed
    is_whole = not audited.run or audited.run.has_returned
    found = f"it failed ({audited.cause})" if is_whole else "they could not be made"
    message = f"its device calls were replayed in a clean process, where {found}"
    return Verdict(claimed.exercise, "unsupported", NOT_REPRODUCED, message)
