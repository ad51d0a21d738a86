"""`nbgrader autograde` for seqlab's assignments: intake and the grader take the place of the kernel."""

import re
import secrets
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from datetime import datetime, tzinfo
from fnmatch import fnmatch
from pathlib import Path

import nbformat
from nbgrader.api import Gradebook, MissingEntry
from nbgrader.converters import Autograde, NbGraderException
from nbgrader.exchange.default import Exchange
from nbgrader.preprocessors import AssignLatePenalties, SaveAutoGrades
from nbgrader.utils import parse_utc
from traitlets import Enum, Int

from seqlab.core.errors import GraderFault, UserError
from seqlab.core.files import write_atomically
from seqlab.core.result import RESULT, Result
from seqlab.core.times import read_stamp
from seqlab.course.folder import Assignment, Course
from seqlab.grading.grader import Grader
from seqlab.intake.entries import read_one
from seqlab.intake.submission import Submission
from seqlab.platforms.nbgrader.graded import graded_notebook
from seqlab.platforms.nbgrader.links import read_links
from seqlab.platforms.nbgrader.steps import InAnyFolder
from seqlab.reports.feedback import staff_html
from seqlab.reports.listing import code_of
from seqlab.runs.batch import default_jobs

RESULTS = "seqlab_results"  # For staff. It is apart from autograded/, all of which is copied into the feedback.


class SeqlabAutograde(InAnyFolder, Autograde):
    isolation = Enum(["auto", "landlock", "uid", "none"], "auto", help="As for seqlab grade.").tag(config=True)
    jobs = Int(0, min=0, help="How many hand-ins to grade at once. 0 is one for each core.").tag(config=True)

    def start(self) -> None:
        self._graders: dict[str, tuple[Assignment, Grader]] = {}
        self._ahead: dict[tuple[str, str], Future[tuple[Submission, Result]]] = {}  # By assignment and student.
        try:
            self._courses = read_links(self.coursedir.root).courses
            with ExitStack() as self._running:
                super().start()
        except (UserError, GraderFault) as error:
            self.log.error("%s", error)
            raise NbGraderException(str(error)) from None

    def init_notebooks(self) -> None:
        """Every hand-in counts, whatever its files are called."""
        layout, found = self.coursedir, {}
        for name in self._courses:
            if fnmatch(name, layout.assignment_id) and fnmatch(name, layout.notebook_id):
                for folder in self.source_folders(name):
                    found[folder] = [str(Path(folder, f"{name}.ipynb"))]
        self.assignments = {}
        if not found or layout.assignment_id not in self._courses:
            super().init_notebooks()
        self.assignments |= found

    def convert_notebooks(self) -> None:
        """Start the graders first: a course that cannot be graded must not cost anyone an earlier result."""
        pool = self._running.enter_context(ThreadPoolExecutor(self.jobs or default_jobs()))
        for name in {Path(paths[0]).stem for paths in self.assignments.values()} & self._courses.keys():
            self._start_grader(name)
        self._running.callback(pool.shutdown, wait=False, cancel_futures=True)  # Before the graders close.
        if not self.pre_convert_hook:  # A hook may change a hand-in when its turn comes.
            self._ahead = {ids: pool.submit(self._grade, *ids) for ids in self._hand_ins() if self._is_due(*ids)}
        super().convert_notebooks()

    def _hand_ins(self) -> list[tuple[str, str]]:
        """The assignment and the student of each that seqlab grades, in the order in which nbgrader takes them."""
        pattern = self._format_source("(?P<assignment>.*)", "(?P<student>.*)", escape=True)
        matches = filter(None, (re.match(pattern, folder) for folder in sorted(self.assignments)))
        return [(match["assignment"], match["student"]) for match in matches if match["assignment"] in self._graders]

    def _is_due(self, assignment_id: str, student_id: str) -> bool:
        """Whether nbgrader will ask for this result. A wrong guess costs only time."""
        if student_id in (self.coursedir.student_id_exclude or "").split(","):
            return False
        source, graded = self._format_source(assignment_id, student_id), self._format_dest(assignment_id, student_id)
        new, old = (_time(_short_text(Path(folder, "timestamp.txt"))) for folder in (source, graded))
        return self.force or not Path(graded).exists() or bool(new and old and new > old)

    def _grade(self, assignment_id: str, student_id: str) -> tuple[Submission, Result]:
        assignment, grader = self._graders[assignment_id]
        submission = read_one(Path(self._format_source(assignment_id, student_id)), assignment, student_id)
        submission.papers = {}  # Nothing here shows them, and a whole class may be waiting in memory.
        return submission, grader.grade(submission)

    def _start_grader(self, name: str) -> None:
        again = f"Run 'seqlab release {name} --nbgrader {self.coursedir.root}'"
        if not self._courses[name].is_dir():
            raise UserError(f"The course is no longer in {self._courses[name]}. {again} in its new place.")
        assignment = Course.find(self._courses[name]).assignment(name)
        with self._gradebook() as book:
            try:
                recorded = {cell.name: cell.max_score for cell in book.find_notebook(name, name).grade_cells}
            except MissingEntry:
                raise UserError(f"{name} is not in the gradebook. Run 'nbgrader generate_assignment {name}'.") from None
        parts = assignment.manifest.exercises, assignment.manifest.written
        if recorded != {part.name: part.points for group in parts for part in group}:
            raise UserError(
                f"The exercises or points of {name} differ from the gradebook's. "
                f"{again}, then 'nbgrader generate_assignment {name} --force'."
            )
        exchange = Exchange(parent=self, coursedir=self.coursedir)
        closed = [path for path in map(Path, (self.coursedir.root, exchange.root, exchange.cache)) if path.exists()]
        grader = Grader(assignment, isolation=self.isolation, secrets=closed)
        self._graders[name] = assignment, self._running.enter_context(grader)
        grader.start()

    def init_destination(self, assignment_id: str, student_id: str) -> bool:
        """nbgrader would fail on a spoilt timestamp here, and remove the earlier result."""
        graded = assignment_id in self._courses and Path(self._format_dest(assignment_id, student_id)).exists()
        stamp = Path(self._format_source(assignment_id, student_id), "timestamp.txt")
        if graded and not self.force and not _time(_short_text(stamp)):
            return False
        return super().init_destination(assignment_id, student_id)

    def init_assignment(self, assignment_id: str, student_id: str) -> None:
        """Grade, and only then write to the gradebook. None of the student's files is copied to autograded/."""
        if assignment_id not in self._courses:
            return super().init_assignment(assignment_id, student_id)
        with self._gradebook() as book:
            if self.create_student:
                book.update_or_create_student(student_id)
            book.find_student(student_id)
        ahead = self._ahead.pop((assignment_id, student_id), None)
        submission, result = ahead.result() if ahead else self._grade(assignment_id, student_id)
        results = Path(self.coursedir.format_path(RESULTS, student_id, assignment_id))
        write_atomically(results / RESULT, result.model_dump_json(indent=1))
        assignment, _ = self._graders[assignment_id]
        write_atomically(results / "staff.html", staff_html(result, code_of(submission), assignment.manifest.written))

        shown = result.for_student(assignment.course.settings.feedback)
        self._record(assignment, student_id, graded_notebook(shown, submission, assignment.manifest))
        self.log.info("%s: %g of %g", student_id, result.score, result.max_score)
        if flags := [*filter(None, [submission.problem]), *result.flags]:
            self.log.warning("%s needs a look: %r. See %s", student_id, " ".join(flags), results / "staff.html")
            with self._gradebook() as book:
                first = assignment.manifest.exercises[0].name
                book.find_grade(first, assignment_id, assignment_id, student_id).needs_manual_grade = True
                book.db.commit()
        self.notebooks = []  # Nothing is left for nbgrader to convert.
        return None

    def _record(self, assignment: Assignment, student_id: str, notebook: nbformat.NotebookNode) -> None:
        """Write to autograded/ and to the gradebook, as nbgrader's own steps would."""
        name = assignment.name
        hand_in, graded = Path(self._format_source(name, student_id)), Path(self._format_dest(name, student_id))
        write_atomically(graded / f"{name}.ipynb", nbformat.writes(notebook))
        # `release_feedback` stops for the whole class at a hand-in that lacks either of these.
        stamp = _short_text(hand_in / "timestamp.txt")
        write_atomically(graded / "timestamp.txt", stamp if _time(stamp) else "")
        secret = _short_text(hand_in / "submission_secret.txt") or secrets.token_hex(64)
        write_atomically(graded / "submission_secret.txt", secret)

        time = _true_time(stamp, assignment.course.settings.timezone)
        with self._gradebook() as book:
            book.update_or_create_submission(name, student_id, **({"timestamp": time} if time else {}))
        ids = {"notebook": name, "assignment": name, "student": student_id, "db_url": self.coursedir.db_url}
        for step in (SaveAutoGrades, AssignLatePenalties):
            step(parent=self).preprocess(notebook, {"nbgrader": ids})

    def _gradebook(self) -> Gradebook:
        return Gradebook(self.coursedir.db_url, self.coursedir.course_id)


def _short_text(path: Path) -> str:
    """One of the small files that `nbgrader submit` adds, which a student can replace with anything."""
    if path.is_symlink() or not path.is_file() or path.stat().st_size > 1000:
        return ""
    text = path.read_text("ascii", errors="replace")
    return text if re.fullmatch(r"[\w\s:.+/-]*", text, re.ASCII) else ""


def _true_time(stamp: str, zone: tzinfo | None) -> datetime | None:
    """In UTC. nbgrader itself takes a zone's name that it does not know, such as EDT, for UTC."""
    try:
        return read_stamp(stamp, zone).replace(tzinfo=None)
    except ValueError:
        return _time(stamp)


def _time(stamp: str) -> datetime | None:
    """As nbgrader reads it."""
    try:
        return parse_utc(stamp.strip())
    except (ValueError, OverflowError):
        return None
