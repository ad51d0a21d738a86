"""Creating or updating an nbgrader course folder."""

import re
from pathlib import Path
from typing import Literal

import nbformat
from nbgrader.coursedir import CourseDirectory
from pydantic import BaseModel
from traitlets.config.loader import PyFileConfigLoader

from seqcheck.core.suite import total
from seqlab.core.errors import UserError
from seqlab.core.files import read_json, write_atomically
from seqlab.course.folder import Assignment
from seqlab.platforms.nbgrader.notebook import source_notebook

LINKS = "seqlab.json"
CONFIG = "nbgrader_config.py"
_NEW_CONFIG = """c = get_config()  # noqa: F821

# Students need these two settings too. Everyone must be able to write in the exchange folder.
c.CourseDirectory.course_id = {course_id!r}
# c.Exchange.root = "/usr/local/share/nbgrader/exchange"
"""
_CONNECTION = """
# Sends the assignments listed in seqlab.json through seqlab's grader.
try:
    import seqlab.nbgrader
except ImportError:
    raise SystemExit("This course needs seqlab. Run nbgrader from the environment that has it.") from None
seqlab.nbgrader.connect(get_config())  # noqa: F821
"""


class Links(BaseModel):
    """Which of an nbgrader folder's assignments are seqlab's, and where their course is."""

    format: Literal[1] = 1
    courses: dict[str, Path] = {}  # By assignment.


def read_links(folder: Path | str) -> Links:
    path = Path(folder, LINKS)
    return read_json(path, Links) if path.exists() else Links()


def release(assignment: Assignment, folder: Path) -> list[str]:
    """Write the source notebook and `seqlab.json`, and add to the config if need be. Nothing else is touched."""
    folder, name = folder.resolve(), assignment.name
    if folder.exists() and not folder.is_dir():
        raise UserError(f"{folder} is a file. Name a folder for the nbgrader course.")
    if folder.is_relative_to(assignment.course.root / "assignments"):
        raise UserError(f"{folder} would hold solutions, and all of assignments/ goes to students. Choose another.")
    links = read_links(folder)
    notebook = nbformat.writes(source_notebook(assignment)) + "\n"
    config = folder / CONFIG
    if not config.exists():
        write_atomically(config, _NEW_CONFIG.format(course_id=re.sub(r"[^\w.-]", "_", folder.name)))
    path = _source_folder(config, name) / f"{name}.ipynb"
    if name not in links.courses and any(b"seqcheck" not in nb.read_bytes() for nb in path.parent.glob("*.ipynb")):
        raise UserError(f"{path.parent} holds an assignment that seqlab did not write. Move it away first.")
    if not re.search(rb"(?m)^[^#\n]*seqlab\.nbgrader\.connect\(", config.read_bytes()):
        with config.open("a", encoding="utf-8") as file:
            file.write(_CONNECTION)
    links.courses[name] = assignment.course.root.resolve()
    write_atomically(folder / LINKS, links.model_dump_json(indent=2) + "\n")
    write_atomically(path, notebook)
    extra = total(exercise.points for exercise in assignment.manifest.exercises if exercise.extra)
    return [
        f"Wrote {path}, which holds the solutions.",
        *([f"nbgrader's own maximum includes the {extra:g} points of extra credit."] if extra else []),
        f"Check the course id and the exchange folder in {config}. Then, in {folder}:",
        f"  nbgrader generate_assignment {name} --force",
        f"  nbgrader release_assignment {name} --force",
    ]


def _source_folder(config: Path, name: str) -> Path:
    """Where nbgrader looks for an assignment's source, which the instructor's own settings may move."""
    try:
        settings = PyFileConfigLoader(str(config)).load_config()
        settings.CourseDirectory.root = str(config.parent)
        layout = CourseDirectory(config=settings)
        return Path(layout.format_path(layout.source_directory, ".", name))
    except Exception as error:  # It is the instructor's Python, and may raise anything.
        raise UserError(f"{config} does not load: {type(error).__name__}: {error}") from None
