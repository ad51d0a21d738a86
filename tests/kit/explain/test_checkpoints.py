"""Checkpoints, on the cheapest way down a grid where each step may go to any column and pays 0.5 to change."""

import textwrap

import pytest

from seqcheck import Layer, Layers, Route, Tables, scenario
from seqcheck.explain.tracing import ENDLESS, metered_outcomes

GRID = [[1.1, 2.3], [4.7, 0.2], [0.6, 3.9]]
DOWN = Route("table", [[1.1, 2.3], [5.8, 1.8], [2.9, 5.7]], working=lambda row, column: f"Cell {row}, {column}.")
UP = Route("table from below", [[2.9, 3.6], [5.3, 1.3], [0.6, 3.9]], backward=True)
CASE = scenario(lambda cheapest: cheapest([list(row) for row in GRID]))
CHECKPOINT = Tables(
    CASE, 2.9, "On a grid:", "abc", "xy", [cost for row in GRID for cost in row], [[DOWN, UP]], "See the end."
)

ROLLING = """
def cheapest(grid):
    best = grid[0]
    for row in grid[1:]:
        ways = [min(best[k], best[1 - k] + 0.5) for k in (0, 1)]
        best = [way + cost for way, cost in zip(ways, row)]
    return min(best)
"""
WHOLE = """
def cheapest(grid):
    table = [[0, 0] for _ in grid]
    table[0] = list(grid[0])
    for t in range(1, len(grid)):
        for k in (0, 1):
            table[t][k] = min(table[t - 1][k], table[t - 1][1 - k] + 0.5) + grid[t][k]
    return min(table[-1])
"""
UPWARDS = ROLLING.replace("grid[0]", "grid[-1]").replace("grid[1:]", "grid[-2::-1]")
RESCALED = ROLLING.replace(
    "    return min(best)", "        best = [value - 1.25 for value in best]\n    return min(best) + 2.5"
)


@pytest.fixture
def load(tmp_path):
    def student(text):
        path, namespace = tmp_path / "grid.py", {}
        path.write_text(textwrap.dedent(text).lstrip())
        exec(compile(path.read_text(), str(path), "exec"), namespace)
        own = type("Student", (), {"cheapest": staticmethod(namespace["cheapest"])})
        return own, {str(path)}, {(str(path), line) for line in range(2, 20)}

    return student


def lines(sighting):
    return sorted(line for _, line in sighting.places)


@pytest.mark.parametrize("text", [ROLLING, WHOLE, UPWARDS])
def test_every_declared_route_is_met(load, text):
    found = CHECKPOINT.look(*load(text))
    assert (found.verdict, found.result_is_right) == ("met", True)


def test_the_first_wrong_cell_stands_beside_the_right_one(load):
    found = CHECKPOINT.look(*load(ROLLING.replace("+ 0.5", "+ 0.75")))
    assert "b 5.8 1.8 | 5.8 2.05*" in " ".join(found.text.split())
    assert "[b, y]. It should be 1.8, and is 2.05." in " ".join(found.text.split())
    assert found.text.endswith("Cell 1, 1.")
    assert (found.verdict, lines(found)) == ("missed", [4, 5])


def test_a_row_that_is_never_filled_blames_the_loop(load):
    found = CHECKPOINT.look(*load(WHOLE.replace("len(grid))", "len(grid) - 1)")))
    assert "never filled" in found.hint
    assert lines(found) == [4]


@pytest.mark.parametrize("text", [ROLLING, UPWARDS])
def test_a_right_table_puts_the_fault_after_it(load, text):
    found = CHECKPOINT.look(*load(text.replace("return min", "return max")))
    assert (found.verdict, found.result_is_right, lines(found)) == ("met", False, [6])


@pytest.mark.parametrize("text", [RESCALED, "def cheapest(grid):\n    return sum(min(row) for row in grid)"])
def test_an_undeclared_route_is_not_faulted(load, text):
    found = CHECKPOINT.look(*load(text))
    assert (found.verdict, found.text, found.places) == ("unknown", "", [])


def test_the_first_layer_that_differs_is_named(load):
    layers = [Layer("first", 1, "", "best"), Layer("second", 2, "Look there.", "ways ="), Layer("result", 3, "")]

    def look(outputs):
        return Layers(scenario(lambda: outputs), "A model:", layers).look(*load(ROLLING))

    found = look({"first": 1, "second": 5, "result": 6})
    assert (found.hint, lines(found)) == ("Look there.", [4])
    assert "first right second differs Should be: 2 Yours is: 5" in " ".join(found.text.split())
    assert look({"first": 1, "result": 6}).verdict == "unknown"


def test_an_endless_loop_is_stopped_by_a_count(load):
    student, files, _ = load("def cheapest(grid):\n    while grid:\n        pass")
    assert [outcome.value for outcome in metered_outcomes([CASE, CASE], student, files, str)] == [ENDLESS]
