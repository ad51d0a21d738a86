"""Running one exercise's tests against one program, and putting what happened into words."""

import math
import signal
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any

from seqcheck.core.checks import NOTHING
from seqcheck.core.display import brief
from seqcheck.core.errors import Mismatch, out_of_time, word_failure
from seqcheck.core.suite import Test, collecting_figures
from seqcheck.core.text import shorten
from seqcheck.explain.cases import Outcome
from seqlab.core.errors import GraderFault
from seqlab.core.exercise_result import Check, ExerciseResult, Failure, Figure, Status
from seqlab.grading.judge.remote import Connection, Raised, Student
from seqlab.grading.judge.suite import Suite
from seqlab.grading.judge.transcript import Call
from seqlab.grading.judge.watchdog import Stopped, ensure_room
from seqlab.grading.judge.workers import Loaded, Workers
from seqlab.grading.sandbox.worker import MAX_OUTPUT
from seqlab.grading.scoring import tests_points

_BORROWED_SHARE = (
    0.15  # Of an exercise's time. Most need far less, and an endless loop is then hardly waited out twice.
)
_ALIKE = 0.8  # The share of the tests that must end alike, for two programs to behave as one.


def unrun(suite: Suite, name: str, status: Status, summary: str) -> ExerciseResult:
    checks = [_failed(test, "was not run") for test in suite.tests[name]]
    points = suite.manifest.exercise(name).points
    return ExerciseResult(name=name, score=0, max_score=points, status=status, summary=summary, checks=checks)


def _failed(test: Test, reason: str = "") -> Check:
    return Check(
        title=test.title, hidden=test.hidden, points=test.points, at_most=test.at_most, passed=False, reason=reason
    )


class SuiteRun:
    """Visible tests run before hidden ones, so what a fresh worker says in them cannot echo a hidden input.

    A run that is not `fresh` may borrow the worker of the exercise before. Only a clean pass counts there.
    """

    def __init__(
        self,
        suite: Suite,
        name: str,
        workers: Workers,
        checking_limit: float,
        fresh: bool = True,
        keep_calls: bool = False,
    ) -> None:
        self.suite, self.exercise, self.workers, self.fresh = suite, suite.manifest.exercise(name), workers, fresh
        self.seconds, self.spent = self.exercise.seconds, 0.0  # The student's code.
        self.checking_limit, self.checking = checking_limit, 0.0  # The tests' own work, here in the judge.
        self.borrowed = False
        self.output = ""
        self.figures: dict[str, Figure] = {}
        self.stops: list[Stopped] = []
        self.unwritten: list[str | None] = []  # For each failed test, the stub that it ran into.
        self.checks: list[Check] = []
        self.endings: list[Outcome | None] = []  # For each test that failed, what its last call gave.
        self.asked_for: set[str] = set()  # The student's definitions that the tests took.
        self.calls: list[list[Call]] = []  # With `keep_calls`, each test's calls of the exercise.
        self._keep_calls = keep_calls
        self.current: Connection | None = None
        self._loaded: Loaded | None = None

    def void(self, test: Test) -> None:
        self._note(_failed(test).model_copy(update={"passed": True, "voided": True}), None)

    def check(self, test: Test, loaded: Loaded) -> bool:
        """Run one test, and say whether it passed."""
        if unusable := loaded.survey.unusable.get(self.exercise.name):
            self.stops.append(Stopped("crash", f"could not be loaded ({shorten(unusable[1], 400)})"))
        if unusable or any(stop.cause in ("time", "limit") for stop in self.stops):
            return self._note(_failed(test, "was not run"), None)
        for _ in range(2):  # A worker that something else killed gets a second chance.
            worker = self._worker(loaded)
            error = self._run(test, worker)
            if not (isinstance(error, Stopped) and error.cause == "killed"):
                break
        if isinstance(error, GraderFault):
            raise error
        check = _failed(test)
        check.passed = error is None
        if error is not None and (not self.borrowed or isinstance(error, Stopped)):
            self._explain(check, error, worker)
        return self._note(check, worker)

    def behaves_as(self, other: "SuiteRun") -> bool:
        """Whether nearly every test passes for both programs, or fails for both at a call with the same outcome."""
        same = []
        for check, ending, theirs, their_ending in zip(self.checks, self.endings, other.checks, other.endings):
            if not (check.voided or (check.passed and theirs.passed)):
                same.append(check.passed == theirs.passed and _both_match(ending, their_ending))
        return bool(same) and sum(same) >= _ALIKE * len(same)

    def _note(self, check: Check, worker: Connection | None) -> bool:
        made, named = (worker.transcript.calls, worker.named) if worker else ([], {})
        self.checks.append(check)
        self.endings.append(made[-1].outcome if made and not (check.passed or self.borrowed) else None)
        self.asked_for |= named.keys()
        if self._keep_calls and worker and not self.suite.cases[self.exercise.name]:
            self.calls.append(worker.transcript.with_scripts(self.exercise.name, self.suite.homes))
        elif self._keep_calls:
            self.calls.append([call for call in made if call.function is named.get(self.exercise.name)])
        return check.passed

    def _run(self, test: Test, worker: Connection) -> BaseException | None:
        worker.begin_test(test.guarded)
        with collecting_figures() as measured:
            try:
                with self._checking_clock():
                    error = self.suite.run_test(test, Student(worker))
            except Stopped as stop:
                error = stop
        for name, (value, lowest_first) in measured.items():
            self.figures[name] = Figure(name=name, value=value, hidden=test.hidden, lowest_first=lowest_first)
        if isinstance(error, Stopped):
            worker.stop(error)
        return worker.stopped or error

    @contextmanager
    def _checking_clock(self) -> Iterator[None]:
        """Charge the judge's own work to this exercise, since a huge result can make a test slow."""

        def interrupt(*_: Any) -> None:
            self.checking = max(self.checking, self.checking_limit)
            raise Stopped("limit", "gave a result that is too large to check")

        start = time.process_time()
        if math.isfinite(self.checking_limit):
            signal.signal(signal.SIGVTALRM, interrupt)
            signal.setitimer(signal.ITIMER_VIRTUAL, max(self.checking_limit - self.checking, 0.01), 0.5)
        try:
            yield
        finally:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
            self.checking += time.process_time() - start

    def _worker(self, loaded: Loaded) -> Connection:
        if self.current is None or self.current.stopped or self.current.closed or loaded is not self._loaded:
            self.close()
            worker = self.workers.take(loaded, self.exercise.name, self.fresh)
            self.borrowed |= worker.used
            worker.watchdog.restart((self.seconds - self.spent) * (_BORROWED_SHARE if worker.used else 1))
            worker.used, worker.output = True, ""
            self.current, self._loaded = worker, loaded
        return self.current

    def close(self) -> None:
        """Settle the account of the present worker."""
        if self.current:
            self.spent += self.current.watchdog.spent
            self.output = (self.output + self.current.output)[:MAX_OUTPUT]
        self.current = None

    def _explain(self, check: Check, error: BaseException, worker: Connection) -> None:
        failure = check.failure = Failure(call=worker.transcript.snippet(self.suite.homes))
        raised: Raised | None = getattr(error, "raised", None)
        ensure_room(self.suite.zygote.scratch, bool(raised and raised.no_space))
        self.unwritten.append(raised.unwritten if raised and raised.unwritten in self.suite.homes else None)
        if isinstance(error, Stopped):
            self.stops.append(error)
            check.reason, failure.note = str(error), f"Your code {error}."
            return
        wording = word_failure(error, raised.text if raised else None)
        check.reason, failure.note = wording.reason, wording.note
        failure.expected, failure.actual = wording.expected, wording.actual
        if raised:
            check.traceback = shorten(raised.trace, 3000)
        elif not isinstance(error, Mismatch):
            results = [call.seen for call in worker.transcript.calls[-1:] if call.result is not NOTHING]
            failure.actual = brief(results[0]) if results else None
            check.traceback = shorten("".join(traceback.format_exception(error, limit=-3)), 3000)

    @cached_property
    def result(self) -> ExerciseResult:
        """Its score is that of the tests alone."""
        status, summary = self._verdict(self.checks)
        return ExerciseResult(
            name=self.exercise.name,
            score=0 if status == "missing" else tests_points(self.exercise.points, self.checks),
            max_score=self.exercise.points,
            status=status,
            summary=summary,
            checks=self.checks,
            figures=list(self.figures.values()),
            output=self.output,
        )

    def _verdict(self, checks: list[Check]) -> tuple[Status, str]:
        name = self.exercise.name
        if all(check.passed for check in checks if check.points):
            return "passed", ""
        if self.stops and self.stops[-1].cause == "time":
            flood = " It also printed a flood of output." if len(self.output) >= MAX_OUTPUT else ""
            return "timeout", f"Your code {self.stops[-1]}. {out_of_time(self.seconds)}{flood}"
        if self.stops:
            return "error", f"Your code {self.stops[-1]}."
        earned = any(check.passed and check.points and not check.voided for check in checks)
        if not earned and set(self.unwritten) == {name}:
            return "missing", f"{name} is still a stub."
        if stubs := sorted({stub for stub in self.unwritten if stub}):
            return "failed", f"It runs into `raise NotImplementedError` in {', '.join(stubs)}."
        return "failed", ""


def _both_match(first: Outcome | None, second: Outcome | None) -> bool:
    return first.matches(second) if first and second else first is second
