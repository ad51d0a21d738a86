"""`seqlab compare`: the ranked pairs as `compare.csv`, and the closest side by side in `compare.html`, for staff."""

import csv
import io
import statistics
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from seqcheck.core.text import shorten, tame
from seqlab.core.exercise_result import ExerciseResult
from seqlab.core.files import write_atomically
from seqlab.core.sheets import defuse
from seqlab.core.templates import templates
from seqlab.course.folder import Assignment
from seqlab.integrity.fingerprints import Fingerprinter, Fingerprints, Part, Place, sentences
from seqlab.integrity.ranking import Match, Pair, Ranking
from seqlab.integrity.works import Work, class_works, course_solutions, earlier_works
from seqlab.marks.graded import Graded

PAGE, TABLE = "compare.html", "compare.csv"
_LEAST_SHOWN = 0.25  # The evidence below which a part is not set side by side.
_MOST_LINES, _LONGEST_LINE = 150, 400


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
    reader = Fingerprinter(assignment)
    ranking = Ranking([*works, *older, *course_solutions(assignment)], reader)
    pairs = ranking.pairs()
    _write_table(out, pairs)
    _write_page(out, assignment, ranking, reader, pairs, shown)
    return Comparison(len(works), pairs, warnings)


@dataclass(frozen=True)
class Line:
    number: int | None  # None for a heading.
    text: str
    others: int | None = None  # If it matches: how many other hand-ins have the rarest thing that matches in it.


@dataclass(frozen=True)
class Exhibit:
    """One part of a pair, side by side."""

    title: str
    match: Match
    others: int  # How many other hand-ins have a typical one of the matching pieces.
    sides: list[list[Line]]


def part_title(part: Part) -> str:
    titles = {"code": "{}", "behaviour": "wrong results of {}", "comments": "comments", "answer": "written answer {}"}
    return titles[part.kind].format(part.name)


def _write_table(out: Path, pairs: list[Pair]) -> None:
    text = io.StringIO()
    writer = csv.writer(text)
    kinds = {"code": "code", "behaviour": "wrong_results", "comments": "comments", "answer": "answers"}
    writer.writerow(["student", "other", "evidence", *kinds.values(), "strongest", "note"])
    for pair in pairs:
        sums = [sum(evidence for part, evidence in pair.parts.items() if part.kind == kind) for kind in kinds]
        notes = [f"{w.name} is in a group with {', '.join(w.partners)}" for w in (pair.work, pair.other) if w.partners]
        notes += [pair.other.title] if pair.other.origin == "course" else []
        words = [pair.work.name, pair.other.name, ", ".join(map(part_title, list(pair.parts)[:3])), "; ".join(notes)]
        student, other, strongest, note = (defuse(tame(each)) for each in words)
        writer.writerow([student, other, *(f"{number:.1f}" for number in (pair.evidence, *sums)), strongest, note])
    write_atomically(out / TABLE, text.getvalue())


def _write_page(
    out: Path, assignment: Assignment, ranking: Ranking, reader: Fingerprinter, pairs: list[Pair], shown: int
) -> None:
    closest = {work: pair.evidence for pair in reversed(pairs) for work in (pair.work, pair.other)}
    own = [work for work in ranking.works if work.origin == "class"]
    earlier = sum(work.origin == "earlier" for work in ranking.works)
    page = templates.get_template(PAGE).render(
        title=assignment.manifest.title,
        size=len(own),
        earlier=earlier,
        few=max(1, (len(own) + earlier) // 20),
        usual=statistics.median([closest.get(work, 0) for work in own] or [0]),
        listed=len(pairs),
        pairs=[(pair, list(_exhibits(pair, ranking, reader))) for pair in pairs[:shown]],
        partly_read=[work.name for work in ranking.partly_read],
        part_title=part_title,
        tame=tame,
    )
    write_atomically(out / PAGE, page)


def _exhibits(pair: Pair, ranking: Ranking, reader: Fingerprinter) -> Iterator[Exhibit]:
    fingerprints = {work: reader.read(work) for work in (pair.work, pair.other)}
    in_pair = sum(work.origin != "course" for work in fingerprints)
    for rank, (part, evidence) in enumerate(pair.parts.items()):
        if evidence < _LEAST_SHOWN and rank:
            break
        match = ranking.match(pair, part)
        others = {fingerprint: holders - in_pair for fingerprint, holders in match.holders.items()}
        sides = [list(_side(work, each, part, others))[:_MOST_LINES] for work, each in fingerprints.items()]
        usual = min(others.values()) if part.kind == "behaviour" else statistics.median_low(others.values())
        yield Exhibit(part_title(part), match, usual, sides)


def _side(work: Work, fingerprints: Fingerprints, part: Part, others: dict[int, int]) -> Iterator[Line]:
    if part.kind == "behaviour":
        yield from _failures(next(result for result in work.failed if result.name == part.name))
        return
    rarest: dict[Place, int] = {}
    for fingerprint in sorted(others, key=others.__getitem__, reverse=True):
        rarest |= dict.fromkeys(fingerprints.places(part, fingerprint), others[fingerprint])
    if part.kind == "answer":
        for number, sentence in enumerate(sentences(work.answers[part.name]), 1):
            yield Line(number, tame(sentence), rarest.get((part.name, number)))
        return
    places = sorted(rarest)
    if part.kind == "code":
        places = [(each.file, number) for each in fingerprints.code[part.name] for number in each.lines_of_code]
    lines = {file: text.split("\n") for file, text in work.files.items()}
    heading = None
    for file, number in places:
        if file != heading:
            yield Line(None, tame(heading := file))
        yield Line(number, tame(shorten(lines[file][number - 1], _LONGEST_LINE)), rarest.get((file, number)))


def _failures(result: ExerciseResult) -> Iterator[Line]:
    failed = [check for check in result.checks if not check.passed]
    texts = [f"Known mistake: {result.mistake}"] if result.mistake else []
    texts += [f"Fails '{check.title}': {check.reason}" for check in failed]
    failures = [result.counterexample, *(check.failure for check in failed)]
    if example := next((failure for failure in failures if failure and failure.actual), None):
        texts += [example.call or "", f"Expected: {example.expected}", f"Returned: {example.actual}"]
    yield from (Line(0, tame(shorten(text, _LONGEST_LINE))) for text in texts if text)
