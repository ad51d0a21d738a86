"""Which total goes in which cell of a Canvas gradebook or a Moodle grading worksheet."""

from collections import defaultdict
from collections.abc import Sequence

from seqlab.core.errors import UserError
from seqlab.core.result import Result
from seqlab.core.sheets import read_number, show_number
from seqlab.intake.layouts import CANVAS_LATE
from seqlab.marks.graded import Graded
from seqlab.marks.people import Person, is_anonymous
from seqlab.marks.roster import Roster
from seqlab.marks.worksheet import is_late, is_locked, status_of
from seqlab.platforms.columns import find_column, maximum_of, scale_to

EXCUSED = "EX"
Notes = defaultdict[str, list[str]]  # Whom each remark is about.


def remarks_of(notes: Notes) -> list[str]:
    return [f"{reason}: {', '.join(names)}." for reason, names in notes.items()]


def fillers_for(roster: Roster, assignments: list[Graded], columns: Sequence[str], cap: bool) -> "list[Filler]":
    """One for each assignment, each with a column of its own."""
    titles = _titles(columns, [graded.assignment for graded in assignments])
    fillers = [Filler(roster, graded, titles.get(graded.assignment), cap) for graded in assignments]
    for filler in fillers:
        if (first := next(other for other in fillers if other.index == filler.index)) is not filler:
            raise UserError(
                f"'{roster.sheet.header[filler.index]}' fits both {first.graded.assignment} and "
                f"{filler.graded.assignment}. Say which column is whose with --column HW=TITLE."
            )
    return fillers


def worksheets_own(assignments: list[Graded], roster: Roster) -> Graded:
    """A worksheet is for one assignment, and its participants' numbers say which."""

    def fits(result: Result) -> bool:
        person = roster.match([result])[result.student].person
        return person is not None and person.ids.get("moodle") == result.ids.get("moodle")

    fitting = [graded for graded in assignments if any(map(fits, graded.results))]
    if len(fitting) != 1:
        raise UserError(f"{roster.sheet.path} is a Moodle worksheet, which takes one assignment. Name only its folder.")
    return fitting[0]


def _titles(columns: Sequence[str], names: list[str]) -> dict[str, str]:
    """What `--column` says, by assignment."""
    titles = {}
    for text in columns:
        name, _, title = text.partition("=")
        if name not in names or not title:
            if len(names) > 1:
                raise UserError(f"--column '{text}' must be HW=TITLE, where HW is one of: {', '.join(names)}.")
            name, title = names[0], text
        titles[name] = title
    return titles


def match_rows(roster: Roster, graded: Graded) -> tuple[dict[Person, list[Result]], list[Result]]:
    """The results that stand for each row, and those with a grade that fit no row."""
    own: dict[Person, list[Result]] = defaultdict(list)
    from_group: dict[Person, list[Result]] = defaultdict(list)
    unmatched = []
    matches = roster.match(graded.results)
    for result in graded.results:
        person = matches[result.student].person
        if person and len({ids["moodle"] for ids in (person.ids, result.ids) if "moodle" in ids}) < 2:
            own[person] += [result] if result.total is not None or result.excused else []
        elif members := roster.group_of(result):
            for member in members:
                from_group[member] += [result] if result.total is not None or result.excused else []
        elif result.total is not None and not result.group_only:
            unmatched.append(result)
    # A member's own copy has their own rulings.
    return {person: own.get(person) or from_group.get(person, []) for person in own | from_group}, unmatched


class Filler:
    """One assignment's column. All that can be refused is refused before any cell is written."""

    def __init__(self, roster: Roster, graded: Graded, title: str | None, cap: bool) -> None:
        self.roster, self.sheet, self.graded, self.cap = roster, roster.sheet, graded, cap
        self.results, self.unmatched = match_rows(roster, graded)
        self._require_a_match()
        sample = graded.results[0]
        self.index = find_column(roster, sample, title)
        self.maximum = maximum_of(roster, self.index)
        self.most = max(result.max_total or result.max_score for result in graded.results)
        by_staff = (a for result in graded.results for a in result.adjustments if a.kind in ("written", "check"))
        marked = any(mark.points is not None for mark in by_staff)
        self.scale = scale_to(self.sheet, self.maximum, self.most, None if marked else sample.max_score)
        self.notes: Notes = defaultdict(list)

    def _require_a_match(self) -> None:
        """Absent students come from the roster, so they do not show that the hand-ins can be matched."""
        folder, path = self.graded.folder, self.sheet.path
        hidden = [result for result in self.unmatched if is_anonymous(result)]
        if hidden and not any(self.results.values()):
            canvas = "canvas_anonymous" in hidden[0].ids
            fix = (
                "Post the grades or turn anonymous grading off in Canvas, then download and grade the hand-ins again."
                if canvas
                else "Use this assignment's own grading worksheet, which has the same participants' numbers."
            )
            raise UserError(
                f"The hand-ins in {folder} were downloaded with anonymous grading on, "
                f"so they name nobody in {path}. {fix}"
            )
        if not self.results:
            raise UserError(
                f"Nobody graded in {folder} matches a row of {path}. Check that it is for this course and "
                "assignment, or grade again with a roster that links the students' ids to it."
            )

    def grades(self) -> dict[Person, str]:
        """The text of each cell that is to be filled in. It adds to the notes."""
        for result in self.unmatched:
            how = "Graded anonymously, so" if is_anonymous(result) else "Graded, but"
            about = f"{result.student} ({show_number(result.total)})"
            self.notes[f"{how} matched to no one row of the gradebook"].append(about)
        if self.graded.faults:
            self.notes["Not graded, because the grader failed"] = self.graded.faults
        grades = {}
        for person in self.roster.people:
            if reason := self._reason_to_leave(person):
                self.notes[f"Left as they were, {reason}"].append(str(person))
            else:
                grades[person] = self._cell(person, self.results[person][0])
        return grades

    def remarks(self) -> list[str]:
        scaled = f"Totals out of {self.most:g} were scaled to the gradebook's maximum of {self.maximum}."
        return [scaled] * (self.scale != 1) + remarks_of(self.notes)

    def _reason_to_leave(self, person: Person) -> str | None:
        results = self.results.get(person, [])
        if not results:
            return "with no grade here"
        if len(results) > 1:
            return "with more than one hand-in"
        if self.roster.rows[person].cells[self.index].upper() in (EXCUSED, "N/A"):
            return "excused or not assigned"
        if is_locked(self.roster, person):
            return "locked in Moodle"
        if results[0].excused and "canvas" not in self.roster.kinds:
            return "excused, which this file cannot say. Tick 'Excluded' on their grade in Moodle's gradebook"
        return None

    def _cell(self, person: Person, result: Result) -> str:
        if result.total is None:
            self.notes["Marked as excused"].append(str(person))
            return EXCUSED
        for caution in self._cautions(person, result):
            self.notes[f"Filled in, but {caution}"].append(str(person))
        grade = self._within_maximum(person, round(result.total * self.scale, 2))
        comma = "," in self.maximum or (self.sheet.separator == ";" and "." not in self.maximum)
        return show_number(grade).replace(".", "," if comma else ".")

    def _cautions(self, person: Person, result: Result) -> list[str]:
        final = any(adjustment.final for adjustment in result.adjustments)
        said_late = CANVAS_LATE in result.flags or (result.untimed and is_late(status_of(self.roster, person)))
        slip_days = any(adjustment.provisional for adjustment in result.adjustments)
        cautions = {
            "the hand-in could not be read": result.status == "unreadable",
            "with written answers not yet marked": bool(result.unmarked),
            "with no mark yet for the five-minute check": result.awaits_check,
            "with no late penalty, since the hand-in is marked late and has no time. "
            "Give it a 'submitted' row, or grade with Moodle's worksheet as --roster": said_late,
            "with a late penalty and no slip days. To count those, export the folder of 'seqlab term'": slip_days,
        }
        return [] if final else [text for text, holds in cautions.items() if holds]

    def _within_maximum(self, person: Person, grade: float) -> float:
        maximum = read_number(self.maximum) if self.maximum else 0
        if not 0 < maximum < grade:
            return grade
        about = f"{person} with {show_number(grade)}"
        if self.cap:
            self.notes[f"Capped at the maximum of {self.maximum}"].append(about)
            return maximum
        if "moodle" in self.roster.kinds:
            advice = "Add --cap, or enter it in Moodle's gradebook"
            self.notes[f"Moodle will skip a grade above its maximum of {self.maximum}. {advice}"].append(about)
        return grade
