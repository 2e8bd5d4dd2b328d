// What GCC links into each program from glibc's static part, and so is missing from the shared library that we link to.
// Each is weak, as a program may have a function or a variable of its own by that name.
#ifdef __linux__
#include <fcntl.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#define WEAK __attribute__((weak))

extern void *__dso_handle;
int __register_atfork(void (*)(void), void (*)(void), void (*)(void), void *library);

// The handlers are forgotten when the program is unloaded.
WEAK int pthread_atfork(void (*prepare)(void), void (*parent)(void), void (*child)(void)) {
    return __register_atfork(prepare, parent, child, &__dso_handle);
}

// From glibc 2.34 on, its headers call the other in its place.
WEAK int pthread_yield(void) { return sched_yield(); }

// These are static until glibc 2.33. On 64-bit systems, the kernel's `struct stat` is the library's.
struct stat;
#define STAT(suffix)                                                                                                            \
    WEAK int fstatat##suffix(int folder, const char *path, struct stat *status, int flags) {                                    \
        return syscall(SYS_newfstatat, folder, path, status, flags);                                                            \
    }                                                                                                                           \
    WEAK int stat##suffix(const char *path, struct stat *status) { return syscall(SYS_newfstatat, AT_FDCWD, path, status, 0); } \
    WEAK int lstat##suffix(const char *path, struct stat *status) {                                                             \
        return syscall(SYS_newfstatat, AT_FDCWD, path, status, AT_SYMLINK_NOFOLLOW);                                            \
    }                                                                                                                           \
    WEAK int fstat##suffix(int file, struct stat *status) { return syscall(SYS_fstat, file, status); }
STAT() STAT(64)

WEAK int mknodat(int folder, const char *path, mode_t mode, dev_t device) { return syscall(SYS_mknodat, folder, path, mode, device); }
WEAK int mknod(const char *path, mode_t mode, dev_t device) { return syscall(SYS_mknodat, AT_FDCWD, path, mode, device); }
#endif
