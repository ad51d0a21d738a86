"""Running a handout's visible tests, and then its public cases for an example and a hint."""

from collections.abc import Generator
from contextlib import suppress
from pathlib import Path
from typing import Any

import pytest

from seqcheck.core.errors import Broken
from seqcheck.core.text import shorten
from seqcheck.explain.cases import Case, read_cases
from seqcheck.explain.diagnosis import Hints, read_hints
from seqcheck.explain.examples import first_example
from seqcheck.runner.guards import OutOfTime, capped_output, deep_recursion, time_limit
from seqcheck.runner.recorder import Recorder, labelled
from seqcheck.runner.report import Progress, VisibleTest
from seqcheck.source.loader import Missing, Unloadable

_PRINTED_LINES = 10
_AGAIN = "If you changed or deleted one of the handout's files, take it from the handout again."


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
        files = [f"tests/{name}" for name in sorted(names)]  # Relative, since pytest reads `[` in a path as syntax.
        with pytest.MonkeyPatch.context() as patch, capped_output() as printed:
            patch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
            patch.delenv("PYTEST_ADDOPTS", raising=False)
            patch.delenv("PYTEST_PLUGINS", raising=False)
            patch.chdir(folder)  # Which also undoes any change of folder.
            code = pytest.main([*arguments, *files], [self])
        if code == pytest.ExitCode.INTERRUPTED and not self.report.broken:
            raise KeyboardInterrupt
        if code not in (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED) and not self.report.broken:
            raise Broken(f"pytest could not run the tests. {_AGAIN}\n{printed.text()}")

    def begin(self, seconds: float, exercise: str, check: VisibleTest | None = None) -> None:
        """Called before a test, or before an exercise's public cases."""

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
        try:  # Before the student's files are loaded, since one may be named like a helper of the cases.
            cases, hints = read_cases(self.run.folder, self.run.manifest), read_hints(self.run.folder)
        except Exception as error:
            cases, hints = {}, {}
            self.notice(f"There are no hints, since they do not load: {error}. {_AGAIN}")
        for item in session.items:
            if (check := self.checks.get(item.nodeid)) and check.status == "not run":
                self.run_test(item, check)
        for name, progress in self.report.exercises.items():
            ran = progress.status in ("passed", "failed") and not progress.waits_for
            if name in hints and ran and not progress.probed and not self.report.wrong_prerequisites(name):
                self.try_cases(progress, cases.get(name, []), hints[name])
        return True

    def run_test(self, item: pytest.Item, check: VisibleTest) -> None:
        exercise = self.run.manifest.exercise(self.run.tests[item.nodeid].exercise)
        progress = self.report.exercises[exercise.name]
        if any(other.status == "timeout" for other in progress.checks):
            check.status, check.text = "timeout", "It was not run, because an earlier test ran out of time."
            return
        self.begin(exercise.seconds, exercise.name, check)
        with capped_output(), suppress(Exception):  # What loading prints is no part of a test.
            self.run.student()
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

    def try_cases(self, progress: Progress, cases: list[Case], hints: Hints) -> None:
        manifest = self.run.manifest
        progress.probed = True
        self.begin(manifest.limits.cases, progress.name)
        try:
            with capped_output():
                student, loader = self.run.student(), self.run.loader
                assert loader is not None
                self.load(progress)
                with deep_recursion(), time_limit(manifest.limits.cases):
                    found = [case.outcome(student, loader.explain) for case in cases]
        except (OutOfTime, SystemExit):
            progress.hint = "It does not return on one of the small inputs in the tests folder."
            return
        if mistake := hints.diagnose(found):
            progress.hint = mistake.hint
        if example := first_example(cases, found, hints.answers, manifest.homes):
            rows = {"run": example.call, "expected": example.expected, "got": example.actual, "note": example.note}
            progress.example = self.relative("\n".join(labelled(label, text) for label, text in rows.items() if text))
