"""The host's values: unset memory, strings and their buffers, overflow, and division by zero."""

import random

import pytest

from checker.emulator.events import (
    Conversion,
    HostCrashed,
    HostInvalidAccess,
    HostOverflow,
    HostUnsetUse,
    Launched,
    NotChecked,
    Overflow,
)
from checker.worker.programs import RunProgram

ALLOCATIONS = [
    "T *NAME = (T *)malloc(LENGTH * sizeof(T));",
    "T *NAME = new T[LENGTH];",
    "T NAME[LENGTH];",
    "T *NAME; cudaMallocHost(&NAME, LENGTH * sizeof(T));",
    "T *NAME; cudaMallocManaged(&NAME, LENGTH * sizeof(T));",
]
# Each carries the array into `moved`.
MOVES = [
    "T *moved = NAME;",
    "T moved[LENGTH]; memcpy(moved, NAME, sizeof moved);",
    "static T moved[LENGTH]; for (int i = 0; i < LENGTH; i++) { T held = NAME[i]; moved[i] = held; }",
    "struct Box { T items[LENGTH]; } *box = (Box *)calloc(1, sizeof *box); *box = *(Box *)NAME; T *moved = box->items;",
    "T moved[LENGTH]; cudaMemcpy(device, NAME, sizeof moved, cudaMemcpyDefault);"
    "cudaMemcpy(moved, device, sizeof moved, cudaMemcpyDefault);",
]
USES = ["total += moved[INDEX];", "if (moved[INDEX]) total++;", "T one = moved[INDEX]; total += twice(one);"]


def test_a_use_is_reported_exactly_when_its_element_was_left_out(run_c):
    rng, lines, expected = random.Random(3), ["double total = 0; void *device; cudaMalloc(&device, 800);"], {}
    for number in range(100):
        name, length = f"array_{number}", rng.choice([1, 2, 7, 100])
        left_out = rng.randrange(length)
        index = rng.choice([left_out, rng.randrange(length)])
        fill = f"for (int i = 0; i < LENGTH; i++) if (i != {left_out}) NAME[i] = (T)({rng.choice([1, -2, -258])});"
        text = f"{{ typedef {rng.choice(['signed char', 'short', 'int', 'long', 'float', 'double'])} T;"
        text += f"{rng.choice(ALLOCATIONS)} {fill} {rng.choice(MOVES)} {rng.choice(USES)} }}"
        lines.append(text.replace("NAME", name).replace("LENGTH", str(length)).replace("INDEX", str(index)))
        if index == left_out:
            expected[name] = (number + 4, number + 4)
    run = run_c("\n".join(lines), above="template <class T> double twice(T x) { return 2 * x; }")
    assert {use.origin.name: (use.origin.where.line, use.where.line) for use in run.of(HostUnsetUse)} == expected
    assert run.exit == 0 and 30 < len(expected) < 90


HELPERS = (
    "#include <numeric>\n#include <vector>\n"
    "struct Pair { int x, y; }; struct Half { float x, y; Half() : x(1) {} float sum() { return x + y; } }; "
    "struct Bits { unsigned a : 3, b : 4; }; void add(int *to) { *to += 1; } "
    "void maybe(int &to, bool b) { if (b) to = 1; } "
    "int pick(int n) { int picked; if (n > 5) picked = 1; if (n > 6) return 0; return picked; } "
    "__global__ void half(int *out) { out[threadIdx.x] = 1; }"
)
# Each uses an unset value from the variable or allocation of that name.
UNSET = {
    "sum": "float sum; for (int i = 0; i < argc; i++) sum += i;",
    "found": "bool found; if (argc > 5) found = true; if (found) total++;",
    "count": "int count; add(&count);",
    "given": "int given; maybe(given, argc > 5); total += given;",
    "picked": "total += pick(argc);",
    "pair": "Pair pair; pair.x = 1; total += pair.y;",
    "part": "Half part; total += part.sum();",
    "pairs": "Pair *pairs = new Pair[2]; pairs[1].x = 1; Pair one = pairs[1]; total += one.y;",
    "bits": "Bits bits; total += bits.b;",
    "link": "int *link; if (argc > 5) link = &argc; if (link == NULL) total++;",
    "second": 'int first, second; sscanf("1 x", "%d %d", &first, &second); total += first + second;',
    "tail": "int tail[2]; fwrite(&argc, 4, 1, file); rewind(file); fread(tail, 4, 2, file); total += tail[1];",
    "saved": "float saved[4]; saved[0] = 1; fwrite(saved, 4, 4, file);",
    "text": 'char text[8]; strncpy(text, "abc", 3); total += strlen(text);',
    "joined": 'char joined[80]; strcat(joined, "");',
    "grown": "int *grown = (int *)realloc(calloc(1, 4), 8); total += grown[1];",
    "summed": "int summed[3]; std::vector<int> v(summed, summed + 3); total += std::accumulate(v.begin(), v.end(), 0);",
    "turn": "for (int i = 0; i < 2; i++) { int turn; if (!i) turn = 0; total += turn; }",
    "row": "for (int i = 0; i < 2; i++) { int row[2]; row[i] = 1; total += row[0]; }",
    "size": "int size; if (argc > 5) size = 1; half<<<1, 1 + (size & 0)>>>(device);",
    "device": "std::vector<int> h(8); cudaMemcpy(h.data(), device, 32, cudaMemcpyDefault); total += h[0] + h[7];",
}


def test_each_way_of_using_an_unset_value(run_c):
    start = "int total = 0, *device; cudaMalloc(&device, 32); FILE *file = tmpfile();\n"
    run = run_c(start + "\n".join(f"{{ {text} }}" for text in UNSET.values()), HELPERS)
    assert [use.origin.name for use in run.of(HostUnsetUse)] == list(UNSET)


def test_a_bit_field_is_unset_exactly_until_it_is_assigned(run_c):
    rng, lines, expected = random.Random(7), ["long total = 0;"], []
    for number in range(40):
        widths = [rng.choice([1, 2, 3, 7, 12]) for _ in range(rng.randint(2, 5))]
        fields = " ".join(f"{rng.choice(['int', 'unsigned'])} f{at} : {width};" for at, width in enumerate(widths))
        assigned, read = rng.sample(range(len(widths)), len(widths) - 1), rng.randrange(len(widths))
        place = rng.choice(["S one;", "S &one = *new S;"])
        stores = " ".join(f"one.f{at} = argc * {rng.choice([-1, -2, 0])};" for at in assigned)
        copies = " ".join(f"other.f{at} = one.f{at};" for at in range(len(widths)))
        lines.append(f"{{ struct S {{ {fields} }} other; {place} {stores} {copies} total += one.f{read} + 1; }}")
        if read not in assigned:
            expected.append(number + 4)
    assert [use.where.line for use in run_c("\n".join(lines)).of(HostUnsetUse)] == expected
    assert 5 < len(expected) < 30


BY_VALUE = """#include <map>\n#include <memory>\n#include <sstream>\n#include <vector>\n#include <math.h>
struct Pair { int x, y; int second() const { return y; } }; struct Point { float x, y, z; };
struct Wide { double a[5]; }; struct Vast { int a[99]; }; struct Pixel { unsigned char r, g, b; };
struct Half { float x, y; Half() : x(1) {} };
template <class T> T same(T value) { return value; }
int second(Pair p) { return p.second(); } float last(Point p) { return p.z; } int blue(Pixel p) { return p.b; }
Pair pair(int n) { Pair made; made.x = 1; if (n) made.y = n; return made; }
Wide wide(int n) { Wide w; for (int i = 0; i < 4 + n; i++) w.a[i] = 1; return w; }"""
# Each uses a value that is set only if SET is 1.
CARRIED = [
    "Pair a; a.x = 1; if (SET) a.y = 1; total += second(a);",
    "Point b; b.x = b.y = 1; if (SET) b.z = 1; total += last(same(b));",
    "Pixel c; c.r = c.g = 253; if (SET) c.b = 253; total += blue(c);",
    "Wide d; d.a[0] = 1; if (SET) d.a[3] = 1; total += same(d).a[3];",
    "Vast e; e.a[0] = 1; if (SET) e.a[70] = 1; Vast *copy = new Vast; *copy = same(e); total += copy->a[70];",
    "std::vector<Pair> f(2); f[1] = pair(SET); total += f[1].y;",
    "total += wide(SET).a[4];",
    "Pair *g = new Pair; g->x = 1; if (SET) g->y = 1; Pair one = *g; total += one.second();",
    "auto h = std::make_shared<Half>(); if (SET) h->y = 1; total += h->y;",
    "std::vector<Half> i(3); if (SET) i[2].y = 1; total += i[2].y;",
    "std::map<int, Half> j; if (SET) j[5].y = 1; total += j[5].y;",
    "std::vector<float> k; if (SET) k.resize(4); k.reserve(4); total += k.data()[3];",
    'int l[2]; std::istringstream text(SET ? "254 -2" : "254"); text >> l[0] >> l[1]; total += l[0] + l[1];',
    "double m[2]; modf(2.5, m); if (SET) modf(2.5, m + 1); total += m[0] + m[1];",
]


def test_the_mark_goes_through_structs_by_value_and_through_libraries(run_c):
    cases = [f"{{ {text.replace('SET', is_set)} }}" for is_set in ("argc", "argc - 1") for text in CARRIED]
    bits = "std::vector<bool> bits; for (int i = 0; i < 200; i++) bits.push_back(i & 1), total += bits[i];"
    run = run_c("\n".join([f"double total = 0; {bits}", *cases]), BY_VALUE)
    assert [use.origin.name for use in run.of(HostUnsetUse)] == [*"abcde", "made", None, *"ghijklm"]


# Each gives a struct a real value that looks unset, and uses it after the struct has been passed by value.
LOOKALIKES = [
    "Pair b = {1, (int)0xFEFEFEFE}; total += second(b);",
    "Pair b; b.x = 1, b.y = argc * -16843010; total += second(same(b));",
    "Pair b; memset(&b, 0xFE, sizeof b); Pair *c = new Pair; *c = same(b); total += c->y;",
    "std::vector<Pair> b(9, {1, 1}); for (Pair &one : b) (&one.x)[argc] *= -16843010; total += second(b[argc]);",
    "static Pair b = {1, -16843010}; total += second(b);",
    "static float low; memset(&low, 0xFE, 4); Point b = {1, 1, low + argc}; total += last(b);",
    "Point b = {1, 1, -1.69473953e38f}; total += last(b);",
    "std::vector<int> c(2, -16843010); Pair b = {1, 1}; std::swap(b.y, c[argc]); total += second(b);",
    "Pixel b = {254, 254, 254}; total += blue(b);",
]


def test_a_real_value_that_looks_unset_is_not_blamed_after_an_unset_struct_was_passed(worker, tmp_path):
    cases = " ".join(f"case {number}: {{ {text} }} break;" for number, text in enumerate(LOOKALIKES))
    (path := tmp_path / "main.cu").write_text(
        BY_VALUE.replace("#include <map>\n#include <memory>\n#include <sstream>", "#include <stdio.h>")
        + f"""\nint main(int argc, char **) {{ double total = 0; Pair a; a.x = 1; Pixel p; p.r = p.g = 253;
        total += same(a).x + same(p).r; switch (getchar() - '0') {{ {cases} }} }}"""
    )
    runs = [worker.run(RunProgram((path,), stdin=str(number))) for number in range(len(LOOKALIKES))]
    assert [(run.findings, run.exit) for run in runs] == [([], 0)] * len(runs)
    assert all("0xFE" in gap.what for run in runs[:-1] for gap in run.not_checked) and runs[0].not_checked


def test_an_unset_bit_field_is_found_or_said_to_be_unchecked_wherever_it_lies(run_c):
    above = """struct S { unsigned a : 3, : 2, b : 9; }; struct T { char a : 3, b : 5; }; int first(S s) { return s.a; }
    __global__ void whole(S *p) { S s; s.a = 0, s.b = p != 0; *p = s; p[1].a = p->b; }
    __global__ void none(S *p, int *out) { *out = p[2].b; }"""
    body = """S *p, *shared, done, half, *one = new S; cudaMalloc(&p, 12), cudaMallocManaged(&shared, 8);
    done.a = 1; if (argc) done.b = 2; first(done), cudaMemcpy(p, &done, 4, cudaMemcpyDefault);
    shared->a = 1, shared->b = 2;
    shared[1].a = 1;
    T small; small.a = 1, [](T t) { return t.a; }(small);
    half.a = 1, cudaMemcpy(p, &half, 4, cudaMemcpyDefault);
    for (int i = 0; i < 100000; i++) one->b = i;
    whole<<<1, 1>>>(p), none<<<1, 1>>>(p, (int *)p);"""
    run = run_c(body, above)
    assert [gap.where.line - run.not_checked[0].where.line for gap in run.not_checked] == [0, 1, 2, 3, -6]
    assert [len(launch.faults) for launch in run.of(Launched)] == [0, 1] and not run.of(HostUnsetUse)


def test_the_host_is_warned_of_a_float_that_its_integer_cannot_hold(run_c):
    fitting = [
        "(int)(x * 2147483647.9)",
        "(int)(x * -2147483648.9)",
        "(unsigned)(x * -.9f)",
        "(long long)(x * -0x1p63)",
    ]
    fitting += ["(unsigned char)(x * 255.9f)", "(signed char)(x * 200)", "(unsigned long long)(x * 0x1p63f)"]
    others = ["(int)(x * 0x1p31f)", "(int)(x * -2147483649.)", "(unsigned)-x", "(unsigned char)(x * 256)"]
    others += ["(long long)((x - 1) / (x - 1))"]
    run = run_c("\n".join(["float x = argc, sum = 0;", *(f"sum += {cast};" for cast in fitting + others)]))
    found = [(f"{one.value:.0f}", one.highest) for one in run.of(Conversion)]
    ends = [2**31 - 1, 2**31 - 1, 2**32 - 1, 255, 2**63 - 1]
    assert found == list(zip(["2147483648", "-2147483649", "-1", "256", "nan"], ends, strict=True))
    assert {(one.kind, one.severity) for one in run.findings} == {("integer-overflow", "warning")}


def test_a_kernel_is_warned_of_a_float_that_a_narrow_integer_does_not_clamp(run_c):
    fitting = ["(unsigned char)(x * 255.9f)", "(unsigned char)-x", "(signed char)(x * 200)", "(int)(x * 1e20f)"]
    others = ["(unsigned char)(x * 256)", "(signed char)(x * -129.)", "(short)(x * 7e4f)"]
    lines = "\n".join(f"*sum += {cast};" for cast in fitting + others)
    body = "float *sum; cudaMalloc(&sum, 4), cudaMemset(sum, 0, 4); k<<<1, 1>>>(1, sum);"
    run = run_c(body, f"__global__ void k(float x, float *sum) {{ {lines} }}")
    found = [one.evidence.conversion for one in run.findings if one.kind == "integer-overflow"]
    found += [one.evidence.conversion for one in run.findings[0].alike]
    assert [(one.value, one.highest) for one in found] == [(256, 255), (-129, 127), (7e4, 32767)]


def test_a_kernel_finds_an_unset_member_of_its_argument_and_what_a_library_left_out(run_c):
    run = run_c(
        """Pair p; p.x = 1; int *out; cudaMalloc(&out, 4); double *parts; cudaMallocManaged(&parts, 16);
        kernel<<<1, 1>>>(p, 1, out), kernel<<<1, 1>>>(p, 0, out);
        modf(254.5, parts), twice<<<1, 2>>>(parts);""",
        """#include <math.h>\n#line 1
        struct Pair { int x, y; }; __global__ void kernel(Pair p, int n, int *out) { *out = n ? p.x : p.y; }
        __global__ void twice(double *a) { a[threadIdx.x] *= 2; }""",
    )
    assert [[fault.low for fault in launch.faults] for launch in run.of(Launched)] == [[], [4], [8]]


def test_a_kernels_unset_value_outlasts_a_return_and_a_copy_but_a_value_does_not_outlast_a_turn(run_c):
    above = """struct Hit { char kind; float distance; int id; };
    __device__ Hit trace(int n) { Hit hit; hit.kind = hit.distance = 1; if (n) hit.id = n; return hit; }
    __global__ void returned(Hit *all, int n) { Hit hit = trace(n); all->id = hit.id; }
    __global__ void kept(Hit *all, int n) { Hit hit = trace(n); *all = hit; }
    __global__ void used(Hit *all, int n) { all->distance += all->id; }
    __global__ void turns(Hit *all, int n) { for (int i = 0; i < 2; i++) { int v; if (n >= i) v = 1; all->id = v; } }"""
    body = "for (int n : {1, 0}) for (auto k : {returned, kept, used, turns}) k<<<1, 1>>>(all, n);"
    run = run_c(f"Hit *all; cudaMalloc(&all, sizeof *all); {body}", above)
    assert [len(launch.faults) for launch in run.of(Launched)] == [0, 0, 0, 0, 1, 0, 1, 1]


def test_a_function_in_another_file_is_not_trusted_as_a_library_is(worker, tmp_path):
    (tmp_path / "fill.c").write_text("void fill(int *a, int n) { for (int i = 1; i < n; i++) a[i] = i; }")
    (tmp_path / "main.c").write_text(
        "void fill(int *, int);\nint main(void) { int a[4], b[4]; fill(a, 4), fill(b, 4);\nreturn b[1] + a[0] > 9; }"
    )
    (finding,) = worker.run(RunProgram((tmp_path / "main.c", tmp_path / "fill.c"))).findings
    assert (finding.kind, finding.where.line) == ("uninitialized", 3)
    assert "(element 0) that comes from `a`," in finding.explanation
    assert [label.where.line for label in finding.labels if label.role == "allocation"] == [2]


def test_a_kernel_finds_what_the_host_left_unset(run_c):
    run = run_c(
        """int *managed, *pinned, *device, *plain = (int *)malloc(8), own[2];
        cudaMallocManaged(&managed, 8), cudaMallocHost(&pinned, 8), cudaMalloc(&device, 8);
        cudaHostRegister(own, 8, 0);
        managed[0] = pinned[0] = plain[0] = own[0] = 0;
        cudaMemcpy(device, plain, 8, cudaMemcpyHostToDevice);
        int *all[] = {device, managed, pinned, own};
        for (int *each : all) count<<<1, 2>>>(each);""",
        above="__global__ void count(int *bins) { bins[threadIdx.x]++; }",
    )
    faults = [fault for launch in run.events for fault in getattr(launch, "faults", ())]
    assert [(fault.target.buffer.name, fault.low) for fault in faults] == [
        (name, 4) for name in ("device", "managed", "pinned", "own")
    ]
    assert "filled it from `plain`" in run.findings[0].explanation


def test_a_block_too_large_to_follow_says_so(run_c):
    run = run_c("char *vast = (char *)malloc(1 << 30);\nvast[5] = 1; free(vast);")
    assert ([said.where.line for said in run.of(NotChecked)], run.findings) == ([3], [])


# Each leaves its `char b[4]`, which starts as "abc", by one byte.
STRAYS = {
    "strcpy": 'strcpy(b, "abcd");',
    "strncpy": 'strncpy(b, "a", 5);',
    "stpcpy": 'stpcpy(b, "abcd");',
    "strcat": 'strcat(b, "d");',
    "strncat": 'strncat(b, "de", 1);',
    "sprintf": 'sprintf(b, "%d", 1234);',
    "snprintf": 'snprintf(b, 9, "%s", "abcd");',
    "sscanf": 'sscanf("1 abcd", "%*d %s", b);',
    "fscanf": 'rewind(file); fscanf(file, "%5c", b);',
    "fgets": "rewind(file); fgets(b, 5, file);",
    "strlen": "b[3] = 'd'; argc = strlen(b);",
    "fputs": "b[3] = 'd'; fputs(b, file);",
    "strcmp": "b[3] = 'd'; argc = strcmp(\"abcde\", b);",
    "atoi": "b[3] = 'd'; argc = atoi(b);",
    "fprintf": "b[3] = 'd'; fprintf(file, \"%*d %% %f %.5s\", 2, 1, 0.5, b);",
}


def test_string_functions_are_held_to_their_buffers(run_c):
    cases = (f'{{ char b[4] = "abc"; {text} }}' for text in STRAYS.values())
    run = run_c('FILE *file = tmpfile(); fputs("abcdefgh", file);\n' + "\n".join(cases))
    strays = [(stray.inside, stray.target.offset + stray.size) for stray in run.of(HostInvalidAccess)]
    assert (strays, run.exit) == ([(function, 5) for function in STRAYS], 0)


def test_a_string_in_a_list_of_arguments_is_held_to_its_buffer(run_c):
    calls = {"vprintf": "", "vfprintf": "stdout,", "vsprintf": "line,", "vsnprintf": "line, 99,"}
    above = "#include <stdarg.h>\nchar line[99];" + "".join(
        f"void by_{name}(const char *f, ...) {{ va_list a; va_start(a, f); {name}({first} f, a); va_end(a); }}\n"
        for name, first in calls.items()
    )
    given = '"%*d %% %lld %g %Lg %c %.*s\\n", 2, 1, 1LL << 40, 0.5, 1.5L, 65'
    body = "".join(f"by_{name}({given}, 4, b); by_{name}({given}, 5, b);" for name in calls)
    run = run_c(f"char b[4] = {{97, 98, 99, 100}}; {body}", above)
    assert [(stray.inside, stray.size) for stray in run.of(HostInvalidAccess)] == [(name, 5) for name in calls]
    assert run.stdout.startswith(" 1 % 1099511627776 0.5 1.5 A abcd\n")


def test_assigning_a_struct_carries_each_unset_member_along(run_c):
    members = {"a": "char", "b": "int", "c": "short", "d": "double", "e": "char"}
    above = f"struct S {{ {''.join(f'{kind} {name};' for name, kind in members.items())} }};"
    lines = [
        f"{{ S *{left} = new S[2]; {''.join(f'{left}->{name} = -2;' for name in members if name != left)} "
        f"{left}[1] = *{left}; {''.join(f'argc += {left}[1].{name};' for name in members if name != left)}\n"
        f"argc += {left}[1].{left}; }}"
        for left in members
    ]
    uses = [(use.origin.name, use.where.line) for use in run_c("\n".join(lines), above).of(HostUnsetUse)]
    assert uses == [(name, 4 + 2 * number) for number, name in enumerate(members)]


def test_a_shift_overflows_when_it_is_widened_too_late(run_c):
    above = """__host__ __device__ void work(long long *out, int one, int megabytes) {
    *out = megabytes << 20;
    *out = one << (one + 39);
    *out = (megabytes - 1) << 20, *out = -megabytes << 20, *out = (long long)megabytes << 20;
    *out = 1u * megabytes << 21;
    *out &= one << 31, *out |= megabytes << 20; int colour = megabytes << 20; *out = colour;
    } __global__ void kernel(long long *out) { work(out, 1, 2048); }"""
    run = run_c("long long out, *d; work(&out, 1, 2048); cudaMalloc(&d, 8); kernel<<<1, 1>>>(d); cudaFree(d);", above)
    told = [one for finding in run.findings if finding.kind == "integer-overflow" for one in finding.ungrouped]
    expected = [(2, Overflow(2048, "<<", 20, 32)), (3, Overflow(1, "<<", 40, 32))]
    assert [(one.where.line, one.evidence.operation) for one in told] == [*expected, expected[0]]
    assert "2,048 << 20 is 2,147,483,648" in told[0].explanation


def test_a_signed_overflow_is_reported_with_its_operands_on_either_side(run_c):
    rng, cases = random.Random(5), []
    for _ in range(60):
        bits = rng.choice([32, 64])
        edges = [2 ** (bits - 1) - 1, -(2 ** (bits - 1)) + 1, 2 ** (bits // 2), 2 ** (bits - 2), 0, 1, -1, 2, -2]
        cases.append(Overflow(rng.choice(edges), rng.choice("+-*"), rng.choice(edges), bits))
    lines = (
        f"{{ int{case.bits}_t a = {case.left}, b = {case.right}; "
        f"*out = a {case.operator} b; *out ^= (uint{case.bits}_t)a {case.operator} b; }}"
        for case in cases
    )
    above = "#include <stdint.h>\n__host__ __device__ void work(int64_t *out) {\n" + "\n".join(lines)
    above += "\n} __global__ void kernel(int64_t *out) { work(out); }"
    run = run_c("int64_t out, *d; work(&out); cudaMalloc(&d, 8); kernel<<<1, 1>>>(d); cudaFree(d);", above)
    expected = [(line, case) for line, case in enumerate(cases, 3) if case.wrapped != case.exact]
    told = [one for finding in run.findings if finding.kind == "integer-overflow" for one in finding.ungrouped]
    for cause in ("integer-overflow.host", "integer-overflow"):
        assert [(one.where.line, one.evidence.operation) for one in told if one.cause == cause] == expected
    assert len(expected) > 10


def test_the_lowest_integer_has_no_magnitude(run_c):
    run = run_c(
        "int low = -2147483647 - argc, *d; cudaMalloc(&d, 4); k<<<1, 1>>>(d, low); cudaFree(d);\n"
        "long long sum = abs(low + 1) + llabs(low);\nsum ^= abs(low);\nsum ^= llabs(low * (1LL << 32));",
        above="__global__ void k(int *out, int low) { *out = abs(low); }",
    )
    told = [one for finding in run.findings if finding.kind == "integer-overflow" for one in finding.ungrouped]
    narrow, wide = (Overflow(0, "-", -(2 ** (bits - 1)), bits) for bits in (32, 64))
    assert [(one.where.line, one.evidence.operation) for one in told] == [(1, narrow), (5, narrow), (6, wide)]


def test_an_array_or_a_struct_that_is_declared_in_a_loop_is_unset_at_each_turn(run_c):
    loop = "for (int turn = 0; turn < 2; turn++)"
    above = f"""struct Pair {{ int x, y; }}; __host__ __device__ void work(int *out) {{
        {loop} {{ int large[500]; if (!turn) large[7] = 1; *out = large[7] + 1; }}
        {loop} {{ Pair pair; pair.x = 1; if (!turn) pair.y = 2; *out = pair.y + 1; }}
        {loop} {{ Pair pair = {{1, 2}}; int some[99] = {{1}}; auto [x, y] = pair; *out = x + y + some[turn]; }}
        int kept[99]; {loop} {{ if (!turn) kept[0] = 1; *out = kept[0] + 1; }}
    }} __global__ void kernel(int *out) {{ work(out); }}"""
    run = run_c(
        "int out, *d; work(&out); cudaMalloc(&d, 4); kernel<<<1, 1>>>(d); cudaFree(d);\n"
        "for (int i = 0; i < 2000; i++) { char huge[1 << 20]; huge[i] = 1; out += huge[i]; }",
        above,
    )
    assert [use.where.line for use in run.of(HostUnsetUse)] == [2, 3]
    assert [fault.operation.where.line for fault in run.of(Launched)[0].faults] == [2, 3]
    assert [gap.where.line for gap in run.of(NotChecked)] == [9]


def test_a_loops_counter_and_a_constant_can_overflow_too(run_c):
    run = run_c("const int n = 50000; size_t size = n * n;\nfor (int i = 2147483646; i > 0; i++) size++;")
    assert [(finding.kind, finding.where.line) for finding in run.findings] == [
        ("integer-overflow", line) for line in (3, 4)
    ]


@pytest.mark.parametrize(
    ("division", "event"), [("5u % (argc - 1u)", HostCrashed), ("(-2147483647 - argc) / -argc", HostOverflow)]
)
def test_a_division_that_traps_on_some_processors_ends_the_program_on_all(run_c, division, event):
    run = run_c(f"argc = 7 / -argc + 8;\nreturn {division};")
    assert ([found.where.line for found in run.of(event)], run.exit) == ([4], "SIGFPE")
