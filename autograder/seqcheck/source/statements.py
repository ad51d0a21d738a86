"""Compiling a module as separate top-level statements, so that one that is wrong spoils nothing else."""

import __future__

import ast
import copy
import re
import warnings
from collections.abc import Iterator
from types import CodeType
from typing import NamedTuple

from seqcheck.source.parsing import UNREADABLE, Unparsed, describe_error, parse_leniently

Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef
_Import = ast.Import | ast.ImportFrom
_MOST_LAMBDAS = 500  # Within one another. Python compiles more, but slowly, and cannot store the result.


class Statement(NamedTuple):
    line: int
    kind: str  # "import", "definition", "stub" (a function that only raises), "assignment", "other" or "broken"
    names: list[str]  # What it defines. For a broken one, the first words on its first line.
    code: CodeType | None
    error: str = ""


def split_statements(text: str, filename: str) -> list[Statement]:
    parsed = parse_leniently(text)
    found: list[Statement] = []
    future_flags, many_lambdas = 0, text.count("lambda") > _MOST_LAMBDAS
    with warnings.catch_warnings(action="ignore"):
        for node in _without_leftover_stubs(parsed) if "NotImplementedError" in text else parsed:
            if isinstance(node, Unparsed):
                found.append(_broken(node))
                continue
            if many_lambdas and _lambda_depth(node) > _MOST_LAMBDAS:
                found.append(
                    Statement(node.lineno, "broken", _classify(node)[1], None, describe_error(RecursionError()))
                )
                continue
            for part in one_import_each(node):
                found.append(_compile(part, filename, future_flags))
                if code := found[-1].code:
                    future_flags |= code.co_flags & __future__.annotations.compiler_flag
    return found


def one_import_each(node: ast.stmt) -> Iterator[ast.stmt]:
    """`import a, b` as two statements. Any other statement as it is."""
    if isinstance(node, _Import):
        for alias in node.names:
            part = copy.copy(node)
            part.names = [alias]
            yield part
    else:
        yield node


def _without_leftover_stubs(nodes: list[ast.stmt | Unparsed]) -> Iterator[ast.stmt | Unparsed]:
    """A copy of a definition that has more holes than the one above it does not undo that answer."""
    fewest: dict[str, int] = {}
    for node in nodes:
        if isinstance(node, Definition):
            holes = sum(map(_is_hole, ast.walk(node)))
            if holes > fewest.get(node.name, holes):
                continue
            fewest[node.name] = holes
        yield node


def _broken(fault: Unparsed) -> Statement:
    first_words = re.findall(r"\w+", fault.head.partition("(")[0])[:3]
    more = f" (and {fault.more:,} more after it)" if fault.more else ""
    return Statement(fault.line, "broken", first_words, None, fault.reason + more)


def _lambda_depth(statement: ast.stmt) -> int:
    deepest, waiting = 0, list[tuple[ast.AST, int]]([(statement, 0)])
    while waiting:
        node, depth = waiting.pop()
        deepest = max(deepest, depth)
        waiting += [(child, depth + isinstance(child, ast.Lambda)) for child in ast.iter_child_nodes(node)]
    return deepest


def _compile(node: ast.stmt, filename: str, future_flags: int) -> Statement:
    kind, names = _classify(node)
    try:
        code = compile(ast.Module([node], []), filename, "exec", future_flags, dont_inherit=True)
    except UNREADABLE as error:
        return Statement(getattr(error, "lineno", None) or node.lineno, "broken", names, None, describe_error(error))
    return Statement(node.lineno, kind, names, code)


def _classify(node: ast.stmt) -> tuple[str, list[str]]:
    """A statement's kind, and the names that it defines."""
    if isinstance(node, Definition):
        return "stub" if _is_stub(node) else "definition", [node.name]
    if isinstance(node, _Import):
        return "import", [node.names[0].asname or node.names[0].name]
    if isinstance(node, ast.Try | ast.If) and any(isinstance(part, _Import) for part in node.body):
        return "import", []
    if isinstance(node, ast.Assign | ast.AnnAssign):
        targets = node.targets if isinstance(node, ast.Assign) else [node.target]
        return "assignment", [target.id for target in targets if isinstance(target, ast.Name)]
    return "other", []


def _is_stub(node: Definition) -> bool:
    if isinstance(node, ast.ClassDef):
        return False
    match node.body[1:] if ast.get_docstring(node, clean=False) else node.body:
        case [] | [ast.Pass()]:
            return True
        case [ast.Expr(ast.Constant(value))]:
            return value is Ellipsis
        case [only]:
            return _is_hole(only)
    return False


def _is_hole(node: ast.AST) -> bool:
    match node:
        case ast.Raise(ast.Name("NotImplementedError") | ast.Call(ast.Name("NotImplementedError"))):
            return True
    return False
