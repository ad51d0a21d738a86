"""A public case that goes wrong, as a snippet that a student can run."""

import ast
import inspect
import linecache
import textwrap
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast

from seqcheck.core.display import call_source, class_homes, source, with_imports
from seqcheck.core.errors import WRONG_FORM
from seqcheck.core.text import shorten
from seqcheck.explain.cases import Case, Outcome


@dataclass(frozen=True)
class Example:
    call: str
    expected: str | None
    actual: str | None
    note: str


def example_of(case: Case, outcome: Outcome, answer: Outcome, homes: dict[str, str]) -> Example:
    """`homes` gives the module of each of the student's definitions."""
    if outcome.ending == "broke a promise":
        return Example(snippet(case, homes), None, None, outcome.remark)
    note = "\n".join(filter(None, [outcome.remark, _note(case, answer, outcome)]))
    return Example(snippet(case, homes), answer.shown, outcome.shown, shorten(note, 3000))


def _note(case: Case, answer: Outcome, outcome: Outcome) -> str:
    if outcome.ending == "malformed":
        return WRONG_FORM
    if isinstance(case.note, str):
        return case.note
    if outcome.ending == answer.ending == "returned":
        with suppress(Exception):  # A note that lays out the result cannot be made from one of the wrong form.
            return case.note(answer.value, outcome.value)
    return ""


def snippet(case: Case, homes: dict[str, str]) -> str:
    """Python source whose last line is the expression that the case judges."""
    if case.script:
        return case.script
    if case.scenario is None:
        classes = class_homes([*case.args, *case.kwargs.values()])
        return with_imports(call_source(case.exercise, case.args, case.kwargs), classes | homes)
    function = _parsed(case.scenario)
    if not isinstance(function, ast.FunctionDef):
        raise TypeError("A scenario must be written with `def`.")
    *steps, last = function.body[1:] if ast.get_docstring(function) else function.body
    if isinstance(last, ast.Return) and last.value:
        last = ast.Expr(last.value)
    homes = dict(homes)
    preamble = dict.fromkeys(preamble_of(case.scenario, homes, set()))
    return with_imports("\n".join([*preamble, *map(ast.unparse, [*steps, last])]), homes)


def function_source(function: Callable[..., Any]) -> str:
    """A `def` without its docstring, or a lambda."""
    node = _parsed(function)
    if isinstance(node, ast.FunctionDef):
        node.body = node.body[bool(ast.get_docstring(node)) :]
    return ast.unparse(node)


def _parsed(function: Callable[..., Any]) -> ast.FunctionDef | ast.Lambda:
    code = function.__code__
    if function.__name__ != "<lambda>":
        return cast(ast.FunctionDef, ast.parse(textwrap.dedent(inspect.getsource(function))).body[0])
    tree = ast.parse("".join(linecache.getlines(code.co_filename)))
    spans = set(code.co_positions())  # Several lambdas may share a line. One instruction spans the whole of its body.
    lambdas = [node for node in ast.walk(tree) if isinstance(node, ast.Lambda) and node.lineno == code.co_firstlineno]
    bodies = {(n.body.lineno, n.body.end_lineno, n.body.col_offset, n.body.end_col_offset): n for n in lambdas}
    return next((node for span, node in bodies.items() if span in spans), lambdas[0])


def preamble_of(function: Callable[..., Any], homes: dict[str, str], done: set[str]) -> Iterator[str]:
    """The constants and helpers that a function uses, as source. Names that can be imported are added to `homes`."""
    own = {*function.__code__.co_varnames, *function.__code__.co_cellvars}
    known = {**function.__globals__, **inspect.getclosurevars(function).nonlocals}
    body = _parsed(function).body
    nodes = ast.walk(ast.Module(body, []) if isinstance(body, list) else body)
    for name in [node.id for node in nodes if isinstance(node, ast.Name)]:
        if name in own or name in done or name not in known:
            continue
        done.add(name)
        value = known[name]
        if inspect.ismodule(value):
            if name not in ("np", "torch"):
                yield f"import {name}" if name == value.__name__ else f"import {value.__name__} as {name}"
        elif inspect.isfunction(value) and _is_beside(value, function):
            yield from preamble_of(value, homes, done)
            yield f"{name} = {function_source(value)}" if value.__name__ == "<lambda>" else function_source(value)
        elif callable(value) and getattr(value, "__name__", None) == name and hasattr(value, "__module__"):
            homes[name] = value.__module__
        else:
            homes.update(class_homes([value]))
            yield f"{name} = {source(value)}"


def _is_beside(helper: Callable[..., Any], function: Callable[..., Any]) -> bool:
    """A student cannot import from the folder of the tests."""
    return Path(helper.__code__.co_filename).parent == Path(function.__code__.co_filename).parent
