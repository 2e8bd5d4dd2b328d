"""The shape of every compared kernel: a list of probes, at each of which each thread stores one word."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from agreement.operations import PREAMBLE
from agreement.statements import indent

THREADS = 128  # two blocks
Options = tuple[str, ...]
# Without fused multiply-adds, IEEE 754 fixes the result of each operator. -G turns every optimisation off.
UNFUSED: tuple[Options, ...] = (("-fmad=false",), ("-fmad=false", "-G"))
_HEAD = """\
extern "C" __global__ void k(Word *out, const Word *words, const float *floats, const double *doubles, int turns) {
    const int t = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
    const int id = blockIdx.x * 64 + t;"""


@dataclass(frozen=True)
class Probe:
    kind: str
    text: str
    before: Sequence[str] = ()  # statements
    tolerance: str | None = None  # one of comparing.TOLERANCES, or else bit for bit
    detours: tuple[str, ...] = ()  # see constructs.py


@dataclass(frozen=True)
class Kernel:
    name: str
    source: str
    probes: Sequence[Probe]
    arguments: dict[str, np.ndarray]  # for launch.py
    builds: tuple[Options, ...]  # the GPU runs each; the emulator, the first

    @property
    def digest(self) -> str:
        data = b"".join(array.tobytes() for array in self.arguments.values())
        return hashlib.sha256(f"{self.builds}{self.source}".encode() + data).hexdigest()[:16]


def assemble(name, above, opening, probes, inputs, builds=UNFUSED):
    body = list(opening)
    for number, probe in enumerate(probes):
        detours = "".join(f"{{ {detour} }} " for detour in probe.detours)
        body += [*probe.before, f"{{ Word w = bits({probe.text}); {detours}out[{number * THREADS} + id] = w; }}"]
    source = "\n".join([PREAMBLE, *above, _HEAD, *indent(body), "}"])
    return Kernel(name, source, probes, {**inputs, "out": np.zeros((len(probes), THREADS), "<u8")}, builds)
