"""The checkpoint of a recursion: finding the student's table among their variables, and its first wrong cell."""

import math
import textwrap
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any

from seqcheck.explain.cases import Case
from seqcheck.explain.outcomes import alike
from seqcheck.explain.readings import Cell, makers, outer_loop, readings, same
from seqcheck.explain.sightings import WIDTH, Sighting, columns
from seqcheck.explain.tracing import Event, Place, record

Rows = Sequence[Sequence[float]]
_MOST_LINES = 3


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
class _Match:
    """A variable of the student's, read as the table of one route. `cells` are in the order of filling."""

    route: Route
    variable: str
    cells: list[list[tuple[int, float]]]

    @property
    def verdicts(self) -> list[bool]:
        rights = [self.route.rows[row] for row in self.route.order]
        return [same(value, right) for own, row in zip(self.cells, rights) for (_, value), right in zip(own, row)]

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
        return all(same(a - b, own - right) for a, b in pairs) or all(
            own and same(a / own * right, b) for a, b in pairs
        )


@dataclass(frozen=True)
class Tables:
    """One small input with distinctive numbers, its right `result`, and the tables on the way there.

    Each of `tables` lists the routes by which it may be filled, the usual one first. `given` holds the numbers of the
    input, so that a variable with only those is not taken for a table. `then` says what is left to do once the tables
    are right, and `decisive` that nothing else computed before that point can be at fault.
    """

    case: Case
    result: Any
    about: str
    row_names: Sequence[str]
    column_names: Sequence[str]
    given: Sequence[float]
    tables: Sequence[Sequence[Route]]
    then: str = ""
    decisive: bool = True

    def look(self, student: Any, files: Collection[str], own_lines: Collection[Place]) -> Sighting:
        if not (recorded := record(self.case, student, files)):
            return Sighting()
        outcome, events = recorded
        whole, wrong = list[_Match](), list[_Match]()
        for routes in self.tables:
            if match := self._best(routes, events, whole):
                (whole if match.is_whole else wrong).append(match)
        if wrong and not outcome.shown.startswith("raises"):  # An exception leaves a right table half filled.
            found = self._missed(wrong[0], events)
        else:
            found = self._met(whole, events) if whole and not wrong else Sighting()
        places = found.places if set(found.places) <= set(own_lines) else []
        return replace(found, result_is_right=alike(outcome.value, self.result), places=places)

    def _best(self, routes: Sequence[Route], events: list[Event], met: list[_Match]) -> _Match | None:
        """The reading that stays right the longest. It must meet enough of a route to show that it took it."""
        width, matches = len(self.column_names), []
        for variable, table in readings(events, width):
            for route in routes if variable not in [match.variable for match in met] else []:
                rights = [route.rows[row] for row in route.order]
                is_likely = met or (route is routes[0] and any(right % 1 for right in rights[0]))
                least = width if is_likely or self._is_computed(rights[0]) else 2 * width
                for rows in (table[start:] for start in range(min(3, len(table) - 1))):  # Some begin with spare rows.
                    cells = [list(map(Cell.closest, own, right)) for own, right in zip(rows, rights)]
                    match = _Match(route, variable, cells)
                    if match.lead >= least and self._is_computed([v for row in cells[1:] for _, v in row]):
                        matches.append(match)
        best = max(matches, key=lambda match: (match.lead, sum(match.verdicts), len(match.cells)), default=None)
        if best and not best.is_whole and (best.lead == len(best.verdicts) or best.is_shifted):
            return None
        return best

    def _is_computed(self, values: Sequence[float]) -> bool:
        """Whether these are more than the input, indices and fillers."""
        values = [value for value in values if math.isfinite(value) and value % 1]
        return any(not any(same(value, given) for given in self.given) for value in values)

    def _met(self, matches: list[_Match], events: list[Event]) -> Sighting:
        names = " and ".join(f"`{match.variable}`" for match in matches)
        news = (
            f"Your {names} {'reaches' if len(matches) == 1 else 'reach'} the right values, so the fault lies elsewhere."
        )
        is_complete = len(matches) == len(self.tables)
        parts = [_filled(self.about), *(self._layout(match) for match in matches)]
        text = "\n\n".join([*parts, _filled(f"{news} {self.then if is_complete else ''}")])
        if not is_complete:
            return Sighting("met", text=text)
        done = max(number for match in matches for row in match.cells for number, _ in row)
        before = {event.place for event in events[: done + 1]}
        after = list(dict.fromkeys(event.place for event in events[done:] if event.place not in before))
        places = after if self.decisive and len(after) <= _MOST_LINES else []
        return Sighting("met", text=text, hint=f"Your recursion reaches the right values. {self.then}", places=places)

    def _missed(self, match: _Match, events: list[Event]) -> Sighting:
        route = match.route
        step, column = divmod(match.lead, len(self.column_names))
        row, (number, value) = route.order[step], match.cells[step][column]
        last_right = max(number for number, _ in match.cells[step - 1])
        if number <= last_right:  # It still holds what the table was made with.
            places = outer_loop(events[: last_right + 1])
            hint = f"One row of your {route.name} is never filled in. Check where the loop starts and where it stops."
        else:
            places = makers(events[last_right + 1 : number + 1])[:_MOST_LINES]
            known = (hint for hint, wrong in route.slips(row, column).items() if same(value, wrong))
            first_step = "starts right and goes wrong in the step from one row to the next"
            later = "is right for its first step and wrong in a later one, so look at what one step hands to the next"
            hint = next(known, f"Your {route.name} {first_step if step == 1 else later}.")
        cell = f"[{self.row_names[row]}, {self.column_names[column]}]"
        news = f"The first wrong cell (*) is {cell}. It should be {route.rows[row][column]:.4g}, and is {value:.4g}."
        parts = [_filled(self.about), self._layout(match), _filled(news), route.working(row, column)]
        return Sighting("missed", text="\n\n".join(filter(None, parts)), hint=hint, places=places)

    def _layout(self, match: _Match) -> str:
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


def _filled(text: str) -> str:
    return "\n".join(textwrap.fill(line, WIDTH) for line in text.splitlines())
