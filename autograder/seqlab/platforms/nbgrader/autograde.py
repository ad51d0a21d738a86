"""`nbgrader autograde` for seqlab's assignments: intake and the grader take the place of the kernel."""

import glob
import re
import secrets
from contextlib import ExitStack
from datetime import datetime
from fnmatch import fnmatch
from pathlib import Path

import nbformat
from nbgrader.api import Gradebook, MissingEntry
from nbgrader.converters import Autograde, NbGraderException
from nbgrader.exchange.default import Exchange
from nbgrader.preprocessors import AssignLatePenalties, SaveAutoGrades
from nbgrader.utils import parse_utc
from traitlets import Enum

from seqlab.core.errors import GraderFault, UserError
from seqlab.core.files import write_atomically
from seqlab.core.result import RESULT
from seqlab.course.folder import Assignment, Course
from seqlab.grading.grader import Grader
from seqlab.intake.entries import read_one
from seqlab.platforms.nbgrader.graded import graded_notebook
from seqlab.platforms.nbgrader.links import read_links
from seqlab.reports.feedback import staff_html

RESULTS = "seqlab_results"  # For staff. It is apart from autograded/, all of which is copied into the feedback.


class SeqlabAutograde(Autograde):
    isolation = Enum(["auto", "landlock", "uid", "none"], "auto", help="As for seqlab grade.").tag(config=True)

    def start(self) -> None:
        self._graders: dict[str, tuple[Assignment, Grader]] = {}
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
                for folder in glob.glob(self._format_source(name, layout.student_id)):  # noqa: PTH207
                    found[folder] = [str(Path(folder, f"{name}.ipynb"))]
        self.assignments: dict[str, list[str]] = {}
        if not found or layout.assignment_id not in self._courses:
            super().init_notebooks()
        self.assignments |= found

    def convert_notebooks(self) -> None:
        """Start the graders first: a course that cannot be graded must not cost anyone an earlier result."""
        for name in {Path(paths[0]).stem for paths in self.assignments.values()} & self._courses.keys():
            self._start_grader(name)
        super().convert_notebooks()

    def _start_grader(self, name: str) -> None:
        again = f"Run 'seqlab release {name} --nbgrader {self.coursedir.root}'"
        if not self._courses[name].is_dir():
            raise UserError(f"The course is no longer in {self._courses[name]}. {again} in its new place.")
        assignment = Course.find(self._courses[name]).assignment(name)
        with Gradebook(self.coursedir.db_url, self.coursedir.course_id) as book:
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
        assignment, grader = self._graders[assignment_id]
        with Gradebook(self.coursedir.db_url, self.coursedir.course_id) as book:
            if self.create_student:
                book.update_or_create_student(student_id)
            book.find_student(student_id)
        hand_in = Path(self._format_source(assignment_id, student_id))
        submission = read_one(hand_in, assignment, student_id)
        result = grader.grade(submission)
        results = Path(self.coursedir.format_path(RESULTS, student_id, assignment_id))
        write_atomically(results / RESULT, result.model_dump_json(indent=1))
        write_atomically(results / "staff.html", staff_html(result))

        graded = Path(self._format_dest(assignment_id, student_id))
        shown = result.for_student(assignment.course.settings.feedback)
        notebook = graded_notebook(shown, submission, assignment.manifest)
        write_atomically(graded / f"{assignment_id}.ipynb", nbformat.writes(notebook))
        # `release_feedback` stops for the whole class at a hand-in that lacks either of these.
        stamp = _short_text(hand_in / "timestamp.txt")
        write_atomically(graded / "timestamp.txt", stamp if (time := _time(stamp)) else "")
        secret = _short_text(hand_in / "submission_secret.txt") or secrets.token_hex(64)
        write_atomically(graded / "submission_secret.txt", secret)

        ids = {"notebook": assignment_id, "assignment": assignment_id, "student": student_id}
        with Gradebook(self.coursedir.db_url, self.coursedir.course_id) as book:
            book.update_or_create_submission(assignment_id, student_id, **({"timestamp": time} if time else {}))
        for step in (SaveAutoGrades, AssignLatePenalties):
            step(parent=self).preprocess(notebook, {"nbgrader": ids | {"db_url": self.coursedir.db_url}})
        self.log.info("%s: %g of %g", student_id, result.score, result.max_score)
        if flags := [*filter(None, [submission.problem]), *result.flags]:
            self.log.warning("%s needs a look: %r. See %s", student_id, " ".join(flags), results / "staff.html")
            with Gradebook(self.coursedir.db_url, self.coursedir.course_id) as book:
                first = assignment.manifest.exercises[0].name
                book.find_grade(first, assignment_id, assignment_id, student_id).needs_manual_grade = True
                book.db.commit()
        self.notebooks: list[str] = []  # Nothing is left for nbgrader to convert.
        return None


def _short_text(path: Path) -> str:
    """One of the small files that `nbgrader submit` adds, which a student can replace with anything."""
    if path.is_symlink() or not path.is_file() or path.stat().st_size > 1000:
        return ""
    text = path.read_text("ascii", errors="replace")
    return text if re.fullmatch(r"[\w\s:.+/-]*", text, re.ASCII) else ""


def _time(stamp: str) -> datetime | None:
    try:
        return parse_utc(stamp.strip())
    except (ValueError, OverflowError):
        return None
