"""Grading a class: in parallel, and only what has changed."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from seqlab.core.errors import GraderFault, UserError
from seqlab.core.exercise_result import Level
from seqlab.core.result import Result
from seqlab.course.folder import Assignment
from seqlab.grading.grader import Grader
from seqlab.intake.entries import read_one, scan
from seqlab.intake.submission import Submission
from seqlab.marks.policy import Policy
from seqlab.reports.summary import write_summary
from seqlab.runs.kept import Kept
from seqlab.runs.keys import digest, setting_key
from seqlab.runs.store import Store, open_store


class Grades(Protocol):
    def start(self) -> None: ...
    def grade(self, submission: Submission) -> Result: ...


@dataclass(frozen=True)
class Options:
    jobs: int | None = None
    feedback: Level | None = None
    isolation: str = "auto"
    one: bool = False
    roster: Path | None = None
    adjustments: Path | None = None
    scheduler: str | None = None
    course_people: bool = True  # Whether the course's roster and adjustments are about this class.


@dataclass(frozen=True, slots=True)
class Standing:
    """What is remembered of a result, which is little enough for thousands of them."""

    student: str
    status: str
    score: float
    remarks: str
    regraded: bool
    before: float | None  # The score that this one replaced.


@dataclass
class Outcome:
    standings: list[Standing] = field(default_factory=list)
    faults: dict[str, str] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)


def default_jobs() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def grade_class(
    assignment: Assignment,
    source: Path,
    out: Path,
    options: Options,
    advance: Callable[[int, int], None] = lambda *_: None,
) -> Outcome:
    """`advance` is told how many submissions are done, and of how many."""
    if not source.exists():
        raise UserError(f"There is no {source}.")
    if not options.one and out.resolve().is_relative_to(source.resolve()):
        raise UserError(f"{out} is inside the class folder, where it would count as a student. Choose another --out.")
    policy = (
        Policy.load(assignment, options.roster, options.adjustments)
        if options.course_people
        else Policy(assignment, None, [])
    )
    if options.one:
        single = read_one(source, assignment)
        readers = {single.student: lambda: single}
    else:
        readers = {entry.student: entry.read for entry in scan(source, assignment)}
    setting = setting_key(assignment, options.isolation)
    outcome, seen = Outcome(), list[Result]()

    def grade_one(student: str) -> None:
        submission = readers[student]()
        key, previous = digest(setting, submission), store.previous(student)
        if previous and previous.key == key:
            # Without what an earlier roster and policy put in.
            result = previous.model_copy(update={key: getattr(submission, key) for key in ("name", "ids", "flags")})
            result.group = None
        else:
            grader.start()  # If that fails, it ends the run.
            try:
                result = grader.grade(submission).model_copy(update={"key": key})
            except GraderFault as fault:
                outcome.faults[student] = str(fault)
                seen.append(
                    Result(
                        assignment="", student=student, score=0, max_score=0, name=submission.name, ids=submission.ids
                    )
                )
                return
        kept = Kept()
        kept.add_code(submission.modules, assignment.reference)
        store.keep_files(student, kept.files)
        result = policy.apply(result.model_copy(update={"code": kept.code, "papers": kept.papers}))
        outcome.standings.append(_keep(store, result, previous))
        seen.append(Result(assignment="", student=student, score=0, max_score=0, name=result.name, ids=result.ids))

    with ExitStack() as stack:
        store = stack.enter_context(
            open_store(out, assignment.name, options.feedback or assignment.course.settings.feedback)
        )
        with ExitStack() as running:
            pool_slot = running.enter_context(ExitStack())
            grader, jobs = _open_grader(running, assignment, options, [source, out])
            pool = ThreadPoolExecutor(jobs)
            pool_slot.callback(pool.shutdown)  # After the grader has closed, which ends the threads' waiting.
            running.callback(pool.shutdown, wait=False, cancel_futures=True)
            advance(0, len(readers))
            for done, future in enumerate(as_completed([pool.submit(grade_one, name) for name in readers]), 1):
                future.result()
                advance(done, len(readers))
        if not options.one:
            for result in policy.absent(seen):
                store.keep_files(result.student, store.files(result.group) if result.group else {})
                outcome.standings.append(_keep(store, result, store.previous(result.student)))
            outcome.warnings += policy.warnings()
        outcome.standings.sort(key=lambda standing: standing.student)
        students = {standing.student for standing in outcome.standings} | outcome.faults.keys()
        others = set(store.students()) - students
        if others and not options.one:
            outcome.warnings.append(
                f"{len(others)} earlier results in {out} are of students who are not in this class. "
                "They stay there, but are not in grades.csv."
            )
        write_summary(out, assignment, sorted(students | others if options.one else students), outcome.faults)
    return outcome


def _open_grader(stack: ExitStack, assignment: Assignment, options: Options, secrets: list[Path]) -> tuple[Grades, int]:
    if options.scheduler:
        from seqlab.runs.cluster import ClusterGrader

        cluster = stack.enter_context(ClusterGrader(assignment, options.scheduler, options.isolation))
        return cluster, options.jobs or 2 * cluster.slots
    grader = stack.enter_context(Grader(assignment, isolation=options.isolation, secrets=secrets))
    return grader, options.jobs or default_jobs()


def _keep(store: Store, result: Result, previous: Result | None) -> Standing:
    regraded = previous is None or previous.key != result.key
    store.save(result, regraded)
    faults = [e for e in result.exercises if e.status not in ("passed", "missing")]
    remarks = [f"{exercise.name}: {exercise.mistake or exercise.status}" for exercise in faults]
    if missing := sum(exercise.status == "missing" for exercise in result.exercises):
        remarks.append(f"{missing} missing")
    remark = "; ".join(remarks if len(remarks) <= 3 else [*remarks[:2], f"and {len(remarks) - 2} more"])
    before = previous.score if previous and previous.status != "absent" and regraded else None
    return Standing(
        result.student,
        result.status,
        result.score,
        remark if result.status == "graded" else result.status,
        regraded,
        before,
    )
