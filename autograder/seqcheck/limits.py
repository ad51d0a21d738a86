"""A time limit for code that runs in this process. It works on Linux, macOS and Windows."""

import _thread
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from seqcheck.loader import Skip

_SIGNAL = signal.Signals["SIGBREAK" if sys.platform == "win32" else "SIGUSR1"]
_WALL_FACTOR = 5  # Wall time is only a backstop, for code that sleeps.


class OutOfTime(Skip):
    """The code ran past its limit."""


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """Raise OutOfTime in the body once it has used `seconds` of processor time, unless a debugger is attached."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    done, expired = threading.Event(), threading.Event()
    cpu, wall = time.process_time(), time.monotonic()

    def interrupt(*args: object) -> None:
        if not expired.is_set():
            if callable(outer):
                outer(*args)  # type: ignore[arg-type]
        elif not done.is_set() and sys.gettrace() is None:
            raise OutOfTime(f"it was stopped after {seconds:g} seconds")

    def tick() -> None:
        while not done.wait(0.1):
            if time.process_time() - cpu > seconds or time.monotonic() - wall > _WALL_FACTOR * seconds:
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
