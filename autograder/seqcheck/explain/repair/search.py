"""Trying mutations, the likeliest first, until the code is right on every trial.

The search is bounded by a count of the work done, never by the clock, so it finds the same on every machine.
"""

import ast
import copy
import io
import itertools
import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from seqcheck.explain.cases import Case, Outcome, alike
from seqcheck.explain.key import KnownMistake
from seqcheck.explain.repair.mutation import Mutation, Slot, slots
from seqcheck.explain.repair.patch import Edit, Mutator, Patch
from seqcheck.explain.trace import UNCOMPILABLE, Trace, Tracer
from seqcheck.source.dataflow import Dataflow
from seqcheck.source.program import Function, Place

# Work is counted in units of about a microsecond.
_PER_MUTATION, _PER_NODE, _PER_RUN, _PER_CALL = 8, 3, 40, 2
_PER_LINE, _PER_LINE_ON_ARRAYS = 1, 6
# The shares of the budget: for one edit, for a second after each of the first ones that got furthest, and for looking
# on once there is a patch, since a rival may mend the true fault where the first only makes up for it.
_FIRST_EDIT, _SECOND_EDITS, _RIVALS = 0.6, (0.2, 0.12, 0.08), 0.1
# For each tier, the odds that it holds the repair, over the number of its mutations for each node or statement.
_TIER_ODDS, _LEAST_ODDS = {1: 1, 2: 0.6, 3: 0.15, 4: 0.04, 5: 0.6, 6: 0.8}, 0.015
_AMPLE_FUEL, _LEAST_FUEL = 30_000, 600  # Lines of the student's code in one run.
_LONG, _LARGEST = 4000, 2500  # Lines of a run that only slows the search, and nodes of a function.
_MOST_PATCHES = 4
_KEPT_FAILING, _KEPT_PASSING = 6, 10  # Trials that every promising mutation is ranked on.
_GUESS_SIZE, _GUESS_LIKENESS = 6, 0.75


@dataclass(eq=False)
class Trial:
    """An input with its right outcome."""

    case: Case
    right: Outcome
    number: int | None = None  # Among the public cases. None for a call that a test makes.


@dataclass
class Findings:
    patches: list[Patch] = field(default_factory=list)  # Each is right on every trial.
    gains: dict[Place, float] = field(default_factory=dict)  # The most of the failures that one edit there mends.
    nears_an_idea: bool = False  # One edit makes the code behave as a catalogued wrong idea does.


class _Candidate(NamedTuple):
    function: Function
    edit: Edit
    mutation: Mutation


_Group = tuple[float, Function, Iterable[tuple[Edit, Mutation]]]


class _Run(NamedTuple):
    trial: Trial
    trace: Trace

    @property
    def passed(self) -> bool:
        return self.trace.outcome.matches(self.trial.right)

    @property
    def ran_on(self) -> bool:
        return self.trace.outcome.ending == "ran on"


class Search:
    """`odds` says how likely each line is to be the faulty one. `budget` is in units of work."""

    def __init__(
        self,
        tracer: Tracer,
        functions: list[Function],
        mistakes: Sequence[KnownMistake],
        odds: dict[Place, float],
        budget: float,
    ) -> None:
        self.tracer, self.mistakes, self.odds, self.budget = tracer, mistakes, odds, budget
        self.functions = [f for f in functions if f.size <= _LARGEST and tracer.loader.object_of(f)]
        self.found, self.work, self.limit = Findings(), 0.0, 0.0
        self.per_line = _PER_LINE
        self.leads: dict[str, tuple[tuple[float, ...], _Candidate]] = {}  # The first mutation that behaves in each way.

    def run(self, trials: list[Trial], traces: list[Trace]) -> Findings:
        """`traces` are those of the code as it is."""
        runs = list(map(_Run, trials, traces))
        short = [run for run in runs if len(run.trace.path) < _LONG]
        runs = short if _wrong(short) else short + _wrong(runs)[:1]
        kept = _spread(_wrong(runs), _KEPT_FAILING) + _spread([run for run in runs if run.passed], _KEPT_PASSING)
        self.ranked_on = [run.trial for run in kept]
        self.others = [trial for trial in trials if trial not in self.ranked_on and trial in dict(runs)]
        self.reached = {place for run in runs for place in run.trace.path}
        self.cut_short = {run.trial for run in runs if run.trace.error}  # Nobody knows how long these are.
        self.live = self._live_statements()
        with self._own_globals():
            self._explore([], _FIRST_EDIT)
            best_leads = sorted(self.leads.values(), key=lambda lead: lead[0], reverse=True)
            for (_, lead), share in zip(best_leads, _SECOND_EDITS):
                if not self.found.patches:
                    self._explore([lead], share)
        return self.found

    def _explore(self, before: list[_Candidate], share: float) -> None:
        """Try one more mutation after those `before`."""
        self.limit = self.work + share * self.budget
        with ExitStack() as stack:
            for change in before:
                stack.enter_context(self._applied(change.function, change.mutation))
            runs = [self._try(trial) for trial in self.ranked_on]
            if failing := _wrong(runs):
                is_idea = self._is_a_wrong_idea(failing)
                self.found.nears_an_idea |= is_idea
                for change in self._candidates(failing[0]):
                    if self.work > self.limit or len(self.found.patches) >= _MOST_PATCHES:
                        return
                    self._consider([*before, change], failing, is_idea)

    def _candidates(self, failing: _Run) -> Iterator[_Candidate]:
        """The mutations that the failing run would reach, and that suit the kinds of value that it had there."""
        with self.tracer.watching(self.functions):
            for trial in dict.fromkeys([failing.trial, self.ranked_on[-1]]):
                self._try(trial, _LONG)
        self.per_line = _PER_LINE_ON_ARRAYS if any("array" in k for k in self.tracer.kinds.values()) else _PER_LINE
        reached = set(failing.trace.path)
        groups = [group for function in self.functions for group in self._groups(function, reached)]
        for _, function, members in sorted(groups, key=lambda group: group[0], reverse=True):
            for edit, mutation in members:
                self.work += _PER_MUTATION
                if all(self._suits(*need) for need in mutation.needs):
                    yield _Candidate(function, edit, mutation)

    def _groups(self, function: Function, reached: set[Place]) -> Iterator[_Group]:
        """The mutations of each tier at each place, with the odds that any one of them is the repair."""
        lines = {line for place in reached if function.holds(place) for line in (place[1], place[1] + 1)}
        if not lines:
            return
        mutator = Mutator(self.tracer.loader.program, function)

        def odds(tier: int, at: Iterable[int], size: int) -> float:
            likeliest = max(self.odds.get((function.source.filename, line), 0) for line in at)
            return (likeliest + _LEAST_ODDS) * _TIER_ODDS[tier] / size

        for line, here in mutator.expressions.by_line.items():
            for tier in mutator.WITHIN_LINES if line in lines else ():
                yield odds(tier, [line], len(here)), function, mutator.at(tier, line)
        for tier in (mutator.MOVES, mutator.INSERTIONS):
            by_lines = defaultdict(list)
            for edit, mutation in mutator.at(tier):
                self.work += _PER_MUTATION
                by_lines[mutation.lines].append((edit, mutation))
            for at, members in by_lines.items():
                if not lines.isdisjoint(at) or function.node.lineno in at:
                    yield odds(tier, at, len(members)), function, members

    def _suits(self, node: ast.expr, wanted: ast.expr | str) -> bool:
        """Whether an expression had this kind of value, or one like that of another expression."""

        def kinds(of: ast.expr) -> set[str]:
            return self.tracer.kinds.get(getattr(of, "id", of), set()) - {"none"}

        if isinstance(wanted, str):
            own = kinds(node) or {"int", "array", "list"}  # The run did not get as far as its value.
            return wanted in own or (wanted == "list" and "tuple" in own)
        own, other = ({_BROADLY.get(kind, kind) for kind in kinds(each)} for each in (node, wanted))
        return not (own and other) or bool(own & other)

    def _consider(self, changes: list[_Candidate], failing: list[_Run], is_idea: bool) -> None:
        """Most mutations are dismissed on the first failing trial. The rest are patches, or leads to a further edit."""
        change = changes[-1]
        if sum(_places(change)[0] in patch.places for patch in self.found.patches) >= 2:
            return  # A second patch of one line is kept in case the first fails the whole suite, but no third.
        with suppress(*UNCOMPILABLE), self._applied(change.function, change.mutation):
            before, after = failing[0], self._again(failing[0])
            is_same = after.trace.outcome.matches(before.trace.outcome) and set(after.trace.path) <= set(
                before.trace.path
            )
            if after.ran_on or is_same:
                return
            if after.passed or (not after.trace.error and len(failing) > 1 and self._again(failing[-1]).passed):
                self._rank(changes, len(failing), is_idea)
            elif self._closeness(after) > self._closeness(before):
                failures = len(failing) if self._is_known(after) else math.inf
                self._add_lead(changes, repr(after.trace.outcome), (-failures, *self._closeness(after)))

    def _rank(self, changes: list[_Candidate], failures_before: int, is_idea: bool) -> None:
        runs = self._runs_until(self.ranked_on, lambda wrong: len(wrong) > failures_before or wrong[-1].ran_on)
        if not (wrong := _wrong(runs)):
            runs += self._runs_until(self.others, lambda wrong: True)
            if not (wrong := _wrong(runs)):
                if self._keeps_the_work(changes[-1].function, runs):
                    self._add_patch(changes, is_idea)
                return
            self.others.remove(wrong[0].trial)
            self.ranked_on.insert(1, wrong[0].trial)  # It may catch out later mutations too.
        if len(wrong) <= failures_before and not wrong[-1].ran_on:
            behaviour = repr([run.trace.outcome for run in wrong[:2]] + [len(wrong)])
            self._add_lead(changes, behaviour, (-len(wrong), *self._closeness(wrong[0])))
            for place in _places(changes[-1]) if len(changes) == 1 else ():
                self.found.gains[place] = max(self.found.gains.get(place, 0), 1 - len(wrong) / failures_before)

    def _add_lead(self, changes: list[_Candidate], behaviour: str, rank: tuple[float, ...]) -> None:
        if len(changes) == 1:
            self.leads.setdefault(behaviour, (rank, changes[0]))

    def _add_patch(self, changes: list[_Candidate], is_idea: bool) -> None:
        patch = Patch(
            edits=tuple(change.edit for change in changes),
            places=tuple(place for change in changes for place in _places(change)),
            topics=tuple(change.mutation.topic for change in changes),
            changes_idea=(is_idea and len(changes) > 1) or not all(change.mutation.is_slip for change in changes),
        )
        if not self.found.patches:
            self.limit = min(self.limit, self.work + _RIVALS * self.budget)
        self.found.patches.append(replace(patch, picks_a_guess=self._holds_a_spare_version()))

    def _keeps_the_work(self, function: Function, runs: list[_Run]) -> bool:
        """A mutation that makes most of a function needless has written a new one, and points at no fault."""
        ran = {place for place in self.reached if function.holds(place)}
        still_runs = ran & {place for run in runs for place in run.trace.path}
        still_live = self.live & self._live_statements()
        return len(ran) <= 3 or (len(still_runs) >= len(ran) / 2 and len(still_live) >= len(self.live) / 2)

    def _live_statements(self) -> set[Place]:
        flow = Dataflow(self.functions)
        outputs = [statement for function in self.functions for statement in flow.outputs(function.top.name)]
        return {(flow.function[s].source.filename, s.lineno) for s in flow.behind(outputs)}

    def _holds_a_spare_version(self) -> bool:
        """Whether the mended code holds two versions of one formula, and does without one of them."""
        formulas = [(f, slot, words) for f in self.functions for slot in slots(f.node) if (words := _formula(slot))]
        for (function, slot, words), (_, other, its_words) in itertools.permutations(formulas, 2):
            is_alike = (words & its_words).total() >= _GUESS_LIKENESS * (words | its_words).total()
            is_apart = slot.node not in ast.walk(other.node) and other.node not in ast.walk(slot.node)
            are_options = slot.parent is other.parent
            if (is_alike or are_options) and is_apart and ast.dump(slot.node) != ast.dump(other.node):
                spoilt = Mutation("", (), lambda slot=slot: slot.becomes(ast.Constant(None)))  # type: ignore[misc]
                with suppress(*UNCOMPILABLE), self._applied(function, spoilt):
                    if not _wrong(self._runs_until([*self.ranked_on, *self.others], lambda wrong: True)):
                        return True
        return False

    def _is_a_wrong_idea(self, failing: list[_Run]) -> bool:
        """Whether the failures are those of a catalogued wrong idea."""
        for mistake in (mistake for mistake in self.mistakes if mistake.is_idea):
            known = [mistake.wrong.get(-1 if run.trial.number is None else run.trial.number) for run in failing]
            if all(outcome and outcome.matches(run.trace.outcome) for outcome, run in zip(known, failing)):
                return any(run.trace.outcome.is_telling for run in failing)
        return False

    def _is_known(self, run: _Run) -> bool:
        """Whether a catalogued mistake gives this very outcome."""
        known = [mistake.wrong[run.trial.number] for mistake in self.mistakes if run.trial.number in mistake.wrong]
        return run.trace.outcome.is_telling and any(map(run.trace.outcome.matches, known))

    def _closeness(self, run: _Run) -> tuple[float, float]:
        """A result is closer than an exception, and an exception is closer the more lines came before it."""
        if run.ran_on or run.trace.error:
            return (-1 if run.ran_on else 0), len(set(run.trace.path))
        return 1, 1 if self._is_known(run) else _agreement(run.trace.outcome.value, run.trial.right.value)

    def _try(self, trial: Trial, fuel: int = _AMPLE_FUEL) -> _Run:
        trace = self.tracer.run(trial.case, fuel, is_trial=True)
        self.work += _PER_RUN + _PER_CALL * trace.calls + self.per_line * len(trace.path)
        return _Run(trial, trace)

    def _again(self, run: _Run) -> _Run:
        """With little more fuel than that run took, since many a mutation makes a loop endless."""
        return self._try(run.trial, _LEAST_FUEL + (0 if run.ran_on else 4 * len(run.trace.path)))

    def _runs_until(self, trials: list[Trial], hopeless: Callable[[list[_Run]], bool]) -> list[_Run]:
        runs = []
        for trial in trials:
            run = self._try(trial)
            if not (run.ran_on and trial in self.cut_short):
                runs.append(run)
                if not run.passed and hopeless(_wrong(runs)):
                    break
        return runs

    @contextmanager
    def _applied(self, function: Function, mutation: Mutation) -> Iterator[None]:
        self.work += _PER_NODE * function.size
        with mutation.applied(), self.tracer.swapped(function, function.compiled()):
            yield

    @contextmanager
    def _own_globals(self) -> Iterator[None]:
        """A mutation may change any variable that it can name. So it gets copies, and a sink for each open file."""
        with ExitStack() as stack:
            for function in self.functions:
                namespace = self.tracer.loader.object_of(function).__globals__
                named = {node.id for node in ast.walk(function.node) if isinstance(node, ast.Name)}
                for name in named & namespace.keys():
                    value = namespace[name]
                    stack.callback(namespace.__setitem__, name, value)
                    with suppress(Exception):  # A module cannot be copied, and need not be.
                        namespace[name] = io.StringIO() if isinstance(value, io.IOBase) else copy.deepcopy(value)
            yield


_BROADLY = {"tuple": "list", "set": "list", "float": "array"}  # Kinds that are mistaken for each other.


def _places(change: _Candidate) -> tuple[Place, ...]:
    return tuple((change.edit.filename, line) for line in change.mutation.lines)


def _wrong(runs: list[_Run]) -> list[_Run]:
    return [run for run in runs if not run.passed]


def _spread(runs: list[_Run], count: int) -> list[_Run]:
    return runs[:: -(-len(runs) // count)] if runs else []


def _formula(slot: Slot) -> Counter[str]:
    """The names and operators of an expression that is large enough to be a step of its own, and else nothing."""
    stands_alone = slot.field in ("value", "elts", "values", "body", "orelse") and isinstance(slot.node, ast.expr)
    if not stands_alone or isinstance(slot.parent, ast.Attribute | ast.Subscript | ast.BoolOp):
        return Counter()
    parts = [node for node in ast.walk(slot.node) if isinstance(node, ast.Name | ast.Attribute | ast.operator)]
    words = Counter(getattr(node, "id", None) or getattr(node, "attr", type(node).__name__) for node in parts)
    return words if words.total() >= _GUESS_SIZE and not isinstance(slot.node, ast.List | ast.Tuple) else Counter()


def _agreement(value: Any, answer: Any) -> float:
    """The share of the answer that the value has right. The right form counts for a little."""
    if isinstance(value, dict) and isinstance(answer, dict):
        value, answer = [value.get(key) for key in answer], list(answer.values())
    if isinstance(value, list) and isinstance(answer, list):
        return (sum(map(_agreement, value, answer)) + 0.1) / (max(len(value), len(answer)) + 0.1)
    return 1 if alike(value, answer) else 0.05 * (type(value) is type(answer))
