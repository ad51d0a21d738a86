"""Grading a class: in parallel, and only what has changed."""

import hashlib
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any, Protocol

from seqlab.core.errors import GraderFault, UserError
from seqlab.core.exercise_result import Level
from seqlab.core.result import Result
from seqlab.course.explanations import released_explanations, with_explanations
from seqlab.course.folder import Assignment
from seqlab.grading.grader import Grader
from seqlab.intake.entries import read_one, scan
from seqlab.intake.submission import Submission
from seqlab.integrity.verbatim import verbatim_flags
from seqlab.marks.policy import Policy
from seqlab.marks.voids import TestName, tests_in, voided_tests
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
    search: bool = True  # For faulty lines, even where that cannot change a score.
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
    total: float | None = None
    excused: bool = False
    total_changed: bool = False
    flagged: bool = False
    group_only: bool = False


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
    readers = _readers(assignment, source, policy, options.one)
    level = options.feedback or assignment.course.settings.feedback
    with open_store(out, assignment.name, level, assignment.manifest.written) as store:
        voided = _voided(policy, store, options, [source, out])
        with ExitStack() as running:
            pool_slot = running.enter_context(ExitStack())
            grader, jobs = _open_grader(running, assignment, options, [source, out], voided)
            run = _Run(
                policy,
                store,
                grader,
                digest(setting_key(assignment, options.isolation), sorted(voided), options.search),
                released_explanations(assignment),
            )
            pool = ThreadPoolExecutor(jobs)
            pool_slot.callback(pool.shutdown)  # After the grader has closed, which ends the threads' waiting.
            running.callback(pool.shutdown, wait=False, cancel_futures=True)
            advance(0, len(readers))
            for done, future in enumerate(as_completed([pool.submit(run.grade, read) for read in readers]), 1):
                future.result()
                advance(done, len(readers))
        outcome = run.outcome
        if not options.one:
            run.add_those_without_hand_ins()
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
        if run.tests:  # The titles were looked up in earlier results, and the suite may have changed since.
            voided_tests(policy.voids, run.tests | {test for test in voided if test[0] not in dict(run.tests)})
    return outcome


@dataclass
class _Run:
    """What the threads of one run share."""

    policy: Policy
    store: Store
    grader: Grades
    setting: str  # A digest of all that a score depends on but the submission.
    explanations: dict[str, dict[str, str]]  # Releasing them regrades nothing.
    outcome: Outcome = field(default_factory=Outcome)
    seen: list[Result] = field(default_factory=list)  # Who has handed in, and no more.
    tests: set[TestName] = field(default_factory=set)

    def grade(self, read: Callable[[], Submission]) -> None:
        submission, kept = read(), Kept()
        submission.flags += verbatim_flags(self.policy.assignment, submission)
        kept.add_code(submission.modules, self.policy.assignment.reference)
        kept.add_papers(submission.papers)
        previous = self.store.previous(submission.student)
        result = self._autograded(replace(submission, papers={}), previous)
        self.store.keep_files(submission.student, kept.files)
        self.tests |= tests_in(result)
        files = {"code": kept.code, "papers": kept.papers, "papers_key": _papers_key(kept)}
        result = self.policy.apply(result.model_copy(update=files), previous)
        self.seen.append(self.policy.blank(result.student, name=result.name, ids=result.ids))
        self._record(result, previous)

    def _autograded(self, submission: Submission, previous: Result | None) -> Result:
        """The result as the grader gives it, without what an earlier roster and policy put in."""
        key, whose = digest(self.setting, submission), _whose(submission)
        if previous and previous.key == key:
            flags = list(dict.fromkeys([*submission.flags, *previous.flags]))  # The grader's own are only there.
            kept = previous.model_copy(update=whose | {"flags": flags, "group_only": False})
            return with_explanations(kept, self.explanations)
        self.grader.start()  # If that fails, it ends the run.
        try:
            return self.grader.grade(submission).model_copy(update=whose | {"key": key})
        except GraderFault as fault:
            self.outcome.faults[submission.student] = str(fault)
            return self.policy.blank(submission.student, status="fault", flags=submission.flags, **whose)

    def add_those_without_hand_ins(self) -> None:
        for result in self.policy.absent(self.seen):
            self.store.keep_files(result.student, self.store.files(result.group) if result.group else {})
            if result.status == "fault" and result.group:
                self.outcome.faults[result.student] = self.outcome.faults[result.group]
            self._record(result, self.store.previous(result.student))

    def _record(self, result: Result, previous: Result | None) -> None:
        if result.status == "fault":
            self.store.save_fault(result)
        else:
            standing = _standing(result, previous)
            self.store.save(result, standing.regraded)
            self.outcome.standings.append(standing)


def _papers_key(kept: Kept) -> str:
    return digest(sorted(hashlib.sha256(kept.files[path]).hexdigest() for path in kept.papers)) if kept.papers else ""


def _whose(submission: Submission) -> dict[str, Any]:
    return {key: getattr(submission, key) for key in ("name", "ids", "uploads", "group", "due")}


def _readers(assignment: Assignment, source: Path, policy: Policy, one: bool) -> list[Callable[[], Submission]]:
    """For each hand-in, what reads it, with the file that staff chose."""

    def choice(submission: Submission) -> str | None:
        return policy.chosen_file(policy.blank(submission.student, **_whose(submission)))

    if not one:
        return [partial(entry.read, choice(entry.unread())) for entry in scan(source, assignment)]
    single = read_one(source, assignment)
    if file := choice(single):
        single = read_one(source, assignment, prefer={single.student: file})
    return [lambda: single]


def _voided(policy: Policy, store: Store, options: Options, secrets: list[Path]) -> frozenset[TestName]:
    """Titles are looked up in earlier results. Where that fails, grading the reference gives them all."""
    known: set[TestName] = set()
    if not policy.voids:
        return frozenset()
    for result in filter(None, map(store.previous, store.students())):
        known |= tests_in(result)
    with suppress(UserError):
        return voided_tests(policy.voids, known)
    with ExitStack() as stack:
        grader, _ = _open_grader(stack, policy.assignment, options, secrets, frozenset())
        reference = grader.grade(Submission.of_texts("reference", policy.assignment.reference))
    return voided_tests(policy.voids, tests_in(reference))


def _open_grader(
    stack: ExitStack, assignment: Assignment, options: Options, secrets: list[Path], voided: frozenset[TestName]
) -> tuple[Grades, int]:
    if options.scheduler:
        from seqlab.runs.cluster import ClusterGrader

        cluster = stack.enter_context(
            ClusterGrader(assignment, options.scheduler, options.isolation, voided, options.search)
        )
        return cluster, options.jobs or 2 * cluster.slots
    grader = stack.enter_context(
        Grader(assignment, isolation=options.isolation, secrets=secrets, voided=voided, search=options.search)
    )
    return grader, options.jobs or default_jobs()


def _standing(result: Result, previous: Result | None) -> Standing:
    regraded = previous is None or previous.key != result.key
    faults = [e for e in result.exercises if e.status not in ("passed", "missing")]
    remarks = [f"{exercise.name}: {exercise.mistake or exercise.status}" for exercise in faults]
    remarks = remarks if len(remarks) <= 3 else [*remarks[:2], f"{len(remarks) - 2} more failed"]
    if missing := sum(exercise.status == "missing" for exercise in result.exercises):
        remarks.append(f"{missing} not written")
    remark = "; ".join(remarks)
    before = previous.score if previous and previous.has_score and regraded else None
    return Standing(
        result.student,
        result.status,
        result.score,
        "excused" if result.excused else remark if result.status == "graded" else result.status,
        regraded,
        before,
        result.total,
        result.excused,
        total_changed=previous is not None and previous.total != result.total,
        flagged=bool(result.flags),
        group_only=result.group_only,
    )
