"""Takes rights away from this process and all that it starts, for good. It needs Linux, and no root.

Landlock limits files to a list. seccomp covers what Landlock does not: sockets, signals, and files' attributes.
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
    "msgget msgsnd semget unshare utime utimes futimesat"
).split()
# These seem to succeed and do nothing. Copying a file calls most; the first two would take a process out of our reach.
_IGNORED = (
    "setsid setpgid chmod fchmod fchmodat chown fchown lchown fchownat "
    "setxattr lsetxattr fsetxattr removexattr lremovexattr fremovexattr"
).split()
# Each makes a file send its signals to another process: F_SETOWN and F_SETOWN_EX; FIOSETOWN and SIOCSPGRP.
_SETTING_AN_OWNER = (("fcntl", 8), ("fcntl", 15), ("ioctl", 0x8901), ("ioctl", 0x8902))
_NEWEST_CALLS = (452, 463, 466)  # fchmodat2, setxattrat and removexattrat, which an older libseccomp cannot name
_CAPABILITY_VERSION, _OVERRIDE_FILE_MODES = 0x20080522, 1 << 1


def apply(order: str) -> None:
    """Before any thread starts, since one that is already running would keep its rights."""
    details = json.loads(order)
    if sys.platform == "linux":
        import resource

        import pyseccomp  # noqa: F401  It looks for its library with a program that we are about to lose.

        resource.setrlimit(resource.RLIMIT_FSIZE, (details["most_bytes"],) * 2)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        _drop_capabilities(is_root=os.geteuid() == 0)
        _limit_files(details["readable"], details["unlisted"], details["writable"])
        _limit_calls()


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
    calls.load()
