"""Random values, and random expressions that have no side effects."""

import math
import re
from dataclasses import dataclass, replace
from random import Random

from agreement.operations import EXACT, FLOATS, INTEGERS, TYPES

_GROUPS = {"any": list(TYPES), "int": list(INTEGERS), "float": list(FLOATS)}
_EDGES = [0.0, 0.0, 0.5, 1.0, 1.5, 2.0, 2.5, 0.49999997, 255.5, 2.0**23 + 1, 2.0**31, 2.0**32, 2.0**63, 2.0**64]
_EDGES += [1e-45, 1e-39, 2.0**-126, 3.4e38, 5e-324, 1e-310, 1.7e308, math.inf, math.nan]


def random_word(random):
    near_a_power = (random.choice((1, -1)) << random.choice((0, 7, 8, 15, 16, 24, 31, 32, 63))) + random.randint(-1, 1)
    return (
        random.choice([near_a_power, random.randint(-40, 40), random.getrandbits(64), random.getrandbits(64)]) % 2**64
    )


def random_real(random):
    scaled = math.ldexp(random.random(), random.choice([0, 1, 2, 4, 7, random.randint(-70, 70)]))
    size = random.choice([random.choice(_EDGES), random.randint(0, 64) / 4, scaled, scaled, scaled])
    return -size if random.random() < 0.4 else size


@dataclass(frozen=True)
class Scope:
    """What an expression may mention. Entries are a type and a form, as in operations.py."""

    random: Random
    places: tuple = ()  # may be assigned to
    values: tuple = ()
    calls: tuple = ()

    def plus(self, **more):
        return replace(self, **{name: (*getattr(self, name), *entries) for name, entries in more.items()})

    def literal(self, kind):
        if kind not in FLOATS:
            return f"({TYPES[kind]}){random_word(self.random) % (2 if kind == 'b1' else 2**64):#x}ull"
        real = random_real(self.random)
        if not abs(real) < 3e38 or 0 < abs(real) < 1e-44:
            return f"({TYPES[kind]}){'-' * (real < 0)}{'NAN' if math.isnan(real) else 'INFINITY'}"
        return f"({real!r}{'f' * (kind == 'f32')})"

    def expression(self, kind, depth):
        leaves = [form for known, form in self.places + self.values if known == kind]
        calls = [form for call, form in self.calls if call == kind]
        if depth > 0 and self.random.random() < 0.85:
            form = self.random.choice(calls if calls and self.random.random() < 0.2 else EXACT[kind])
        elif leaves and self.random.random() < 0.88:
            form = self.random.choice(leaves)
            if form.isidentifier():
                return form
        else:
            return f"LITERAL({self.literal(kind)})"
        return f"({TYPES[kind]})({self.fill(form, kind, depth - 1)})"

    def fill(self, form, kind="", depth=1):
        """Replaces each `$type`, and each `$indexN` by a number under N."""

        def operand(match):
            if match[1].startswith("index"):
                plain = replace(self, places=(), values=tuple(value for value in self.values if "$" not in value[1]))
                return f"{plain.expression('u32', 0)} % {match[1].removeprefix('index')}"
            name = kind if match[1] == "T" else match[1]
            return self.expression(self.random.choice(_GROUPS.get(name, [name])), depth)

        return re.sub(r"\$(\w+)", operand, form)

    def place(self, kinds=TYPES):
        kind, form = self.random.choice([entry for entry in self.places if entry[0] in kinds])
        return kind, self.fill(form)
