"""What C leaves to the system or the processor, and a verdict must not depend on."""

import ctypes

import pytest

from checker.worker.programs import RunProgram

NARROW_LONG = ctypes.sizeof(ctypes.c_long) == 4


def test_types_numbers_and_the_c_library_behave_as_on_linux(run_c):
    above = (
        "#include <stdlib.h>\n#include <string.h>\n#include <sys/time.h>\n#include <unistd.h>\n"
        "struct Bits { char small : 3; int wide : 5; }; thread_local int own = 7;\n"
        '__global__ void k(char c, long l) { printf("%d %ld %d %zu\\n", c, l, 5, sizeof(Bits)); }'
    )
    body = r"""
        setvbuf(stdout, NULL, _IOLBF, 0);
        char c = (char)(199 + argc), *copy = strndup("text", 3), *line = NULL;
        k<<<1, 1>>>(c, -2), cudaDeviceSynchronize();
        printf("%d %zu %d %d %.1Lf\n", c, sizeof(Bits), own, close(-1), 1.5L);
        int first = rand();
        srand(-42);
        printf("%d %d %d\n", first, rand(), RAND_MAX);
        srand48(1);
        printf("%.6f %g\n", drand48(), hypotf(3, 3 + argc));
        free(realloc(copy, 100));
        FILE *file = tmpfile();
        size_t room = 0;
        fputs("a\r\nb", file), rewind(file);
        printf("%d\n", (int)getline(&line, &room, file));
        free(line), fclose(file);
        timeval now;
        return gettimeofday(&now, NULL);"""
    run = run_c(body, above)
    assert (run.findings, run.exit) == ([], 0), run.ending
    assert run.stdout_bytes == b"-56 -2 5 4\n-56 4 7 -1 1.5\n1804289383 1987338845 2147483647\n0.041630 5\n3\n"


def test_a_kernel_is_warned_of_the_wrong_format_where_long_is_narrow(run_c):
    run = run_c("k<<<1, 1>>>(1), cudaDeviceSynchronize();", '__global__ void k(long long n) { printf("%ld", n); }')
    assert [finding.kind for finding in run.findings] == (["compile-warning"] if NARROW_LONG else [])


# Each has a line of one program, with how it ends.
MISTAKES = [
    ("int deeper(int n) { return n ? deeper(n + 1) + 1 : 0; } void f(int zero) { deeper(1); }", "SIGSEGV"),
    ('void f(int zero) { printf("%d", 7 / zero); }', "SIGFPE"),
    ("void f(int zero) { *(int *)(size_t)zero = 1; }", "SIGSEGV"),
    ("void f(int zero) { *(int *)(1ull << 40 << zero) = 1; }", "SIGSEGV"),
    ("void f(int zero) { free((void *)(1ull << 56 << zero)); }", "SIGSEGV"),
    ('void f(int zero) { fscanf(fopen("missing.txt", "r"), "%d", &zero); }', "SIGSEGV"),
    ('void f(int zero) { fclose(fopen("missing.txt", "r")); }', "SIGSEGV"),
    ("void f(int zero) { fwrite(&zero, 4, 2, tmpfile()); }", 0),
    ("void f(int zero) { write(fileno(tmpfile()), &zero, 8); }", 0),
]


@pytest.fixture(scope="module")
def mistakes(tmp_path_factory):
    lines = [f"namespace n{number} {{ {text} }}" for number, (text, _) in enumerate(MISTAKES)]
    includes = "#include <stdio.h>\n#include <unistd.h>\n#line 1"
    functions = ", ".join(f"n{number}::f" for number in range(len(MISTAKES)))
    main = f"int main(int count, char **words) {{ void (*f[])(int) = {{{functions}}}; f[atoi(words[1])](count - 2); }}"
    (path := tmp_path_factory.mktemp("mistakes") / "all.cu").write_text("\n".join([includes, *lines, main]))
    return path


@pytest.mark.parametrize("number", range(len(MISTAKES)))
def test_a_mistake_ends_the_same_way_and_is_named_at_its_line(worker, mistakes, number):
    run = worker.run(RunProgram((mistakes,), arguments=(str(number),)))
    assert (run.exit, [finding.where.line for finding in run.findings]) == (MISTAKES[number][1], [number + 1])
