"""`seqlab status`: what is done and what is left, with the next command, as lines and as the staff's home page."""

import shlex
from contextlib import ExitStack
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from urllib.parse import quote

from seqlab.core.errors import UserError, some
from seqlab.core.files import nearby, relative, write_atomically
from seqlab.core.templates import templates
from seqlab.core.times import show_time
from seqlab.course.folder import Course
from seqlab.marks.graded import GRADES, Graded, folders_of, settle_in
from seqlab.marks.markers import MARKING
from seqlab.marks.policy import ADJUSTMENTS
from seqlab.marks.record import GRADED, TermMemory
from seqlab.marks.term import in_due_order
from seqlab.reports.summary import REPORT
from seqlab.reports.term import PAGE, TABLE, TERM, write_term
from seqlab.runs.keys import source_key
from seqlab.runs.store import hold, outdated, write_views

HOME = f"{GRADED}/index.html"


@dataclass(frozen=True)
class Todo:
    text: str
    next: str = ""  # What to do about it, if anything is left.
    tag: str = ""  # By which the class report shows the students that it is about.


@dataclass
class Stage:
    """An assignment, or the term."""

    name: str
    steps: list[Todo] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    links: dict[str, Path] = field(default_factory=dict)

    @property
    def left(self) -> list[Todo]:
        return [step for step in self.steps if step.next]


def course_status(course: Course) -> list[Stage]:
    """Bring every graded folder and the term's pages up to date, and write the home page. No code is run."""
    memory, folders = TermMemory.of(course), folders_of(course)
    stages, term = [], list[Graded]()
    with ExitStack() as locks:
        for name in in_due_order(course):
            stages.append(stage := Stage(name))
            _add_release(stage, course, memory, is_graded=name in folders)
            if name not in folders:
                stage.steps.append(Todo("Not graded.", f"seqlab grade {name} CLASS"))
                continue
            try:
                (graded,) = hold([folders[name]], locks).values()
                settle_in(graded, course)
                term.append(graded)
                write_views(graded, term)
            except UserError as error:
                stage.steps.append(Todo(str(error), "seqlab status, once that is put right"))
        for stage in stages:
            for graded in (graded for graded in term if graded.assignment == stage.name and not stage.left):
                _add_results(stage, graded, course, term)
        if term:
            stages.append(_term(course, memory, term, is_whole=len(term) == len(folders.keys() & set(course.names))))
    _write_home(course, stages)
    return stages


def _typed(path: Path) -> str:
    return shlex.quote(str(nearby(path)))


def _add_release(stage: Stage, course: Course, memory: TermMemory, is_graded: bool) -> None:
    handout = course.root / memory.released.get(stage.name, f"handouts/{stage.name}.zip")
    stage.links["Handout"] = handout
    if is_graded or stage.name in memory.released or handout.exists():
        stage.steps.append(Todo("Released."))
    else:
        stage.steps.append(Todo("Not released.", f"seqlab release {stage.name} --out handouts"))


def _add_results(stage: Stage, graded: Graded, course: Course, term: list[Graded]) -> None:
    folder, unread = graded.folder, graded.rules.tables.unread
    stage.links |= {"Class report": folder / REPORT, GRADES: folder / GRADES, "Alike": folder / "compare.html"}
    stage.links |= {
        f"Marking: {page.stem}": page for page in sorted(course.root.glob(f"{MARKING}/{stage.name}-*.html"))
    }
    stage.links |= {page.stem: page for page in sorted(folder.glob("check*.html"))}
    stage.warnings += [warning for warning in graded.warnings if warning not in unread]
    stage.steps += _grading(graded, course, term)
    if not graded.waiting:
        stage.steps += [Todo(warning, "seqlab status, once that is put right") for warning in unread]
        stage.steps += [*_marking(graded), _sending(graded)]


def _grading(graded: Graded, course: Course, term: list[Graded]) -> list[Todo]:
    grade = f"seqlab grade {graded.assignment}"
    if graded.waiting:
        return [Todo(reason, grade) for reason in graded.waiting]
    absent = sum(result.shown_status == "absent" for result in graded.results)
    done = len(graded.record.hand_ins.keys() - graded.failures.keys())
    steps = [Todo(f"Graded: {done}." + f" With no hand-in: {absent}." * bool(absent))]
    steps += [Todo(reason, grade) for reason in outdated(graded)]
    for name in graded.record.sources:
        # The next assignment's download often takes the place of this one's, and is then no new work for it.
        known = {other.record.sources[name].key for other in term if name in other.record.sources}
        if (course.root / name).exists() and source_key(course.root / name) not in known:
            steps.append(Todo(f"{name} has changed since it was graded.", grade))
    if graded.faults:
        steps.append(Todo(f"The grader failed on {some(graded.faults)}.", grade, "a failure of the grader"))
    if not graded.is_settled:
        steps.append(Todo("New rulings and marks cannot be applied.", f"{grade} --roster FILE --adjustments FILE"))
    return steps


def _marking(graded: Graded) -> list[Todo]:
    """A group's work is marked once, so its members' copies are not counted."""
    own = [result for result in graded.results if not result.is_shared]
    people = [result for result in graded.results if not result.group_only]
    folder = _typed(graded.folder)
    mark, close = f"seqlab mark {folder}", f"close each with its row from {_typed(graded.folder / REPORT)}"
    if any(graded.rules.assignment.course.root.glob(f"{MARKING}/{graded.assignment}-*.html")):
        mark = f"put the markers' files in the course's folder. For new pages: {mark} --markers NAMES"
    check = f"seqlab check {folder}, and fill in check-marks.csv"
    counts = [
        ("Code to review", sum(len(result.to_review) for result in own), mark, "code to review"),
        ("Answers to mark", sum(len(result.unmarked) for result in own), mark, "unmarked answers"),
        ("Open flags", sum(len(r.flags) for r in graded.results), f"{close} in the {ADJUSTMENTS}", "an open flag"),
    ]
    if graded.rules.assignment.check_points:
        counts.append(("Checks to mark", sum(result.awaits_check for result in people), check, "an unmarked check"))
    return [Todo(f"{what}: {n}.", command, tag) if n else Todo(f"{what}: none.") for what, n, command, tag in counts]


def _sending(graded: Graded) -> Todo:
    export = f"seqlab export {_typed(graded.folder)} GRADEBOOK.csv --out upload.csv"
    if not graded.record.sent:
        return Todo("Not sent.", export)
    sent = graded.record.sent[-1]
    totals = {r.student: r.total_with_slip_days if sent.with_slip_days else r.total for r in graded.results}
    text = f"Sent to {sent.to} at {show_time(sent.at, graded.rules.settings.timezone)}"
    changed = {student for student in {*totals, *sent.totals} if totals.get(student) != sent.totals.get(student)}
    changed |= set(sent.excused) ^ {result.student for result in graded.results if result.excused}
    if "://" in sent.to:
        export = f"seqlab canvas post {_typed(graded.folder)} {shlex.quote(sent.to)}"
    if not changed:
        return Todo(f"{text}, and still current.")
    return Todo(f"{text}, but since changed for {some(changed)}.", export)


def _term(course: Course, memory: TermMemory, term: list[Graded], is_whole: bool) -> Stage:
    folder = course.root / (memory.term or TERM)
    stage = Stage("The term", links={"Term page": folder / PAGE, TABLE: folder / TABLE})
    if not is_whole or any(graded.waiting for graded in term):
        stage.steps.append(Todo("It cannot be totalled until the steps above are taken.", "seqlab status"))
        return stage
    try:
        totalled = write_term(term, folder)
    except UserError as error:
        stage.steps.append(Todo(str(error), "seqlab status, once that is put right"))
        return stage
    stage.steps.append(Todo(totalled.said[0]))
    owed = [g.assignment for g in term if g.record.sent and not g.record.sent[-1].with_slip_days and _has_slip_days(g)]
    if owed:
        export = f"seqlab export {_typed(folder)} GRADEBOOK.csv --out final.csv"
        stage.steps.append(Todo(f"What slip days give back has not been sent for {', '.join(owed)}.", export))
    return stage


def _has_slip_days(graded: Graded) -> bool:
    return any(result.total_with_slip_days != result.total for result in graded.results)


def _write_home(course: Course, stages: list[Stage]) -> None:
    home = course.root / HOME
    page = templates.get_template("status.html").render(
        course=course.root.name,
        stages=stages,
        now=show_time(datetime.now(UTC), course.settings.timezone),
        link=lambda path: "./" + quote(relative(path, home.parent)),
    )
    write_atomically(home, page)
