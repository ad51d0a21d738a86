"""Limits on code that runs in this process. They work on Linux, macOS and Windows."""

import _thread
import io
import os
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from types import FrameType
from typing import Any, NoReturn

from seqcheck.core.limits import RECURSION
from seqcheck.source.loader import Skip

WALL_FACTOR = 5  # Wall time is only a backstop, for code that sleeps.
OUTPUT_BYTES = 10_000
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
