"""Random stream programs, in both front ends, against a model that spells out every edge of their order."""

import platform
import random
from dataclasses import dataclass, field

import pytest

from checker.emulator.events import StreamRace
from checker.worker.programs import RunProgram

LENGTH = 12
DEVICE, PINNED = ("d0", "d1"), ("h0", "h1")
# Stream 0 is the default one, and the last does not take turns with it.
STREAMS, NON_BLOCKING = range(4), 3
KERNELS = """
__global__ void put(int *a, int first, int step) { a[first + threadIdx.x * step] = 1; }
__global__ void add(int *a, int first, int step) { atomicAdd(a + first + threadIdx.x * step, 1); }
__global__ void get(int *a, int first, int step) { if (a[first + threadIdx.x * step] == -7) __trap(); }
"""
FOLLOWS_EVERY_ACCESS = platform.machine() in ("x86_64", "AMD64")


@dataclass
class Node:
    stream: int | None  # None is the host
    after: set = field(default_factory=set)
    uses: list = field(default_factory=list)  # (buffer, how, elements)


class Model:
    """Writes each operation in both languages, and keeps the graph of what must come before what."""

    def __init__(self, seed):
        self.rng, self.nodes, self.python, self.c = random.Random(seed), [], [], []
        self.known_to_host, self.records, self.racy = set(), {}, set()
        operations = [self.launch, self.launch, self.copy, self.copy, self.fill, self.record, self.hold, self.wait]
        for _ in range(14):
            self.rng.choice(operations)()
            if self.rng.random() < 0.3:
                self.touch()

    def before(self, numbers):
        return set(numbers).union(*(self.nodes[number].after for number in numbers))

    def on(self, *streams):
        return [number for number, node in enumerate(self.nodes) if node.stream in streams]

    def takes_turns_with(self, stream):
        return STREAMS[:NON_BLOCKING] if stream == 0 else [stream] if stream == NON_BLOCKING else [0, stream]

    def add(self, stream, python, c, uses=(), also=()):
        earlier = [] if stream is None else self.on(*self.takes_turns_with(stream))
        node = Node(stream, self.before([*earlier, *also]) | self.known_to_host, list(uses))
        for number, other in enumerate(self.nodes):
            if number not in node.after and other.stream is not None:
                self.racy |= {
                    (len(self.python), buffer)
                    for buffer, how, elements in node.uses
                    for other_buffer, other_how, other_elements in other.uses
                    if buffer == other_buffer
                    and (how != other_how or how == "put")
                    and set(elements) & set(other_elements)
                }
        self.nodes.append(node)
        self.python.append(python)
        self.c.append(c)

    def part(self, step=1):
        first = self.rng.randrange(LENGTH - 2 * step)
        return range(first, first + step * self.rng.randint(1, 3), step)

    def launch(self):
        stream, kernel = self.rng.choice(STREAMS), self.rng.choice(["put", "get", "add"])
        buffer, part = self.rng.choice(DEVICE + PINNED), self.part(self.rng.randint(1, 3))
        address = f"np.intp({buffer}.base.get_device_pointer())" if buffer in PINNED else buffer
        self.add(
            stream,
            f"{kernel}({address}, *np.int32([{part.start}, {part.step}]), "
            f"block=({len(part)}, 1, 1), stream=s[{stream}])",
            f"{kernel}<<<1, {len(part)}, 0, s[{stream}]>>>({buffer}, {part.start}, {part.step});",
            [(buffer, kernel, part)],
        )

    def copy(self):
        stream, device, host, part = (
            self.rng.choice(STREAMS),
            self.rng.choice(DEVICE),
            self.rng.choice(PINNED),
            self.part(),
        )
        is_up, waits = self.rng.random() < 0.5, stream == 0 and self.rng.random() < 0.5
        python = [f"int({device}) + {4 * part.start}", f"{host}[{part.start}:{part.stop}]"][:: 1 if is_up else -1]
        python += [] if waits else [f"s[{stream}]"]
        to, source = (device, host) if is_up else (host, device)
        self.add(
            stream,
            f"cuda.memcpy_{'htod' if is_up else 'dtoh'}{'' if waits else '_async'}({', '.join(python)})",
            f"cudaMemcpy{'' if waits else 'Async'}({to} + {part.start}, {source} + {part.start}, {4 * len(part)}, "
            f"cudaMemcpyDefault{'' if waits else f', s[{stream}]'});",
            [(to, "put", part), (source, "get", part)],
        )
        if waits:
            self.known_to_host |= self.before([len(self.nodes) - 1])

    def fill(self):
        stream, buffer, part = self.rng.choice(STREAMS), self.rng.choice(DEVICE), self.part(2)
        self.add(
            stream,
            f"cuda.memset_d2d8_async(int({buffer}) + {4 * part.start}, 8, 0, 4, {len(part)}, s[{stream}])",
            f"cudaMemset2DAsync({buffer} + {part.start}, 8, 0, 4, {len(part)}, s[{stream}]);",
            [(buffer, "put", part)],
        )

    def record(self):
        stream, event = self.rng.choice(STREAMS), self.rng.randrange(2)
        self.records[event] = [len(self.nodes)]
        self.add(stream, f"e[{event}].record(s[{stream}])", f"cudaEventRecord(e[{event}], s[{stream}]);")

    def hold(self):
        stream, event = self.rng.choice(STREAMS[1:]), self.rng.randrange(2)
        lines = f"s[{stream}].wait_for_event(e[{event}])", f"cudaStreamWaitEvent(s[{stream}], e[{event}]);"
        self.add(stream, *lines, also=self.records.get(event, ()))

    def wait(self):
        stream, event = self.rng.choice(STREAMS[1:]), self.rng.randrange(2)
        python, c, covered = self.rng.choice(
            [
                (f"s[{stream}].synchronize()", f"cudaStreamSynchronize(s[{stream}]);", self.on(stream)),
                (f"list(iter(s[{stream}].is_done, True))", f"while (cudaStreamQuery(s[{stream}]));", self.on(stream)),
                (f"e[{event}].synchronize()", f"cudaEventSynchronize(e[{event}]);", self.records.get(event, ())),
                ("cuda.Context.synchronize()", "cudaDeviceSynchronize();", self.on(*STREAMS)),
            ]
        )
        self.known_to_host |= self.before(covered)
        self.add(None, python, c)

    def touch(self):
        buffer, part, how = self.rng.choice(PINNED), self.part(), self.rng.choice(["get", "put"])
        element = f"{buffer}[i] = 1" if how == "put" else f"total += {buffer}[i]"
        self.add(
            None,
            f"for i in {part}: {element}",
            f"for (int i = {part.start}; i < {part.stop}; i++) {element};",
            [(buffer, how, part)],
        )


def laid_out(seeds, language, start, end):
    """The programs one after another, and the line and buffer of each race."""
    lines, racy = [], set()
    for seed in seeds:
        model = Model(seed)
        lines.append(start)
        racy |= {(len(lines) + index, buffer) for index, buffer in model.racy}
        lines += [*getattr(model, language), end]
    return lines, racy


def clashes(run, first_line):
    assert run.exit == 0, run.ending
    return {(event.where.line - first_line, event.buffer.name) for event in run.of(StreamRace)}


@pytest.mark.skipif(not FOLLOWS_EVERY_ACCESS, reason="only the first access to each page is noticed here")
@pytest.mark.parametrize("first_seed", range(0, 120, 20))
def test_pycuda_programs_agree_with_the_model(run_program, first_seed):
    start = "e = [cuda.Event(), cuda.Event()]"
    lines, racy = laid_out(range(first_seed, first_seed + 20), "python", start, "cuda.Context.synchronize()")
    head = f'''module = SourceModule("""{KERNELS}""")
put, get, add = map(module.get_function, ["put", "get", "add"])
s, total = [None, cuda.Stream(), cuda.Stream(), cuda.Stream(1)], 0
d0 = cuda.to_device(np.zeros({LENGTH}, np.int32))
d1 = cuda.to_device(np.zeros({LENGTH}, np.int32))
h0 = cuda.pagelocked_zeros({LENGTH}, np.int32)
h1 = cuda.pagelocked_zeros({LENGTH}, np.int32)
cuda.Context.synchronize()
'''
    assert 10 < len(racy) < len(lines) / 3
    assert clashes(run_program(head + "\n".join(lines)), head.count("\n") + 1) == racy


def test_c_programs_agree_with_the_model(worker, tmp_path):
    start = "cudaEventCreate(e), cudaEventCreate(e + 1);"
    lines, racy = laid_out(range(120, 200), "c", start, "cudaDeviceSynchronize();")
    head = f"""{KERNELS} int main() {{
int *d0, *d1, *h0, *h1, total = 0, size = {4 * LENGTH};
cudaStream_t s[4] = {{}}; cudaEvent_t e[2];
cudaStreamCreate(s + 1), cudaStreamCreate(s + 2), cudaStreamCreateWithFlags(s + 3, cudaStreamNonBlocking);
cudaMalloc(&d0, size), cudaMalloc(&d1, size), cudaMallocHost(&h0, size), cudaMallocHost(&h1, size);
cudaMemset(d0, 0, size), cudaMemset(d1, 0, size), cudaDeviceSynchronize();
"""
    (tmp_path / "streams.cu").write_text(head + "\n".join(lines) + "\n}")
    assert clashes(worker.run(RunProgram((tmp_path / "streams.cu",), detailed=False)), head.count("\n") + 1) == racy


def test_a_later_wait_does_not_excuse_an_earlier_read(run_program, found):
    run = run_program("""stream, host = cuda.Stream(), cuda.pagelocked_zeros(600, np.int32)
cuda.memcpy_dtoh_async(host[300:], source := cuda.to_device(np.ones(300, np.int32)), stream)
idle = host[:300].sum()
kept = np.array(host[300:])
stream.synchronize()
print(idle, host.sum())""")
    assert (run.stdout, found(run)) == ("0 300\n", [("race", 4)] if FOLLOWS_EVERY_ACCESS else [])


def test_polling_ends_and_counts_as_a_wait(run_program):
    run = run_program("""start, end = cuda.Event().record(), cuda.Event().record()
print(end.query(), end.query(), end.query(), end.time_since(start) >= 0)""")
    assert (run.stdout, run.findings) == ("False True True True\n", [])
