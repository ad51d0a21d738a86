"""`seqlab verify --update` writes the stubs afresh, and never erases what somebody typed into one."""

import os

import pytest
from typer.testing import CliRunner

from seqlab.cli import app


@pytest.fixture
def update(calendar, monkeypatch):
    monkeypatch.setattr("seqlab.authoring.verify.verify", lambda *_: ([], []))  # The proof has tests of its own.
    arguments = ["verify", "--update", "--course", str(calendar.root)]
    return lambda: CliRunner().invoke(app, arguments, catch_exceptions=False).output


def test_every_edited_version_is_saved(calendar, update):
    stub, saved = calendar.root / "assignments/calendar/years.py", calendar.root / "saved-work/calendar"
    first = stub.read_text().replace("raise NotImplementedError", "return True")
    for text in (first, first, "# all mine, and older than the reference\n"):
        stub.write_text(text)
        os.utime(stub, (1, 1))
        assert "seqlab learn" in update()
    kept = {path.name: path.read_text() for path in saved.iterdir()}
    assert kept == {"years.py": first, "years.py.1.bak": text}


def test_a_stub_that_is_merely_outdated_is_not_saved(calendar, update):
    reference = calendar.root / "solutions/calendar/years.py"
    reference.write_text(reference.read_text() + "\nDAYS = 365\n")
    assert "seqlab learn" not in update()
    assert not (calendar.root / "saved-work").exists()
