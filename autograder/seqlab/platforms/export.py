"""`seqlab export`: the gradebook with the totals filled in, and the zip of feedback, for staff to upload."""

import re
import zipfile
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from seqcheck.core.text import tame
from seqlab.core.errors import UserError
from seqlab.core.files import replacing, write_atomically
from seqlab.core.numbers import show_points
from seqlab.core.result import Adjustment, Result
from seqlab.core.sheets import read_number, squash
from seqlab.lms.system import FEEDBACK, Column, plain
from seqlab.marks.graded import Graded
from seqlab.marks.people import Person, for_one_assignment
from seqlab.marks.roster import Roster
from seqlab.platforms.grades import DEFAULT, GradeCell, MatchedGrades, SendOptions
from seqlab.reports.feedback import feedback_html
from seqlab.runs.store import open_graded

_ZIP_COMMENT = b"seqlab feedback, format 1"


def export(
    results: Sequence[Path],
    gradebook: Path,
    out: Path | None,
    wanted: Sequence[str] = (),
    options: SendOptions = DEFAULT,
    feedback: Path | None = None,
) -> list[str]:
    """Write `out` and `feedback`. `wanted` is what --column says. Returns what the instructor should know."""
    _check_targets(gradebook, out, feedback)
    with open_graded(results) as assignments:
        roster = Roster(gradebook)
        term = [MatchedGrades(graded, roster, roster.system, str(gradebook)) for graded in assignments]
        lines = _write(roster, term, out, wanted, options, feedback)
        return [*lines, *dict.fromkeys(warning for graded in assignments for warning in graded.warnings)]


def _write(
    roster: Roster,
    term: list[MatchedGrades],
    out: Path | None,
    wanted: Sequence[str],
    options: SendOptions,
    feedback: Path | None,
) -> list[str]:
    system = roster.system
    if len(term) > 1 and [column.title for column in system.columns(roster.sheet)] == [None]:
        term = [_only_assignment(term, roster.sheet.path)]
    if feedback and len(term) > 1:
        raise UserError("A zip of feedback is for one assignment. Name only its folder.")
    if feedback and not system.how_to_upload_feedback:
        raise UserError(f"seqlab knows no way to upload feedback in bulk to {system.name}. Leave out --feedback.")
    columns = _columns(roster, term, wanted) if out else {}
    sent = {grades: _fill(roster, grades, column, options, bool(feedback)) for grades, column in columns.items()}
    lines = [_write_feedback(term[0], feedback)] if feedback else []
    if not out:
        return [*lines, *term[0].remarks()]
    filled = []
    write_atomically(out, system.upload(roster.sheet, list(columns.values())))
    for grades, column in columns.items():
        grades.graded.record.column, grades.graded.record.column_number = column.title, column.number
        grades.graded.note_sent(out.name, {person.id: grade for person, grade in sent[grades].items()})
        count = f"{len(sent[grades])} of {len(roster.people)} students"
        filled += [f"Filled '{roster.sheet.header[column.place]}' for {count} in {out}.", *grades.remarks()]
    return [*filled, *filter(None, [system.how_to_upload]), *lines, *_about_formulas(roster)]


def _check_targets(gradebook: Path, out: Path | None, feedback: Path | None) -> None:
    if not out and not feedback:
        raise UserError("Give --out for the grades, --feedback for the feedback, or both.")
    if out and (out.is_dir() or (out.exists() and gradebook.exists() and out.samefile(gradebook))):
        raise UserError(f"--out must name a new file, so that {gradebook} stays as it was.")
    if out and out.suffix.lower() in (".xlsx", ".zip"):
        raise UserError("Gradebooks take grades as text. Give --out a name that ends in .csv.")
    if feedback and feedback.suffix.lower() != ".zip":
        raise UserError("Give --feedback a name that ends in .zip.")
    if feedback and feedback.exists() and not _is_feedback(feedback):
        raise UserError(f"{feedback} is there already, and is no feedback from seqlab. Choose another name.")


def _is_feedback(path: Path) -> bool:
    """The download of the hand-ins is a zip too, and must not be lost."""
    try:
        with zipfile.ZipFile(path) as archive:
            return archive.comment == _ZIP_COMMENT
    except (zipfile.BadZipFile, OSError):
        return False


def _only_assignment(term: list[MatchedGrades], worksheet: Path) -> MatchedGrades:
    """A worksheet is for one assignment, and the numbers that it gives the students say which."""

    def has_its_number(result: Result, person: Person | None) -> bool:
        return bool(person and for_one_assignment(result.ids).items() & person.ids.items())

    fitting = [g for g in term if any(has_its_number(result, g.owner(result)) for result in g.graded.results)]
    if len(fitting) != 1:
        raise UserError(f"{worksheet} is a grading worksheet, which takes one assignment. Name only its folder.")
    return fitting[0]


def _columns(roster: Roster, term: list[MatchedGrades], wanted: Sequence[str]) -> dict[MatchedGrades, Column]:
    """Each assignment's own."""
    names, titles = [grades.graded.assignment for grades in term], {}
    for text in wanted:
        name, _, title = text.partition("=")
        if name not in names or not title:
            if len(names) > 1:
                raise UserError(f"--column '{text}' must be HW=TITLE, where HW is one of: {', '.join(names)}.")
            name, title = names[0], text
        titles[name] = title
    owners: dict[Column, MatchedGrades] = {}
    for name, grades in zip(names, term):
        grades.require_a_match()
        column = _find_column(roster, grades.graded, titles.get(name))
        if (first := owners.setdefault(column, grades)) is not grades:
            raise UserError(
                f"'{roster.sheet.header[column.place]}' fits both {first.graded.assignment} and {name}. "
                "Say which column is whose with --column HW=TITLE."
            )
    return {grades: column for column, grades in owners.items()}


def _find_column(roster: Roster, graded: Graded, wanted: str | None) -> Column:
    """The one that staff name now, or chose before, or else the one with just the assignment's name or title."""
    columns, header = roster.system.columns(roster.sheet), roster.sheet.header
    if [column.title for column in columns] == [None]:
        return columns[0]

    def called(*names: str) -> list[Column]:
        spellings = {_words(name) for name in names if squash(name)}
        return [c for c in columns if spellings & {_words(header[c.place]), _words(c.title or ""), _words(c.number)}]

    if wanted:
        found = called(wanted) or [column for column in columns if _words(wanted) in _words(column.title or "")]
    else:
        record = graded.record
        found = called(record.column_number) or called(record.column or "")
        found = found or called(graded.assignment, graded.results[0].title)
    if len(found) != 1:
        choices = ", ".join(f"'{header[column.place]}'" for column in found or columns) or "none that takes points"
        raise UserError(
            f"{'More than one column' if found else 'No column'} of {roster.sheet.path} is called "
            f"'{wanted or graded.record.column or graded.assignment}'. "
            f"Give --column {graded.assignment}=TITLE, which is remembered. There are: {choices}."
        )
    return found[0]


def _words(title: str) -> str:
    """With a space at each end, so that "hw1" is part of "HW 1: Spans", but not of "HW 10" or "HW 1.5"."""
    return " {} ".format(" ".join(re.findall(r"[^\W\d_]+|\d+(?:\.\d+)*", plain(title).casefold())))


def _fill(
    roster: Roster, grades: MatchedGrades, column: Column, options: SendOptions, with_comments: bool
) -> dict[Person, str]:
    sheet, system, listings = roster.sheet, roster.system, roster.listings(None)
    try:
        maximum = read_number(column.maximum or "0")
    except ValueError:
        raise UserError(f"{sheet.path}: that column takes no points. Its maximum is '{column.maximum}'.") from None
    cells = {
        person: GradeCell(
            system.grade_in(row.cells[column.place]),
            system.obstacle(sheet, row, column),
            late=person in listings and listings[person].late,
        )
        for person, row in roster.rows.items()
    }
    chosen = grades.choose(cells, maximum, options)
    has_commas = "," in column.maximum or (sheet.separator == ";" and "." not in column.maximum)
    for person, grade in chosen.items():
        row, result = roster.rows[person], grades.results[person][0]
        sheet.put(row, column.place, grade.replace(".", ",") if has_commas else grade)
        if with_comments and (remark := system.put_comment(sheet, row, _summary(result))):
            grades.note(remark, person)
    return chosen


def _summary(result: Result) -> list[str]:
    """The total and how it came about. It holds only what every feedback level shows."""
    lines = [f"{show_points(result.total or 0)} of {show_points(result.max_total or result.max_score)}."]
    if result.has_score and result.adjustments:
        lines.append(f"Autograded: {show_points(result.score)} of {show_points(result.max_score)}.")
    for item in result.adjustments:
        points = "" if item.points is None else f": {'+' * (item.points > 0)}{show_points(item.points)}"
        unmarked = ": not marked" if item.kind in ("written", "check") and item.points is None else ""
        lines += tame(f"{item.label}{points or unmarked}. {item.comment}").splitlines()
    counted = result.score + sum(item.points or 0 for item in result.adjustments)
    if (returned := round((result.total or 0) - counted, 2)) > 0:
        lines.append(f"Slip days: +{show_points(returned)}.")
    return lines + [f"The details are in {FEEDBACK}."] * (result.status != "fault")


def _about_formulas(roster: Roster) -> list[str]:
    rows = [row for row in roster.sheet.rows if any(re.match(r"[=@]|[+-].*[(|]", cell) for cell in row.cells)]
    lines = ", ".join(str(row.line) for row in rows)
    warning = f"Upload the file without opening it: the export already held text like a formula, on line: {lines}."
    return [warning] if rows else []


def _write_feedback(grades: MatchedGrades, path: Path) -> str:
    system = grades.system
    files = _files_by_hand_in(grades) if system.feedback_goes_to_hand_in else _files_by_row(grades)
    with replacing(path) as file, zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.comment = _ZIP_COMMENT
        for name, content in files:
            archive.writestr(name, content)
        if not (count := len(archive.namelist())):
            raise UserError(
                f"No feedback in {grades.graded.folder} can be sent to {system.name} in a zip. "
                f"That needs {system.feedback_needs}."
            )
    return f"Wrote {count} feedback file{'s' * (count != 1)} in {path}. {system.how_to_upload_feedback}"


def _files_by_row(grades: MatchedGrades) -> Iterator[tuple[str, bytes]]:
    grades.require_a_match()
    for person, results in grades.results.items():
        page = grades.graded.page(results[0]) if len(results) == 1 else None
        if page and (file := grades.system.feedback_file(results[0], person.name, person.ids, page.decode)):
            yield file


def _files_by_hand_in(grades: MatchedGrades) -> Iterator[tuple[str, bytes]]:
    """The system shows each to all who share the hand-in, even where they are graded one by one."""
    system, results = grades.system, [result for result in grades.graded.results if result.has_score]
    holders = Counter(file for result in results if not result.is_shared for file in system.files_of(result))
    is_group_work = any(count > 1 for count in holders.values())  # Then any other hand-in may be a group's too.
    hand_ins: dict[object, list[Result]] = {}
    for result in results:
        shared_files = sorted(file for file in system.files_of(result) if holders[file] > 1)
        hand_ins.setdefault(result.group or tuple(shared_files[:1] or [result.student]), []).append(result)
    for members in hand_ins.values():
        owner = max(members, key=lambda member: (not member.is_shared, bool(system.files_of(member))))
        is_personal = len(members) == 1 and not is_group_work and _is_named_for_one(owner, grades)
        page = partial(_own_page, grades, owner) if is_personal else partial(_group_page, grades, owner, members)
        if file := system.feedback_file(owner, "", owner.ids, page):
            yield file
        else:
            for member in members:
                grades.note(f"No feedback file, since that needs {system.feedback_needs}", member.student)


def _is_named_for_one(result: Result, grades: MatchedGrades) -> bool:
    """A download names a group's files for the group, beside one member's number. An anonymous one does not tell."""
    person, named = grades.owner(result), grades.system.name_on_files(result)
    return person is not None and grades.people.is_name_of(person, named)


def _own_page(grades: MatchedGrades, result: Result) -> str:
    return (grades.graded.page(result) or b"").decode()


def _group_page(grades: MatchedGrades, owner: Result, members: list[Result]) -> str:
    """It names nobody, and has a total only where that is known to be every member's."""
    graded, shared = grades.graded, _shared_adjustments(owner, members)
    fields = {"student": "Your group", "name": None, "adjustments": shared, "slip_days": None, "excused": False}
    if graded.with_slip_days or any(member.adjustments != shared for member in members):
        fields["total"] = None
        grades.note("Sent without personal rulings or a total, since a whole group may see it", owner.student)
    level = graded.record.feedback or (graded.rules.settings.feedback if graded.policy else "points")
    return feedback_html(graded.whole(owner).model_copy(update=fields), level, graded.code(owner))


def _shared_adjustments(owner: Result, members: list[Result]) -> list[Adjustment]:
    """Those that every member has. Where the others are not known, those that are only about the work."""
    if len(members) > 1:
        return [item for item in owner.adjustments if all(item in member.adjustments for member in members)]
    has_extension = any(item.kind == "extension" for item in owner.adjustments)
    kinds = ("extra", "written", "override", "line", *([] if has_extension else ["late"]))
    return [item for item in owner.adjustments if item.kind in kinds and not item.final]
