"""The lines of a student's code that a sheet prints: the functions that ran, and the constants that they read."""

import ast

from seqcheck.explain.repair.running import Place
from seqcheck.explain.repair.workbench import Function
from seqcheck.source.blocks import find_definitions, with_unix_lines
from seqcheck.source.loader import Loader
from seqcheck.source.program import Source

MOST_LINES, WIDEST = 30, 160


def lines_of(source: Source) -> list[str]:
    return with_unix_lines(source.text).split("\n")


def listing(functions: list[Function], loader: Loader) -> list[Place]:
    """Without docstrings, comments on lines of their own, and empty lines."""
    places: list[Place] = []
    for source in dict.fromkeys(function.source for function in functions):
        own = [function for function in functions if function.source == source]
        read = {node.id for function in own for node in ast.walk(function.node) if isinstance(node, ast.Name)}
        numbers = _constants(source, read, loader).union(*map(_code_lines, own))
        lines = lines_of(source)
        places += [(source.filename, n) for n in sorted(numbers) if lines[n - 1].strip()[:1] not in ("", "#")]
    return places


def _code_lines(function: Function) -> set[int]:
    node = function.node
    first = min([node.lineno, *(decorator.lineno for decorator in node.decorator_list)])
    numbers = {function.top.lineno, *range(first, (node.end_lineno or first) + 1)}
    for inner in ast.walk(node):
        match inner:
            case ast.Expr(ast.Constant(str())) if inner.lineno > node.lineno:
                numbers -= set(range(inner.lineno, (inner.end_lineno or 0) + 1))
    return numbers


def _constants(source: Source, read: set[str], loader: Loader) -> set[int]:
    """The lines of the last top-level assignment to each of these names."""
    read = read - find_definitions(with_unix_lines(source.text)).keys()
    assignments = [statement for statement in loader.split(source) if statement.kind == "assignment" and statement.code]
    last = {name: statement for statement in assignments for name in read.intersection(statement.names)}
    numbers: set[int] = set()
    for statement in last.values():
        assert statement.code
        end = max(end or 0 for _, end, _, _ in statement.code.co_positions())
        numbers.update(range(statement.line, end + 1))
    return numbers
