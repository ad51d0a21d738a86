"""The whole class at a glance: grades.csv and report.html."""

import csv
import io
import statistics
from collections import Counter, defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from markupsafe import Markup

from seqcheck.core.text import shorten
from seqlab.core.errors import UserError
from seqlab.core.files import read_text, replacing, write_atomically
from seqlab.core.result import RESULT, Result, read_result
from seqlab.core.sheets import defuse, restore, show_number
from seqlab.core.templates import templates
from seqlab.course.folder import Assignment
from seqlab.reports.rankings import Rankings

GRADES, REPORT = "grades.csv", "report.html"
_COLUMNS = ["student", "score", "max_score", "total", "max_total", "status", "name", "submitted_at", "flags"]
_COMPARISON = "compare.html"
_TABLE_LINK = f'<a href="{GRADES}">{GRADES}</a>'
_COMPARISON_LINK = f' · <a href="{_COMPARISON}">Hand-ins that are alike</a>'
_BINS = 10
_EXAMPLES = 3


class _Line(NamedTuple):
    student: str
    name: str
    status: str
    score: float | None = None
    total: float | None = None
    reasons: tuple[str, ...] = ()  # Why a person should look.
    unmarked: int = 0
    excused: bool = False
    group_only: bool = False  # Its members are counted in its place.


@dataclass
class _Mistake:
    hint: str
    count: int = 0
    examples: list[str] = field(default_factory=list)


@dataclass
class _Tally:
    lines: list[_Line] = field(default_factory=list)
    statuses: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))  # By exercise.
    points: dict[str, float] = field(default_factory=lambda: defaultdict(float))
    mistakes: dict[tuple[str, str], _Mistake] = field(default_factory=dict)
    extra: set[str] = field(default_factory=set)  # The exercises that are extra credit.
    rankings: Rankings = field(default_factory=Rankings)
    cautions: set[str] = field(default_factory=set)

    def add(self, result: Result, fault: str | None = None) -> _Line:
        reasons = [f"The grader failed: {fault}", *result.flags] if fault else list(result.flags)
        if result.status == "unreadable":
            reasons += result.notices[:1]
        elif result.status == "graded" and not any(exercise.score for exercise in result.exercises):
            reasons.append("No points were earned.")
        for status, words in (("error", "Would not load, or crashed"), ("timeout", "Ran out of time")):
            if names := [exercise.name for exercise in result.exercises if exercise.status == status]:
                reasons += [f"{words}: {', '.join(names)}."] if result.status == "graded" else []
        for exercise in result.exercises if result.status == "graded" and not result.group_only else []:
            self.statuses[exercise.name][exercise.status] += 1
            self.points[exercise.name] += exercise.score
            if exercise.extra:
                self.extra.add(exercise.name)
            if exercise.mistake:
                mistake = self.mistakes.setdefault((exercise.name, exercise.mistake), _Mistake(exercise.hint or ""))
                mistake.count += 1
                mistake.examples += [result.student][: _EXAMPLES - len(mistake.examples)]
        if result.status == "graded" and not result.group_only:
            self.rankings.add(result)
        if result.public_seed:
            self.cautions.add("The public seed was used, so students could work out the hidden inputs.")
        if result.isolation == "none":
            self.cautions.add("Students' code ran without isolation.")
        score = result.score if result.has_score else None
        line = _Line(
            result.student,
            result.name or "",
            result.status,
            score,
            result.total,
            tuple(shorten(reason, 500) for reason in reasons),
            len(result.unmarked),
            result.excused,
            result.group_only,
        )
        self.lines.append(line)
        return line


def write_summary(out: Path, assignment: Assignment, students: list[str], faults: dict[str, str]) -> None:
    """Read the results one at a time, keeping a line of each. `faults` says, by student, why there is none."""
    names = [exercise.name for exercise in assignment.manifest.exercises]
    tally = _Tally()
    with replacing(out / GRADES) as file:
        text = io.TextIOWrapper(file, "utf-8", errors="replace", newline="", write_through=True)
        table = csv.writer(text)
        table.writerow(_COLUMNS + names)
        for student in sorted({*students, *faults}):
            result = _fault(out, assignment, student) if student in faults else read_result(out / student / RESULT)
            line = tally.add(result, faults.get(student))
            scores = {exercise.name: exercise.score for exercise in result.exercises}
            numbers = map(show_number, (line.score, result.max_score, result.total, result.max_total))
            moment = result.counted_at or result.submitted_at
            time = moment.isoformat(timespec="seconds") if moment else ""
            words = [
                "excused" if result.excused else result.status,
                defuse(line.name),
                time,
                defuse(shorten(" ".join(result.flags), 2000)),
            ]
            table.writerow([defuse(student), *numbers, *words, *(show_number(scores.get(name)) for name in names)])
        text.detach()
    _write_report(out, assignment, tally)


def _fault(out: Path, assignment: Assignment, student: str) -> Result:
    """The record of a fault, which is stored only where staff have ruled on the total."""
    with suppress(FileNotFoundError, UserError):
        if (stored := read_result(out / student / RESULT)).status == "fault":
            return stored
    return Result(assignment=assignment.name, student=student, score=0, max_score=assignment.max_score, status="fault")


def _write_report(out: Path, assignment: Assignment, tally: _Tally) -> None:
    people = [line for line in tally.lines if not line.group_only]
    scores = [line.score for line in people if line.status == "graded" and line.score is not None]
    bins = Counter(min(int(score * _BINS / assignment.max_score + 1e-9), _BINS - 1) for score in scores)
    page = templates.get_template(REPORT).generate(
        assignment=assignment,
        tally=tally,
        table_link=Markup(_TABLE_LINK),
        comparison_link=Markup(_COMPARISON_LINK),
        compared=(out / _COMPARISON).is_file(),
        counts=Counter(line.status for line in people),
        mean=statistics.mean(scores or [0]),
        median=statistics.median(scores or [0]),
        bins=[(index * 100 // _BINS, bins[index]) for index in range(_BINS)],
        tallest=max(bins.values(), default=1),
        mistakes=sorted(tally.mistakes.items(), key=lambda item: (-item[1].count, item[0])),
        folder=lambda student: quote(student, safe=""),
        number=lambda value: show_number(None if value is None else round(value, 2)),
    )
    with replacing(out / REPORT) as file:
        file.writelines(part.encode(errors="replace") for part in page)


def link_comparison(out: Path) -> None:
    """Have a class report that was written before the comparison lead to it."""
    with suppress(FileNotFoundError):
        if _COMPARISON_LINK not in (page := (out / REPORT).read_text("utf-8", "replace")):
            write_atomically(out / REPORT, page.replace(_TABLE_LINK, _TABLE_LINK + _COMPARISON_LINK, 1))


def listed_students(out: Path) -> dict[str, str]:
    """The status of each student of the last run. Folders of earlier runs may lie beside theirs."""
    if not (out / GRADES).is_file():
        raise UserError(f"There is no {GRADES} in {out}. Name the folder that 'seqlab grade' wrote.")
    rows = csv.DictReader(io.StringIO(read_text(out / GRADES)))
    changed = UserError(f"{out / GRADES} does not agree with the results beside it. Run 'seqlab grade' again.")
    if (rows.fieldnames or [])[: len(_COLUMNS)] != _COLUMNS:
        raise changed
    statuses = {restore(row["student"]): row["status"] for row in rows}
    if not all(status == "fault" or (out / student / RESULT).is_file() for student, status in statuses.items()):
        raise changed
    return statuses
