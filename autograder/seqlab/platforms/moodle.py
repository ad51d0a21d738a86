"""Feedback as Moodle takes it back: a zip with a folder for each participant, and the worksheet's comments."""

import html
import re
from collections.abc import Iterator

from seqcheck.core.text import one_line, tame
from seqlab.core.numbers import show_points
from seqlab.core.result import Result
from seqlab.marks.graded import FEEDBACK
from seqlab.marks.people import Person
from seqlab.platforms.cells import Filler

_FIRST, _LAST = "Total from seqlab:", "(End of the comment from seqlab.)"
_EARLIER_COMMENT = re.compile(rf"(<p>)?{_FIRST}.*{re.escape(_LAST)}(</p>)?", re.DOTALL)


def feedback_files(filler: Filler) -> Iterator[tuple[str, bytes]]:
    """Each member of a group has a folder: Moodle would take the group's number for some participant's."""
    for person, results in filler.results.items():
        if len(results) == 1 and (page := filler.graded.page(results[0])):
            yield f"{_folder(person)}/{FEEDBACK}", page


def _folder(person: Person) -> str:
    """Only the number counts. Releases before 4.1 need the last `_`, and later ones allow it."""
    name = " ".join(re.findall(r"[^\W_]+", one_line(person.name, 50))) or "Participant"
    return f"{name}_{person.ids['moodle']}_assignsubmission_file_"


def add_comments(filler: Filler, people: list[Person]) -> None:
    """What staff have written in Moodle stays. An earlier comment from here is replaced."""
    sheet = filler.sheet
    if (column := sheet.column("feedback comments")) is None:
        filler.notes["No comments were filled in"].append("the worksheet has no column 'Feedback comments'")
        return
    for person in people:
        result = filler.results[person][0]
        kept = _EARLIER_COMMENT.sub("", filler.roster.rows[person].cells[column]).replace('"', '""')
        sheet.put(
            filler.roster.rows[person], column, kept + _comment(result, has_page=filler.graded.page(result) is not None)
        )


def _comment(result: Result, has_page: bool) -> str:
    """Moodle stores it as HTML. It holds only what every feedback level shows."""
    lines = [f"{_FIRST} {show_points(result.total or 0)} of {show_points(result.max_total or result.max_score)}."]
    if result.has_score and result.adjustments:
        lines.append(f"Autograded: {show_points(result.score)} of {show_points(result.max_score)}.")
    for item in result.adjustments:
        points = "" if item.points is None else f": {'+' * (item.points > 0)}{show_points(item.points)}"
        unmarked = ": not marked" if item.kind in ("written", "check") and item.points is None else ""
        lines += tame(f"{item.label}{points or unmarked}. {item.comment}").splitlines()
    counted = result.score + sum(item.points or 0 for item in result.adjustments)
    if (returned := round((result.total or 0) - counted, 2)) > 0:
        lines.append(f"Slip days: +{show_points(returned)}.")
    lines += [f"The details are in {FEEDBACK}."] * has_page
    return f"<p>{'<br>'.join(html.escape(' '.join(line.split())) for line in [*lines, _LAST])}</p>"
