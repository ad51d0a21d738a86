"""From an autograded score to a total: the roster, due dates, and what staff have ruled."""

import math
from collections import defaultdict
from datetime import datetime, timedelta
from pathlib import Path

from seqlab.core.errors import UserError
from seqlab.core.result import Adjustment, Result
from seqlab.core.times import read_time, show_time
from seqlab.course.folder import Assignment
from seqlab.intake.entries import folded, safe_id
from seqlab.intake.layouts import CANVAS_LATE
from seqlab.marks.adjustments import Ruling, read_rulings
from seqlab.marks.roster import Person, Roster, id_key

ROSTER, ADJUSTMENTS = "roster.csv", "adjustments.csv"
_FLAG = "Policy: "  # Marks the flags that are made afresh by each `apply`.
Who = Person | str  # Someone on the roster, or else an id.


class Policy:
    def __init__(self, assignment: Assignment, roster: Roster | None, rulings: list[Ruling]) -> None:
        self.assignment, self.roster = assignment, roster
        self.settings = assignment.course.settings
        self.due = self.settings.due.get(assignment.name)
        self._rulings: dict[Who, list[Ruling]] = defaultdict(list)
        for ruling in rulings:
            earlier = self._rulings[self._who(ruling.student, ruling.where)]
            for other in earlier:
                if (
                    other.item == ruling.item
                    and None not in (other.value, ruling.value)
                    and other.value != ruling.value
                ):
                    raise UserError(f"{ruling.where}: '{ruling.item}' has another value at {other.where}. Keep one.")
            earlier.append(ruling)
        self._members: dict[Who, list[tuple[Who, Ruling]]] = defaultdict(list)  # By the hand-in that they share.
        for who, theirs in self._rulings.items():
            for ruling in theirs:
                if ruling.item == "group" and ruling.value:
                    self._members[self._who(str(ruling.value), ruling.where)].append((who, ruling))
        listed = [person for person in roster.people if person.submitted] if roster and self.due else []
        self._times = {person.ids["moodle"]: self._worksheet_time(person) for person in listed}
        self._students: dict[Who, set[str]] = defaultdict(set)  # The results that each has matched.
        self._shared: dict[Who, Result] = {}  # The group's hand-in, by member.
        self._untimed: set[str] = set()
        self._strangers: set[str] = set()

    @staticmethod
    def load(assignment: Assignment, roster: Path | None = None, adjustments: Path | None = None) -> "Policy":
        root = assignment.course.root
        roster = roster or next(root.glob(ROSTER), None)
        adjustments = adjustments or next(root.glob(ADJUSTMENTS), None)
        rulings = read_rulings(adjustments, assignment) if adjustments else []
        return Policy(assignment, Roster(roster) if roster else None, rulings)

    def _who(self, text: str, where: str) -> Who:
        people = self.roster.called(text) if self.roster else []
        if len(people) > 1:
            raise UserError(f"{where}: '{text}' could be {people[0]} or {people[1]}. Use an id that only one has.")
        return people[0] if people else id_key(text)

    def _worksheet_time(self, person: Person) -> datetime:
        assert self.roster
        try:
            return read_time(person.submitted, self.settings.timezone, whole_day=False)
        except ValueError as error:
            raise UserError(f"{self.roster.sheet.path}, line {person.row.line}: {error}.") from None

    def _identities(self, result: Result) -> list[Who]:
        """Everything that staff may have called this student. It records that they have been seen."""
        person = self.roster.match(result) if self.roster else None
        ids = [result.student, *result.ids.values(), *([result.name] if " " in (result.name or "") else [])]
        found: list[Who] = [*([person] if person else []), *dict.fromkeys(id_key(str(text)) for text in ids)]
        for who in found:
            self._students[who].add(result.student)
        return found

    def apply(self, result: Result) -> Result:
        """A copy with the adjustments, the total and what the roster knows. The autograded score stays as it is."""
        identities = self._identities(result)
        members = [who for identity in identities for who, _ in self._members.get(identity, [])]
        members += self.roster.group_of(result) if self.roster else []
        result = result.model_copy(update={"group": result.student}) if members else result
        self._shared |= dict.fromkeys(members, result.model_copy(deep=True)) if members else {}
        adjusted = self._adjusted(result, identities)
        if self.roster and not members and not isinstance(identities[0], Person):
            self._strangers.add(result.student)
            adjusted.flags.append(f"{_FLAG}This hand-in matches nobody on the roster, or more than one person.")
        return adjusted

    def _adjusted(self, result: Result, identities: list[Who], inherited: list[Ruling] | None = None) -> Result:
        flags = [flag for flag in result.flags if not flag.startswith(_FLAG)]
        result = result.model_copy(update={"flags": flags, "adjustments": []})
        person = identities[0] if isinstance(identities[0], Person) else None
        if person:
            lasting = {kind: value for kind, value in person.ids.items() if kind != "moodle"}
            result.name, result.ids = person.name or result.name, lasting | result.ids
        own = [ruling for who in identities for ruling in self._rulings.get(who, [])]
        values: dict[str, Ruling] = {}
        for ruling in own:
            if ruling.value is not None and values.setdefault(ruling.item, ruling).value != ruling.value:
                flags.append(f"{_FLAG}{ruling.where} disagrees with {values[ruling.item].where}, which was used.")
        values = {ruling.item: ruling for ruling in inherited or [] if ruling.value is not None} | values
        result.max_total = result.max_score + sum(question.points for question in self.assignment.manifest.written)
        if result.status != "absent":
            self._add_marks(result, values)
            self._add_lateness(result, values, self._times.get(result.ids.get("moodle", "")))
        if (final := values.get("total")) and isinstance(final.value, float):
            _add(result, "override", f"Total set to {final.value:g} by staff", final.value - _sum(result), final)
            if final.value > result.max_total:
                flags.append(f"{_FLAG}{final.where} sets a total above the maximum.")
        for ruling in [*(inherited or []), *own]:
            if ruling.comment and (ruling.value is None or ruling.item == "group"):
                _add(result, "comment", "Comment" if ruling.item in ("comment", "group") else ruling.item, None, ruling)
        result.total = _sum(result) if result.status != "absent" or "total" in values else None
        if result.status == "absent" and values.keys() - {"total", "extension", "group"}:
            flags.append(f"{_FLAG}There are marks for this student but no hand-in. Only a total would count.")
        return result

    def _add_marks(self, result: Result, values: dict[str, Ruling]) -> None:
        scores = {exercise.name: exercise.score for exercise in result.exercises}
        for name in (exercise.name for exercise in self.assignment.manifest.exercises):
            if (ruling := values.get(name)) and isinstance(ruling.value, float):
                change = ruling.value - scores.get(name, 0)
                _add(result, "override", f"{name} set to {ruling.value:g} by staff", change, ruling, name)
        for question in self.assignment.manifest.written:
            ruling = values.get(question.name)
            mark = ruling.value if ruling and isinstance(ruling.value, float) else None
            _add(result, "written", f"{question.name} (out of {question.points:g})", mark, ruling, question.name)

    def _add_lateness(self, result: Result, values: dict[str, Ruling], listed: datetime | None) -> None:
        due, time, zone, late = self.due, result.submitted_at or listed, self.settings.timezone, self.settings.late
        if (ruling := values.get("extension")) and isinstance(ruling.value, datetime):
            if due and ruling.value < due:
                result.flags.append(
                    f"{_FLAG}The extension at {ruling.where} ends before the due date, so has no effect."
                )
            else:
                due = ruling.value
                _add(result, "extension", f"Extension until {show_time(due, zone)}", None, ruling)
        if (ruling := values.get("submitted")) and isinstance(ruling.value, datetime):
            time = ruling.value
            _add(result, "comment", f"Recorded by staff as handed in at {show_time(time, zone)}", None, ruling)
            result.flags[:] = [flag for flag in result.flags if flag != CANVAS_LATE]
        if due and not time:
            self._untimed.add(result.student)
        if not (due and time):
            return
        time = time.replace(second=0, microsecond=0)  # The minute that work is due is still on time.
        if time.timestamp() <= due.timestamp() + 60 * late.grace_minutes:
            return
        # Days are counted on the course's clock, so that each ends at the hour that work was due.
        clock = zone or due.tzinfo
        days = max(1, math.ceil((time.astimezone(clock) - due.astimezone(clock)) / timedelta(days=1)))
        percent = min(days * late.percent_per_day, late.max_percent)
        label = f"{days} day{'s' * (days > 1)} late" + (f": {percent:g}% off" if percent else "")
        when = f"Handed in at {show_time(time, zone)}, and due at {show_time(due, zone)}."
        points = round(-_sum(result) * percent / 100, 2) + 0
        result.adjustments.append(Adjustment(kind="late", label=label, points=max(points, -_sum(result)), comment=when))

    def absent(self, results_seen: list[Result]) -> list[Result]:
        """A result for each student without a hand-in: absent, or their group's. Call it after every `apply`."""
        present = {who for result in results_seen for who in self._identities(result)}
        taken = {folded(result.student) for result in results_seen}
        everyone: list[Who] = [*(self.roster.people if self.roster else []), *self._shared]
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

    def _without_hand_in(self, who: Who, student: str) -> Result:
        if (shared := self._shared.get(who)) is None:
            name, most, title = self.assignment.name, self.assignment.max_score, self.assignment.manifest.title
            blank = Result(assignment=name, title=title, student=student, score=0, max_score=most, status="absent")
            return self._adjusted(blank, [who])
        notices = [f"This is your group's hand-in, {shared.student}.", *shared.notices]
        copy = shared.model_copy(update={"student": student, "name": None, "ids": {}, "notices": notices})
        copy.key = f"shared {shared.key}"  # It changes with the group's, and is never taken for a hand-in of their own.
        # Marks and times are about the work, so the group shares them. A total or a comment is about one person.
        rulings = [ruling for identity in self._identities(shared) for ruling in self._rulings.get(identity, [])]
        return self._adjusted(copy, [who], [r for r in rulings if r.item not in ("total", "comment", "group")])

    def warnings(self) -> list[str]:
        """What staff should know once the whole class has been through `apply` and `absent`."""
        names = self.assignment.course.names
        lines = [
            f"seqlab.toml has a due date for '{n}', which is no assignment."
            for n in self.settings.due
            if n not in names
        ]
        for who, rulings in self._rulings.items():
            if who not in self._students:
                lines += [f"{ruling.where}: '{ruling.student}' matches nobody." for ruling in rulings]
            elif isinstance(who, str) and len(self._students[who]) > 1:
                lines.append(f"{rulings[0].where} was applied to several students: {_some(self._students[who])}.")
        for members in self._members.values():
            for who, ruling in members:
                if who not in self._shared:
                    lines.append(f"{ruling.where}: there is no hand-in '{ruling.value}' to share.")
        for who, students in self._students.items():
            if isinstance(who, Person) and len(students) > 1:
                lines.append(f"{who} has several hand-ins: {_some(students)}.")
        if self._strangers:
            lines.append(f"Not matched to the roster: {_some(self._strangers)}.")
        if self._untimed:
            lines.append(
                f"No time is known for {_some(self._untimed)}, so no late penalty was taken. "
                f"Give a time with a 'submitted' row in {ADJUSTMENTS}."
            )
        return lines


def _add(result: Result, kind: str, label: str, points: float | None, ruling: Ruling | None, item: str = "") -> None:
    change = None if points is None else round(points, 6)
    fields = {"kind": kind, "label": label, "points": change, "comment": ruling.comment if ruling else ""}
    result.adjustments.append(Adjustment.model_validate(fields | {"item": item or None}))


def _sum(result: Result) -> float:
    return round(result.score + sum(adjustment.points or 0 for adjustment in result.adjustments), 6)


def _some(students: set[str]) -> str:
    return ", ".join(sorted(students)[:5]) + (f" and {len(students) - 5:,} more" if len(students) > 5 else "")
