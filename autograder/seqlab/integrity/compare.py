"""`seqlab compare`: from a graded folder to its ranked pairs."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from seqlab.course.folder import Assignment
from seqlab.integrity.ranking import Pair, Ranking
from seqlab.integrity.report import write_page, write_table
from seqlab.integrity.traits import TraitReader
from seqlab.integrity.works import class_works, course_solutions, earlier_works
from seqlab.marks.graded import Graded


@dataclass(frozen=True)
class Comparison:
    size: int  # Of the class, with a group counted once.
    pairs: list[Pair]
    warnings: list[str]


def compare(graded: Graded, assignment: Assignment, earlier: Sequence[Path] = (), shown: int = 30) -> Comparison:
    """Write the table of all listed pairs, and a page with the first `shown` of them."""
    out, warnings = graded.folder, list[str]()
    works = class_works(graded, warnings)
    folders = {folder.resolve(): folder for folder in earlier if folder.resolve() != out.resolve()}
    older = [work for folder in folders.values() for work in earlier_works(folder, assignment, warnings)]
    reader = TraitReader(assignment)
    ranking = Ranking([*works, *older, *course_solutions(assignment)], reader)
    pairs = ranking.pairs()
    write_table(out, pairs)
    write_page(out, assignment, ranking, reader, pairs, shown)
    return Comparison(len(works), pairs, warnings)
