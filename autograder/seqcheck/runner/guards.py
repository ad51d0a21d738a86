"""Limits on code that runs in this process. They work on Linux, macOS and Windows."""

import _thread
import functools
import io
import os
import shutil
import signal
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, chdir, contextmanager, redirect_stderr, redirect_stdout, suppress
from itertools import islice
from pathlib import Path
from types import FrameType
from typing import Any, NoReturn

from seqcheck.core.manifest import RECURSION
from seqcheck.source.folder import walk_work
from seqcheck.source.loader import Skip

WALL_FACTOR = 5  # Wall time is only a backstop, for code that sleeps.
OUTPUT_BYTES = 10_000
_COPIED_FILES, _COPIED_BYTES = 200, 2**20  # For a scratch copy: so many files, of this size at most.
# The events by which Python announces a change to a file, with the number of their arguments that are paths.
_FILE_EVENTS = {
    **dict.fromkeys(["open", "os.remove", "os.rmdir", "os.mkdir", "os.truncate", "os.chmod", "os.utime"], 1),
    **dict.fromkeys(["shutil.rmtree", "sqlite3.connect"], 1),
    **dict.fromkeys(["os.rename", "os.link", "os.symlink"], 2),
}
_COMMAND_EVENTS = ("os.system", "os.exec", "os.spawn", "os.posix_spawn", "os.startfile", "subprocess.Popen")
_writable: list[Path] = []  # While it holds a folder, nothing outside that may change.
_SIGNAL = signal.Signals["SIGBREAK" if sys.platform == "win32" else "SIGUSR1"]


class OutOfTime(Skip):
    """The code ran past its limit."""


@contextmanager
def time_limit(seconds: float, already: float = 0) -> Iterator[None]:
    """Raise OutOfTime in the body once it has used `seconds` of processor time, unless a debugger is attached."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    done, expired = threading.Event(), threading.Event()
    cpu, wall = time.process_time(), time.monotonic()
    raised = False

    def interrupt(number: int, frame: FrameType | None) -> None:
        nonlocal raised
        if not expired.is_set():
            if callable(outer):
                outer(number, frame)
        elif not done.is_set() and not _debugging():
            error = OutOfTime(f"it was stopped after {seconds:g} seconds")
            if raised:
                _raise_again_where_caught(error, frame)
            raised = True
            raise error

    def tick() -> None:
        while not done.wait(0.1):
            if time.process_time() - cpu > seconds - already or time.monotonic() - wall > WALL_FACTOR * seconds:
                expired.set()
                if sys.platform == "win32":
                    _thread.interrupt_main(_SIGNAL)
                else:
                    signal.pthread_kill(threading.main_thread().ident or 0, _SIGNAL)

    outer = signal.signal(_SIGNAL, interrupt)
    thread = threading.Thread(target=tick, daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()
        signal.signal(_SIGNAL, outer)
        if sys.gettrace() is _trace_nothing:
            sys.settrace(None)


def _raise_again_where_caught(error: BaseException, frame: FrameType | None) -> None:
    """Get out of a loop with a bare `except:`, by raising on the first line of the handler too."""

    def trace(frame: FrameType, event: str, argument: Any) -> Any:
        if event == "line":
            raise error
        return trace

    while frame and not frame.f_globals.get("__name__", "").startswith(("_pytest", "pluggy", "seqcheck.source.loader")):
        frame.f_trace, frame = trace, frame.f_back
    sys.settrace(_trace_nothing)


def _trace_nothing(*args: object) -> None:
    return None


def _debugging() -> bool:
    monitoring = getattr(sys, "monitoring", None)
    attached = monitoring is not None and monitoring.get_tool(monitoring.DEBUGGER_ID) is not None
    tracer = sys.gettrace()
    return attached or not (tracer is None or str(getattr(tracer, "__module__", "")).startswith("seqcheck."))


@contextmanager
def deep_recursion() -> Iterator[None]:
    """Allow the depth of calls that grading does."""
    before = sys.getrecursionlimit()
    sys.setrecursionlimit(max(before, RECURSION))
    try:
        yield
    finally:
        sys.setrecursionlimit(before)


class Head(io.BytesIO):
    """Keeps the start of what is written to it, and drops the rest."""

    def write(self, data: Any) -> int:
        super().write(data[: OUTPUT_BYTES - self.tell()])
        return len(data)

    def close(self) -> None:
        """Stay open: a logging handler may hold on to the stream."""

    def text(self) -> str:
        return self.getvalue().decode(errors="replace") + (" ...\n" if self.tell() >= OUTPUT_BYTES else "")


@contextmanager
def capped_output() -> Iterator[Head]:
    """Collect the start of what the body prints."""
    head = Head()
    stream = io.TextIOWrapper(head, "utf-8", "backslashreplace", newline="\n", write_through=True)
    with redirect_stdout(stream), redirect_stderr(stream):
        yield head


@contextmanager
def no_hard_exit() -> Iterator[None]:
    """Make `os._exit` raise SystemExit, where no other process would notice that this one has gone."""
    real, pid = os._exit, os.getpid()

    def leave(status: int) -> NoReturn:
        if os.getpid() != pid:
            real(status)
        raise SystemExit(status)

    os._exit = leave
    try:
        yield
    finally:
        os._exit = real


@contextmanager
def scratch_copy(folder: Path) -> Iterator[None]:
    """Run the body in a copy of the student's folder, and let it change no file outside that.

    A mutation can turn code that writes a log into code that overwrites the student's data.
    """
    _watch_files()
    with tempfile.TemporaryDirectory(prefix="seqcheck-", ignore_cleanup_errors=True) as name, ExitStack() as stack:
        scratch = Path(name).resolve()
        for path in islice(walk_work(folder), _COPIED_FILES):
            with suppress(OSError):
                if path.stat().st_size <= _COPIED_BYTES:
                    (scratch / path.relative_to(folder)).parent.mkdir(parents=True, exist_ok=True)
                    shutil.copyfile(path, scratch / path.relative_to(folder))
        stack.enter_context(chdir(scratch))
        stack.callback(setattr, tempfile, "tempdir", tempfile.tempdir)
        tempfile.tempdir = str(scratch)
        if torch := sys.modules.get("torch"):  # It writes from C++, which announces nothing.
            stack.callback(setattr, torch, "save", torch.save)
            vars(torch)["save"] = lambda *args, **kwargs: None
        _writable.append(scratch)
        stack.callback(_writable.clear)
        yield


@functools.cache
def _watch_files() -> None:
    """An audit hook cannot be removed, so there is one for good, which does nothing outside `scratch_copy`."""

    def on_event(event: str, arguments: tuple[Any, ...]) -> None:
        if not _writable or threading.current_thread() is not threading.main_thread():
            return
        if event == "open" and not arguments[2] & (os.O_WRONLY | os.O_RDWR | os.O_TRUNC | os.O_CREAT):
            return
        paths = [path for path in arguments[: _FILE_EVENTS.get(event, 0)] if not isinstance(path, int)]
        outside = [p for p in paths if not Path(os.fsdecode(p)).resolve().is_relative_to(_writable[0])]
        if event in _COMMAND_EVENTS or any(path != os.devnull for path in outside):
            raise PermissionError("no file of yours may change while the faulty line is looked for")

    sys.addaudithook(on_event)
