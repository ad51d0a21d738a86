"""Pictures of a student's own run, as `PICTURES` in `tests/checkpoints.py` declares them."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from seqcheck.core.display import brief
from seqcheck.core.picture import Grid, Picture
from seqcheck.core.text import shorten
from seqcheck.explain.cases import Case, Outcome, alike, as_json
from seqcheck.explain.checkpoints import Declarations
from seqcheck.explain.tables import TableReading, Tables, tables_in
from seqcheck.explain.trace import Trace, Tracer
from seqcheck.source.loader import Loader


@dataclass(frozen=True)
class Drawn:
    """One run, drawn."""

    is_right: bool
    pictures: list[Picture] = field(default_factory=list)
    problem: str = ""  # Why there are none.


@dataclass(frozen=True)
class Drawing:
    """A picture of a result. `draw` gets the case's arguments, the right `result` and the student's, as JSON data.

    If `case` is a plain call, the first public case that goes wrong is drawn in the same way.
    """

    case: Case
    result: Any
    draw: Callable[[tuple[Any, ...], Any, Any], list[Picture]]

    def drawn(self, trace: Trace) -> Drawn:
        outcome = trace.outcome
        is_right = outcome.ending == "returned" and alike(outcome.value, self.result)
        if outcome.ending == "returned":
            with suppress(Exception):  # `draw` is written for results of the right form.
                return Drawn(is_right, self.draw(self.case.args, self.result, outcome.value))
        return Drawn(is_right, problem=_ending(outcome, self.result))


@dataclass(frozen=True)
class Trellis:
    """A picture of the tables that a recursion fills, as they are found in the trace.

    `path` reads a path of column numbers from a result. `pointers` are the right ones, from the second row on.
    `result` is a title under which to draw a result that is itself such a table.
    """

    tables: Tables
    path: Callable[[Any], list[int]] | None = None
    pointers: Sequence[Sequence[int]] = ()
    result: str = ""

    @property
    def case(self) -> Case:
        return self.tables.case

    def drawn(self, trace: Trace) -> Drawn:
        is_right = alike(trace.outcome.value, self.tables.result)
        matches = self.tables.matches(trace) or self._nearest(trace)
        grids = [self._grid(match, may_be_wrong=not is_right) for match in matches] or [self._empty_grid()]
        with suppress(Exception):  # The result may hold no path.
            grids[0] = replace(grids[0], path=self.path(trace.outcome.value) if self.path else [])
        if not (matches and matches[0].route.backward):
            grids[0] = replace(grids[0], pointers=self._own_pointers(trace))
        key = ["The bold cells and arrows are the path that it returned."] * bool(grids[0].path)
        key += ["The thin arrows are its back-pointers."] * bool(grids[0].pointers)
        ending = _ending(trace.outcome, self.tables.result)
        if self.result:
            with suppress(Exception):  # The result may be no table.
                right, own = (list(zip(*table)) for table in (self.tables.result, trace.outcome.value))
                grids.append(heat_map(self.result, self.tables.column_names, self.tables.row_names, right, own))
                grids, ending = grids if matches else grids[1:], ""
        last = [grids[-1].caption, ending, *key, self.tables.about.rstrip(":")]
        grids[-1] = replace(grids[-1], caption="\n".join(filter(None, last)))
        return Drawn(is_right, list(grids))

    def _nearest(self, trace: Trace) -> list[TableReading]:
        """For code that leaves every route in its first row: its table that is most like the usual one."""
        usual, found = self.tables.tables[0][0], []
        for variable, table in _tables_as_filled(trace, len(self.tables.column_names)):
            cells = [[cell[-1] for cell in row] for row in table]
            values = [value for row in cells for _, value in row]
            if len(table) == len(usual.rows) and self.tables.is_computed(values):
                rights = [right for row in usual.order for right in usual.rows[row]]
                gaps = [abs(value - right) for value, right in zip(values, rights)]
                found.append((sum(gap if gap < 100 else 100 for gap in gaps), TableReading(usual, variable, cells)))
        return [min(found, key=lambda pair: pair[0])[1]] if found else []

    def _grid(self, match: TableReading, may_be_wrong: bool) -> Grid:
        route, steps, labels = match.route, list(self.tables.row_names), list(self.tables.column_names)
        filled = dict(zip(route.order, match.cells))
        cells = [
            [as_json(filled[step][label][1]) if step in filled else "" for step in range(len(steps))]
            for label in range(len(labels))
        ]
        grid = Grid(f"Your {route.name}, from your variable {match.variable[:40]}", labels, steps, cells)
        if not may_be_wrong or match.lead == len(match.verdicts):
            return replace(grid, caption="Every cell is right." if match.is_whole else "")
        done, label = divmod(match.lead, len(labels))
        step = route.order[done]
        return _with_wrong_cell(grid, label, step, route.rows[step][label])

    def _empty_grid(self) -> Grid:
        steps, labels = list(self.tables.row_names), list(self.tables.column_names)
        caption = "The cells are empty, since no variable of yours was seen to hold such a table."
        return Grid("Your run", labels, steps, [[""] * len(steps) for _ in labels], caption=caption)

    def _own_pointers(self, trace: Trace) -> list[list[int | None]]:
        """The table of labels that agrees best with the right pointers, as [label][step]. It may have a spare row."""
        width, steps = len(self.tables.column_names), len(self.pointers)
        found = []
        for _, table in _tables_as_filled(trace, width) if steps else []:
            rows = [[cell[-1][1] for cell in row] for row in table[-steps:]]
            values = {value for row in rows for value in row}
            if len(table) - steps in (0, 1) and len(values) > 1 and values <= set(range(width)):
                agreeing = sum(own == right for pair in zip(rows, self.pointers) for own, right in zip(*pair))
                found.append((agreeing, rows))
        _, best = max(found, key=lambda pair: pair[0], default=(0, []))
        return [[None, *map(int, column)] for column in zip(*best)]


def heat_map(title: str, rows: Sequence[str], columns: Sequence[str], right: Any, own: Any) -> Grid:
    """The student's table, with the first cell marked that differs from the right one. Both are JSON data."""
    grid = Grid(title, list(rows), list(columns), [[_cell(value) for value in row] for row in own])
    for row in range(len(rows)):
        for column in range(len(columns)):
            if not alike(own[row][column], right[row][column]):
                return _with_wrong_cell(grid, row, column, right[row][column])
    return replace(grid, caption="Every cell is right.")


def draw(
    loader: Loader, name: str, declared: Declarations, failure: tuple[Case, Outcome] | None = None
) -> Iterator[Drawn]:
    """Run an exercise on each input that has a picture. `failure` is a case that it fails, and the right outcome."""
    drawings = list(declared.pictures.get(name, []))
    if failure and failure[1].ending == "returned":
        case, right = failure
        alike_in_form = [each for each in drawings if isinstance(each, Drawing) and _is_like(each.case, case)]
        drawings += [replace(each, case=case, result=right.value) for each in alike_in_form]
    tracer, program = Tracer(loader), loader.program
    for drawing in drawings:
        with tracer.watching(program.functions(program.reach([name])) if isinstance(drawing, Trellis) else []):
            trace = tracer.run(replace(drawing.case, exercise=name))
        try:
            yield drawing.drawn(trace)
        except Exception:  # A picture that fails must not cost the explanation, on which a score may rest.
            yield Drawn(False, problem="The values of your run could not be drawn.")
        if trace.outcome.ending == "ran on":
            return


def _is_like(first: Case, second: Case) -> bool:
    return not (first.scenario or second.scenario) and first.view is second.view


def _tables_as_filled(trace: Trace, width: int) -> Iterator[tuple[str, Any]]:
    """Those whose rows were written from first to last."""
    for variable, table in tables_in(trace, width):
        times = [max(cell[-1][0] for cell in row) for row in table]
        if times == sorted(times):
            yield variable, table


def _cell(value: Any) -> float | str:
    return float(value) if isinstance(value, int | float) and math.isfinite(value) else str(value)[:8]


def _with_wrong_cell(grid: Grid, row: int, column: int, right: float | str) -> Grid:
    value = right if isinstance(right, str) else f"{right:.4g}"
    place = f'in the row "{grid.rows[row]}", under "{grid.columns[column]}"'
    caption = f"The first wrong cell (✗) is {place}. It should be {value}."
    return replace(grid, wrong=(row, column), caption=caption)


def _ending(outcome: Outcome, right: Any) -> str:
    if outcome.ending not in ("returned", "malformed"):
        return f"Your code did not finish: {shorten(outcome.remark or outcome.shown)}"
    if alike(outcome.value, right):
        return f"Your code returned {brief(_rounded(outcome.value))}, which is right."
    own = brief(_rounded(outcome.value)) if outcome.ending == "returned" else outcome.shown
    return f"Your code returned {own}. The right result is {brief(_rounded(right))}."


def _rounded(value: Any) -> Any:
    if isinstance(value, list):
        return [_rounded(item) for item in value]
    return round(value, 4) if isinstance(value, float) else value
