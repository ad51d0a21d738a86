"""The source notebook, and the folder that `seqlab release --nbgrader` writes."""

import ast
import json
import re
import subprocess
import sys
from unittest import mock

import pytest
from platform_course import DAYS, YEARS, make_course

from seqlab.core.errors import UserError
from seqlab.core.files import read_tree, under
from seqlab.course.folder import Course
from seqlab.release.readme import chapter_for, chapters, heading_of, tailored_readme

nbformat = pytest.importorskip("nbformat")
pytest.importorskip("nbgrader")

from nbclient import NotebookClient  # noqa: E402

from seqlab.platforms.nbgrader.notebook import source_notebook  # noqa: E402
from seqlab.platforms.nbgrader.release import release  # noqa: E402


@pytest.fixture
def dates(tmp_path, monkeypatch):
    """With an empty handout, since a real one starts the grader."""
    monkeypatch.setattr("seqlab.platforms.nbgrader.notebook.handout_files", lambda _: {})
    return make_course(tmp_path / "course").assignment("dates")


def printed(notebook):
    return "".join(output.get("text", "") for cell in notebook.cells for output in cell.get("outputs", []))


@pytest.fixture(scope="module", params=Course.bundled().names)
def bundled(request, course):
    """An assignment with its notebook, whose handout is only the pictures: recording hints would load torch."""
    assignment = course.assignment(request.param)
    pictures = under("pictures", read_tree(assignment.public / "pictures"))
    with mock.patch("seqlab.platforms.nbgrader.notebook.handout_files", return_value=pictures):
        return assignment, source_notebook(assignment)


def test_every_notebook_has_its_cells_and_no_imports_between_modules(bundled):
    assignment, notebook = bundled
    manifest = assignment.manifest
    nbformat.validate(notebook)
    roles = [cell.metadata.nbgrader for cell in notebook.cells if "nbgrader" in cell.metadata]
    assert [(r.grade_id, r.points) for r in roles if r.grade] == [
        (part.name, part.points) for part in [*manifest.exercises, *manifest.written]
    ]
    code = ast.parse("\n".join(cell.source for cell in notebook.cells if cell.cell_type == "code"))
    assert not {node.module for node in ast.walk(code) if isinstance(node, ast.ImportFrom)} & {*manifest.modules}
    wanted = {
        ast.unparse(node) for module in manifest.modules for node in ast.parse(assignment.plan.trimmed(module)).body
    }
    lost = wanted - {ast.unparse(node) for node in code.body}
    assert all(text.startswith(("'", '"', "from ")) for text in lost)


def test_each_exercise_follows_its_explanation_and_pictures_are_inside(bundled):
    assignment, notebook = bundled
    cells, readme = notebook.cells, tailored_readme(assignment).text
    firsts = [cell.source.partition("\n")[0] for cell in cells]
    places = {}
    for exercise in assignment.manifest.exercises:
        if re.search(rf"(?m)^\| `{exercise.name}` .*\]\(#", readme):
            place = firsts.index(f"## {heading_of(chapter_for(exercise.name, readme))}")
            assert place < firsts.index(places.setdefault(place, f'check("{exercise.name}")'))
    assert firsts.index(places[min(places)]) < max(places)
    text = "".join(cell.source for cell in cells if cell.cell_type == "markdown")
    assert text.count('src="data:image/svg+xml;base64,') == readme.count("](pictures/") > 0
    assert all(firsts.count(chapter.partition("\n")[0]) >= 1 for chapter in chapters(readme))


def test_the_notebook_alone_checks_experiments_and_exports(tmp_path, monkeypatch):
    notebook, folder = source_notebook(make_course(tmp_path / "course").assignment("dates")), tmp_path / "colab"
    folder.mkdir()
    (tmp_path / "units.py").write_text("raise ImportError('an installed package with the name of a given module')")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    (folder / "README.md").write_text("my own notes")
    setup = next(cell for cell in notebook.cells if cell.cell_type == "code")
    nbformat.write(notebook, folder / "dates.ipynb")
    extra = ["%run experiment.py", "open('units.py', 'a').write('# mine')", setup.source]
    notebook.cells += [nbformat.v4.new_code_cell(code) for code in extra]
    NotebookClient(notebook, resources={"metadata": {"path": str(folder)}}).execute()
    assert "A leap year has 366" in printed(notebook)
    assert "2/2" in printed(notebook).replace(" ", "").replace("of", "/")
    assert (folder / "README.md.old1").read_text() == "my own notes"
    assert (folder / "units.py").read_text().endswith("# mine")

    subprocess.run(
        [sys.executable, "-m", "seqcheck", "--export", "dates.ipynb"], cwd=folder, check=True, capture_output=True
    )
    script = subprocess.run([sys.executable, "experiment.py"], cwd=folder, capture_output=True, text=True)
    assert script.stdout == "A leap year has 366\n"


def test_renamed_and_nested_imports_and_helpers_with_gaps(dates):
    helper = "def _gap(year):\n    ### BEGIN SOLUTION\n    from years import is_leap\n    ### END SOLUTION\n"
    (dates.secret / "days.py").write_text(f"from years import is_leap as leap\n{DAYS}\n\n{helper}")
    cells = [cell for cell in source_notebook(dates).cells if cell.cell_type == "code"]
    assert any(cell.source.startswith("leap = is_leap") for cell in cells)
    assert not any("from years" in cell.source for cell in cells)
    (gap,) = [cell for cell in cells if "def _gap" in cell.source]
    assert gap.metadata.nbgrader.solution
    ast.parse(gap.source)


def test_one_name_with_two_meanings_is_refused(dates, tmp_path):
    (dates.secret / "years.py").write_text(YEARS + "LIMIT = 1\n")
    (dates.secret / "days.py").write_text(DAYS + "LIMIT = 2\n")
    with pytest.raises(UserError, match=r"'LIMIT' means something else in years\.py"):
        release(dates, tmp_path / "nb")
    assert not (tmp_path / "nb").exists()


def test_an_instructors_config_is_kept_and_followed(dates, tmp_path):
    own = b"c.CourseDirectory.source_directory = 'masters'\r\n# seqlab.nbgrader.connect(c)\r\nc.Exchange.root = 'x'"
    config = tmp_path / "nbgrader_config.py"
    config.write_bytes(own)
    release(dates, tmp_path)
    once, notebook = config.read_bytes(), (tmp_path / "masters/dates/dates.ipynb").read_bytes()
    release(dates, tmp_path)
    assert once.startswith(own) and once.count(b"connect(get_config())") == 1
    assert (config.read_bytes(), (tmp_path / "masters/dates/dates.ipynb").read_bytes()) == (once, notebook)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("nbgrader_config.py", "c.Exchange.root = ", "does not load: SyntaxError"),
        ("seqlab.json", json.dumps({"format": 2}), "does not know format 2"),
        ("source/dates/dates.ipynb", "{}", "seqlab did not write"),
    ],
)
def test_a_folder_that_cannot_be_updated_loses_nothing(dates, tmp_path, name, content, message):
    (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / name).write_text(content)
    with pytest.raises(UserError, match=message):
        release(dates, tmp_path)
    assert (tmp_path / name).read_text() == content


def test_solutions_are_not_written_among_the_public_files(dates):
    with pytest.raises(UserError, match="goes to students"):
        release(dates, dates.public / "nb")
