import io
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from seqcheck.source.folder import ARCHIVE
from seqlab.core.files import read_tree, write_tree
from seqlab.course.folder import Course
from seqlab.release.handout import kit_files

ROOT = Path(__file__).resolve().parent.parent
# The dearest files. They start first, so that a parallel run ends on short ones and no core is left waiting.
LONGEST = ["verify", "nbgrader", "runs", "guards", "course", "gradescope", "authoring", "tailored_handout", "formats"]


def unpacked(handout):
    """A handout's files, with those of the assignment that are packed beside the kit, and without the kit's code."""
    packed = zipfile.ZipFile(io.BytesIO(handout[ARCHIVE]))
    own = {name: packed.read(name) for name in set(packed.namelist()) - kit_files().keys()}
    return own | {name: content for name, content in handout.items() if not name.startswith("seqcheck/")}


def write_calendar(folder):
    """A tiny course with one exercise, `is_leap`."""
    write_tree(folder, read_tree(ROOT / "tests" / "support" / "calendar_course"))
    course = Course(folder)
    write_tree(
        folder / "assignments" / "calendar", {n: t.encode() for n, t in course.assignment("calendar").generated.items()}
    )
    return course


@pytest.fixture(scope="session")
def course():
    return Course(ROOT)


@pytest.fixture
def calendar(tmp_path):
    return write_calendar(tmp_path / "course")


@pytest.fixture(scope="session")
def seqlab():
    def run(*args, cwd=None, env=None):
        command = [sys.executable, "-P", "-m", "seqlab", *map(str, args)]
        environment = {**os.environ, "COLUMNS": "200", **(env or {})}
        return subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True, timeout=900)

    return run


def pytest_addoption(parser):
    parser.addoption("--rewrite-golden", action="store_true", help="record what the grader now says in tests/golden")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """In a parallel run a file's tests stay together, since they share warm graders, unless they say otherwise."""
    for item in items:
        if not item.get_closest_marker("xdist_group"):
            item.add_marker(pytest.mark.xdist_group(item.path.stem))
    places = {f"test_{name}": place for place, name in enumerate(LONGEST)}
    items.sort(key=lambda item: places.get(item.path.stem, len(places)))
