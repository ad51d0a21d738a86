"""Running the visible tests and the probes, and putting what happens into a report in plain words."""

import json
import os
import textwrap
import traceback
from collections.abc import Generator
from contextlib import suppress
from pathlib import Path
from typing import Any

import pytest

from seqcheck.core.checks import Mismatch
from seqcheck.core.errors import Broken
from seqcheck.core.text import shorten
from seqcheck.explain.probes import Probe, Signature, diagnose, outcomes, read_probes
from seqcheck.runner.guards import OutOfTime, capped_output, time_limit
from seqcheck.runner.local import last_call
from seqcheck.runner.report import Check, Progress, Report, Status
from seqcheck.runner.session import RUN, Run
from seqcheck.source.loader import Missing, Unloadable

ENDLESS = "Look for a loop that never ends, or for work that grows exponentially."
_PRINTED_LINES = 10
_AGAIN = "If you changed or deleted one of the handout's files, take it from the handout again."


class Recorder:
    """A pytest plugin that records the outcome of each test that carries points."""

    run: Run

    def __init__(self, report: Report) -> None:
        self.report = report
        self.checks: dict[str, Check] = {}  # By pytest's node id.

    def pytest_sessionstart(self, session: pytest.Session) -> None:
        self.run = session.config.stash[RUN]

    def pytest_collection_modifyitems(self) -> None:
        report = self.report
        if not report.exercises:  # Else an earlier process began this report.
            wanted = [*report.manifest.prerequisites(report.only), report.only] if report.only else None
            names = [exercise.name for exercise in report.manifest.exercises]
            report.exercises = {name: Progress(name) for name in names if wanted is None or name in wanted}
            for key, test in self.run.tests.items():
                if test.exercise in report.exercises and not test.hidden and not test.search:
                    report.exercises[test.exercise].checks.append(Check(key, test.title, test.points))
        self.checks = {check.id: check for progress in report.exercises.values() for check in progress.checks}

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, item: pytest.Item, call: pytest.CallInfo[None]) -> Generator[None, Any, Any]:
        outcome = yield
        check = self.checks.get(item.nodeid)
        if check and call.excinfo:
            progress = self.report.exercises[self.run.tests[item.nodeid].exercise]
            check.status, text = self.describe(call.excinfo.value, progress, item)
            check.text = self.relative(text)
            if check.status in ("missing", "waiting") or outcome.skipped:
                outcome.outcome, outcome.longrepr = "failed", check.text
            else:
                outcome.sections.append(("in plain words", check.text))
        elif check and call.when == "call":
            check.status = "passed"
        return outcome

    def describe(self, error: BaseException, progress: Progress, item: Any) -> tuple[Status, str]:
        loader = self.run.loader
        if loader is None:
            self.report.broken = f"The test could not start: {error}"
            return "error", self.report.broken
        if isinstance(error, Missing):
            other = str(error).partition(" ")[0]
            return self.unfinished(progress, other) or ("missing", str(error))
        if isinstance(error, Unloadable):
            return "error", f"It does not load. {error}"
        if (stub := loader.unwritten(error)) == progress.name:
            return "missing", f"{stub} is still a stub, or a part of it is."
        if waiting := self.unfinished(progress, stub):
            return waiting
        student = item.funcargs.get("student")
        rows = [("call", last_call(student) if student is not None else None)]
        status: Status = "failed"
        if isinstance(error, Mismatch):
            rows += [("expected", error.expected), ("got", error.actual), ("note", error.note)]
        elif isinstance(error, OutOfTime):
            status, where = "timeout", loader.explain(error).partition("\n")[2]
            rows += [("too slow", f"{str(error).capitalize()}. {ENDLESS}\n{where}".strip())]
        else:
            rows += [("raised", loader.explain(error))]
            if not loader.trace(error):
                rows += [("note", "Check the arguments, and the form of the result, against the docstring.")]
        if isinstance(error, NameError):  # The usual cause is an import or a helper that did not load.
            rows += [("because", str(problem)) for problem in loader.problems if error.name in problem.statement.names]
        frames = [frame for frame in traceback.extract_tb(error.__traceback__) if Path(frame.filename) == item.path]
        rows += [("test", f"{frame.filename}, line {frame.lineno}") for frame in frames[:1]]
        return status, "\n".join(labelled(label, text) for label, text in rows if text)

    def unfinished(self, progress: Progress, other: str | None) -> tuple[Status, str] | None:
        if other != progress.name and other in [exercise.name for exercise in self.run.manifest.exercises]:
            progress.waits_for = other
            return "waiting", f"It uses {other}, which is not written yet."
        return None

    def relative(self, text: str) -> str:
        return text.replace(f"{self.run.folder}{os.sep}", "")


class Checker(Recorder):
    """Runs the handout's own tests and nothing else, and then looks for hints."""

    def check(self, folder: Path, work: Path) -> None:
        """Fill in the report. No setting, plugin or test of the student's own takes part."""
        listing, tests = folder / "tests" / "visible.txt", folder / "tests"
        names = listing.read_text("utf-8").split() if listing.exists() else [p.name for p in tests.glob("test_*.py")]
        if absent := [name for name in names if not (tests / name).exists()] if names else ["test_*.py"]:
            raise Broken(f"There is no tests/{absent[0]}. {_AGAIN}")
        arguments = [f"--rootdir={folder}", f"--assignment={folder}", f"--work={work}"]
        arguments += [f"--config-file={Path(__file__).with_name('empty.ini')}"]
        arguments += ["--noconftest", "--import-mode=importlib", "--capture=no", "--tb=no", "-qq", "-Wignore"]
        unused = ("cacheprovider", "debugging", "faulthandler", "logging", "unraisableexception", "threadexception")
        arguments += ["-pseqcheck.plugin", *(f"-pno:{name}" for name in unused)]
        with pytest.MonkeyPatch.context() as patch, capped_output() as printed:
            patch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
            patch.delenv("PYTEST_ADDOPTS", raising=False)
            patch.delenv("PYTEST_PLUGINS", raising=False)
            patch.chdir(folder)  # Which also undoes any change of folder.
            code = pytest.main([*arguments, *(str(tests / name) for name in sorted(names))], [self])
        if code == pytest.ExitCode.INTERRUPTED and not self.report.broken:
            raise KeyboardInterrupt
        if code not in (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED) and not self.report.broken:
            raise Broken(f"pytest could not run the tests. {_AGAIN}\n{printed.text()}")

    def begin(self, seconds: float, exercise: str, check: Check | None = None) -> None:
        """Called before a test, or before an exercise's probes."""

    @pytest.hookimpl(wrapper=True)
    def pytest_make_collect_report(self, collector: pytest.Collector) -> Generator[None, Any, Any]:
        outcome = yield
        if not outcome.passed:
            errors = [line[1:].strip() for line in outcome.longreprtext.splitlines() if line.startswith("E ")]
            reason = "\n".join(errors[-4:]) or outcome.longreprtext
            self.report.broken = self.relative(f"{collector.path} does not load.\n{shorten(reason)}\n{_AGAIN}")
        return outcome

    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        for name, progress in self.report.exercises.items():
            if not progress.checks and self.run.manifest.exercise(name).visible_share and not self.report.broken:
                self.report.broken = f"There is no visible test for {name}. {_AGAIN}"
        if self.report.broken:
            return True
        try:  # Before the student's files are loaded, since one may be named like a helper of the probes.
            probes, signatures = read_probes(self.run.folder), read_signatures(self.run.folder)
        except Exception as error:
            probes, signatures = {}, []
            self.notice(f"There are no hints, since they do not load: {error}. {_AGAIN}")
        for item in session.items:
            if (check := self.checks.get(item.nodeid)) and check.status == "not run":
                self.run_test(item, check)
        for name, progress in self.report.exercises.items():
            known = [signature for signature in signatures if signature.exercise == name]
            ran = progress.status in ("passed", "failed") and not progress.waits_for
            if known and name in probes and ran and not progress.probed and not self.report.wrong_prerequisites(name):
                self.probe(progress, probes[name], known)
        return True

    def run_test(self, item: pytest.Item, check: Check) -> None:
        exercise = self.run.manifest.exercise(self.run.tests[item.nodeid].exercise)
        progress = self.report.exercises[exercise.name]
        if any(other.status == "timeout" for other in progress.checks):
            check.status, check.text = "timeout", "It was not run, because an earlier test ran out of time."
            return
        self.begin(exercise.seconds, exercise.name, check)
        with capped_output(), suppress(Exception):  # What loading prints is no part of a test.
            self.run.student(hidden=False)
            self.load(progress)
        with capped_output() as printed:
            item.ihook.pytest_runtest_protocol(item=item, nextitem=None)
        if check.status != "passed" and (lines := printed.text().splitlines()):
            more = ["..."] if lines[_PRINTED_LINES:] else []
            check.text += "\n" + labelled("printed", shorten("\n".join(lines[:_PRINTED_LINES] + more)))

    def notice(self, text: str) -> None:
        if text not in self.report.notices:
            self.report.notices.append(text)

    def load(self, progress: Progress) -> None:
        """Load an exercise, and note where it is and which statements were left out."""
        loader = self.run.loader
        assert loader is not None
        with suppress(Missing, Unloadable):
            loader.get(progress.name)
        for problem in loader.problems:
            self.notice(self.relative(f"Left out: {problem}"))
        if source := loader.sources.get(self.run.manifest.exercise(progress.name).module):
            lines = [s.line for s in loader.statements.get(source.filename, []) if progress.name in s.names]
            progress.place = source.filename, lines[-1] if lines and source.filename.endswith(".py") else 1

    def probe(self, progress: Progress, probes: list[Probe], known: list[Signature]) -> None:
        seconds = self.run.manifest.exercise(progress.name).seconds
        progress.probed = True
        self.begin(seconds, progress.name)
        try:
            with capped_output():
                student = self.run.student(hidden=False)
                self.load(progress)
                with time_limit(seconds):
                    match = diagnose(outcomes(student, probes), known)
            progress.hint = match.hint if match else ""
        except (OutOfTime, SystemExit):
            progress.hint = "It does not return on one of the inputs in tests/probes.py."


def read_signatures(folder: Path) -> list[Signature]:
    path = folder / "tests" / "hints.json"
    if not path.exists() or not path.stat().st_size:
        return []
    data = json.loads(path.read_text("utf-8"))
    if data["format"] != 1:
        raise ValueError(f"this kit does not know format {data['format']!r} of hints.json")
    return [Signature(**entry) for entry in data["signatures"]]


def labelled(label: str, text: str) -> str:
    return f"{label + ':':10}" + textwrap.indent(text, " " * 10).lstrip(" ")
