"""Whom each ruling is about: the roster, groups, and those who handed in nothing. `totals` does the arithmetic."""

import hashlib
import statistics
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from seqlab.core.errors import UserError
from seqlab.core.result import Result
from seqlab.core.times import show_time
from seqlab.course.folder import Assignment, Course
from seqlab.course.tailoring import CHECK
from seqlab.intake.entries import folded, safe_id
from seqlab.marks.adjustments import CUMULATIVE, EVERY, Kind, Ruling, first_few, read_rulings
from seqlab.marks.markers import MarksReader, alias, find_marks
from seqlab.marks.people import Match, Person
from seqlab.marks.roster import Roster
from seqlab.marks.totals import FLAG, Case, settle
from seqlab.marks.verdicts import weigh
from seqlab.marks.worksheet import Listing, group_listing, read_listings

ROSTER, ADJUSTMENTS = "roster", "adjustments"
Who = Person | str  # Someone on the roster, or else an id.
_ABOUT_THE_WORK = (Kind.MARK, Kind.CHANGE, Kind.EXTENSION, Kind.SUBMITTED, Kind.FILE)  # So a group shares them.


def course_table(course: Course, name: str) -> Path | None:
    """The course's own roster or adjustments, in either format."""
    found = [path for suffix in (".csv", ".xlsx") if (path := course.root / f"{name}{suffix}").exists()]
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
    def __init__(self, assignment: Assignment, roster: Roster | None, rulings: list[Ruling]) -> None:
        self.assignment, self.roster = assignment, roster
        self.settings = assignment.course.settings
        self.due = self.settings.due.get(assignment.name)
        self.voids = [ruling for ruling in rulings if ruling.kind is Kind.VOID]
        self._rulings: dict[Who, list[Ruling]] = defaultdict(list)  # Those for everyone stand under `*`.
        self._members: dict[Who, list[tuple[Who, Ruling]]] = defaultdict(list)  # By the hand-in that they share.
        self._remarks: list[str] = []  # On the tables themselves.
        for ruling in sorted(rulings, key=lambda ruling: ruling.all_term):
            self._file_away(ruling)
        self._listings = read_listings(roster, self.settings, bool(self.due)) if roster else {}
        self._own_worksheet = False  # Whether a hand-in has shown that the roster is this assignment's worksheet.
        self._students: dict[Who, set[str]] = defaultdict(set)  # The results that each has matched.
        self._shares: dict[Who, _Share] = {}
        self._untimed: set[str] = set()
        self._strangers: set[str] = set()
        self._disputes: list[str] = []
        self._changed_answers: set[str] = set()

    @staticmethod
    def load(assignment: Assignment, roster: Path | None = None, adjustments: Path | None = None) -> "Policy":
        roster = roster or course_table(assignment.course, ROSTER)
        adjustments = adjustments or course_table(assignment.course, ADJUSTMENTS)
        rulings = read_rulings(adjustments, assignment) if adjustments else []
        reader = MarksReader(assignment)
        folders = [assignment.course.root, *([adjustments.parent] if adjustments else [])]
        for path in find_marks(folders, but=[roster, adjustments]):
            rulings += reader.read(path)
        policy = Policy(assignment, Roster(roster) if roster else None, rulings)
        policy._remarks += reader.warnings
        return policy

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
        person, doubt = self.roster.called(text) if self.roster else Match()
        if doubt:
            raise UserError(f"{where}: '{text}' {doubt}. Use an id that only one has.")
        return person or _id_key(text)

    def _identities(self, result: Result) -> list[Who]:
        """Everything that staff may have called this hand-in. It records that they have been seen."""
        person = self.roster.match([result])[result.student].person if self.roster else None
        names = [result.name] if result.name and (" " in result.name or self._moodle_group(result)) else []
        ids = dict.fromkeys(
            map(_id_key, [result.student, *result.ids.values(), *names, alias(self.assignment, result.student)])
        )
        found: list[Who] = [*([person] if person else []), *(text for text in ids if text != EVERY)]
        for who in found:
            self._students[who].add(result.student)
        return found

    def _moodle_group(self, result: Result) -> list[Person]:
        return self.roster.group_of(result) if self.roster else []

    def _sharers(self, result: Result, identities: list[Who]) -> list[Who]:
        by_ruling = [who for identity in identities for who, _ in self._members.get(identity, [])]
        return [*by_ruling, *self._moodle_group(result)]

    def _own_rulings(self, identities: list[Who]) -> list[Ruling]:
        return sorted((r for who in identities for r in self._rulings.get(who, [])), key=lambda r: r.all_term)

    def rulings_for(self, result: Result) -> list[Ruling]:
        """The student's own rulings, and then those for everyone."""
        return self._own_rulings(self._identities(result)) + self._rulings.get(EVERY, [])

    def is_current(self, result: Result) -> bool:
        """Whether a stored total was made with today's rulings, as far as its record says."""
        return result.policy_key in ("", self._key(self.rulings_for(result)))

    def _key(self, rulings: list[Ruling]) -> str:
        counted = (r for r in rulings if r.value is not None and r.kind is not Kind.SLIP_DAYS)
        parts = [
            sorted(f"{r.kind} {r.item} {r.value}" for r in counted),
            str(self.due),
            self.settings.late.model_dump(),
        ]
        return hashlib.sha256(ascii(parts).encode()).hexdigest()[:16]

    def chosen_file(self, unread: Result) -> str | None:
        """Which of two files staff want graded. A row about any member of a group will do."""
        identities = self._identities(unread)
        rulings = self._own_rulings([*identities, *self._sharers(unread, identities)]) + self._rulings.get(EVERY, [])
        return next((str(ruling.value) for ruling in rulings if ruling.kind is Kind.FILE and ruling.value), None)

    def apply(self, result: Result, previous: Result | None = None) -> Result:
        """A copy with the adjustments, the total and what the roster knows. The autograded score stays as it is."""
        identities = self._identities(result)
        person = identities[0] if identities and isinstance(identities[0], Person) else None
        own, listing = self._own_rulings(identities), self._listing(result, person)
        members = self._sharers(result, identities)
        if members:
            result = result.model_copy(update={"group": result.student, "group_only": bool(self.roster and not person)})
            shared = [r for r in own if result.group_only or _is_about_the_work(r, result)]
            shared = [r for r in shared if r.item != CHECK or not self.assignment.check_points]  # Each sits their own.
            self._shares |= dict.fromkeys(members, _Share(result, shared, listing))
        case = self._settled(result, person, own, [], listing, previous)
        self._note_doubts(case)
        if self.roster and not members and not person:
            self._strangers.add(result.student)
            case.flag("This hand-in matches nobody on the roster, or more than one person.")
        return case.result

    def _note_doubts(self, case: Case) -> None:
        result = case.result
        for mark in result.adjustments:
            if mark.item and mark.disputed:
                self._disputes.append(f"{result.student}: {mark.item} is left unmarked. {case.disputes[mark.item]}")
            elif mark.item and mark.answer_key not in ("", result.answer_key(mark.item)):
                self._changed_answers.add(result.student)

    def _listing(self, result: Result, person: Person | None) -> Listing:
        """Moodle numbers people afresh for each assignment, so another's worksheet says nothing about this one."""
        if members := self._moodle_group(result):
            self._own_worksheet = True
            return group_listing([self._listings[member] for member in members])
        if person in self._listings and person and person.ids["moodle"] == result.ids.get("moodle"):
            self._own_worksheet = True
            return self._listings[person]
        return Listing(result.submitted_at and result.submitted_at.replace(second=0, microsecond=0), result.due)

    def _settled(
        self,
        result: Result,
        person: Person | None,
        own: list[Ruling],
        shared: list[Ruling],
        listing: Listing,
        previous: Result | None = None,
    ) -> Case:
        flags = [flag for flag in result.flags if not flag.startswith(FLAG)]
        result = result.model_copy(update={"flags": flags, "adjustments": []})
        if person:
            lasting = {kind: value for kind, value in person.ids.items() if kind != "moodle"}
            result.name, result.ids = person.name or result.name, lasting | result.ids
        mine, ours = weigh(own, result), weigh(shared, result)
        marked = {ruling.item for ruling in mine.rulings if ruling.kind is Kind.MARK and ruling.value is not None}
        disputes = {name: why for name, why in ours.disputes.items() if name not in marked} | mine.disputes
        rulings = [*mine.rulings, *ours.rulings, *self._rulings.get(EVERY, [])]
        case = Case(self.assignment, result, rulings, listing, disputes, previous)
        for index, ruling in enumerate(own):
            if used := next((other for other in own[:index] if _disagree(ruling, other)), None):
                case.flag(f"{ruling.where} disagrees with {used.where}, which was used.")
        settle(case)
        result.policy_key = self._key(own + self._rulings.get(EVERY, []))
        if result.untimed:
            self._untimed.add(result.student)
        return case

    def absent(self, results_seen: list[Result]) -> list[Result]:
        """A result for each student without a hand-in: absent, or their group's. Call it after every `apply`."""
        present = {who for result in results_seen for who in self._identities(result)}
        taken = {folded(result.student) for result in results_seen}
        everyone: list[Who] = [*(self.roster.people if self.roster else []), *self._shares]
        results = []
        for who in dict.fromkeys(everyone):
            if who in present:
                continue
            student = safe_id(who.id if isinstance(who, Person) else self._rulings[who][0].student)
            while folded(student) in taken:
                student += "~"
            taken.add(folded(student))
            self._students[who].add(student)
            results.append(self._without_hand_in(who, student))
        return results

    def blank(self, student: str, **fields: object) -> Result:
        """The record of someone for whom nothing has been run."""
        name, most, title = self.assignment.name, self.assignment.max_score, self.assignment.manifest.title
        result = Result(assignment=name, title=title, student=student, score=0, max_score=most, status="absent")
        return result.model_copy(update=fields)

    def _without_hand_in(self, who: Who, student: str) -> Result:
        person = who if isinstance(who, Person) else None
        listing = self._listings.get(person) if person and self._own_worksheet else None
        ids = {"moodle": person.ids["moodle"]} if person and listing else {}
        hidden = alias(self.assignment, student)
        self._students[hidden].add(student)
        own = self._own_rulings([who, hidden])
        if (share := self._shares.get(who)) is None:
            return self._settled(self.blank(student, ids=ids), person, own, [], Listing()).result
        notices = [f"This is your group's hand-in, {share.result.student}.", *share.result.notices]
        key = f"shared {share.result.key}"  # It changes with the group's, and is never taken for their own hand-in's.
        fields = {"student": student, "name": None, "ids": ids, "notices": notices, "key": key, "group_only": False}
        # The time is the group's, but Moodle grants extensions to each person.
        mine = listing or Listing()
        listing = Listing(share.listing.submitted, mine.due, mine.extension, share.listing.draft)
        case = self._settled(share.result.model_copy(update=fields), person, own, share.rulings, listing)
        self._note_doubts(case)
        is_late = any(adjustment.kind == "late" for adjustment in case.result.adjustments)
        latest, own_deadline = share.listing.deadline, mine.deadline or self.due
        if is_late and latest and own_deadline and latest > own_deadline:
            case.flag("This is late, though another member of the group has an extension in Moodle.")
        return case.result

    def warnings(self) -> list[str]:
        """What staff should know once the whole class has been through `apply` and `absent`."""
        return [*self._about_dates(), *first_few(self._about_rows()), *self._about_people(), *self._about_marks()]

    def _about_marks(self) -> list[str]:
        lines = first_few(sorted(self._disputes))
        if lines:
            lines.append(f"To settle one, correct the marker's row, or give the mark in the {ADJUSTMENTS}.")
        if self._changed_answers:
            lines.append(f"Answers have changed since they were marked: {some(self._changed_answers)}.")
        return lines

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
        lines = list(self._remarks)
        for who, rulings in self._rulings.items():
            if who != EVERY and who not in self._students:
                lines += [f"{ruling.where}: '{ruling.student}' matches nobody." for ruling in rulings]
            elif isinstance(who, str) and len(self._students.get(who, ())) > 1:
                lines.append(f"{rulings[0].where} was applied to several students: {some(self._students[who])}.")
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
        if self._strangers:
            lines.append(f"Not matched to the roster: {some(self._strangers)}.")
        if self._untimed:
            lines.append(
                f"No time is known for {some(self._untimed)}, so no late penalty was taken. "
                f"Give a time with a 'submitted' row in the {ADJUSTMENTS}."
            )
        return lines


def _id_key(text: str) -> str:
    return folded(text).strip().lstrip("0")


def _is_about_the_work(ruling: Ruling, result: Result) -> bool:
    """A marker's mark with no answer behind it was earned in person."""
    in_person = ruling.marking is not None and ruling.item not in result.answers and not result.papers
    return ruling.kind in _ABOUT_THE_WORK and not ruling.all_term and not in_person


def _disagree(one: Ruling, other: Ruling) -> bool:
    """Whether two rows of the same reach give one thing two values. Markers' rows are left to `weigh`."""
    if one.marking or other.marking:
        return False
    same = (one.kind, one.item, one.all_term) == (other.kind, other.item, other.all_term)
    return same and one.kind not in CUMULATIVE and None not in (one.value, other.value) and one.value != other.value


def some(students: set[str]) -> str:
    return ", ".join(sorted(students)[:5]) + (f" and {len(students) - 5:,} more" if len(students) > 5 else "")
