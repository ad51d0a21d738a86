"""Reading a recorded run: the tables that its variables may hold, and the lines that made a value."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from seqcheck.explain.tracing import Event, Numbers, Place


@dataclass(frozen=True)
class Cell:
    """One cell of the student's: each value that it held, with the number of the event that put it there."""

    history: list[tuple[int, float]] = field(default_factory=list)

    def closest(self, right: float) -> tuple[int, float]:
        """A cell that was right at some time has met its checkpoint, unless that was just a filler such as 0."""
        return next((entry for entry in self.history if right % 1 and same(entry[1], right)), self.history[-1])


def same(first: float, second: float) -> bool:
    return math.isclose(first, second, rel_tol=2e-4, abs_tol=1e-9)


def readings(events: list[Event], width: int) -> Iterator[tuple[str, list[list[Cell]]]]:
    """Each way in which a variable may hold a table: whole, in either direction, or a row at a time."""
    histories: dict[tuple[int, str], list[tuple[int, Numbers]]] = defaultdict(list)
    turns: dict[tuple[int, Place], list[int]] = defaultdict(list)  # When each loop came round.
    for number, event in enumerate(events):
        for name, numbers in event.made.items():
            histories[event.call, name].append((number, numbers))
        if _is_loop(event):
            turns[event.call, event.place].append(number)
    for (call, name), history in histories.items():
        for table in _whole(history, width):
            yield from ((name, rows) for rows in (table, table[::-1]))
        if single := [(number, numbers) for number, numbers in history if len(numbers.flat) == width]:
            loops = [numbers for (other, _), numbers in turns.items() if other == call]
            yield from ((name, rows) for numbers in loops if (rows := _row_by_row(single, numbers)))


def _whole(history: list[tuple[int, Numbers]], width: int) -> Iterator[list[list[Cell]]]:
    """For a table that is made at its full size or grows at its end, and for one with its axes exchanged."""
    length, last = max((numbers for _, numbers in reversed(history)), key=lambda numbers: len(numbers.flat))
    height = len(last) // width
    if len(last) % width or height < 2:
        return
    cells = [Cell() for _ in last]
    for number, numbers in history:
        for cell, value in zip(cells, numbers.flat):
            if not cell.history or (cell.history[-1][1],) != (value,):  # In a tuple, our NaN equals itself.
                cell.history.append((number, value))
    if length != width or height == width:
        yield [cells[row * width : (row + 1) * width] for row in range(height)]
    if length == width:
        yield [cells[row::height] for row in range(height)]


def _row_by_row(history: list[tuple[int, Numbers]], turns: list[int]) -> list[list[Cell]]:
    """For a variable that holds one row: what it held during each turn of a loop that changed it."""
    rows = []
    for start, end in zip([-1, *turns], turns):
        if during := [(number, numbers.flat) for number, numbers in history if start < number <= end]:
            by_cell = zip(*(flat for _, flat in during))
            rows.append([Cell(_changes([number for number, _ in during], values)) for values in by_cell])
    return rows


def _changes(numbers: list[int], values: Sequence[float]) -> list[tuple[int, float]]:
    return [(number, value) for number, value, old in zip(numbers, values, [None, *values]) if value != old]


def _is_loop(event: Event) -> bool:
    return event.code.lstrip().startswith(("for ", "while ")) and event.code.partition("#")[0].rstrip().endswith(":")


def outer_loop(events: list[Event]) -> list[Place]:
    """The head of the outermost loop round the last of these lines, if it is in one."""

    def indent(event: Event) -> int:
        return len(event.code) - len(event.code.lstrip())

    own = [event for event in events if event.call == events[-1].call]
    top = [event for event in own if indent(event) == min(map(indent, own))][-1]
    return [top.place] if _is_loop(top) else []


def makers(events: list[Event]) -> list[Place]:
    """The last of these lines, and the nearest that made the fractions which it used, in helpers too."""
    last = events[-1]
    places, wanted, in_a_helper = [last.place], set(re.findall(r"\w+", last.code)), True
    for event in reversed(events[:-1]):
        computed = {name for name, numbers in event.made.items() if any(value % 1 for value in numbers.flat)}
        if event.call != last.call:
            places += [event.place] if in_a_helper else []
        elif in_a_helper := bool(computed & wanted) and not _is_loop(event):
            places.append(event.place)
            wanted |= set(re.findall(r"\w+", event.code))
    return list(dict.fromkeys(places))
