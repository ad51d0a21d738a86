"""The steps from one student's autograded score to their total. Each step adds the adjustments that explain it."""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime, timedelta, tzinfo
from typing import Any

from seqlab.core.result import Adjustment, AdjustmentKind, Result, SlipDays
from seqlab.core.times import show_time
from seqlab.course.folder import Assignment
from seqlab.course.settings import Late
from seqlab.course.tailoring import CHECK
from seqlab.lms.canvas import CANVAS_LATE
from seqlab.lms.system import Listing
from seqlab.marks.adjustments import EVERY, Kind, Ruling
from seqlab.marks.markers import MarkerRow, passages

FLAG = "Policy: "  # Marks the flags that are made afresh each time.
VOIDED = "A test was voided for the whole class, and counts as passed"


@dataclass
class Tally:
    """One student's result, which the steps change, and all that bears on its total."""

    assignment: Assignment
    result: Result
    rulings: list[Ruling]  # Those that count, the most particular first.
    rows: list[Ruling]  # With the markers' rows that others have replaced or disputed.
    listing: Listing = field(default_factory=Listing)
    disputes: dict[str, str] = field(default_factory=dict)  # By question, why no marker's mark counts.
    previous: Result | None = None  # The record that this one replaces.
    code: Callable[[Result], Mapping[str, str]] = lambda _: {}

    def every(self, kind: Kind, item: str | None = None) -> Iterator[Ruling]:
        return (r for r in self.rulings if r.kind is kind and r.value is not None and item in (None, r.item))

    def first(self, kind: Kind, item: str | None = None) -> Ruling | None:
        return next(self.every(kind, item), None)

    @property
    def so_far(self) -> float:
        return round(self.result.score + sum(adjustment.points or 0 for adjustment in self.result.adjustments), 6)

    def add(
        self, kind: AdjustmentKind, label: str, points: float | None = None, ruling: Ruling | None = None, **more: Any
    ) -> None:
        fields: dict[str, Any] = {"item": None, "comment": ruling.comment if ruling else ""} | more
        if isinstance(ruling, MarkerRow):
            fields |= {"from_marker": True, "marker": ruling.marker, "ticked": list(ruling.ticked)}
        change = None if points is None else round(points, 6) + 0
        self.result.adjustments.append(Adjustment(kind=kind, label=label, points=change, **fields))

    def flag(self, text: str) -> None:
        self.result.flags.append(FLAG + text)


def add_up(tally: Tally) -> None:
    """Give the result its adjustments and its total, in the order that docs/term.md states."""
    result, excuse, final = tally.result, tally.first(Kind.EXCUSED), tally.first(Kind.TOTAL)
    result.max_total = result.max_score + sum(question.points for question in tally.assignment.marked_by_staff)
    result.excused, result.counted_at, result.untimed = bool(excuse and excuse.value), None, False
    slip_days = tally.assignment.course.settings.term.slip_days + sum(r.number for r in tally.every(Kind.SLIP_DAYS))
    result.slip_days = SlipDays(granted=int(slip_days)) if slip_days > 0 else None
    if result.has_score:
        add_extra_credit(tally)
        add_exercise_rulings(tally)
        end_reviews(tally)
        add_written_marks(tally)
        add_check_mark(tally)
        add_line_comments(tally)
    if result.excused:
        tally.add("excused", "Excused: this assignment does not count", ruling=excuse)
    else:
        if result.has_score:
            add_lateness(tally)
            add_bonuses(tally)
        if final:
            set_total(tally, final)
    add_comments(tally)
    flag_oddities(tally)
    result.total = tally.so_far if (result.has_score or final) and not result.excused else None


def add_extra_credit(tally: Tally) -> None:
    for exercise in tally.result.exercises:
        if exercise.extra:
            label = f"{exercise.name} (extra credit, out of {exercise.max_score:g})"
            tally.add("extra", label, exercise.score, item=exercise.name)


def add_exercise_rulings(tally: Tally) -> None:
    """A mark takes the place of the score. A change then moves it, between nothing and full points."""
    scores = {exercise.name: exercise.score for exercise in tally.result.exercises}
    for exercise in tally.assignment.manifest.exercises:
        name, score = exercise.name, scores.get(exercise.name, 0)
        if dispute := tally.disputes.get(name):
            tally.flag(f"{name} keeps its autograded score. {dispute}")
        if ruling := tally.first(Kind.MARK, name):
            mark = ruling.number
            key = tally.result.answer_key(name)
            tally.add("override", f"{name} set to {mark:g} by staff", mark - score, ruling, item=name, answer_key=key)
            # A spreadsheet drops the sign from +2, and a regrade may overtake a marker's mark.
            if mark < score and not (isinstance(ruling, MarkerRow) and name in tally.result.to_review):
                tally.flag(f"{ruling.where} lowers {name} from {score:g} to {mark:g}.")
            score = mark
        for ruling in tally.every(Kind.CHANGE, name):
            wanted = score + ruling.number
            mark = min(max(wanted, 0), exercise.points)
            tally.add("override", f"{name} changed by {ruling.number:+g} by staff", mark - score, ruling, item=name)
            if not math.isclose(mark, wanted) and ruling.student != EVERY:
                tally.flag(f"{ruling.where} takes {name} only as far as {mark:g}. A bonus has no such limit.")
            score = mark


def end_reviews(tally: Tally) -> None:
    """A person has seen each exercise on which they have given this student points."""
    ruled = {r.item for kind in (Kind.MARK, Kind.CHANGE) for r in tally.every(kind) if r.student != EVERY}
    result = tally.result
    result.reviewed = [exercise.name for exercise in result.exercises if exercise.review and exercise.name in ruled]
    result.exercises = [
        e.model_copy(update={"review": False}) if e.name in result.reviewed else e for e in result.exercises
    ]


def add_written_marks(tally: Tally) -> None:
    for question in tally.assignment.manifest.written:
        name, label = question.name, f"{question.name} (out of {question.points:g})"
        if dispute := tally.disputes.get(name):
            tally.add("written", label, item=name, disputed=True)
            tally.flag(f"{name} is left unmarked. {dispute}")
        elif ruling := tally.first(Kind.MARK, name):
            marked = _answer_when_marked(tally, ruling)
            tally.add("written", label, ruling.number, ruling, item=name, answer_key=marked)
            if marked != tally.result.answer_key(name):
                tally.flag(f"The answer to {name} has changed since it was marked ({ruling.where}). The mark stands.")
        else:
            tally.add("written", label, item=name)


def _answer_when_marked(tally: Tally, ruling: Ruling) -> str:
    """A marker's page records it. For a typed row, it is the answer of the first run that had this mark and comment."""
    if isinstance(ruling, MarkerRow) and ruling.answer_key:
        return ruling.answer_key
    if (previous := tally.previous) and ruling.student != EVERY:
        for mark in previous.adjustments:
            is_same_question = mark.kind == "written" and mark.item == ruling.item
            if is_same_question and mark.points == ruling.value and mark.comment == ruling.comment:
                same_text = previous.answers.get(ruling.item) == tally.result.answers.get(ruling.item)
                return mark.answer_key or (tally.result if same_text else previous).answer_key(ruling.item)
    return tally.result.answer_key(ruling.item)


def add_check_mark(tally: Tally) -> None:
    if points := tally.assignment.check_points:
        ruling = tally.first(Kind.MARK, CHECK)
        label = f"Five-minute check (out of {points:g})"
        tally.add("check", label, ruling.number if ruling else None, ruling, item=CHECK)
        if dispute := tally.disputes.get(CHECK):
            tally.flag(f"The check is left unmarked. {dispute}")


def add_line_comments(tally: Tally) -> None:
    """Each goes where its passage of code now is. One whose passage has changed is left out."""
    comments = [ruling for ruling in tally.rulings if ruling.kind is Kind.LINE and ruling.comment]
    for file, text in tally.code(tally.result).items() if comments else []:
        start = 1
        for digest, lines in passages(text):
            for ruling in comments:
                if ruling.item.startswith(digest):
                    line = start + min(int(ruling.item.removeprefix(digest)), len(lines) - 1)
                    tally.add("line", f"On a line of {file}", ruling=ruling, item=ruling.item, file=file, line=line)
            start += len(lines)


def add_lateness(tally: Tally) -> None:
    settings = tally.assignment.course.settings
    due, time, zone = _deadline(tally), _time_handed_in(tally), settings.timezone
    tally.result.counted_at, tally.result.untimed = time, bool(due and not time)
    if not (due and time and (days := days_late(time, due, zone, settings.late))):
        return
    percent = settings.late.percent(days)
    label = f"{days} day{'s' * (days > 1)} late" + (f": {percent:g}% off" if percent else "")
    comment = f"Handed in at {show_time(time, zone)}, and due at {show_time(due, zone)}."
    provisional = percent > 0 and tally.result.slip_days is not None
    comment += " Any slip days that you have left are set against this in your term total." * provisional
    tally.add("late", label, -late_penalty(tally.so_far, percent), comment=comment, days=days, provisional=provisional)


def days_late(time: datetime, due: datetime, zone: tzinfo | None, late: Late) -> int:
    """Each day begun counts. They go by the course's clock, so that each ends at the hour that work was due."""
    time = time.replace(second=0, microsecond=0)  # The minute that work is due is still on time.
    if time.timestamp() <= due.timestamp() + 60 * late.grace_minutes:
        return 0
    clock = zone or due.tzinfo
    return max(1, math.ceil((time.astimezone(clock) - due.astimezone(clock)) / timedelta(days=1)))


def late_penalty(earned: float, percent: float) -> float:
    return min(round(earned * percent / 100, 2), earned)


def _deadline(tally: Tally) -> datetime | None:
    """The latest of the course's due date, Moodle's for this student, and staff's extensions."""
    settings = tally.assignment.course.settings
    due = settings.due.get(tally.assignment.name)
    offers: list[tuple[datetime, Ruling | None]] = [(r.moment, r) for r in tally.every(Kind.EXTENSION)]
    for until, ruling in offers:
        if due and ruling and until < due and not ruling.all_term:
            tally.flag(f"The extension at {ruling.where} ends before the due date, so has no effect.")
    offers = [offer for offer in offers if not due or offer[0] >= due]
    if due and (listed := tally.listing.deadline):
        if listed > due:
            offers.append((listed, None))
        elif listed < due and (time := tally.listing.submitted) and time > listed:
            tally.flag(
                f"The LMS has this due at {show_time(listed, settings.timezone)}. The course's later date was used."
            )
    if not offers:
        return due
    until, ruling = max(offers, key=lambda offer: offer[0])
    tally.add("extension", f"Extension until {show_time(until, settings.timezone)}", ruling=ruling)
    return until


def _time_handed_in(tally: Tally) -> datetime | None:
    if not (ruling := tally.first(Kind.SUBMITTED)):
        return tally.result.submitted_at or tally.listing.submitted
    when = show_time(ruling.moment, tally.assignment.course.settings.timezone)
    tally.add("comment", f"Recorded by staff as handed in at {when}", ruling=ruling)
    tally.result.flags = [flag for flag in tally.result.flags if flag != CANVAS_LATE]
    return ruling.moment


def add_bonuses(tally: Tally) -> None:
    """Deductions come last, so that the order of the rows does not matter where they reach zero."""
    for ruling in sorted(tally.every(Kind.BONUS), key=lambda ruling: ruling.number < 0):
        points = ruling.number
        label = "Bonus" if points >= 0 else f"Deduction of {-points:g}"
        tally.add("bonus", label, max(points, -tally.so_far), ruling, ruled=points)


def set_total(tally: Tally, ruling: Ruling) -> None:
    total, result = ruling.number, tally.result
    tally.add("override", f"Total set to {total:g} by staff", total - tally.so_far, ruling, final=True)
    if total > (result.max_total or 0) + sum(exercise.max_score for exercise in result.exercises if exercise.extra):
        tally.flag(f"{ruling.where} sets a total above the maximum.")


def add_comments(tally: Tally) -> None:
    """The comments that no other adjustment carries. A voided test is not named, since its title may be secret."""
    for ruling in tally.rulings:
        if ruling.kind is Kind.VOID and tally.result.has_score:
            tally.add("comment", VOIDED, ruling=ruling)
        elif ruling.comment and ruling.kind is Kind.MARK and ruling.value is None:
            tally.add("comment", ruling.item, ruling=ruling, item=ruling.item)
        elif ruling.kind is Kind.LINE:
            continue
        elif ruling.comment and (ruling.value is None or ruling.kind in (Kind.GROUP, Kind.FILE)):
            tally.add("comment", "Comment", ruling=ruling)


def flag_oddities(tally: Tally) -> None:
    result, final = tally.result, tally.first(Kind.TOTAL)
    if result.status == "unreadable" and not result.is_final:
        tally.flag(" ".join(["The hand-in could not be read, so it earns nothing.", *result.notices[:1]]))
    if tally.listing.draft and result.status != "absent":
        tally.flag("Moodle has this as a draft, which was not submitted. It was graded as it stands.")
    if result.excused and final and final.student != EVERY:
        tally.flag(f"This student is excused, so the total at {final.where} does not count.")
    marks = [r for kind in (Kind.MARK, Kind.CHANGE, Kind.BONUS, Kind.SUBMITTED) for r in tally.every(kind)]
    if result.status == "absent" and any(ruling.student != EVERY and not ruling.all_term for ruling in marks):
        tally.flag("There are marks for this student but no hand-in. Only a total would count.")
