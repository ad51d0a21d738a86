"""The code and PDFs that the output keeps."""

import subprocess
import sys

from term_samples import RIGHT, WRONG, StandIn, notebook, write

from seqcheck.source.program import Source, notebook_source
from seqlab.core.files import write_tree
from seqlab.core.result import read_result
from seqlab.runs.batch import RunOptions, grade_class
from seqlab.runs.kept import Kept


def test_kept_code_runs_under_the_names_that_the_tests_import(tmp_path):
    book = notebook_source("work/My hw.v2.ipynb", notebook("%pip install x", "from helpers.util import N\nM = N + 1"))
    helpers = {"helpers": Source("helpers/__init__.py", ""), "helpers.util": Source("helpers/util-1.py", "N = 1")}
    kept = Kept()
    kept.add_code(
        {"first": book, "second": book, "third": Source("Third.py", "T = 3")} | helpers, ["first", "second", "third"]
    )
    assert list(kept.code.values()) == [
        "code/My hw_v2.py",
        "code/third.py",
        "code/helpers/__init__.py",
        "code/helpers/util.py",
    ]
    assert kept.files["code/My hw_v2.py"].decode() == book.text
    write_tree(tmp_path, kept.files)
    program = "import first, second, third; print(first is second, first.M, third.T)"
    assert subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path / "code", text=True) == "True 2 3\n"


def test_names_neither_collide_nor_leave_the_folder():
    kept = Kept()
    kept.add_code({"a": Source("one/b.py", "A"), "b": Source("../..", "B")}, ["a", "b"])
    kept.add_papers({"x/Report.PDF": b"1", "y/report.pdf": b"2"})
    assert kept.code == {"one/b.py": "code/b_2.py", "../..": "code/__.py"}
    assert kept.papers == ["papers/Report.pdf", "papers/report_2.pdf"]


def test_each_run_leaves_just_the_code_that_was_graded(calendar, monkeypatch):
    StandIn(monkeypatch)
    root, out = calendar.root, calendar.root / "out"
    rows = "student,assignment,item,value\npartner,calendar,group,s1\n"
    write(root, {"class/s1/years.py": f"import extra\n{WRONG}", "class/s1/extra.py": "", "adjustments.csv": rows})

    def graded():
        grade_class(calendar.assignment("calendar"), root / "class", out, RunOptions(jobs=1, search=False))
        return [{path.name: path.read_text() for path in (out / who / "code").iterdir()} for who in ("s1", "partner")]

    assert graded() == [{"years.py": f"import extra\n{WRONG}", "extra.py": ""}] * 2
    write(root, {"class/s1/years.py": RIGHT})
    assert graded() == [{"years.py": RIGHT}] * 2
    (out / "s1/code/years.py").unlink()
    assert graded() == [{"years.py": RIGHT}] * 2
    assert [read_result(out / who / "result.json").group for who in ("s1", "partner")] == ["s1", "s1"]
