"""`seqlab check`: what goes on each student's sheet."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace

from seqcheck.core.suite import PUBLIC_SEED, derive_seed
from seqcheck.source.program import Source
from seqlab.core.errors import GraderFault, UserError
from seqlab.core.result import Result
from seqlab.course.folder import Assignment
from seqlab.grading.grader import Grader
from seqlab.grading.judge.protocol import Request
from seqlab.grading.own_code import OwnCode
from seqlab.grading.sandbox import questions
from seqlab.integrity.check.problems import BY_HAND, ByHand, Problem, read_by_hand
from seqlab.marks.graded import Graded

PARTS = 2  # Of a sheet: a problem and the student's own code, or else two problems.


@dataclass(frozen=True)
class Sheet:
    sitter: Result
    problems: list[Problem]
    own_code: OwnCode | None

    @property
    def parts(self) -> int:
        return len(self.problems) + bool(self.own_code)


@dataclass
class Check:
    assignment: Assignment
    sitting: int
    sheets: list[Sheet] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def make_check(
    graded: Graded,
    assignment: Assignment,
    sitting: int = 1,
    first: Sequence[str] = (),
    isolation: str = "auto",
    jobs: int = 1,
    advance: Callable[[int, int], None] = lambda *_: None,
) -> Check:
    """A sheet for everyone with a hand-in who is not excused, each member of a group included.

    `first` names the problems and calls to prefer. `advance` is told how many sheets are done, and of how many.
    """
    out, check = graded.folder, Check(assignment, sitting)
    sitters = [r for r in graded.results if r.status != "absent" and not r.excused and not r.group_only]
    if not sitters:
        raise UserError(f"Everyone in {out} is absent or excused, so there is no sheet to make.")
    if any(_attempted(sitter) and not sitter.code for sitter in sitters):
        check.warnings.append(f"Some results in {out} hold no code. Run 'seqlab grade' again for questions on it.")
    by_hand = read_by_hand(check.assignment).starting_with(first)
    pool = ThreadPoolExecutor(jobs)
    try:
        with Grader(_ready_for_questions(check.assignment), isolation=isolation, secrets=[out]) as grader:
            for sheet in pool.map(lambda sitter: _sheet(check, by_hand, grader, graded, sitter), sitters):
                check.sheets.append(sheet)
                advance(len(check.sheets), len(sitters))
    finally:
        pool.shutdown(cancel_futures=True)
    _warn(check)
    return check


def _ready_for_questions(assignment: Assignment) -> Assignment:
    """A confined worker cannot read the tool's files, so it must have their code from its start."""
    manifest = assignment.manifest
    return replace(assignment, manifest=replace(manifest, preload=[*manifest.preload, questions.__name__]))


def _attempted(result: Result) -> list[str]:
    return [exercise.name for exercise in result.exercises if exercise.status != "missing"]


def _with_prelude(source: Source, assignment: Assignment) -> Source:
    """A notebook gets the stubs' prelude, as in grading."""
    is_notebook = source.filename.lower().endswith(".ipynb")
    return Source(source.filename, assignment.prelude + source.text) if is_notebook else source


def _sheet(check: Check, by_hand: ByHand, grader: Grader, graded: Graded, sitter: Result) -> Sheet:
    assignment, own_code = check.assignment, None
    seed = str(derive_seed(grader.seed, "check", assignment.name, sitter.student, str(check.sitting)))
    names = [e.name for e in assignment.manifest.exercises if e.name in _attempted(sitter) and not e.quiz]
    modules = {name: _with_prelude(source, assignment) for name, source in graded.modules(sitter).items()}
    if names and modules:
        calls = [(call.exercises[0], call.draw(seed)) for call in by_hand.calls]
        replies = grader.ask(Request(task="question", seed=seed, modules=modules, exercises=names, calls=calls))
        try:
            (reply,) = replies
            own_code = reply.own_code
        except GraderFault as fault:
            check.warnings.append(f"The grader failed on the code of {sitter.student}, so none is asked about: {fault}")
    problems = by_hand.problems[: PARTS - bool(own_code)]
    return Sheet(sitter, [problem.draw(seed) for problem in problems], own_code)


def _warn(check: Check) -> None:
    declared = check.assignment.secret / BY_HAND
    advice = f"Declare {PARTS} problems for the exercises that you set, in {declared}."
    if not declared.exists():
        advice += " 'seqlab upgrade' brings those of the bundled assignments."
    if not any(sheet.parts for sheet in check.sheets):
        raise UserError(f"There is nothing to ask about {check.assignment.name}. {advice}")
    if short := sum(sheet.parts < PARTS for sheet in check.sheets):
        check.warnings.append(f"{short} of the sheets lack a part. {advice}")
    if check.assignment.course.seed == PUBLIC_SEED:
        check.warnings.append("This course has the public seed, so anyone with seqlab can make these sheets and keys.")
