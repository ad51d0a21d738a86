"""The seccomp allow-list. Nothing on it makes a socket or a process, sends a signal, or changes a limit or a mode."""

import errno
import os
import tempfile
from typing import Any

_ALWAYS = """
    read write readv writev pread64 pwrite64 lseek close dup dup2 dup3 pipe pipe2 sendto recvfrom
    stat lstat fstat newfstatat statx access faccessat faccessat2 readlink readlinkat getdents64 getcwd chdir
    mmap munmap mremap mprotect madvise brk mbind get_mempolicy membarrier
    futex set_robust_list rseq set_tid_address sched_yield sched_getaffinity getcpu
    rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack restart_syscall alarm setitimer getitimer pause
    poll ppoll select pselect6 nanosleep clock_nanosleep clock_gettime clock_getres gettimeofday time times getrusage
    getpid gettid getuid geteuid getgid getegid getrlimit getrandom uname sysinfo exit exit_group
"""
_WRITING = "unlink unlinkat rmdir rename renameat renameat2 ftruncate fsync fdatasync"
_CLONE_THREAD = 0x10000
_FCNTL = (0, 1, 2, 3, 4, 1030)  # Copying a descriptor, and its flags. Not F_SETOWN, which aims signals, nor locks.
_IOCTL = (0x5401, 0x5421, 0x5450, 0x5451)  # TCGETS, FIONBIO, FIONCLEX, FIOCLEX


def build_filter(writes: bool) -> bytes:
    """The filter as a BPF program. With `writes`, something else must decide which files may change."""
    import pyseccomp as seccomp

    rules = seccomp.SyscallFilter(seccomp.ERRNO(errno.EPERM))

    def allow(name: str, *conditions: Any) -> None:
        if seccomp.resolve_syscall(seccomp.Arch.NATIVE, name) >= 0:
            rules.add_rule(seccomp.ALLOW, name, *conditions)

    def bits(argument: int, mask: int, value: int) -> Any:
        return seccomp.Arg(argument, seccomp.MASKED_EQ, mask, value)

    for name in (_ALWAYS + (_WRITING if writes else "")).split():
        allow(name)
    for name, flags in [("open", 1), ("openat", 2)]:
        # Landlock's first version does not see O_TRUNC on a file that is opened for reading.
        allow(name, bits(flags, os.O_ACCMODE | os.O_CREAT | os.O_TRUNC, os.O_RDONLY))
        for mode in (os.O_WRONLY, os.O_RDWR) if writes else ():
            allow(name, bits(flags, os.O_ACCMODE, mode))
    for name, mode in [("mkdir", 1), ("mkdirat", 2)] if writes else []:
        allow(name, bits(mode, 0o700, 0o700))  # No folder that the grader could not look into.
    for name, commands in [("fcntl", _FCNTL), ("ioctl", _IOCTL)]:
        for command in commands:
            allow(name, seccomp.Arg(1, seccomp.EQ, command))
    allow("clone", bits(0, _CLONE_THREAD, _CLONE_THREAD))
    allow("prlimit64", seccomp.Arg(0, seccomp.EQ, 0), seccomp.Arg(2, seccomp.EQ, 0))  # Reading its own limits.
    rules.add_rule(seccomp.ERRNO(errno.ENOSYS), "clone3")  # The C library then falls back on clone.
    with tempfile.TemporaryFile() as file:
        rules.export_bpf(file)
        file.seek(0)
        return file.read()
