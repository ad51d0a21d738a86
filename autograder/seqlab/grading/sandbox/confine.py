"""Shutting a worker in. `docs/architecture.md` says what each mode promises."""

import builtins
import ctypes
import fcntl
import io
import os
import resource
import signal
import struct
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Literal

from seqlab.core.errors import UserError
from seqlab.grading.sandbox.libraries import readable_paths
from seqlab.grading.sandbox.syscalls import build_filter

Isolation = Literal["landlock", "uid", "none"]
MAX_FILE_BYTES = 8 * 2**20
MAX_THREADS = 64
_FIRST_UID, _UIDS = 30000, 30000
_NOTED_MODE = "user.seqlab.mode"

_libc = ctypes.CDLL(None, use_errno=True)
_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_WRITE_FILE, _READ_FILE, _READ_DIR = 0x2, 0x4, 0x8
_SCRATCH = _WRITE_FILE | _READ_FILE | _READ_DIR | 0x10 | 0x20 | 0x80 | 0x100  # Remove and make files and folders.
_EVERYTHING = 0x1FFF  # All that Landlock's first version controls.
_PR_SET_PDEATHSIG, _PR_SET_SECCOMP, _PR_SET_NO_NEW_PRIVS = 1, 22, 38


def available() -> list[Isolation]:
    """The modes that this machine offers, strongest first."""
    modes: list[Isolation] = []
    if sys.platform == "linux":
        if _libc.syscall(_CREATE_RULESET, None, ctypes.c_size_t(0), 1) >= 1:
            modes.append("landlock")
        if os.geteuid() == 0:
            modes.append("uid")
    return [*modes, "none"]


def choose(wanted: str) -> Isolation:
    """The mode to grade in. "auto" never settles for none."""
    modes = available()
    if wanted == "auto" and modes[0] == "none":
        raise UserError(
            "Student code cannot be confined here: that needs Linux with Landlock (5.13 or newer), or root. "
            "To grade code that you trust without confinement, pass --isolation none."
        )
    if wanted not in ["auto", *modes]:
        raise UserError(f"Isolation '{wanted}' is not available here. This machine has: {', '.join(modes)}.")
    mode = modes[0] if wanted == "auto" else modes[modes.index(wanted)]  # type: ignore[arg-type]
    if mode != "none":
        try:
            import pyseccomp  # noqa: F401
        except (ImportError, RuntimeError, OSError):
            raise UserError("Confinement needs libseccomp. On Debian or Ubuntu: apt-get install libseccomp2") from None
    return mode


@contextmanager
def closed_to_others(path: Path) -> Iterator[None]:
    """What the uid mode relies on. The last grader to leave restores the mode, which the first notes on the path."""
    descriptor = os.open(path, os.O_RDONLY)
    fcntl.flock(descriptor, fcntl.LOCK_SH)
    mode = os.fstat(descriptor).st_mode
    try:
        if mode & 0o007:
            with suppress(OSError):
                os.setxattr(descriptor, _NOTED_MODE, str(mode).encode())
            with suppress(OSError):  # On a read-only disk, say. The canary then decides.
                os.fchmod(descriptor, mode & ~0o007)
        yield
    finally:
        with suppress(OSError):
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            with suppress(OSError):
                mode |= int(os.getxattr(descriptor, _NOTED_MODE)) & 0o007
                os.removexattr(descriptor, _NOTED_MODE)
            os.fchmod(descriptor, mode)
        os.close(descriptor)


class Confinement:
    """Prepared once, before any fork, and entered by each worker."""

    def __init__(self, mode: Isolation, packages: set[Path], secrets: list[Path], memory_mb: int) -> None:
        self.mode, self.memory_mb = mode, memory_mb
        self.filter = build_filter(writes=mode == "landlock") if mode != "none" else b""
        paths = readable_paths(packages, secrets) if mode == "landlock" else []
        self.rules = [(os.fsencode(path), _READ_FILE | (_READ_DIR if path.is_dir() else 0)) for path in paths]

    def enter(self, scratch: Path, files: dict[str, bytes]) -> None:
        """`scratch` becomes the working folder, with `files` in it."""
        scratch.mkdir(0o700)
        for name, content in files.items():
            (scratch / name).parent.mkdir(parents=True, exist_ok=True)
            (scratch / name).write_bytes(content)
        os.chdir(scratch)
        os.environ.update(HOME=str(scratch), TMPDIR=str(scratch))
        null = os.open(os.devnull, os.O_RDWR)
        for descriptor in (0, 1, 2):
            os.dup2(null, descriptor)
        os.close(null)
        lower_limit(resource.RLIMIT_CORE, 0)
        lower_limit(resource.RLIMIT_FSIZE, MAX_FILE_BYTES)
        lower_limit(resource.RLIMIT_NOFILE, 64)
        limit_memory(self.memory_mb)
        if sys.platform == "linux":
            with suppress(OSError):  # If the machine runs out of memory, a worker is the one to go.
                Path("/proc/self/oom_score_adj").write_bytes(b"1000")
            _prctl(_PR_SET_NO_NEW_PRIVS, 1)
        if self.mode == "landlock":
            _landlock([*self.rules, (os.fsencode(scratch), _SCRATCH), (b"/dev/null", _READ_FILE | _WRITE_FILE)])
            _checked(_libc.capset(struct.pack("Ii", 0x20080522, 0), bytes(24)))
        elif self.mode == "uid":
            uid = _FIRST_UID + os.getpid() % _UIDS
            hand_over(scratch, uid)
            lower_limit(resource.RLIMIT_NPROC, 4 * MAX_THREADS)
            os.setgroups([])
            os.setresgid(uid, uid, uid)
            os.setresuid(uid, uid, uid)
            _keep_writes_in_memory()
        if sys.platform == "linux":
            _prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        if self.filter:
            instructions = ctypes.create_string_buffer(self.filter)
            program = struct.pack("HP", len(self.filter) // 8, ctypes.addressof(instructions))
            _checked(_libc.prctl(_PR_SET_SECCOMP, ctypes.c_ulong(2), program))


def lower_limit(limit: int, value: int) -> None:
    hard = resource.getrlimit(limit)[1]
    resource.setrlimit(limit, (value if hard == resource.RLIM_INFINITY else min(value, hard),) * 2)


def limit_memory(megabytes: int) -> None:
    """Allow this much on top of the present size, which for a CUDA build of torch is gigabytes."""
    if sys.platform == "linux":
        size = int(Path("/proc/self/statm").read_bytes().split()[0]) * resource.getpagesize()
        lower_limit(resource.RLIMIT_AS, size + megabytes * 2**20)


def _landlock(rules: list[tuple[bytes, int]]) -> None:
    ruleset = _checked(_libc.syscall(_CREATE_RULESET, struct.pack("Q", _EVERYTHING), ctypes.c_size_t(8), 0))
    for path, access in rules:
        try:
            descriptor = os.open(path, os.O_PATH)
        except (FileNotFoundError, PermissionError):
            continue
        _checked(_libc.syscall(_ADD_RULE, ruleset, 1, struct.pack("=Qi", access, descriptor), 0))
        os.close(descriptor)
    _checked(_libc.syscall(_RESTRICT_SELF, ruleset, 0))
    os.close(ruleset)


def hand_over(folder: Path, uid: int) -> None:
    """Let a worker that has a user id of its own read all that is in a folder."""
    if uid != os.geteuid():
        for path in [folder, *folder.rglob("*")]:
            os.chown(path, uid, uid, follow_symlinks=False)


class _FileInMemory(io.BytesIO):
    """Past the limit of a file, it takes what is written and keeps none of it."""

    is_open = True

    def write(self, data: Any) -> int:
        return super().write(data) if self.tell() < MAX_FILE_BYTES else len(data)

    def close(self) -> None:
        self.is_open = False


_written: dict[str, _FileInMemory] = {}


def _keep_writes_in_memory() -> None:
    """Without Landlock no file may be written at all. Yet a leftover log costs nothing, and a test gets its files."""
    real = io.open

    def opening(file: Any, mode: str = "r", buffering: int = -1, *args: Any, **kwargs: Any) -> Any:
        path = "" if isinstance(file, int) else str(Path(os.fsdecode(file)).absolute())
        writes = not set(mode).isdisjoint("wax+")
        if not (path and writes) and path not in _written:
            return real(file, mode, buffering, *args, **kwargs)
        content = b""
        if "w" not in mode and path in _written:
            content = _written[path].getvalue()
        elif "w" not in mode and Path(path).is_file():
            with real(path, "rb") as old:
                content = old.read()
        made = _FileInMemory(content)
        made.seek(len(content) if "a" in mode else 0)
        if writes:
            _written[path] = made
        return made if "b" in mode else io.TextIOWrapper(made, *args, **kwargs, write_through=True)  # type: ignore[misc]

    builtins.open = io.open = opening


def take_written() -> dict[str, bytes]:
    """The files that exist only in memory, for the judge to write. Those that are closed are then forgotten."""
    contents = {path: file.getvalue() for path, file in _written.items()}
    for path in [path for path, file in _written.items() if not file.is_open]:
        del _written[path]
    return contents


def _prctl(option: int, value: int) -> None:
    _checked(_libc.prctl(option, *map(ctypes.c_ulong, (value, 0, 0, 0))))


def _checked(result: int) -> int:
    if result < 0:
        raise OSError(ctypes.get_errno(), f"confinement failed: {os.strerror(ctypes.get_errno())}")
    return result
