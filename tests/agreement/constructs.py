"""C++ at and beyond the emulator's limits. Each construct is a detour that leaves the word `w` as it found it."""

from typing import NamedTuple


class Construct(NamedTuple):
    detour: str
    above: str = ""
    refusal: str = ""  # the name under which it may be refused; without one it must run


CONSTRUCTS = {
    "assembly": Construct('Word x = ~w; asm("not.b64 %0, %1;" : "=l"(w) : "l"(x));', refusal="inline assembly"),
    "assembly without a result": Construct('asm volatile("membar.gl;" ::: "memory");', refusal="inline assembly"),
    "wide integer": Construct("w = ((unsigned __int128)w << 40) >> 40;", refusal="128-bit"),
    "wide global": Construct("w += (Word)(big >> 64) - 1;", "__device__ __int128 big = (__int128)1 << 64;", "128-bit"),
    "function pointer": Construct(
        "Word (*f)(Word) = t % 2 ? flip<1> : flip<2>; w = f(f(w));",
        "template <int n> __device__ Word flip(Word x) { return x ^ n; }",
    ),
    "function table": Construct(
        "w = ways[t % 2](ways[t % 2](w));",
        "template <int n> __device__ Word way(Word x) { return x ^ n; } "
        "__device__ Word (*ways[])(Word) = {way<1>, way<2>};",
    ),
    "virtual function": Construct(
        "Child child; Base *base = &child; w = base->get(w);",
        "struct Base { __device__ virtual Word get(Word) { return 0; } };"
        "struct Child : Base { __device__ Word get(Word x) override { return x; } };",
    ),
    "virtual base": Construct(
        "Leaf leaf; leaf.x = w; Root *root = &leaf; w = root->x;",
        "struct Root { Word x; }; struct Leaf : virtual Root { int y; };",
    ),
    "pointer to a method": Construct(
        "Box box = {w}; Word (Box::*get)() = &Box::get; w = (box.*get)();",
        "struct Box { Word x; __device__ Word get() { return x; } };",
    ),
    "alloca": Construct("Word *p = (Word *)alloca(8 * turns); p[1] = w; w = p[1];", refusal="alloca"),
    "directed rounding": Construct("w += __fadd_ru(1.0f, 1e-20f * turns) == 1.0f;", refusal="__fadd_ru"),
    "packed bytes": Construct("w += __vadd4(0xffu, turns) - 1;", refusal="__vadd4"),
    "wide bit-fields": Construct(
        "Wide x = {w, w >> 40, 5}; w = x.low | (Word)x.high << 40;",
        "struct __attribute__((packed)) Wide { Word low : 40; Word high : 30; Word rest : 7; };",
    ),
    "odd bit-fields": Construct(
        "Odd x[2] = {{1, 2, 3}, {(unsigned)w & 4095, 9, 7}}; w = w >> 12 << 12 | x[1].a; w += x[1].b + x[1].c - 16;",
        "struct __attribute__((packed)) Odd { unsigned a : 12; unsigned b : 12; char c; };",
    ),
    "packed global": Construct(
        "w += tight[turns - 1].b - 0x123456789 + tight[1].c + 3;",
        "struct __attribute__((packed)) Tight { char a; Word b; short c; };"
        "__device__ Tight tight[2] = {{1, 2, 3}, {4, 0x123456789, -3}};",
    ),
    "union": Construct(
        "Either x = start; w += x.halves[0] - 7; x.whole = w; w = (Word)x.halves[1] << 32 | x.halves[0];",
        "union Either { unsigned halves[2]; Word whole; char bytes[12]; }; __device__ Either start = {{7, 8}};",
    ),
    "pointer to a member": Construct(
        "Two two = {w, w + 1}; Word Two::*field = t % 2 ? &Two::a : &Two::b; w = two.*field - !(t % 2);",
        "struct Two { Word a, b; };",
    ),
    "address in a global": Construct(
        "w += *middle - 30 + middle[-1] - 20;",
        "__device__ int tens[2][2] = {{10, 20}, {30, 40}}; __device__ int *middle = &tens[0][0] + 2;",
    ),
    "awkward string": Construct(
        r"""const char *s = "a\"; \\22 !dbg, }\n\377"; w += s[turns - 1] - '"' """
        r"""+ s[4] - '\\' + s[15] - 10 + s[16] + 1;"""
    ),
    "awkward names": Construct(
        "Word label = w, align = 1, größe = 2, to = 3, x = 0; w = label + align + größe - to + x;"
    ),
    "mostly zero table": Construct(
        "w += sparse[turns] - 3 + sparse[200 + t];", "__constant__ short sparse[300] = {1, 2, 3};"
    ),
    "float table": Construct(
        "w += (bits(odd[0]) != 1) + (bits(odd[1]) != 0x80000000u) + !isinf(odd[2]) + (odd[3] != 1e10f);",
        "__device__ float odd[] = {1e-45f, -0.0f, INFINITY, 1e10f};",
    ),
    "destructor": Construct(
        "w--; for (int i = 0;; i++) { Bump bump = {w}; if (i < turns) { w--; continue; } break; }",
        "struct Bump { Word &x; __device__ ~Bump() { x++; } };",
    ),
    "two bases": Construct(
        "Both x; x.a = 1; x.b = w; Right *right = &x; w = right->b * static_cast<Both *>(right)->a;",
        "struct Left { char a; }; struct Right { Word b; }; struct Both : Left, Right {};",
    ),
    "empty struct": Construct(
        "w = pass(Nothing(), w, Nothing());",
        "struct Nothing {}; __device__ Word pass(Nothing, Word x, Nothing) { return x; }",
    ),
    "changed copy": Construct(
        "Many x = {{w, 1}}; w = spoil(x) + x.a[0] - 1;",
        "struct Many { Word a[5]; }; __device__ Word spoil(Many x) { x.a[0] = 0; return x.a[1]; }",
    ),
    "parameter pack": Construct(
        "w = total(w, 1, (char)-3, 2u);", "template <class... T> __device__ Word total(T... x) { return (... + x); }"
    ),
    "static local": Construct("static const int steps[] = {4, 5, 6}; w += steps[turns] - 6;"),
    "heap": Construct("Word *p = new Word[2]; p[1] = w; w = p[1]; delete[] p;"),
    "hints": Construct("__builtin_assume(turns > 0); if (__builtin_expect(turns == 9, 0)) w = 0;"),
    "aligned hint": Construct("w += *(const Word *)__builtin_assume_aligned(words, 8) - words[0];"),
}
