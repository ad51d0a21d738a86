"""The learner at the terminal: check, say what comes next, and wait for a save or a request."""

import os
import queue
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from rich.console import Console

from seqcheck.core.errors import Broken
from seqcheck.explain.nudges import nudge
from seqcheck.runner.report import FAILED, PASSED, Report
from seqcheck.runner.supervisor import Supervisor
from seqcheck.source.folder import Stamps, last_saved, wait_until
from seqcheck.views.text import (
    StyledLine,
    failure_lines,
    notice_lines,
    points_lines,
    print_lines,
    progress_bar,
    report_lines,
    search_lines,
    write_pictures,
)
from seqlab.core.errors import UserError
from seqlab.course.folder import ANSWERS, Assignment
from seqlab.course.tailoring import suggestion
from seqlab.learn import answers
from seqlab.learn.keys import record_keys
from seqlab.learn.workspace import Workspace
from seqlab.release.readme import chapter_for, heading_of, tailored_readme

_KEYS = "h hint, s show, m more, l list, a answer, r rubric, q quit"
_PROMPT = f"Save to check again, or type a letter and Enter:\n{_KEYS}", "dim"


class Session:
    """Use it in a `with` block, which ends the process that does the checking."""

    def __init__(self, workspace: Workspace, watching: bool) -> None:
        self.workspace, self.watching = workspace, watching
        names, current = workspace.course.names, workspace.record.current
        self.assignment = workspace.course.assignment(current if current in names else names[0])
        self.report = Report(self.assignment.manifest)
        self.latest: tuple[Assignment, str] | None = None  # The exercise that passed most recently.
        self._news: list[StyledLine] = []  # To stand at the top of the next screen.
        self._stamps: Stamps = {}  # Of the work that was checked last.
        self._supervisor: Supervisor | None = None

    def __enter__(self) -> "Session":
        return self

    def __exit__(self, *_: object) -> None:
        if self._supervisor:
            self._supervisor.stop()

    @property
    def folder(self) -> Path:
        return self.workspace.folder / self.assignment.name

    def go_to(self, assignment: Assignment) -> None:
        """Make it the current assignment, to be checked again even if it is finished."""
        if unfinished := self.workspace.unfinished_before(assignment):
            names = ", ".join(other.name for other in unfinished)
            raise UserError(f"{assignment.name} uses your code from {names}. Finish that first.")
        self.workspace.record.current = assignment.name
        self.workspace.standing(assignment.name).finished = ""

    def advance(self) -> int:
        """Check assignment after assignment, up to one that has something left to do. Returns the exit code."""
        self._stamps = last_saved(self.folder)
        while assignment := self.workspace.next_assignment():
            self.workspace.record.current = assignment.name
            self._open(assignment)
            self._stamps = last_saved(self.folder)
            work = self.workspace.digest_of_work(assignment)  # Now, since a file may be saved during the check.
            self.report = self._check(None, self._show_results, self._is_stale)
            if self.report.exit_code != PASSED:
                print_lines([] if self._is_stale() else search_lines(self.report))
                return self.report.exit_code
            self.workspace.standing(assignment.name).finished = work
            self.workspace.save()
        self._screen([("You have finished the course: every exercise passes all of its tests.", "bold green")])
        return PASSED

    def watch(self) -> None:
        """Check after each save, and after an empty line, until the learner types q."""
        typed = _typed_lines()
        self.advance()
        while True:
            print_lines([_PROMPT])
            if self._supervisor:
                self._supervisor.prepare()
            wait_until(lambda: self._is_stale() or not typed.empty())
            letter, _, name = ("" if typed.empty() else typed.get()).strip().partition(" ")
            if letter.lower() in ("q", "quit"):
                return
            try:
                if letter:
                    self._answer(letter[0].lower(), name.strip())
                else:
                    self.advance()
            except (UserError, Broken) as error:
                print_lines([(str(error), "yellow")])

    def _is_stale(self) -> bool:
        return self.watching and last_saved(self.folder) != self._stamps

    def hint(self, name: str) -> None:
        assignment = self._having(name, lambda other: list(other.manifest.homes), "exercise")
        if not self.workspace.standing(assignment.name).written:
            self._open(assignment)
        print_lines([(nudge(self.workspace.folder / assignment.name, name), "cyan")])

    def solution(self, name: str) -> int:
        """Show the model answer if the learner's own passes now. Returns the exit code."""
        current = self.assignment
        self._open(self._having(name, lambda other: list(other.manifest.homes), "exercise"))
        assignment, report, folder = self.assignment, self._check(name), self.folder
        self.assignment = current
        if report.broken:
            raise UserError(report.broken)
        if report.exit_code != PASSED and not _is_answered_quiz(report, name):
            print_lines(
                [(f"Your {name} in {assignment.name} does not pass yet, so its answer stays hidden.", "yellow")]
            )
            return FAILED
        Console().print(answers.solutions(assignment, name, folder))
        return PASSED

    def rubric(self, name: str) -> None:
        assignment = self._having(name, lambda other: [q.name for q in other.manifest.written], "written question")
        Console().print(answers.rubric(assignment, name))

    def _answer(self, letter: str, name: str) -> None:
        """Do what a typed letter asks for. A name after it chooses another exercise than the obvious one."""
        first = self.report.first
        exercise = name or (first.name if first else "")
        if letter == "h" and exercise:
            self.hint(exercise)
        elif letter == "s" and exercise:
            print_lines(write_pictures(self._check(exercise, to_draw=True), self.folder))
        elif letter == "m":
            report = self._check(exercise or None, everything=True)
            print_lines(report_lines(report) + search_lines(report))
        elif letter == "l":
            shown = self.report.shown  # There are none if nothing was left to check, or the check was broken.
            print_lines([*self._course_lines(), *(points_lines(self.report, shown) if shown else [])])
        elif letter == "a" and name:
            self.solution(name)
        elif letter == "a" and self.latest:
            assignment, name = self.latest
            Console().print(answers.solutions(assignment, name, self.workspace.folder / assignment.name))
        elif letter == "r" and name:
            self.rubric(name)
        elif letter == "r":
            questions = [question.name for other in self._reached() for question in other.manifest.written]
            raise UserError(f"Answer a question in {ANSWERS}, and then type r and its name: {', '.join(questions)}.")
        else:
            raise UserError("Type one of the letters. After h, s or a you can name an exercise.")

    def _reached(self) -> list[Assignment]:
        """The assignments that have been laid out, the current one first and then the latest."""
        course = self.workspace.course
        names = [name for name in reversed(course.names) if self.workspace.standing(name).written]
        return [course.assignment(name) for name in dict.fromkeys([self.assignment.name, *names])]

    def _having(self, name: str, parts: Callable[[Assignment], list[str]], kind: str) -> Assignment:
        for assignment in self._reached():
            if name in parts(assignment):
                return assignment
        known = [part for assignment in self._reached() for part in parts(assignment)]
        raise UserError(f"No assignment that you have begun has the {kind} '{name}'. {suggestion(name, known)}")

    def _open(self, assignment: Assignment) -> None:
        self.assignment = assignment
        if not self.workspace.is_laid_out(assignment):
            print_lines([(f"Laying out {self.folder}, which can take a minute ...", "dim")])
            self.workspace.lay_out(assignment, record_keys(assignment))
        if copied := self.workspace.carry_over(assignment):
            self._news.append((f"Copied from your earlier assignments: {', '.join(copied)}.", ""))

    def _supervising(self) -> Supervisor:
        if self._supervisor is None or self._supervisor.manifest != self.assignment.manifest:
            self.__exit__()
            self._supervisor = Supervisor(self.assignment.manifest)
        return self._supervisor

    def _check(
        self,
        only: str | None,
        show: Callable[[Report], None] = lambda report: None,
        is_stale: Callable[[], bool] = lambda: False,
        **options: Any,
    ) -> Report:
        """Run the current assignment's tests, the hidden ones too. `options` are a `Report`'s."""
        manifest, public, secret = self.assignment.manifest, self.assignment.public, self.assignment.secret
        if only:
            manifest.require(only)
        hidden = [secret / "hidden", secret.parent / "common", public / "tests", public, public.parent / "common"]
        report, folder = Report(manifest, only, hidden=hidden, **options), self.folder.resolve()
        try:
            return self._supervising().check(folder, folder, report, show, is_stale)
        except Broken as error:
            show(report := Report(manifest, broken=str(error)))
            return report

    def _show_results(self, report: Report) -> None:
        if report.broken:
            self._screen(report_lines(report))
            return
        self._note_progress(report)
        if first := report.first:
            lines = [self._progress_line(report), *notice_lines(report), ("", ""), *self._task_lines(report)]
            if _is_answered_quiz(report, first.name):
                lines += [(f"Not right yet: {first.failure.title}", "red")] if first.failure else []
                lines += [(text, "") for text in answers.explanation(self.assignment, first.name)]
            elif first.status != "missing":
                lines += failure_lines(report, [lines[-1], _PROMPT])
            self._screen(lines)

    def _note_progress(self, report: Report) -> None:
        assignment, standing = self.assignment, self.workspace.standing(self.assignment.name)
        passed = [progress.name for progress in report.shown if progress.status == "passed"]
        new, standing.passed = [name for name in passed if name not in standing.passed], passed
        self.workspace.save()
        if code := [name for name in new if not assignment.manifest.exercise(name).quiz]:
            self.latest = assignment, code[-1]
            how = "type a" if self.watching else f"run: {self._command()} {assignment.name} --solution {code[-1]}"
            self._news.append((f"Passed: {', '.join(code)}. To see the model answer beside yours, {how}", "green"))
        for quiz in (name for name in new if name not in code):
            self._news += [(f"Passed: {quiz}.", "green"), *((t, "") for t in answers.explanation(assignment, quiz))]
        if new and report.exit_code == PASSED:
            self._news.append((f"{assignment.name} is finished.", "bold green"))
            self._news += self._what_is_left()

    def _what_is_left(self) -> list[StyledLine]:
        lines = []
        if "experiment" in self.assignment.given:
            lines.append(f"To see your code at work, run 'python experiment.py' in {self.folder}.")
        if written := self.assignment.manifest.written:
            how = "type r" if self.watching else f"run: {self._command()} --rubric {written[0].name}"
            lines.append(f"Its written questions are in {self.folder / ANSWERS}. To mark your own answers, {how}")
        return [(line, "") for line in lines]

    def _command(self) -> str:
        folder = str(self.workspace.folder)
        return f'seqlab learn "{folder}"' if " " in folder else f"seqlab learn {folder}"

    def _progress_line(self, report: Report) -> StyledLine:
        names = self.workspace.course.names
        place = f"Assignment {names.index(self.assignment.name) + 1} of {len(names)}: {report.manifest.title}"
        return f"{place}  {progress_bar(report)}", "bold"

    def _task_lines(self, report: Report) -> list[StyledLine]:
        first = report.first
        assert first is not None
        place = self.folder / f"{report.manifest.exercise(first.name).module}.py"
        line = f":{first.place[1]}" if first.place else ""
        if first.status != "missing":
            return [(f"Fix {first.name}, in {place}{line}", "bold")]
        chapter = chapter_for(first.name, tailored_readme(self.assignment).text)
        reading = f'"{heading_of(chapter)}" in {self.folder / "README.md"}' if chapter else self.folder / "README.md"
        return [(f"Write {first.name}, in {place}{line}", "bold"), (f"Read its docstring, and {reading}", "")]

    def _course_lines(self) -> list[StyledLine]:
        lines = []
        for assignment in map(self.workspace.course.assignment, self.workspace.course.names):
            passed, count = self.workspace.standing(assignment.name).passed, len(assignment.manifest.exercises)
            lines.append((f"{assignment.name}: {len(passed)} of {count} pass", "green" * (len(passed) == count)))
        return [*lines, (f"To go to another one, quit and run: {self._command()} HW", ""), ("", "")]

    def _screen(self, lines: list[StyledLine]) -> None:
        news, self._news = self._news, []
        print_lines([*news, *[("", "")] * bool(news), *lines], clear=self.watching)


def _is_answered_quiz(report: Report, name: str) -> bool:
    """A quiz's visible tests check only that every question has an answer."""
    checks = report.exercises[name].checks
    answered = all(check.status == "passed" for check in checks if not check.hidden)
    return report.manifest.exercise(name).quiz and answered and report.exercises[name].status in ("passed", "failed")


def _typed_lines() -> queue.SimpleQueue[str]:
    """Filled by a thread that reads the descriptor itself, since a forked check would inherit the lock of sys.stdin."""
    typed = queue.SimpleQueue[str]()

    def read() -> None:
        with suppress(OSError):
            while text := os.read(0, 1000):
                for line in text.decode(errors="replace").splitlines():
                    typed.put(line)

    threading.Thread(target=read, daemon=True).start()
    return typed
