"""Which column of a gradebook is an assignment's, and what it is worth."""

import re

from seqlab.core.errors import UserError
from seqlab.core.result import Result
from seqlab.core.sheets import Sheet, read_number, squash
from seqlab.marks.roster import Roster, points_possible

_CANVAS_ASSIGNMENT = re.compile(r"(.*) \((\d+)\)", re.DOTALL)


def find_column(roster: Roster, result: Result, wanted: str | None) -> int:
    """The column for a result's assignment, or the one that the user has named."""
    sheet = roster.sheet
    if not wanted and "moodle" in roster.kinds and (grade := sheet.column("grade")) is not None:
        return grade
    tasks = {i: match for i, text in enumerate(sheet.header) if (match := _CANVAS_ASSIGNMENT.fullmatch(text))}
    titles = {i: match[1] for i, match in tasks.items()} or dict(enumerate(sheet.header))
    if wanted:
        exact = [i for i, text in enumerate(sheet.header) if text.casefold() == wanted.strip().casefold()]
        named = [i for i, match in tasks.items() if squash(wanted) in (squash(match[1]), match[2])]
        tries = [exact, named, [i for i, title in titles.items() if _mentions(title, wanted)]]
    else:
        names = (result.assignment, result.title, result.assignment.partition("_")[0])
        tries = [[i for i, title in titles.items() if name and _mentions(title, name)] for name in names]
        if len(tasks) == 1:
            tries.append([i for i in tasks if not any(row.cells[i] for row in roster.rows.values())])
    found = next(filter(None, tries), [])
    if len(found) != 1:
        choices = ", ".join(f"'{sheet.header[i]}'" for i in found or titles)
        count = "More than one column" if found else "No column"
        raise UserError(
            f"{count} of {sheet.path} fits '{wanted or result.assignment}'. "
            f"Give --column {result.assignment}=TITLE, with one of: {choices}."
        )
    return found[0]


def _mentions(title: str, name: str) -> bool:
    """Whether the words and numbers of a name stand together in a title: hw1 is in "HW 1: Spans", but not in "HW10"."""
    words = [
        " ".join(re.findall(r"[^\W\d_]+|\d+", text.casefold().replace("homework", "hw"))) for text in (title, name)
    ]
    return f" {words[1]} " in f" {words[0]} "


def maximum_of(roster: Roster, index: int) -> str:
    sheet = roster.sheet
    if (column := sheet.column("maximum grade")) is not None:
        return roster.rows[roster.people[0]].cells[column]
    if "moodle" in roster.kinds and sheet.column("scale") is not None:
        raise UserError(f"{sheet.path} grades on a scale. Set the assignment's grade type to points in Moodle.")
    return row.cells[index] if (row := points_possible(sheet)) else ""


def scale_to(sheet: Sheet, maximum: str, most: float, autograded: float | None) -> float:
    """A column that is worth just the autograded points takes them as they are, until there are written marks."""
    try:
        number = read_number(maximum) if maximum else 0
    except ValueError:
        raise UserError(f"{sheet.path}: that column takes no points. Its maximum is '{maximum}'.") from None
    return 1 if number in (0, autograded) else number / most
