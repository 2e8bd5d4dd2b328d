"""Seeded random kernels that are race-free and well defined. Each thread stores one word at each probe."""

import hashlib
from dataclasses import dataclass
from random import Random

import numpy as np
from agreement import statements
from agreement.expressions import Scope, random_real, random_word
from agreement.operations import EXACT, FLOATS, INEXACT, INTEGERS, PREAMBLE, TYPES

THREADS = 128  # two blocks
_BLOCKS = [(64, 1, 1), (64, 1, 1), (32, 2, 1), (16, 4, 1), (8, 4, 2)]
_EXACT_FORMS = [(kind, form) for kind, forms in EXACT.items() for form in forms]
_STATEMENTS, _EXACT_PROBES, _INEXACT_PROBES = 10, 20, 5
# So many kernels in a row try every form of operations.py directly on the inputs.
ROUND = max(-(-len(_EXACT_FORMS) // _EXACT_PROBES), -(-len(INEXACT) // _INEXACT_PROBES))


@dataclass(frozen=True)
class Probe:
    kind: str
    text: str
    is_exact: bool = True


@dataclass(frozen=True)
class Kernel:
    seed: int
    source: str
    probes: list
    arguments: dict  # for launch.py

    @property
    def digest(self):
        data = b"".join(array.tobytes() for array in self.arguments.values())
        return hashlib.sha256(self.source.encode() + data).hexdigest()[:16]


def generate(seed, constructs=()):
    """Each of `constructs` goes into a random probe, and changes nothing else about the kernel."""
    random = Random(seed)
    record, members = _record(random)
    table_kind = random.choice(list(TYPES))
    items = ", ".join(Scope(random).literal(table_kind) for _ in range(5))
    table = f"{random.choice(['__constant__', '__device__'])} {TYPES[table_kind]} table[2][3] = {{{items}}};"
    scope, functions = Scope(random, values=((table_kind, "table[$index2][$index3]"),)), []
    for name in ("first", "second"):
        lines, call = _function(scope, name)
        scope, functions = scope.plus(calls=[call]), functions + lines
    functions += _record_function(scope, members)

    inputs = Scope(random, values=tuple((kind, f"{kind}{letter}") for kind in TYPES for letter in "abc"))
    scope = scope.plus(values=inputs.values, places=_variables() + [(kind, f"r.{form}") for kind, form in members])
    steps = _steps(seed, inputs, scope, members)
    body, homes = _opening(), {it: Random(f"{seed} {it.detour}").randrange(len(steps)) for it in constructs}
    for number, (lines, probe) in enumerate(steps):
        inserted = "".join(f"{{ {it.detour} }} " for it in constructs if homes[it] == number)
        body += [*lines, f"{{ Word w = bits({probe.text}); {inserted}out[{number * THREADS} + id] = w; }}"]
    head = "void k(Word *out, const Word *words, const float *floats, const double *doubles, int turns) {"
    lines = [PREAMBLE, *(it.above for it in constructs), *record, table, *functions]
    lines += [f'extern "C" __global__ {head}', *statements.indent(body), "}"]
    return Kernel(seed, "\n".join(lines), [probe for _, probe in steps], _arguments(random, len(steps)))


def _steps(seed, inputs, scope, members):
    steps = []
    for forms, count in ((_EXACT_FORMS, _EXACT_PROBES), (INEXACT, _INEXACT_PROBES)):
        for number in range(seed * count, (seed + 1) * count):
            kind, form = forms[number % len(forms)]
            text = f"({TYPES[kind]})({inputs.fill(form, kind, depth=0)})"
            steps.append(([], Probe(kind, text, is_exact=forms is not INEXACT)))
    for _ in range(_STATEMENTS):
        if scope.random.random() < 0.35:
            kind, place, lines = statements.collective(scope)
            steps.append((lines, Probe(kind, place)))
        else:
            kind = scope.random.choice(list(TYPES))
            steps.append((statements.private(scope, 2), Probe(kind, scope.expression(kind, 3))))
    steps.append(([scope.fill("Record both[2] = {r, changed(r, $u32)}; r = both[$index2];")], Probe("u64", "sizeof r")))
    finals = _variables() + [(kind, "r." + scope.fill(form)) for kind, form in members]
    return steps + [([], Probe(kind, place)) for kind, place in finals]


def _variables():
    return [(kind, f"{kind}v") for kind in TYPES]


def _opening():
    lines = ["const int t = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;"]
    lines += ["const int id = blockIdx.x * 64 + t;", "Record r = {};"]
    for place, (kind, name) in enumerate(TYPES.items()):
        array = {"f32": "floats", "f64": "doubles"}.get(kind, "words")
        reads = (
            f"{kind}{letter} = {array}[(id + {place * 11}) % {THREADS} + {row * THREADS}]{' & 1' * (kind == 'b1')}"
            for row, letter in enumerate("abc")
        )
        lines.append(f"const {name} {', '.join(reads)}; {name} {kind}v = {kind}a;")
    return lines


def _record(random):
    """A struct with padding, an array, a nested struct, a built-in vector and bit-fields."""
    a, b, c, d = (random.choice(list(TYPES)) for _ in range(4))
    vector, element = random.choice([("char", "i8"), ("ushort", "u16"), ("int", "i32"), ("float", "f32")])
    fields = [
        f"{TYPES[a]} plain;",
        f"{TYPES[b]} row[3];",
        f"struct {random.choice(['', '__align__(16) '])}{{ {TYPES[c]} x; {TYPES[d]} y; }} inner;",
        f"{vector}{random.randint(2, 4)} vector;",
        f"int bits0 : {random.randint(2, 20)}; unsigned bits1 : {random.randint(1, 20)};",
    ]
    members = [(a, "plain"), (b, "row[$index3]"), (c, "inner.x"), (d, "inner.y"), (element, "vector.y")]
    # Both bit-fields are promoted to int when they are read.
    members += [("i32", "bits0"), ("i32", "bits1")]
    return ["struct Record {", *statements.indent(random.sample(fields, len(fields))), "};"], members


def _function(scope, name):
    random = scope.random
    kinds = [random.choice(list(group)) for group in (TYPES, INTEGERS, FLOATS)]
    result = random.choice(kinds)
    scope = scope.plus(places=[(kind, f"p{n}") for n, kind in enumerate(kinds)], values=[("u32", "key")])
    parameters = ", ".join(f"{TYPES[kind]} p{n}" for n, kind in enumerate(kinds))
    body = [scope.fill("if ($b1) return $T;", result), *statements.private(scope, 1)]
    body.append(f"return {scope.expression(result, 2)};")
    inlining = random.choice(["", "__noinline__ ", "__forceinline__ "])
    head = f"__device__ {inlining}{TYPES[result]} {name}({parameters}, unsigned key) {{"
    return [head, *statements.indent(body), "}"], (result, f"{name}({', '.join('$' + it for it in kinds)}, $u32)")


def _record_function(scope, members):
    scope = scope.plus(places=[(kind, f"r.{form}") for kind, form in members], values=[("u32", "key")])
    body = [*statements.private(scope, 1), "return r;"]
    return ["__device__ Record changed(Record r, unsigned key) {", *statements.indent(body), "}"]


def _arguments(random, probes):
    count = range(3 * THREADS)
    with np.errstate(over="ignore"):
        return {
            "block": np.array(random.choice(_BLOCKS), "<i4"),
            "out": np.zeros((probes, THREADS), "<u8"),
            "words": np.array([random_word(random) for _ in count], "<u8"),
            "floats": np.array([random_real(random) for _ in count]).astype("<f4"),
            "doubles": np.array([random_real(random) for _ in count], "<f8"),
        }
