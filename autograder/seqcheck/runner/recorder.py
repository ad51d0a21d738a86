"""Putting the outcome of each visible test into a report, in plain words."""

import os
import textwrap
import traceback
from collections.abc import Generator
from pathlib import Path
from typing import Any

import pytest

from seqcheck.core.errors import is_out_of_memory, out_of_time, word_failure
from seqcheck.runner.guards import OutOfTime
from seqcheck.runner.report import Progress, Report, Status, VisibleTest
from seqcheck.runner.session import RUN, Run, last_call, names_taken
from seqcheck.source.loader import Missing, Unloadable


class Recorder:
    """A pytest plugin that records the outcome of each test that carries points."""

    run: Run

    def __init__(self, report: Report) -> None:
        self.report = report
        self.checks: dict[str, VisibleTest] = {}  # By pytest's node id.

    def pytest_sessionstart(self, session: pytest.Session) -> None:
        self.run = session.config.stash[RUN]

    def pytest_collection_modifyitems(self) -> None:
        report = self.report
        if not report.exercises:  # Else an earlier process began this report.
            names = list(report.manifest.homes)
            wanted = [*report.manifest.prerequisites(report.only), report.only] if report.only else names
            report.exercises = {name: Progress(name) for name in names if name in wanted}
            for key, test in self.run.tests.items():
                if test.exercise in report.exercises and (report.hidden or not test.hidden):
                    report.exercises[test.exercise].checks.append(
                        VisibleTest(key, test.title, test.points, test.hidden)
                    )
        self.checks = {check.id: check for progress in report.exercises.values() for check in progress.checks}

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, item: pytest.Item, call: pytest.CallInfo[None]) -> Generator[None, Any, Any]:
        outcome = yield
        check = self.checks.get(item.nodeid)
        if check and call.excinfo:
            progress = self.report.exercises[self.run.tests[item.nodeid].exercise]
            if (student := getattr(item, "funcargs", {}).get("student")) is not None:
                progress.uses |= names_taken(student)
            check.status, text = self.describe(call.excinfo.value, progress, item)
            check.text, check.out_of_memory = self.relative(text), is_out_of_memory(call.excinfo.value)
            if check.status in ("missing", "waiting") or outcome.skipped:
                outcome.outcome, outcome.longrepr = "failed", check.text
            else:
                outcome.sections.append(("in plain words", check.text))
        elif check and call.when == "call" and check.status == "not run":  # Not after a subtest has failed.
            check.status = "passed"
        return outcome

    def describe(self, error: BaseException, progress: Progress, item: Any) -> tuple[Status, str]:
        loader = self.run.loader
        if loader is None:
            self.report.broken = f"The test could not start: {error}"
            return "error", self.report.broken
        if isinstance(error, Missing):
            return self.unfinished(progress, error.name) or ("missing", str(error))
        if isinstance(error, Unloadable):
            return "error", f"It does not load. {error}"
        if (stub := loader.unwritten(error)) == progress.name:
            return (
                "missing",
                f"{stub} stops at `raise NotImplementedError`, so it is still to be written, or a part is.",
            )
        if waiting := self.unfinished(progress, stub):
            return waiting
        student = item.funcargs.get("student")
        rows = [("call", last_call(student) if student is not None else None)]
        status: Status = "failed"
        if isinstance(error, OutOfTime):
            status, where = "timeout", loader.describe(error).partition("\n")[2]
            advice = out_of_time(self.run.manifest.exercise(progress.name).seconds)
            rows += [("too slow", f"{str(error).capitalize()}. {advice}\n{where}".strip())]
        elif loader.frames(error):
            rows += [("raised", word_failure(error, loader.describe(error)).note)]
        else:
            wording = word_failure(error, None)
            rows += [] if isinstance(error, AssertionError) else [("raised", loader.describe(error))]
            rows += [("expected", wording.expected), ("got", wording.actual), ("note", wording.note)]
        if isinstance(error, NameError):  # The usual cause is an import or a helper that did not load.
            rows += [("because", str(problem)) for problem in loader.problems if error.name in problem.statement.names]
        frames = [frame for frame in traceback.extract_tb(error.__traceback__) if Path(frame.filename) == item.path]
        rows += [("test", f"{frame.filename}, line {frame.lineno}") for frame in frames[:1]]
        return status, "\n".join(labelled(label, text) for label, text in rows if text)

    def unfinished(self, progress: Progress, other: str | None) -> tuple[Status, str] | None:
        if other != progress.name and other in self.run.manifest.homes:
            progress.waits_for = other
            return "waiting", f"It uses {other}, which is not written yet."
        return None

    def relative(self, text: str) -> str:
        return text.replace(f"{self.run.folder}{os.sep}", "")


def labelled(label: str, text: str) -> str:
    return f"{label + ':':10}" + textwrap.indent(text, " " * 10).lstrip(" ")
