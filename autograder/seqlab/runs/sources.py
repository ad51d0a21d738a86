"""Which hand-in counts for each student, over all the sources that a graded folder has been given."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from seqlab.core.errors import UserError
from seqlab.core.result import Result
from seqlab.course.folder import Assignment
from seqlab.intake.entries import folded, read_one, safe_id, scan
from seqlab.intake.files import original
from seqlab.intake.submission import Submission
from seqlab.marks.graded import Graded
from seqlab.marks.people import Students
from seqlab.marks.policy import StaffTables

_SAMPLE = 5  # How many hand-ins must have lost a module for their source to be taken for another assignment's.


@dataclass(frozen=True)
class Found:
    """A hand-in in a source. With no `read`, the source is gone, and what is kept of the hand-in stands."""

    source: str
    who: Result  # Blank, but for whose it is and when it came in.
    read: Callable[[str], Submission] | None  # It takes the file that staff chose, if any.
    rival: "Found | None" = None  # The same student's hand-in in another source, which this one replaces.


def find_hand_ins(graded: Graded, tables: StaffTables, named: str | None) -> list[Found]:
    """One for each student. `named` is the source on the command line, which unlike the others must be readable."""
    found = list(_kept(graded, tables, ""))
    for source in graded.record.sources:
        try:
            inside = _in_source(graded, tables, source)
            if source != named and _is_other_work(inside, graded, tables.assignment):
                raise UserError(f"{source} no longer looks like {graded.assignment}. Name it to grade it even so.")
        except UserError as error:
            if source == named:
                raise
            if inside := list(_kept(graded, tables, source)):
                graded.warnings.append(f"{error} The hand-ins that were kept from it stand.")
        found += inside
    by_id = _latest(found, lambda hand_in: folded(hand_in.who.student))
    owners = Students(tables.roster, [hand_in.who for hand_in in by_id]).owners
    return _latest(by_id, lambda hand_in: owners[hand_in.who.student])


def _in_source(graded: Graded, tables: StaffTables, source: str) -> list[Found]:
    assignment, path = tables.assignment, tables.assignment.course.root / source
    spelling = {folded(student): student for student in graded.record.hand_ins}  # A disk may ignore case.

    def found(unread: Submission, read: Callable[[str], Submission]) -> Found:
        student = spelling.get(folded(unread.student), unread.student)
        whose = {key: getattr(unread, key) for key in ("name", "ids", "group", "due", "submitted_at")}
        who = tables.blank(student, status="graded", **whose)
        return Found(source, who, lambda file: replace(read(file), student=student))

    if student := graded.record.sources[source].student:
        read = partial(read_one, path, assignment, student)
        return [found(read(""), read)]
    return [found(entry.who, entry.read) for entry in scan(path, assignment)]


def _kept(graded: Graded, tables: StaffTables, source: str) -> Iterator[Found]:
    for student, hand_in in graded.record.hand_ins.items():
        if hand_in.source == source:
            # A source that was not recorded is most likely one that is named now, so its times decide nothing.
            time = graded.stored[student].submitted_at if source and student in graded.stored else None
            whose = {"name": hand_in.name, "ids": hand_in.ids, "group": hand_in.group, "submitted_at": time}
            yield Found(source, tables.blank(student, status="graded", **whose), None)


def _is_other_work(inside: list[Found], graded: Graded, assignment: Assignment) -> bool:
    """Whether the next assignment's download has been saved under the same name, as an LMS does."""
    modules, sampled = set(assignment.manifest.modules), 0
    for hand_in in inside:
        stored = graded.stored.get(hand_in.who.student)
        if stored and stored.code and hand_in.read and sampled < _SAMPLE:
            if modules & graded.modules(stored).keys() <= hand_in.read("").modules.keys():
                return False
            sampled += 1
    return sampled > 0


def _latest(found: list[Found], whose: Callable[[Found], object]) -> list[Found]:
    """Of one student's hand-ins in two sources, the one with the later time, or else that of the later source."""
    standing: dict[object, list[Found]] = {}
    for hand_in in found:
        others = standing.setdefault(whose(hand_in), [])
        if not others or others[0].source == hand_in.source:
            others.append(hand_in)
            continue
        before, now = others[0].who.submitted_at, hand_in.who.submitted_at
        winner, loser = (others[0], hand_in) if before and now and before > now else (hand_in, others[0])
        others[:] = [replace(winner, rival=loser)]
    return [hand_in for hand_ins in standing.values() for hand_in in hand_ins]


def student_of(path: Path, tables: StaffTables) -> str:
    """Whose a single hand-in is, by its path. A file called what everyone's is goes by the folder that it is in."""
    assignment, path = tables.assignment, path.absolute()
    names = [path.name if path.is_dir() else path.stem, *(folder.name for folder in path.parents[:2])]
    common = {*assignment.manifest.modules, assignment.name, "hand-in", "submission", "untitled"}
    if path.is_file():
        names = [name for name in names if name and folded(original(f"{name}.py")[0]) not in common] or names
    known = (name for name in names if tables.roster and tables.roster.called(name).person)
    return safe_id(next(known, names[0]))
