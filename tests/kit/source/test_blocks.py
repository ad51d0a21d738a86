"""The finder of definitions, and recovery from text that is not Python."""

import ast
import json
import marshal
import sys
from pathlib import Path

import pytest

from seqcheck.source import blocks
from seqcheck.source.blocks import find_definitions
from seqcheck.source.imports import find_imports
from seqcheck.source.program import notebook_source, python_of
from seqcheck.source.statements import Definition, split_statements

FIRST = 'def first():\n    """Doc."""\n    return 1\n'
LAST = '@decorate(\n1)\ndef last():\n    """Doc.\n\nAt the margin.\n"""\n    return [\n2,\n]\n'
LOG_LINES = [
    "Epoch {n}/20000 - loss: 0.5",
    "[{n}/20000] it's at 50%",
    "step {n} [=====>....",
    " {n}%|##   | 1/5 [00:00<?, ?it/s]",
    "({n}, 'a') ) ]",
    "! step {n} slow?",
    '{n} """',
]


def loaded(text):
    return [name for statement in split_statements(text, "work.py") if statement.code for name in statement.names]


def test_definitions_are_where_python_finds_them():
    for path in [*Path(blocks.__file__).parent.glob("*.py"), Path(ast.__file__), Path(__file__)]:
        text = path.read_text("utf-8")
        nodes = [node for node in ast.parse(text).body if isinstance(node, Definition)]
        lines = {n.name: slice(min(p.lineno for p in [n, *n.decorator_list]) - 1, n.end_lineno) for n in nodes}
        assert {name: block.lines for name, block in find_definitions(text).items()} == lines


def test_a_definition_keeps_its_closing_comments_and_not_those_of_the_next():
    own = "def f():\n    x = 1\n# At the margin.\n    return x\n\n    ### END"
    assert find_definitions(f"{own}\n\n# About g.\n    # More.\ndef g(): pass")["f"].text == own


@pytest.mark.parametrize("damage", ['def a():\n    """Open', "x = f(1, [", "x = 'open", '"""Open', "x = )", " y"])
def test_damage_hides_no_other_definition(damage):
    text = f"{damage}\n{FIRST}\n{damage}\n{LAST}\n'''\ndef commented_out(): pass\n'''\n"
    if damage == " y":
        text = text.replace("\n y", "\nz = 1\n y")
    assert find_definitions(text).keys() - {"a"} == {"first", "last"}
    assert set(loaded(text)) - {"z"} == {"first", "last"}


@pytest.mark.parametrize("line", LOG_LINES)
@pytest.mark.parametrize("in_notebook", [False, True])
def test_a_pasted_log_is_parsed_only_a_few_times(line, in_notebook, monkeypatch):
    text = FIRST + "".join(line.format(n=n) + "\n" for n in range(1000)) + LAST
    sizes, parse = [], ast.parse
    monkeypatch.setattr(
        ast, "parse", lambda text, *more, **named: sizes.append(len(text)) or parse(text, *more, **named)
    )
    if in_notebook:
        text = notebook_source("n.ipynb", json.dumps({"cells": [{"cell_type": "code", "source": text}]})).text
    statements = split_statements(text, "work.py")
    monkeypatch.undo()
    assert [s.names for s in statements if s.kind == "definition"] == [["first"], ["last"]]
    assert sum(s.kind == "broken" for s in statements) <= 1
    assert sum(sizes) < 6 * len(text)


def test_errors_keep_their_lines():
    statements = split_statements(f"x y\nx y\n{FIRST}def g():\n    if x:\n    pass\n{FIRST}", "work.py")
    assert [(s.line, s.kind) for s in statements] == [
        (1, "broken"),
        (3, "definition"),
        (8, "broken"),
        (9, "definition"),
    ]
    assert statements[0].error.endswith("(and 1 more after it)")
    assert statements[2].error.endswith("on line 7")
    assert statements[3].code.co_consts[0].co_firstlineno == 9


def test_a_wrong_indent_in_a_function_is_its_own_error():
    assert loaded("def f():\n    x = 1\n   return x\n") == []


@pytest.mark.parametrize("depth", [400, 2_000, 20_000])
@pytest.mark.parametrize("link", ["1 + ", "-", "lambda: ", "1 if x else "])
@pytest.mark.parametrize(
    "form", ["x = {}", "def unused():\n    return {}", "def unused():\n    raise NotImplementedError({})"]
)
def test_a_very_deep_expression_costs_only_its_statement(depth, link, form):
    assert {"first", "last"} <= set(loaded(f"{FIRST}{form.format(link * depth + '1')}\n{LAST}"))


def test_what_compiles_can_be_sent_to_another_worker():
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(10_000)  # As in a worker.
    try:
        statements = split_statements(f"x = {'lambda: ' * 1500}1\n{FIRST}", "work.py")
    finally:
        sys.setrecursionlimit(limit)
    assert [row[1] for row in marshal.loads(marshal.dumps(list(map(tuple, statements))))] == ["broken", "definition"]


def test_only_lines_that_begin_a_statement_are_magic():
    kept = "x = (1\n  % 2\n  != 0)\ny = '''\n!text\n'''\nz = 1 \\\n  % 2\n"
    assert python_of(f"not python at all\n!echo it's (\n{kept}if x:\n  %time f()\nlen?") == (
        f"not python at all\npass\n{kept}if x:\n  f()\npass"
    )


def test_imports_are_found_in_any_form():
    text = """import a.b as c, d  # import no
from ..e . f import (g as h,
    i)
def broken(:
    if x: from . import j; from .k import *
    from.import l
    importlib.import_module("m.n"), "import no"; important = from_x
"""
    assert sorted(find_imports(text)) == [
        ("", 1, ("j",)),
        ("", 1, ("l",)),
        ("a.b", 0, ()),
        ("d", 0, ()),
        ("e.f", 2, ("g", "i")),
        ("k", 1, ("*",)),
        ("m.n", 0, ()),
    ]
