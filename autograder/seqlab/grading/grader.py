"""The warm processes that grade one assignment, as the rest of the tool uses them."""

import importlib.util
import json
import shutil
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import asdict
from pathlib import Path
from typing import Self

from seqcheck.core.manifest import package_names
from seqcheck.core.suite import PUBLIC_SEED, total
from seqcheck.explain.probes import Signature, diagnose
from seqcheck.source.folder import read_sources
from seqcheck.source.program import Source
from seqlab.core.errors import GraderFault, UserError
from seqlab.core.exercise_result import ExerciseResult
from seqlab.core.result import Result
from seqlab.course.folder import Assignment, Course
from seqlab.course.mistakes import read_mistakes
from seqlab.intake.submission import Submission

if sys.platform == "win32":
    raise UserError("Grading needs Linux or macOS. On Windows, run seqlab in WSL.")

from seqlab.grading.judge.grading import Job, Report
from seqlab.grading.sandbox import confine
from seqlab.grading.sandbox.channel import Channel
from seqlab.grading.sandbox.forkserver import Child, Server

JOBS_PER_JUDGE = 100


class Grader:
    """Use it in a `with` block. The processes start when they are first needed, and `grade` is thread-safe."""

    def __init__(
        self,
        assignment: Assignment,
        seed: str | None = None,
        isolation: str = "auto",
        secrets: Sequence[Path] = (),
        memory_mb: int | None = None,
    ) -> None:
        self.assignment, self.manifest = assignment, assignment.manifest
        self.seed = seed or assignment.course.seed
        self.isolation = confine.choose(isolation)
        self.memory_mb = memory_mb or self.manifest.memory_mb
        self.names = [exercise.name for exercise in self.manifest.exercises]
        self.mistakes = read_mistakes(assignment)
        roots = [assignment.course.root, Course.bundled().root, *secrets]
        self.secrets = [path.resolve() for path in roots if path.exists()]
        for name in package_names(self.manifest.requires):
            if importlib.util.find_spec(name.replace("-", "_")) is None:
                raise UserError(f"{assignment.name} needs {name}. Install it with: pip install {name}")
        self._servers: list[Server] = []
        self._idle: list[tuple[Child, int]] = []
        self._failure: GraderFault | None = None
        self._lock, self._stack = threading.Lock(), ExitStack()
        self._exercise_locks = {name: threading.Lock() for name in self.names}  # For what is done once an exercise.
        self._signatures: dict[str, list[Signature]] = {}
        self._proven: set[str] = set()

    @classmethod
    def for_own_code(cls, assignment: Assignment) -> Self:
        """For the course's own solutions, which need no confinement where there is none to be had."""
        return cls(assignment, isolation="landlock" if "landlock" in confine.available() else "none")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._failure = GraderFault("The grader has been closed.")  # So that a straggling thread starts nothing anew.
        self._stack.close()
        while self._idle:
            self._idle.pop()[0].close()

    def start(self) -> None:
        with self._lock:
            if self._failure:
                raise self._failure
            if not self._servers:
                try:
                    self._launch()
                except GraderFault as fault:
                    self._failure = fault
                    raise

    def _launch(self) -> None:
        for path in self.secrets if self.isolation == "uid" else []:
            self._stack.enter_context(confine.closed_to_others(path))
        public = self.assignment.public
        helpers = {n: s for n, s in read_sources(public / "tests").items() if not n.startswith("test_")}
        given = {name: [f"given/{name}.py", s.text] for name, s in (helpers | self.assignment.given).items()}
        scratch = tempfile.mkdtemp(prefix="seqlab-")
        self._stack.callback(shutil.rmtree, scratch, ignore_errors=True)
        both = {"scratch": scratch, "memory_mb": self.memory_mb}
        config: dict[str, object] = {
            "manifest": asdict(self.manifest),
            "isolation": self.isolation,
            "secrets": list(map(str, self.secrets)),
        }
        zygote = self._stack.enter_context(
            closing(Server("seqlab.grading.sandbox.zygote", {**both, **config, "given": given}))
        )
        link = zygote.control.fileno()
        config = {"course": str(self.assignment.course.root), "assignment": self.assignment.name}
        judges = Server(
            "seqlab.grading.judge.server", {**both, **config, "given": list(given), "zygote": link}, (link,)
        )
        self._servers = [self._stack.enter_context(closing(judges)), zygote]
        canary = [*self.secrets, *map(self.assignment.reference_path, self.manifest.modules)]
        (report,) = self._exchange(Job(canary=list(map(str, canary))))
        if report.notices and self.isolation != "none":
            raise GraderFault(f"Confinement does not hold here: a worker could open {report.notices[0]}.")

    def ask(self, job: Job) -> Iterator[Report]:
        self.start()
        return self._exchange(job)

    def _exchange(self, job: Job) -> Iterator[Report]:
        """A judge that finishes its job cleanly is kept for another, up to a point."""
        try:
            with ExitStack() as unless_kept:
                try:
                    judge, jobs = self._idle.pop()
                except IndexError:
                    judge, jobs = Child(self._servers[0].control), 0
                unless_kept.callback(judge.close)
                channel = Channel(judge.link)
                channel.send(json.dumps(job.model_dump()).encode())
                while not (report := Report.model_validate_json(channel.receive())).done:
                    if report.fault:
                        raise GraderFault(report.fault)
                    yield report
                if jobs < JOBS_PER_JUDGE:
                    self._idle.append((judge, jobs + 1))
                    unless_kept.pop_all()
        except (EOFError, GraderFault) as error:
            words = [str(error) or "A judge stopped without a result.", *(s.last_words() for s in self._servers)]
            raise GraderFault("\n".join(filter(None, words))) from None

    def grade(self, submission: Submission, progress: Callable[[Result], None] | None = None) -> Result:
        """`progress` gets a partial result after each exercise, in which the rest count as out of time."""
        done: dict[str, ExerciseResult] = {}
        notices: list[str] = []
        if submission.problem is None:
            modules = {name: self._with_prelude(source) for name, source in submission.modules.items()}
            for report in self.ask(Job(seed=self.seed, modules=modules, exercises=self.names)):
                notices += report.notices
                if exercise := report.exercise:
                    if exercise.status not in ("passed", "missing"):
                        self._prove(exercise.name)
                    if mistake := self.diagnose(report):
                        exercise.mistake, exercise.hint = mistake.id, mistake.hint
                    done[exercise.name] = exercise
                    if progress:
                        progress(self._result(submission, done, notices))
        return self._result(submission, done, notices)

    def _result(self, submission: Submission, done: dict[str, ExerciseResult], notices: list[str]) -> Result:
        problem = submission.problem
        exercises = [
            done.get(exercise.name)
            or ExerciseResult(
                name=exercise.name,
                score=0,
                max_score=exercise.points,
                status="missing" if problem else "timeout",
                summary="Your hand-in could not be read." if problem else "Grading ended before it was reached.",
            )
            for exercise in self.manifest.exercises
        ]
        return Result(
            assignment=self.assignment.name,
            title=self.manifest.title,
            student=submission.student,
            score=total(exercise.score for exercise in exercises),
            max_score=self.assignment.max_score,
            status="unreadable" if problem else "graded",
            exercises=exercises,
            name=submission.name,
            ids=submission.ids,
            submitted_at=submission.submitted_at,
            notices=[*filter(None, [problem]), *submission.notices, *notices],
            flags=list(submission.flags),
            answers=submission.answers,
            isolation=self.isolation,
            public_seed=self.seed == PUBLIC_SEED,
        )

    def _with_prelude(self, source: Source) -> Source:
        """A notebook starts with the stubs' imports and constants, so that a deleted cell costs nothing."""
        if not source.filename.lower().endswith(".ipynb"):
            return source
        return Source(source.filename, self.assignment.prelude + source.text)

    def _prove(self, name: str) -> None:
        """Before anyone loses points for an exercise, the reference must earn them all, here and with this seed."""
        with self._exercise_locks[name]:
            if name not in self._proven:
                job = Job(seed=self.seed, modules=self.modules({}), exercises=[name], probe="never")
                for check in (c for r in list(self.ask(job)) if r.exercise for c in r.exercise.checks if not c.passed):
                    raise GraderFault(
                        f"The reference fails the test '{check.title}' of {name}, so the suite or this machine is at "
                        f"fault. Run 'seqlab verify {self.assignment.name}'."
                    )
                self._proven.add(name)

    def modules(self, changed: dict[str, str]) -> dict[str, Source]:
        """The reference solution, with some modules exchanged."""
        return Submission.of_texts("", self.assignment.reference | changed).modules

    def diagnose(self, report: Report) -> Signature | None:
        if not (report.exercise and report.outcomes):
            return None
        return diagnose(report.outcomes, self.signatures_of(report.exercise.name))

    def signatures_of(self, name: str) -> list[Signature]:
        with self._exercise_locks[name]:
            if name not in self._signatures:
                mistakes = [m for m in self.mistakes if m.exercise == name and m.diagnosed]
                variants = [Submission.of_texts("", {m.module: m.text}).modules for m in mistakes]
                reports = list(self.ask(Job(exercises=[name], variants=variants))) if variants else []
                self._signatures[name] = [
                    Signature(m.id, name, m.hint, r.outcomes) for m, r in zip(mistakes, reports) if r.outcomes
                ]
            return self._signatures[name]

    def hints_file(self) -> str:
        signatures = [asdict(signature) for name in self.names for signature in self.signatures_of(name)]
        return json.dumps({"format": 1, "signatures": signatures})
