// Starts and ends the program, which shares its process with Python and must leave it fit for the next.
#include <errno.h>
#include <setjmp.h>

#include "support.h"

#ifdef __APPLE__
#define sigprocmask pthread_sigmask  // There, the first is for the whole process.
#endif

int pf_main(int count, char **arguments, char **environment);
#ifdef __linux__
extern char **environ, *program_invocation_short_name;
#elif defined __APPLE__
char ***_NSGetEnviron(void);
#define environ (*_NSGetEnviron())
#endif

typedef struct Handler { void (*function)(void *); void *argument; struct Handler *next; } Handler;
typedef struct { unsigned x, y, z; } Sizes;
typedef struct { Sizes grid, block; size_t shared; void *stream; } Configuration;

// The C++ library may allocate as it is loaded, before Python has said anything.
Process *process = &(Process){0};
static _Thread_local Thread thread;
static Thread *first_thread;
Span first_stack;
// A launch's arguments may hold launches of their own.
static _Thread_local Configuration configurations[16];
static _Thread_local unsigned configuration_count;
static Handler *handlers, *quick_handlers;
static jmp_buf ending;
static int status;
static bool is_locked, is_forked;
static u64 clock_readings, readings_since_api;
static const int caught[] = {
    SIGABRT, SIGFPE, SIGINT, SIGTERM,
#ifndef _WIN32
    SIGHUP,
#endif
};
enum { SIGNAL_COUNT = sizeof caught / sizeof *caught };

void lock(void) {
    while (process->has_threads && __atomic_exchange_n(&is_locked, true, __ATOMIC_ACQUIRE)) {}
}
void unlock(void) { __atomic_store_n(&is_locked, false, __ATOMIC_RELEASE); }

int64_t ask(int request, int site, u64 first, u64 second) {
    pause_clocks();
#ifndef _WIN32
    sigset_t steered, before;  // See signals.py.
    sigemptyset(&steered), sigaddset(&steered, SIGINT), sigaddset(&steered, SIGTERM);
    sigaddset(&steered, SIGHUP), sigaddset(&steered, SIGALRM);
    sigprocmask(SIG_BLOCK, &steered, &before);
#endif
    int64_t answer = ((int64_t (*)(int, int, u64, u64))process->serve)(request, site, first, second);
#ifndef _WIN32
    sigprocmask(SIG_SETMASK, &before, NULL);
#endif
    resume_clocks();
    return answer;
}

void pf_leave_unchecked(int gap, int site) {
    static struct { int gap, site; } reported[RECENT];
    site = site ? site : pf_enter()->site;
    if (reported[site % RECENT].gap == gap && reported[site % RECENT].site == site) return;
    reported[site % RECENT].gap = gap, reported[site % RECENT].site = site;
    ask(REQUEST_UNCHECKED, site, gap, 0);
}

void die(int signal_number) {
#ifdef _WIN32
    // The status of a Windows process that ends in that way. worker/channel.py reads it.
    switch (signal_number) {
    case SIGSEGV: _Exit(0xC0000005);
    case SIGFPE: _Exit(0xC0000094);
    case SIGINT: _Exit(0xC000013A);
    case SIGABRT: _Exit(0xC0000409);
    }
#else
    signal(signal_number, SIG_DFL);
    raise(signal_number);
    sigset_t all;
    sigfillset(&all), sigprocmask(SIG_UNBLOCK, &all, NULL);
#endif
    _Exit(128 + signal_number);
}

static void on_signal(int number) {
    ask(REQUEST_DIE, thread.site, number == SIGFPE ? DEATH_DIVISION : DEATH_ABORT, 0);
    die(number);
}

// For a program with no handler of its own, so that what it has written so far reaches its files.
static void on_interrupt(int number) { fflush(NULL), die(number); }

FOR_PYTHON int pf_has_handler(int number) {
#ifdef _WIN32
    return false;
#else
    struct sigaction action;
    sigaction(number, NULL, &action);
    return action.sa_handler != on_interrupt && action.sa_handler != SIG_DFL;
#endif
}

FOR_PYTHON int pf_has_lost_output(void) { return ferror(stdout); }

__attribute__((noinline)) static Thread *enter_elsewhere(void) {
    Thread *own = &thread;
    if ((u64)__builtin_frame_address(0) < own->stack_floor) ask(REQUEST_DIE, own->site, DEATH_RECURSION, 0), die(SIGSEGV);
    return own;
}

// In a loaded library a thread's own variable costs a call, so the first thread is known by its stack.
Thread *pf_enter(void) {
    return (u64)__builtin_frame_address(0) - first_stack.start < first_stack.length ? first_thread : enter_elsewhere();
}

FOR_PYTHON int pf_site(void) { return thread.site; }

_Noreturn void pf__Exit(int given) {
    if (is_forked) fflush(NULL), _Exit(given);
    status = given;
    if (thread.stack_floor) longjmp(ending, 1);
    fflush(NULL);
    for (;;) ask(REQUEST_EXIT, thread.site, given, 0);
}
_Noreturn void pf__exit(int given) { pf__Exit(given); }

static _Noreturn void exit_after(Handler **list, int given) {
    for (Handler *handler; (handler = *list);) *list = handler->next, handler->function(handler->argument);
    pf__Exit(given);
}
_Noreturn void pf_exit(int given) { exit_after(&handlers, given); }
_Noreturn void pf_quick_exit(int given) { exit_after(&quick_handlers, given); }

static int add_handler(Handler **list, void (*function)(void *), void *argument) {
    Handler *handler = malloc(sizeof *handler);
    lock(), *handler = (Handler){function, argument, *list}, *list = handler, unlock();
    return 0;
}
int pf___cxa_atexit(void (*function)(void *), void *argument, void *library) { return add_handler(&handlers, function, argument); }
int pf_atexit(void (*function)(void)) { return add_handler(&handlers, (void (*)(void *))function, NULL); }
int pf_at_quick_exit(void (*function)(void)) { return add_handler(&quick_handlers, (void (*)(void *))function, NULL); }

int pf_fclose(FILE *file) { return file == stdin || file == stdout || file == stderr ? fflush(file) : fclose(file); }

int pf_fork(void) {
    int64_t child = ask(REQUEST_FORK, thread.site, 0, 0);
    if (!child) is_forked = true;
    return child;
}

int pf_api(const char *name, const u64 *arguments) {
    fflush(stdout);  // A kernel's output goes out through Python, and must come after it.
    readings_since_api = thread.loop_turns = 0;
    settle_shared();
    int64_t result = ask(REQUEST_API, thread.site, (u64)name, (u64)arguments);
    if (result == STOP) pf__Exit(1);
    return result;
}

// Called before the program reads a clock. Only two readings in a row matter, so watching the time costs no request.
void pf_read_clock(void) {
    u64 in_a_row = readings_since_api + 1, facts[] = {clock_readings++, thread.loop_turns};
    if (in_a_row <= 2) pf_api("read_clock", facts);
    readings_since_api = in_a_row;
}

void pf_count_loop(int site, int64_t left) {
    static u64 frame;  // Stacks grow downwards, so an outer function's is higher.
    if (process->loop_left && (u64)__builtin_frame_address(0) < frame) return;
    frame = (u64)__builtin_frame_address(0), process->loop_site = site, process->loop_left = left < 0 ? -left : left;
}

// For the step viewer. `was_devices` is what was last reported for the variable: most pointers never cost a request.
void pf_trace_pointer(u64 address, bool *was_devices, int site) {
    if (!is_devices(address) && !*was_devices) return;
    int before = thread.site;
    *was_devices = is_devices(address), thread.site = site;
    pf_api("pointed", &address);
    thread.site = before;
}

unsigned __cudaPushCallConfiguration(Sizes grid, Sizes block, size_t shared, void *stream) {
    configurations[configuration_count++ % 16] = (Configuration){grid, block, shared, stream};
    return 0;
}

int __cudaPopCallConfiguration(Sizes *grid, Sizes *block, size_t *shared, void **stream) {
    Configuration *last = configurations + --configuration_count % 16;
    *grid = last->grid, *block = last->block, *shared = last->shared, *stream = last->stream;
    return 0;
}

FOR_PYTHON void pf_prepare(Process *given) { process = given; }

#ifdef _WIN32
_invalid_parameter_handler _set_thread_local_invalid_parameter_handler(_invalid_parameter_handler);

// Windows's C library checks its arguments, where others crash. `close(-1)` only fails.
static void on_bad_argument(const wchar_t *test, const wchar_t *function, const wchar_t *file, unsigned line, uintptr_t _) {
    if (errno == EINVAL) abort();
}

// Others take a size of 0 for the usual one, and can buffer by lines.
int pf_setvbuf(FILE *file, char *buffer, int mode, size_t size) {
    return setvbuf(file, buffer, mode == _IOLBF ? _IONBF : mode, size < 2 ? BUFSIZ : size);
}
#else
int pf_setvbuf(FILE *file, char *buffer, int mode, size_t size) { return setvbuf(file, buffer, mode, size); }
#endif

static void run_main(void) {
    for (void (**constructor)(void) = process->constructors; *constructor; constructor++) (*constructor)();
    pf_exit(pf_main(process->argument_count, process->arguments, environ));
}

FOR_PYTHON int pf_run(void) {
    thread.stack_floor = (u64)__builtin_frame_address(0) - (THREAD_STACK_BYTES - STACK_BYTES);
    first_thread = &thread, first_stack = (Span){thread.stack_floor, THREAD_STACK_BYTES - STACK_BYTES};
    process->main_site = &thread.site;
    void (*before[SIGNAL_COUNT])(int);
    for (int i = 0; i < SIGNAL_COUNT; i++) {
        before[i] = signal(caught[i], caught[i] == SIGABRT || caught[i] == SIGFPE ? on_signal : on_interrupt);
        if (before[i] == SIG_IGN) signal(caught[i], SIG_IGN);
    }
    // Unbuffered, so that a crash loses nothing.
    pf_srand(1), clearerr(stdin), clearerr(stdout), setvbuf(stdout, NULL, _IONBF, 0);
#ifdef __linux__
    program_invocation_short_name = strdup(*(char **)process->arguments);  // A failed `assert` prints it.
#endif
#ifdef _WIN32
    enum { BINARY = 0x8000, CPP_THROW = 0x20474343, RETURN_TO_THROWER = -1 };
    _set_fmode(BINARY);  // so that its files are the same bytes as on other systems
    _set_thread_local_invalid_parameter_handler(on_bad_argument);
    // An exception that the program does not catch must end in `std::terminate`, and not reach Python.
    __try {
        if (!setjmp(ending)) run_main();
    } __except (__exception_code() == CPP_THROW ? RETURN_TO_THROWER : 0) {}
#else
    if (!setjmp(ending)) run_main();
#endif
    fflush(NULL), setvbuf(stdout, NULL, _IONBF, 0);
    for (int i = 0; i < SIGNAL_COUNT; i++) signal(caught[i], before[i]);
    process->main_site = NULL, first_stack.length = 0;
    return status;
}

#ifdef __linux__
// What a shared library's start-up file would do: the C++ library's own destructors must run before it is unloaded.
void __cxa_finalize(void *);
void *__dso_handle = &__dso_handle;
__attribute__((destructor)) static void unload(void) { __cxa_finalize(&__dso_handle); }
#endif
