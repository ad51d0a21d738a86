"""Holding a worker to its limits while the judge waits for it."""

import os
import time
from pathlib import Path
from typing import Literal

import psutil

from seqlab.grading.sandbox.confine import MAX_THREADS

TICK = 0.05
MAX_FILES = 200
MAX_WRITTEN = 64 * 2**20


class Stopped(BaseException):
    """The worker is gone. Not an Exception, so that no test can catch it by accident. The text is the grader's own."""

    def __init__(self, cause: Literal["time", "limit", "crash", "killed"], text: str) -> None:
        super().__init__(text)
        self.cause = cause


class Watchdog:
    """Charges the time that a worker computes or sleeps, and not the time that it waits for a busy machine."""

    def __init__(self, pid: int, scratch: Path) -> None:
        self.pid, self.scratch = pid, scratch
        self.left = 60.0
        self.spent = 0.0
        self._cpu = 0.0
        self._due = time.monotonic() + TICK

    def restart(self, seconds: float) -> None:
        """Start the clock. What it has not yet seen of the time before, less than a tick, falls to the new account."""
        self.left, self.spent = seconds, 0.0

    def attend(self, idle: bool) -> None:
        if idle or time.monotonic() > self._due:
            self.look(idle)

    def look(self, idle: bool = False) -> None:
        self._due = time.monotonic() + TICK
        try:
            process = psutil.Process(self.pid)
            with process.oneshot():
                cpu, threads = sum(process.cpu_times()[:2]), process.num_threads()
                waits = process.status() not in (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP)
        except psutil.Error:
            raise EOFError from None
        used, self._cpu = cpu - self._cpu, cpu
        self.charge(max(used, TICK if idle and waits else 0))
        if threads > MAX_THREADS:
            raise Stopped("limit", f"started more than {MAX_THREADS} threads")
        if self._writes_too_much(process):
            raise Stopped("limit", f"wrote more than {MAX_FILES} files or {MAX_WRITTEN // 2**20} MB")

    def charge(self, seconds: float) -> None:
        self.left -= seconds
        self.spent += seconds
        if self.left < 0:
            raise Stopped("time", "ran out of time")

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
