"""The checks of a program's own host code, and what a run leaves behind for the next."""

import random
import sys

import pytest

from checker.emulator.cuda_c import building, cpp_library
from checker.emulator.events import (
    HostBadIndex,
    HostCrashed,
    HostInvalidAccess,
    HostInvalidFree,
    HostSegfault,
    StreamRace,
)
from checker.emulator.runtime.abi import Action

DECLARATIONS = {
    "malloc": "{type} *{name} = ({type} *)malloc({length} * sizeof({type}));",
    "new[]": "{type} *{name} = new {type}[{length}];",
    "local": "{type} {name}[{length}];",
    "static": "static {type} {name}[{length}];",
}
USES = {
    "{name}[{index} + zero] = 1;": Action.WRITE,
    "total += {name}[{index} + zero] != 0;": Action.READ,
    "put({name}, {index});": Action.WRITE,
    "memset({name} + ({index} + zero), 0, sizeof *{name});": Action.WRITE,
}


def test_random_accesses_stray_exactly_when_they_leave_their_array(run_c):
    rng, lines, expected = random.Random(7), ["int zero = argc - 1, total = 0;"], {}
    for number in range(150):
        (kind, declaration), (use, action) = rng.choice(list(DECLARATIONS.items())), rng.choice(list(USES.items()))
        (element, size), length = (
            rng.choice([("char", 1), ("float", 4), ("double", 8)]),
            rng.choice([1, 3, 8, 100, 5000]),
        )
        # A pointer that is worked out for a library's function no longer says which array it came from.
        far = [] if "memset" in use else [-1, -300, length + 7, length + 4000]
        index, name = rng.choice([0, length - 1, length // 2, length, *far]), f"array_{number}"
        lines.append(f"{declaration} {use}".format(type=element, name=name, length=length, index=index))
        if not 0 <= index < length:
            expected[name] = kind, length * size, index * size, action
    run = run_c("\n".join(lines), above="template <class T> void put(T *a, int i) { a[i] = 1; }")
    strays = [(stray.target.block, stray) for stray in run.of(HostInvalidAccess)]
    assert {
        block.name: (block.kind, block.size, stray.target.offset, stray.action) for block, stray in strays
    } == expected
    assert (run.exit, len(expected) > 50) == (0, True)


def test_a_vector_strays_by_its_own_length_and_name_however_it_is_indexed(run_c):
    body = """std::vector<int> wide(5000), slim(3), near(7);
    std::vector<std::vector<int>> rows(2, near);
    Grid large(60), small(2); int total = 0;
    for (int i = 0; i < 9; i++) total += wide[i * 500] + slim[i] + rows[1][i % 7];
    for (int i = 0; i < 3; i++) total += large.at(i, 1) + small.at(i, 1);
    near[900] = wide[argc > 1 ? 0 : slim[2]] + (argc ? wide[4999] : wide[5000]);
    rows[1][-1] = total;"""
    grid = "struct Grid { int n; std::vector<int> cells; Grid(int n) : n(n), cells(n * n) {} "
    run = run_c(body, above=f"#include <vector>\n{grid} int &at(int y, int x) {{ return cells[y * n + x]; }} }};")
    strays = [(stray.target.block.size, stray.target.offset, stray.action) for stray in run.of(HostInvalidAccess)]
    assert strays == [(12, 12, Action.READ), (16, 20, Action.READ), (28, 3600, Action.WRITE), (28, -4, Action.WRITE)]
    assert [run.of(HostInvalidAccess)[number].target.block.name for number in (0, 2)] == ["slim", "near"]


def test_an_index_is_held_to_its_row_its_member_and_its_vectors_size(run_c):
    body = """int grid[3][4] = {}, total = 0; struct { short ids[2]; int count; } list = {};
    std::vector<float> spare; spare.reserve(8), spare.push_back(1);
    for (int i = 0; i < 3; i++) for (int j = 0; j < 4; j++) total += grid[i][j] + spare[0] + (&grid[0][0])[i * j];
    total += grid[argc][argc + 3] + grid[argc][-argc] + list.ids[argc + 1];
    spare[argc] = *(&spare[argc] - 1);
    total += grid[2][argc + 3];"""
    run = run_c(body, above="#include <vector>")
    strays = [(stray.array, stray.index, stray.length) for stray in run.of(HostBadIndex)]
    assert strays == [("grid[argc]", 4, 4), ("grid[argc]", -1, 4), ("list.ids", 2, 2), ("spare", 1, 1)]
    assert [stray.where.line for stray in run.of(HostInvalidAccess)] == [8]


def test_a_std_array_is_counted_in_its_elements(run_c):
    run = run_c("std::array<short, 3> few = {};\nfew[argc + 2] = 1;", above="#include <array>")
    (stray,) = run.of(HostInvalidAccess)
    assert (stray.target.block.name, stray.target.block.type.name, stray.target.offset) == ("few", "short[]", 6)


def test_assigning_a_struct_is_not_called_a_memcpy(run_c):
    body = "Pair one = {};\nQuad assigned = *(Quad *)&one, copied;\nmemcpy(&copied, &one, sizeof copied);"
    run = run_c(body, above="struct Pair { int parts[2]; }; struct Quad { int parts[4]; };")
    assert [stray.inside for stray in run.of(HostInvalidAccess)] == [None, "memcpy"]


LENDING = (
    "struct Pair { int x, y; }; struct Quad { int x, y, z, w; }; struct More : Pair { int z; }; Pair *kept; "
    "struct Box { Pair low, high; }; void add(Pair *to, const Pair &from) { to->x += from.x, to->y += from.y; } "
)
# What a function does with its `Pair *p`. Each leaves the variable, or uses it after its end.
MISUSES = [
    "p[1].x = 1;",
    "(p + 1)->x = 1;",
    "p++; p->x = 1;",
    "(&p->y)[1] = 1;",
    "((Quad *)p)->z = 1;",
    "((More *)p)->z = 1;",
    "((Box *)p)->high = {};",
    "*(double *)&p->y = 1;",
    "*(Quad *)p = {};",
    "memset(p, 0, 12);",
    "add(&((Box *)p)->high, {});",
    "Pair *q = p, **r = &q; (*r)[1].x = 1;",
    "Pair *q = p; [&] { q[1].x = 1; }();",
    "Pair *q = p->x ? p : p + 1; q->x = 1;",
    "((Pair *)((size_t)p + 8))->x = 1;",
    "void (*call)(Pair *) = [](Pair *q) { q[1].x = 1; }; call(p);",
    "kept = p;",
    "return p;",
    "Pair *q = p; kept = q;",
    "if (p->x++ < 2) return SELF(p); p[1].x = 1;",
]


def test_a_variable_that_is_lent_to_a_function_is_still_checked_there(run_c):
    above, body = LENDING, "Pair *left;"
    for number, misuse in enumerate(MISUSES):
        above += f"Pair *use{number}(Pair *p) {{ {misuse.replace('SELF', f'use{number}')} return NULL; }}"
        above += f"Pair *own{number}() {{ Pair lent{number} = {{}}; return use{number}(&lent{number}); }}\n"
        body += f"kept = NULL; if ((left = own{number}()) || (left = kept)) left->x = 1;\n"
    run = run_c(body, above)
    strayed = {stray.target.block.name for stray in run.of(HostInvalidAccess)}
    assert [misuse for number, misuse in enumerate(MISUSES) if f"lent{number}" not in strayed] == []


def test_a_variable_that_is_only_borrowed_needs_no_record():
    program = f"""{LENDING} void grow(Box &box) {{ add(&box.high, box.low); }} void keep(Pair *p) {{ kept = p; }}
        int main() {{
            Pair sum = {{}}, stored = {{}}; Box box = {{}}; More more = {{}};
            add(&sum, more), grow(box), keep(&stored);
        }}"""
    recorded = {site.name for site in building.build([program], []).sites if site.type}
    assert recorded == {"kept", "stored"}


def test_an_access_that_hangs_over_still_reads_what_is_inside(run_c):
    run = run_c('short small = 7;\nprintf("%d", *(int *)&small & 0xffff);')
    assert (run.stdout, len(run.of(HostInvalidAccess))) == ("7", 1)


def test_memory_that_is_gone_is_still_known_by_name(run_c):
    run = run_c(
        "int *heap = (int *)malloc(40), *local = make(), *other = make();\nfree(heap);\nheap[2] = local[1];",
        above="int *make() { int numbers[4] = {}, *p = numbers; return p; }",
    )
    blocks = [stray.target.block for stray in run.of(HostInvalidAccess)]
    assert [(block.name, block.is_gone, block.freed_at and block.freed_at.line) for block in blocks] == [
        ("numbers", True, None),
        ("heap", True, 4),
    ]


@pytest.mark.parametrize(
    ("body", "event", "line", "ending"),
    [
        ("float vast[4096][4096];\nvast[0][0] = 1;", HostCrashed, 3, "SIGSEGV"),
        ("return main(argc + 1, argv) + 1;", HostCrashed, 3, "SIGSEGV"),
        ("puts(argv[0]);\nassert(argc == 5);", HostCrashed, 4, "SIGABRT"),
        ("int *unset;\nif (argc > 5) unset = &argc;\n*unset = 1;", HostSegfault, 5, "SIGSEGV"),
        ('char *text;\ncudaMalloc(&text, 8);\nprintf("%s!", text);', HostSegfault, 5, "SIGSEGV"),
        ("char *text;\ncudaMalloc(&text, 8);\nfread(text, 1, 8, stdin);", HostSegfault, 5, "SIGSEGV"),
        ("int *p = (int *)malloc(40);\nfor (int i = 0;; i++) p[i] = 0;", HostInvalidAccess, 4, "SIGSEGV"),
        ("int *p = new int[4];\nfree(p);", HostInvalidFree, 4, 0),
        ("int *p = (int *)malloc(4);\nfree(p);\nfree(p);", HostInvalidFree, 5, "SIGABRT"),
    ],
)
def test_a_crash_is_placed_at_its_line(run_c, body, event, line, ending):
    run = run_c(body)
    assert ([found.where.line for found in run.of(event)], run.exit) == ([line], ending)
    assert bool(run.findings) == ("assert" not in body)


@pytest.mark.parametrize(
    ("loop", "cause"),
    [("while (argc) {}", "time-limit"), ('for (;;) printf("%9999d", 1);', "output-limit")],
)
def test_an_endless_loop_costs_only_its_run(run_c, monkeypatch, loop, cause):
    run_c("")  # The support code is built outside the short limit.
    monkeypatch.setenv("PITFALLS_CHECK_SECONDS", "3")
    stopped = run_c(f'puts("first");\n{loop}').stopped
    assert (stopped.cause, stopped.where.line) == (cause, 4)
    assert run_c('puts("next");').stdout == "next\n"


def test_each_run_starts_afresh_in_the_same_process(run_c, worker):
    above = 'int runs; __device__ int launches; __global__ void count() { launches++; } void bye() { puts("bye"); }'
    body = """int seen; atexit(bye); count<<<1, 1>>>();
    cudaMemcpyFromSymbol(&seen, launches, 4); printf("%d %d %d\\n", ++runs, seen, rand()); exit(7);"""
    first, process = run_c(body, above), worker.start()
    second = run_c(body, above)
    assert (first.exit, first.stdout[:4], first.stdout[-4:]) == (7, "1 1 ", "bye\n")
    assert (second.stdout, worker.start()) == (first.stdout, process)


def test_managed_memory_has_one_address_for_both_sides(run_c):
    above = """struct Node { Node *next; int value; }; __managed__ int total = 5; \
    __global__ void add(Node *node) { for (; node; node = node->next) total += node->value; }"""
    body = """Node *head = NULL, *node;
    for (int i = 1; i <= 3; i++) cudaMallocManaged(&node, sizeof *node), *node = {head, i}, head = node;
    total += 10; add<<<1, 1>>>(head);
    WAIT;
    printf("%d\\n", total);
    while ((node = head)) head = node->next, cudaFree(node);"""
    right, early = (run_c(body.replace("WAIT", wait), above) for wait in ("cudaDeviceSynchronize()", ""))
    assert (right.stdout, right.findings) == ("21\n", [])
    assert [(finding.kind, finding.where.line) for finding in early.findings] == [("race", 7)]


@pytest.mark.parametrize(("filler", "reader", "races"), [("a", "a", []), ("b", "a", [7]), ("a", "b", [1])])
def test_a_callback_works_on_its_own_stream(run_c, filler, reader, races):
    above = 'void fill(void *p) { *(int *)p = 4; } void show(void *p) { printf("%d", ((int *)p)[1]); }'
    run = run_c(
        f"""int *host, *device; cudaStream_t a, b;
        cudaStreamCreate(&a), cudaStreamCreate(&b);
        cudaMallocHost(&host, 8), cudaMalloc(&device, 4);
        cudaLaunchHostFunc({filler}, fill, host);
        cudaMemcpyAsync(device, host, 4, cudaMemcpyDefault, a);
        cudaMemcpyAsync(host + 1, device, 4, cudaMemcpyDefault, a);
        cudaLaunchHostFunc({reader}, show, host);
        cudaFree(device), cudaFreeHost(host);""",
        above,
    )
    assert (run.stdout, [clash.where.line for clash in run.of(StreamRace)]) == ("4", races)


def test_a_streams_allocation_is_ordered_like_its_other_work(run_c):
    run = run_c("""int *device; cudaStream_t a, b;
        cudaStreamCreate(&a), cudaStreamCreate(&b);
        cudaMallocAsync(&device, 4, a);
        cudaMemsetAsync(device, 0, 4, b);
        cudaFreeAsync(device, a);""")
    assert [(clash.earlier.what, clash.later.what) for clash in run.of(StreamRace)] == [
        ("allocation", "memset"),
        ("memset", "free"),
    ]


@pytest.mark.parametrize("statement", ["fclose(stdout);", 'freopen("elsewhere.txt", "w", stdout);'])
def test_a_program_cannot_take_the_next_ones_output_away(run_c, monkeypatch, tmp_path, statement):
    monkeypatch.chdir(tmp_path)
    assert run_c(statement).exit == 0
    assert run_c('puts("next");').stdout == "next\n"


def test_a_launch_may_be_spaced_as_visual_studio_spaces_it(run_c, tmp_path):
    (tmp_path / "greet.cuh").write_text(
        '__global__ void greet() { printf("hi "); }\nvoid once() { greet << <1, 1 >> > (); }'
    )
    run = run_c("once();\ngreet << < 1, 8 >> 2 >> >\n();\ncudaDeviceSynchronize();", above='#include "greet.cuh"')
    assert (run.stdout, run.findings) == ("hi hi hi ", [])


@pytest.mark.skipif(sys.platform != "linux", reason="These are glibc's.")
def test_what_gcc_links_in_statically_is_there_too(run_c):
    above = "".join(f"#include <{header}.h>\n" for header in ("pthread", "sys/stat", "sys/wait", "unistd"))
    above += 'void forking() { puts("fork"); } void quick() { puts("quick"); }'
    body = """struct stat root, missing;
        pthread_atfork(forking, 0, 0), at_quick_exit(quick), atexit(forking), pthread_yield();
        if (!fork()) _exit(0);
        wait(0);
        printf("%d %d\\n", !stat("/", &root) && S_ISDIR(root.st_mode), lstat("/no/such", &missing));
        quick_exit(0);"""
    for _ in range(2):  # The first one's handler must be gone.
        run = run_c(body, above)
        assert (run.exit, run.stdout) == (0, "fork\n1 -1\nquick\n")


def test_no_text_in_a_program_is_taken_for_its_ir(run_c):
    texts = ["loading fatbin", "call void @free(ptr %0), !dbg !7", "define i32 @main() {", "__cuda_module_ctor", "}"]
    run = run_c("".join(f'puts("{text}");' for text in texts))
    assert (run.stdout.splitlines(), run.findings) == (texts, [])


def test_classes_need_no_cpp_library(run_c, monkeypatch):
    def refuse(announce):
        raise AssertionError("the C++ library was asked for")

    monkeypatch.setattr(cpp_library, "archive", refuse)
    program = """#include <stdio.h>
        struct Shape { virtual int sides() = 0; virtual ~Shape() { puts("gone"); } };
        struct Square : Shape { int *kept = new int[4]; int sides() { return 4; } ~Square() { delete[] kept; } };
        int main() { Square one; Shape *other = new Square; printf("%d\\n", other->sides()); delete other; }"""
    assert building.build([program], []).library
    above, _, body = program.partition("int main()")
    assert run_c(body, above).stdout == "4\ngone\ngone\n"
