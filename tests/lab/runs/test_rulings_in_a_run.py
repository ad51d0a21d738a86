"""Faults, chosen files and voided tests, through a whole run."""

import csv
import shutil

import pytest
from term_samples import HEADER, RIGHT, WRONG, StandIn, write

from seqlab.core.errors import UserError
from seqlab.core.result import read_result
from seqlab.course.folder import Course
from seqlab.runs.batch import RunOptions, grade_class


@pytest.fixture
def grade(calendar):
    def run(files=None, rows=""):
        root = write(calendar.root, {"adjustments.csv": HEADER + rows} | (files or {}))
        outcome = grade_class(
            Course(root).assignment("calendar"), root / "class", root / "out", RunOptions(jobs=1, search=False)
        )
        table = csv.DictReader((root / "out/grades.csv").read_text().splitlines())
        return {row["student"]: (row["status"], row["score"], row["total"]) for row in table}, outcome

    return run


@pytest.fixture
def stand_in(monkeypatch):
    return StandIn(monkeypatch)


def test_a_fault_reaches_the_whole_group_and_leaves_no_older_result(calendar, grade, stand_in):
    out, rows = calendar.root / "out", "b,calendar,group,a,\nc,calendar,group,a,\nc,calendar,total,7,\n"
    grade({"class/a/years.py": WRONG, "roster.csv": "id\na\nb\nc\n"}, rows)
    for _ in range(2):
        table, outcome = grade({"class/a/years.py": f"{RIGHT}# fault"}, rows)
        assert table == {"a": ("fault", "", ""), "b": ("fault", "", ""), "c": ("fault", "", "7")}
        assert outcome.graded.failures == dict.fromkeys("abc", "Broke")
        assert [path.parent.name for path in (*out.glob("*/*.html"), *out.glob("*/result.json"))] == ["c"]
        assert [read_result(path).score for path in out.glob("*/history/*.json")] == [8] * 3
    table, _ = grade({"class/a/years.py": RIGHT}, rows)
    assert table == {"a": ("graded", "10", "10"), "b": ("graded", "10", "10"), "c": ("graded", "10", "7")}


def test_staff_choose_which_of_two_files_is_graded(grade, stand_in):
    files = {"class/a/years.py": WRONG, "class/a/old/years.py": RIGHT, "roster.csv": "id,name\na,Two Files\n"}
    assert grade(files)[0]["a"][1] == "8"
    assert grade(rows="Two Files,calendar,file,old/years.py,\n")[0]["a"][1] == "10"


def test_excusing_and_unexcusing_grades_nothing_again(grade, stand_in):
    grade({"class/a/years.py": WRONG})
    for rows, expected in [("a,calendar,excused,,\n", ("excused", "8", "")), ("", ("graded", "8", "8"))]:
        table, outcome = grade(rows=rows)
        assert (table["a"], outcome.run) == (expected, set())


@pytest.mark.parametrize("damaged", ["a", "b", "ab"])
def test_damaged_results_let_no_other_assignment_in(calendar, grade, stand_in, damaged):
    grade({"class/a/years.py": WRONG, "class/b/years.py": WRONG})
    out = write(calendar.root / "out", {f"{student}/result.json": "{" for student in damaged})
    for side in ("assignments", "solutions"):
        shutil.copytree(calendar.root / side / "calendar", calendar.root / side / "other")
    with pytest.raises(UserError, match="holds results of calendar"):
        grade_class(calendar.assignment("other"), calendar.root / "class", out, RunOptions())
    assert grade()[0]["a"] == ("graded", "8", "8")


def test_a_pdf_is_kept_and_goes_when_the_hand_in_has_none(calendar, grade, stand_in):
    grade({"class/a/years.py": WRONG, "class/a/notes/Answers.pdf": b"%PDF-1.4"})
    folder = calendar.root / "out/a"
    assert [(folder / path).read_bytes() for path in read_result(folder / "result.json").papers] == [b"%PDF-1.4"]
    shutil.rmtree(calendar.root / "class/a/notes")
    grade()
    assert not (folder / "papers").exists() and (folder / "history/files-1/papers/Answers.pdf").exists()


def test_a_voided_test_counts_as_passed_until_its_row_is_deleted(calendar, grade):
    files = {"class/a/years.py": WRONG, "class/b/years.py": RIGHT}
    with pytest.raises(UserError, match=r"line 2: there is no test 'Nothing'. The nearest are:\n  is_leap: "):
        grade(files, "*,calendar,void,Nothing,\n")
    assert [score for _, score, _ in grade()[0].values()] == ["8", "10"]
    (exercise,) = read_result(calendar.root / "out/a/result.json").exercises
    rows = "".join(f'*,calendar,void,"{check.title}",Our mistake\n' for check in exercise.checks if not check.passed)
    assert [score for _, score, _ in grade(rows=rows)[0].values()] == ["10", "10"]
    assert "Our mistake" in (calendar.root / "out/a/feedback.html").read_text()
    assert not grade(rows=rows)[1].run
    assert grade()[0]["a"][1] == "8"


def test_a_test_that_the_reference_fails_can_be_voided(calendar, grade):
    suite = calendar.root / "solutions/calendar/hidden/test_years.py"
    suite.write_text(
        suite.read_text() + '\n\n@exercise("is_leap")\ndef test_broken(student):\n    """Broken"""\n    1 / 0\n'
    )
    assert grade({"class/a/years.py": RIGHT}, "*,calendar,void,Broken,\n")[0] == {"a": ("graded", "10", "10")}
