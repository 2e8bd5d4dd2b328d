"""Takes rights away from this process and all that it starts, for good. It needs Linux, and no root.

Landlock limits files to a list. seccomp covers what Landlock does not: sockets, signals, and files' attributes. It
also covers what the first versions of Landlock's interface (ABI) do not, so the same rules hold under each of them.
"""

import contextlib
import ctypes
import errno
import json
import os
import sys
from collections.abc import Sequence

_REFUSED = (
    "socket connect bind sendmsg sendmmsg io_uring_setup tkill pidfd_open pidfd_send_signal rt_sigqueueinfo "
    "rt_tgsigqueueinfo setpriority sched_setscheduler sched_setattr truncate keyctl add_key request_key shmget shmat "
    "shmctl msgget msgsnd msgrcv msgctl semget semop semtimedop semctl mq_open mq_unlink unshare utime utimes "
    "futimesat truncate64 inotify_add_watch fanotify_mark open_by_handle_at"
).split()
# These seem to succeed and do nothing. Copying a file calls most; the first two would take a process out of our reach.
_IGNORED = (
    "setsid setpgid chmod fchmod fchmodat chown fchown lchown fchownat "
    "setxattr lsetxattr fsetxattr removexattr lremovexattr fremovexattr"
).split()
# Each makes a file send its signals to another process: F_SETOWN and F_SETOWN_EX; FIOSETOWN and SIOCSPGRP.
_SETTING_AN_OWNER = (("fcntl", 8), ("fcntl", 15), ("ioctl", 0x8901), ("ioctl", 0x8902))
# openat2, whose flags seccomp cannot see, fchmodat2, setxattrat, removexattrat and file_setattr. An older libseccomp
# cannot name them, and programs do without them where they seem to be missing.
_NEWEST_CALLS = (437, 452, 463, 466, 469)
# The kinds of ioctl that change a file through a descriptor that only reads it, as `chattr` does.
_FILE_SYSTEM_IOCTLS = (ord("f"), ord("X"), ord("v"), 0x94, 0xF5)
_FLAGS_ARGUMENT = {"open": 1, "openat": 2}
_ACCESS_MODE = 3  # as a mask. As a mode, it opens a file for neither reading nor writing
_CAPABILITY_VERSION, _OVERRIDE_FILE_MODES = 0x20080522, 1 << 1


def apply(order: str) -> None:
    """Before any thread starts, since one that is already running would keep its rights."""
    details = json.loads(order)
    if sys.platform != "linux":
        raise NotImplementedError
    import resource

    resource.setrlimit(resource.RLIMIT_FSIZE, (details["most_bytes"],) * 2)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    if "user" in details:
        _become(details["user"])
        # Where there is no Landlock there may be no seccomp either. The user's own limits do not depend on it.
        with contextlib.suppress(ImportError, OSError, RuntimeError):
            _limit_calls()
        return
    import pyseccomp  # noqa: F401  It looks for its library with a program that we are about to lose.

    _drop_capabilities(is_root=os.geteuid() == 0)
    _limit_files(details["readable"], details["unlisted"], details["writable"])
    _limit_calls()


def _become(user: int) -> None:
    if sys.platform != "linux":
        raise NotImplementedError
    os.setgroups([])
    os.setgid(user)
    os.setuid(user)


def _drop_capabilities(is_root: bool) -> None:
    """root keeps only its way past file modes, which it may need in order to read the install."""
    kept = _OVERRIDE_FILE_MODES if is_root else 0
    library, header = ctypes.CDLL(None), (ctypes.c_uint32 * 2)(_CAPABILITY_VERSION, 0)
    if any(library.capset(header, (ctypes.c_uint32 * 6)(bits, bits)) == 0 for bits in (kept, 0)):
        return
    raise OSError("the process could not give up its capabilities")


def _limit_files(readable: Sequence[str], unlisted: Sequence[str], writable: Sequence[str]) -> None:
    from landlock import FSAccess, Ruleset

    reading = FSAccess.READ_FILE | FSAccess.READ_DIR | FSAccess.EXECUTE
    # The caller uses these folders too, so nothing in them may lead it elsewhere or keep it waiting.
    special = FSAccess.MAKE_SYM | FSAccess.MAKE_FIFO | FSAccess.MAKE_CHAR | FSAccess.MAKE_BLOCK | FSAccess.MAKE_SOCK
    rules = Ruleset()
    for paths, rights in ((readable, reading), (unlisted, FSAccess.READ_FILE), (writable, FSAccess.all() & ~special)):
        for path in filter(os.path.exists, paths):
            with contextlib.suppress(PermissionError):  # We could not have used it anyway.
                rules.allow(path, rules=rights if os.path.isdir(path) else rights & FSAccess.all_file())
    rules.apply()


def _limit_calls() -> None:
    import pyseccomp as seccomp

    calls, refuse, own = seccomp.SyscallFilter(seccomp.ALLOW), seccomp.ERRNO(errno.EPERM), os.getpid()
    for names, action in ((_REFUSED, refuse), (_IGNORED, seccomp.ERRNO(0))):
        for name in names:
            with contextlib.suppress(OSError, ValueError):  # This processor has no such call.
                calls.add_rule(action, name)
    for number in _NEWEST_CALLS:
        with contextlib.suppress(OSError):
            calls.add_rule(seccomp.ERRNO(errno.ENOSYS), number)
    # `touch` creates a file once setting its time to "now" has failed. Copying sets a given time.
    calls.add_rule(refuse, "utimensat", seccomp.Arg(2, seccomp.EQ, 0))
    calls.add_rule(seccomp.ERRNO(0), "utimensat", seccomp.Arg(2, seccomp.NE, 0))
    for name in ("kill", "tgkill"):  # Nothing is sent. An error would trip code that ends its own compiler.
        calls.add_rule(seccomp.ERRNO(0), name, seccomp.Arg(0, seccomp.NE, own))
    calls.add_rule(refuse, "prlimit64", seccomp.Arg(0, seccomp.NE, 0))
    calls.add_rule(refuse, "sendto", seccomp.Arg(4, seccomp.NE, 0))  # to an address, from one of a pair of sockets
    for name, request in _SETTING_AN_OWNER:
        calls.add_rule(refuse, name, seccomp.Arg(1, seccomp.MASKED_EQ, 0xFFFFFFFF, request))
    for kind in _FILE_SYSTEM_IOCTLS:
        calls.add_rule(seccomp.ERRNO(errno.ENOTTY), "ioctl", seccomp.Arg(1, seccomp.MASKED_EQ, 0xFF00, kind << 8))
    # Before ABI 3, Landlock lets O_TRUNC empty a file that is opened only to read. Under every ABI, it lets any file be
    # opened for neither reading nor writing.
    for name, position in _FLAGS_ARGUMENT.items():
        for mask, flags in ((_ACCESS_MODE | os.O_TRUNC, os.O_RDONLY | os.O_TRUNC), (_ACCESS_MODE, _ACCESS_MODE)):
            calls.add_rule(seccomp.ERRNO(errno.EACCES), name, seccomp.Arg(position, seccomp.MASKED_EQ, mask, flags))
    calls.load()
