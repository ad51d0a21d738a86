"""One small change to a function's syntax tree, and the patterns in which such changes are written.

A pattern is Python source in which a single capital letter stands for any expression.
"""

import ast
import functools
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from seqcheck.source.dataflow import is_inert
from seqcheck.source.statements import changed

FieldChange = tuple[ast.AST, str, Any]  # A node, one of its fields, and what to put there.
Bindings = dict[str, ast.expr]


@dataclass(frozen=True)
class Mutation:
    topic: str  # What sort of slip it undoes.
    lines: tuple[int, ...]  # To show to the student. It is tried only if the failing run reaches one of them.
    changes: Callable[[], list[FieldChange]]  # Made on demand, since most mutations are never tried.
    needs: tuple[tuple[ast.expr, ast.expr | str], ...] = ()  # Each expression must be of this kind, or like this one.
    is_slip: bool = True  # False where it brings in another idea.

    @contextmanager
    def applied(self) -> Iterator[None]:
        changes = self.changes()
        before = [(node, field, getattr(node, field)) for node, field, _ in changes]
        put(changes)
        try:
            yield
        finally:
            put(before)


@dataclass(frozen=True)
class Slot:
    """Where a node stands in its parent."""

    node: Any
    parent: ast.AST
    field: str
    index: int | None

    def becomes(self, new: ast.AST) -> list[FieldChange]:
        ast.fix_missing_locations(new if hasattr(new, "lineno") else ast.copy_location(new, self.node))
        if self.index is None:
            return [(self.parent, self.field, new)]
        siblings = getattr(self.parent, self.field)
        return [(self.parent, self.field, [*siblings[: self.index], new, *siblings[self.index + 1 :]])]


def put(changes: list[FieldChange]) -> None:
    for node, field, value in changes:
        setattr(node, field, value)


def slots(parent: ast.AST) -> Iterator[Slot]:
    """Every statement and expression below a node, but for signatures, docstrings and the messages of errors."""
    for field, value in ast.iter_fields(parent):
        if field in ("decorator_list", "returns", "annotation", "msg", "pattern") or isinstance(value, ast.arguments):
            continue
        for index, node in enumerate(value) if isinstance(value, list) else [(None, value)]:
            if isinstance(node, ast.AST) and not is_inert(node):
                if isinstance(node, ast.expr | ast.stmt):
                    yield Slot(node, parent, field, index)
                if not isinstance(node, ast.Raise):
                    yield from slots(node)


@functools.cache
def parse(pattern: str) -> ast.AST:
    """A pattern that ends in `;` is a statement. Any other is an expression if it can be."""
    (node,) = ast.parse(pattern).body
    return node.value if isinstance(node, ast.Expr) and not pattern.endswith(";") else node


def _is_variable(node: Any) -> bool:
    return isinstance(node, ast.Name) and len(node.id) == 1 and node.id.isupper()


def fits(pattern: Any, node: Any, bound: Bindings) -> bool:
    """Whether a node has the form of a pattern. What the pattern's letters stand for is added to `bound`."""
    if _is_variable(pattern):
        bound[pattern.id] = node
        return isinstance(node, ast.expr)
    if type(pattern) is not type(node):
        return False
    if isinstance(pattern, list):
        return len(pattern) == len(node) and all(fits(p, n, bound) for p, n in zip(pattern, node))
    if isinstance(pattern, ast.AST):
        fields = [field for field in pattern._fields if field != "ctx"]
        return all(fits(getattr(pattern, field, None), getattr(node, field, None), bound) for field in fields)
    return bool(pattern == node)


def build(pattern: Any, bound: Bindings) -> Any:
    """A new tree from a pattern. It has no line numbers of its own."""
    if _is_variable(pattern):
        return in_context(bound[pattern.id], pattern.ctx)
    if isinstance(pattern, list):
        return [build(item, bound) for item in pattern]
    if isinstance(pattern, ast.AST):
        return type(pattern)(**{key: build(value, bound) for key, value in ast.iter_fields(pattern)})
    return pattern


def in_context(node: Any, context: ast.expr_context) -> Any:
    """The same expression, to be read or to be assigned to."""
    if type(getattr(node, "ctx", context)) is type(context):
        return node
    return changed(node, ctx=context)


def variables_of(function: ast.FunctionDef) -> dict[str, ast.Name]:
    """Each parameter and local variable, with a place where it is read if there is one."""
    names = [node for node in ast.walk(function) if isinstance(node, ast.Name)]
    parameters = [node.arg for node in ast.walk(function) if isinstance(node, ast.arg) and node.arg != "self"]
    assigned = [name.id for name in names if isinstance(name.ctx, ast.Store) and name.id != "_"]
    read = {name.id: name for name in names if isinstance(name.ctx, ast.Load)}
    return {name: read.get(name) or ast.Name(name, ast.Load()) for name in [*parameters, *assigned]}
