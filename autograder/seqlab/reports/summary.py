"""The whole class at a glance: grades.csv and report.html."""

import statistics
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple
from urllib.parse import quote

from seqcheck.core.text import shorten
from seqlab.core.exercise_result import ExerciseResult
from seqlab.core.files import write_if_changed
from seqlab.core.result import Result
from seqlab.core.sheets import csv_text, defuse, show_number
from seqlab.core.templates import page_script, templates
from seqlab.course.folder import Assignment
from seqlab.marks.graded import GRADES, Graded
from seqlab.reports.feedback import ruling_row

REPORT = "report.html"
_COLUMNS = ["student", "score", "max_score", "total", "max_total", "status", "name", "submitted_at", "flags"]
_UNFINISHED = "Grading did not finish, so this row may be out of date."
_BINS = 10


class Place(NamedTuple):
    rank: int  # Equal values share one.
    result: Result
    value: float


def write_summary(graded: Graded, assignment: Assignment) -> None:
    write_if_changed(graded.folder / GRADES, _table(graded, assignment))
    write_if_changed(graded.folder / REPORT, _report(graded, assignment))


def not_final(result: Result) -> list[str]:
    """What may yet change a total."""
    reasons = {
        "a failure of the grader": result.status == "fault" and not result.is_final,
        "code to review": result.to_review,
        "unmarked answers": result.unmarked,
        "an unmarked check": result.awaits_check,
        "an open flag": result.flags,
    }
    return [text for text, holds in reasons.items() if holds]


def _table(graded: Graded, assignment: Assignment) -> str:
    names = [part.name for part in assignment.manifest.exercises] + [part.name for part in assignment.marked_by_staff]
    return csv_text([_COLUMNS + names, *(_row(result, names, graded.record.finished) for result in graded.results)])


def _row(result: Result, names: list[str], is_finished: bool) -> list[str]:
    points: dict[str | None, float | None] = {exercise.name: exercise.score for exercise in result.exercises}
    points |= {item.item: item.points for item in result.adjustments if item.kind in ("written", "check")}
    numbers = [result.score if result.has_score else None, result.max_score, result.total, result.max_total]
    moment = result.counted_at or result.submitted_at
    flags = result.flags if is_finished else [_UNFINISHED, *result.flags]
    return [
        defuse(result.student),
        *map(show_number, numbers),
        result.shown_status,
        defuse(result.name or ""),
        moment.isoformat(timespec="seconds") if moment else "",
        defuse(shorten(" ".join(flags), 2000)),
        *(show_number(points.get(name)) for name in names),
    ]


def _report(graded: Graded, assignment: Assignment) -> str:
    counted = [result for result in graded.results if result.shown_status == "graded" and not result.group_only]
    scores = [result.score for result in counted]
    bins = Counter(_bin(result) for result in counted)
    attempts: dict[str, list[ExerciseResult]] = defaultdict(list)
    for exercise in (exercise for result in counted for exercise in result.exercises):
        attempts[exercise.name].append(exercise)
    diagnosed = [exercise for found in attempts.values() for exercise in found if exercise.mistake]
    mistakes = Counter(sorted((exercise.name, exercise.mistake) for exercise in diagnosed))
    tags = {result.student: _tags(result) for result in graded.results}
    return templates.get_template(REPORT).render(
        page_script("tables.js"),
        assignment=assignment,
        graded=graded,
        counted=counted,
        tags=tags,
        counts=Counter(tag for own in tags.values() for tag in own),
        mean=statistics.mean(scores or [0]),
        median=statistics.median(scores or [0]),
        bins=[(index * 100 // _BINS, bins[index]) for index in range(_BINS)],
        attempts=attempts,
        mistakes=mistakes.most_common(),
        hints={(exercise.name, exercise.mistake): exercise.hint or "" for exercise in diagnosed},
        rankings=_rankings(counted),
        is_compared=(graded.folder / "compare.html").is_file(),
        not_final=not_final,
        ruling_row=ruling_row,
        shorten=shorten,
        folder=lambda result: "./" + quote(result.student, safe=""),
    )


def _bin(result: Result) -> int:
    return min(int(result.score * _BINS / result.max_score + 1e-9), _BINS - 1)


def _tags(result: Result) -> list[str]:
    """The counts of the report that a result is in. Each count links to the students who have its tag."""
    tags = ["group" if result.group_only else result.shown_status, *not_final(result)]
    tags += ["not final"] * bool(not_final(result))
    if tags[0] == "graded":
        tags.append(f"{_bin(result) * 100 // _BINS}+")
        tags += [f"{exercise.name}: {exercise.status}" for exercise in result.exercises]
        tags += [f"{exercise.name}: {exercise.mistake}" for exercise in result.exercises if exercise.mistake]
    return list(dict.fromkeys(tags))


def _rankings(results: Iterable[Result]) -> dict[tuple[str, str, bool], list[Place]]:
    """The class in order of each figure that its tests measured, by exercise, figure and whether low is good."""
    measured = defaultdict(list)
    for result in results:
        for exercise in result.exercises:
            for figure in exercise.figures:
                measured[exercise.name, figure.name, figure.lowest_first].append((figure.value, result))
    rankings = {}
    for (name, title, lowest_first), entries in sorted(measured.items()):
        entries.sort(key=lambda entry: entry[0], reverse=not lowest_first)
        ranks: dict[float, int] = {}
        places = [Place(ranks.setdefault(value, n), result, value) for n, (value, result) in enumerate(entries, 1)]
        rankings[name, title, lowest_first] = places
    return rankings
