"""Linux's guards. Landlock limits which files open; a seccomp allow-list stops everything else.

The list has no sockets, new processes, signals, tracing, links, or changes of a file's mode or owner.
"""

import ctypes
import errno
import os
import signal
import struct
from pathlib import Path

NOBODY = 65534
HARMLESS = """
    read readv pread64 write writev pwrite64 lseek close dup dup2 dup3 pipe pipe2 ftruncate fsync
    stat lstat fstat newfstatat statx access faccessat faccessat2 readlink readlinkat getdents64
    getcwd chdir unlink unlinkat mkdir mkdirat rmdir rename renameat renameat2
    mmap munmap mremap mprotect madvise brk futex set_robust_list rseq sched_yield sched_getaffinity
    rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack restart_syscall alarm setitimer pause
    nanosleep clock_nanosleep clock_gettime clock_getres gettimeofday time times getrusage
    poll ppoll select pselect6 getpid getppid gettid getuid geteuid getgid getegid getrandom uname sysinfo
    exit exit_group
"""
# These pass only if `argument & mask == value`.
CONDITIONAL = [
    ("clone", 0, 0x10000, 0x10000),  # a thread
    ("prlimit64", 2, 2**64 - 1, 0),  # reading a limit
    ("fcntl", 1, ~3, 0),  # a descriptor's own flags, never its owner, who would get signals
    ("fcntl", 1, ~0, 1030),  # F_DUPFD_CLOEXEC
    ("openat", 2, 0o1000, 0),  # O_TRUNC only along with writing: Landlock before Linux 6.2 overlooks it
    ("openat", 2, 3, 1),
    ("openat", 2, 3, 2),
]
libc = ctypes.CDLL(None, use_errno=True)


def checked(result: int) -> int:
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


def landlock(readable: list[str], listable: list[str]) -> None:
    """Leaves `readable` to read, `listable` to list, and the current folder to write."""
    create_ruleset, add_rule, restrict_self = 444, 445, 446
    write, read, listing, everything = 1 << 1, 1 << 2, 1 << 3, (1 << 13) - 1
    ruleset = checked(libc.syscall(create_ruleset, struct.pack("Q", everything), ctypes.c_size_t(8), 0))
    rules = [(path, read) for path in readable] + [(path, listing) for path in listable]
    for path, rights in [*rules, (os.devnull, read | write), (".", everything)]:
        descriptor = os.open(path, os.O_PATH)
        checked(libc.syscall(add_rule, ruleset, 1, struct.pack("=Qi", rights, descriptor), 0))
        os.close(descriptor)
    checked(libc.syscall(restrict_self, ruleset, 0))
    os.close(ruleset)


def seccomp() -> None:
    library = ctypes.CDLL("libseccomp.so.2", use_errno=True)
    library.seccomp_init.restype = ctypes.c_void_p
    allow, refuse, masked_equal = 0x7FFF0000, 0x50000, 7
    context = ctypes.c_void_p(library.seccomp_init(refuse | errno.EACCES))

    def rule(action: int, name: str, condition: bytes | None = None) -> None:
        number = library.seccomp_syscall_resolve_name(name.encode())
        if number >= 0:  # each processor lacks a few of these calls
            checked(library.seccomp_rule_add_array(context, action, number, bool(condition), condition))

    for name in HARMLESS.split():
        rule(allow, name)
    for name, argument, mask, value in CONDITIONAL:
        rule(allow, name, struct.pack("IIQQ", argument, masked_equal, mask % 2**64, value))
    rule(refuse | errno.ENOSYS, "clone3")  # its flags cannot be inspected; the C library falls back on clone
    checked(library.seccomp_load(context))


def shield() -> None:
    """Closes this process's memory to its children, who could otherwise open it under /proc."""
    set_dumpable = 4
    checked(libc.prctl(set_dumpable, ctypes.c_ulong(0)))


def confine(isolation: str, readable: list[str], listable: list[str]) -> None:
    no_new_privileges, signal_on_parent_death = 38, 1
    checked(libc.prctl(no_new_privileges, *map(ctypes.c_ulong, (1, 0, 0, 0))))
    if isolation == "landlock":
        landlock(readable, listable)
    if isolation == "nobody":
        os.chmod("..", 0o711)
        for path in [Path(), *Path().rglob("*")]:
            os.chown(path, NOBODY, NOBODY)
        os.setgroups([])
        os.setgid(NOBODY)
        os.setuid(NOBODY)
    checked(libc.prctl(signal_on_parent_death, signal.SIGKILL))
    seccomp()
