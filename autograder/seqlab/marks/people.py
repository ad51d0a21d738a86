"""The one answer to "who is this?", for a hand-in, a ruling or a row of a gradebook.

An id is compared only with ids of its own kind. What could be two people, or is only nearly someone, is a doubt.
"""

import functools
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from seqlab.core.errors import UserError
from seqlab.core.result import Result
from seqlab.core.sheets import squash
from seqlab.lms import SYSTEMS

PLAIN = "student"  # The kind of an id that does not say what it is: a folder's name, or a column headed "id".
_OF_THE_SCHOOL = (PLAIN, "login", "sid", "email", "github")  # Any other kind is a number in one LMS.
_FOR_ONE_ASSIGNMENT = {kind for system in SYSTEMS for kind in system.ids_for_one_assignment}
_MOST_WORDS = 10


@dataclass(eq=False)
class Person:
    name: str  # "Jane Doe", or "Doe, Jane".
    ids: dict[str, str]  # By kind, the most telling first.
    on_roster: bool = False
    group: str = ""

    @property
    def id(self) -> str:
        return next(iter(self.ids.values()))

    def __str__(self) -> str:
        return f"{self.name} ({self.id})" if self.name else self.id


class Match(NamedTuple):
    """One person, or a doubt, or neither where nobody is even close."""

    person: Person | None = None
    doubt: str = ""  # As in "could be Jane Doe (7) or John Doe (07)".


class People:
    """People, to be found by their ids and names."""

    def __init__(self, people: Iterable[Person] = ()) -> None:
        self.people: list[Person] = []
        self._ids: dict[str, list[tuple[str, str, Person]]] = defaultdict(list)  # Kind, id and whose, without zeros.
        self._names: dict[str, list[tuple[str, Person]]] = defaultdict(list)  # By their letters in any order.
        self._groups: dict[str, list[Person]] = defaultdict(list)
        for person in people:
            self.add(person)

    def add(self, person: Person) -> None:
        self.people.append(person)
        self.learn(person, person.name, person.ids)
        if person.group:
            self._groups[person.group].append(person)

    def learn(self, person: Person, name: str, ids: dict[str, str]) -> None:
        """From now on, this name and these ids find the person too."""
        for kind, value in _comparable(ids):
            self._ids[_without_zeros(value)].append((kind, value, person))
            if kind == "email":
                mailbox = value.partition("@")[0]
                self._ids[_without_zeros(mailbox)].append(("mailbox", mailbox, person))
        if squash(name):
            self._names[_letters(name)].append((name, person))

    def called(self, text: str) -> Match:
        """Whom staff mean by an id or a name. An id as `grades.csv` or a `student` column has it comes first."""
        value = _key(text)
        kinds = {kind for kind, _, _ in self._ids.get(_without_zeros(value), [])} - {"mailbox"}
        found = (
            self._holders(value, [PLAIN])
            or self._holders(value, kinds)
            or self._holders(value, kinds, but_for_zeros=True)
            or self._named(text)
        )
        return _one_of(found, nearly=[] if found else self._nearly_named(text))

    def match(self, results: Sequence[Result]) -> dict[str, Match]:
        """Whose each of an assignment's hand-ins is, by the hand-in's id. A group's is nobody's."""
        plain_kinds = self._kinds_of_plain_ids(results)
        single = [result for result in results if not self.group_of(result)]
        exact = {result.student: self._by_id(result, plain_kinds) for result in single}
        likely = {result.student: exact[result.student] or self._by_other_signs(result) for result in single}
        claims = Counter(person for r in single if r.status != "absent" for person in likely[r.student])
        matches = {result.student: Match() for result in results}
        for result in single:
            found = likely[result.student]
            match = _one_of(found, nearly=[] if found else self._nearly(result))
            if match.person and not exact[result.student] and claims[match.person] > 1:
                match = Match(doubt=f"could be {match.person}, but so could another hand-in")
            matches[result.student] = match
        return matches

    def group_of(self, result: Result) -> list[Person]:
        """The members, if a hand-in is named for a group on the roster. Its number is then no person's."""
        is_members_copy = result.group not in (None, result.student)
        if not result.name or is_members_copy or lasting(result.ids):
            return []
        for spelling in (str, _as_folder, _group_words):
            if groups := [group for group in self._groups if spelling(group) == spelling(result.name)]:
                return self._groups[groups[0]] if len(groups) == 1 else []
        return []

    def is_name_of(self, person: Person, result: Result) -> bool:
        """Whether the name on a hand-in is this person's, whoever else has it too."""
        return person in self._namesakes(result)

    def _holders(self, value: str, kinds: Collection[str], but_for_zeros: bool = False) -> list[Person]:
        """Those with this id. `but_for_zeros` lets a spreadsheet have dropped the leading zeros of either side."""
        bare = _without_zeros(value)
        return [
            person
            for kind, theirs, person in self._ids.get(bare, [])
            if kind in kinds and (theirs == value or (but_for_zeros and bare in (theirs, value)))
        ]

    def _kinds_of_plain_ids(self, results: Sequence[Result]) -> list[str]:
        """Folders may be named for an LMS's numbers, unless the school's ids account for more of them."""

        def accounted_for(kinds: Collection[str]) -> int:
            plain = (value for result in results for kind, value in _ids_of(result) if kind == PLAIN)
            return sum(bool(self._holders(value, kinds)) for value in plain)

        in_lms = {kind for person in self.people for kind in lasting(person.ids)} - set(_OF_THE_SCHOOL)
        return [*_OF_THE_SCHOOL, *(in_lms if accounted_for(in_lms) >= accounted_for(_OF_THE_SCHOOL) else [])]

    def _by_id(self, result: Result, plain_kinds: list[str]) -> list[Person]:
        """The LMS's own number decides, then any id of the same kind, and then ids whose kind is not stated."""
        in_lms: list[Person] = []
        same_kind: list[Person] = []
        unstated: list[Person] = []
        for kind, value in _ids_of(result):
            holders = self._holders(value, [kind])
            if kind in _FOR_ONE_ASSIGNMENT:  # On another assignment's list, this number is someone else's.
                in_lms += [person for person in holders if _may_be_named(person, result)]
            elif kind not in _OF_THE_SCHOOL:
                in_lms += holders
                unstated += [person for person in self._holders(value, [PLAIN]) if person in self._namesakes(result)]
            else:
                same_kind += holders
                others = self._holders(value, plain_kinds if kind == PLAIN else [PLAIN])
                of_the_school = self._holders(value, _OF_THE_SCHOOL)
                unstated += [person for person in others if person in of_the_school or _may_be_named(person, result)]
        return _but_those_with_another_number(in_lms or same_kind or unstated, result)

    def _by_other_signs(self, result: Result) -> list[Person]:
        """By an id that has lost its zeros, by a login that starts an email address, or else by name."""
        but_for_zeros: list[Person] = []
        by_mailbox: list[Person] = []
        for kind, value in _ids_of(result):
            if kind in _OF_THE_SCHOOL:
                kinds = _OF_THE_SCHOOL if kind == PLAIN else (kind, PLAIN)
                but_for_zeros += self._holders(value, kinds, but_for_zeros=True)
            if kind in (PLAIN, "login"):
                by_mailbox += self._holders(value, ["mailbox"])
        stated = lasting(result.ids).keys() - {PLAIN}
        uncontradicted = [person for person in by_mailbox or self._namesakes(result) if not stated & person.ids.keys()]
        return _but_those_with_another_number(but_for_zeros or uncontradicted, result)

    def _nearly(self, result: Result) -> list[Person]:
        """Those with one of its ids under another kind, or with its name in another order."""
        ids = [_without_zeros(value) for kind, value in _ids_of(result) if kind not in _FOR_ONE_ASSIGNMENT]
        holders = [person for value in ids for _, _, person in self._ids.get(value, [])]
        return _but_those_with_another_number([*holders, *self._nearly_named(_name_of(result))], result)

    def _named(self, text: str) -> list[Person]:
        """Word for word, and by the accents too where they tell two people apart."""
        words = _words(text)
        known = self._names.get(_letters(text), [])
        exactly = [person for name, person in known if _words(name) == words]
        plain = [squash(word) for word in words]
        spelt = {person: [squash(word) for word in _words(name)] for name, person in known}
        return exactly or [person for person, theirs in spelt.items() if plain in (theirs, ["".join(theirs)])]

    def _nearly_named(self, text: str) -> list[Person]:
        known = self._names.get(_letters(text), [])
        return [person for name, person in known if squash(text) in _rotations(name)]

    def _namesakes(self, result: Result) -> list[Person]:
        name = _name_of(result)
        if name in (result.name, result.student):
            return [] if is_anonymous(result) else self._named(name)
        # The download runs the name together, family name first. So "tanlin" is no sign of a Tan Lin.
        found = list(dict.fromkeys(self._nearly_named(name)))
        is_family_first = len(found) == 1 and squash(name) in _rotations(found[0].name)[1:]
        return found if is_family_first or len(found) > 1 else []


class Students(People):
    """One assignment's class: everyone on the roster, and whoever else has handed in."""

    def __init__(self, roster: People | None, results: Sequence[Result]) -> None:
        super().__init__(roster.people if roster else [])
        self.on_roster = self.match(results)  # By hand-in.
        self.owners: dict[str, Person] = {}  # A hand-in that fits nobody on the roster has a person of its own.
        for result in results:
            if not (person := self.on_roster[result.student].person):
                self.add(person := Person(result.name or "", {PLAIN: result.student}))
            self.learn(person, result.name or "", result.ids)
            self.learn(person, "", {PLAIN: result.student})
            self.owners[result.student] = person


@dataclass(eq=False)
class StudentTerm:
    """One person's term."""

    id: str
    name: str
    ids: dict[str, str]
    results: dict[str, Result] = field(default_factory=dict)  # By assignment.
    on_roster: bool = False


def students_of(assignments: Iterable[Sequence[Result]], roster: People | None) -> list[StudentTerm]:
    """Everyone on the roster or with a result. Raises UserError where one student has two for an assignment."""
    known = People(roster.people if roster else [])
    students = {
        person: StudentTerm(person.id, person.name, lasting(person.ids), on_roster=True) for person in known.people
    }
    for results in assignments:
        own = [result for result in results if not result.group_only]
        matches = known.match(own)
        for result in own:
            name, ids = result.name or "", {PLAIN: result.student}
            if not (person := matches[result.student].person):
                person = Person(name, ids | lasting(result.ids))
                students[person] = StudentTerm(result.student, "", {})
            known.learn(person, "", lasting(result.ids))
            if not is_anonymous(result):
                known.learn(person, name, ids)
            _add_result(students[person], result)
    return sorted(students.values(), key=lambda student: student.id.casefold())


def _add_result(student: StudentTerm, result: Result) -> None:
    other = student.results.get(result.assignment)
    if other and not (_is_blank(other) or _is_blank(result)):
        raise UserError(
            f"{student.id} has two results for {result.assignment}: {other.student} and {result.student}. "
            "Take one hand-in out of the class, and grade it again."
        )
    if other is None or _is_blank(other):
        student.results[result.assignment] = result
    student.name, student.ids = student.name or result.name or "", lasting(result.ids) | student.ids


def _is_blank(result: Result) -> bool:
    return result.total is None and not result.excused


def lasting(ids: dict[str, str]) -> dict[str, str]:
    """Those that mean the same person in every assignment."""
    return {kind: value for kind, value in ids.items() if kind not in _FOR_ONE_ASSIGNMENT}


def for_one_assignment(ids: dict[str, str]) -> dict[str, str]:
    """Those that are someone else's in the next."""
    return {kind: value for kind, value in ids.items() if kind in _FOR_ONE_ASSIGNMENT}


def is_anonymous(result: Result) -> bool:
    """Whether the LMS hid who handed this in."""
    return any(system.hides_name(result) for system in SYSTEMS)


def _one_of(found: list[Person], nearly: list[Person]) -> Match:
    found = list(dict.fromkeys(found))
    if len(found) == 1:
        return Match(found[0])
    candidates = " or ".join(map(str, list(dict.fromkeys(found or nearly))[:3]))
    return Match(doubt=f"could be {candidates}" + ("" if found else ", but is not quite")) if candidates else Match()


def _but_those_with_another_number(people: list[Person], result: Result) -> list[Person]:
    """An LMS never gives one person two numbers."""
    numbers = {kind: _key(value) for kind, value in lasting(result.ids).items() if kind not in _OF_THE_SCHOOL}
    return [p for p in people if all(_key(p.ids.get(kind, value)) == value for kind, value in numbers.items())]


def _ids_of(result: Result) -> list[tuple[str, str]]:
    """Its own id counts as a plain one, unless it is one of those whose kind is known."""
    ids = list(_comparable(result.ids))
    is_stated = _key(result.student) in (value for _, value in ids)
    return ids if is_stated else [*ids, *_comparable({PLAIN: result.student})]


def _comparable(ids: dict[str, str]) -> Iterator[tuple[str, str]]:
    """An email address is one, whatever its column is headed."""
    for kind, value in ids.items():
        yield kind, _key(value)
        if "@" in value and kind != "email":
            yield "email", _key(value)


@functools.cache
def _key(text: str) -> str:
    """An id without what typing and spreadsheets change: its case, and a `.0` after a number."""
    return re.sub(r"^(\d+)\.0$", r"\1", unicodedata.normalize("NFKC", text).casefold().strip())


def _without_zeros(value: str) -> str:
    return value.lstrip("0") if value.isdecimal() else value


def _name_of(result: Result) -> str:
    name, _, number = result.student.rpartition("_")
    return result.name or (name if name and number in result.ids.values() else result.student)


def _may_be_named(person: Person, result: Result) -> bool:
    """Whether nothing in the names speaks against it. Some sites add a login to the name on a folder."""
    if not (person.name and result.name) or is_anonymous(result):
        return True
    ours, theirs = ({squash(word) for word in _words(name)} for name in (person.name, result.name))
    return ours <= theirs or theirs <= ours


def _words(name: str) -> list[str]:
    """With the given name first, where a comma shows which that is."""
    family, _, given = unicodedata.normalize("NFKC", name).casefold().partition(",")
    return [word for word in re.split(r"[\s,._-]+", f"{given} {family}") if squash(word)][:_MOST_WORDS]


@functools.cache
def _letters(name: str) -> str:
    return "".join(sorted(squash("".join(_words(name)))))


def _rotations(name: str) -> list[str]:
    """A name run together from each of its words on, and round to that word again."""
    words = _words(name)
    return [squash("".join(words[index:] + words[:index])) for index in range(len(words) + (len(words) == 1))]


@functools.cache
def _as_folder(group: str) -> str:
    """A group's name as a download puts it on a folder."""
    kept = re.sub(r"""[&<>"`|':\\/]""", "", unicodedata.normalize("NFKC", group))
    return " ".join(kept.replace("_", " ").split())


@functools.cache
def _group_words(group: str) -> tuple[str, ...]:
    """What is left of it once case, accents and punctuation have changed. "1.11" and "11.1" stay apart."""
    return tuple(filter(None, map(squash, re.split(r"\W+", _as_folder(group)))))
