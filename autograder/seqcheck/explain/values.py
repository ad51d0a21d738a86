"""Digests of the values in a trace. With them, a student's values are compared with right ones that stay secret.

They ignore how values are held: a loop over cells matches one array, and a dict of counts a table that has zeros too.
"""

import ast
import base64
import functools
import math
import zlib
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, NamedTuple

from seqcheck.explain.cases import Case, Outcome
from seqcheck.explain.trace import AMPLE, Probe, Trace, Tracer, leaves, run_cases
from seqcheck.source.loader import Loader
from seqcheck.source.program import Place

_WIDTH = 4  # Characters of a digest.
_MOST_INPUTS = 6  # Whose values are followed, to see how far a wrong answer gets.
_MOVERS = {"float", "int", "list", "tuple", "set", "dict", "defaultdict", "zip", "enumerate", "append", "extend"}
_MOVERS |= {"len", "range", "item", "tolist", "items", "zeros", "empty", "size", "array", "tensor", "stack"}
_ASKEW = 1.0000137  # Keeps round numbers off the boundaries of rounding, where float32 and float64 would part.


class Digests(NamedTuple):
    """What one expression gave in one run."""

    wholes: frozenset[str]  # Of all its values and of its last, each in order and sorted.
    fractions: frozenset[str]  # Of each number that is neither whole nor in the input. Those seldom agree by chance.

    def is_among(self, known: set[str]) -> bool:
        return not self.wholes.isdisjoint(known) or (bool(self.fractions) and self.fractions <= known)


class Intermediate(NamedTuple):
    """What one expression gave on each of some inputs."""

    by_input: tuple[Digests | None, ...]
    is_built_up: bool  # It is a table, a list or a total that statements fill bit by bit.


@dataclass(frozen=True)
class Followed:
    """An exercise's outcomes on some inputs, and the values on the way to them."""

    outcomes: list[Outcome]
    steps: list[Intermediate]
    given: list[Intermediate]  # The arguments, which take no work.


def follow(loader: Loader, name: str, cases: list[Case]) -> Followed:
    tracer, program = Tracer(loader), loader.program
    outcomes = [trace.outcome for trace in run_cases(tracer, cases, [AMPLE] * len(cases))]
    chosen = cases[:: 1 + len(cases) // (2 * _MOST_INPUTS)][-_MOST_INPUTS:]
    with tracer.watching(program.functions(program.own_code(name, loader.manifest.homes))):
        found = [digests_of(tracer.run(case, is_trial=True)) for case in chosen]
    probes = dict.fromkeys(probe for digests in found for probe in digests)
    steps = {
        probe: Intermediate(tuple(digests.get(probe) for digests in found), _is_built_up(probe)) for probe in probes
    }
    worked_out = [step for p, step in steps.items() if step.is_built_up or (p.role == "computed" and computes(p.node))]
    given = [step for probe, step in steps.items() if probe.role == "given" and probe.function.top.name == name]
    return Followed(outcomes, worked_out, given)


def _is_built_up(probe: Probe) -> bool:
    return probe.role == "whole" or (probe.role == "stored" and isinstance(probe.statement, ast.AugAssign | ast.Expr))


def computes(node: ast.expr) -> bool:
    """Whether an expression works something out, and does not only pass values on or pack them."""
    match node:
        case ast.Call(ast.Name(name) | ast.Attribute(_, name)):
            return name not in _MOVERS and not name[0].isupper()
    return isinstance(node, ast.BinOp | ast.BoolOp | ast.Compare | ast.IfExp | ast.JoinedStr | ast.Slice | ast.Call)


def digests_of(trace: Trace) -> dict[Probe, Digests]:
    """For each probe that saw data, in the order of their first values."""
    seen: dict[Probe, list[list[Any]]] = defaultdict(list)
    for probe, data, _ in trace.values:
        if probe.role != "read" and (parts := leaves(_in_order(data))) != [None]:
            seen[probe].append(parts)
    first_call = [value for value in trace.values if value.call == 0 and value.probe.role == "given"]
    given = {_rounded(leaf) for value in first_call for leaf in leaves(value.data)}
    return {probe: _digests(values, given) for probe, values in seen.items() if any(values)}


def all_digests(trace: Trace, places: Collection[Place] | None = None) -> set[str]:
    """Of the whole run, or of the expressions on these lines."""
    found = [
        d for probe, d in digests_of(trace).items() if places is None or (probe.place[0], probe.node.lineno) in places
    ]
    return {digest for digests in found for part in digests for digest in part}


def split_digests(text: str) -> set[str]:
    return {text[start : start + _WIDTH] for start in range(0, len(text), _WIDTH)}


def _in_order(data: Any) -> Any:
    return {key: data[key] for key in sorted(data, key=repr)} if isinstance(data, dict) else data


def _digests(values: list[list[Any]], given: set[str]) -> Digests:
    joined = [_rounded(leaf) for parts in values for leaf in parts]
    last = joined[len(joined) - len(values[-1]) :]
    sequences = [joined, last, *(sorted(text for text in part if text != "0") for part in (joined, last))]
    fractions = {_rounded(leaf) for parts in values for leaf in parts if type(leaf) is float and leaf % 1 > 0} - given
    wholes = frozenset(_digest(" ".join(sequence)) for sequence in sequences if sequence)
    return Digests(wholes or frozenset([_digest(" ".join(joined))]), frozenset(map(_digest, fractions - {"0"})))


@functools.lru_cache(20_000)
def _rounded(leaf: Any) -> str:
    if not isinstance(leaf, int | float):
        return repr(leaf)
    if isinstance(leaf, int) and abs(leaf) > 2**63:
        return "huge"
    return "0" if abs(leaf) < 1e-6 else f"{leaf * _ASKEW:.4g}" if math.isfinite(leaf) else str(leaf)


def _digest(text: str) -> str:
    return base64.b64encode(zlib.crc32(text.encode(errors="replace")).to_bytes(4)[1:]).decode()
