"""Races in small random kernels, against a search of every order in which their threads could run."""

import itertools
import random
from typing import NamedTuple

import pytest

from checker.emulator.events import Launched, NotChecked
from checker.emulator.runtime.abi import Problem

BLOCK, WORDS, START = 33, 2, 5
THREADS = [(block, thread) for block in range(2) for thread in (0, 1, 2, 32)]
# `word`, `value` and `who` are a step's, and FENCE is the kernel's.
CODE = {
    "read": "sum += m[word];",
    "store": "m[word] = value;",
    "add": "atomicAdd(m + word, 100);",
    "least": "m[word] = min(m[word], value);",
    "barrier": "__syncthreads();",
    "warp": "__syncwarp();",
    "shuffle": "sum += __shfl_sync(~0u, 0, 0);",
    "lanes": "__syncwarp((unsigned)who);",
    "signal": "FENCE; atomicExch(flags + value, 1);",
    "wait": "while (!atomicAdd(flags + value, 0)) {} FENCE;",
    "lock": "while (atomicCAS(flags + 100 + value, 0, 1)) {} FENCE;",
    "unlock": "FENCE; atomicExch(flags + 100 + value, 0);",
}
ACCESSES = ("read", "store", "add", "least")
# A kernel with barriers alone keeps a shorter history, so it is a variant of its own.
FENCES = {"none": "", "device": "__threadfence()", "block": "__threadfence_block()"}


class Step(NamedTuple):
    name: str
    block: int
    who: int  # a bit for each thread
    word: int = 0
    value: int = 0


def random_steps(chance, fence):
    """Waits come after their signals, so the steps as listed are one legal order."""
    actors, steps = chance.sample(THREADS[: chance.choice([4, 8])], chance.choice([2, 3, 3, 4])), []
    repeats = chance.random() < 0.5
    for number in range(chance.randint(3, 6)):
        block, thread = chance.choice(actors)
        name = chance.choice(["read", "read", "store", "add", "least" if repeats else "read"])
        value = chance.choice([1, 1, START, 9]) if repeats else 10 + number
        for block, thread in chance.sample(actors, chance.choice([1, 1, 2]) if repeats or name != "store" else 1):
            steps.append(Step(name, block, 1 << thread, chance.randrange(WORDS) * chance.randrange(2), value))
        for _ in range(chance.choice([0, 1, 1, 2, 3])):
            name = chance.choice(["barrier", "warp", "shuffle"] + (["lanes", "signal"] * 2 if fence != "none" else []))
            other_block, other = chance.choice(actors)
            if name == "signal":
                flag = len(steps)
                steps += [Step(name, block, 1 << thread, 0, flag), Step("wait", other_block, 1 << other, 0, flag)]
            elif name == "lanes" and max(thread, other) < 32:
                steps.append(Step(name, block, 1 << thread | 1 << other))
            elif name != "lanes":
                steps.append(Step(name, block, 2**BLOCK - 1 if name == "barrier" else 2**32 - 1))
    return steps


def random_steps_with_locks(chance):
    actors, steps = (
        chance.sample([(block, thread) for block in range(2) for thread in (0, 32)], chance.randint(2, 4)),
        [],
    )
    for number in range(chance.randint(3, 6)):
        block, thread = chance.choice(actors)
        name, word = chance.choice(["read", "store"]), chance.randrange(WORDS)
        access = Step(name, block, 1 << thread, word, 10 + number)
        locks = chance.choice([[], [0], [0], [0], [1], [0, 1]])
        takes = [Step("lock", block, 1 << thread, 0, lock) for lock in locks]
        gives = [Step("unlock", block, 1 << thread, 0, lock) for lock in chance.sample(locks, len(locks))]
        steps += [*takes, access, *gives] if chance.random() < 0.8 else [access, *takes, *gives]
        if chance.random() < 0.5:
            (other_block, other), flag = chance.choice(actors), len(steps)
            steps += [Step("signal", block, 1 << thread, 0, flag), Step("wait", other_block, 1 << other, 0, flag)]
        elif chance.random() < 0.2:
            steps.append(Step("barrier", block, 2**BLOCK - 1))
    return steps


def search(steps, fence, is_shared):
    """Whether two rival accesses can ever be next at once, and whether the order can change what is read or left."""
    threads = [one for one in THREADS if any(step.block == one[0] and step.who == 1 << one[1] for step in steps)]
    threads += {(step.block, lane) for step in steps if step.name == "lanes" for lane in range(3)} - set(threads)
    signals = {step.value: (number, step) for number, step in enumerate(steps) if step.name == "signal"}

    def operations(block, thread):
        for number, step in enumerate(steps):
            if step.block == block and step.who >> thread & 1 and step.name != "shuffle":
                word = step.word + (WORDS * block if is_shared else 0)
                if step.name == "least":
                    yield number, "read", word
                yield number, step.name, word

    programs = [list(operations(*thread)) for thread in threads]

    def has_done(places, number):
        return all(left[0] != number for program, at in zip(programs, places, strict=True) for left in program[at:])

    def is_held(places, lock):
        done = (steps[op[0]] for program, at in zip(programs, places, strict=True) for op in program[:at])
        return sum(step.name in ("lock", "unlock") and step.value == lock for step in done) % 2

    can_meet, endings, seen = False, set(), set()
    pending = [((0,) * len(threads), (START,) * 2 * WORDS, ((),) * len(threads))]
    while pending:
        state = places, memory, reads = pending.pop()
        if state in seen:
            continue
        seen.add(state)
        ready = {at: program[places[at]] for at, program in enumerate(programs) if places[at] < len(program)}
        if not ready:
            endings.add((memory, reads))
        accesses = [(name, word) for _, name, word in ready.values() if name in ACCESSES]
        for (one, word), (other, other_word) in itertools.combinations(accesses, 2):
            can_meet |= word == other_word and not (one == other and one in ("read", "add"))
        for at, (number, name, word) in ready.items():
            step, movers, after, read = steps[number], [at], list(memory), list(reads)
            if name in ("barrier", "warp", "lanes"):
                movers = [one for one, program in enumerate(programs) if any(op[0] == number for op in program)]
                if any(ready[one][0] != number for one in movers):
                    continue
            elif name == "wait":
                signal_number, signal = signals[step.value]
                is_in_scope = fence == "device" or signal.block == step.block
                if is_in_scope and not has_done(places, signal_number):
                    continue
            elif name == "lock":
                if is_held(places, step.value):
                    continue
            elif name == "read":
                read[at] += (memory[word],)
            elif name == "least":
                after[word], read[at] = min(reads[at][-1], step.value), reads[at][:-1]
            elif name not in ("signal", "unlock"):
                after[word] = step.value if name == "store" else memory[word] + 100
            moved = tuple(place + (one in movers) for one, place in enumerate(places))
            pending.append((moved, tuple(after), tuple(read)))
    return can_meet, len(endings) > 1


def kernel(name, fence, is_shared, body):
    memory = f"__shared__ int m[{WORDS}]; if (t < {WORDS}) m[t] = {START}; __syncthreads();" if is_shared else ""
    return f"""__global__ void {name}(int *{"unused" if is_shared else "m"}, int *flags, int *sums,
        const long long *script, int length, int first) {{
        int t = threadIdx.x, block = blockIdx.x - first, sum = 0; if (block < 0) return; {memory}
        {body.replace("FENCE", FENCES[fence])}
        sums[block * {BLOCK} + t] = sum; }}\n"""


def written_out(steps):
    return " ".join(
        f"if (block == {step.block} && {step.who}ll >> t & 1) {{ {CODE[step.name]} }}".replace("word", str(step.word))
        .replace("value", str(step.value))
        .replace("who", str(step.who))
        for step in steps
    )


def obeying(fence):
    """One kernel that takes its steps from a script, so that many cases share one build."""
    cases = list(CODE.values())[: len(CODE) if fence != "none" else list(CODE).index("lanes")]
    return f"""for (int at = 0; at < 5 * length; at += 5) {{
        long long who = script[at + 2]; int word = script[at + 3], value = script[at + 4];
        if (script[at + 1] == block && who >> t & 1) switch (script[at]) {{
        {" ".join(f"case {number}: {code} break;" for number, code in enumerate(cases))} }} }}"""


PROGRAM = '''module = SourceModule("""%s""")
m, flags, sums, script = (cuda.mem_alloc(4096) for _ in range(4))
for name, steps, first in %r:
    cuda.memset_d32(m, %d, 1024), cuda.memset_d32(flags, 0, 1024), cuda.memcpy_htod(script, np.array(steps, np.int64))
    sizes = np.int32(len(steps)), np.int32(first)
    module.get_function(name)(m, flags, sums, script, *sizes, block=(%d, 1, 1), grid=(first + 2, 1))
'''


@pytest.mark.parametrize("fence", FENCES)
def test_a_race_is_reported_if_the_order_matters_and_only_if_two_accesses_can_meet(run_program, fence):
    chance, scripted, compiled = random.Random(fence), 300, 8
    cases = [(random_steps(chance, fence), number % 2) for number in range(scripted + compiled)]
    source = "".join(kernel(f"obey{is_shared}", fence, is_shared, obeying(fence)) for is_shared in (0, 1))
    launches = []
    for number, (steps, is_shared) in enumerate(cases):
        if number < compiled:
            source += kernel(f"k{number}", fence, is_shared, written_out(steps))
        script = [(list(CODE).index(step.name), *step[1:]) for step in steps]
        # A warp's lanes store in step only in a launch's first blocks.
        launches.append((f"k{number}" if number < compiled else f"obey{is_shared}", script, chance.choice([0, 130])))
    run = run_program(PROGRAM % (source, launches, START, BLOCK))
    assert run.has_returned and not run.not_checked

    verdicts = []
    for (steps, is_shared), launch in zip(cases, run.of(Launched), strict=True):
        assert {fault.problem for fault in launch.faults} <= {Problem.RACE}
        is_reported, (can_meet, order_matters) = bool(launch.faults), search(steps, fence, is_shared)
        has_distinct_values = all(step.value >= 10 for step in steps if step.name in ("store", "least"))
        assert order_matters <= is_reported <= can_meet, (steps, is_shared)
        assert is_reported == can_meet or not has_distinct_values, (steps, is_shared)
        verdicts.append(is_reported)
    assert 0.2 < sum(verdicts) / len(verdicts) < 0.8


def test_what_only_the_order_of_a_locks_holders_hides_is_reported_or_said_to_be_unchecked(run_program):
    chance = random.Random("locks")
    cases = [random_steps_with_locks(chance) for _ in range(400)]
    launches = [("obey", [(list(CODE).index(step.name), *step[1:]) for step in steps], 0) for steps in cases]
    run = run_program(PROGRAM % (kernel("obey", "device", False, obeying("device")), launches, START, BLOCK))
    assert run.has_returned
    verdicts = []
    for event in run.events:
        if isinstance(event, Launched):
            verdicts.append("race" if event.faults else "clean")
        elif isinstance(event, NotChecked) and verdicts[-1] == "clean":
            verdicts[-1] = "unchecked"
    for steps, verdict in zip(cases, verdicts, strict=True):
        can_meet, _ = search(steps, "device", is_shared=False)
        assert verdict in ("unchecked", "race" if can_meet else "clean"), steps
    assert verdicts.count("unchecked") < len(cases) / 7 < min(map(verdicts.count, ("race", "clean")))
