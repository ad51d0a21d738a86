"""Compiling a function so that its expressions report their values as it runs."""

import ast
from collections.abc import Callable
from types import CodeType
from typing import Any

from seqcheck.explain.repair.edits import changed
from seqcheck.explain.repair.workbench import Function

_HOOK = "__seen__"


class Reporter:
    """Calls `see` with each expression of the `watched` types, and with its value."""

    def __init__(self, watched: tuple[type[ast.expr], ...], see: Callable[[ast.expr, Any], None]) -> None:
        self._watched, self._see = watched, see
        self._nodes: list[ast.expr] = []

    def code_for(self, function: Function) -> CodeType:
        assert function.loaded
        function.loaded.__globals__[_HOOK] = self._pass_on
        return function.compiled(ast.fix_missing_locations(self._wrapped(function.node, "")))

    def _pass_on(self, number: int, value: Any) -> Any:
        self._see(self._nodes[number], value)
        return value

    def _wrapped(self, node: Any, field: str) -> Any:
        if isinstance(node, list):
            return [self._wrapped(item, field) for item in node]
        if not isinstance(node, ast.AST) or isinstance(node, ast.JoinedStr | ast.pattern | ast.arguments):
            return node
        made = changed(node, **{key: self._wrapped(value, key) for key, value in ast.iter_fields(node)})
        is_read = isinstance(getattr(node, "ctx", ast.Load()), ast.Load)
        is_value = is_read and not isinstance(node, ast.Starred | ast.Slice) and not _holds_a_slice(node)
        if not (isinstance(node, self._watched) and is_value) or field in ("func", "decorator_list", "returns"):
            return made
        self._nodes.append(node)
        call = ast.Call(ast.Name(_HOOK, ast.Load()), [ast.Constant(len(self._nodes) - 1), made], [])
        return ast.copy_location(call, node)


def _holds_a_slice(node: ast.AST) -> bool:
    return isinstance(node, ast.Tuple) and any(isinstance(part, ast.Slice) for part in node.elts)
