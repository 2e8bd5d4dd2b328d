"""Random statements. Loops count to a small bound, and only their own header changes the counter."""

from agreement.operations import FLOATS, INTEGERS, TYPES

_WORDS = ["i32", "u32", "i64", "u64", "f32", "f64"]
_ALL_LANES = "0xffffffffu"


def indent(lines):
    return ["    " + line for line in lines]


def private(scope, depth, in_loop=False):
    """A statement that touches only the thread's own data, so that threads may take different ways through it."""
    kinds = [_assignment, _assignment, _update, _swap]
    if depth:
        kinds += [_branch, _branch, _loop, _loop, _switch, _local_array, _jump]
    if in_loop and scope.random.random() < 0.2:
        return [scope.fill(f"if ($b1) {scope.random.choice(['break', 'continue'])};")]
    return scope.random.choice(kinds)(scope, depth, in_loop)


def _body(scope, depth, in_loop):
    return indent(line for _ in range(scope.random.randint(1, 2)) for line in private(scope, depth - 1, in_loop))


def _assignment(scope, depth, in_loop):
    kind, place = scope.place()
    return [f"{place} = {scope.expression(kind, scope.random.randint(1, 3))};"]


def _update(scope, depth, in_loop):
    kind, place = scope.place([*INTEGERS, *FLOATS])
    if kind in FLOATS:
        forms = ["+= $any", "-= $float", "*= $T", "/= $T", "++"]
    else:
        forms = ["^= $int", "|= $u8", "&= $T", ">>= $u8 & 7", "/= divisor($T)", "%= divisor($T)"]
        forms += ["+= $u64", "-= $T", "*= $u32", "<<= $u8 & 7", "++", "--"] * (kind[0] == "u")
    return [f"{place} {scope.fill(scope.random.choice(forms), kind)};"]


def _swap(scope, depth, in_loop):
    kind, place = scope.place()
    other = scope.place([kind])[1]
    if ".bit" in place + other:  # A bit-field has no address.
        return [f"{place} = {other};"]
    return [
        scope.fill(scope.random.choice([f"exchange({place}, {other});", f"*($b1 ? &{place} : &{other}) = $T;"]), kind)
    ]


def _branch(scope, depth, in_loop):
    lines = [scope.fill("if ($b1) {", depth=2), *_body(scope, depth, in_loop)]
    for opening in scope.random.choice([[], ["} else {"], ["} else if ($b1) {", "} else {"]]):
        lines += [scope.fill(opening), *_body(scope, depth, in_loop)]
    return [*lines, "}"]


def _loop(scope, depth, in_loop):
    k = f"k{depth}"
    opening, closing = scope.random.choice(
        [
            (f"for (int {k} = 0, end = $u8 % 6; {k} < end; {k}++) {{", "}"),
            (f"for (int {k} = $u8 % 9; {k} >= 0; {k} -= 2) {{", "}"),
            (f"for (int {k} = 1; {k} < 20; {k} <<= 1) {{", "}"),
            (f"{{ int {k} = 0; while ({k}++ < 5 && $b1) {{", "} }"),
            (f"{{ int {k} = 0; do {{", f"}} while (++{k} < 4 && $b1); }}"),
        ]
    )
    return [scope.fill(opening), *_body(scope.plus(values=[("i32", k)]), depth, True), scope.fill(closing)]


def _switch(scope, depth, in_loop):
    labels = [f"case {number}:" for number in scope.random.sample(range(-2, 5), 3)] + ["default:"]
    lines = [scope.fill(f"switch (${scope.random.choice(['i8', 'u16', 'i32', 'i64'])} % 5) {{")]
    for label in scope.random.sample(labels, 3):
        lines += [label, *_body(scope, depth, in_loop), *["    break;"] * (scope.random.random() < 0.7)]
    return [*lines, "}"]


def _local_array(scope, depth, in_loop):
    kind, place = scope.place()
    name, size = f"list{depth}", scope.random.randint(2, 6)
    item = scope.random.choice(["$T", scope.literal(kind)])
    items = ", ".join([item] * scope.random.randint(1, size))
    walk = scope.random.choice(
        [
            f"for ({TYPES[kind]} *p = {name} + {size}; p-- != {name};) if (p - {name} == 1 || $b1) {place} = *p;",
            f"for (auto &it : {name}) if ($b1) {place} = it;",
            f"{place} = [&](unsigned at) {{ return {name}[at]; }}($index{size});",
        ]
    )
    body = _body(scope.plus(places=[(kind, f"{name}[$index{size}]")]), depth, in_loop)
    return [scope.fill(f"{{ {TYPES[kind]} {name}[{size}] = {{{items}}};", kind), *body, scope.fill(f"{walk} }}")]


def _jump(scope, depth, in_loop):
    label = f"skip{scope.random.getrandbits(40):x}"
    return [scope.fill(f"{{ if ($b1) goto {label};"), *_body(scope, depth, in_loop), f"{label}:; }}"]


def collective(scope):
    """A statement that the whole block must reach together. Returns the type and place of its result too."""
    kind, place = scope.place(_WORDS)
    make = scope.random.choice([_shuffle, _shuffle, _vote, _some_lanes, _exchange, _tree, _atomic])
    lines = [scope.fill(line, kind) for line in make(scope.random, TYPES[kind], place)]
    if scope.random.random() < 0.25:
        lines = ["for (int turn = 0; turn < turns + blockIdx.x; turn++) {", *indent(lines + private(scope, 1)), "}"]
    return kind, place, lines


def _shuffle(random, name, place):
    way, lane = random.choice(["", "_up", "_down", "_xor"]), random.choice(["$u8 % 32", random.randrange(32)])
    return [f"{place} = __shfl{way}_sync({_ALL_LANES}, $T, {lane}, {random.choice([32, 32, 16, 8, 4, 2, 1])});"]


def _warp_call(random, mask):
    calls = [f"__ballot_sync({mask}, $b1)", f"!!__all_sync({mask}, $u8)", f"!!__any_sync({mask}, $u8 == 1)"]
    calls += [f"__match_any_sync({mask}, $u32 % 5)", f"__match_any_sync({mask}, $i64)"]
    calls += [f"__reduce_{way}_sync({mask}, $u32)" for way in ("add", "min", "max", "and", "or", "xor")]
    return random.choice([*calls, f"__reduce_min_sync({mask}, $i32)", f"__reduce_max_sync({mask}, $i32)"])


def _vote(random, name, place):
    in_block = random.choice(["__syncthreads_count($b1)", "!!__syncthreads_and($u8)", "!!__syncthreads_or($u8 == 1)"])
    return [f"{place} = {in_block if random.random() < 0.3 else _warp_call(random, _ALL_LANES)};"]


def _some_lanes(random, name, place):
    call = random.choice(["__shfl_sync(mask, $T, __ffs(mask) - 1)", _warp_call(random, "mask")])
    return [
        f"{{ bool joins = $b1; unsigned mask = __ballot_sync({_ALL_LANES}, joins);",
        f"    if (joins) {place} = {call}; }}",
    ]


def _exchange(random, name, place):
    wait, other = random.choice([("__syncthreads();", "$index64"), ("__syncwarp();", "(t & 32) + $index32")])
    return [f"{{ __shared__ {name} tile[64]; tile[t] = $T; {wait}", f"    {place} = tile[{other}]; {wait} }}"]


def _tree(random, name, place):
    sum_or_xor = "+" if name in FLOATS.values() else "^"
    return [
        f"{{ __shared__ {name} tree[64]; tree[t] = $T; __syncthreads();",
        "    for (int half = 32; half; half /= 2) {",
        f"        if (t < half) tree[t] {sum_or_xor}= tree[t + half];",
        "        __syncthreads();",
        "    }",
        f"    {place} = tree[t]; __syncthreads(); }}",
    ]


def _atomic(random, name, place):
    """Only updates whose order cannot matter, and never their return values."""
    calls = [(kind, f"atomic{way}(@, ${kind})") for kind in _WORDS[:4] for way in ("Min", "Max", "And", "Or", "Xor")]
    calls += [(kind, f"atomicAdd(@, ({TYPES[kind]})$i16)") for kind in ("i32", "u32", "u64", "f32", "f64")]
    calls += [("u32", "atomicSub(@, $u32)"), ("u32", "atomicInc(@, 5u)"), ("u32", "atomicDec(@, 5u)")]
    kind, call = random.choice(calls)
    return [
        f"{{ __shared__ {TYPES[kind]} bins[8]; if (t < 8) bins[t] = $u8; __syncthreads();",
        f"    {call.replace('@', '&bins[$index8]')}; __syncthreads();",
        f"    {place} = (long long)bins[t % 8]; __syncthreads(); }}",
    ]
