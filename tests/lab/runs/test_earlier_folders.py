"""Graded folders of seqlab 1.0 and 2.0 open whole, though they have no record of their sources and tables."""

import shutil
import tarfile

import pytest
from conftest import ROOT
from term_samples import RIGHT, Staff

from seqlab.course.folder import Course

OUT = "graded/calendar"
TOTALS = {"absent": "", "excused": "", "late": "11.8", "partner": "14", "right": "14"}
BOOK = "Student,ID,SIS Login ID,calendar (1)\nPoints Possible,,,15\nDay Late,1,late,\nIn Group,2,partner,\n"


@pytest.fixture
def staff(tmp_path, monkeypatch):
    """In a course that 2.0.0 graded with `--feedback hints`, marked anonymously and totalled. One student has left."""
    with tarfile.open(ROOT / "tests/formats/2/term.tar.xz") as archive:
        archive.extraction_filter = getattr(tarfile, "data_filter", None)
        archive.extractall(tmp_path)
    settings = (tmp_path / "course/seqlab.toml").read_text().removeprefix("format = 1\n")
    staff = Staff(Course(tmp_path / "course"), monkeypatch, settings)
    staff.write({"book.csv": BOOK})
    return staff


def test_a_term_of_the_second_release_takes_rulings_with_no_run(staff):
    term = staff.table("term/term.csv")
    assert "Answers to mark: none. Open flags: none." in staff("status", 1)
    assert (staff.totals(), staff.table("term/term.csv")) == (TOTALS, term)
    assert "smallest failure" not in staff.read(f"{OUT}/late/feedback.html")
    assert (staff.root / OUT / "left/history/files-1/code/years.py").exists()
    staff.write({"adjustments.csv": staff.read("adjustments.csv") + "partner,calendar,bonus,1,\n"})
    staff("export term book.csv --out up.csv")
    assert staff.read("up.csv").endswith("late,13\nIn Group,2,partner,15\n") and not staff.grader.run


def test_a_late_batch_joins_its_class_which_is_regraded_from_the_kept_code(staff):
    shutil.rmtree(staff.root / "class")
    staff.write({"more/absent/years.py": RIGHT})
    assert "Grading 2 again, since seqlab has changed" in staff("grade calendar more")
    assert staff.totals() == TOTALS | {"absent": "10"} and not any(row["flags"] for row in staff.table().values())
    assert staff.read(f"{OUT}/right/papers/notes.pdf") == "%PDF-1.4"


@pytest.mark.parametrize("missing", ["adjustments.csv", "roster.csv", "solutions/seed.txt", "marks-calendar-ta1.csv"])
def test_totals_that_rest_on_a_file_that_is_not_there_stay_as_they_were(staff, missing):
    (staff.root / missing).unlink()
    assert "are as they were stored" in staff("export term book.csv --out up.csv")
    assert staff.totals() == TOTALS and staff.read("up.csv").endswith("late,13\nIn Group,2,partner,14\n")


def test_a_folder_of_the_first_release_keeps_its_totals_and_takes_a_ruling(staff, tmp_path):
    dates = shutil.copytree(ROOT / "tests/formats/1/dates", tmp_path / "dates")
    before = staff.totals(dates / "graded")
    with (dates / "course/adjustments.csv").open("a") as table:
        table.write("unfinished,dates,total,1,\n")
    staff(f"term {dates}/graded --course {dates}/course --out {dates}/term")
    assert staff.totals(dates / "graded") == before | {"unfinished": "1"}
