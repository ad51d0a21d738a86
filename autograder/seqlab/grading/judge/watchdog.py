"""Holding a worker to its limits while the judge waits for it, and telling a full disk from a student's fault."""

import math
import os
import shutil
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import psutil

from seqlab.core.errors import GraderFault
from seqlab.grading.sandbox.confine import MAX_THREADS

TICK = 0.05  # Seconds between looks at all that a worker uses.
GLANCE = 0.005  # Seconds of silence after which the judge checks whether the worker sleeps.
MAX_FILES = 200
MAX_WRITTEN = 64 * 2**20
_PROBE = bytes(2**16)
_BUSY = (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP)


class Stopped(BaseException):
    """The worker is gone. Not an Exception, so that no test can catch it by accident. The text is the grader's own."""

    def __init__(self, cause: Literal["time", "limit", "crash", "killed"], text: str) -> None:
        super().__init__(text)
        self.cause = cause


@dataclass
class Account:
    """What is kept over all of a submission's workers."""

    left: float = math.inf  # Seconds of loading. All else that a worker does has a clock of its own.
    flags: set[str] = field(default_factory=set)


class Watchdog:
    """Charges the time that a worker computes or sleeps, and not the time that it waits for a busy machine."""

    def __init__(self, pid: int, scratch: Path, account: Account) -> None:
        self.pid, self.scratch, self.account = pid, scratch, account
        self.left = 60.0
        self.spent = 0.0
        self.is_loading = True
        self._cpu = 0.0
        self._due = time.monotonic() + TICK
        self._process: psutil.Process | None = None
        self.begin_request()

    def restart(self, seconds: float, is_loading: bool = False) -> None:
        """Start the clock. What it has not yet seen of the time before, less than a tick, falls to the new account."""
        self.left, self.spent, self.is_loading = seconds, 0.0, is_loading

    def begin_request(self) -> None:
        self._steps, self._last_step = 0, time.monotonic()

    def attend(self, silent: Callable[[], bool] | None) -> None:
        """Called after each step of a request. If that step waited in vain, `silent` says whether it still would."""
        now = time.monotonic()
        waited, self._last_step = now - self._last_step, now
        self._steps += silent is None
        try:
            self._process = self._process or psutil.Process(self.pid)
            if silent is None and self._steps > 2:  # An answer in dribbles would hide the sleep between them.
                self.charge(min(waited, GLANCE))
            elif silent and self._process.status() not in _BUSY and silent():
                self.charge(min(waited, 2 * GLANCE))
            if now > self._due:
                self._look(self._process)
        except psutil.Error:
            raise EOFError from None

    def _look(self, process: psutil.Process) -> None:
        self._due = time.monotonic() + TICK
        with process.oneshot():
            cpu, threads = sum(process.cpu_times()[:2]), process.num_threads()
        used, self._cpu = cpu - self._cpu, cpu
        self.charge(used)
        if threads > MAX_THREADS:
            raise Stopped("limit", f"started more than {MAX_THREADS} threads")
        if self._writes_too_much(process):
            raise Stopped("limit", f"wrote more than {MAX_FILES} files or {MAX_WRITTEN // 2**20} MB")

    def charge(self, seconds: float) -> None:
        self.left -= seconds
        self.spent += seconds
        self.account.left -= seconds if self.is_loading else 0
        if self.left < 0:
            raise Stopped("time", "ran out of time")
        if self.is_loading and self.account.left < 0:
            raise Stopped("limit", "was stopped, since loading your files takes too long")

    def _writes_too_much(self, process: psutil.Process) -> bool:
        count = size = 0
        folders = [str(self.scratch)]
        try:
            for folder in folders:
                with os.scandir(folder) as entries:
                    for entry in entries:
                        count, size = count + 1, size + entry.stat(follow_symlinks=False).st_size
                        if count > MAX_FILES or size > MAX_WRITTEN:
                            return True
                        if entry.is_dir(follow_symlinks=False):
                            folders.append(entry.path)
            return process.io_counters().write_bytes > 8 * MAX_WRITTEN  # Files that it has deleted but keeps open.
        except (FileNotFoundError, AttributeError, ValueError, psutil.Error):
            return False  # It has just deleted one, or this system does not count.
        except OSError:
            return True  # A path too long to follow.


def ensure_room(scratch: Path, refused: bool = False) -> None:
    """Call it when code has failed. `refused` is the worker's word that a write found no space."""
    try:
        with tempfile.TemporaryFile(dir=scratch, buffering=0) as file:
            full = file.write(_PROBE) != len(_PROBE)
    except OSError:
        full = True
    # The file that was refused may be gone by now, so there must be room for all that a worker may write.
    if full or (refused and shutil.disk_usage(scratch).free < MAX_WRITTEN):
        raise GraderFault(f"The disk of {scratch.parent} is full. Make room or set TMPDIR, and grade again.")
