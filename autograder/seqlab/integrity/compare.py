"""`seqlab compare`: the ranked pairs as `compare.csv`, and the closest side by side in `compare.html`, for staff."""

import statistics
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from seqcheck.core.text import shorten, tame
from seqlab.core.errors import UserError, some
from seqlab.core.exercise_result import ExerciseResult
from seqlab.core.files import write_atomically
from seqlab.core.result import CODE, Result
from seqlab.core.sheets import csv_text, defuse
from seqlab.core.templates import templates
from seqlab.course.folder import Assignment
from seqlab.course.mistakes import read_alternatives
from seqlab.intake.entries import scan
from seqlab.integrity.fingerprints import Fingerprinter, Fingerprints, Part, Place, Work, sentences
from seqlab.integrity.ranking import Overlap, Pair, Ranking
from seqlab.marks.graded import Graded, is_graded, read_graded

PAGE, TABLE = "compare.html", "compare.csv"
REFERENCE = "(reference)"
_LEAST_SHOWN = 0.25  # The evidence below which a part is not set side by side.
_MOST_LINES, _LONGEST_LINE = 150, 400


@dataclass(frozen=True)
class RankedClass:
    size: int  # Of the class, with a group counted once.
    pairs: list[Pair]
    warnings: list[str]


def compare(graded: Graded, assignment: Assignment, earlier: Sequence[Path] = (), shown: int = 30) -> RankedClass:
    """Write the table of all listed pairs, and a page with the first `shown` of them."""
    out, warnings = graded.folder, list[str]()
    works = _class_works(graded, warnings)
    folders = {folder.resolve(): folder for folder in earlier if folder.resolve() != out.resolve()}
    older = [work for folder in folders.values() for work in _earlier_works(folder, assignment, warnings)]
    ranking = Ranking([*works, *older, *_course_solutions(assignment)], Fingerprinter(assignment))
    pairs = ranking.pairs()
    _write_table(out, pairs)
    _write_page(out, assignment, ranking, pairs, shown)
    return RankedClass(len(works), pairs, warnings)


def _class_works(graded: Graded, warnings: list[str]) -> list[Work]:
    """A group is one work, under the name of its first member. What is left out is added to `warnings`."""
    works: dict[tuple[str, str], Work] = {}
    without_code = []
    for result in (result for result in graded.results if result.status == "graded"):
        owner = ("group", result.group) if result.group else ("student", result.student)
        if owner in works:
            works[owner].partners.append(result.student)
            continue
        files = {result.code[name].removeprefix(f"{CODE}/"): text for name, text in graded.code(result).items()}
        if not files and any(exercise.status != "missing" for exercise in result.exercises):
            without_code.append(result.student)
        works[owner] = _work(graded.whole(result), files)
    if without_code and not any(work.files for work in works.values()):
        raise UserError(
            f"{graded.folder} holds results without the students' code, as seqlab 1.0 wrote them. "
            "Run 'seqlab grade' into it again, and then compare."
        )
    if graded.failures:
        warnings.append(f"The result is damaged, or the grader failed, for {some(graded.failures)}. They are left out.")
    if without_code:
        warnings.append(f"{graded.folder} holds no code for {some(without_code)}. Grade them again to compare theirs.")
    return list(works.values())


def _earlier_works(folder: Path, assignment: Assignment, warnings: list[str]) -> list[Work]:
    """An earlier term: a folder that `grade` wrote, or the hand-ins themselves in any form that it reads."""
    if not folder.exists():
        raise UserError(f"There is no {folder}.")
    works = []
    if is_graded(folder):
        graded = read_graded(folder)
        if graded.assignment != assignment.name:
            raise UserError(f"{folder} holds results of {graded.assignment}, and not of {assignment.name}.")
        works = _class_works(graded, warnings)
    else:
        for submission in (entry.read() for entry in scan(folder, assignment)):
            if files := {source.filename: source.text for source in submission.modules.values()}:
                works.append(Work(submission.student, files, answers=submission.answers))
        if not works:
            raise UserError(f"There are no hand-ins of {assignment.name} in {folder}.")
    for work in works:
        work.name, work.origin = f"{folder.as_posix()}/{work.name}", "earlier"
    return works


def _course_solutions(assignment: Assignment) -> list[Work]:
    reference = {module: assignment.reference[module] for module in assignment.manifest.modules}
    styles = {f"the alternative solution '{name}'": texts for name, texts in read_alternatives(assignment).items()}
    return [
        Work(REFERENCE, {f"{module}.py": text for module, text in texts.items()}, "course", title)
        for title, texts in ({"the reference solution": reference} | styles).items()
    ]


def _work(result: Result, files: dict[str, str]) -> Work:
    failed = [exercise for exercise in result.exercises if exercise.status == "failed"]
    for exercise in failed:  # The bulk of a result, and of no use here.
        exercise.output = ""
        for check in exercise.checks:
            check.traceback = ""
    return Work(result.student, files, title=result.name or "", answers=result.answers, failed=failed)


@dataclass(frozen=True)
class ShownLine:
    number: int | None  # None for a heading.
    text: str
    others: int | None = None  # If it matches: how many other hand-ins have the rarest thing that matches in it.


@dataclass(frozen=True)
class Exhibit:
    """One part of a pair, side by side."""

    title: str
    match: Overlap
    others: int  # How many other hand-ins have a typical one of the matching pieces.
    sides: list[list[ShownLine]]


def part_title(part: Part) -> str:
    titles = {"code": "{}", "behaviour": "wrong results of {}", "comments": "comments", "answer": "written answer {}"}
    return titles[part.kind].format(part.name)


def _write_table(out: Path, pairs: list[Pair]) -> None:
    kinds = {"code": "code", "behaviour": "wrong_results", "comments": "comments", "answer": "answers"}
    rows = [["student", "other", "evidence", *kinds.values(), "strongest", "note"]]
    for pair in pairs:
        sums = [sum(evidence for part, evidence in pair.parts.items() if part.kind == kind) for kind in kinds]
        notes = [f"{w.name} is in a group with {', '.join(w.partners)}" for w in (pair.work, pair.other) if w.partners]
        notes += [pair.other.title] if pair.other.origin == "course" else []
        words = [pair.work.name, pair.other.name, ", ".join(map(part_title, list(pair.parts)[:3])), "; ".join(notes)]
        student, other, strongest, note = (defuse(tame(each)) for each in words)
        rows.append([student, other, *(f"{number:.1f}" for number in (pair.evidence, *sums)), strongest, note])
    write_atomically(out / TABLE, csv_text(rows))


def _write_page(out: Path, assignment: Assignment, ranking: Ranking, pairs: list[Pair], shown: int) -> None:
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
        pairs=[(pair, list(_exhibits(pair, ranking))) for pair in pairs[:shown]],
        partly_read=[work.name for work in ranking.partly_read],
        part_title=part_title,
        tame=tame,
    )
    write_atomically(out / PAGE, page)


def _exhibits(pair: Pair, ranking: Ranking) -> Iterator[Exhibit]:
    fingerprints = {work: ranking.reader.read(work) for work in (pair.work, pair.other)}
    in_pair = sum(work.origin != "course" for work in fingerprints)
    for rank, (part, evidence) in enumerate(pair.parts.items()):
        if evidence < _LEAST_SHOWN and rank:
            break
        match = ranking.match(pair, part)
        others = {fingerprint: holders - in_pair for fingerprint, holders in match.holders.items()}
        sides = [list(_side(work, each, part, others))[:_MOST_LINES] for work, each in fingerprints.items()]
        usual = min(others.values()) if part.kind == "behaviour" else statistics.median_low(others.values())
        yield Exhibit(part_title(part), match, usual, sides)


def _side(work: Work, fingerprints: Fingerprints, part: Part, others: dict[int, int]) -> Iterator[ShownLine]:
    if part.kind == "behaviour":
        yield from _failures(next(result for result in work.failed if result.name == part.name))
        return
    rarest: dict[Place, int] = {}
    for fingerprint in sorted(others, key=others.__getitem__, reverse=True):
        rarest |= dict.fromkeys(fingerprints.places(part, fingerprint), others[fingerprint])
    if part.kind == "answer":
        for number, sentence in enumerate(sentences(work.answers[part.name]), 1):
            yield ShownLine(number, tame(sentence), rarest.get((part.name, number)))
        return
    places = sorted(rarest)
    if part.kind == "code":
        places = [(each.file, number) for each in fingerprints.code[part.name] for number in each.lines_of_code]
    lines = {file: text.split("\n") for file, text in work.files.items()}
    heading = None
    for file, number in places:
        if file != heading:
            yield ShownLine(None, tame(heading := file))
        yield ShownLine(number, tame(shorten(lines[file][number - 1], _LONGEST_LINE)), rarest.get((file, number)))


def _failures(result: ExerciseResult) -> Iterator[ShownLine]:
    failed = [check for check in result.checks if not check.passed]
    texts = [f"Known mistake: {result.mistake}"] if result.mistake else []
    texts += [f"Fails '{check.title}': {check.reason}" for check in failed]
    failures = [result.counterexample, *(check.failure for check in failed)]
    if example := next((failure for failure in failures if failure and failure.actual), None):
        texts += [example.call or "", f"Expected: {example.expected}", f"Returned: {example.actual}"]
    yield from (ShownLine(0, tame(shorten(text, _LONGEST_LINE))) for text in texts if text)
