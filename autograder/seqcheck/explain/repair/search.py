"""Trying edits, the likeliest first, until the function is right on every trial.

The search is bounded by a count of the work done, never by the clock, so it finds the same on every machine.
"""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any

from seqcheck.core.suite import seed_globals
from seqcheck.explain.outcomes import alike
from seqcheck.explain.repair.crashes import behind_exception, endless_loop
from seqcheck.explain.repair.edits import Edit
from seqcheck.explain.repair.running import Kinds, Place, Run, Trial, run_trial, swapped
from seqcheck.explain.repair.workbench import BORROWED, Function, Step, Workbench
from seqcheck.source.effort import live_words

# Work is counted in units of about a microsecond.
_PER_NODE, _PER_RUN, _PER_CALL = 4, 40, 2
_PER_LINE, _PER_LINE_ON_ARRAYS = 1, 6
# The shares of the budget: for one edit, for a second after each lead, and for edits that are borrowed.
_ALONE, _AFTER_A_LEAD, _BORROWING = 0.4, 0.08, 0.3
_LEADS = 4
_MOST_REPAIRS = 5
_KEPT_FAILING, _KEPT_PASSING = 8, 12  # Trials that every promising edit is ranked on.
_UNUSABLE = (SyntaxError, ValueError, TypeError, RecursionError, SystemError)  # An edit that does not compile.


@dataclass(frozen=True)
class Repair:
    steps: tuple[Step, ...]
    places: tuple[Place, ...]


@dataclass
class Findings:
    repairs: list[Repair] = field(default_factory=list)  # Each is right on every trial, and mends other lines.
    raised: list[Place] = field(default_factory=list)
    endless: list[Place] = field(default_factory=list)
    work: int = 0


class Search:
    """`names` are the top-level definitions that may be edited. `budget` is in units of work."""

    def __init__(self, bench: Workbench, names: set[str], student: Any, trials: list[Trial], budget: float) -> None:
        self.bench, self.student, self.trials, self.budget = bench, student, trials, budget
        self.functions = [function for function in bench.functions(names) if function.loaded]
        self.files = {source.filename for source in bench.loader.program.modules.values()}
        self.per_line = _PER_LINE_ON_ARRAYS if bench.loader.manifest.requires else _PER_LINE
        self.found = Findings()
        self.ranked_on: list[Trial] = []
        self.leads: dict[str, tuple[tuple[float, ...], Repair]] = {}  # The first edit that behaves in each way.
        self.words = {function: live_words(function.node) for function in self.functions}
        self.reached: set[Place] = set()

    def run(self) -> Findings:
        failing = self._survey()
        if not failing:
            return self.found
        self._note_crashes(failing)
        self._explore(Repair((), ()), [1, 2, 3, 4], _ALONE)
        for lead in self._best_leads():
            self._explore(lead, [1, 2, 3], _AFTER_A_LEAD)
        if self.bench.donors:
            self._explore(Repair((), ()), [BORROWED], _BORROWING / 3)
            for _ in range(2):
                for lead in self._best_leads()[:2]:
                    self._explore(lead, [BORROWED, 1, 2, 3], _BORROWING / 6)
        return self.found

    def _try(self, trial: Trial) -> Run:
        if trial.case.scenario:
            seed_globals()
        run = run_trial(trial, self.student, self.files)
        self.found.work += _PER_RUN + _PER_CALL * run.calls + self.per_line * len(run.path)
        return run

    def _survey(self) -> list[Run]:
        """Run the code as it is, and choose the trials that edits are ranked on."""
        runs: list[Run] = []
        for trial in self.trials:
            if self.found.work > self.budget * _AFTER_A_LEAD and any(
                not (run.passed or run.trial.guard) for run in runs
            ):
                break
            runs.append(self._try(trial))
            trial.fuel = 2000 if runs[-1].endless else 500 + 5 * len(runs[-1].path)
        runs = [run for run in runs if run.passed or not run.trial.guard]
        self.trials = [run.trial for run in runs]
        failing, passing = [run for run in runs if not run.passed], [run for run in runs if run.passed]
        self.reached = {place for run in runs for place in run.path}
        kept = _spread(failing, _KEPT_FAILING) + _spread(passing, _KEPT_PASSING)
        self.ranked_on = [run.trial for run in kept]
        return failing

    def _note_crashes(self, failing: list[Run]) -> None:
        for run in failing:
            if run.endless:
                self.found.endless = self.found.endless or endless_loop(run, self.functions)
            elif run.error:
                self.found.raised = self.found.raised or behind_exception(run, self.functions)

    def _best_leads(self) -> list[Repair]:
        """The edits that got furthest. Each is followed once."""
        best = sorted(self.leads, key=lambda key: self.leads[key][0], reverse=True)[:_LEADS]
        return [self.leads.pop(key)[1] for key in best]

    def _explore(self, start: Repair, tiers: list[int], share: float) -> None:
        """Try one more edit after those of `start`."""
        if self.found.repairs:
            return
        limit = self.found.work + share * self.budget
        with self._made(start.steps):
            failing = [run for run in map(self._try, self.ranked_on) if not run.passed]
            if not failing:
                return
            kinds = self._kinds(failing[0].trial)
            for step, function, edit in self._candidates(tiers, set(failing[0].path)):
                if self.found.work > limit or len(self.found.repairs) >= _MOST_REPAIRS:
                    return
                places = tuple((step.filename, line) for line in edit.lines)
                if not self._is_known(places) and all(kinds.allow(*need) for need in edit.needs):
                    self._consider(Repair((*start.steps, step), start.places + places), function, edit, failing)

    def _candidates(self, tiers: list[int], reached: set[Place]) -> Iterator[tuple[Step, Function, Edit]]:
        """Edits at or next to the lines that the failing run reached. Once one repairs, only the likeliest go on."""
        for tier in tiers:
            if self.found.repairs and tier > 2:
                return
            for function in self.functions:
                filename, first = function.source.filename, function.node.lineno
                lines = {line for place in reached if function.holds(*place) for line in (place[1], place[1] + 1)}
                for number, edit in enumerate(self.bench.edits(function, tier)) if lines else ():
                    self.found.work += _PER_NODE
                    if not lines.isdisjoint(edit.lines) or first in edit.lines:
                        yield Step(filename, first, tier, number), function, edit

    def _is_known(self, places: tuple[Place, ...]) -> bool:
        """Whether these lines already have two repairs. A second is kept in case the first fails the whole suite."""
        return sum(places[0] in repair.places for repair in self.found.repairs) >= 2

    def _consider(self, repair: Repair, function: Function, edit: Edit, failing: list[Run]) -> None:
        self.found.work += _PER_NODE * function.size
        with suppress(*_UNUSABLE), edit.applied(), swapped(function, function.compiled()):
            first = self._try(failing[0].trial)
            if first.endless or (
                alike(first.value, failing[0].value) and len(set(first.path)) <= len(set(failing[0].path))
            ):
                return
            if not first.passed and (first.error or len(failing) == 1 or not self._try(failing[-1].trial).passed):
                if _closeness(first) > _closeness(failing[0]):
                    self._add_lead(repair, function, repr(first.value), (-99, *_closeness(first)))
                return
            runs = self._ranking_runs(allowed=len(failing))
            wrong = [number for number, run in enumerate(runs) if not run.passed]
            if not wrong and self._passes_the_rest() and self._keeps_the_work(function, runs):
                self.found.repairs.append(repair)
            elif 0 < len(wrong) <= len(failing):
                self._add_lead(repair, function, repr(wrong), (-len(wrong), -len(repair.steps)))

    def _ranking_runs(self, allowed: int) -> list[Run]:
        """It stops once more have failed than are `allowed`."""
        runs = []
        for trial in self.ranked_on:
            runs.append(self._try(trial))
            if (allowed := allowed - (not runs[-1].passed)) < 0:
                break
        return runs

    def _passes_the_rest(self) -> bool:
        """A trial that catches out a promising edit is used to rank the later ones."""
        for trial in self.trials:
            if trial not in self.ranked_on and not self._try(trial).passed:
                self.ranked_on.insert(1, trial)
                return False
        return True

    def _keeps_the_work(self, function: Function, runs: list[Run]) -> bool:
        """An edit that makes most of a function needless has written a new one, and points at no fault."""
        before = {place for place in self.reached if function.holds(*place)}
        still_run = before & {place for run in runs for place in run.path}
        words = self.words[function]
        kept = len(still_run) >= len(before) / 2 and len(live_words(function.node) & words) >= len(words) / 2
        return kept or len(before) <= 3

    def _add_lead(self, repair: Repair, function: Function, behaviour: str, rank: tuple[float, ...]) -> None:
        if len(repair.steps) < 3:
            self.leads.setdefault(f"{len(repair.steps)} {behaviour}", (rank, repair))

    @contextmanager
    def _made(self, steps: tuple[Step, ...]) -> Iterator[None]:
        with ExitStack() as stack:
            for step in steps:
                function, edit = self.bench.edit(step)
                stack.enter_context(edit.applied())
                stack.enter_context(swapped(function, function.compiled()))
            yield

    def _kinds(self, trial: Trial) -> Kinds:
        kinds = Kinds()
        with ExitStack() as stack:
            for function in self.functions:
                with suppress(*_UNUSABLE):
                    stack.enter_context(swapped(function, kinds.watching(function)))
            for each in [trial, *self.ranked_on[-2:]]:
                self._try(each)
        return kinds


def _spread(runs: list[Run], count: int) -> list[Run]:
    return runs[:: -(-len(runs) // count)] if runs else []


def _closeness(run: Run) -> tuple[float, float]:
    """A result is closer than an exception, and an exception is closer the more lines came before it."""
    if run.endless or run.error:
        return (-1 if run.endless else 0), len(set(run.path))
    return 1, _agreement(run.value, run.trial.answer)


def _agreement(value: Any, answer: Any) -> float:
    """The share of the answer that the value has right. The right form counts for a little."""
    if isinstance(value, dict) and isinstance(answer, dict):
        value, answer = [value.get(key) for key in answer], list(answer.values())
    if isinstance(value, list) and isinstance(answer, list):
        return (sum(map(_agreement, value, answer)) + 0.1) / (max(len(value), len(answer)) + 0.1)
    return 1 if alike(value, answer) else 0.05 * (type(value) is type(answer))
