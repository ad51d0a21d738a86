"""The solutions that `verify` grades, each with what must be true of its result."""

import ast
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from seqcheck.core.manifest import Exercise
from seqlab.core.exercise_result import ExerciseResult
from seqlab.core.numbers import show_points
from seqlab.course.folder import Assignment
from seqlab.course.mistakes import Kind, Mistake
from seqlab.course.near_miss import NearMiss
from seqlab.course.stubs import definition, definitions, with_definition
from seqlab.grading.grader import Grader
from seqlab.grading.judge.protocol import Reply, Request

Faults = Callable[[ExerciseResult, Reply], Iterator[str]]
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
class Trial:
    label: str
    modules: dict[str, str]  # Where it differs from the reference.
    exercises: list[str]
    faults: Faults
    explained: bool = False
    is_right: bool = False
    is_idle: bool = False  # A stub or a shortcut.


def right(grader: Grader, label: str, modules: dict[str, str], names: list[str]) -> Trial:
    def faults(result: ExerciseResult, reply: Reply) -> Iterator[str]:
        if result.status != "passed":
            yield f"loses points: {_first_failure(result)}"
        elif reply.seconds > grader.manifest.exercise(result.name).seconds / 2:
            yield f"takes {reply.seconds:.1f} s, over half of the exercise's `seconds`"
        yield from reply.texts

    return Trial(label, modules, names, faults, explained=True, is_right=True)


def stubs(grader: Grader, names: list[str]) -> Trial:
    def faults(result: ExerciseResult, reply: Reply) -> Iterator[str]:
        if result.score or result.status != "missing":
            yield f"scores {show_points(result.score)} with the status '{result.status}', not 0 and 'missing'"

    return Trial("the stub", grader.assignment.stubs, names, faults)


def shortcuts(grader: Grader, names: list[str]) -> Iterator[Trial]:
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
        yield Trial(f"a mere `{body}`", everywhere(body), names, passes_nothing)
    (tables,) = grader.ask(Request(task="memorise", seed=grader.seed, exercises=names))
    memorised = {name: text for name, text in zip(names, tables.texts) if text}
    yield Trial("an echo of the input", everywhere(_ECHO), list(memorised), unlocks_nothing, explained=True)
    modules = _with_definitions(grader, memorised)
    yield Trial("a table of the visible answers", modules, list(memorised), unlocks_nothing, explained=True)


def wrong(grader: Grader, mistake: Mistake) -> Trial:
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
        if mistake.kind and reply.is_attempt == (mistake.kind == "shortcut"):
            verdict = "counts" if reply.is_attempt else "does not count"
            yield f"has the kind '{mistake.kind}', but {verdict} as a real attempt"
        share, (least, most) = result.score / result.max_score, _BANDS[mistake.kind] if mistake.kind else (0, 1)
        if not least - _ROUNDING <= share <= most + _ROUNDING:
            yield f"earns {share:.0%}, but one of the kind '{mistake.kind}' must earn {least:.0%} to {most:.0%}"

    label, modules = f"the mistake '{mistake.id}'", {mistake.module: mistake.text}
    return Trial(label, modules, [mistake.exercise], faults, explained=True)


def differs(assignment: Assignment, modules: dict[str, str], exercise: Exercise) -> bool:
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
