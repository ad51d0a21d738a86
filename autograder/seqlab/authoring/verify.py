"""Proving an assignment: right work earns everything, wrong work does not, and nothing leaks."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace

from seqcheck.core.manifest import Exercise
from seqlab.authoring import trials
from seqlab.authoring.trials import Trial
from seqlab.core.errors import UserError
from seqlab.core.files import read_text, write_atomically
from seqlab.course.explanations import EXPLANATIONS, read_explanations
from seqlab.course.folder import Assignment, Course
from seqlab.course.mistakes import read_alternatives
from seqlab.grading.grader import Grader
from seqlab.grading.judge.protocol import Reply, Request
from seqlab.integrity.check.problems import read_by_hand
from seqlab.release.handout import handout_files

_ALTERNATIVES = 2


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
        raise UserError(f"{assignment.name} has no exercise '{name}'. It has: {', '.join(known)}.")
    problems = [*_stale_files(assignment, update), *_faulty_extras(assignment)]
    proofs = {name: Proof(assignment.manifest.exercise(name)) for name in known if name in (names or known)}
    pool = ThreadPoolExecutor(jobs)
    try:
        with Grader.for_own_code(assignment) as grader:
            planned = list(_plan(grader, proofs))
            tasks = [(trial, number) for number in range(seeds) for trial in planned]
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


def _plan(grader: Grader, proofs: dict[str, Proof]) -> Iterator[Trial]:
    names = list(proofs)
    yield trials.right(grader, "the reference", {}, names)
    for trial in [trials.stubs(grader, names), *trials.shortcuts(grader, names)]:
        yield replace(trial, is_idle=True)
    for style, modules in read_alternatives(grader.assignment).items():
        different = [name for name in names if trials.differs(grader.assignment, modules, proofs[name].exercise)]
        for name in different:
            proofs[name].alternatives += 1
        yield trials.right(grader, f"the alternative '{style}'", modules, different)
    for mistake in grader.mistakes:
        if proof := proofs.get(mistake.exercise):
            proof.mistakes += 1
            proof.diagnosed += mistake.diagnosed
            yield trials.wrong(grader, mistake)


def _grade(grader: Grader, trial: Trial, number: int) -> list[Reply]:
    """The last reply about each exercise. `number` counts the seeds from 0."""
    is_explained = trial.explained and not (number and trial.is_right)  # Public cases do not depend on the seed.
    request = Request(
        seed=f"{grader.seed}-{number}" if number else grader.seed,
        modules=grader.modules(trial.modules),
        exercises=trial.exercises,
        explain="for points" if is_explained else "never",
        is_own=True,
    )
    return list({reply.exercise.name: reply for reply in grader.ask(request) if reply.exercise}.values())


def _note(proofs: dict[str, Proof], trial: Trial, number: int, replies: list[Reply], plain: set[str]) -> None:
    """Plain tests are taken as they are, so for their exercises a test that is too easily passed is only advice."""
    where = f" (seed {number + 1})" if number else ""
    for reply in replies:
        if result := reply.exercise:
            proof = proofs[result.name]
            proof.tests = len(result.checks)
            found = proof.to_do if trial.is_idle and result.name in plain else proof.problems
            found += [f"{trial.label} {fault}{where}" for fault in trial.faults(result, reply)]


def _gaps(proof: Proof) -> Iterator[str]:
    if proof.exercise.quiz:
        return
    if proof.alternatives < _ALTERNATIVES:
        yield f"it has {proof.alternatives} of {_ALTERNATIVES} alternatives in other styles"
    if not proof.mistakes:
        yield "it has no catalogued mistake"
