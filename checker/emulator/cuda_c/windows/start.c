// Loads and unloads a program's DLL. <windows.h> would take longer to parse than all else here.
#include <stdint.h>
#include <stdlib.h>

typedef void Callback(void *library, unsigned reason, void *reserved);
enum { PROCESS_DETACH, PROCESS_ATTACH };

// The linker sorts sections by name, so these enclose the thread-local variables and the threads' callbacks.
__attribute__((section(".tls"), aligned(64))) static char first_variable = 0;
__attribute__((section(".tls$ZZZ"))) static char after_variables = 0;
__attribute__((section(".CRT$XLA"))) static Callback *const before_callbacks = NULL;
__attribute__((section(".CRT$XLZ"), used)) static Callback *const after_callbacks = NULL;
unsigned _tls_index;
__attribute__((used)) const struct {
    const void *start, *end, *index, *callbacks;
    unsigned zeros, characteristics;
} _tls_used = {&first_variable, &after_variables, &_tls_index, &before_callbacks + 1};

typedef struct Destructor { void (*function)(void *); void *object; struct Destructor *next; } Destructor;
static Destructor *of_library;
static _Thread_local Destructor *of_thread;
void *__dso_handle;

static int add(Destructor **list, void (*function)(void *), void *object) {
    Destructor *added = malloc(sizeof *added);
    *added = (Destructor){function, object, *list};
    while (!__atomic_compare_exchange_n(list, &added->next, added, 0, __ATOMIC_RELEASE, __ATOMIC_RELAXED)) {}
    return 0;
}

static void destroy(Destructor **list) {
    for (Destructor *first; (first = *list); free(first)) *list = first->next, first->function(first->object);
}

// Only the C++ library calls these two. The program's own calls go to support/process.c.
int __cxa_atexit(void (*function)(void *), void *object, void *library) { return add(&of_library, function, object); }
int atexit(void (*function)(void)) { return add(&of_library, (void (*)(void *))function, NULL); }
int __cxa_thread_atexit(void (*function)(void *), void *object, void *library) { return add(&of_thread, function, object); }

// A function with a large frame first has each of its pages touched in turn, as a stack grows only by its guard page.
__asm__(".text\n.globl ___chkstk_ms\n___chkstk_ms:\n"
        "    push %r10\n    push %r11\n    mov %rsp, %r10\n    mov %rsp, %r11\n    sub %rax, %r11\n"
        "1:  sub $4096, %r10\n    cmp %r11, %r10\n    cmovb %r11, %r10\n    testb %al, (%r10)\n"
        "    cmp %r11, %r10\n    ja 1b\n    pop %r11\n    pop %r10\n    ret");

// The linker's list of the C++ library's constructors: one unused word, then from the last to the first, then a null.
extern void (*__CTOR_LIST__[])(void);

int _DllMainCRTStartup(void *library, unsigned reason, void *is_process_ending) {
    enum { THREAD_DETACH = 3 };
    if (reason == PROCESS_ATTACH) {
        int count = 0;
        while (__CTOR_LIST__[count + 1]) count++;
        while (count) __CTOR_LIST__[count--]();
    }
    if (reason == THREAD_DETACH) destroy(&of_thread);
    if (reason == PROCESS_DETACH && !is_process_ending) destroy(&of_library);
    return 1;
}
