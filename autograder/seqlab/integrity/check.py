"""`seqlab check`: a five-minute sheet for each student, a key for staff, and a table for the marks.

An assignment's `solutions/HW/by_hand.py` declares what to ask, with `Problem`, `Table`, `problem` and `tiny_call`.
"""

import itertools
import random
import re
import runpy
import traceback
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Generic, TypeVar

from markupsafe import Markup, escape

from seqcheck.core.suite import PUBLIC_SEED, derive_seed
from seqcheck.core.text import one_line, spell_out
from seqlab.core.errors import GraderFault, UserError
from seqlab.core.files import write_atomically
from seqlab.core.result import Result
from seqlab.core.sheets import csv_text, defuse, read_sheet
from seqlab.core.templates import templates
from seqlab.course.folder import Assignment
from seqlab.course.tailoring import CHECK, suggestion
from seqlab.grading.grader import Grader
from seqlab.grading.judge.protocol import Request
from seqlab.grading.own_code import OwnCode
from seqlab.grading.sandbox import questions
from seqlab.marks.graded import Graded

BY_HAND = "by_hand.py"
_MOST_DRAWS = 2000
T = TypeVar("T")
PARTS = 2  # Of a sheet: a problem and the student's own code, or else two problems.
_TOKEN = re.compile(r"\w+|[<>=!+-]=?|.", re.DOTALL)
_ORDINALS = ["first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth"]


@dataclass(frozen=True)
class Table:
    """Rows by their headings. A cell that is None is left empty, for the student to work in."""

    title: str
    columns: Sequence[Any]
    rows: Mapping[str, Sequence[Any]]


@dataclass(frozen=True)
class Problem:
    """Backticks in any text mark code."""

    title: str
    text: str
    tables: Sequence[Table]
    answers: dict[str, str]  # By question.
    working: Sequence[str | Table]  # For the key.


@dataclass(frozen=True)
class Declared(Generic[T]):
    kind: type[T]
    exercises: tuple[str, ...]
    make: Callable[[random.Random], T | None]

    @property
    def name(self) -> str:
        return self.make.__name__

    def draw(self, seed: str) -> T:
        rng = random.Random(derive_seed(seed, self.name))
        where = f"{self.make.__code__.co_filename}: {self.name}"
        with _authors_code(where):
            draws = (self.make(rng) for _ in range(_MOST_DRAWS))
            found = next((made for made in draws if made is not None), None)
        if found is None:
            raise UserError(f"{where} returned None {_MOST_DRAWS} times in a row. Loosen its conditions.")
        if not isinstance(found, self.kind):
            raise UserError(f"{where} must return a {self.kind.__name__}, or None to draw again.")
        return found


def problem(exercise: str, *others: str) -> Callable[[Callable[[random.Random], Problem | None]], Declared[Problem]]:
    """Declare a problem to work by hand, which is set only if these exercises are. None asks for another draw."""
    return lambda make: Declared(Problem, (exercise, *others), make)


def tiny_call(exercise: str) -> Callable[[Callable[[random.Random], str | None]], Declared[str]]:
    """Declare a call, as Python source, on which students trace their own code for this exercise."""
    return lambda make: Declared(str, (exercise,), make)


@dataclass(frozen=True)
class ByHand:
    """What is declared for the exercises that the course sets, in the file's order."""

    problems: list[Declared[Problem]]
    calls: list[Declared[str]]


def read_by_hand(assignment: Assignment, first: Sequence[str] = ()) -> ByHand:
    """`first` names the problems and calls to move to the front."""
    path = assignment.secret / BY_HAND
    with _authors_code(str(path)):
        namespace = runpy.run_path(str(path)) if path.is_file() else {}
    declared = [value for value in namespace.values() if isinstance(value, Declared)]
    known = assignment.plan.selection.whole.homes
    for item in declared:
        for name in (name for name in item.exercises if name not in known):
            raise UserError(f"{path}: {item.name} names '{name}', which is no exercise. {suggestion(name, known)}")
    kept = [item for item in declared if set(item.exercises) <= assignment.manifest.homes.keys()]
    names = [item.name for item in kept]
    for name in (name for name in first if name not in names):
        raise UserError(f"This assignment sets no problem or call '{name}'. {suggestion(name, names)}")
    kept.sort(key=lambda item: [*first, item.name].index(item.name))
    return ByHand([item for item in kept if item.kind is Problem], [item for item in kept if item.kind is str])


@contextmanager
def _authors_code(where: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        lines = [f.lineno for f in traceback.extract_tb(error.__traceback__) if f.filename.endswith(BY_HAND)]
        place = f" at line {lines[-1]}" if lines else ""
        raise UserError(f"{where} raised{place}: {type(error).__name__}: {error}") from None


@dataclass(frozen=True)
class StudentSheet:
    sitter: Result
    problems: list[Problem]
    own_code: OwnCode | None

    @property
    def parts(self) -> int:
        return len(self.problems) + bool(self.own_code)


@dataclass
class PaperCheck:
    assignment: Assignment
    sitting: int
    sheets: list[StudentSheet] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def make_check(
    graded: Graded,
    assignment: Assignment,
    sitting: int = 1,
    first: Sequence[str] = (),
    isolation: str = "auto",
    jobs: int = 1,
    advance: Callable[[int, int], None] = lambda *_: None,
) -> PaperCheck:
    """A sheet for everyone with a hand-in who is not excused, each member of a group included.

    `first` names the problems and calls to prefer. `advance` is told how many sheets are done, and of how many.
    """
    out, check = graded.folder, PaperCheck(assignment, sitting)
    sitters = [r for r in graded.results if r.status != "absent" and not r.excused and not r.group_only]
    if not sitters:
        raise UserError(f"Everyone in {out} is absent or excused, so there is no sheet to make.")
    if any(_attempted(sitter) and not sitter.code for sitter in sitters):
        check.warnings.append(f"Some results in {out} hold no code. Run 'seqlab grade' again for questions on it.")
    by_hand = read_by_hand(assignment, first)
    pool = ThreadPoolExecutor(jobs)
    try:
        with Grader(_ready_for_questions(check.assignment), isolation=isolation, secrets=[out]) as grader:
            for sheet in pool.map(lambda sitter: _sheet(check, by_hand, grader, graded, sitter), sitters):
                check.sheets.append(sheet)
                advance(len(check.sheets), len(sitters))
    finally:
        pool.shutdown(cancel_futures=True)
    _warn(check)
    return check


def _ready_for_questions(assignment: Assignment) -> Assignment:
    """A confined worker cannot read the tool's files, so it must have their code from its start."""
    manifest = assignment.manifest
    return replace(assignment, manifest=replace(manifest, preload=[*manifest.preload, questions.__name__]))


def _attempted(result: Result) -> list[str]:
    return [exercise.name for exercise in result.exercises if exercise.status != "missing"]


def _sheet(check: PaperCheck, by_hand: ByHand, grader: Grader, graded: Graded, sitter: Result) -> StudentSheet:
    assignment, own_code = check.assignment, None
    seed = str(derive_seed(grader.seed, "check", assignment.name, sitter.student, str(check.sitting)))
    names = [e.name for e in assignment.manifest.exercises if e.name in _attempted(sitter) and not e.quiz]
    modules = {name: grader.with_prelude(source) for name, source in graded.modules(sitter).items()}
    if names and modules:
        calls = [(call.exercises[0], call.draw(seed)) for call in by_hand.calls]
        replies = grader.ask(Request(task="question", seed=seed, modules=modules, exercises=names, calls=calls))
        try:
            (reply,) = replies
            own_code = reply.own_code
        except GraderFault as fault:
            check.warnings.append(f"The grader failed on the code of {sitter.student}, so none is asked about: {fault}")
    problems = by_hand.problems[: PARTS - bool(own_code)]
    return StudentSheet(sitter, [problem.draw(seed) for problem in problems], own_code)


def _warn(check: PaperCheck) -> None:
    declared = check.assignment.secret / BY_HAND
    advice = f"Declare {PARTS} problems for the exercises that you set, in {declared}."
    if not declared.exists():
        advice += " 'seqlab upgrade' brings those of the bundled assignments."
    if not any(sheet.parts for sheet in check.sheets):
        raise UserError(f"There is nothing to ask about {check.assignment.name}. {advice}")
    if short := sum(sheet.parts < PARTS for sheet in check.sheets):
        check.warnings.append(f"{short} of the sheets lack a part. {advice}")
    if check.assignment.course.seed == PUBLIC_SEED:
        check.warnings.append("This course has the public seed, so anyone with seqlab can make these sheets and keys.")


@dataclass(frozen=True)
class CheckFiles:
    sheets: Path
    key: Path
    marks: Path


def write_check(out: Path, check: PaperCheck) -> CheckFiles:
    """Sheets may have been printed, so no key is ever written over: other sheets get other files, and say so."""
    stem = "check" if check.sitting == 1 else f"check-{check.sitting}"
    for version in itertools.count(1):
        prefix = stem if version == 1 else f"{stem}-v{version}"
        files = CheckFiles(out / f"{prefix}-sheets.html", out / f"{prefix}-key.html", out / f"{stem}-marks.csv")
        names = {files.key: "check-key.html", files.sheets: "check-sheets.html"}
        pages = {
            path: templates.get_template(name).render(_HELPERS, check=check, version=version).encode(errors="replace")
            for path, name in names.items()
        }
        if all(not path.exists() or path.read_bytes() == page for path, page in pages.items()):
            break
    if version > 1:
        check.warnings.append(
            f"These sheets differ from earlier ones, whose files are kept. They say 'version {version}'."
        )
    for path, page in pages.items():
        write_atomically(path, page)
    if _is_in_use(files.marks):
        check.warnings.append(f"{files.marks} has been filled in, so it is left as it is.")
    else:
        write_atomically(files.marks, _blank_marks(check))
    return files


def _blank_marks(check: PaperCheck) -> str:
    """In the columns of the adjustments."""
    rows = [[defuse(sheet.sitter.student), check.assignment.name, CHECK, "", ""] for sheet in check.sheets]
    return csv_text([["student", "assignment", "item", "value", "comment"], *rows])


def _is_in_use(path: Path) -> bool:
    if not path.exists():
        return False
    try:
        table = read_sheet(path, lambda cells: "value" in cells, "a column called value")
    except UserError:
        return True
    printed = {table.column(name) for name in ("student", "assignment", "item")}
    return any(cell for row in table.rows for column, cell in enumerate(row.cells) if column not in printed)


def _prose(text: str) -> Markup:
    """An author's text, in which backticks mark code."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(text))))


def _call(code: OwnCode) -> str:
    lines = [line for line in code.call.splitlines() if not line.startswith(("import ", "from "))]
    return "\n".join(lines).strip()


def _changed_line(code: OwnCode) -> Markup:
    """The new line, with a box round what differs."""
    old, new = (_TOKEN.findall(line.strip()) for line in (code.listing[code.change.line - 1], code.change.text))
    boxed = Markup('<span class="changed">{}</span>')
    pairs = itertools.zip_longest(new, old[: len(new)])
    return Markup().join(spell_out(own) if own == other else boxed.format(spell_out(own)) for own, other in pairs)


def _when(code: OwnCode) -> str:
    holds, visit = code.holds, len(code.holds.history)
    time = f"the {_ORDINALS[visit - 1]} time" if visit <= len(_ORDINALS) else f"time number {visit}"
    return f"just after the statement at line {holds.line} has run" + (f" for {time}" if holds.repeats else "")


_HELPERS = {
    "prose": _prose,
    "show": spell_out,
    "one_line": one_line,
    "call": _call,
    "when": _when,
    "changed_line": _changed_line,
}
