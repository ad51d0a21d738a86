"""Running one exercise's tests against one program, and putting what happened into words."""

import traceback
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from seqcheck.core.checks import NOTHING, Mismatch
from seqcheck.core.display import brief
from seqcheck.core.manifest import Exercise
from seqcheck.core.suite import Test, total
from seqcheck.core.text import shorten
from seqlab.core.errors import GraderFault
from seqlab.core.exercise_result import Check, ExerciseResult, Failure, Status
from seqlab.grading.judge.loading import Loaded, Workers
from seqlab.grading.judge.remote import Connection, Raised, Student
from seqlab.grading.judge.watchdog import Stopped
from seqlab.grading.sandbox.worker import MAX_OUTPUT

RunTest = Callable[[Test, Student], BaseException | None]
# Of an exercise's time: enough for any style that `verify` accepts, without waiting out an endless loop twice.
BORROWED_SHARE = 0.5
_WRONG_FORM = "The result does not have the form that the docstring promises."


@dataclass
class Attempt:
    """Visible tests run before hidden ones, so what a fresh worker says in them cannot echo a hidden input.

    An attempt that is not `fresh` may borrow the worker of the exercise before. Only a clean pass counts there.
    """

    exercise: Exercise
    workers: Workers
    run_test: RunTest
    homes: dict[str, str]  # The module of every exercise.
    seconds: float
    fresh: bool = True
    borrowed: bool = False
    spent: float = 0.0
    output: str = ""
    stops: list[Stopped] = field(default_factory=list)
    unwritten: list[str | None] = field(default_factory=list)  # For each failed test, the stub that it ran into.
    _worker: Connection | None = None
    _loaded: Loaded | None = None

    def check(self, test: Test, loaded: Loaded) -> Check:
        check = Check(title=test.title, hidden=test.hidden, points=test.points, passed=False)
        if unusable := loaded.survey.unusable.get(self.exercise.name):
            self.stops.append(Stopped("crash", f"could not be loaded ({shorten(unusable[1], 400)})"))
        if unusable or any(stop.cause in ("time", "limit") for stop in self.stops):
            check.reason = "was not run"
            return check
        for _ in range(2):  # A worker that something else killed gets a second chance.
            worker = self.worker(loaded)
            worker.begin_test()
            error = self.run_test(test, Student(worker))
            error = worker.stopped or error
            if not (isinstance(error, Stopped) and error.cause == "killed"):
                break
        if isinstance(error, GraderFault):
            raise error
        check.passed = error is None
        if error is not None and not self.borrowed:
            self._explain(check, error, worker)
        return check

    def worker(self, loaded: Loaded) -> Connection:
        if self._worker is None or self._worker.stopped or loaded is not self._loaded:
            self.close()
            worker = self.workers.take(loaded, self.exercise.name, self.fresh)
            self.borrowed |= worker.used
            worker.watchdog.restart((self.seconds - self.spent) * (BORROWED_SHARE if worker.used else 1))
            worker.used, worker.output = True, ""
            self._worker, self._loaded = worker, loaded
        return self._worker

    def close(self) -> None:
        """Settle the account of the present worker."""
        if self._worker:
            self.spent += self._worker.watchdog.spent
            self.output = (self.output + self._worker.output)[:MAX_OUTPUT]
        self._worker = None

    def _explain(self, check: Check, error: BaseException, worker: Connection) -> None:
        failure = check.failure = Failure(call=worker.transcript.snippet(self.homes))
        raised: Raised | None = getattr(error, "raised", None)
        self.unwritten.append(raised.unwritten if raised and raised.unwritten in self.homes else None)
        if isinstance(error, Stopped):
            self.stops.append(error)
            check.reason, failure.note = str(error), f"Your code {error}."
        elif raised:
            check.reason, failure.note = f"raised {type(error).__name__}", shorten(raised.text, 1000)
            check.traceback = shorten(raised.trace, 3000)
        elif isinstance(error, Mismatch):
            check.reason = "gave a wrong result"
            failure.expected, failure.actual, failure.note = error.expected, error.actual, shorten(error.note, 3000)
        else:
            results: list[Any] = [call.result for call in worker.transcript.calls[-1:] if call.result is not NOTHING]
            failure.actual = brief(results[0]) if results else None
            wrong = isinstance(error, AssertionError)
            check.reason = "gave a wrong result" if wrong else "gave a result of the wrong form"
            failure.note = shorten(str(error), 3000) if wrong else _WRONG_FORM
            check.traceback = shorten("".join(traceback.format_exception(error, limit=-3)), 3000)

    def result(self, checks: list[Check]) -> ExerciseResult:
        name, points = self.exercise.name, self.exercise.points
        score = min(total(check.points for check in checks if check.passed), points)
        status: Status = "failed"
        summary = ""
        if all(check.passed for check in checks if check.points):
            score, status = points, "passed"
        elif self.stops:
            stop = self.stops[-1]
            status, summary = "timeout" if stop.cause == "time" else "error", f"Your code {stop}."
            if stop.cause == "time":
                summary += (
                    f" Its tests have {self.seconds:g} seconds in all. Look for an endless loop or a slow method."
                )
                summary += " It also printed a flood of output." if len(self.output) >= MAX_OUTPUT else ""
        elif score == 0 and set(self.unwritten) == {name}:
            status, summary = "missing", f"{name} is still a stub."
        elif stubs := sorted({stub for stub in self.unwritten if stub}):
            summary = f"It runs into `raise NotImplementedError` in {', '.join(stubs)}."
        if status != "passed":
            score = min(score, round(points - 0.01, 2))
        return ExerciseResult(
            name=name, score=score, max_score=points, status=status, summary=summary, checks=checks, output=self.output
        )
