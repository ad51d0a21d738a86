"""The wheel, outside the checkout. Its environment borrows this one's libraries, to spare a download."""

import fcntl
import json
import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import tomllib
import venv
import zipfile
from pathlib import Path

import pytest
from conftest import ROOT, write_calendar

from seqlab import __version__
from seqlab.authoring.new_course import init
from seqlab.core.errors import UserError, require_extra
from seqlab.core.files import write_tree
from seqlab.grading.sandbox import confine


def test_the_wheel_works_alone_and_keeps_its_answers_from_the_worker(tmp_path):
    def run(*command, cwd=tmp_path):
        environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
        done = subprocess.run(list(map(str, command)), cwd=cwd, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    run(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path, cwd=ROOT)
    (wheel,) = tmp_path.glob("*.whl")
    venv.create(tmp_path / "env")
    python, seqlab = tmp_path / "env/bin/python", tmp_path / "env/bin/seqlab"
    site = Path(sysconfig.get_path("purelib", "venv", {"base": tmp_path / "env"}))
    run(sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", "--no-index", "--no-compile", wheel)
    (site / "borrowed.pth").write_text(sysconfig.get_path("purelib"))

    run(seqlab, "init", "course")
    course = tmp_path / "course"
    assert len((course / "solutions/seed.txt").read_text().strip()) == 32
    with zipfile.ZipFile(wheel) as built, zipfile.ZipFile(next(course.glob("vendor/*.whl"))) as vendored:
        names = [{name for name in archive.namelist() if "dist-info" not in name} for archive in (built, vendored)]
    assert names[0] == names[1]
    assert not [name for name in names[0] if name.endswith("seed.txt")]

    (course / "seqlab.toml").write_text("format = 1\n[assignments.hw1_spans]\nonly = ['bio_decode']\n")  # For speed.
    run(seqlab, "release", "hw1_spans", "--out", "handouts", cwd=course)
    assert (course / "handouts/hw1_spans/.github/workflows").is_dir()
    answer = site / "seqlab/bundled/solutions/hw1_spans/bio.py"
    thief = f"def bio_decode(): pass\nexec(open({str(answer)!r}).read())"
    write_tree(
        course / "class",
        {"right/bio.py": answer.read_bytes(), "thief/bio.py": thief.encode()},
    )
    assert "public seed" not in run(seqlab, "grade", "hw1_spans", "class", "--out", "out", "--no-search", cwd=course)
    right, caught = (json.loads((course / "out" / name / "result.json").read_text()) for name in ("right", "thief"))
    assert right["score"] > 0 == caught["score"]
    assert "PermissionError" in " ".join(caught["notices"])


def test_the_version_is_the_same_in_both_places():
    assert tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"] == __version__


def test_pip_installs_the_wheel_in_a_new_course(tmp_path):
    init(tmp_path / "course")
    (wheel,) = tmp_path.glob("course/vendor/*.whl")
    options = ["--no-deps", "--no-index", "--no-compile", "--quiet", "--target", tmp_path / "site"]
    subprocess.run([sys.executable, "-m", "pip", "install", *options, wheel], check=True)
    assert (tmp_path / "site/bin/seqlab").is_file()
    assert (tmp_path / "site/seqlab/bundled/seqlab.toml").read_bytes() == (ROOT / "seqlab.toml").read_bytes()


def test_a_missing_extra_names_its_command():
    with pytest.raises(UserError, match=r"^[^\n]*pip install 'nothing>=1'$"):
        require_extra("no_such_module", "nothing", "nothing>=1")


@pytest.fixture
def open_checkout():
    """Uid isolation, in a test that runs alongside, closes the checkout and so this environment. Keep it waiting."""
    descriptor = os.open(ROOT, os.O_RDONLY)
    fcntl.flock(descriptor, fcntl.LOCK_EX)
    yield
    os.close(descriptor)
    if "uid" in confine.available():
        with confine.closed_to_others(ROOT):  # Our waiting may have kept the last grader from opening it again.
            pass


def test_an_ordinary_user_grades_with_confinement(open_checkout):
    python = shutil.which(f"python3.{sys.version_info.minor}", path="/usr/bin")
    if os.geteuid() != 0 or not python or "landlock" not in confine.available():
        pytest.skip("needs root, Landlock, and a system Python of this version that another user can run")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_calendar(folder)
        shutil.copytree(ROOT / "autograder", folder / "tool")
        secret = folder / "solutions/calendar/years.py"
        right = secret.read_text()
        texts = {"right": f"import decimal\n{right}", "reader": f"def is_leap(): pass\nexec(open('{secret}').read())"}
        write_tree(folder / "class", {f"{student}/years.py": text.encode() for student, text in texts.items()})
        os.chown(folder, 65534, 65534)
        environment = {"PYTHONPATH": f"{folder / 'tool'}:{sysconfig.get_path('purelib')}", "HOME": name}
        options = {"cwd": folder, "env": environment, "user": 65534, "group": 65534, "extra_groups": []}
        if subprocess.run([python, "-c", "import pydantic"], **options).returncode:
            pytest.skip("another user cannot read this environment")
        subprocess.run([python, "-m", "seqlab", "grade", "calendar", "class", "--out", "out"], **options, check=True)
        results = {name: json.loads((folder / "out" / name / "result.json").read_text()) for name in texts}
    assert [(r["score"], r["isolation"]) for r in results.values()] == [(10, "landlock"), (0, "landlock")]
