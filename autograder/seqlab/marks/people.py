"""Telling which results, over several assignments, are one student's."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from seqlab.core.errors import UserError
from seqlab.core.result import Result
from seqlab.core.sheets import squash
from seqlab.marks.roster import Person, Roster, id_key, is_anonymous

Clue = Person | tuple[str, str]


@dataclass(eq=False)
class Student:
    id: str
    name: str
    ids: dict[str, str]
    results: dict[str, Result] = field(default_factory=dict)  # By assignment.
    on_roster: bool = False


def students_of(assignments: Iterable[Sequence[Result]], roster: Roster | None) -> list[Student]:
    """Everyone on the roster or with a result. Raises UserError where one student has two for an assignment."""
    known: dict[Clue, Student] = {
        person: Student(person.id, person.name, _lasting(person.ids), on_roster=True)
        for person in (roster.people if roster else [])
    }
    students = list(known.values())
    for results in assignments:
        names = Counter(squash(result.name or "") for result in results)
        for result in (result for result in results if not result.group_only):
            clues = _clues(result, roster, name_is_rare=names[squash(result.name or "")] == 1)
            student = next(
                (known[clue] for clue in clues if clue in known and _may_be(known[clue], result, clue)), None
            )
            if student is None:
                students.append(student := Student(result.student, result.name or "", {}))
            _add(student, result)
            for clue in clues:
                known.setdefault(clue, student)
    return sorted(students, key=lambda student: student.id.casefold())


def _clues(result: Result, roster: Roster | None, name_is_rare: bool) -> list[Clue]:
    """The most telling first. An anonymous code, like a Moodle number, holds for one assignment only."""
    person = roster.match(result) if roster else None
    clues: list[Clue] = [person] if person else []
    ids = _lasting(result.ids)
    clues += [("canvas" if kind == "canvas" else "id", id_key(value)) for kind, value in ids.items()]
    if not is_anonymous(result):
        clues.append(("id", id_key(result.student)))
        clues += [("name", squash(result.name))] if result.name and name_is_rare else []
    return clues


def _may_be(student: Student, result: Result, clue: Clue) -> bool:
    """A name decides only where no id says otherwise."""
    if isinstance(clue, Person) or clue[0] != "name":
        return True
    return all(id_key(student.ids.get(kind, value)) == id_key(value) for kind, value in _lasting(result.ids).items())


def _add(student: Student, result: Result) -> None:
    other = student.results.get(result.assignment)
    if other and not (_is_blank(other) or _is_blank(result)):
        raise UserError(
            f"{student.id} has two results for {result.assignment}: {other.student} and {result.student}. "
            "Take one hand-in out of the class, and grade it again."
        )
    if other is None or _is_blank(other):
        student.results[result.assignment] = result
    student.name, student.ids = student.name or result.name or "", _lasting(result.ids) | student.ids


def _is_blank(result: Result) -> bool:
    return result.total is None and not result.excused


def _lasting(ids: dict[str, str]) -> dict[str, str]:
    return {kind: value for kind, value in ids.items() if kind not in ("moodle", "canvas_anonymous")}
