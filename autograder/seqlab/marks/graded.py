"""The one reader of a graded folder, and the one way from its facts to its totals.

The facts are the hand-ins that `record.json` lists, their autograded results, and the tables of rulings and marks.
Totals, absences and the copies that the members of a group get are worked out from them afresh each time.
"""

import ast
import csv
import io
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

from seqcheck.core.suite import PUBLIC_SEED
from seqcheck.source.program import Source, text_of
from seqlab.core.errors import UserError, first_few, some
from seqlab.core.exercise_result import Level
from seqlab.core.files import read_json, read_text, relative
from seqlab.core.result import CODE, HISTORY, RESULT, Result, read_result
from seqlab.core.sheets import restore
from seqlab.course.folder import Assignment, Course
from seqlab.course.settings import SETTINGS
from seqlab.marks.adjustments import Kind
from seqlab.marks.policy import Policy, StaffTables
from seqlab.marks.record import GRADED, RECORD, Record, RecordedHandIn, Sent, TermMemory, Withdrawal
from seqlab.marks.totals import FLAG, VOIDED

GRADES, FEEDBACK = "grades.csv", "feedback.html"
_POINTS_TO = re.compile(r"importlib\.import_module\(('[^'\n]+')\)")  # In a file that `grade` adds, for another name.
_NO_RESULT = "The result is damaged or missing."


@dataclass
class Graded:
    """One assignment's folder. Its results leave out the tests, which are most of their size: see `whole`."""

    folder: Path
    record: Record
    stored: dict[str, Result] = field(default_factory=dict)  # By student, as they stand on disk.
    results: list[Result] = field(default_factory=list)  # As stored, until `settle` has been through them.
    failures: dict[str, str] = field(default_factory=dict)  # By student, why there is no score.
    warnings: list[str] = field(default_factory=list)
    waiting: list[str] = field(default_factory=list)  # Why the totals need `seqlab grade` before anyone uses them.
    policy: Policy | None = None  # Once the course is known.
    is_settled: bool = False
    with_slip_days: bool = False

    @property
    def assignment(self) -> str:
        return self.record.assignment

    @property
    def totals(self) -> dict[str, float | None]:
        return {result.student: result.total for result in self.results}

    @property
    def faults(self) -> list[str]:
        """The students whom a failure of the grader has left with no total, since no ruling gives them one."""
        return sorted(self.failures.keys() - {result.student for result in self.results if result.is_final})

    @property
    def rules(self) -> Policy:
        if self.policy is None:
            raise UserError(f"No course with {self.assignment} was found for {self.folder}. Name it with --course.")
        return self.policy

    def whole(self, result: Result) -> Result:
        """A result with its exercises in full."""
        if not result.exercises:
            return result
        stored = {exercise.name: exercise for exercise in read_result(self.home(result) / RESULT).exercises}
        exercises = [
            exercise.model_copy(update={"checks": stored[exercise.name].checks, "output": stored[exercise.name].output})
            for exercise in result.exercises
        ]
        return result.model_copy(update={"exercises": exercises})

    def home(self, result: Result) -> Path:
        """The folder that holds the hand-in behind a result, which for a member of a group is the group's."""
        return self.folder / (result.group if result.is_shared and result.group else result.student)

    def code(self, result: Result) -> dict[str, str]:
        """The text of each kept file, by its name as handed in."""
        paths = {name: self.home(result) / kept for name, kept in result.code.items()}
        return {name: path.read_text("utf-8", "replace") for name, path in paths.items() if path.is_file()}

    def modules(self, result: Result) -> dict[str, Source]:
        """The kept code as intake gave it to the grader, by the names under which it is imported."""
        home, handed_in = self.home(result), {path: filename for filename, path in result.code.items()}
        modules, aliases = {}, {}
        for path in sorted(path for path in (home / CODE).rglob("*.py") if path.is_file()):
            name = ".".join(path.relative_to(home / CODE).with_suffix("").parts).removesuffix(".__init__")
            text = text_of(path.read_bytes())
            if filename := handed_in.get(path.relative_to(home).as_posix()):
                modules[name] = Source(filename, text)
            elif target := _POINTS_TO.search(text):
                aliases[name] = ast.literal_eval(target[1])
        return modules | {name: modules[target] for name, target in aliases.items() if target in modules}

    def page(self, result: Result) -> bytes | None:
        """The student's feedback. A total that staff set after a fault has none."""
        if result.status == "fault":
            return None
        if not (path := self.folder / result.student / FEEDBACK).is_file():
            raise UserError(f"{path} is missing. Run 'seqlab grade' again.")
        return path.read_bytes()

    def note_sent(self, to: str, cells: dict[str, str] | None = None) -> None:
        """Record that today's totals have gone out, so that `status` can tell when they no longer hold."""
        now = datetime.now(UTC).replace(microsecond=0)
        sent = Sent(to=to, at=now, totals=self.totals, with_slip_days=self.with_slip_days, cells=cells or {})
        sent.excused = [result.student for result in self.results if result.excused]
        self.record.sent.append(sent)
        self.record.save(self.folder)


def is_graded(folder: Path) -> bool:
    return (folder / RECORD).is_file() or (folder / GRADES).is_file() or any(folder.glob(f"*/{RESULT}"))


def folders_in(paths: Sequence[Path]) -> list[Path]:
    """Each path is a folder that `grade` wrote, or holds such folders."""
    found: dict[Path, Path] = {}
    for path in paths:
        inside = [path] if is_graded(path) else sorted(filter(is_graded, path.glob("*/")))
        if not inside:
            raise UserError(f"There are no results in {path}. Name a folder that 'seqlab grade' wrote.")
        found |= {folder.resolve(): folder for folder in inside}
    return list(found.values())


def folders_of(course: Course) -> dict[str, Path]:
    """By assignment, the folder that it was last graded into, or else one in the course's `graded`."""
    remembered = [course.root / path for path in TermMemory.of(course).graded.values()]
    found = {}
    for folder in filter(is_graded, [*sorted((course.root / GRADED).glob("*/")), *remembered]):
        with suppress(UserError):  # Opening that folder by name says what is wrong with it.
            found[read_record(folder).assignment] = folder
    return found


def read_graded(folder: Path) -> Graded:
    """A folder as it was left. It changes nothing, and needs no course."""
    graded = Graded(folder, read_record(folder))
    for path in sorted(folder.glob(f"*/{RESULT}")):
        with suppress(UserError):
            graded.stored[path.parent.name] = brief(read_result(path))
    if not graded.record.course:
        _infer_hand_ins(graded)
    for student, hand_in in graded.record.hand_ins.items():
        if hand_in.fault or student not in graded.stored or not graded.stored[student].has_score:
            graded.failures[student] = hand_in.fault or _NO_RESULT
    listed = _listed_students(folder)
    graded.results = [result.model_copy(deep=False) for name, result in graded.stored.items() if name in listed]
    if not graded.record.finished:
        graded.waiting.append("The last run did not finish, so the results are a mixture of old and new.")
    return graded


def brief(result: Result) -> Result:
    for exercise in result.exercises:
        exercise.checks, exercise.output = [], ""
    return result


def read_record(folder: Path) -> Record:
    if (folder / RECORD).exists():
        return read_json(folder / RECORD, Record, "Delete it, and grade again with every source and table named.")
    for path in [*folder.glob(f"*/{RESULT}"), *folder.glob("*/history/result-*.json")]:
        with suppress(UserError):
            return Record(assignment=read_result(path).assignment, finished=(folder / GRADES).exists())
    raise UserError(f"{folder} holds no result that this seqlab can read. A newer one may. Or choose another folder.")


def _listed_students(folder: Path) -> dict[str, str]:
    """The status of each student in grades.csv, or with no such file, everyone who has a result."""
    rows = list(csv.DictReader(io.StringIO(read_text(folder / GRADES)))) if (folder / GRADES).is_file() else None
    if rows is None or (rows and not {"student", "status"} <= rows[0].keys()):  # A spreadsheet may have saved it.
        return {path.parent.name: "" for path in folder.glob(f"*/{RESULT}")}
    return {restore(row["student"]): row["status"] for row in rows}


def _infer_hand_ins(graded: Graded) -> None:
    """Folders of seqlab 1.0 and 2.0 have no record. Their class is that of their last grades.csv."""
    for student, status in _listed_students(graded.folder).items():
        result = graded.stored.get(student)
        if result is None or status == "fault":
            graded.record.hand_ins[student] = RecordedHandIn(
                fault="The grader failed." if status == "fault" else _NO_RESULT
            )
        elif result.has_score and not result.is_shared:
            group = None if result.group == student else result.group
            graded.record.hand_ins[student] = RecordedHandIn(
                name=result.name, ids=result.ids, group=group, due=result.due
            )
            if result.total is None and not result.excused:
                result.total = result.score
            graded.record.feedback = graded.record.feedback or _level_shown(result, graded.folder / student / FEEDBACK)


def _level_shown(result: Result, page: Path) -> Level | None:
    """The --feedback of an earlier seqlab, where a page shows that it was not `full`. New pages must tell no more."""
    text = page.read_text("utf-8", "replace") if page.is_file() else ""
    if "Hidden test 1" in text:
        return "points"
    has_example = any(exercise.counterexample and exercise.status == "failed" for exercise in result.exercises)
    return "hints" if text and has_example and "The smallest failure" not in text else None


def course_of(graded: Graded, chosen: Path | None = None) -> Course | None:
    """The chosen course, the one that the folder was graded with, or the nearest that has its assignment."""
    if chosen:
        return Course.find(chosen)
    here, folder = Path.cwd(), graded.folder.resolve()
    for root in [(folder / graded.record.course).resolve(), *folder.parents, here, *here.parents]:
        if (root / SETTINGS).is_file() and graded.assignment in Course(root).all_names:
            return Course(root)
    return None


def read_tables(graded: Graded, assignment: Assignment) -> StaffTables:
    """The roster, rulings and marks that a folder goes by."""
    record, root = graded.record, assignment.course.root
    if record.sample:
        return StaffTables(assignment)
    roster, adjustments = (root / path if path else None for path in (record.roster, record.adjustments))
    return StaffTables.read(assignment, roster, adjustments, graded.folder)


def settle(graded: Graded, tables: StaffTables) -> None:
    """Work out every total from the facts as they are now. It runs no code, and writes nothing."""
    record, course = graded.record, tables.assignment.course
    hand_ins = [_as_graded(graded, tables, student, hand_in) for student, hand_in in sorted(record.hand_ins.items())]
    graded.policy = policy = Policy(tables, hand_ins, record.aliases, graded.code)
    results = [policy.apply(result, graded.stored.get(result.student)) for result in hand_ins]
    singles = {name for name, source in record.sources.items() if source.student}
    is_class = not singles or any(hand_in.source not in singles for hand_in in record.hand_ins.values())
    results += [result for result in policy.without_hand_ins(graded.stored) if is_class or result.is_shared]
    results.sort(key=lambda result: result.student)
    if record.course != relative(course.root, graded.folder):
        if lost := _would_lose(graded, results, course):
            graded.warnings.append(
                f"The totals in {graded.folder} are as they were stored, since the course's tables lack what gave "
                f"those of {some(lost)}. Run 'seqlab grade' into it, with any --roster and --adjustments that it had."
            )
            slip_days = {result.student: result.slip_days for result in results}
            for result in graded.results:
                result.slip_days = slip_days.get(result.student)
            return
        if not record.course and any(item.label == VOIDED for r in graded.results for item in r.adjustments):
            record.voids = tables.void_texts
        record.course = relative(course.root, graded.folder)
        record.feedback = None if record.feedback == course.settings.feedback else record.feedback
    graded.results, graded.is_settled = results, True
    graded.failures |= {
        r.student: graded.failures[r.group] for r in results if r.is_shared and r.group in graded.failures
    }
    graded.warnings += [*_note_withdrawals(graded), *policy.warnings(whole_class=is_class)]
    for result in results:
        if (hand_in := record.hand_ins.get(result.student)) and hand_in.replaces:
            result.flags.append(f"{FLAG}The hand-in in {hand_in.source} counts, and not that in {hand_in.replaces}.")
        policy.close_flags(result)
    if record.finished:
        graded.waiting += _rulings_that_need_a_run(graded, hand_ins)


def settle_in(graded: Graded, course: Course) -> None:
    """With the course's tables. Totals need no proof that the course could grade, which is slow to make."""
    name = graded.assignment
    settle(graded, read_tables(graded, course.unchecked(name) if name in course.names else course.assignment(name)))


def _as_graded(graded: Graded, tables: StaffTables, student: str, hand_in: RecordedHandIn) -> Result:
    """A hand-in's result without what a roster has put in. `Policy.apply` takes out the rest."""
    result = tables.blank(student, status="fault") if student in graded.failures else graded.stored[student]
    whose = {"name": hand_in.name, "ids": hand_in.ids, "group": hand_in.group, "due": hand_in.due, "group_only": False}
    return result.model_copy(update=whose | {"flags": [*hand_in.flags, *result.flags]})


def _would_lose(graded: Graded, results: list[Result], course: Course) -> set[str]:
    """Those whose stored results rest on a table that is not among the course's, or on its private seed."""
    fresh = {result.student: result for result in results}
    lacks_seed = course.seed == PUBLIC_SEED

    def loses(old: Result) -> bool:
        if (new := fresh.get(old.student)) is None:
            return True
        was_named = bool(old.name) and not new.name
        was_timed = any(item.kind == "late" for item in old.adjustments) and new.counted_at is None
        was_anonymous = lacks_seed and not old.public_seed and any(item.marker for item in old.adjustments)
        return was_named or was_timed or was_anonymous or bool(old.given.keys() - new.given.keys())

    return {result.student for result in graded.results if loses(result)}


def _note_withdrawals(graded: Graded) -> list[str]:
    """Add to the record what has stopped counting, and flag each marker's mark for as long as nothing replaces it."""
    fresh, lines = {result.student: result for result in graded.results}, []
    for student, old in graded.stored.items():
        new = fresh.get(student)
        if not new or new.status != old.status or new.excused:
            continue
        still_there = {row.item for row in graded.rules.rows_about(new)}
        for item in (item for key, item in old.given.items() if key not in new.given):
            points = f": {item.points:g}" if item.kind in ("written", "check", "bonus") else ""
            text = item.label + points + (f", from {item.marker}" if item.marker else "")
            is_missing = item.from_marker and item.item not in still_there
            withdrawal = Withdrawal(student=student, item=item.item, text=text, is_missing=is_missing)
            graded.record.withdrawn += [withdrawal] * (withdrawal not in graded.record.withdrawn)
            lines.append(f"  {student}: {text}")
    for gone in graded.record.withdrawn:
        if gone.is_missing and (result := fresh.get(gone.student)):
            has_row = any(row.item == gone.item for row in graded.rules.rows_about(result))
            if not has_row and not result.is_final:
                result.flags.append(f"{FLAG}This mark is in no marker's file now: {gone.text}. Was its file moved?")
    heading = f"Withdrawn, so no longer counted. Earlier tables are kept in {graded.folder / HISTORY}."
    return [heading, *first_few(lines)] if lines else []


def _rulings_that_need_a_run(graded: Graded, hand_ins: list[Result]) -> list[str]:
    policy, record, reasons = graded.rules, graded.record, []
    if record.voids != policy.tables.void_texts:
        reasons.append(f"The '{Kind.VOID}' rulings have changed since the class was graded.")
    if students := {
        r.student for r in hand_ins if record.hand_ins[r.student].file not in (None, policy.chosen_file(r))
    }:
        reasons.append(f"The '{Kind.FILE}' ruling has changed for {some(students)}.")
    return reasons
