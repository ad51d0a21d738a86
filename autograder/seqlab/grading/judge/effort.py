"""How much of the work a wrong answer does, on inputs that its author has not seen.

This tells a real try from a constant, an echo, a table of the visible answers or junk that only looks long.
"""

import keyword
import re
from collections import Counter
from collections.abc import Collection, Hashable, Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from seqcheck.core.checks import plain
from seqcheck.explain.cases import Outcome, as_json
from seqcheck.explain.values import Followed, Intermediate
from seqcheck.source.blocks import find_blocks, with_unix_lines
from seqlab.grading.scoring import Evidence, Results, StandIns

if TYPE_CHECKING:
    from seqlab.grading.judge.runs import Runs

_NO_WORK = re.compile(r"(?m)^\s*(def |class |print\(|raise NotImplementedError).*")
_BY_CHANCE = 0.1  # The share of unseen inputs that a table may hold, from a docstring or a lesson.
_ON_PURPOSE = ("NotImplementedError", "ValueError")
_SHALLOW, _LEAST_WORK = 0.4, 3  # The weight of a lesser step, and the least that all of a solution counts as.
_AGREEING = 0.75  # The share of a step's inputs, or of its numbers, that must agree.


def with_words(runs: "Runs", name: str, evidence: Evidence) -> Evidence:
    """The evidence, with the likeness and the size of the code."""
    own = _tokens(runs.texts, runs.survey.own.get(name, [name]))
    rights = [_tokens([right.text], [name]) for right in runs.suite.right_solutions[name]]
    likeness = max(_likeness(own, right) for right in rights)
    return replace(evidence, likeness=likeness, size=len(own) / max(min(map(len, rights)), 1))


def with_values(runs: "Runs", name: str, stand_ins: StandIns, evidence: Evidence) -> Evidence:
    """The evidence, with the kind of the code's results, and its progress."""
    oracle, workers = runs.oracle, runs.workers
    loaded, unseen = runs.load(name, stand_ins, hidden=False), runs.reference(name).unseen
    followed = None if name in loaded.survey.unusable else oracle.follow(loaded, name, unseen, workers)
    if followed is None:
        return evidence
    rights = oracle.steps(name, runs.request.seed, workers)
    progress, works_out = max((_progress(followed.steps, right) for right in rights), default=(0, False))
    results = results_of([(outcome, call.args) for outcome, call in zip(followed.outcomes, unseen)])
    return replace(evidence, results=results, progress=progress, works_out=works_out)


def results_of(outcomes: list[tuple[Outcome, tuple[Any, ...]]]) -> Results:
    """From each outcome with its arguments."""
    if not outcomes:
        return "objects"
    returned = Counter(essence(outcome.value, args) for outcome, args in outcomes if outcome.ending == "returned")
    if returned.total() - max(returned.values(), default=0) > _BY_CHANCE * len(outcomes):
        return "varied"
    errors = [outcome.value for outcome, _ in outcomes if outcome.ending == "raised"]
    if sum(error not in _ON_PURPOSE for error in errors) > len(outcomes) / 2:
        return "crashes"
    return "rote" if returned else "raises"


def essence(result: Any, args: tuple[Any, ...]) -> Hashable:
    """A result, less what takes no work: the length of a list that repeats one value, and copies of an argument."""
    arguments = as_json(plain(args))
    parts = [part for argument in arguments if isinstance(argument, list) for part in argument[:1] + argument[-1:]]
    echoes = [*arguments, *(part for part in parts if isinstance(part, list))]

    def of(value: Any, whole: bool = False) -> Hashable:
        if (whole or (isinstance(value, list) and value)) and value in echoes:
            return "echo"
        if isinstance(value, dict):
            return frozenset(map(of, value.values()))
        if not isinstance(value, list):
            return repr(value)
        items = tuple(map(of, value))
        if len(set(items)) > 1:
            return items
        return ("filled", items[0]) if value and isinstance(value[0], list | dict) else "filled"

    return of(result, whole=True)


def own_steps(right: Followed, stub: Followed) -> list[Intermediate]:
    """The steps of a right solution whose values depend on the input, each once, without those that come free."""
    distinct = {step.by_input: step for step in sorted(right.steps, key=lambda step: step.is_built_up)}.values()
    telling = [step for step in distinct if len(set(step.by_input) - {None}) > 2]
    return [step for step in telling if not _is_reached(step, stub.steps + right.given)]


def _progress(own: list[Intermediate], right: list[Intermediate]) -> tuple[float, bool]:
    """The share of the steps that it reaches, and whether one of those is a number or a table that was worked out.

    A mere test of the input, or a slice of it, counts for less.
    """
    weights = [1 if step.is_built_up or _fractions(step) else _SHALLOW for step in right]
    reached = [weight for step, weight in zip(right, weights) if _is_reached(step, own)]
    return sum(reached) / max(sum(weights), _LEAST_WORK), 1 in reached


def _is_reached(step: Intermediate, others: list[Intermediate]) -> bool:
    """Whether other expressions make the numbers of this one, however they hold them, or one has its very values."""
    inputs, fractions = [place for place, digests in enumerate(step.by_input) if digests], _fractions(step)
    if len(fractions) >= len(inputs):
        return len(fractions & set().union(*map(_fractions, others))) >= _AGREEING * len(fractions)

    def agreements(other: Intermediate) -> int:
        pairs = zip(step.by_input, other.by_input)
        return sum(bool(ours and theirs and ours.wholes & theirs.wholes) for ours, theirs in pairs)

    return any(agreements(other) >= _AGREEING * len(inputs) for other in others)


def _fractions(step: Intermediate) -> set[tuple[int, str]]:
    """Each with the number of its input."""
    return {(place, part) for place, digests in enumerate(step.by_input) if digests for part in digests.fractions}


def _tokens(texts: Iterable[str], names: Collection[str]) -> list[str]:
    """The names and operators in the bodies of these definitions. It needs no parser, so it reads broken code too."""
    blocks = {block.name: block for text in texts for block in find_blocks(with_unix_lines(text), names)}
    bodies = [_NO_WORK.sub("", block.code) for block in blocks.values() if block.is_definition]
    return [token for body in bodies for token in re.findall(r"\.?[^\W\d]\w*\(?|[-+*/@<>\[]|[=!]=", body)]


def _likeness(own: list[str], right: list[str]) -> float:
    """Variables are the author's own choice, so only calls, attributes, keywords and operators count."""
    words = {t for t in right if not t.isidentifier() or keyword.iskeyword(t)} - {"return"}
    return len(words.intersection(own)) / max(len(words), 1)
