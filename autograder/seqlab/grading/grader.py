"""From a `Submission` to a `Result`, as the rest of the tool asks for it."""

import importlib.util
import sys
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Self

from seqcheck.core.manifest import import_names, package_names
from seqcheck.core.suite import PUBLIC_SEED, total
from seqcheck.explain.key import AnswerKey, keys_text
from seqcheck.source.program import Source
from seqlab.core.errors import UserError
from seqlab.core.exercise_result import ExerciseResult
from seqlab.core.result import Result
from seqlab.course.explanations import released_explanations, with_explanations
from seqlab.course.folder import Assignment, Course
from seqlab.course.mistakes import read_mistakes
from seqlab.intake.submission import Submission

if sys.platform == "win32":
    raise UserError("Grading needs Linux or macOS. On Windows, run seqlab in WSL.")

from seqlab.grading.judge.protocol import Reply, Request
from seqlab.grading.processes import Processes
from seqlab.grading.sandbox import confine


class Grader:
    """Use it in a `with` block. The processes start when they are first needed, and `grade` is thread-safe.

    `voided` holds pairs of an exercise and a test's title. Such a test is not run, and counts as passed.
    Without `search`, faulty lines are looked for only where that may change a score.
    """

    def __init__(
        self,
        assignment: Assignment,
        seed: str | None = None,
        isolation: str = "auto",
        secrets: Sequence[Path] = (),
        memory_mb: int | None = None,
        voided: Collection[tuple[str, str]] = (),
        search: bool = True,
    ) -> None:
        self.assignment, self.manifest, self.voided = assignment, assignment.manifest, sorted(voided)
        self.seed = seed or assignment.course.seed
        self.isolation = confine.choose(isolation)
        self.names = list(self.manifest.homes)
        for name, module in zip(package_names(self.manifest.requires), import_names(self.manifest.requires)):
            if importlib.util.find_spec(module) is None:
                raise UserError(f"{assignment.name} needs {name}. Install it with: pip install {name}")
        roots = [assignment.course.root, Course.bundled().root, *secrets]
        self.secrets = [path.resolve() for path in roots if path.exists()]
        self.processes = Processes(assignment, self.isolation, self.secrets, memory_mb or self.manifest.memory_mb)
        self.mistakes = read_mistakes(assignment)
        self.explanations = released_explanations(assignment)
        self.with_hidden = True
        self.search, self.near_miss = search, assignment.course.settings.near_miss

    @classmethod
    def for_own_code(cls, assignment: Assignment) -> Self:
        """For the course's own solutions, which need no confinement where there is none to be had."""
        return cls(assignment, isolation="landlock" if "landlock" in confine.available() else "none")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.processes.close()

    def start(self) -> None:
        self.processes.start()

    def ask(self, request: Request) -> Iterator[Reply]:
        return self.processes.ask(request)

    def grade(self, submission: Submission, progress: Callable[[Result], None] | None = None) -> Result:
        """`progress` gets a partial result after each step, in which exercises not yet reached count as out of time."""
        done: dict[str, ExerciseResult] = {}
        notices: list[str] = []
        if submission.problem is None:
            modules = {name: self.with_prelude(source) for name, source in submission.modules.items()}
            request = Request(
                seed=self.seed,
                modules=modules,
                exercises=self.names,
                voided=self.voided,
                with_hidden=self.with_hidden,
                explain="always" if self.search else "for points",
                ladder=self.near_miss,
            )
            for reply in self.ask(request):
                notices += reply.texts
                submission = replace(submission, flags=submission.flags + reply.flags)
                if exercise := reply.exercise:
                    done[exercise.name] = exercise
                    if progress:
                        progress(self._result(submission, done, notices))
        return _with_review_of_newer_python(self._result(submission, done, notices), submission)

    def modules(self, changed: dict[str, str]) -> dict[str, Source]:
        """The reference solution, with some modules exchanged."""
        return Submission.of_texts("", self.assignment.reference | changed).modules

    def hints_file(self) -> str:
        """The text of a handout's `tests/hints.json`."""
        asked = [exercise.name for exercise in self.manifest.exercises if not exercise.quiz]
        return keys_text({name: key for name, key in self.keys(asked).items() if key.outcomes})

    def keys(self, names: list[str]) -> dict[str, AnswerKey]:
        replies = list(self.ask(Request(task="record", exercises=names)))
        return {name: reply.key for name, reply in zip(names, replies) if reply.key}

    def with_prelude(self, source: Source) -> Source:
        is_notebook = source.filename.lower().endswith(".ipynb")
        return Source(source.filename, self.assignment.prelude + source.text) if is_notebook else source

    def _result(self, submission: Submission, done: dict[str, ExerciseResult], notices: list[str]) -> Result:
        problem, exercises = submission.problem, []
        for exercise in self.manifest.exercises:
            found = done.get(exercise.name) or ExerciseResult(
                name=exercise.name,
                score=0,
                max_score=exercise.points,
                status="missing" if problem else "timeout",
                summary="Your hand-in could not be read." if problem else "Grading ended before it was reached.",
            )
            exercises.append(found.model_copy(update={"extra": exercise.extra}))
        result = Result(
            assignment=self.assignment.name,
            title=self.manifest.title,
            student=submission.student,
            score=total(exercise.score for exercise in exercises if not exercise.extra),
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
        return with_explanations(result, self.explanations)


def _with_review_of_newer_python(result: Result, submission: Submission) -> Result:
    """Right work may have failed only because this Python is older than the student's, so a person decides."""
    failed = [exercise for exercise in result.exercises if exercise.status not in ("passed", "missing")]
    sources = dict.fromkeys(submission.modules.values()) if failed else {}
    if uses := [use for source in sources for use in source.too_new_for(sys.version_info[:2])]:
        cause = f"{uses[0]}, and grading has {sys.version_info.major}.{sys.version_info.minor}."
        result.notices.append(f"{cause} Staff will look at what failed.")
        for exercise in failed:
            exercise.review, exercise.steps = True, [*exercise.steps, cause]
    return result
