"""What a Moodle grading worksheet says about each participant's hand-in."""

import re
from dataclasses import dataclass
from datetime import datetime

from seqlab.core.errors import UserError
from seqlab.course.settings import Settings
from seqlab.marks.people import Person
from seqlab.marks.roster import Roster

_EXTENSION = re.compile(r"extension granted until:? *(.+?)(?: - |$)", re.IGNORECASE)


@dataclass(frozen=True)
class Listing:
    submitted: datetime | None = None
    due: datetime | None = None  # The column is there only where someone has an override.
    extension: datetime | None = None
    draft: bool = False

    @property
    def deadline(self) -> datetime | None:
        return self.extension or self.due


def status_of(roster: Roster, person: Person) -> str:
    return _cell(roster, person, "status") if "moodle" in person.ids else ""


def is_locked(roster: Roster, person: Person) -> bool:
    return _cell(roster, person, "grade can be changed").lower() == "no"


def is_late(status: str) -> bool:
    """As in "Submitted for grading - 2 days 10 hours late"."""
    return any(part.lower().endswith(" late") for part in status.split(" - "))


def read_listings(roster: Roster, settings: Settings, timed: bool) -> dict[Person, Listing]:
    """Dates are read only if the assignment is `timed`: a course with no due date need have no time zone."""

    def moment(person: Person, text: str) -> datetime | None:
        try:
            return settings.read_time(text, whole_day=False) if text and timed else None
        except ValueError as error:
            raise UserError(f"{roster.sheet.path}, line {roster.rows[person].line}: {error}.") from None

    listings = {}
    for person in (person for person in roster.people if "moodle" in person.ids):
        status = status_of(roster, person)
        extension = _EXTENSION.search(status)
        listings[person] = Listing(
            submitted=moment(person, _cell(roster, person, "last modified (submission)")),
            due=moment(person, _cell(roster, person, "due date")),
            extension=moment(person, extension[1] if extension else ""),
            draft=status.lower().startswith(("draft", "reopened")),
        )
    return listings


def group_listing(members: list[Listing]) -> Listing:
    """A group hands in once, and has until its last member's deadline."""
    return Listing(
        submitted=max((member.submitted for member in members if member.submitted), default=None),
        due=max((member.deadline for member in members if member.deadline), default=None),
        draft=any(member.draft for member in members),
    )


def _cell(roster: Roster, person: Person, heading: str) -> str:
    column = roster.sheet.column(heading)
    return "" if column is None else roster.rows[person].cells[column].strip("- ")
