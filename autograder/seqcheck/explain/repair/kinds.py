"""The kinds of value that each expression took in a run, so that edits which make no sense can be passed over."""

import ast
from collections import defaultdict
from types import CodeType
from typing import Any

from seqcheck.explain.repair.reporting import Reporter
from seqcheck.explain.repair.workbench import Function

_WATCHED = (
    ast.Name,
    ast.Subscript,
    ast.Call,
    ast.Attribute,
    ast.BinOp,
    ast.ListComp,
    ast.Constant,
    ast.UnaryOp,
    ast.List,
)


class Kinds:
    def __init__(self) -> None:
        self._reporter = Reporter(_WATCHED, self._see)
        self._seen: dict[Any, set[str]] = defaultdict(set)  # By the node's identity, or a variable's name.

    def watching(self, function: Function) -> CodeType:
        return self._reporter.code_for(function)

    def allow(self, node: ast.expr, wanted: ast.expr | str) -> bool:
        own, other = self._of(node), {wanted} if isinstance(wanted, str) else self._of(wanted)
        if isinstance(wanted, str):
            own = own or {"int", "array", "list"}  # The run did not get as far as its value.
            return wanted in own or (wanted == "list" and "tuple" in own)
        return not (own and other) or bool(_broadly(own) & _broadly(other))

    def has_seen(self, kind: str) -> bool:
        return any(kind in kinds for kinds in self._seen.values())

    def _of(self, node: ast.expr) -> set[str]:
        return self._seen.get(node.id if isinstance(node, ast.Name) else id(node), set()) - {"none"}

    def _see(self, node: ast.expr, value: Any) -> None:
        self._seen[node.id if isinstance(node, ast.Name) else id(node)].add(_kind(value))


def _kind(value: Any) -> str:
    name = type(value).__name__
    if name in ("int", "float", "str", "bool", "list", "tuple", "set", "module"):
        return name
    if hasattr(type(value), "ndim"):
        return "int" if value.ndim == 0 and "int" in str(value.dtype) else "array"
    return "none" if value is None else "dict" if isinstance(value, dict) else "other"


def _broadly(kinds: set[str]) -> set[str]:
    """Kinds that are mistaken for each other count as one."""
    return {{"tuple": "list", "set": "list", "float": "array"}.get(kind, kind) for kind in kinds}
