"""Which of the markers' rows about one answer counts, and when none can."""

from collections import defaultdict
from dataclasses import dataclass, field, replace

from seqlab.core.result import Result
from seqlab.core.sheets import squash
from seqlab.marks.adjustments import Kind, Ruling


@dataclass
class Verdicts:
    rulings: list[Ruling] = field(default_factory=list)  # With at most one marker's row for each question.
    disputes: dict[str, str] = field(default_factory=dict)  # By question, why no marker's row counts.


def weigh(rulings: list[Ruling], result: Result) -> Verdicts:
    """A mark in the adjustments comes before the markers', and so settles their disputes."""
    verdicts = Verdicts([ruling for ruling in rulings if not ruling.marking])
    ruled = {ruling.item for ruling in verdicts.rulings if ruling.kind is Kind.MARK and ruling.value is not None}
    by_question = defaultdict(list)
    for ruling in rulings:
        if ruling.marking and ruling.item not in ruled:
            by_question[ruling.item].append(ruling)
    for question, rows in by_question.items():
        rows = standing(rows, result.answer_key(question))
        marks = [row for row in rows if row.value is not None]
        if problems := [row.marking.problem for row in rows if row.marking and row.marking.problem]:
            verdicts.disputes[question] = problems[0]
        elif len({row.value for row in marks}) > 1:
            verdicts.disputes[question] = f"Marks conflict: {'; '.join(map(_describe, marks))}."
        elif rows:
            comment = "\n".join(dict.fromkeys(row.comment for row in rows if row.comment))
            verdicts.rulings.append(replace((marks or rows)[0], comment=comment))
    return verdicts


def standing(rows: list[Ruling], answer_key: str) -> list[Ruling]:
    """Each marker's last word. Marks of the answer as it is now take the place of marks of an earlier one."""
    rows = [row for row in rows if not any(_replaces(other, row) for other in rows)]
    current = [row for row in rows if row.marking and row.marking.answer_key in ("", answer_key)]
    return current if any(row.value is not None for row in current) else rows


def _replaces(later: Ruling, earlier: Ruling) -> bool:
    new, old = later.marking, earlier.marking
    if not (new and old and new.saved and old.saved):
        return False
    return squash(new.marker) == squash(old.marker) and new.saved > old.saved


def _describe(row: Ruling) -> str:
    by = f" from {row.marking.marker}" if row.marking and row.marking.marker else ""
    return f"{row.number:g}{by} ({row.where})"
