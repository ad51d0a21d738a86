"""Checkpoints, on the cheapest way down a grid where each step may go to any column and pays 0.5 to change."""

from dataclasses import replace

import pytest
from loaded import loaded

from seqcheck import Layer, Layers, Route, Tables, scenario
from seqcheck.explain.checkpoints import Declarations
from seqcheck.explain.explanation import compare_with_checkpoint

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


def compare(text, checkpoint=CHECKPOINT):
    with loaded("cheapest", text.lstrip()) as loader:
        return compare_with_checkpoint(loader, "cheapest", Declarations({"cheapest": checkpoint}))


def lines(comparison):
    return sorted(line for _, line in comparison.places)


@pytest.mark.parametrize("text", [ROLLING, WHOLE, UPWARDS])
def test_every_declared_route_is_met(text):
    found = compare(text)
    assert (found.verdict, found.result_is_right) == ("met", True)


def test_the_first_wrong_cell_stands_beside_the_right_one():
    found = compare(ROLLING.replace("+ 0.5", "+ 0.75"))
    assert "b 5.8 1.8 | 5.8 2.05*" in " ".join(found.text.split())
    assert "[b, y]. It should be 1.8, and is 2.05." in " ".join(found.text.split())
    assert found.text.endswith("Cell 1, 1.")
    assert (found.verdict, lines(found)) == ("missed", [5])


def test_a_slip_is_named_as_what_would_give_the_wrong_row():
    route = replace(DOWN, slips=lambda row, column: {"A change is free.": 1.1 + GRID[row][column]})
    found = compare(ROLLING.replace("+ 0.5", ""), replace(CHECKPOINT, tables=[[route]]))
    assert found.hint == "The first wrong row of your table is what this slip would give: A change is free."


def test_a_row_that_is_never_filled_is_named():
    found = compare(WHOLE.replace("len(grid))", "len(grid) - 1)"))
    assert "never filled" in found.hint


@pytest.mark.parametrize("text", [ROLLING, UPWARDS])
def test_a_right_table_puts_the_fault_after_it(text):
    found = compare(text.replace("return min", "return max"))
    assert (found.verdict, found.result_is_right) == ("met", False)


@pytest.mark.parametrize("text", [RESCALED, "def cheapest(grid):\n    return sum(min(row) for row in grid)"])
def test_an_undeclared_route_is_not_faulted(text):
    found = compare(text)
    assert (found.verdict, found.text, found.places) == ("unknown", "", [])


def test_the_first_layer_that_differs_is_named():
    layers = [Layer("first", 1, "", "best"), Layer("second", 2, "Look there.", "ways ="), Layer("result", 3, "")]

    def look(outputs):
        return compare(ROLLING, Layers(scenario(lambda cheapest: cheapest(GRID) and outputs), "A model:", layers))

    found = look({"first": 1, "second": 5, "result": 6})
    assert (found.hint, lines(found)) == ("Look there.", [4])
    assert "first right second differs Should be: 2 Yours is: 5" in " ".join(found.text.split())
    assert look({"first": 1, "result": 6}).verdict == "unknown"
