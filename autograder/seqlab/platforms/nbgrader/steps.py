"""What changes in `generate_assignment`, `generate_feedback` and `export` for seqlab's assignments."""

import csv
import glob
import json
import shutil
from pathlib import Path

from nbconvert.preprocessors import TagRemovePreprocessor
from nbgrader.api import Gradebook
from nbgrader.converters import BaseConverter, GenerateAssignment, GenerateFeedback
from nbgrader.plugins import CsvExportPlugin
from nbgrader.utils import temp_attrs

from seqlab.platforms.nbgrader.links import read_links
from seqlab.platforms.nbgrader.notebook import STAFF_ONLY

NO_KERNEL = "seqlab-is-not-connected-in-nbgrader_config"
_MOST_NAMES = 10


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
