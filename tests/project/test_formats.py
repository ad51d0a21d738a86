"""What users have stored must go on opening whole. The files under formats/ are never edited, only joined by others."""

import csv
import json
import os
import shutil
import subprocess
import sys
import tarfile

import pytest
from conftest import ROOT

from seqlab.core.result import read_result
from seqlab.reports.feedback import staff_html

FORMAT_1 = ROOT / "tests" / "formats" / "1"


def keeps(new, old):
    if isinstance(old, dict):
        return all(keeps(new[key], value) for key, value in old.items())
    return len(new) == len(old) and all(map(keeps, new, old)) if isinstance(old, list) else new == old


def test_a_result_of_format_1():
    result = read_result(FORMAT_1 / "result.json")
    assert keeps(result.model_dump(mode="json"), json.loads((FORMAT_1 / "result.json").read_text()))
    assert "Nearly right." in staff_html(result)


def test_a_course_and_class_of_format_1_give_the_stored_grade_once_upgraded(tmp_path, seqlab):
    shutil.copytree(FORMAT_1 / "calendar", tmp_path, dirs_exist_ok=True)
    shutil.copytree(FORMAT_1, tmp_path, dirs_exist_ok=True)
    refused = seqlab("grade", "calendar", "class", "--out", "out", cwd=tmp_path)
    assert refused.returncode == 2 and "run 'seqlab upgrade'" in refused.stderr
    assert seqlab("upgrade", cwd=tmp_path).returncode == 0
    assert seqlab("grade", "calendar", "class", "--out", "out", cwd=tmp_path).returncode == 0
    result = read_result(tmp_path / "out/late-with-bug/result.json")
    assert (result.score, result.total, result.name) == (8, 8.1, "Late With Bug")


@pytest.fixture
def dates(tmp_path):
    """A course and a class, with the graded folder, handout and nbgrader folder that seqlab 1.0.0 made of them."""
    return shutil.copytree(FORMAT_1 / "dates", tmp_path / "dates")


def rows(path):
    return list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))


def test_a_graded_folder_of_the_first_release_opens_and_regrades_alike(dates, seqlab):
    stored = {path.parent.name: json.loads(path.read_text()) for path in dates.glob("graded/*/result.json")}
    assert len(stored) == 3
    for student, record in stored.items():
        assert keeps(read_result(dates / "graded" / student / "result.json").model_dump(mode="json"), record)
    table = rows(dates / "graded/grades.csv")
    done = seqlab("grade", "dates", "class", "--out", "graded", "--course", "course", "--jobs", 1, cwd=dates)
    assert done.returncode == 0, done.stderr
    assert keeps(rows(dates / "graded/grades.csv"), table)
    for student, record in stored.items():
        assert keeps(json.loads((dates / "graded" / student / "history/result-1.json").read_text()), record)


def test_work_in_a_handout_of_the_first_release_is_packed_and_graded(dates, seqlab):
    shutil.unpack_archive(dates / "handout.zip", dates / "student")
    folder = shutil.copytree(dates / "class/no-centuries", dates / "student/dates", dirs_exist_ok=True)
    subprocess.run([sys.executable, "-E", "-m", "seqcheck", "--pack"], cwd=folder, check=True, capture_output=True)
    done = seqlab("grade", "dates", folder / "hand-in.zip", "--one", "--out", "out", "--course", "course", cwd=dates)
    assert done.returncode == 0, done.stderr
    assert [row["score"] for row in rows(dates / "out/grades.csv")] == ["13"]


def test_an_nbgrader_folder_of_the_first_release_autogrades(dates):
    api = pytest.importorskip("nbgrader.api")
    with tarfile.open(dates / "nbgrader.tar.xz") as archive:
        archive.extraction_filter = getattr(tarfile, "data_filter", None)
        archive.extractall(dates)
    links = dates / "nbgrader/seqlab.json"  # It held the absolute path of the course.
    links.write_text(links.read_text().replace("../course", str(dates / "course")))
    env = os.environ | {"JUPYTER_CONFIG_DIR": str(dates / "jupyter"), "JUPYTER_DATA_DIR": str(dates / "data")}
    command = [sys.executable, "-m", "nbgrader", "autograde", "dates"]
    done = subprocess.run(command, cwd=dates / "nbgrader", env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    with api.Gradebook(f"sqlite:///{dates / 'nbgrader/gradebook.db'}", "nbgrader") as book:
        assert [book.find_submission("dates", student).score for student in ("right", "no-centuries")] == [15, 13]
