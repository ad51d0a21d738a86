"""Proving an assignment: right work earns everything, wrong work does not, and nothing leaks."""

import ast
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

from seqcheck.core.manifest import Exercise
from seqlab.core.errors import UserError
from seqlab.core.exercise_result import ExerciseResult
from seqlab.core.files import read_text, write_atomically
from seqlab.core.numbers import show_points
from seqlab.course.folder import Assignment
from seqlab.course.mistakes import Mistake, read_alternatives
from seqlab.course.stubs import definition, definitions, with_definition
from seqlab.grading.grader import Grader
from seqlab.grading.judge.grading import SEARCH_SECONDS, Job, Report
from seqlab.release.handout import handout_files

# Answers that take no work. Each must earn nothing.
_CONSTANTS = ["return None", "return 0.0", "return []", "return True", "raise ValueError"]
_TYPOS = ["NameError", "ImportError", "ModuleNotFoundError"]


@dataclass
class Proof:
    """What holds for one exercise."""

    exercise: Exercise
    tests: int = 0
    mistakes: int = 0
    diagnosed: int = 0
    alternatives: int = 0
    problems: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class _Trial:
    label: str
    modules: dict[str, str]
    exercises: list[str]
    judge: Callable[[ExerciseResult, Report], Iterator[str]]
    probe: bool = False
    search: bool = False


def verify(
    assignment: Assignment, names: list[str], seeds: int, jobs: int, update: bool, advance: Callable[[int, int], None]
) -> tuple[list[Proof], list[str]]:
    """The proofs of the named exercises (or of all), and the problems that belong to no exercise."""
    known = [exercise.name for exercise in assignment.manifest.exercises]
    for name in set(names) - set(known):
        raise UserError(f"{assignment.name} has no exercise '{name}'. It has: {', '.join(known)}.")
    problems = list(_stale_files(assignment, update))
    proofs = {name: Proof(assignment.manifest.exercise(name)) for name in known if name in (names or known)}
    pool = ThreadPoolExecutor(jobs)
    try:
        with Grader.for_own_code(assignment) as grader:
            trials = list(_trials(grader, proofs))

            def run(task: tuple[_Trial, int]) -> list[tuple[str, str]]:
                trial, number = task
                seed, where = (f"{grader.seed}-{number}", f" (seed {number + 1})") if number else (grader.seed, "")
                job = Job(
                    seed=seed, modules=grader.modules(trial.modules), exercises=trial.exercises, second_chance=False
                )
                # Probes are public, so what they give does not depend on the seed.
                job.probe, found = "always" if trial.probe and not number else "never", []
                job.search = "always" if trial.search else "never"
                for report in list(grader.ask(job)):
                    if result := report.exercise:
                        proofs[result.name].tests = len(result.checks)
                        found += [(result.name, f"{trial.label} {text}{where}") for text in trial.judge(result, report)]
                return found

            tasks = [(trial, number) for number in range(seeds) for trial in trials]
            for done, found in enumerate(pool.map(run, tasks), 1):
                for name, text in found:
                    proofs[name].problems.append(text)
                advance(done, len(tasks))
            try:
                handout_files(assignment, "" if names else grader.hints_file())
            except UserError as error:
                problems += str(error).splitlines()
    finally:
        pool.shutdown(cancel_futures=True)
    return list(proofs.values()), problems


def _stale_files(assignment: Assignment, update: bool) -> Iterator[str]:
    for name, text in assignment.generated.items():
        path = assignment.public / name
        if not path.exists() or read_text(path) != text:
            if update:
                write_atomically(path, text)
            else:
                yield f"{path} is stale. Run 'seqlab verify {assignment.name} --update'."


def _trials(grader: Grader, proofs: dict[str, Proof]) -> Iterator[_Trial]:
    assignment, names = grader.assignment, list(proofs)

    def right(result: ExerciseResult, report: Report) -> Iterator[str]:
        if result.status != "passed":
            yield f"loses points: {_first_failure(result)}"
        elif report.seconds > proofs[result.name].exercise.seconds / 2:
            yield f"takes {report.seconds:.1f} s, over half of the exercise's `seconds`"
        if result.status == "passed" and (failure := result.counterexample):
            yield f"gets a counterexample: {failure.note}\n{failure.call}"
        if mistake := grader.diagnose(report):
            yield f"is diagnosed as '{mistake.id}'"
        elif report.probed and report.outcomes is None:
            yield f"does not get through the probes, which have {SEARCH_SECONDS:g} s and must give short results"

    def stub(result: ExerciseResult, report: Report) -> Iterator[str]:
        if result.score or result.status != "missing":
            yield f"scores {show_points(result.score)} with the status '{result.status}', not 0 and 'missing'"

    def worthless(result: ExerciseResult, report: Report) -> Iterator[str]:
        yield from (f"passes '{check.title}'" for check in result.checks if check.passed and check.points)

    def wrong(mistake: Mistake) -> Callable[[ExerciseResult, Report], Iterator[str]]:
        def judge(result: ExerciseResult, report: Report) -> Iterator[str]:
            found = grader.diagnose(report)
            if result.status == "passed":
                yield "loses no points"
            elif mistake.diagnosed and result.status != "failed":
                yield f"has the status '{result.status}', which gets no diagnosis: {result.summary}"
            elif mistake.diagnosed and report.probed and not found:
                yield f"gets no diagnosis: {_why_undiagnosed(grader, mistake)}"
            elif any(f"raised {name}" == c.reason for c in result.checks for name in _TYPOS) and mistake.diagnosed:
                yield "uses a name that is not defined, so any student's typo would get its hint"
            elif found and found.id != mistake.id:
                yield f"is diagnosed as '{found.id}'"

        return judge

    yield _Trial("the reference", {}, names, right, probe=True, search=True)
    yield _Trial("the stub", assignment.stubs, names, stub)
    for answer in _CONSTANTS:
        modules = dict(assignment.reference)
        for exercise in assignment.manifest.exercises:
            code = f"def {exercise.name}(*args, **kwargs):\n    {answer}"
            modules[exercise.module] = with_definition(modules[exercise.module], exercise.name, code)
        yield _Trial(f"a mere `{answer}`", modules, names, worthless)
    for style, modules in read_alternatives(assignment).items():
        different = [name for name, proof in proofs.items() if _differs(assignment, modules, proof.exercise)]
        for name in different:
            proofs[name].alternatives += 1
        yield _Trial(f"the alternative '{style}'", modules, different, right, probe=True)
    for mistake in (mistake for mistake in grader.mistakes if mistake.exercise in proofs):
        proofs[mistake.exercise].mistakes += 1
        proofs[mistake.exercise].diagnosed += mistake.diagnosed
        yield _Trial(
            f"the mistake '{mistake.id}'", {mistake.module: mistake.text}, [mistake.exercise], wrong(mistake), True
        )
    for proof in (proof for proof in proofs.values() if not proof.exercise.quiz):
        if proof.alternatives < 2:
            proof.problems.append(f"it has {proof.alternatives} alternatives in other styles, and needs 2")
        if not proof.mistakes:
            proof.problems.append("it has no catalogued mistake")


def _differs(assignment: Assignment, modules: dict[str, str], exercise: Exercise) -> bool:
    def code(text: str) -> list[str]:
        node = ast.parse(definition(text, exercise.name)).body[0]
        return [
            ast.dump(part)
            for part in getattr(node, "body", [])
            if not isinstance(getattr(part, "value", 0), ast.Constant) or not isinstance(part, ast.Expr)
        ]

    if (text := modules.get(exercise.module)) is None:
        return False
    try:
        return exercise.name in definitions(text) and code(text) != code(assignment.reference[exercise.module])
    except SyntaxError:
        return True  # Grading it will say where.


def _why_undiagnosed(grader: Grader, mistake: Mistake) -> str:
    signatures = grader.signatures_of(mistake.exercise)
    own = [signature.outcomes for signature in signatures if signature.id == mistake.id]
    if twins := sorted({s.id for s in signatures if s.id != mistake.id and s.outcomes in own}):
        return f"no probe tells it from {', '.join(twins)}"
    return "its outcomes vary, or are close to another mistake's" if own else "the exercise has no probes"


def _first_failure(result: ExerciseResult) -> str:
    for check in result.checks:
        if failure := check.failure:
            values = f"expected {failure.expected}, got {failure.actual}. " if failure.expected else ""
            return f"'{check.title}' {check.reason}: {values}{failure.note}\n{check.traceback}".strip()
    return result.summary
