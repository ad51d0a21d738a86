"""How likely each statement is to be the faulty one, by the signs that the traces give."""

import ast
import math
import traceback
from collections import defaultdict
from collections.abc import Collection, Mapping
from typing import NamedTuple

from seqcheck.explain.trace import TAIL, Probe, Trace, leaves
from seqcheck.explain.values import Digests, computes, digests_of
from seqcheck.source.dataflow import Dataflow, head_of, writes_into_arguments
from seqcheck.source.program import Function, Place

# What each sign adds to the logarithm of a statement's odds. `benchmarks/local_lines.py --fit` fits them,
# but for the endless loop, the missed return and the changed argument, which are too rare there.
WEIGHTS: dict[str, float] = {
    # Coverage
    "failing cases run it": 1.7,
    "passing cases run it": -1.6,
    "guards what few passing cases run": 0.5,
    # How a failing run ends
    "raises": 0.9,
    "is in the endless loop": 1.0,
    "decides on a refusal that was due": 0.4,
    "ends a run with no result": 1.0,
    "ends a run that should raise": 0.5,
    "is the return that a call misses": 6.0,
    "changes an argument": 3.0,
    # Values
    "feeds a right value": -0.3,
    "turns right values wrong": 0.6,
    "makes the second wrong value": -0.8,
    "makes the first NaN": 0.4,
    "leads to the result": 0.6,
    "the checkpoint points at it": 0.3,
    "is most like the catalogued fault": 1.0,
    "shares values with the catalogued fault": 1.3,
    # The text
    "only moves values": -0.7,
    "is long": -1.1,
    "is a return": -1.1,
    "comes late": 1.4,
    # The search
    "a mutation gains": 1.7,
    "a mutation gains something": 1.0,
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
        self.paths = {case.trace: set(case.trace.path) for case in cases}
        missed = self._missed_returns(functions) if self.failing else []
        self.statements = [s for s in self.flow.function if self._share(s, self.failing) or s in missed]
        self.signs: dict[ast.stmt, Signs] = {statement: {} for statement in self.statements}
        if self.statements:
            self._read_coverage()
            self._read_endings()
            self._read_values()
            self._read_text()
            self._set("is the return that a call misses", missed)
            self._set("changes an argument", self._changing_arguments(functions))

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
        weights = {s: math.exp(sum(WEIGHTS[k] * v for k, v in self.signs[s].items())) for s in self.statements}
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
        is_unfinished = type(trace.error) is NotImplementedError
        self._set("raises", [s for s in raising if is_unfinished or not isinstance(s, ast.Raise)])
        refusals = [guard for s in self.flow.function if isinstance(s, ast.Raise) for guard in self.flow.guards(s)[:1]]
        self._set("decides on a refusal that was due", refusals if self.failing[0].should_raise else [])
        self._set("is in the endless loop", self._at(trace.path[-TAIL:]) if trace.outcome.ending == "ran on" else [])
        last = self._at([place for place in trace.path if self._at([place])][-1:]) if len(trace.path) < 999 else []
        self._set("ends a run with no result", last if trace.outcome.shown == "None" else [])
        self._set("ends a run that should raise", last if self.failing[0].should_raise else [])

    def _missed_returns(self, functions: list[Function]) -> list[ast.stmt]:
        """Where None is the trouble: the last `return` of each function that ran, and got to none of its own."""
        case, missed = self.failing[0], list[ast.stmt]()
        if case.trace.outcome.shown != "None" and "'NoneType'" not in str(case.trace.error):
            return []
        steps = traceback.walk_tb(case.trace.error.__traceback__) if case.trace.error else ()
        cut_short = {frame.f_code.co_name for frame, _ in steps}
        for function in (function for function in functions if function.node.name not in cut_short):
            own = [statement for statement, owner in self.flow.function.items() if owner is function]
            ran = [statement for statement in own if self._share(statement, [case])]
            if ran and not any(isinstance(statement, ast.Return) for statement in ran):
                missed += [s for s in own if isinstance(s, ast.Return) and s.value][-1:]
        return missed

    def _changing_arguments(self, functions: list[Function]) -> list[ast.stmt]:
        """Only where a case can tell. A helper may well fill a table that it is given, so it needs a broken promise."""
        trace = self.failing[0].trace
        own = [function for function in functions if function.top.name == self.name and trace.case.scenario]
        chosen = functions if trace.outcome.ending == "broke a promise" else own
        return [statement for function in chosen for statement in writes_into_arguments(function)]

    def _read_values(self) -> None:
        """Which statements make values that right solutions make too, and which make the first that they do not."""
        is_right = self._verdicts()
        right = {s for s in is_right if is_right[s] and not isinstance(s, ast.Return)}
        cleared = self.flow.behind({s for s in right if not (_only_moves(s) or isinstance(s, ast.If | ast.While))})
        doubtful = [s for s in is_right if s not in right and s not in cleared and not _only_moves(s)]
        first_nans = set(map(self._first_nan, self.failing)) - set(map(self._first_nan, self.passing))
        self._set("feeds a right value", cleared)
        self._set("turns right values wrong", [s for s in doubtful if not set(self.flow.sources[s]) & set(doubtful)])
        self._set("makes the second wrong value", doubtful[1:2])
        self._set("makes the first NaN", first_nans)
        self._set("leads to the result", self.flow.behind(self.flow.outputs(self.name)))

    def _verdicts(self) -> dict[ast.stmt, bool]:
        """Whether each statement's value is a right one in every failing case, in the order of their first values."""
        verdicts: dict[ast.stmt, bool] = {}
        for case in (case for case in self.failing if case.right):
            own: dict[ast.stmt, list[Digests]] = defaultdict(list)
            for probe, digests in digests_of(case.trace).items():
                if _is_its_value(probe):
                    own[probe.statement].append(digests)
            for statement, made in own.items():
                is_right = any(digests.is_among(case.right) for digests in made)
                verdicts[statement] = verdicts.get(statement, True) and is_right
        return verdicts

    def _first_nan(self, case: Observation) -> ast.stmt | None:
        made = (value for value in case.trace.values if value.probe.role == "computed")
        return next((v.probe.statement for v in made if any(x != x or x == math.inf for x in leaves(v.data))), None)

    def _read_text(self) -> None:
        for statement, signs in self.signs.items():
            signs["only moves values"] = _only_moves(statement)
            signs["is long"] = min(len(head_of(statement)) / 20, 1)
            signs["is a return"] = isinstance(statement, ast.Return)
            signs["comes late"] = self.statements.index(statement) / len(self.statements)


def _is_its_value(probe: Probe) -> bool:
    """Whether a probe sees what its statement stores, returns, tests or loops over."""
    statement = probe.statement
    main = getattr(statement, "value", None) or getattr(statement, "test", None) or getattr(statement, "iter", None)
    return probe.role in ("stored", "whole") or (probe.role == "computed" and probe.node is main)


def _only_moves(statement: ast.stmt) -> bool:
    """Whether it passes values on, or packs them, without working anything out."""
    return not isinstance(statement, ast.AugAssign) and not any(map(computes, head_of(statement)))
