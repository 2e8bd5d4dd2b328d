"""Seeded random kernels that are race-free and well defined."""

from collections.abc import Sequence
from dataclasses import replace
from random import Random

import numpy as np
from agreement import statements
from agreement.constructs import Construct
from agreement.expressions import Scope, random_real, random_word
from agreement.operations import EXACT, FLOATS, INEXACT, INTEGERS, TYPES
from agreement.probes import THREADS, Kernel, Probe, assemble

_BLOCKS = [(64, 1, 1), (64, 1, 1), (32, 2, 1), (16, 4, 1), (8, 4, 2)]
_EXACT_FORMS = [(kind, form, None) for kind, forms in EXACT.items() for form in forms]
INPUTS = tuple((kind, f"{kind}{letter}") for kind in TYPES for letter in "abc")
_STATEMENTS, _EXACT_PROBES, _INEXACT_PROBES = 10, 20, 5
# So many kernels in a row try every form of operations.py directly on the inputs.
ROUND = max(-(-len(_EXACT_FORMS) // _EXACT_PROBES), -(-len(INEXACT) // _INEXACT_PROBES))


def generate(seed: int, constructs: Sequence[Construct] = ()) -> Kernel:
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

    inputs = Scope(random, values=INPUTS)
    scope = scope.plus(values=INPUTS, places=_variables() + [(kind, f"r.{form}") for kind, form in members])
    probes = _probes(seed, inputs, scope, members)
    for construct in constructs:
        home = Random(f"{seed} {construct.detour}").randrange(len(probes))
        probes[home] = replace(probes[home], detours=(*probes[home].detours, construct.detour))
    above = [*(construct.above for construct in constructs), *record, table, *functions]
    return assemble(f"seed {seed}", above, ["Record r = {};", *read_inputs()], probes, random_inputs(random))


def _probes(seed, inputs, scope, members):
    probes = []
    for forms, count in ((_EXACT_FORMS, _EXACT_PROBES), (INEXACT, _INEXACT_PROBES)):
        for number in range(seed * count, (seed + 1) * count):
            kind, form, tolerance = forms[number % len(forms)]
            text = f"({TYPES[kind]})({inputs.fill(form, kind, depth=0)})"
            probes.append(Probe(kind, text, tolerance=tolerance))
    for _ in range(_STATEMENTS):
        if scope.random.random() < 0.35:
            kind, place, lines = statements.collective(scope)
            probes.append(Probe(kind, place, lines))
        else:
            kind = scope.random.choice(list(TYPES))
            lines = statements.private(scope, 2)
            probes.append(Probe(kind, scope.expression(kind, 3), lines))
    probes.append(Probe("u64", "sizeof r", [scope.fill("Record both[2] = {r, changed(r, $u32)}; r = both[$index2];")]))
    finals = _variables() + [(kind, "r." + scope.fill(form)) for kind, form in members]
    return probes + [Probe(kind, place) for kind, place in finals]


def _variables():
    return [(kind, f"{kind}v") for kind in TYPES]


def read_inputs():
    """Declares the `INPUTS`, and a variable of each type."""
    lines = []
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
    return [head, *statements.indent(body), "}"], (result, f"{name}({', '.join('$' + kind for kind in kinds)}, $u32)")


def _record_function(scope, members):
    scope = scope.plus(places=[(kind, f"r.{form}") for kind, form in members], values=[("u32", "key")])
    body = [*statements.private(scope, 1), "return r;"]
    return ["__device__ Record changed(Record r, unsigned key) {", *statements.indent(body), "}"]


def random_inputs(random):
    count = range(3 * THREADS)
    with np.errstate(over="ignore"):
        return {
            "block": np.array(random.choice(_BLOCKS), "<i4"),
            "words": np.array([random_word(random) for _ in count], "<u8"),
            "floats": np.array([random_real(random) for _ in count]).astype("<f4"),
            "doubles": np.array([random_real(random) for _ in count], "<f8"),
        }
