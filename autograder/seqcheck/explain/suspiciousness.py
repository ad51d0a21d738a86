"""How likely each statement is to be the faulty one, by the signs that the traces give."""

import ast
import math
import traceback
from collections import defaultdict
from collections.abc import Collection, Mapping
from typing import NamedTuple

from seqcheck.explain.trace import TAIL, Probe, Trace, leaves
from seqcheck.explain.values import Digests, computes, digests_of
from seqcheck.source.dataflow import Dataflow, head_of, reads, writes
from seqcheck.source.program import Function, Place

# What each sign adds to the logarithm of a statement's odds. `benchmarks/fit_signs.py` fits them.
WEIGHTS: dict[str, float] = {
    "failing cases run it": 2.7,
    "passing cases run it": -1.5,
    "raises": 3.0,
    "feeds the exception": 1.0,
    "is in the endless loop": 2.0,
    "has a right value": -1.0,
    "makes the first wrong value": 1.0,
    "only moves values": -0.8,
    "a mutation gains": 3.0,
}


class Observation(NamedTuple):
    """The trace of one case with its values, and the digests of those that right solutions make there."""

    trace: Trace
    passed: bool
    right: set[str]
    should_raise: bool


Signs = dict[str, float]  # Each is between 0 and 1.


class Suspects:
    """The statements of an exercise that its failing cases run."""

    def __init__(self, name: str, functions: list[Function], cases: list[Observation]) -> None:
        self.name, self.flow = name, Dataflow(functions)
        self.failing, self.passing = ([case for case in cases if case.passed == way] for way in (False, True))
        self.digests = {case.trace: digests_of(case.trace) for case in cases}
        self.paths = {case.trace: set(case.trace.path) for case in cases}
        self.statements = [statement for statement in self.flow.function if self._share(statement, self.failing)]
        self.signs: dict[ast.stmt, Signs] = {statement: {} for statement in self.statements}
        if self.statements:
            self._read_coverage()
            self._read_endings()
            self._read_values()
            self._read_text()

    def mark(self, sign: str, strengths: Mapping[Place, float]) -> None:
        """Add a sign from elsewhere."""
        for statement in self.statements:
            self.signs[statement][sign] = max((strengths.get(place, 0) for place in self._places(statement)), default=0)

    def mark_like(self, fault: set[str], trace: Trace) -> None:
        """Mark the statements that make what the faulty lines of a catalogued mistake make, on the case of `trace`."""
        shared: dict[ast.stmt, set[str]] = defaultdict(set)
        for probe, digests in digests_of(trace).items():
            shared[probe.statement] |= fault & (digests.wholes | digests.fractions)
        counts = {statement: len(shared[statement]) for statement in self.statements}
        best = max(counts.values(), default=0)
        for statement, count in counts.items():
            self.signs[statement]["shares values with the catalogued fault"] = count / max(len(fault), 1)
        self._set("is most like the catalogued fault", [s for s, count in counts.items() if count == best > 0])

    def odds(self) -> dict[Place, float]:
        """By the line to show for each statement, the likeliest first. They add up to 1."""
        weights = {s: math.exp(sum(WEIGHTS.get(k, 0) * v for k, v in self.signs[s].items())) for s in self.statements}
        total, odds = sum(weights.values()), defaultdict[Place, float](float)
        for statement, weight in weights.items():
            odds[self.line_of(statement)] += weight / total
        return dict(sorted(odds.items(), key=lambda entry: -entry[1]))

    def odds_of_every_line(self) -> dict[Place, float]:
        odds = self.odds()
        return {place: odds[self.line_of(s)] for s in self.statements for place in self._places(s)}

    def line_of(self, statement: ast.stmt) -> Place:
        return self.flow.function[statement].source.filename, statement.lineno

    def _set(self, sign: str, statements: Collection[ast.stmt | None]) -> None:
        for statement in self.statements:
            self.signs[statement][sign] = statement in statements

    def _places(self, statement: ast.stmt) -> set[Place]:
        filename = self.flow.function[statement].source.filename
        return {(filename, line) for line in [statement.lineno, *(node.lineno for node in head_of(statement))]}

    def _share(self, statement: ast.stmt, cases: list[Observation]) -> float:
        places = self._places(statement)
        return sum(not places.isdisjoint(self.paths[case.trace]) for case in cases) / max(len(cases), 1)

    def _at(self, places: Collection[Place]) -> list[ast.stmt]:
        return [statement for statement in self.statements if not self._places(statement).isdisjoint(places)]

    def _read_coverage(self) -> None:
        for statement, signs in self.signs.items():
            signs["failing cases run it"] = self._share(statement, self.failing)
            signs["passing cases run it"] = self._share(statement, self.passing)
        partial = [s for s in self.statements if self.passing and self._share(s, self.passing) < 0.5]
        self._set("guards what few passing cases run", {guard for s in partial for guard in self.flow.guards(s)})

    def _read_endings(self) -> None:
        """How the first failing run ended: in an exception, in a loop, or without a result."""
        trace = self.failing[0].trace
        steps = traceback.walk_tb(trace.error.__traceback__) if trace.error else ()
        raising = [s for frame, line in steps for s in self._at([(frame.f_code.co_filename, line)])][-1:]
        is_refusal = (
            bool(raising) and isinstance(raising[0], ast.Raise) and type(trace.error) is not NotImplementedError
        )
        self._set("raises", [] if is_refusal else raising)
        self._set("feeds the exception", {source for s in raising for source in self.flow.sources[s]})
        self._set("guards the exception", {guard for s in raising for guard in self.flow.guards(s)[:1]})
        self._set("decides on a wrong refusal", self.flow.guards(raising[0])[:1] if is_refusal else [])
        refusals = [guard for s in self.flow.function if isinstance(s, ast.Raise) for guard in self.flow.guards(s)[:1]]
        self._set("decides on a refusal that was due", refusals if self.failing[0].should_raise else [])
        self._set("decides on a refusal", refusals)
        self._set("is in the endless loop", self._at(trace.path[-TAIL:]) if trace.outcome.ending == "ran on" else [])
        last = self._at([place for place in trace.path if self._at([place])][-1:]) if len(trace.path) < 999 else []
        self._set("ends a run with no result", last if trace.outcome.shown == "None" else [])
        self._set("ends a run that should raise", last if self.failing[0].should_raise else [])

    def _read_values(self) -> None:
        """Which statements make values that right solutions make too, and which make the first that they do not."""
        verdicts = {way: self._verdicts(cases) for way, cases in [(False, self.failing), (True, self.passing)]}
        outputs = self.flow.outputs(self.name)
        right = {s for s, share in verdicts[False].items() if share == 1 and not isinstance(s, ast.Return)}
        wrong = [s for s in verdicts[False] if s not in right]  # In the order of their first values.
        telling = {s for s in right if not _only_moves(s) and not isinstance(s, ast.If | ast.While)}
        cleared = self.flow.behind(telling)
        self._set("has a right value", right)
        self._set("feeds a right value", cleared)
        self._set("is right only in passing cases", [s for s in wrong if verdicts[True].get(s) == 1])
        self._set("is never right", [s for s in wrong if not verdicts[False][s] and not verdicts[True].get(s)])
        doubtful = [s for s in wrong if s not in cleared and not _only_moves(s)]
        self._set("makes the first wrong value", doubtful[:1])
        self._set("makes the second wrong value", doubtful[1:2])
        self._set("turns right values wrong", [s for s in doubtful if not set(self.flow.sources[s]) & set(doubtful)])
        self._set(
            "uses the last right value",
            [s for s in self.statements if s not in cleared and telling.intersection(self.flow.sources[s])],
        )
        self._set("makes the first wrong fraction", [self._first_wrong_fraction(cleared)])
        self._set(
            "makes the first NaN", {self._first_nan(c) for c in self.failing} - set(map(self._first_nan, self.passing))
        )
        self._set("leads to the result", self.flow.behind(outputs))
        self._set("is a result of right values", [s for s in outputs if set(self.flow.sources[s]) <= right])
        self._set("changes an argument", self._changing_arguments())

    def _verdicts(self, cases: list[Observation]) -> dict[ast.stmt, float]:
        """For each statement, the share of the cases in which its value is a right one."""
        found: dict[ast.stmt, list[bool]] = defaultdict(list)
        for case in (case for case in cases if case.right):
            own: dict[ast.stmt, list[Digests]] = defaultdict(list)
            for probe, digests in self.digests[case.trace].items():
                if _is_its_value(probe):
                    own[probe.statement].append(digests)
            for statement, made in own.items():
                found[statement].append(any(digests.is_among(case.right) for digests in made))
        return {statement: sum(verdicts) / len(verdicts) for statement, verdicts in found.items()}

    def _first_wrong_fraction(self, cleared: Collection[ast.stmt]) -> ast.stmt | None:
        case = self.failing[0]
        made = self.digests[case.trace].items()
        unknown = (probe for probe, digests in made if _is_its_value(probe) and digests.fractions - case.right)
        return next((probe.statement for probe in unknown if probe.statement not in cleared), None)

    def _first_nan(self, case: Observation) -> ast.stmt | None:
        made = (value for value in case.trace.values if value.probe.role == "computed")
        return next((v.probe.statement for v in made if any(x != x or x == math.inf for x in leaves(v.data))), None)

    def _changing_arguments(self) -> list[ast.stmt]:
        """Where a case finds that the caller's data has changed: the statements that change something in place."""
        outcome, case = self.failing[0].trace.outcome, self.failing[0].trace.case
        if outcome.ending != "broke a promise" and not (case.scenario and isinstance(outcome.value, bool)):
            return []
        plain = [
            s for s in self.statements if isinstance(s, ast.Assign) and isinstance(s.targets[0], ast.Name | ast.Tuple)
        ]
        return [s for s in self.statements if writes(s) and s not in plain and not isinstance(s, ast.For)]

    def _read_text(self) -> None:
        read = {name for statement in self.flow.function for name in reads(statement)}
        for statement, signs in self.signs.items():
            signs["only moves values"] = _only_moves(statement)
            signs["is long"] = min(len(head_of(statement)) / 20, 1)
            signs["is a loop"] = isinstance(statement, ast.For | ast.While)
            signs["is a branch"] = isinstance(statement, ast.If)
            signs["is a return"] = isinstance(statement, ast.Return)
            signs["is in a loop"] = bool(self.flow.loops_around(statement))
            signs["stores what is never read"] = not read.issuperset(writes(statement))
            signs["comes late"] = self.statements.index(statement) / len(self.statements)


def _is_its_value(probe: Probe) -> bool:
    """Whether a probe sees what its statement stores, returns, tests or loops over."""
    statement = probe.statement
    main = getattr(statement, "value", None) or getattr(statement, "test", None) or getattr(statement, "iter", None)
    return probe.role in ("stored", "whole") or (probe.role == "computed" and probe.node is main)


def _only_moves(statement: ast.stmt) -> bool:
    """Whether it passes values on, or packs them, without working anything out."""
    return not isinstance(statement, ast.AugAssign) and not any(map(computes, head_of(statement)))
