"""Running a handout's visible tests, and then its public cases for an example and a hint."""

import inspect
from collections.abc import Generator, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import Any

import pytest

from seqcheck.core.errors import Broken
from seqcheck.core.text import shorten
from seqcheck.explain.advice import advise
from seqcheck.explain.cases import Case, read_cases
from seqcheck.explain.checkpoints import Guide, files_of, read_guide
from seqcheck.explain.diagnosis import Hints, read_hints
from seqcheck.explain.examples import example_of
from seqcheck.explain.outcomes import Outcome, wrong_values
from seqcheck.explain.sightings import Sighting
from seqcheck.explain.tracing import Place, metered_outcomes
from seqcheck.runner.guards import OutOfTime, capped_output, deep_recursion, time_limit
from seqcheck.runner.local import LocalStudent
from seqcheck.runner.pointing import point, search
from seqcheck.runner.recorder import Recorder, labelled
from seqcheck.runner.report import Progress, VisibleTest
from seqcheck.source.loader import Loader, Missing, Unloadable
from seqcheck.source.pace import Pace
from seqcheck.source.reach import Reach

_PRINTED_LINES = 10
_MOST_SEARCHES = 5
_AGAIN = "If you changed or deleted one of the handout's files, take it from the handout again."


class Checker(Recorder):
    """Runs the handout's own tests and nothing else, and then looks for hints and for faulty lines."""

    cases: dict[str, list[Case]]
    hints: dict[str, Hints]
    guide: Guide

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
        """Called before a test, or before an exercise's public cases or its search."""

    def results_are_in(self) -> None:
        """Called when only the search for faulty lines is left."""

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
            folder = self.run.folder
            self.cases, self.hints, self.guide = (
                read_cases(folder, self.run.manifest),
                read_hints(folder),
                read_guide(folder),
            )
        except Exception as error:
            self.cases, self.hints, self.guide = {}, {}, Guide()
            self.notice(f"There are no hints, since they do not load: {error}. {_AGAIN}")
        for item in session.items:
            if (check := self.checks.get(item.nodeid)) and check.status == "not run":
                self.run_test(item, check)
        for name, progress in self.report.exercises.items():
            if progress.status != "missing" and not progress.probed:
                self.note_uses(progress)
                if name in self.hints and not (progress.waits_for or self.report.wrong_prerequisites(name)):
                    self.try_cases(progress)
        for progress in self.report.exercises.values():
            progress.unsearched &= progress in self.report.in_focus
        self.results_are_in()
        for progress in self.report.exercises.values():
            if progress.unsearched:
                self.search(progress)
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

    def work(self) -> Loader:
        """The student's text, as it was loaded."""
        if self.run.loader is None:
            self.run.student()
        assert self.run.loader is not None
        return self.run.loader

    def name_of(self, place: Place) -> str:
        sources = {source.filename: source for source in self.work().program.modules.values()}
        return self.relative(sources[place[0]].place(place[1]))

    def note_uses(self, progress: Progress) -> None:
        parameters = [inspect.signature(c.scenario).parameters for c in self.cases.get(progress.name, []) if c.scenario]
        progress.uses = self.reach.of({progress.name, *progress.uses}.union(*parameters))

    @cached_property
    def reach(self) -> Reach:
        return Pace(self.work()).reach

    def try_cases(self, progress: Progress) -> None:
        name, cases, hints = progress.name, self.cases.get(progress.name, []), self.hints[progress.name]
        can_show = any(not case.probe for case in cases)
        if progress.status not in ("passed", "failed", *(["timeout"] if can_show else [])):
            return
        progress.probed = True
        found = self.outcomes(progress, metered=progress.status == "timeout")
        if found is None and can_show and progress.status != "timeout":
            found = self.outcomes(progress, metered=True)
        if found is None:
            progress.hint = "It does not return on one of the small inputs in the tests folder."
            return
        sighting = Sighting()
        if wrong_values(found, hints.answers) and name in self.guide.checkpoints:
            with suppress(Exception), self.guarded(progress, self.run.manifest.limits.cases) as student:
                sighting = self.guide.look(name, student, self.work())
        if not (advice := advise(cases, found, hints, self.guide.hints.get(name, []), sighting)):
            return
        progress.hint, number = advice.hint, advice.number
        if not sighting.result_is_right:
            progress.first_wrong = sighting.text
            point(progress, "checkpoint", sighting.places, self.name_of)
        if example := example_of(cases[number], found[number], hints.answers[number], self.run.manifest.homes):
            rows = {"run": example.call, "expected": example.expected, "got": example.actual, "note": example.note}
            progress.example = self.relative("\n".join(labelled(label, text) for label, text in rows.items() if text))
            progress.unsearched = sum(other.unsearched for other in self.report.exercises.values()) < _MOST_SEARCHES

    def outcomes(self, progress: Progress, metered: bool) -> list[Outcome] | None:
        """None if the code has to be stopped."""
        with self.guarded(progress, self.run.manifest.limits.cases) as student:
            assert self.run.loader is not None
            cases, explain = self.cases.get(progress.name, []), self.run.loader.explain
            if metered:
                return metered_outcomes(cases, student, files_of(self.work()), explain)
            return [case.outcome(student, explain) for case in cases]
        return None

    def search(self, progress: Progress) -> None:
        """Whatever goes wrong in an edited function, the results stand."""
        progress.unsearched, name = False, progress.name
        with suppress(Exception), self.guarded(progress, self.run.manifest.limits.search) as student:
            search(progress, self.cases[name], self.hints[name].answers, student, self.work(), self.name_of)

    @contextmanager
    def guarded(self, progress: Progress, seconds: float) -> Iterator[Any]:
        """Gives the student's definitions. The body is left if it runs out of time or exits."""
        self.begin(seconds, progress.name)
        with capped_output():
            self.run.student()
            self.load(progress)
            assert self.run.loader is not None
            with suppress(OutOfTime, SystemExit), deep_recursion(), time_limit(seconds):
                yield LocalStudent(self.run.loader, remember=False)
