"""What changes in nbgrader's commands for seqlab's assignments. In `autograde`, the grader takes the kernel's place."""

import csv
import glob
import json
import re
import secrets
import shutil
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from datetime import datetime, tzinfo
from fnmatch import fnmatch
from pathlib import Path

import nbformat
from nbconvert.preprocessors import TagRemovePreprocessor
from nbgrader.api import Gradebook, MissingEntry
from nbgrader.converters import Autograde, BaseConverter, GenerateAssignment, GenerateFeedback, NbGraderException
from nbgrader.exchange.default import Exchange
from nbgrader.plugins import CsvExportPlugin
from nbgrader.preprocessors import AssignLatePenalties, SaveAutoGrades
from nbgrader.utils import parse_utc, temp_attrs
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
from seqlab.platforms.nbgrader.notebook import STAFF_ONLY
from seqlab.platforms.nbgrader.release import read_links
from seqlab.reports.feedback import staff_html
from seqlab.reports.listing import code_of
from seqlab.runs.batch import default_jobs

NO_KERNEL = "seqlab-is-not-connected-in-nbgrader_config"
_MOST_NAMES = 10
RESULTS = "seqlab_results"  # For staff. It is apart from autograded/, all of which is copied into the feedback.


class InAnyFolder(BaseConverter):
    """nbgrader takes the course's own path for a pattern, and so finds nothing under `NLP [Fall]`."""

    def source_folders(self, assignment_id: str) -> list[str]:
        root = self.coursedir.root
        pattern = self._format_source(assignment_id, self.coursedir.student_id).replace(root, glob.escape(root), 1)
        return glob.glob(pattern)  # noqa: PTH207

    def init_notebooks(self) -> None:
        layout, found = self.coursedir, {}
        if glob.escape(layout.root) != layout.root:
            self.log.warning("nbgrader's release_feedback and formgrader miss files under a path with [, * or ?.")
            for folder in self.source_folders(layout.assignment_id):
                if names := glob.glob(f"{layout.notebook_id}.ipynb", root_dir=folder):  # noqa: PTH207
                    found[folder] = [f"{folder}/{name}" for name in names]  # nbgrader needs the "/./" that Path drops.
        self.assignments: dict[str, list[str]] = found
        self.notebooks: list[str] = []
        if not found:
            super().init_notebooks()


class SeqlabGenerateAssignment(InAnyFolder, GenerateAssignment):
    def start(self) -> None:
        drop = TagRemovePreprocessor(remove_cell_tags={STAFF_ONLY}, enabled=True)
        with temp_attrs(self, preprocessors=[drop, *self.preprocessors]):
            super().start()

    def init_assignment(self, assignment_id: str, student_id: str) -> None:
        """Release the notebook alone. Whatever lies beside it, such as exported modules, may hold solutions."""
        if assignment_id not in read_links(self.coursedir.root).courses:
            return super().init_assignment(assignment_id, student_id)
        self.notebooks = [path for path in self.notebooks if Path(path).stem == assignment_id]
        self.log.info("Only %s.ipynb is released. It carries the files of the handout.", assignment_id)
        with temp_attrs(self.coursedir, ignore=["*", ".*"]):
            return super().init_assignment(assignment_id, student_id)

    def convert_single_notebook(self, notebook_filename: str) -> None:
        """nbgrader's own autograde, were the config ever not to load, stops at the kernel that is recorded here."""
        super().convert_single_notebook(notebook_filename)
        ids = self.init_single_notebook_resources(notebook_filename)["nbgrader"]
        if ids["assignment"] in read_links(self.coursedir.root).courses and not self.no_database:
            with Gradebook(self.coursedir.db_url, self.coursedir.course_id) as book:
                kernel = json.dumps({"name": NO_KERNEL, "display_name": NO_KERNEL, "language": "python"})
                book.update_or_create_notebook(ids["notebook"], ids["assignment"], kernelspec=kernel)


class SeqlabGenerateFeedback(InAnyFolder, GenerateFeedback):
    def convert_single_notebook(self, notebook_filename: str) -> None:
        """`fetch_feedback` asks for a page under the name that the student gave the notebook."""
        super().convert_single_notebook(notebook_filename)
        ids = self.init_single_notebook_resources(notebook_filename)["nbgrader"]
        name, student, layout = ids["assignment"], ids["student"], self.coursedir
        hand_in = Path(layout.format_path(layout.submitted_directory, student, name))
        if name in read_links(layout.root).courses and not (hand_in / f"{name}.ipynb").exists():
            page = Path(self._format_dest(name, student), f"{name}.html")
            for notebook in sorted(hand_in.glob("*.ipynb"))[:_MOST_NAMES]:
                shutil.copy(page, page.with_name(f"{notebook.stem}.html"))


class SeqlabExport(CsvExportPlugin):
    def export(self, gradebook: Gradebook) -> None:
        """nbgrader writes 0 for a hand-in that has not been graded, as after a fault. Leave its score empty."""
        super().export(gradebook)
        path, layout = Path(self.to or "grades.csv"), self.parent.coursedir
        ungraded = [
            (name, student.id)
            for name in read_links(layout.root).courses
            for student in gradebook.students
            if Path(layout.format_path(layout.submitted_directory, student.id, name)).is_dir()
            and not Path(layout.format_path(layout.autograded_directory, student.id, name), f"{name}.ipynb").exists()
        ]
        if not ungraded:
            return
        with path.open(newline="") as file:
            rows = list(csv.reader(file, quoting=csv.QUOTE_NONE))  # nbgrader quotes nothing.
        for row in rows:
            if (row[0], row[3]) in ungraded:
                self.log.warning("%s handed in %s, which is not graded yet. The score is left empty.", row[3], row[0])
                row[-4:-1] = ["", "", ""]
        path.write_text("".join(",".join(row) + "\n" for row in rows))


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
