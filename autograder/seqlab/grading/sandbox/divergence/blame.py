"""Weighing each statement of a wrong function by the signs that it holds the fault."""

import ast
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass

from seqlab.grading.sandbox.divergence.agreement import Agreement
from seqlab.grading.sandbox.divergence.flow import Flow, head_of

# What each sign adds to the logarithm of a statement's odds. They were fitted to wrong answers with known faults.
_WEIGHTS = {
    "share of the failing cases that run it": 2.7,
    "share of the passing cases that run it": -1.9,
    "decides on a refusal that was due": 2.0,
    "makes the first NaN": 1.6,
    "is far behind the result": 1.4,
    "has a right value": -0.7,
    "feeds a right value": -0.6,
    "only moves values": -0.8,
}
_FAR = 5  # Lines between a statement and the result.
_WRAPPERS = {"float", "int", "list", "tuple", "set", "dict", "defaultdict", "zip", "enumerate", "append", "extend"}
_UNWRAPPERS = {"item", "tolist", "items"}


@dataclass(frozen=True)
class Suspect:
    """A statement, without the block that it may hold."""

    filename: str
    lines: tuple[int, ...]  # The one to show comes first.
    weight: float


class Blame:
    """`refusal_is_due` where the first failing case should raise an exception."""

    def __init__(self, name: str, flow: Flow, agreement: Agreement, refusal_is_due: bool) -> None:
        self.flow, self.agreement = flow, agreement
        self.refusals = flow.refusals() if refusal_is_due else []
        outputs = flow.outputs(name)
        # A result that is wrong may still be a value that a right solution has on its way.
        results = {output.value for output in outputs if isinstance(output, ast.Return)}
        self.right = agreement.right - results
        self.behind_the_result = self._behind(outputs, stop=self.right)
        self.behind_right_values = self._behind(agreement.surely_right - results, stop=set())

    def suspects(self) -> list[Suspect]:
        """Every statement that a failing case runs."""
        found = []
        for statement in filter(self._ran, self.flow.statements):
            weight = sum(_WEIGHTS[sign] * strength for sign, strength in self._signs(statement).items())
            found.append(Suspect(self.flow.place(statement)[0], self._lines(statement), weight))
        return found

    def _signs(self, statement: ast.stmt) -> dict[str, float]:
        """Each is between 0 and 1."""
        agreement, head, value = self.agreement, head_of(statement), _value_of(statement)
        return {
            "share of the failing cases that run it": agreement.share_that_runs(head, agreement.failing),
            "share of the passing cases that run it": agreement.share_that_runs(head, agreement.passing),
            "decides on a refusal that was due": statement in self.refusals,
            "makes the first NaN": not agreement.first_nan.isdisjoint(head),
            "is far behind the result": min(self.behind_the_result.get(statement, 0), _FAR) / _FAR,
            "has a right value": value in agreement.surely_right,
            "feeds a right value": statement in self.behind_right_values,
            "only moves values": _only_moves(value) and not isinstance(statement, ast.AugAssign | ast.If),
        }

    def _lines(self, statement: ast.stmt) -> tuple[int, ...]:
        """Of a long statement, the line to show is that of the first value which no right solution has."""
        head = [node for node in head_of(statement) if isinstance(node, ast.expr)]
        doubtful = [node for node in self.agreement.ran if node in head and node not in self.right]
        first = [node.lineno for node in sorted(doubtful, key=_only_moves)]
        return tuple(dict.fromkeys([*first, statement.lineno, *(node.lineno for node in head)]))

    def _behind(self, starts: Iterable[ast.AST], stop: set[ast.expr]) -> dict[ast.AST, int]:
        """All that these depend on, short of the `stop` values, with the number of lines that lead there."""
        distances: dict[ast.AST, int] = {}
        waiting = deque((node, 0) for node in starts)
        while waiting:
            node, distance = waiting.popleft()
            if node in distances or node in stop:
                continue
            distances[node] = distance
            if isinstance(node, ast.stmt) and not self._ran(node):  # Then all that matters is why it did not.
                needs = self.flow.guards(node)
            else:
                needs = self.flow.needs(node)
            for needed in needs:
                if self.flow.place(needed) == self.flow.place(node):
                    waiting.appendleft((needed, distance))
                else:
                    waiting.append((needed, distance + 1))
        return distances

    def _ran(self, statement: ast.stmt) -> bool:
        return any(node in self.agreement.ran for node in head_of(statement))


def _value_of(statement: ast.stmt) -> ast.expr | None:
    return next((getattr(statement, part) for part in ("value", "test", "iter") if hasattr(statement, part)), None)


def _only_moves(value: ast.AST | None) -> bool:
    """Whether it passes values on, or packs them, without working anything out."""
    match value:
        case None | ast.Name() | ast.Constant() | ast.Dict([]) | ast.Call(ast.Attribute(_, "zeros" | "empty")):
            return True
        case ast.Tuple(parts) | ast.List(parts):
            return all(map(_only_moves, parts))
        case ast.Call(ast.Attribute(owner, method)) if method in _UNWRAPPERS:
            return _only_moves(owner)
        case ast.Call(ast.Name(name) | ast.Attribute(_, name), arguments, keywords):
            is_wrapper = name in _WRAPPERS or name[0].isupper()
            return is_wrapper and all(map(_only_moves, [*arguments, *(keyword.value for keyword in keywords)]))
    return False
