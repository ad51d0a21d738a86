"""Grading one submission: each exercise, a second chance where a prerequisite failed, and the search for a cause."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from typing import Any, Literal

from pydantic import BaseModel

from seqcheck.core.manifest import Exercise
from seqcheck.core.suite import Test
from seqcheck.core.text import shorten
from seqcheck.explain.probes import outcomes, read_probes
from seqcheck.source.folder import read_sources
from seqcheck.source.program import Program, Source
from seqlab.core.exercise_result import Check, ExerciseResult
from seqlab.course.folder import Assignment
from seqlab.course.stubs import standalone
from seqlab.grading.judge.attempt import Attempt, RunTest
from seqlab.grading.judge.loading import LOAD_SECONDS, Loaded, Workers, install
from seqlab.grading.judge.remote import Connection, Student, Zygote
from seqlab.grading.judge.watchdog import Stopped

SEARCH_SECONDS = 4.0
MAX_NOTICES = 20
MAX_OUTCOMES = 100_000  # Characters. Anything longer matches no mistake.
When = Literal["never", "failed", "always"]


class Job(BaseModel):
    """What the grader asks of a judge: to grade `modules`, to record probes on `variants`, or to try the canary."""

    seed: str = ""
    modules: dict[str, Source] = {}
    exercises: list[str] = []
    probe: When = "failed"
    search: When = "failed"  # For a counterexample, where it probes.
    second_chance: bool = True
    variants: list[dict[str, Source]] = []  # Each holds the modules in which it differs from the reference.
    canary: list[str] = []


class Report(BaseModel):
    """One message from a judge."""

    exercise: ExerciseResult | None = None
    outcomes: list[Any] | None = None  # None too where the probes did not finish, or gave too much.
    probed: bool = False
    seconds: float = 0.0
    notices: list[str] = []
    fault: str | None = None
    done: bool = False


class Judge:
    """Made once, before any fork."""

    def __init__(self, assignment: Assignment, zygote: Zygote, tests: list[Test], run_test: RunTest) -> None:
        self.assignment, self.manifest, self.zygote, self.run_test = assignment, assignment.manifest, zygote, run_test
        self.homes = {exercise.name: exercise.module for exercise in self.manifest.exercises}
        self.tests = {name: [t for t in tests if t.exercise == name and not t.search] for name in self.homes}
        self.searches = {name: [t for t in tests if t.exercise == name and t.search] for name in self.homes}
        self.reference = {name: Source(f"{name}.py", text) for name, text in assignment.reference.items()}
        self.probes = read_probes(assignment.public)
        stand_ins = read_sources(assignment.public / "tests" / "stand_ins")
        self.stand_ins = {name: Source(f"stand_ins/{name}.py", s.text) for name, s in stand_ins.items()}
        self.workers = Workers(zygote)

    def work(self, job: Job) -> Iterator[Report]:
        if job.canary:
            with closing(Connection(self.zygote)) as worker:
                yield Report(notices=worker.request("reachable", job.canary))
        elif job.variants:
            yield from self._record(job)
        else:
            self.workers = Workers(self.zygote)
            with closing(self.workers):
                yield from self._grade(job)

    def _record(self, job: Job) -> Iterator[Report]:
        """The course's own wrong solutions can share a worker."""
        with closing(Connection(self.zygote)) as worker:
            for modules in job.variants:
                worker.watchdog.restart(LOAD_SECONDS)
                install(worker, Program(self.reference | modules, self.stand_ins), {})
                worker.begin_test()
                yield Report(outcomes=outcomes(Student(worker), self.probes.get(job.exercises[0], [])))

    def _grade(self, job: Job) -> Iterator[Report]:
        program = Program(job.modules)
        notices = self._load(program, job.exercises, hidden=True).survey.notices
        yield Report(notices=[f"Skipped {shorten(notice, 400)}" for notice in notices[:MAX_NOTICES]])
        results: dict[str, ExerciseResult] = {}
        for exercise in map(self.manifest.exercise, job.exercises):
            result, seconds = self._best_attempt(exercise, program, job, results)
            report = Report(seconds=seconds)
            # What a failed prerequisite does to this exercise is no mistake of its own.
            own = not exercise.quiz and not set(result.replaced) & set(self.homes)
            if own and _applies(job.probe, result):
                report.probed = True
                report.outcomes = self._investigate(exercise, program, job, result)
            report.exercise = results[exercise.name] = result
            yield report

    def _load(self, program: Program, names: list[str], hidden: bool) -> Loaded:
        return self.workers.load(
            replace(program, given=self.stand_ins) if self.stand_ins and not hidden else program, names
        )

    def _attempt(
        self, exercise: Exercise, program: Program, names: list[str], hasty: bool = False
    ) -> tuple[ExerciseResult, float]:
        """A `hasty` attempt ends at its first failure, so its score counts only if it has none."""
        tests, loaded = self.tests[exercise.name], self._load(program, names, hidden=True)
        if unusable := loaded.survey.unusable.get(exercise.name):
            checks = [
                Check(title=t.title, hidden=t.hidden, points=t.points, passed=False, reason="was not run")
                for t in tests
            ]
            status, summary = unusable[0], shorten(unusable[1])
            result = ExerciseResult(
                name=exercise.name, score=0, max_score=exercise.points, status=status, summary=summary, checks=checks
            )
            return result, 0.0
        for fresh in (False, True):  # A fork costs more than most exercises, but every failure is confirmed in one.
            checks = []
            with closing(
                Attempt(exercise, self.workers, self.run_test, self.homes, exercise.seconds, fresh)
            ) as attempt:
                for test in tests:
                    checks.append(attempt.check(test, self._load(program, names, test.hidden)))
                    if (hasty or attempt.borrowed) and not _all_passed(checks):
                        break
            if hasty or not attempt.borrowed or _all_passed(checks):
                break
        return attempt.result(checks), attempt.spent

    def _best_attempt(
        self, exercise: Exercise, program: Program, job: Job, results: dict[str, ExerciseResult]
    ) -> tuple[ExerciseResult, float]:
        needs = [results[name] for name in self.manifest.prerequisites(exercise.name) if name in results]
        failed = [need.name for need in needs if need.status not in ("passed", "missing")]
        if not (job.second_chance and (failed or self.manifest.earlier)):
            return self._attempt(exercise, program, job.exercises)
        second, output = None, ""
        if failed and exercise.name not in self._load(program, job.exercises, hidden=True).survey.unusable:
            # Where the score is plain without that, a prerequisite's bug is not confirmed, nor its loop waited out.
            if not any(need.status == "timeout" for need in needs):
                first, seconds = self._attempt(exercise, program, job.exercises, hasty=True)
                if _all_passed(first.checks):
                    return first, seconds
                output = first.output
            second = self._second_chance(exercise, program, failed)
            if second.status == "passed":
                return second.model_copy(update={"output": output}), 0.0
        first, seconds = self._attempt(exercise, program, job.exercises)
        if first.status in ("passed", "missing"):
            return first, seconds
        second = second or self._second_chance(exercise, program, failed)
        return (second.model_copy(update={"output": first.output}) if second.score > first.score else first), seconds

    def _second_chance(self, exercise: Exercise, program: Program, failed: list[str]) -> ExerciseResult:
        """Grade with the reference in place of failed prerequisites. Only verdicts leave that run."""
        reference, earlier = self.assignment.reference, list(self.manifest.earlier)
        given = {name: Source(f"reference/{name}.py", reference[name]) for name in earlier}
        replacements = {name: standalone(reference[self.homes[name]], name, tuple(self.homes)) for name in failed}
        names = [exercise.name] if failed else list(self.homes)  # Without replacements, one survey serves them all.
        second, _ = self._attempt(exercise, Program(program.modules, given, replacements), names)
        used = [name for name in earlier if name in self.manifest.prerequisites(exercise.name)] or earlier
        return ExerciseResult(
            name=exercise.name,
            score=second.score,
            max_score=exercise.points,
            status="passed" if second.status == "passed" else "failed",
            replaced=failed + [f"{name}.py" for name in used],
            checks=[Check(title=c.title, hidden=c.hidden, points=c.points, passed=c.passed) for c in second.checks],
        )

    def _investigate(self, exercise: Exercise, program: Program, job: Job, result: ExerciseResult) -> list[Any] | None:
        """Run the probes and look for a counterexample, in a worker that has seen no hidden input.

        Only `verify` probes an exercise that passed. No student sees that, so the worker at hand will do.
        """
        found: list[Any] | None = []
        searching = _applies(job.search, result) and not result.replaced
        fresh = searching or result.status != "passed"
        with closing(Attempt(exercise, self.workers, self.run_test, self.homes, SEARCH_SECONDS, fresh)) as attempt:
            if probes := self.probes.get(exercise.name):
                worker = attempt.worker(self._load(program, job.exercises, hidden=False))
                worker.watchdog.restart(SEARCH_SECONDS)  # In full, even if the worker is borrowed.
                worker.begin_test()
                try:
                    found = outcomes(Student(worker), probes)
                except Stopped:
                    return None
                found = found if len(repr(found)) < MAX_OUTCOMES else None
            for search in self.searches[exercise.name] if searching else []:
                check = attempt.check(search, self._load(program, job.exercises, hidden=True))
                if check.failure and not attempt.stops:
                    result.counterexample = check.failure
                    break
        return found


def _applies(when: When, result: ExerciseResult) -> bool:
    return when == "always" or when == result.status == "failed"


def _all_passed(checks: list[Check]) -> bool:
    return all(check.passed for check in checks)
