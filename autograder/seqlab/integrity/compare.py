"""`seqlab compare`: from a graded folder to its ranked pairs."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from seqlab.course.folder import Course
from seqlab.integrity.ranking import Pair, Ranking
from seqlab.integrity.report import write_page, write_table
from seqlab.integrity.traits import TraitReader
from seqlab.integrity.works import course_solutions, read_earlier, read_graded


@dataclass(frozen=True)
class Comparison:
    size: int  # Of the class, with a group counted once.
    pairs: list[Pair]
    warnings: list[str]


def compare(out: Path, course: Course, earlier: Sequence[Path] = (), shown: int = 30) -> Comparison:
    """Write the table of all listed pairs, and a page with the first `shown` of them."""
    graded = read_graded(out)
    assignment = course.assignment(graded.assignment)
    folders = {folder.resolve(): folder for folder in earlier if folder.resolve() != out.resolve()}
    terms = [graded, *(read_earlier(folder, assignment) for folder in folders.values())]
    reader = TraitReader(assignment)
    ranking = Ranking([*(work for term in terms for work in term.works), *course_solutions(assignment)], reader)
    pairs = ranking.pairs()
    write_table(out, pairs)
    write_page(out, assignment, ranking, reader, pairs, shown)
    return Comparison(len(graded.works), pairs, [warning for term in terms for warning in term.warnings])
