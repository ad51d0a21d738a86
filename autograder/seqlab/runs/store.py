"""Opening a graded folder, which brings its totals and pages up to date with the facts.

One command holds a folder at a time, every file appears whole, and what is replaced goes to a history.
"""

import hashlib
import itertools
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import filelock

from seqlab.core.errors import UserError
from seqlab.core.files import write_atomically, write_if_changed
from seqlab.core.result import HISTORY, RESULT
from seqlab.course.explanations import released_explanations, with_explanations
from seqlab.course.folder import Assignment, Course
from seqlab.marks.graded import FEEDBACK, Graded, course_of, folders_in, folders_of, read_graded, settle_in
from seqlab.marks.policy import StaffTables
from seqlab.marks.record import TermMemory, path_in
from seqlab.marks.term import count_slip_days, in_due_order
from seqlab.reports.feedback import feedback_html, staff_html
from seqlab.reports.summary import write_summary
from seqlab.reports.term import TERM_RECORD, folders_of_term, write_term
from seqlab.runs.kept import kept_files, replace_hand_in
from seqlab.runs.keys import digest, read_key, suite_key, tool_key

STAFF = "staff.html"


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    try:
        lock = filelock.FileLock(folder / ".lock").acquire(blocking=False)
    except filelock.Timeout:
        raise UserError(f"Another seqlab command is using {folder}. Wait for it.") from None
    with lock:
        yield


@contextmanager
def open_graded(
    paths: Sequence[Path],
    course: Path | None = None,
    only: str | None = None,
    roster: Path | None = None,
    adjustments: Path | None = None,
) -> Iterator[list[Graded]]:
    """The assignments in these folders, with today's totals, in the order of their due dates.

    A path is a graded folder, holds such folders, or is a term's, whose totals count slip days. `only` picks one
    assignment. A `roster` or `adjustments` is remembered in place of the folder's own. Raises UserError where the
    totals cannot be known without grading.
    """
    is_term = len(paths) == 1 and (paths[0] / TERM_RECORD).is_file()
    folders = folders_of_term(paths[0]) if is_term else paths
    with ExitStack() as locks:
        found = hold(folders_in(folders), locks)
        if only not in (None, *found):
            raise UserError(f"Give --hw with one of those in {paths[0]}: {', '.join(found)}.")
        term = [graded for graded in found.values() if is_term or only in (None, graded.assignment)]
        for graded in term:
            if home := course_of(graded, course):
                remember_tables(graded, home, roster, adjustments)
                is_unrecorded = not graded.record.course
                settle_in(graded, home)
                if is_unrecorded and graded.is_settled and graded.assignment not in folders_of(home):
                    TermMemory.note(home, "graded", graded.folder, graded.assignment)
            else:
                graded.warnings.append(f"No course was found for {graded.folder}, so its totals are as they were left.")
        term.sort(key=_place_in_term)
        for graded in term:
            write_views(graded, term)
            graded.warnings += outdated(graded)
            if len(term) > 1:
                graded.warnings = [f"{graded.assignment}: {warning}" for warning in graded.warnings]
        for graded in (graded for graded in term if graded.waiting):
            raise UserError(f"{graded.folder}: {graded.waiting[0]} Run 'seqlab grade {graded.assignment}' first.")
        if is_term:
            write_term(term, paths[0]).give_back_slip_days()
        yield [graded for graded in term if only in (None, graded.assignment)]


@contextmanager
def open_one(
    path: Path, course: Path | None = None, only: str | None = None, **tables: Path | None
) -> Iterator[Graded]:
    """As `open_graded`, for a command that takes one assignment."""
    with open_graded([path], course, only, **tables) as found:
        if len(found) > 1:
            names = ", ".join(graded.assignment for graded in found)
            raise UserError(f"{path} holds {names}. Name the folder of one, or give --hw where the command has it.")
        yield found[0]


def hold(folders: Sequence[Path], locks: ExitStack) -> dict[str, Graded]:
    """Lock and read each folder. They come back by assignment."""
    found: dict[str, Graded] = {}
    for folder in folders:
        locks.enter_context(locked(folder))
        graded = read_graded(folder)
        if (first := found.setdefault(graded.assignment, graded)) is not graded:
            raise UserError(f"{first.folder} and {folder} both hold {graded.assignment}. Name only one of them.")
    return found


def _place_in_term(graded: Graded) -> tuple[int, str]:
    place = in_due_order(graded.rules.assignment.course).index(graded.assignment) if graded.policy else 0
    return place, graded.assignment


def remember_tables(graded: Graded, course: Course, roster: Path | None, adjustments: Path | None) -> None:
    record = graded.record
    record.roster = path_in(course, roster) if roster else record.roster
    record.adjustments = path_in(course, adjustments) if adjustments else record.adjustments


def outdated(graded: Graded) -> list[str]:
    """Why grading again might give other scores. The stored ones stand until then."""
    if not graded.is_settled:
        return []
    suite = suite_key(graded.rules.assignment)
    if any(read_key(result.key).get("suite", suite) != suite for result in graded.results):
        return ["The tests, solutions or points have changed since the class was graded."]
    return []


def write_views(graded: Graded, beside: Sequence[Graded] = ()) -> None:
    """Write what `settle` has worked out. `beside` are other assignments that are open, which need no reading."""
    if not graded.is_settled:
        return
    if graded.record.finished:
        if any(result.slip_days for result in graded.results):
            try:
                count_slip_days([*_due_before(graded, beside), graded])
            except UserError as error:  # What is wrong with another assignment must not hold this one back.
                graded.warnings.append(f"Students' pages do not show their slip days. {error}")
        _keep_tables(graded.folder, graded.rules.tables)
        graded.record.save(graded.folder)  # Before the results, which alone show what has been withdrawn.
        _write_results(graded, graded.rules.assignment)
    write_summary(graded, graded.rules.assignment)


def _due_before(graded: Graded, beside: Sequence[Graded]) -> Iterator[Graded]:
    course, is_open = graded.rules.assignment.course, {other.assignment: other for other in beside}
    folders = folders_of(course)
    for name in itertools.takewhile(lambda name: name != graded.assignment, in_due_order(course)):
        if name in is_open:
            yield is_open[name]
        elif name in folders:
            settle_in(other := read_graded(folders[name]), course)
            yield other


def _keep_tables(folder: Path, tables: StaffTables) -> None:
    """Each version of a table that has counted, under a name that starts with its digest."""
    for path in tables.files:
        content = path.read_bytes()
        write_if_changed(folder / HISTORY / f"{hashlib.sha256(content).hexdigest()[:8]}-{path.name}", content)


def _write_results(graded: Graded, assignment: Assignment) -> None:
    level = graded.record.feedback or assignment.course.settings.feedback
    questions, explanations = assignment.manifest.written, released_explanations(assignment)
    setting = digest(level, questions, tool_key())
    graded.results = [with_explanations(result, explanations) for result in graded.results]
    for result in graded.results:
        result.policy_key = digest(setting, result.total)
        folder, stored = graded.folder / result.student, graded.stored.get(result.student)
        if result.is_shared or not result.has_score:
            files = kept_files(graded.home(result)) if result.is_shared or result.status == "fault" else {}
            replace_hand_in(folder, stored, result.key, files)
        if result.status == "fault":
            _remove_pages(folder)
            if result.total is not None or result.excused:
                write_if_changed(folder / RESULT, result.model_dump_json(indent=1))
        elif result != stored or not _has_pages(folder):
            whole, code = graded.whole(result), graded.code(result)
            write_atomically(folder / FEEDBACK, feedback_html(whole, level, code), durable=False)
            write_atomically(folder / STAFF, staff_html(whole, code, questions, links=True), durable=False)
            write_if_changed(folder / RESULT, whole.model_dump_json(indent=1))  # Where it is current, so are they.
    for student in graded.stored.keys() - graded.totals.keys():
        replace_hand_in(graded.folder / student, graded.stored[student], "", {})
        _remove_pages(graded.folder / student)
        with suppress(OSError):  # It stays if it has a history.
            (graded.folder / student).rmdir()


def _has_pages(folder: Path) -> bool:
    """They are only views, so nobody waits for the disk to take them. A power cut may leave one empty."""
    return all(page.is_file() and page.stat().st_size for page in (folder / FEEDBACK, folder / STAFF))


def _remove_pages(folder: Path) -> None:
    for name in (FEEDBACK, STAFF, RESULT):
        (folder / name).unlink(missing_ok=True)
