"""The lines behind an exception or an endless loop, for code that no edit mends."""

import ast
import traceback

from seqcheck.explain.repair.edits import changed
from seqcheck.explain.repair.running import Place, Run
from seqcheck.explain.repair.workbench import Function
from seqcheck.source.effort import changed_names

_TAIL = 100  # The last lines of a stopped run. The loop that holds them all is the one that did not end.


def behind_exception(run: Run, functions: list[Function]) -> list[Place]:
    """The student's last line on the way to the exception, then the lines that made the values that it uses."""
    assert run.error
    frames = [(frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(run.error.__traceback__)]
    own = [place for place in frames if _statement_at(place, functions)]
    if not own:
        return []
    place, statement = own[-1], _statement_at(own[-1], functions)
    assert statement
    if isinstance(run.error, NameError):
        return [place]
    reached = len(run.path) - run.path[::-1].index(place) - 1 if place in run.path else 0
    earlier = [other for other in reversed(run.path[:reached]) if other != place and _statement_at(other, functions)]
    if isinstance(statement, ast.Raise):
        return [*earlier[:1], place]  # The condition that led here.
    return [place, *_makers(_names_read(statement), earlier, functions), *own[-2:-1]]


def endless_loop(run: Run, functions: list[Function]) -> list[Place]:
    """The loop's head, a line in it that should bring it to an end, and its last line."""
    tail = [place for place in run.path[-_TAIL:] if _statement_at(place, functions)]
    for function in functions:
        lines = {line for filename, line in tail if function.holds(filename, line)}
        loops = [node for node in ast.walk(function.node) if isinstance(node, ast.While | ast.For)]
        holding = [
            loop for loop in loops if lines and loop.lineno <= min(lines) <= max(lines) <= (loop.end_lineno or 0)
        ]
        if holding:
            loop = ([loop for loop in holding if isinstance(loop, ast.While)] or holding)[-1]
            body = [(function.source.filename, line) for line in range(loop.end_lineno or 0, loop.lineno, -1)]
            advancing = _makers(_names_read(loop), body, functions)
            return [(function.source.filename, loop.lineno), *advancing[:1], body[0] if body else tail[-1]]
    return list(dict.fromkeys(reversed(tail)))  # A recursion.


def _makers(names: set[str], places: list[Place], functions: list[Function]) -> list[Place]:
    """For each name, the first of these places that sets or changes it."""
    found = []
    for place in dict.fromkeys(places):
        statement = _statement_at(place, functions)
        if statement and (made := changed_names(_head(statement)) & names):
            found.append(place)
            names = names - made
    return found


def _statement_at(place: Place, functions: list[Function]) -> ast.stmt | None:
    """The innermost statement that covers a line."""
    nodes = [node for function in functions if function.holds(*place) for node in ast.walk(function.node)]
    covering = [n for n in nodes if isinstance(n, ast.stmt) and n.lineno <= place[1] <= (n.end_lineno or n.lineno)]
    return covering[-1] if covering else None


def _head(statement: ast.stmt) -> ast.stmt:
    """A compound statement without its body."""
    head: ast.stmt = changed(statement, body=[], orelse=[], handlers=[])
    return head


def _names_read(statement: ast.stmt) -> set[str]:
    return {node.id for node in ast.walk(_head(statement)) if isinstance(node, ast.Name)}
