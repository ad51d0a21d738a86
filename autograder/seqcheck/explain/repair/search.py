"""Trying edits, the likeliest first, until the function is right on every trial.

The search is bounded by a count of the work done, never by the clock, so it finds the same on every machine.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field, replace
from typing import Any

from seqcheck.core.suite import seed_globals
from seqcheck.explain.diagnosis import is_telling
from seqcheck.explain.outcomes import alike
from seqcheck.explain.repair.crashes import behind_exception, endless_loop
from seqcheck.explain.repair.edits import Edit
from seqcheck.explain.repair.kinds import Kinds
from seqcheck.explain.repair.running import Place, Run, Trial, run_trial, swapped
from seqcheck.explain.repair.workbench import BORROWED, Function, Step, Workbench
from seqcheck.source.effort import live_words, words_of

# Work is counted in units of about a microsecond.
_PER_NODE, _PER_RUN, _PER_CALL = 4, 40, 2
_PER_LINE, _PER_LINE_ON_ARRAYS = 1, 6
# The shares of the budget: for the code as it is, one edit, and edits that are borrowed.
_SURVEY, _ALONE, _BORROWING = 0.05, 0.5, 0.18
_AFTER_LEADS = (0.22, 0.1, 0.05, 0.05)  # For a second edit after each of the first ones that got furthest.
_AMPLE_FUEL, _LEAST_FUEL = 30_000, 600  # Lines of the student's code in one run.
_LONG = 4000
_MOST_REPAIRS = 5
_KEPT_FAILING, _KEPT_PASSING = 8, 12  # Trials that every promising edit is ranked on.
_UNUSABLE = (SyntaxError, ValueError, TypeError, RecursionError, SystemError)  # An edit that does not compile.


@dataclass(frozen=True)
class Repair:
    steps: tuple[Step, ...]
    places: tuple[Place, ...]
    misses: int = 0  # Trials from hidden tests on which it differs from the reference.


@dataclass
class Findings:
    repairs: list[Repair] = field(default_factory=list)  # Each is right on every trial, and mends other lines.
    raised: list[Place] = field(default_factory=list)
    endless: list[Place] = field(default_factory=list)
    gains: list[tuple[Place, float]] = field(default_factory=list)  # The share of failures that an edit there mends.
    work: int = 0


class Search:
    """`names` are the top-level definitions that may be edited. `budget` is in units of work.

    `suspects` are the lines that are likeliest to be faulty. Edits there are tried sooner.
    """

    def __init__(
        self,
        bench: Workbench,
        names: set[str],
        student: Any,
        trials: list[Trial],
        budget: float,
        suspects: Sequence[Place] = (),
    ) -> None:
        self.bench, self.student, self.trials, self.budget = bench, student, trials, budget
        self.suspects = suspects
        self.functions = [function for function in bench.functions(names) if function.loaded]
        self.files = {source.filename for source in bench.loader.program.modules.values()}
        self.per_line = _PER_LINE
        self.found = Findings()
        self.ranked_on: list[Trial] = []
        self.leads: dict[str, tuple[tuple[float, ...], Repair]] = {}  # The first edit that behaves in each way.
        self.words = {f: (live_words(f.node), set(words_of(f.node))) for f in self.functions}
        self.reached: set[Place] = set()
        self.tolerated = 0
        self.cut_short: set[Trial] = set()  # By an exception, so that nobody knows how long they are.

    def glance(self) -> Findings:
        """Only run the code as it is, for the lines of an exception or an endless loop."""
        self._survey()
        return self.found

    def run(self, strict: bool = True) -> Findings:
        """Unless `strict`, a repair may miss a few hidden trials, whose tests may allow for ties or for rounding."""
        failing = self._survey()
        hidden_failures = sum(run.trial.hidden for run in failing)
        self.tolerated = 0 if strict or hidden_failures == len(failing) else hidden_failures // 2
        if not failing:
            return self.found
        # A loop that never ends most often lacks a statement, and those are in tier 3.
        self._explore(Repair((), ()), [3, 1, 2] if failing[0].endless else [1, 2, 3, 4], _ALONE)
        for lead, share in zip(self._best_leads(), _AFTER_LEADS):
            self._explore(lead, [1, 2, 3], share)
        if self.bench.donors:
            self._explore(Repair((), ()), [BORROWED], _BORROWING / 3)
            for _ in range(2):
                for lead in self._best_leads()[:2]:
                    self._explore(lead, [BORROWED, 1, 2, 3], _BORROWING / 6)
        self.found.repairs.sort(key=lambda repair: repair.misses)
        return self.found

    def _try(self, trial: Trial, fuel: int = _AMPLE_FUEL) -> Run:
        if trial.case.scenario:
            seed_globals()
        run = run_trial(trial, self.student, self.files, fuel)
        self.found.work += _PER_RUN + _PER_CALL * run.calls + self.per_line * len(run.path)
        return run

    def _survey(self) -> list[Run]:
        """Run the code as it is, and choose the trials that edits are ranked on."""
        runs: list[Run] = []
        for trial in self.trials:
            if self.found.work > self.budget * _SURVEY and _wrong(runs):
                break
            run = self._try(trial)
            runs += [run] if run.passed or not trial.guard else []
        self._note_crashes(_wrong(runs))
        # A long input only slows the search, and is easily taken for an endless loop. The suite will try it anyway.
        short = [run for run in runs if len(run.path) < _LONG]
        runs = short if _wrong(short) else short + _wrong(runs)[:1]
        self.trials, self.reached = [run.trial for run in runs], {place for run in runs for place in run.path}
        self.cut_short = {run.trial for run in runs if run.error}
        kept = _spread(_wrong(runs), _KEPT_FAILING) + _spread([run for run in runs if run.passed], _KEPT_PASSING)
        self.ranked_on = [run.trial for run in kept]
        return _wrong(runs)

    def _note_crashes(self, failing: list[Run]) -> None:
        for run in failing:
            if run.endless:
                self.found.endless = self.found.endless or endless_loop(run, self.functions)
            elif run.error:
                self.found.raised = self.found.raised or behind_exception(run, self.functions)

    def _best_leads(self) -> list[Repair]:
        """The edits that got furthest. Each is followed once."""
        best = sorted(self.leads, key=lambda key: self.leads[key][0], reverse=True)[: len(_AFTER_LEADS)]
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
            self.per_line = _PER_LINE_ON_ARRAYS if kinds.has_seen("array") else _PER_LINE
            for step, function, edit in self._candidates(tiers, set(failing[0].path)):
                if self.found.work > limit or len(self.found.repairs) >= _MOST_REPAIRS:
                    return
                places = tuple((step.filename, line) for line in edit.lines)
                if not self._is_known(places) and all(kinds.allow(*need) for need in edit.needs):
                    self._consider(Repair((*start.steps, step), start.places + places), function, edit, failing)

    def _candidates(self, tiers: list[int], reached: set[Place]) -> Iterator[tuple[Step, Function, Edit]]:
        """Edits at or next to the lines that the failing run reached. Once one repairs, only the likeliest go on."""
        for tier, at_suspects in _rounds(tiers) if self.suspects else [(tier, False) for tier in tiers]:
            for function in self.functions if tier <= 2 or not self.found.repairs else ():
                yield from self._edits_of(function, tier, reached, at_suspects)

    def _edits_of(
        self, function: Function, tier: int, reached: set[Place], at_suspects: bool
    ) -> Iterator[tuple[Step, Function, Edit]]:
        """Those at the suspect lines, or those at the others."""
        filename, first = function.source.filename, function.node.lineno
        lines = {line for place in reached if function.holds(*place) for line in (place[1], place[1] + 1)}
        suspected = {line for name, line in self.suspects if function.holds(name, line)}
        if not lines or (at_suspects and not suspected):
            return
        for number, edit in enumerate(self.bench.edits(function, tier)):
            self.found.work += _PER_NODE
            is_reached = not lines.isdisjoint(edit.lines) or first in edit.lines
            if is_reached and at_suspects == bool(suspected.intersection(edit.lines)):
                yield Step(filename, first, tier, number), function, edit

    def _is_known(self, places: tuple[Place, ...]) -> bool:
        """Whether these lines already have two repairs. A second is kept in case the first fails the whole suite."""
        return sum(places[0] in repair.places for repair in self.found.repairs) >= 2

    def _consider(self, repair: Repair, function: Function, edit: Edit, failing: list[Run]) -> None:
        """Most edits are dismissed on the first failing trial. The rest are repairs, or leads for a further edit."""
        self.found.work += _PER_NODE * function.size
        with suppress(*_UNUSABLE), edit.applied(), swapped(function, function.compiled()):
            before, after = failing[0], self._again(failing[0])
            unchanged = alike(after.value, before.value) and set(after.path) <= set(before.path)
            if after.endless or unchanged:
                return
            if after.passed or (not after.error and len(failing) > 1 and self._again(failing[-1]).passed):
                self._rank(repair, function, len(failing))
            elif _closeness(after) > _closeness(before):
                failures = len(failing) if _is_near(after) else math.inf
                self._add_lead(repair, repr(after.value), (-failures, *_closeness(after)))

    def _again(self, run: Run) -> Run:
        """With little more fuel than that run took, since many an edit makes a loop endless."""
        return self._try(run.trial, _LEAST_FUEL + (0 if run.endless else 4 * len(run.path)))

    def _rank(self, repair: Repair, function: Function, failures_before: int) -> None:
        runs = self._runs_until(self.ranked_on, lambda wrong: len(wrong) > failures_before or wrong[-1].endless)
        wrong = _wrong(runs)
        if self._is_tolerable(wrong):
            others = [trial for trial in self.trials if trial not in self.ranked_on]
            missed = _wrong(self._runs_until(others, lambda more: not self._is_tolerable(wrong + more)))
            if self._is_tolerable(wrong + missed):
                if self._keeps_the_work(function, runs):
                    self.found.repairs.append(replace(repair, misses=len(wrong + missed)))
                return
            wrong.append(missed[-1])
            self.ranked_on.insert(1, missed[-1].trial)  # It may catch out later edits too.
        if len(repair.steps) == 1 and len(wrong) < failures_before and not wrong[-1].endless:
            self.found.gains += [(place, 1 - len(wrong) / failures_before) for place in repair.places]
        if len(wrong) <= failures_before and not wrong[-1].endless:
            behaviour = repr([run.value for run in wrong[:2]] + [len(wrong)])
            self._add_lead(repair, behaviour, (-len(wrong), *_closeness(wrong[0])))

    def _is_tolerable(self, wrong: list[Run]) -> bool:
        return len(wrong) <= self.tolerated and all(run.trial.hidden and not run.error for run in wrong)

    def _runs_until(self, trials: list[Trial], hopeless: Callable[[list[Run]], bool]) -> list[Run]:
        runs = []
        for trial in trials:
            run = self._try(trial)
            if run.endless and trial in self.cut_short:
                continue
            runs.append(run)
            if not run.passed and hopeless(_wrong(runs)):
                break
        return runs

    def _keeps_the_work(self, function: Function, runs: list[Run]) -> bool:
        """An edit that makes most of a function needless has written a new one, and points at no fault."""
        before = {place for place in self.reached if function.holds(*place)}
        still_run = before & {place for run in runs for place in run.path}
        live_before, all_before = self.words[function]
        still_live = live_words(function.node) & all_before
        kept = len(still_run) >= len(before) / 2 and len(still_live) >= len(live_before) / 2
        return kept or len(before) <= 3

    def _add_lead(self, repair: Repair, behaviour: str, rank: tuple[float, ...]) -> None:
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


def _rounds(tiers: list[int]) -> list[tuple[int, bool]]:
    """Each tier at the suspect lines and at the others. The large tiers wait for all of the suspects' edits."""
    rounds = [(tier, at_suspects) for tier in tiers for at_suspects in (True, False)]
    return sorted(rounds, key=lambda round: round[0] > 2 and not round[1])


def _wrong(runs: list[Run]) -> list[Run]:
    return [run for run in runs if not run.passed]


def _spread(runs: list[Run], count: int) -> list[Run]:
    return runs[:: -(-len(runs) // count)] if runs else []


def _closeness(run: Run) -> tuple[float, float]:
    """A result is closer than an exception, and an exception is closer the more lines came before it.

    The closest wrong result is one that a single known mistake explains.
    """
    if run.endless or run.error:
        return (-1 if run.endless else 0), len(set(run.path))
    return 1, 1 if _is_near(run) else _agreement(run.value, run.trial.answer)


def _is_near(run: Run) -> bool:
    return is_telling(run.value) and any(alike(run.value, value) for value in run.trial.near)


def _agreement(value: Any, answer: Any) -> float:
    """The share of the answer that the value has right. The right form counts for a little."""
    if isinstance(value, dict) and isinstance(answer, dict):
        value, answer = [value.get(key) for key in answer], list(answer.values())
    if isinstance(value, list) and isinstance(answer, list):
        return (sum(map(_agreement, value, answer)) + 0.1) / (max(len(value), len(answer)) + 0.1)
    return 1 if alike(value, answer) else 0.05 * (type(value) is type(answer))
