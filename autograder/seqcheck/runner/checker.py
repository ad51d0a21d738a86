"""Running a handout's visible tests, and then `explain` for an example, a hint and the lines to look at."""

import linecache
import os
import sys
from collections.abc import Generator
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import Any

import pytest

from seqcheck.core.errors import Broken
from seqcheck.core.suite import Test, exercise_of, seed_globals
from seqcheck.core.text import shorten
from seqcheck.explain.cases import Case, Outcome, read_cases
from seqcheck.explain.checkpoints import Declarations, read_declarations
from seqcheck.explain.drawing import Drawn, draw
from seqcheck.explain.examples import example_of
from seqcheck.explain.explanation import Explanation, explain
from seqcheck.explain.key import AnswerKey, read_keys
from seqcheck.runner.guards import OutOfTime, capped_output, deep_recursion, scratch_copy, time_limit
from seqcheck.runner.recorder import Recorder, labelled
from seqcheck.runner.report import Progress, Spot, VisibleTest
from seqcheck.source.blocks import code_digest
from seqcheck.source.folder import GIVEN, handout_file
from seqcheck.source.loader import Loader, Missing, Unloadable
from seqcheck.source.newer_python import OLDEST

_PRINTED_LINES = 10
_MOST_SEARCHES = 5
_IN_A_COURSE = (
    "This is the course's own copy of the assignment. It has no recorded hints, and its stubs get written anew. "
    "To do the exercises, run: seqlab learn ~/my-seqlab"
)
_MAKES_OBJECTS = "It makes objects of yours as it loads, so write their constructors first."
_AGAIN = "If you changed or deleted one of the handout's files, take it from the handout again."


class Checker(Recorder):
    """Runs the handout's own tests and nothing else, and then looks for hints and for faulty lines."""

    cases: dict[str, list[Case]]
    keys: dict[str, AnswerKey]
    declared: Declarations

    def check(self, folder: Path, work: Path) -> None:
        """Fill in the report. No setting, plugin or test of the student's own takes part."""
        listing, tests = handout_file(folder, "tests/visible.txt"), folder / "tests"
        if (folder.parent.parent / "solutions" / folder.name).is_dir() and not handout_file(folder, GIVEN).exists():
            self.notice(_IN_A_COURSE)
        names = listing.read_bytes().decode().split() if listing.exists() else [p.name for p in tests.glob("test_*.py")]
        plain = [name for name in self.report.manifest.test_files if (folder / name).exists()]
        if absent := [name for name in names if not (tests / name).exists()] if names or plain else ["test_*.py"]:
            raise Broken(f"There is no tests/{absent[0]}. {_AGAIN}")
        arguments = [f"--rootdir={folder}", f"--assignment={folder}", f"--work={work}"]
        arguments += [f"--config-file={os.devnull}", f"--confcutdir={folder}"]
        arguments += ["--noconftest", "--import-mode=importlib", "--capture=no", "--tb=no", "-qq", "-Wignore"]
        unused = ("cacheprovider", "debugging", "faulthandler", "logging", "unraisableexception", "threadexception")
        arguments += ["-pseqcheck.plugin", *(f"-pno:{name}" for name in unused)]
        arguments += ["-pdebugging"] if plain else []  # pytest's support for unittest needs it.
        files = [f"tests/{name}" for name in sorted(names)]  # Relative, since pytest reads `[` in a path as syntax.
        files += map(str, [] if plain else self.report.hidden[:1])
        with pytest.MonkeyPatch.context() as patch, capped_output() as printed:
            patch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
            patch.delenv("PYTEST_ADDOPTS", raising=False)
            patch.delenv("PYTEST_PLUGINS", raising=False)
            patch.chdir(folder)  # Which also undoes any change of folder.
            code = pytest.main([*arguments, *dict.fromkeys(plain + files)], [self])
        if code == pytest.ExitCode.INTERRUPTED and not self.report.broken:
            raise KeyboardInterrupt
        if code not in (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED) and not self.report.broken:
            raise Broken(f"pytest could not run the tests. {_AGAIN}\n{printed.text()}")

    def begin(self, seconds: float, exercise: str, check: VisibleTest | None = None) -> None:
        """Called before a test, or before an exercise's public cases or its search."""

    def results_are_in(self) -> None:
        """Called when only the search for faulty lines is left."""

    @pytest.hookimpl(wrapper=True)
    def pytest_collection(self) -> Generator[None, Any, Any]:
        sys.path[:0] = map(str, self.report.hidden)  # Ahead of the handout's helpers, which tailoring may have cut.
        return (yield)

    @pytest.hookimpl(wrapper=True, specname="pytest_collection_modifyitems")
    def pytest_drop_tests_not_set(self, items: list[pytest.Item]) -> Generator[None, Any, Any]:
        """A release cuts the visible tests to the exercises that are set, and the hidden ones are whole."""
        if self.report.hidden:
            items[:] = [item for item in items if exercise_of(item) in self.report.manifest.homes]
        return (yield)

    @pytest.hookimpl(wrapper=True)
    def pytest_make_collect_report(self, collector: pytest.Collector) -> Generator[None, Any, Any]:
        outcome = yield
        if not outcome.passed:
            errors = [line[1:].strip() for line in outcome.longreprtext.splitlines() if line.startswith("E ")]
            reason = "\n".join(errors[-4:]) or outcome.longreprtext
            advice = _MAKES_OBJECTS if "NotImplementedError" in reason else _AGAIN
            self.report.broken = self.relative(f"{collector.path} does not load.\n{shorten(reason)}\n{advice}")
        return outcome

    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        for name, progress in self.report.exercises.items():
            if not progress.checks and self.run.manifest.exercise(name).visible_share and not self.report.broken:
                self.report.broken = f"There is no visible test for {name}. {_AGAIN}"
        if self.report.broken:
            return True
        try:  # Before the student's files are loaded, since one may be named like a helper of the cases.
            folder = self.run.folder
            self.cases, self.keys = read_cases(folder, self.run.manifest), read_keys(folder)
            self.declared = read_declarations(folder)
        except Exception as error:
            self.cases, self.keys, self.declared = {}, {}, Declarations()
            self.notice(f"There are no hints, since they do not load: {error}. {_AGAIN}")
        report = self.report
        for name, progress in report.exercises.items():
            progress.can_be_drawn = name in self.declared.pictures
        if report.only and report.to_draw:
            self.draw(report.exercises[report.only])
            return True
        if report.only:  # Its prerequisites matter only if it calls them.
            self.run_tests(session, [report.only])
            used = self.uses(report.exercises[report.only])
            report.exercises = {name: progress for name, progress in report.exercises.items() if name in used}
        self.run_tests(session, list(report.exercises))
        for source in self.run.loader.program.sources.values() if self.run.loader else ():
            for use in source.too_new_for(OLDEST):
                warning = f"{use}, which grading may not have. Do without it before you hand in."
                report.notices.insert(0, self.relative(warning))
        for name, progress in report.exercises.items():
            if self.is_begun(progress) and not progress.explained:
                progress.uses, progress.explained = self.uses(progress), True
                if not (progress.waits_for or report.wrong_prerequisites(name)):
                    self.explain(progress, search=False)
        for progress in [progress for progress in report.in_focus if progress.wrong][:_MOST_SEARCHES]:
            progress.searched = bool(progress.example or progress.spots)
        self.results_are_in()
        for progress in report.exercises.values():
            if progress.searched:
                self.explain(progress, search=True)
        return True

    def run_tests(self, session: pytest.Session, names: list[str]) -> None:
        for item in session.items:
            check = self.checks.get(item.nodeid)
            if not check or check.status != "not run" or (name := self.run.tests[item.nodeid].exercise) not in names:
                continue
            if check.hidden and self.report.exercises[name].failure:  # One failure is all that is shown.
                continue
            self.run_test(item, check)
            if check.hidden and check.status == "failed":  # Once more, to quote the call that fails.
                self.run.remember_all, self.run.spent[name], failure = True, 0, check.text
                self.run_test(item, check)
                self.run.remember_all = False
                if check.status != "failed":
                    check.status, check.text = "failed", failure

    def run_test(self, item: pytest.Item, check: VisibleTest) -> None:
        exercise = self.run.manifest.exercise(self.run.tests[item.nodeid].exercise)
        progress = self.report.exercises[exercise.name]
        if any(other.status == "timeout" for other in progress.checks):
            check.status, check.text = "timeout", "It was not run, because an earlier test ran out of time."
            return
        self.begin(exercise.seconds, exercise.name, check)
        with capped_output(), suppress(Exception):  # What loading prints is no part of a test.
            self.load(progress, self.run.tests[item.nodeid])
        with capped_output() as printed:
            item.ihook.pytest_runtest_protocol(item=item, nextitem=None)
        if check.status != "passed" and (lines := printed.text().splitlines()):
            more = ["..."] if lines[_PRINTED_LINES:] else []
            check.text += "\n" + labelled("printed", shorten("\n".join(lines[:_PRINTED_LINES] + more)))
            check.printed = True

    def notice(self, text: str) -> None:
        if text not in self.report.notices:
            self.report.notices.append(text)

    def load(self, progress: Progress, test: Test | None = None) -> None:
        """Load an exercise, and note where it is and which statements were left out."""
        loader = self.run.loader_for(test)
        seed_globals()
        with suppress(Missing, Unloadable):
            loader.get(progress.name)
        for problem in loader.problems:
            self.notice(self.relative(f"Left out: {problem}"))
        if source := loader.sources.get(self.run.manifest.exercise(progress.name).module):
            lines = [s.line for s in loader.program.statements(source) if progress.name in s.names]
            progress.place = source.filename, lines[-1] if lines and source.filename.endswith(".py") else 1

    def loader(self) -> Loader:
        return self.run.loader or self.run.loader_for(None)

    def uses(self, progress: Progress) -> set[str]:
        """The names that an exercise's code may call, and those that its tests and cases do."""
        taken = [case.takes for case in self.cases.get(progress.name, [])]
        return self.loader().program.reach({progress.name, *progress.uses}.union(*taken))

    def is_begun(self, progress: Progress) -> bool:
        """Code that stops at `raise NotImplementedError` is no stub once the student has written a part of it."""
        name, program = progress.name, self.loader().program
        if progress.status == "missing" and name in self.keys and self.keys[name].stub:
            statements = [statement for source in program.sources.values() for statement in program.statements(source)]
            has_code = any(statement.kind == "definition" and name in statement.names for statement in statements)
            if has_code and code_digest([s.text for s in program.sources.values()], [name]) != self.keys[name].stub:
                for check in progress.checks:
                    check.status = "failed" if check.status == "missing" else check.status
        return progress.status != "missing"

    def explain(self, progress: Progress, search: bool) -> None:
        """Whatever the code or a mutation of it does, the results stand, and the student's files are not touched."""
        name, limits = progress.name, self.run.manifest.limits
        cases, key, seconds = self.cases.get(name, []), self.keys.get(name), limits.search if search else limits.cases
        if key and not cases and progress.status != "passed":  # The calls of its visible tests will do.
            passed = [check.title for check in progress.checks if check.status == "passed"]
            cases = self.cases[name] = key.cases(name, self.run.manifest, passed)
        if not (cases and key):
            return
        self.begin(seconds, name)
        with capped_output():
            self.load(progress)
            try:
                with scratch_copy(self.run.folder) if search else nullcontext(), deep_recursion(), time_limit(seconds):
                    found = explain(self.loader(), name, cases, key, self.declared, search)
            except OutOfTime:
                progress.hint = progress.hint or "It does not return on one of the small inputs in the tests folder."
            except (Exception, SystemExit):
                pass
            else:
                self.show(progress, found)

    def draw(self, progress: Progress) -> None:
        name, seconds = progress.name, self.run.manifest.limits.cases
        if not progress.can_be_drawn:
            others = ", ".join(other for other in self.run.manifest.homes if other in self.declared.pictures)
            self.report.broken = f"{name} has no picture." + f" These have one: {others}." * bool(others)
        elif not progress.explained:  # Or else it has ended the process that tried before.
            progress.explained = True
            self.begin(seconds, name)
            try:
                with capped_output():
                    self.load(progress)
                    with deep_recursion(), time_limit(seconds):
                        failure = self.first_failure(name)
                        progress.drawn = list(draw(self.loader(), name, self.declared, failure))
                if failure and all(run.is_right for run in progress.drawn):
                    progress.hint = "Your code is right on the input drawn. A check shows another on which it is not."
            except OutOfTime:
                progress.drawn = [Drawn(False, problem="Your code does not return on a small input.")]
            except (Missing, Unloadable) as error:
                progress.drawn = [Drawn(False, problem=self.relative(str(error)))]

    def first_failure(self, name: str) -> tuple[Case, Outcome] | None:
        """The public case that a check would show, with its right outcome."""
        self.loader().get(name)
        cases, key = self.cases.get(name), self.keys.get(name)
        if not (cases and key):
            return None
        number = explain(self.loader(), name, cases, key, self.declared, search=False).example
        return None if number is None else (cases[number], key.outcomes[number])

    def show(self, progress: Progress, found: Explanation) -> None:
        if found.example is not None:
            case, right = self.cases[progress.name][found.example], self.keys[progress.name].outcomes[found.example]
            example = example_of(case, found.outcomes[found.example], right, self.run.manifest.homes)
            rows = {"run": example.call, "expected": example.expected, "got": example.actual, "note": example.note}
            progress.example = self.relative("\n".join(labelled(label, text) for label, text in rows.items() if text))
        progress.hint, progress.first_wrong = found.hint, found.first_wrong
        progress.evidence = found.evidence if found.places else None
        progress.spots = [
            Spot(*place, self.relative(self.loader().name_of(place)), shorten(linecache.getline(*place).strip(), 200))
            for place in sorted(found.places)
        ]
