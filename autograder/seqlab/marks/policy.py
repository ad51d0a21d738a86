"""Whom each ruling is about: the roster, groups, and those who handed in nothing. `totals` does the arithmetic."""

import statistics
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from seqlab.core.errors import UserError, first_few, some
from seqlab.core.result import Result
from seqlab.core.times import show_time
from seqlab.course.folder import Assignment, Course
from seqlab.course.tailoring import CHECK
from seqlab.intake.entries import folded, safe_id
from seqlab.lms.system import Listing
from seqlab.marks.adjustments import CUMULATIVE, EVERY, Kind, Ruling, read_rulings
from seqlab.marks.markers import MarkerRow, MarksReader, alias, weigh
from seqlab.marks.people import Person, Students, StudentTerm, for_one_assignment, lasting
from seqlab.marks.roster import Roster, group_listing
from seqlab.marks.totals import FLAG, Tally, add_up

ROSTER, ADJUSTMENTS = "roster", "adjustments"
_SUFFIXES = (".csv", ".xlsx")
Who = Person | str  # Someone on the roster or with a hand-in, or else what a row calls them.
_ABOUT_THE_WORK = (Kind.MARK, Kind.CHANGE, Kind.LINE, Kind.EXTENSION, Kind.SUBMITTED, Kind.FILE, Kind.CLOSE)


@dataclass
class StaffTables:
    """What staff have written down about one assignment."""

    assignment: Assignment
    roster: Roster | None = None
    rulings: list[Ruling] = field(default_factory=list)  # Of the adjustments, and of the markers' files.
    files: list[Path] = field(default_factory=list)  # That hold those.
    unread: list[str] = field(default_factory=list)  # About files that look like marks, and do not count.
    remarks: list[str] = field(default_factory=list)

    @staticmethod
    def read(
        assignment: Assignment, roster: Path | None = None, adjustments: Path | None = None, graded: Path | None = None
    ) -> "StaffTables":
        usual = [assignment.course.root / f"{ADJUSTMENTS}{suffix}" for suffix in _SUFFIXES]
        roster = roster or course_table(assignment.course, ROSTER)
        adjustments = adjustments or course_table(assignment.course, ADJUSTMENTS)
        reader = MarksReader(assignment)
        rows = {adjustments: read_rulings(adjustments, assignment)} if adjustments else {}
        seen = {path.resolve() for path in (roster, adjustments, *usual) if path}
        for folder in filter(None, [assignment.course.root, graded]):
            rows |= reader.read_folder(folder, seen, is_staffs=True)
        if adjustments:
            rows |= reader.read_folder(adjustments.parent, seen, is_staffs=False)
        rulings = [ruling for found in rows.values() for ruling in found]
        files = [path for path, found in rows.items() if found]
        return StaffTables(
            assignment, Roster(roster) if roster else None, rulings, files, reader.unread, reader.remarks
        )

    @property
    def voids(self) -> list[Ruling]:
        return [ruling for ruling in self.rulings if ruling.kind is Kind.VOID]

    @property
    def void_texts(self) -> list[str]:
        return sorted({str(ruling.value) for ruling in self.voids})

    def blank(self, student: str, **fields: object) -> Result:
        """The record of someone for whom nothing has been run."""
        name, most, title = self.assignment.name, self.assignment.max_score, self.assignment.manifest.title
        result = Result(assignment=name, title=title, student=student, score=0, max_score=most, status="absent")
        return result.model_copy(update=fields)


def course_table(course: Course, name: str) -> Path | None:
    """The course's own roster or adjustments, in either format."""
    found = [path for suffix in _SUFFIXES if (path := course.root / f"{name}{suffix}").exists()]
    if len(found) > 1:
        raise UserError(f"There are both {found[0]} and {found[1].name}. Keep one, or name one with --{name}.")
    return found[0] if found else None


@dataclass(frozen=True)
class _Share:
    """What a member takes from their group's hand-in."""

    result: Result
    rulings: list[Ruling]
    listing: Listing


class Policy:
    """The tables, as they bear on one class. Give each hand-in to `apply`, and then ask for `without_hand_ins`.

    `aliases` gains each student who has none yet. `code` gives a result's kept files, for comments on their lines.
    """

    def __init__(
        self,
        tables: StaffTables,
        hand_ins: Sequence[Result],
        aliases: dict[str, str] | None = None,
        code: Callable[[Result], Mapping[str, str]] = lambda _: {},
    ) -> None:
        self.tables, self.assignment, self.roster = tables, tables.assignment, tables.roster
        self.settings = self.assignment.course.settings
        self.due = self.settings.due.get(self.assignment.name)
        self._class, self._code = Students(self.roster, hand_ins), code
        self._aliases = {} if aliases is None else aliases
        self._rulings: dict[Who, list[Ruling]] = defaultdict(list)  # Those for everyone stand under `*`.
        self._members: dict[Who, list[tuple[Who, Ruling]]] = defaultdict(list)  # By the hand-in that they share.
        self._remarks = list(tables.remarks)
        for ruling in sorted(tables.rulings, key=lambda ruling: ruling.all_term):
            self._file_away(ruling)
        self._listings = self.roster.listings(self.settings if self.due else None) if self.roster else {}
        self._own_worksheet = False  # Whether a hand-in has shown that the roster is this assignment's worksheet.
        self._students: dict[Who, set[str]] = defaultdict(set)  # The results that each has matched.
        self._shares: dict[Who, _Share] = {}
        self._tallies: dict[str, Tally] = {}  # By student.

    def alias(self, student: str) -> str:
        if student not in self._aliases:
            self._aliases[student] = alias(self.assignment, student)
        return self._aliases[student]

    def owner(self, hand_in: Result) -> Person:
        return self._class.owners[hand_in.student]

    def _file_away(self, ruling: Ruling) -> None:
        who = EVERY if ruling.student == EVERY else self._who(ruling.student, ruling.where)
        for other in self._rulings[who]:
            if _disagree(ruling, other):
                raise UserError(f"{ruling.where}: '{ruling.item}' has another value at {other.where}. Keep one.")
            alike = all(getattr(ruling, key) == getattr(other, key) for key in ("item", "value", "comment", "all_term"))
            if alike and ruling.kind in (Kind.BONUS, Kind.CHANGE):
                self._remarks.append(f"{ruling.where} repeats {other.where}. Both count.")
        self._rulings[who].append(ruling)
        groups = [row for row in self._rulings[who] if row.kind is Kind.GROUP and row.value]
        if groups == [ruling]:  # A group for this assignment comes before the one for all term.
            self._members[self._who(str(ruling.value), ruling.where)].append((who, ruling))

    def _who(self, text: str, where: str) -> Who:
        person, doubt = self._class.called(text)
        if doubt:
            raise UserError(f"{where}: '{text}' {doubt}. Use an id that only one has.")
        return person or folded(text)

    def _own_rulings(self, who: Who, student: str) -> list[Ruling]:
        """The rows about someone, under any of their names or their alias. It records that they have been seen."""
        names = [who, self.alias(student)]
        for name in names:
            self._students[name].add(student)
        return sorted((r for name in names for r in self._rulings.get(name, [])), key=lambda r: r.all_term)

    def _sharers(self, hand_in: Result) -> list[Who]:
        by_ruling = [who for who, _ in self._members.get(self.owner(hand_in), [])]
        return [*by_ruling, *self._class.group_of(hand_in)]

    def rows_about(self, result: Result) -> list[Ruling]:
        """Every row about a result that this policy has made: the student's own, their group's, and everyone's."""
        return self._tallies[result.student].rows

    def chosen_file(self, hand_in: Result) -> str:
        """Which of two files staff want graded, if they have said. A row about any member of a group will do."""
        people = [self.owner(hand_in), *self._sharers(hand_in), EVERY]
        rulings = (ruling for who in people for ruling in self._rulings.get(who, []))
        return next((str(ruling.value) for ruling in rulings if ruling.kind is Kind.FILE and ruling.value), "")

    def apply(self, result: Result, previous: Result | None = None) -> Result:
        """A copy with the adjustments, the total and what the roster knows. The autograded score stays as it is."""
        person, members = self.owner(result), self._sharers(result)
        own, listing = self._own_rulings(person, result.student), self._listing(result, person)
        is_stranger = bool(self.roster and not person.on_roster)
        if members:
            result = result.model_copy(update={"group": result.student, "group_only": is_stranger})
            shared = [r for r in own if result.group_only or _is_about_the_work(r, result)]
            shared = [r for r in shared if r.item != CHECK or not self.assignment.check_points]  # Each sits their own.
            self._shares |= dict.fromkeys(members, _Share(result, shared, listing))
        tally = self._added_up(result, person, own, [], listing, previous)
        if is_stranger and not members:
            doubt = self._class.on_roster[result.student].doubt
            tally.flag("This hand-in matches nobody on the roster." + f" It {doubt}." * bool(doubt))
        return tally.result

    def _listing(self, result: Result, person: Person) -> Listing:
        """Moodle numbers people afresh for each assignment, so another's worksheet says nothing about this one."""
        if members := [self._listings[member] for member in self._class.group_of(result) if member in self._listings]:
            self._own_worksheet = True
            return group_listing(members)
        if person in self._listings and for_one_assignment(person.ids) == for_one_assignment(result.ids):
            self._own_worksheet = True
            return self._listings[person]
        return Listing(result.submitted_at and result.submitted_at.replace(second=0, microsecond=0), result.due)

    def _added_up(
        self,
        result: Result,
        who: Who,
        own: list[Ruling],
        shared: list[Ruling],
        listing: Listing,
        previous: Result | None,
    ) -> Tally:
        result = _without_rulings(result)
        if isinstance(who, Person) and who.on_roster:
            result.name, result.ids = who.name or result.name, lasting(who.ids) | result.ids
        (mine, my_disputes), (ours, our_disputes) = weigh(own, result), weigh(shared, result)
        marked = {ruling.item for ruling in mine if ruling.kind is Kind.MARK and ruling.value is not None}
        disputes = {name: why for name, why in our_disputes.items() if name not in marked} | my_disputes
        everyones = self._rulings.get(EVERY, [])
        rulings, rows = [*mine, *ours, *everyones], [*own, *shared, *everyones]
        tally = Tally(self.assignment, result, rulings, rows, listing, disputes, previous, self._code)
        for index, ruling in enumerate(own):
            if used := next((other for other in own[:index] if _disagree(ruling, other)), None):
                tally.flag(f"{ruling.where} disagrees with {used.where}, which was used.")
        add_up(tally)
        self._tallies[result.student] = tally
        return tally

    def without_hand_ins(self, previous: Mapping[str, Result]) -> list[Result]:
        """A result for each student without a hand-in: absent, or their group's. Call it after every `apply`."""
        taken = set(map(folded, self._tallies))
        everyone: list[Who] = [*(self.roster.people if self.roster else []), *self._shares]
        results = []
        for who in [who for who in dict.fromkeys(everyone) if who not in self._students]:
            student = safe_id(who.id if isinstance(who, Person) else self._rulings[who][0].student)
            while folded(student) in taken:
                student += "~"
            taken.add(folded(student))
            results.append(self._without_hand_in(who, student, previous.get(student)))
        return results

    def _without_hand_in(self, who: Who, student: str, previous: Result | None) -> Result:
        listing = self._listings.get(who) if isinstance(who, Person) and self._own_worksheet else None
        ids = for_one_assignment(who.ids) if isinstance(who, Person) and listing else {}
        own = self._own_rulings(who, student)
        if (share := self._shares.get(who)) is None:
            return self._added_up(self.tables.blank(student, ids=ids), who, own, [], Listing(), previous).result
        # The time is the group's, but Moodle grants extensions to each person.
        mine = listing or Listing()
        listing = Listing(share.listing.submitted, mine.due, mine.extension, share.listing.draft)
        tally = self._added_up(share.result.shared_with(student, ids), who, own, share.rulings, listing, previous)
        is_late = any(adjustment.kind == "late" for adjustment in tally.result.adjustments)
        latest, own_deadline = share.listing.deadline, mine.deadline or self.due
        if is_late and latest and own_deadline and latest > own_deadline:
            tally.flag("This is late, though another member of the group has an extension in Moodle.")
        return tally.result

    def outside_the_class(self, student: StudentTerm) -> Result:
        """The result of someone who is known only from another assignment. Staff may have excused them, say."""
        names = dict.fromkeys(map(folded, filter(None, [student.id, student.name, *student.ids.values()])))
        own = sorted((r for name in names for r in self._rulings.get(name, [])), key=lambda r: r.all_term)
        blank = self.tables.blank(student.id, name=student.name or None, ids=student.ids)
        rulings = [*weigh(own, blank)[0], *self._rulings.get(EVERY, [])]
        add_up(Tally(self.assignment, blank, rulings, rulings))
        return blank

    def close_flags(self, result: Result) -> None:
        """Set aside each flag that a row has closed, with the row's note."""
        notes = {str(row.value): row.comment for row in self.rows_about(result) if row.kind is Kind.CLOSE}
        result.closed_flags = {flag: notes[key] for flag in result.flags if (key := result.flag_id(flag)) in notes}
        result.flags = [flag for flag in dict.fromkeys(result.flags) if flag not in result.closed_flags]

    def warnings(self, whole_class: bool = True) -> list[str]:
        """What staff should know once every result is made. Without the `whole_class`, most rows match nobody."""
        about_rows = first_few([*self._remarks, *(self._about_rows() if whole_class else [])])
        return [*self._about_dates(), *self.tables.unread, *about_rows, *self._about_people(), *self._about_marks()]

    def _about_marks(self) -> list[str]:
        disputes = [
            f"{student}: {item} is left unmarked. {why}"
            for student, tally in sorted(self._tallies.items())
            for item, why in tally.disputes.items()
        ]
        advice = f"To settle one, correct the marker's row, or give the mark in the {ADJUSTMENTS}."
        return [*first_few(disputes), advice] if disputes else []

    def _about_dates(self) -> list[str]:
        names, zone = self.assignment.course.names, self.settings.timezone
        lines = [
            f"seqlab.toml has a due date for '{name}', which is no assignment."
            for name in self.settings.due
            if name not in names
        ]
        listed = [listing.due for listing in self._listings.values() if listing.due and self._own_worksheet]
        if self.due and listed and self.due.replace(second=0) not in listed:
            lines.append(
                f"Moodle has this due at {show_time(statistics.mode(listed), zone)}, and seqlab.toml at "
                f"{show_time(self.due, zone)}. Each student was given the later one."
            )
        return lines

    def _about_rows(self) -> list[str]:
        lines = []
        for who, rulings in self._rulings.items():
            if who != EVERY and who not in self._students:
                lines += [f"{ruling.where}: '{ruling.student}' matches nobody." for ruling in rulings]
        for members in self._members.values():
            unshared = [ruling for who, ruling in members if who not in self._shares]
            lines += [f"{ruling.where}: there is no hand-in '{ruling.value}' to share." for ruling in unshared]
        return lines

    def _about_people(self) -> list[str]:
        lines = [
            f"{who} has several hand-ins: {some(students)}."
            for who, students in self._students.items()
            if isinstance(who, Person) and len(students) > 1
        ]
        people = (who for who in self._students if isinstance(who, Person) and self.roster and not who.on_roster)
        if strangers := [who.id for who in people if not self._tallies[who.id].result.group_only]:
            lines.append(f"Not matched to the roster: {some(strangers)}.")
        if untimed := [student for student, tally in self._tallies.items() if tally.result.untimed]:
            lines.append(
                f"No time is known for {some(untimed)}, so no late penalty was taken. "
                f"Give a time with a 'submitted' row in the {ADJUSTMENTS}."
            )
        return lines


def _without_rulings(result: Result) -> Result:
    """A copy without what an earlier policy put in."""
    flags = [flag for flag in dict.fromkeys([*result.flags, *result.closed_flags]) if not flag.startswith(FLAG)]
    exercises = [e.model_copy(update={"review": True}) if e.name in result.reviewed else e for e in result.exercises]
    cleared: dict[str, object] = {"adjustments": [], "closed_flags": {}, "reviewed": [], "slip_days": None}
    return result.model_copy(update={**cleared, "flags": flags, "exercises": exercises})


def _is_about_the_work(ruling: Ruling, result: Result) -> bool:
    """Whether a group shares a row. A marker's mark with no answer or code behind it was earned in person."""
    is_code = ruling.kind is Kind.LINE or any(exercise.name == ruling.item for exercise in result.exercises)
    in_person = isinstance(ruling, MarkerRow) and not (is_code or result.may_answer(ruling.item))
    return ruling.kind in _ABOUT_THE_WORK and not ruling.all_term and not in_person


def _disagree(one: Ruling, other: Ruling) -> bool:
    """Whether two rows of the same reach give one thing two values. Markers' rows are left to `weigh`."""
    if isinstance(one, MarkerRow) or isinstance(other, MarkerRow):
        return False
    same = (one.kind, one.item, one.all_term) == (other.kind, other.item, other.all_term)
    return same and one.kind not in CUMULATIVE and None not in (one.value, other.value) and one.value != other.value
