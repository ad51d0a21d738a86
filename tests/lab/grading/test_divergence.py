"""Weighing statements by how their values compare with a right solution's."""

import ast
import math
import sys
from types import ModuleType

import pytest

from seqcheck.explain.cases import Case
from seqcheck.explain.outcomes import alike
from seqcheck.explain.repair.workbench import Function
from seqcheck.source.program import Source
from seqlab.grading.judge.suspicion import likeliest, stand_out, with_gains
from seqlab.grading.sandbox.divergence.agreement import Agreement
from seqlab.grading.sandbox.divergence.blame import Blame, Suspect
from seqlab.grading.sandbox.divergence.flow import Flow
from seqlab.grading.sandbox.divergence.values import observe

INPUTS = [[1.0, 2.0, 6.0], [3.0], [4.0, 4.0], [2.0, 30.0, 8.0, 7.0], [0.5, 900.0], []]
CASES = [Case((values,), exercise="spread") for values in INPUTS]
RIGHT = """def spread(values):
    if not values:
        raise ValueError
    mean = sum(values) / len(values)
    squares = [(value - mean) ** 2 for value in values]
    return sum(squares) / len(squares)
"""
IN_A_LOOP = """def spread(xs):
    if len(xs) == 0:
        raise ValueError
    total = 0
    for x in xs:
        total += x
    centre = total / len(xs)
    parts = []
    for x in xs:
        gap = x - centre
        parts.append(gap * gap)
    result = sum(parts) / len(parts)
    return result
"""


@pytest.fixture
def run(monkeypatch):
    def observed(text, filename):
        module = ModuleType(filename)
        module.__file__ = filename
        monkeypatch.setitem(sys.modules, filename, module)
        exec(compile(text, filename, "exec"), vars(module))
        (node,) = ast.parse(text).body
        functions = [Function(Source(filename, text), node, node)]
        return functions, observe(functions, CASES, module)

    return observed


def weighed(run, text):
    (_, right), (functions, own) = run(RIGHT, "right.py"), run(text, "own.py")
    passing = [n for n in range(len(CASES)) if alike(own.outcomes[n].value, right.outcomes[n].value)]
    failing = [n for n in range(len(CASES)) if n not in passing]
    agreement = Agreement(own, right.all_profiles(), passing, failing)
    return agreement, Blame("spread", Flow(functions), agreement, failing == [len(CASES) - 1]).suspects()


def test_a_loop_over_items_agrees_with_one_expression_for_them_all(run):
    agreement, _ = weighed(run, IN_A_LOOP.replace("gap * gap", "abs(gap)"))
    right = {ast.unparse(node) for node in agreement.surely_right}
    assert {"total / len(xs)", "x - centre"} <= right
    assert not {"abs(gap)", "result"} & right


@pytest.mark.parametrize(
    ("old", "new", "line"),
    [
        ("gap * gap", "abs(gap)", 11),
        ("total / len(xs)", "sorted(xs)[len(xs) // 2]", 7),
        ("sum(parts) / len(parts)", "max(parts)", 12),
        ("x - centre", "(x - centre) * (1 if x < 99 else 1e999)", 10),
        ("len(xs) == 0", "xs is None", 2),
    ],
)
def test_the_faulty_statement_is_among_the_likeliest_two(old, new, line, run):
    _, suspects = weighed(run, IN_A_LOOP.replace(old, new))
    assert ("own.py", line) in likeliest(suspects)[:2]


def test_an_endless_loop_is_stopped_by_a_count(run):
    _, observed = run("def spread(xs):\n    while xs == [3.0]:\n        pass\n    return 0", "own.py")
    assert [outcome.value for outcome in observed.outcomes[:3]] == [0, {"stopped": True}, 0]


def test_nothing_stands_out_among_equals_until_an_edit_gains():
    suspects = [Suspect("own.py", (line,), 1.0) for line in range(1, 9)]
    gaining = with_gains(suspects, [(("own.py", 5), 0.2), (("own.py", 5), 0.9)])
    assert (stand_out(suspects, 3), stand_out(gaining, 3), likeliest(gaining)[0]) == (False, True, ("own.py", 5))


def test_weights_from_a_worker_may_be_any_number():
    suspects = [Suspect("own.py", (1,), weight) for weight in (1, math.nan, 1e308, -math.inf, math.inf)]
    assert stand_out([*suspects, Suspect("own.py", (), 0)], 6)
