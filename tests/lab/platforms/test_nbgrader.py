"""A whole term with nbgrader's own commands and a temporary exchange. The tests run in order, on one folder."""

import base64
import csv
import io
import json
import multiprocessing
import os
import re
import shutil
import socket
import subprocess
import sys
import threading
import zipfile

import pytest
from platform_course import NO_CENTURIES, RIGHT, SECRETS, make_course, modules
from term_samples import result, run_here, with_question

from seqlab.core.errors import GraderFault
from seqlab.core.files import read_tree, write_tree
from seqlab.grading.grader import Grader
from seqlab.intake.submission import Submission

nbformat = pytest.importorskip("nbformat")
pytest.importorskip("nbgrader")

from nbgrader.api import Gradebook  # noqa: E402
from nbgrader.apps import NbGraderAPI, NbGraderApp  # noqa: E402
from nbgrader.converters import Autograde  # noqa: E402
from nbgrader.utils import capture_log, get_username  # noqa: E402
from traitlets.config.loader import PyFileConfigLoader  # noqa: E402

from seqlab.platforms.nbgrader.graded import graded_notebook  # noqa: E402
from seqlab.platforms.nbgrader.release import release  # noqa: E402
from seqlab.platforms.nbgrader.steps import NO_KERNEL, SeqlabExport  # noqa: E402

ME = get_username()
MARKUP = "</pre></code><script>window.planted = 1</script><img id=planted src=x>"
ANSWER = f"The year is not a whole number of days.\n```\n{MARKUP}\n````\n$$\n{MARKUP}"
SCORES = {
    ME: 15,  # Through the exchange, with the notebook renamed.
    "untouched": 0,
    "no-centuries": 13,
    "duplicated": 15,
    "deleted": 15,
    "reordered": 15,
    "stripped": 15,
    "modules-only": 15,
    "corrupt": 0,
    "empty": 0,
    "markup": 13,
}


class Term:
    def __init__(self, root):
        self.root, self.folder, self.home = root, root / "nb", root / "student"
        self.assignment = make_course(root / "course").assignment("dates")
        self.env = os.environ | {"JUPYTER_CONFIG_DIR": str(root / "jupyter"), "JUPYTER_DATA_DIR": str(root / "data")}

    def run(self, *arguments, cwd=None):
        """nbgrader's command, in a fork of this process. A fresh one would spend seconds on imports."""
        log = self.root / "command.log"

        def command():
            os.chdir(cwd or self.folder)
            os.environ.update(self.env)
            sys.argv, sys.stderr = ["nbgrader", *arguments], log.open("w", buffering=1)
            NbGraderApp.launch_instance()

        process = multiprocessing.get_context("fork").Process(target=command)
        process.start()
        process.join()
        assert process.exitcode == 0, log.read_text()
        return log.read_text()

    def api(self):
        """What formgrader's buttons call. It saves starting a process."""
        config = PyFileConfigLoader(str(self.folder / "nbgrader_config.py")).load_config()
        config.CourseDirectory.root = str(self.folder)
        return NbGraderAPI(config=config)

    def gradebook(self):
        return Gradebook(f"sqlite:///{self.folder}/gradebook.db")

    def filled(self, **answers):
        notebook = nbformat.read(self.folder / "release/dates/dates.ipynb", 4)
        texts = {f"{name}-code": code for name, code in (RIGHT | answers).items()} | {"why": ANSWER}
        for cell in notebook.cells:
            cell.source = texts.get(cell.metadata.get("nbgrader", {}).get("grade_id"), cell.source)
        return notebook

    def hand_ins(self):
        changed = {name: self.filled() for name in ("duplicated", "deleted", "reordered", "stripped")}
        changed["duplicated"].cells *= 2
        changed["deleted"].cells = [c for c in changed["deleted"].cells if c.source in (*RIGHT.values(), ANSWER)]
        changed["reordered"].cells.reverse()
        for part in (changed["stripped"], *changed["stripped"].cells):
            part.metadata = {}
        changed["no-centuries"] = self.filled(is_leap=NO_CENTURIES)
        marker = self.root / "ran-unconfined"
        code = f"def is_leap(year):\n    print({MARKUP!r})\n    return year % 4 == 0\nopen({str(marker)!r}, 'w')\n"
        changed["markup"] = self.filled(is_leap=f"{code}raise ValueError({MARKUP!r})")
        changed["markup"].cells.append(nbformat.v4.new_markdown_cell(MARKUP))
        for cell in changed["markup"].cells:
            if cell.cell_type == "code":
                cell.outputs = [nbformat.v4.new_output("display_data", {"text/html": MARKUP})]
        found = {name: {"dates.ipynb": json.dumps(notebook).encode()} for name, notebook in changed.items()}
        found["markup"] |= {"page.html": MARKUP.encode(), "timestamp.txt": b"whenever"}
        return found | {
            "untouched": {"dates.ipynb": (self.folder / "release/dates/dates.ipynb").read_bytes()},
            "modules-only": modules() | {"timestamp.txt": b"2026-07-01 09:15:00.000000 EDT"},
            "corrupt": {"dates.ipynb": found["stripped"]["dates.ipynb"][:500]},
            "empty": {"timestamp.txt": b"2026-03-01 09:15:00.000000 UTC"},
        }


def exported(path):
    with path.open() as file:
        return {row["student_id"]: row["score"] and float(row["score"]) for row in csv.DictReader(file)}


@pytest.fixture(scope="module")
def term(tmp_path_factory):
    term = Term(tmp_path_factory.mktemp("term"))
    release(term.assignment, term.folder)
    settings = f"c.Exchange.root = {str(term.root / 'exchange')!r}\nc.Exchange.cache = {str(term.root / 'cache')!r}\n"
    (term.root / "exchange").mkdir()
    with (term.folder / "nbgrader_config.py").open("a") as config:
        config.write(settings)
    write_tree(term.home, {"nbgrader_config.py": f"c.CourseDirectory.course_id = 'nb'\n{settings}".encode()})
    # As if the instructor had tried the export, and kept a copy of the notebook.
    source = term.folder / "source/dates"
    shutil.copy(term.assignment.secret / "years.py", source)
    shutil.copy(source / "dates.ipynb", source / "dates-Copy1.ipynb")

    term.run("generate_assignment", "dates")
    term.run("release_assignment", "dates")
    term.run("fetch_assignment", "dates", cwd=term.home)
    (term.home / "dates/dates.ipynb").unlink()
    nbformat.write(term.filled(), term.home / "dates/Copy of dates (1).ipynb")
    term.run("submit", "dates", cwd=term.home)
    term.run("collect", "dates")
    for student, files in term.hand_ins().items():
        write_tree(term.folder / "submitted" / student / "dates", files)
    term.log = term.run("autograde", "dates")
    term.run("generate_feedback", "dates")
    term.run("release_feedback", "dates")
    term.run("fetch_feedback", "dates", cwd=term.home)
    term.run("export")
    return term


def test_every_hand_in_is_exported_with_the_score_of_seqlab_grade(term, monkeypatch):
    assert exported(term.folder / "grades.csv") == SCORES
    monkeypatch.chdir(term.assignment.course.root)
    run_here("grade", "dates", "../nb/submitted", "--out", "../out", "--no-search")
    results = [json.loads(path.read_text()) for path in term.root.glob("out/*/result.json")]
    assert {result["student"]: result["score"] for result in results} == SCORES


def test_the_released_notebook_has_stubs_and_no_stray_raise(term):
    assert [path.name for path in (term.folder / "release/dates").iterdir()] == ["dates.ipynb"]
    cells = nbformat.read(term.folder / "release/dates/dates.ipynb", 4).cells
    assert re.findall(r"(?m)^ *raise NotImpl", "\n".join(c.source for c in cells)) == ["    raise NotImpl"] * 2


def test_nothing_secret_reaches_students(term):
    places = [term.folder / "release", term.folder / "feedback", term.root / "exchange", term.home]
    contents = [content for place in places for content in read_tree(place).values()]
    archive = zipfile.ZipFile(io.BytesIO(base64.b64decode(re.search(rb"UEsD[\w+/=]{1000,}", contents[0])[0])))
    assert "tests/test_dates.py" in archive.namelist()
    contents += map(archive.read, archive.namelist())
    assert [secret for secret in SECRETS if any(secret.encode() in content for content in contents)] == []


def test_feedback_reaches_the_student_who_renamed_the_notebook(term):
    (page,) = term.home.glob("dates/feedback/*/*.html")
    assert "Score: 15.0 / 18.0" in page.read_text() and "Skipped" not in page.read_text()
    assert "Centuries" in (term.folder / "feedback/no-centuries/dates/dates.html").read_text()


def test_student_code_is_confined_and_student_markup_is_text(term):
    assert not (term.root / "ran-unconfined").exists()
    files = read_tree(term.folder / "feedback/markup/dates")
    assert sorted(files) == ["dates.html", "submission_secret.txt", "timestamp.txt"]
    assert b"&lt;script&gt;window.planted" in files["dates.html"]
    assert b"<script>window.planted" not in files["dates.html"] and b'id="planted"' not in files["dates.html"]


def test_people_are_asked_to_mark_answers_and_to_look_at_broken_hand_ins(term):
    with term.gradebook() as book:
        waiting = {
            name: {student for student in SCORES if book.find_grade(name, "dates", "dates", student).needs_manual_grade}
            for name in ("is_leap", "why")
        }
    assert waiting["is_leap"] == {"corrupt", "empty"}
    assert waiting["why"] == SCORES.keys() - {"untouched", "modules-only"}
    assert "corrupt needs a look" in term.log
    assert (term.folder / "seqlab_results/corrupt/dates/staff.html").exists()


@pytest.mark.slow
def test_formgrader_in_a_browser(term):
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("there is no chromium")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    options = ["--allow-root", "--ip=127.0.0.1", f"--port={port}", "--IdentityProvider.token=test"]
    command = [sys.executable, "-m", "jupyter_server", *options]
    with term.gradebook() as book:
        submission = book.find_submission_notebook("dates", "dates", "markup").id
    site = f"http://127.0.0.1:{port}"
    server = subprocess.Popen(command, cwd=term.folder, env=term.env, stderr=subprocess.PIPE, text=True)
    try:
        assert any("is running at" in line for line in server.stderr)
        with playwright.sync_playwright() as driver:
            flags = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
            page = driver.chromium.launch(executable_path=chromium, args=flags).new_page()
            page.set_extra_http_headers({"Authorization": "token test"})
            page.set_default_timeout(120_000)
            page.goto(f"{site}/formgrader/submissions/{submission}/")
            page.wait_for_function("document.getElementById('is_leap').placeholder == '8'")
            assert page.evaluate("window.planted") is None and page.locator("#planted").count() == 0
            assert MARKUP in page.inner_text("body")
            answer = page.locator("pre", has_text="whole number of days")
            assert answer.inner_text() == f"{ANSWER}\n\n{MARKUP}"  # The cell after an answer is a part of it.
            assert answer.evaluate("pre => getComputedStyle(pre).whiteSpace") == "pre-wrap"
            with page.expect_response(lambda response: response.request.method == "PUT"):
                page.fill("#why", "2.5")
                page.keyboard.press("Tab")
    finally:
        server.kill()
        server.communicate()
    with term.gradebook() as book:
        assert book.find_grade("why", "dates", "dates", "markup").manual_score == 2.5


def test_marks_and_submissions_survive_an_update_and_a_regrade(term):
    with term.gradebook() as book:
        book.find_grade("why", "dates", "dates", "no-centuries").manual_score = 3
        book.find_comment("why", "dates", "dates", "no-centuries").manual_comment = "Well put."
        book.db.commit()
    hidden = term.assignment.secret / "hidden/test_dates.py"
    hidden.write_text(hidden.read_text().replace("987700", "987701"))  # No century is left to catch the mistake.
    before = read_tree(term.folder)
    release(term.assignment, term.folder)
    after = read_tree(term.folder)
    assert {name for name in before | after if before.get(name) != after.get(name)} <= {"source/dates/dates.ipynb"}
    assert term.api().generate_assignment("dates")["success"]
    assert term.api().autograde("dates", "no-centuries")["success"]
    with term.gradebook() as book:
        assert book.find_submission("dates", "no-centuries").score == 18
        assert book.find_comment("why", "dates", "dates", "no-centuries").comment == "Well put."


def test_a_second_run_keeps_the_result_of_a_hand_in_with_a_spoilt_timestamp(term):
    assert term.api().autograde("dates", "markup", force=False)["success"]
    assert (term.folder / "autograded/markup/dates/dates.ipynb").exists()


def test_a_timestamp_counts_in_the_zone_that_it_names(term):
    with term.gradebook() as book:
        assert str(book.find_submission("dates", "modules-only").timestamp) == "2026-07-01 13:15:00"


@pytest.mark.slow
def test_hand_ins_are_graded_side_by_side_under_a_path_with_brackets(tmp_path, monkeypatch):
    term = Term(tmp_path)
    term.folder = tmp_path / "NLP [Fall]"
    release(term.assignment, term.folder)
    with (term.folder / "nbgrader_config.py").open("a") as config:
        config.write(f"c.SeqlabAutograde.jobs = 2\nc.Exchange.root = {str(tmp_path / 'exchange')!r}\n")
    (tmp_path / "exchange").mkdir()
    package = {"helpers/rules.py": RIGHT["is_leap"].encode(), "years.py": b"from helpers.rules import is_leap"}
    for student in ("a", "b"):
        write_tree(term.folder / "submitted" / student / "dates", modules() | package)
    both, grade = threading.Barrier(2, timeout=120), Grader.grade

    def grade_together(*arguments):
        both.wait()
        return grade(*arguments)

    monkeypatch.setattr(Grader, "grade", grade_together)
    assert term.api().generate_assignment("dates")["success"]
    outcome = term.api().autograde("dates", "*")
    assert outcome["success"], outcome["log"]
    with term.gradebook() as book:
        assert [book.find_submission("dates", student).score for student in ("a", "b")] == [15, 15]


def test_a_fault_of_the_grader_is_not_a_zero(term, monkeypatch):
    def broken(*_):
        raise GraderFault("the judge died")

    monkeypatch.setattr(Grader, "grade", broken)
    write_tree(term.folder / "submitted/unlucky/dates", modules())
    api = term.api()
    outcome = api.autograde("dates", "unlucky")
    assert not outcome["success"] and "the judge died" in outcome["log"]
    with term.gradebook() as book:
        assert book.find_student("unlucky").submissions == []
        SeqlabExport(parent=api, to=str(term.root / "after.csv")).export(book)
    scores = exported(term.root / "after.csv")
    assert (scores["unlucky"], scores["corrupt"], scores["stripped"]) == ("", 0, 15)


def test_changed_points_stop_a_regrade_before_anything_is_lost(term):
    manifest = term.assignment.public / "assignment.toml"
    original = manifest.read_text()
    manifest.write_text(original.replace("points = 5", "points = 6"))
    outcome = term.api().autograde("dates", "stripped")
    manifest.write_text(original)
    assert not outcome["success"] and "differ from the gradebook's" in outcome["log"]
    assert (term.folder / "autograded/stripped/dates/dates.ipynb").exists()


def test_nbgraders_own_autograde_cannot_run_a_notebook(term):
    api = term.api()
    api.coursedir.assignment_id, api.coursedir.student_id = "dates", "markup"
    (term.folder / "submitted/markup/dates/timestamp.txt").unlink()
    outcome = capture_log(Autograde(coursedir=api.coursedir, parent=api, force=True))
    assert not outcome["success"] and NO_KERNEL in outcome["log"]
    assert not (term.root / "ran-unconfined").exists()


def test_other_assignments_keep_nbgraders_behaviour(term):
    role = {"schema_version": 3, "grade_id": "sum", "grade": True, "solution": False, "locked": True, "points": 4}
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell("1 + 2", metadata={"nbgrader": role})])
    notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3", "language": "python"}
    write_tree(term.folder / "source/plain", {"sums.ipynb": nbformat.writes(notebook).encode(), "data.txt": b"1"})
    assert term.api().generate_assignment("plain")["success"]
    shutil.copytree(term.folder / "release/plain", term.folder / "submitted/stripped/plain")
    assert term.api().autograde("plain", "stripped")["success"]
    assert (term.folder / "autograded/stripped/plain/data.txt").exists()
    with term.gradebook() as book:
        assert book.find_submission("plain", "stripped").score == 3


def test_formgrader_is_given_an_answers_picture(calendar):
    submission = Submission("s1", answers={"why_leap": "![](picture-1.png)"}, papers={"picture-1.png": b"\x89PNG"})
    cells = graded_notebook(result("s1"), submission, with_question(calendar).manifest).cells
    assert cells[-1].source.endswith("</pre>\n\n![picture](data:image/png;base64,iVBORw==)")
