"""The checkpoint of a recursion: finding the student's table in a trace, and its first wrong cell."""

import ast
import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from seqcheck.core.checks import agree
from seqcheck.explain.cases import Case, alike
from seqcheck.explain.checkpoints import CheckpointResult, columns, filled
from seqcheck.explain.trace import Probe, Trace, Value, leaves

Rows = Sequence[Sequence[float]]
CellHistory = list[tuple[int, float]]  # Each number that a cell held, with its place among the trace's values.
History = list[tuple[int, Value, list[float]]]  # The same for a whole variable, with its numbers in one list.


@dataclass(frozen=True)
class Route:
    """A table that right solutions may fill. `rows` stand in the order of the input, whichever way it is filled."""

    name: str
    rows: Rows
    backward: bool = False
    working: Callable[[int, int], str] = lambda row, column: ""  # The arithmetic of a cell.
    # For a cell, the wrong values that known slips give, each under its hint.
    slips: Callable[[int, int], dict[str, float]] = lambda row, column: {}

    @property
    def order(self) -> list[int]:
        """The rows, as they are filled."""
        return sorted(range(len(self.rows)), reverse=self.backward)

    def changed(self, name: str, change: Callable[[float], float]) -> "Route":
        """The same route with each number held in another form, such as its negative."""
        return Route(name, [[change(value) for value in row] for row in self.rows], self.backward)


@dataclass(frozen=True)
class TableReading:
    """A variable of the student's, read as the table of one route. `cells` are in the order of filling."""

    route: Route
    variable: str
    cells: list[list[tuple[int, float]]]

    @property
    def verdicts(self) -> list[bool]:
        rights = [self.route.rows[row] for row in self.route.order]
        return [_close(value, right) for own, row in zip(self.cells, rights) for (_, value), right in zip(own, row)]

    @property
    def lead(self) -> int:
        """The number of cells before the first that is wrong or absent."""
        return [*self.verdicts, False].index(False)

    @property
    def is_whole(self) -> bool:
        return self.lead == len(self.route.rows) * len(self.route.rows[0])

    @property
    def is_shifted(self) -> bool:
        """Whether the first wrong row is the right one rescaled, as right solutions may do to stay in range."""
        step = self.lead // len(self.route.rows[0])
        pairs = list(zip([value for _, value in self.cells[step]], self.route.rows[self.route.order[step]]))
        own, right = pairs[0]
        return all(_close(a - b, own - right) for a, b in pairs) or all(
            own and _close(a / own * right, b) for a, b in pairs
        )


@dataclass(frozen=True)
class Tables:
    """One small input with distinctive numbers, its right `result`, and the tables on the way there.

    Each of `tables` lists the routes by which it may be filled, the usual one first. `given` holds the numbers of the
    input, so that a variable with only those is not taken for a table. `then` says what is left to do once the tables
    are right.
    """

    case: Case
    result: Any
    about: str
    row_names: Sequence[str]
    column_names: Sequence[str]
    given: Sequence[float]
    tables: Sequence[Sequence[Route]]
    then: str = ""
    decisive: bool = True  # It has no effect, but stored courses pass it.

    def compare(self, trace: Trace) -> CheckpointResult:
        """`trace` is of this checkpoint's case."""
        matches = self.matches(trace)
        whole, wrong = [match for match in matches if match.is_whole], [m for m in matches if not m.is_whole]
        if wrong and not trace.error:  # An exception leaves a right table half filled.
            found = self._missed(wrong[0], trace)
        else:
            found = self._met(whole) if whole and not wrong else CheckpointResult()
        return replace(found, result_is_right=alike(trace.outcome.value, self.result))

    def matches(self, trace: Trace) -> list[TableReading]:
        """The student's variable for each table that has one."""
        found: list[TableReading] = []
        for routes in self.tables:
            if match := self._best(routes, trace, [other for other in found if other.is_whole]):
                found.append(match)
        return found

    def _best(self, routes: Sequence[Route], trace: Trace, met: list[TableReading]) -> TableReading | None:
        """The reading that stays right the longest. It must meet enough of a route to show that it took it."""
        width, matches = len(self.column_names), []
        for variable, table in tables_in(trace, width):
            for route in routes if variable not in [match.variable for match in met] else []:
                rights = [route.rows[row] for row in route.order]
                is_likely = met or (route is routes[0] and any(right % 1 for right in rights[0]))
                least = width if is_likely or self.is_computed(rights[0]) else 2 * width
                for rows in (table[start:] for start in range(min(3, len(table) - 1))):  # Some begin with spare rows.
                    cells = [list(map(_closest, own, right)) for own, right in zip(rows, rights)]
                    match = TableReading(route, variable, cells)
                    if match.lead >= least and self.is_computed([v for row in cells[1:] for _, v in row]):
                        matches.append(match)
        best = max(matches, key=lambda match: (match.lead, sum(match.verdicts), len(match.cells)), default=None)
        if best and not best.is_whole and (best.lead == len(best.verdicts) or best.is_shifted):
            return None
        return best

    def is_computed(self, values: Sequence[float]) -> bool:
        """Whether these are more than the input, indices and fillers."""
        values = [value for value in values if math.isfinite(value) and value % 1]
        return any(not any(_close(value, given) for given in self.given) for value in values)

    def _met(self, matches: list[TableReading]) -> CheckpointResult:
        names = " and ".join(f"`{match.variable}`" for match in matches)
        news = (
            f"Your {names} {'reaches' if len(matches) == 1 else 'reach'} the right values, so the fault lies elsewhere."
        )
        is_complete = len(matches) == len(self.tables)
        parts = [filled(self.about), *(self._layout(match) for match in matches)]
        text = "\n\n".join([*parts, filled(f"{news} {self.then if is_complete else ''}")])
        hint = f"Your recursion reaches the right values. {self.then}" if is_complete else ""
        return CheckpointResult("met", text=text, hint=hint)

    def _missed(self, match: TableReading, trace: Trace) -> CheckpointResult:
        route = match.route
        step, column = divmod(match.lead, len(self.column_names))
        row, (number, value) = route.order[step], match.cells[step][column]
        if number <= max(number for number, _ in match.cells[step - 1]):  # It holds what the table was made with.
            hint = f"One row of your {route.name} is never filled in. Check where the loop starts and where it stops."
        else:
            cells = [(route.slips(row, other), own) for other, (_, own) in enumerate(match.cells[step])]
            fitting = (slip for slip in cells[column][0] if all(_close(own, by.get(slip, own)) for by, own in cells))
            known = (f"The first wrong row of your {route.name} is what this slip would give: {s}" for s in fitting)
            first_step = "starts right and goes wrong in the step from one row to the next"
            later = "is right for its first step and wrong in a later one, so look at what one step hands to the next"
            hint = next(known, f"Your {route.name} {first_step if step == 1 else later}.")
        cell = f"[{self.row_names[row]}, {self.column_names[column]}]"
        news = f"The first wrong cell (*) is {cell}. It should be {route.rows[row][column]:.4g}, and is {value:.4g}."
        parts = [filled(self.about), self._layout(match), filled(news), route.working(row, column)]
        text, maker = "\n\n".join(filter(None, parts)), trace.values[number].probe.place
        return CheckpointResult("missed", text=text, hint=hint, places=[maker])

    def _layout(self, match: TableReading) -> str:
        """The right table, and the student's beside it."""
        width, route = len(self.column_names), match.route
        own = {row: [f"{value:.4g} " for _, value in cells] for row, cells in zip(route.order, match.cells)}
        if not match.is_whole:
            step, column = divmod(match.lead, width)
            own[route.order[step]][column] = own[route.order[step]][column].strip() + "*"
        heads = [f"{name} " for name in self.column_names]
        right = [[name, *(f"{value:.4g} " for value in row)] for name, row in zip(self.row_names, route.rows)]
        left = [f"The right {route.name}", *columns([["", *heads], *right])]
        yours = [["", *own.get(row, [""] * width)] for row in range(len(route.rows))]
        beside = [f" Your `{match.variable[:20]}`", *columns([["", *heads], *yours])]
        return "\n".join(f"{a.ljust(max(map(len, left)))}  |{b}".rstrip() for a, b in zip(left, beside))


def _close(first: float, second: float) -> bool:
    """A table may hold probabilities, so small numbers count as much as large ones."""
    return agree(float(first), float(second), rtol=2e-4, atol=1e-9)


def _closest(cell: CellHistory, right: float) -> tuple[int, float]:
    """A cell that was right at some time has met its checkpoint, unless that was just a filler such as 0."""
    return next((entry for entry in cell if right % 1 and _close(entry[1], right)), cell[-1])


def tables_in(trace: Trace, width: int) -> Iterator[tuple[str, list[list[CellHistory]]]]:
    """Each way in which a variable may hold a table: whole, in either direction, or a row at a time."""
    histories: dict[tuple[int, str], History] = defaultdict(list)
    turns: dict[tuple[int, Probe], list[int]] = defaultdict(list)  # When each loop came round.
    for number, value in enumerate(trace.values):
        probe = value.probe
        if probe.role in ("stored", "whole") and isinstance(probe.node, ast.Name) and (flat := _numbers(value.data)):
            histories[value.call, probe.node.id].append((number, value, flat))
        if _begins_a_turn(probe):
            turns[value.call, probe].append(number)
    for (call, name), history in histories.items():
        for table in _whole(history, width):
            yield from ((name, rows) for rows in (table, table[::-1]))
        single = [entry for entry in history if len(entry[2]) == width]
        loops = [(probe.statement, starts) for (other, probe), starts in turns.items() if other == call]
        yield from ((name, rows) for loop, starts in loops if (rows := _row_by_row(single, loop, starts)))


def _numbers(data: Any) -> list[float]:
    """Empty for anything but a container of numbers. A cell that holds None counts as NaN."""
    flat = leaves(data) if isinstance(data, list | tuple | dict) else []
    if not all(leaf is None or isinstance(leaf, int | float) for leaf in flat):
        return []
    return [math.nan if leaf is None or leaf != leaf else float(leaf) for leaf in flat]  # This NaN equals itself.


def _begins_a_turn(probe: Probe) -> bool:
    if isinstance(probe.statement, ast.While):
        return probe.node is probe.statement.test
    return isinstance(probe.statement, ast.For) and probe.role == "stored"


def _whole(history: History, width: int) -> Iterator[list[list[CellHistory]]]:
    """For a table that is made at its full size or grows at its end, and for one with its axes exchanged."""
    _, fullest, flat = max(reversed(history), key=lambda entry: len(entry[2]))
    height, length = len(flat) // width, len(fullest.data)
    if len(flat) % width or height < 2:
        return
    cells = _cells(history, len(flat))
    if length != width or height == width:
        yield [cells[row * width : (row + 1) * width] for row in range(height)]
    if length == width:
        yield [cells[row::height] for row in range(height)]


def _row_by_row(history: History, loop: ast.stmt, starts: list[int]) -> list[list[CellHistory]]:
    """For a variable that holds one row: what it held before a loop, and during each turn that changed it."""
    lines = range(loop.lineno, (loop.end_lineno or 0) + 1)
    inside = [entry for entry in history if entry[1].probe.statement.lineno in lines]
    turns = [[entry for entry in history if entry[0] < starts[0]]]
    turns += [
        [entry for entry in inside if start <= entry[0] < end] for start, end in zip(starts, [*starts[1:], 10**9])
    ]
    return [_cells(turn, len(turn[0][2])) for turn in turns if turn]


def _cells(history: History, count: int) -> list[CellHistory]:
    cells: list[CellHistory] = [[] for _ in range(count)]
    for number, _, flat in history:
        for cell, value in zip(cells, flat):
            if not cell or (cell[-1][1],) != (value,):  # In a tuple, our NaN equals itself.
                cell.append((number, value))
    return cells
