"""Which total goes to whom in a gradebook, and which grades stay as they are. `export` and `canvas post` share it."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from seqlab.core.errors import UserError
from seqlab.core.result import Result
from seqlab.core.sheets import read_number, show_number
from seqlab.lms.canvas import CANVAS_LATE
from seqlab.lms.system import System
from seqlab.marks.graded import Graded
from seqlab.marks.people import People, Person, for_one_assignment, is_anonymous


@dataclass(frozen=True)
class SendOptions:
    cap: bool = False  # Send nothing above the maximum.
    overwrite: bool = False  # Replace grades that did not come from here.


DEFAULT = SendOptions()


@dataclass(frozen=True)
class GradeCell:
    """What a gradebook holds for one student."""

    grade: str = ""
    obstacle: str = ""  # Why it must stay as it is.
    sent: Collection[str] = ()  # MatchedGrades that the gradebook itself shows to have come from here.
    late: bool = False


class MatchedGrades:
    """One assignment's results, matched to the people of a gradebook. It notes all that staff should be told."""

    def __init__(self, graded: Graded, people: People, system: System, gradebook: str) -> None:
        self.graded, self.people, self.system, self._gradebook = graded, people, system, gradebook
        self._notes: dict[str, list[str]] = defaultdict(list)  # Whom each remark is about.
        self._cautions: list[str] = []
        self._matches = people.match(graded.results)
        own: dict[Person, list[Result]] = defaultdict(list)
        from_group: dict[Person, list[Result]] = defaultdict(list)
        self._unmatched: list[Result] = []
        for result in graded.results:
            counted = [result] if result.total is not None or result.excused else []
            if person := self.owner(result):
                own[person] += counted
            elif members := people.group_of(result):
                for member in members:
                    from_group[member] += counted
            elif result.total is not None and not result.group_only:
                self._unmatched.append(result)
        # A member's own copy has their own rulings.
        self.results = {person: own.get(person) or from_group.get(person, []) for person in own | from_group}

    def owner(self, result: Result) -> Person | None:
        """A list that numbers people afresh for each assignment must have given the hand-in its number."""
        person = self._matches[result.student].person
        numbers = for_one_assignment(result.ids).items()
        is_elsewhere = person and any(person.ids.get(kind, number) != number for kind, number in numbers)
        return None if is_elsewhere else person

    def note(self, remark: str, about: object) -> None:
        self._notes[remark].append(str(about))

    def remarks(self) -> list[str]:
        return [*self._cautions, *(f"{remark}: {', '.join(names)}." for remark, names in self._notes.items())]

    def require_a_match(self) -> None:
        """Absent students come from the roster, so they do not show that the hand-ins can be matched."""
        folder = self.graded.folder
        if any(map(is_anonymous, self._unmatched)) and not any(self.results.values()):
            raise UserError(
                f"The hand-ins in {folder} were downloaded with anonymous grading on, so they name nobody in "
                f"{self._gradebook}. Use a grading worksheet with the same participants' numbers, or download and "
                "grade the hand-ins again once the names show."
            )
        if not self.results:
            doubts = [f" {student} {match.doubt}." for student, match in self._matches.items() if match.doubt]
            raise UserError(
                f"Nobody graded in {folder} matches a row of {self._gradebook}.{''.join(doubts[:3])} Check that it is "
                "for this course and assignment, or grade again with a roster that links the students' ids to it."
            )

    def choose(self, cells: Mapping[Person, GradeCell], maximum: float, options: SendOptions) -> dict[Person, str]:
        """The grade to send for each student who is to get one. A `maximum` of 0 is none."""
        self.require_a_match()
        most = max(result.max_total or result.max_score for result in self.graded.results)
        if not maximum:
            self._cautions.append(f"The column has no maximum here, so the grades are out of {most:g}.")
        elif maximum != most:
            self._cautions.append(f"Totals out of {most:g} were scaled to the gradebook's maximum of {maximum:g}.")
        self._note_those_without_a_row()
        grades = {}
        for person, cell in cells.items():
            if reason := self._reason_to_leave(person, cell):
                self.note(f"Left as they were, {reason}", person)
                continue
            result = self.results[person][0]
            scaled = None if result.total is None else round(result.total * (maximum or most) / most, 2)
            is_above = scaled is not None and 0 < maximum < scaled
            grade = show_number(maximum if is_above and options.cap else scaled) or str(self.system.excused)
            if not (options.overwrite or self._may_replace(person, cell, grade)):
                remark = "Left as they were, with a grade that did not come from here (--overwrite replaces it)"
                self.note(remark, f"{person} has {cell.grade} for {grade}")
                continue
            grades[person] = grade
            if is_above and (remark := "Capped at the maximum" if options.cap else self.system.above_maximum):
                self.note(remark, f"{person} with {show_number(scaled)}")
            for caution in _cautions(result, cell):
                self.note(caution, person)
        adjustments = (item for person in grades for item in self.results[person][0].adjustments)
        if self.system.own_late_penalty and any(item.kind == "late" and item.points for item in adjustments):
            self._cautions.append(f"These totals hold late penalties. {self.system.own_late_penalty}, or both count.")
        return grades

    def _note_those_without_a_row(self) -> None:
        for result in self._unmatched:
            how = "Graded anonymously, so" if is_anonymous(result) else "Graded, but"
            facts = "; ".join(filter(None, [show_number(result.total), self._matches[result.student].doubt]))
            self.note(f"{how} matched to no one row of the gradebook", f"{result.student} ({facts})")
        for student in self.graded.faults:
            self.note("Not graded, because the grader failed", student)

    def _reason_to_leave(self, person: Person, cell: GradeCell) -> str:
        results = self.results.get(person, [])
        if not results:
            return "with no grade here"
        if len(results) > 1:
            return "with more than one hand-in"
        if not cell.obstacle and results[0].excused and not self.system.excused:
            return f"excused, which this file cannot say. {self.system.how_to_excuse}"
        return cell.obstacle

    def _may_replace(self, person: Person, cell: GradeCell, grade: str) -> bool:
        """Any earlier sending counts, since nothing says which of the exported files were uploaded."""
        sent = [sending.cells[person.id] for sending in self.graded.record.sent if person.id in sending.cells]
        return not cell.grade or any(is_same_grade(cell.grade, ours) for ours in [grade, *cell.sent, *sent])


def is_same_grade(one: str, other: str) -> bool:
    try:
        return round(read_number(one), 2) == round(read_number(other), 2)
    except ValueError:
        return one == other


def _cautions(result: Result, cell: GradeCell) -> list[str]:
    if result.excused:
        return ["Marked as excused"]
    cautions = {
        "the hand-in could not be read": result.status == "unreadable",
        "with written answers not yet marked": bool(result.unmarked),
        "with code that waits for a review": bool(result.to_review),
        "with no mark yet for the five-minute check": result.awaits_check,
        "with no late penalty, since the hand-in is marked late and has no time. Give it a 'submitted' row, or "
        "grade with a worksheet as --roster": CANVAS_LATE in result.flags or (result.untimed and cell.late),
        "with a late penalty and no slip days. To count those, export the folder of 'seqlab term'": any(
            adjustment.provisional for adjustment in result.adjustments
        ),
    }
    return [] if result.is_final else [f"Filled in, but {text}" for text, holds in cautions.items() if holds]
