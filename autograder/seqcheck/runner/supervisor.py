"""Checking in a child process, so that a crash or an endless loop costs only the exercise that it is in."""

import gc
import importlib
import importlib.util
import multiprocessing
import os
import signal
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pytest

from seqcheck.core.errors import Broken, out_of_time
from seqcheck.core.manifest import Manifest, import_names, package_names
from seqcheck.runner.checker import Checker
from seqcheck.runner.guards import WALL_FACTOR, capped_output
from seqcheck.runner.report import Report, VisibleTest
from seqcheck.source.loader import Skip
from seqcheck.source.program import Source
from seqcheck.source.statements import Statement

# macOS has fork, but its system libraries, which NumPy and torch use, are not safe after it.
START_METHOD = "fork" if sys.platform == "linux" else "spawn"
_POLL_SECONDS = 0.1
_GRACE = 1.0  # Seconds past a limit for the code to stop by itself, which shows the line that it was on.


@dataclass
class Activity:
    """What the child is doing, and so what is to blame if it dies."""

    seconds: float = 120.0
    exercise: str | None = None
    test: str | None = None  # None for an exercise's public cases.
    statement: tuple[str, int] | None = None


@dataclass
class Checkup:
    """A check under way. The child sends it back before each step, and a new child can take it up."""

    folder: Path
    work: Path
    report: Report
    step: Activity | None = field(default_factory=Activity)  # None when it is finished.
    searching: bool = False  # The results are in, and only the search for faulty lines is left.
    spent: bool = False  # The child has stopped between two steps, and asks for a fresh one.
    fatal: dict[tuple[str, int], str] = field(default_factory=dict)  # Top-level statements to leave out, and why.

    def blame(self, timed_out: bool, cause: str) -> None:
        """Record the end of a child in such a way that the next one gets further."""
        step = self.step
        assert step is not None
        reason = f"it was stopped after {step.seconds:g} seconds" if timed_out else f"it ended Python ({cause})"
        if step.statement:
            self.fatal[step.statement] = reason
        elif self.searching:  # An edit did that, and not the student.
            self.step = None
            return
        elif step.exercise is None:
            raise Broken(f"The tests did not start: {reason}.")
        elif step.test is None:
            self.report.exercises[step.exercise].hint = f"On one of the small inputs in the tests folder, {reason}."
        else:
            (check,) = (check for check in self.report.exercises[step.exercise].checks if check.id == step.test)
            check.status = "timeout" if timed_out else "error"
            advice = out_of_time(step.seconds) if timed_out else "Look for an exit, or for a huge allocation."
            check.text = f"I{reason[1:]}. {advice}"
        self.step = Activity()


class Supervisor:
    def __init__(self, manifest: Manifest) -> None:
        for package, module in zip(package_names(manifest.requires), import_names(manifest.requires)):
            if not importlib.util.find_spec(module):
                raise Broken(f"{package} is not installed. Run: python -m pip install -r requirements.txt")
        # A forked child hangs if its parent has used threads. A new one must not import from the working folder.
        threads = ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS", "PYTHONSAFEPATH")
        os.environ.update(dict.fromkeys(threads, "1"))
        self.manifest, self.context = manifest, multiprocessing.get_context(START_METHOD)
        self.child: Any = None
        if START_METHOD == "fork":
            _warm(manifest)

    def prepare(self) -> None:
        """Start the next child. Where it is not forked, it imports the libraries while it waits for a checkup."""
        if self.child is None:
            self.pipe, theirs = self.context.Pipe()
            inherited = self.pipe if START_METHOD == "fork" else None
            self.child = self.context.Process(target=_serve, args=(theirs, inherited, self.manifest))  # type: ignore[attr-defined]
            self.child.start()
            theirs.close()

    def stop(self) -> None:
        if self.child is not None:
            self.child.kill()
            self.child.join()
            self.pipe.close()
            self.child = None

    def check(
        self, folder: Path, work: Path, report: Report, show: Callable[[Report], None], is_stale: Callable[[], bool]
    ) -> Report:
        """`show` is called once, as soon as the results are in. The search then goes on unless the work `is_stale`."""
        checkup, shown = Checkup(folder, work, report), False
        while checkup.step:
            self.prepare()
            try:
                checkup.spent = False
                self.pipe.send(checkup)
                while checkup.step and not checkup.spent and self._has_news(checkup.step, is_stale if shown else None):
                    checkup = self.pipe.recv()
                    if checkup.searching and not shown:
                        shown = True
                        show(checkup.report)
                if checkup.step and not checkup.spent:
                    checkup.blame(True, "")
            except (EOFError, OSError):
                self.child.join(_GRACE)
                code = self.child.exitcode or 0
                cause = f"exit code {code}" if code >= 0 else signal.strsignal(-code) or f"signal {-code}"
                checkup.blame(sys.platform != "win32" and code == -signal.SIGPROF, cause)
            finally:
                self.stop()
        if not shown:
            show(checkup.report)
        return checkup.report

    def _has_news(self, step: Activity, is_stale: Callable[[], bool] | None) -> bool:
        """Wait for the child until its step's time is up."""
        deadline = time.monotonic() + WALL_FACTOR * step.seconds + 5 * _GRACE
        while not self.pipe.poll(_POLL_SECONDS):
            if time.monotonic() > deadline or (is_stale and is_stale()):
                return False
        return True


class _Supervised(Checker):
    def __init__(self, checkup: Checkup, pipe: Any) -> None:
        super().__init__(checkup.report)
        self.checkup, self.pipe = checkup, pipe

    def announce(self, step: Activity | None) -> None:
        self.checkup.step = step
        self.pipe.send(self.checkup)
        if step and sys.platform != "win32":  # The kernel ends this process, whatever the code is doing or catches.
            signal.setitimer(signal.ITIMER_PROF, step.seconds + _GRACE)

    def begin(self, seconds: float, exercise: str, check: VisibleTest | None = None) -> None:
        self.run.watch = self.watch
        self.announce(Activity(seconds, exercise, check.id if check else None))

    def results_are_in(self) -> None:
        self.checkup.searching = True
        self.announce(Activity())

    def run_test(self, item: pytest.Item, check: VisibleTest) -> None:
        super().run_test(item, check)
        ran = self.checkup.step is not None and self.checkup.step.test == check.id
        if ran and (check.status == "timeout" or check.out_of_memory):
            self.checkup.spent = True  # Runaway code may have left no memory for the next exercise.
            self.announce(Activity())
            os._exit(0)

    @contextmanager
    def watch(self, source: Source, statement: Statement) -> Iterator[None]:
        key, outer = (source.filename, statement.line), self.checkup.step
        if key in self.checkup.fatal:
            raise Skip(self.checkup.fatal[key])
        self.announce(Activity(self.run.manifest.limits.of_statement(statement.kind), statement=key))
        try:
            with self.run.limit_statement(source, statement):
                yield
        finally:
            self.announce(outer)

    def pytest_sessionstart(self, session: pytest.Session) -> None:
        super().pytest_sessionstart(session)
        _limit_memory(2 * self.report.manifest.memory_mb)  # Twice, since the tests run here too.


def _serve(pipe: Any, inherited: Any, manifest: Manifest) -> None:
    if inherited is not None:
        inherited.close()  # Or this process would never notice that its parent has gone.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    nothing = os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1, 2):
        os.dup2(nothing, descriptor)
    for name in [name for name in os.environ if name.startswith(("GITHUB_", "ACTIONS_"))]:
        del os.environ[name]  # Some name files through which a step gives commands.
    os.environ["PYTHONBREAKPOINT"] = "0"
    if inherited is None:
        _warm(manifest)
    checker = _Supervised(pipe.recv(), pipe)
    try:
        checker.check(checker.checkup.folder, checker.checkup.work)
    except Exception as error:
        if checker.checkup.step != Activity():
            raise  # The student's code has run and has broken pytest, which counts as a crash.
        checker.report.broken = str(error)
    checker.announce(None)


def _warm(manifest: Manifest) -> None:
    """Import the slow libraries. If one is damaged, the tests that import it say so."""
    for name in [*import_names(manifest.requires), *manifest.preload]:
        with suppress(Exception), capped_output():
            importlib.import_module(name)
    gc.freeze()


def _limit_memory(megabytes: int) -> None:
    if sys.platform == "linux":
        import resource

        with suppress(OSError, ValueError):  # A lower limit is already in place.
            size = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize() + megabytes * 2**20
            resource.setrlimit(resource.RLIMIT_AS, (size, size))
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
