"""Proving an assignment: right work earns everything, wrong work does not, and nothing leaks."""

import ast
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from typing import Literal

from seqcheck.core.manifest import Exercise
from seqlab.core.errors import UserError
from seqlab.core.exercise_result import ExerciseResult
from seqlab.core.files import read_text, write_atomically
from seqlab.core.numbers import show_points
from seqlab.course.explanations import EXPLANATIONS, read_explanations
from seqlab.course.folder import Assignment, Course
from seqlab.course.mistakes import Kind, Mistake, read_alternatives
from seqlab.course.settings import NearMiss
from seqlab.course.stubs import definition, definitions, with_definition
from seqlab.course.tailoring import suggestion
from seqlab.grading.grader import Grader
from seqlab.grading.judge.protocol import Reply, Request
from seqlab.integrity.check import read_by_hand
from seqlab.release.handout import handout_files

_ALTERNATIVES = 2
_CONSTANTS = ["return None", "return 0.0", "return []", "return True", "raise ValueError"]
_ECHO = "return args[0]"
# The least and the most of an exercise's points that each kind of mistake may earn, with the default ladder.
_LADDER = NearMiss()
_BANDS: dict[Kind, tuple[float, float]] = {
    "edge": (_LADDER.one_edit, 1),
    "slip": (_LADDER.one_edit, _LADDER.typo),
    "idea": (_LADDER.idea, 0.5),
    "exponential": (0, 0.25),
    "shortcut": (0, 0.25),
}
_ROUNDING = 0.005
_TYPOS = [f"raised {name}" for name in ("NameError", "ImportError", "ModuleNotFoundError")]


@dataclass(frozen=True)
class _Sample:
    """A solution to grade, with what must not be true of its result."""

    label: str
    modules: dict[str, str]  # Where it differs from the reference.
    exercises: list[str]
    faults: Callable[[ExerciseResult, Reply], Iterator[str]]
    kind: Literal["right", "wrong", "idle"]  # The stub and the shortcuts are idle.
    explained: bool = True


@dataclass
class Proof:
    """What holds for one exercise."""

    exercise: Exercise
    tests: int = 0
    mistakes: int = 0
    diagnosed: int = 0
    alternatives: int = 0
    problems: list[str] = field(default_factory=list)
    to_do: list[str] = field(default_factory=list)  # Advice, which fails nothing.


def verify(
    assignment: Assignment,
    names: list[str],
    seeds: int,
    jobs: int,
    update: bool,
    advance: Callable[[int, int], None],
    draft: bool = False,
) -> tuple[list[Proof], list[str]]:
    """The proofs of the named exercises (or of all), and the problems that belong to no exercise."""
    known = list(assignment.manifest.homes)
    for name in set(names) - set(known):
        if name in assignment.plan.selection.whole.homes:
            raise UserError(f"This course does not set '{name}'. See [assignments.{assignment.name}] in seqlab.toml.")
        raise UserError(f"{assignment.name} has no exercise '{name}'. {suggestion(name, known)}")
    problems = [*_stale_files(assignment, update), *_faulty_extras(assignment)]
    proofs = {name: Proof(assignment.manifest.exercise(name)) for name in known if name in (names or known)}
    pool = ThreadPoolExecutor(jobs)
    try:
        with Grader.for_own_code(assignment) as grader:
            planned = list(_plan(grader, proofs))
            tasks = [(sample, number) for number in range(seeds) for sample in planned]
            for done, replies in enumerate(pool.map(lambda task: _grade(grader, *task), tasks)):
                _note(proofs, *tasks[done], replies, set(assignment.manifest.tests.values()))
                advance(done + 1, len(tasks))
            try:
                handout_files(assignment, "" if names else grader.hints_file())
            except UserError as error:
                problems += str(error).splitlines()
    finally:
        pool.shutdown(cancel_futures=True)
    for proof in proofs.values():
        (proof.to_do if draft or not _is_ours(assignment, proof.exercise) else proof.problems).extend(_gaps(proof))
    return list(proofs.values()), problems


def check_reference(assignment: Assignment) -> None:
    """The part of the proof that every release needs: no student could pass a test that the reference fails."""
    with Grader.for_own_code(assignment) as grader:
        reference = replace(_right(grader, "the reference", {}, grader.names), explained=False)
        results = [reply.exercise for reply in _grade(grader, reference, 0) if reply.exercise]
    if failures := [f"  {result.name}: {_first_failure(result)}" for result in results if result.status != "passed"]:
        refusal = f"Nothing was released, because the reference of {assignment.name} fails its own tests:"
        raise UserError("\n".join([refusal, *failures]))


def _is_ours(assignment: Assignment, exercise: Exercise) -> bool:
    """Only the bundled exercises must have alternatives and a catalogue."""
    bundled = Course.bundled()
    return assignment.name in bundled.all_names and exercise.name in bundled.selection(assignment.name).whole.homes


def _stale_files(assignment: Assignment, update: bool) -> Iterator[str]:
    for name, text in assignment.generated.items():
        path = assignment.public / name
        if not path.exists() or read_text(path) != text:
            if update:
                write_atomically(path, text)
            else:
                yield f"{path} is stale. Run 'seqlab verify {assignment.name} --update'."


def _faulty_extras(assignment: Assignment) -> Iterator[str]:
    """The paper check and the quiz's explanations are first used long after the release, so they are tried now."""
    try:
        by_hand = read_by_hand(assignment)
        for problem in by_hand.problems:
            problem.draw(assignment.course.seed)
        for call in by_hand.calls:
            call.draw(assignment.course.seed)
        if (assignment.secret / EXPLANATIONS).exists():
            read_explanations(assignment)
    except UserError as error:
        yield str(error)


def _plan(grader: Grader, proofs: dict[str, Proof]) -> Iterator[_Sample]:
    names = list(proofs)
    yield _right(grader, "the reference", {}, names)
    yield _stubs(grader, names)
    yield from _shortcuts(grader, names)
    for style, modules in read_alternatives(grader.assignment).items():
        different = [name for name in names if _differs(grader.assignment, modules, proofs[name].exercise)]
        for name in different:
            proofs[name].alternatives += 1
        yield _right(grader, f"the alternative '{style}'", modules, different)
    for mistake in grader.mistakes:
        if proof := proofs.get(mistake.exercise):
            proof.mistakes += 1
            proof.diagnosed += mistake.diagnosed
            yield _wrong(grader, mistake)


def _grade(grader: Grader, sample: _Sample, number: int) -> list[Reply]:
    """The last reply about each exercise. `number` counts the seeds from 0."""
    is_repeat = number and sample.kind == "right"  # Public cases do not depend on the seed.
    request = Request(
        seed=f"{grader.seed}-{number}" if number else grader.seed,
        modules=grader.modules(sample.modules),
        exercises=sample.exercises,
        explain="for points" if sample.explained and not is_repeat else "never",
        is_own=True,
    )
    return list({reply.exercise.name: reply for reply in grader.ask(request) if reply.exercise}.values())


def _note(proofs: dict[str, Proof], sample: _Sample, number: int, replies: list[Reply], plain: set[str]) -> None:
    """Plain tests are taken as they are, so for their exercises a test that is too easily passed is only advice."""
    where = f" (seed {number + 1})" if number else ""
    for reply in replies:
        if result := reply.exercise:
            proof = proofs[result.name]
            proof.tests = len(result.checks)
            found = proof.to_do if sample.kind == "idle" and result.name in plain else proof.problems
            found += [f"{sample.label} {fault}{where}" for fault in sample.faults(result, reply)]


def _gaps(proof: Proof) -> Iterator[str]:
    if proof.exercise.quiz:
        return
    if proof.alternatives < _ALTERNATIVES:
        yield f"it has {proof.alternatives} of {_ALTERNATIVES} alternatives in other styles"
    if not proof.mistakes:
        yield "it has no catalogued mistake"


def _right(grader: Grader, label: str, modules: dict[str, str], names: list[str]) -> _Sample:
    def faults(result: ExerciseResult, reply: Reply) -> Iterator[str]:
        if result.status != "passed":
            yield f"loses points: {_first_failure(result)}"
        elif reply.seconds > grader.manifest.exercise(result.name).seconds / 2:
            yield f"takes {reply.seconds:.1f} s, over half of the exercise's `seconds`"
        yield from reply.texts

    return _Sample(label, modules, names, faults, "right")


def _stubs(grader: Grader, names: list[str]) -> _Sample:
    def faults(result: ExerciseResult, reply: Reply) -> Iterator[str]:
        if result.score or result.status != "missing":
            yield f"scores {show_points(result.score)} with the status '{result.status}', not 0 and 'missing'"

    return _Sample("the stub", grader.assignment.stubs, names, faults, "idle", explained=False)


def _shortcuts(grader: Grader, names: list[str]) -> Iterator[_Sample]:
    """Answers that take no work. None may earn a point, or count as an attempt that the reference stands in for."""

    def unlocks_nothing(result: ExerciseResult, reply: Reply) -> Iterator[str]:
        if grader.manifest.exercise(result.name).quiz:
            return
        if reply.is_attempt:
            yield "counts as a real attempt. Hidden tests need more inputs that the visible ones lack"
        elif result.score:
            yield f"earns {show_points(result.score)} points"

    def passes_nothing(result: ExerciseResult, reply: Reply) -> Iterator[str]:
        yield from (f"passes '{check.title}'" for check in result.checks if check.passed and check.points)

    def everywhere(body: str) -> dict[str, str]:
        return _with_definitions(grader, {name: f"def {name}(*args, **kwargs):\n    {body}" for name in grader.names})

    for body in _CONSTANTS:
        yield _Sample(f"a mere `{body}`", everywhere(body), names, passes_nothing, "idle", explained=False)
    (tables,) = grader.ask(Request(task="memorise", seed=grader.seed, exercises=names))
    memorised = {name: text for name, text in zip(names, tables.texts) if text}
    yield _Sample("an echo of the input", everywhere(_ECHO), list(memorised), unlocks_nothing, "idle")
    modules = _with_definitions(grader, memorised)
    yield _Sample("a table of the visible answers", modules, list(memorised), unlocks_nothing, "idle")


def _wrong(grader: Grader, mistake: Mistake) -> _Sample:
    def faults(result: ExerciseResult, reply: Reply) -> Iterator[str]:
        found = result.mistake
        if result.status == "passed":
            yield "loses no points"
        elif mistake.diagnosed and result.status != "failed":
            yield f"has the status '{result.status}', which gets no diagnosis: {result.summary}"
        elif mistake.diagnosed and not found:
            yield f"gets no diagnosis: {_why_undiagnosed(grader, mistake)}"
        elif mistake.diagnosed and any(check.reason in _TYPOS for check in result.checks):
            yield "uses a name that is not defined, so any student's typo would get its hint"
        elif found and found != mistake.id:
            yield f"is diagnosed as '{found}'"
        if mistake.kind == "exponential" and all(check.passed for check in result.checks if not check.hidden):
            yield "passes every visible test, so nothing tells the student that it is too slow"
        if result.review and not result.score and not grader.keys([result.name])[result.name].outcomes:
            return  # Without public cases nothing can place it, so it is rightly left to a person.
        if mistake.kind and reply.is_attempt == (mistake.kind == "shortcut"):
            verdict = "counts" if reply.is_attempt else "does not count"
            yield f"has the kind '{mistake.kind}', but {verdict} as a real attempt"
        share, (least, most) = result.score / result.max_score, _BANDS[mistake.kind] if mistake.kind else (0, 1)
        if not least - _ROUNDING <= share <= most + _ROUNDING:
            yield f"earns {share:.0%}, but one of the kind '{mistake.kind}' must earn {least:.0%} to {most:.0%}"

    label, modules = f"the mistake '{mistake.id}'", {mistake.module: mistake.text}
    return _Sample(label, modules, [mistake.exercise], faults, "wrong")


def _differs(assignment: Assignment, modules: dict[str, str], exercise: Exercise) -> bool:
    """Whether an alternative has its own code for an exercise. A docstring makes no difference."""

    def code(text: str) -> list[str]:
        body = getattr(ast.parse(definition(text, exercise.name)).body[0], "body", [])
        return [ast.dump(s) for s in body if not (isinstance(s, ast.Expr) and isinstance(s.value, ast.Constant))]

    if (text := modules.get(exercise.module)) is None:
        return False
    try:
        return exercise.name in definitions(text) and code(text) != code(assignment.reference[exercise.module])
    except SyntaxError:
        return True  # Grading it will say where.


def _with_definitions(grader: Grader, codes: dict[str, str]) -> dict[str, str]:
    modules = dict(grader.assignment.reference)
    for name, code in codes.items():
        home = grader.manifest.homes[name]
        modules[home] = with_definition(modules[home], name, code)
    return modules


def _why_undiagnosed(grader: Grader, mistake: Mistake) -> str:
    key = grader.keys([mistake.exercise])[mistake.exercise]
    own = [known.wrong for known in key.mistakes if known.id == mistake.id]
    if not key.outcomes:
        return "the exercise has no public cases"
    if {} in own:
        return "it is right on every public case"
    twins = {known.id for known in key.mistakes if known.id != mistake.id and any(map(known.equals, own))}
    return f"no case tells it from {', '.join(sorted(twins))}" if twins else "its outcomes vary, or it does not finish"


def _first_failure(result: ExerciseResult) -> str:
    for check in result.checks:
        if failure := check.failure:
            values = f"expected {failure.expected}, got {failure.actual}. " if failure.expected else ""
            return f"'{check.title}' {check.reason}: {values}{failure.note}\n{check.traceback}".strip()
    return result.summary
