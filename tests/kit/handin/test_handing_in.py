"""Notebooks, `--export` and `--pack`."""

import json
import zipfile

import pytest
from tiny_handout import DOUBLE, IMPORT, MANIFEST, NEGATE, QUADRUPLE, SOLVED, SQUARE, Handout, rows, stub

from seqcheck.source.folder import last_saved

CHECK = "from seqcheck.notebook import check, export\n"


@pytest.fixture
def handout(tmp_path):
    return Handout(tmp_path)


def in_kernel(handout, *cells, **variables):
    """Run cells in one namespace, with IPython's record of them."""
    script = f"space = {{'_ih': ['']}}\nfor cell in {cells!r}:\n"
    script += "    space['_ih'].append(cell)\n    exec(compile(cell, '<cell>', 'exec'), space)"
    done = handout.python("-c", script, **variables)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def packed(handout):
    with zipfile.ZipFile(handout.folder / "hand-in.zip") as archive:
        return sorted(archive.namelist())


def test_a_notebook_file_is_checked_in_place_of_the_modules(handout):
    handout.clear()
    handout.notebook("%time x = 1\n" + IMPORT, QUADRUPLE, DOUBLE, CHECK + "check('double')", "def negate(x):\n  1 / 0")
    output = handout.check("--notebook", "work.ipynb").stdout
    assert rows(output) == SOLVED | {"negate": (0, "failed")}
    assert "work.ipynb, cell 5, line 2: 1 / 0" in output
    assert "Left out" not in output


def test_check_cells_follow_the_live_definitions(handout):
    again = "check('double'); print('=====')"
    noisy = "import warnings, sys\ndef double(x):\n    warnings.warn('x'); print(x, file=sys.stderr); return 2 * x"
    endless = "def double(x):\n    while True:\n        try: x += 1\n        except: pass"
    leaving = "def double(x):\n    import os; os._exit(0)"
    versions = ["", stub("double"), SQUARE, endless, leaving, noisy]
    output = in_kernel(handout, CHECK, *(cell for version in versions for cell in (version, again)))
    verdicts = [rows(part)["double"][1] for part in output.split("=====")[:-1]]
    assert verdicts == ["not written", "not written", "passed, but see the hint", "too slow", "failed", "passed"]


def test_a_check_cell_leaves_the_kernel_as_it_was(handout):
    state = "(random.getstate(), list(sys.path), list(sys.meta_path), dict(os.environ), os.getcwd(), os._exit)"
    cells = [CHECK + "import os, random, sys", IMPORT + DOUBLE, f"before = {state}", "print(check('double'))"]
    output = in_kernel(handout, *cells, f"print(before == {state})", "check('dobule')", "check('negate', {})")
    assert "\nNone\nTrue\nThe check could not be made. There is no exercise 'dobule'" in output
    assert "negate is not defined" in output


def test_a_failed_check_scores_0_under_nbgrader(handout):
    cells = [CHECK, NEGATE, "print([check('negate'), check('double')])"]
    assert in_kernel(handout, *cells, NBGRADER_EXECUTION="autograde").endswith("[None, 0]\n")


def test_check_cells_use_stand_ins_for_earlier_modules(handout):
    handout.write("assignment.toml", MANIFEST + 'earlier = { signs = "hw0" }\n')
    handout.write("tests/stand_ins/signs.py", "def flip(x):\n    return -x\n")
    handout.write("signs.py", "def flip(x):\n    return 'wrong'\n")
    cells = ["import signs\nfrom signs import flip as f", "def negate(x):\n    return f(f(signs.flip(x)))"]
    output = in_kernel(handout, CHECK, *cells, "check('negate')", "from signs import flip\nprint(f(1), flip(1))")
    assert rows(output) == {"negate": (1, "passed")}
    assert output.endswith("wrong wrong\n")


def test_export_takes_what_the_exercises_use_and_keeps_the_old_files(handout):
    handout.solve(double=SQUARE)
    old = handout.read("basics.py")
    helper = "def sign(x):\n    return SIGNS['minus']  # A comment stays.\ndef negate(x):\n    return sign(x) * x"
    scratch = "import absent\nx = absent.train()\nprint(negate(x))\nif __name__ == '__main__':\n    TWO = 5"
    table = "SIGNS = {}\nSIGNS['minus'] = 1\nSIGNS.update(minus=-1)"
    handout.notebook("!ls\n" + IMPORT, table, SQUARE, DOUBLE, helper, scratch, "def (", QUADRUPLE, stub("quadruple"))
    assert "Cell 7 was left out" in handout.check("--export", "work.ipynb").stdout
    assert handout.read("basics.py.1.bak") == old
    assert "# A comment stays." in handout.read("basics.py")
    assert handout.python("-c", "import more, basics; print(more.quadruple(3), basics.negate(2))").stdout == "12 -2\n"
    assert handout.check("--export", "work.ipynb").stdout.count("up to date") == 2


def test_export_never_puts_a_stub_over_an_answer(handout):
    old = handout.read("basics.py")
    handout.notebook(IMPORT, DOUBLE, stub("negate"), QUADRUPLE)
    assert "basics.py: left as it is" in handout.check("--export", "work.ipynb").stdout
    handout.notebook("print('another notebook')")
    assert handout.check("--export", "work.ipynb").returncode == 2
    assert handout.read("basics.py") == old


def test_export_from_a_kernel_needs_no_file(handout):
    (handout.folder / "basics.py").unlink()
    (handout.folder / "more.py").unlink()
    in_kernel(handout, CHECK, IMPORT, "def given(): pass", SQUARE, DOUBLE, NEGATE, QUADRUPLE, "export()")
    assert "def given" in handout.read("basics.py")
    assert rows(handout.check().stdout) == SOLVED


def test_pack_takes_the_work_and_its_helpers_only(handout):
    handout.solve(negate="def negate(x):\n    from helper import flip\n    return flip(x)\n")
    for name, text in [("helper.py", "import deeper"), ("deeper.py", ""), ("scratch.py", ""), ("conftest.py", "")]:
        handout.write(name, text)
    handout.write("answers.md", handout.read("answers.md") + "\nBecause.\n")
    done = handout.check("--pack")
    assert packed(handout) == ["answers.md", "basics.py", "deeper.py", "helper.py", "more.py"]
    assert done.returncode == 0
    assert all(name in done.stdout for name in [*packed(handout), "Nothing is missing"])


def test_pack_says_what_is_not_finished(handout):
    handout.solve(double=stub("double"), negate="def negate(x:\n")
    (handout.folder / "more.py").unlink()
    output = handout.check("--pack").stdout
    for text in ("more.py is missing", "double is still a stub", "negate has a syntax error", "no answer to why"):
        assert text in output


def test_pack_takes_a_notebook_in_place_of_the_modules(handout):
    handout.notebook(IMPORT, DOUBLE, NEGATE)
    assert "work.ipynb is not in it" in handout.check("--pack").stdout
    assert "quadruple is not defined" in handout.check("--pack", "--notebook", "work.ipynb").stdout
    assert packed(handout) == ["work.ipynb"]
    handout.write("work.ipynb", json.dumps([]))
    assert handout.check("--pack", "--notebook", "work.ipynb").returncode == 2
    assert packed(handout) == ["work.ipynb"]


def test_a_helper_package_is_checked_watched_and_packed(handout):
    handout.solve(negate="from helpers import flip\ndef negate(x):\n    return flip(x)\n")
    files = {"helpers/__init__.py": "from .signs import flip", "helpers/signs.py": "def flip(x): return -x"}
    left_out = {"helpers/table.json": "", "scratch.py": "", "random.py": "", "old/basics.py": "", "write-up.pdf": ""}
    for name, text in (files | left_out).items():
        handout.write(name, text)
    assert rows(handout.check().stdout) == SOLVED
    assert handout.folder / "helpers/signs.py" in last_saved(handout.folder, None)
    output = handout.check("--pack").stdout
    assert packed(handout) == ["answers.md", "basics.py", *files, "more.py"]
    named = [line.split()[0] for line in output.splitlines() if "is not in it" in line]
    assert sorted(named) == ["helpers/table.json", "old/", "random.py", "scratch.py", "write-up.pdf"]


def test_pack_finds_answers_as_grading_does(handout):
    handout.write("answers.md", "**Why (3 points)**\n> Why?\n\nBecause.\n")
    assert "Nothing is missing" in handout.check("--pack").stdout


@pytest.mark.parametrize("imported", ["import signs, helper", "pass"])
def test_check_cells_keep_the_helpers_of_an_earlier_module(handout, imported):
    handout.write("assignment.toml", MANIFEST + 'earlier = { signs = "hw0" }\n')
    handout.write("tests/stand_ins/signs.py", "_ONE = 0\ndef flip(x):\n    return -x\n")
    handout.write("signs.py", "_ONE = 1\ndef flip(x):\n    return 'wrong'\ndef _twice(x):\n    return flip(flip(x))\n")
    handout.write("helper.py", "from signs import flip\n")
    negate = "def negate(x):\n    from signs import _ONE, _twice\n    import helper\n    return _ONE * _twice(helper.flip(x))"
    output = in_kernel(handout, CHECK, imported, negate, "check('negate')", "import helper; print(helper.flip(1))")
    assert rows(output) == {"negate": (1, "passed")}
    assert output.endswith("wrong\n")


def test_pack_takes_the_pictures_that_answers_show(handout):
    handout.write("answers.md", handout.read("answers.md") + "\n![](./my%20plot.png) ![](../outside.png)\n")
    for name in ("my plot.png", "unused.png"):
        handout.write(name, "")
    handout.check("--pack")
    assert [name for name in packed(handout) if name.endswith(".png")] == ["my plot.png"]


def test_pack_says_nothing_of_the_handouts_own_pictures(handout):
    handout.write("README.md", "![A trellis](pictures/trellis.svg)")
    handout.write("pictures/trellis.svg", "")
    assert "pictures/" not in handout.check("--pack").stdout
    handout.write("pictures/mine.png", "")
    assert "pictures/ is not in it" in handout.check("--pack").stdout


def test_export_keeps_an_import_that_only_an_annotation_uses(handout):
    handout.notebook("from typing import Any", "def double(x: Any):\n    return 2 * x", NEGATE, QUADRUPLE)
    handout.check("--export", "work.ipynb")
    assert "from typing import Any" in handout.read("basics.py")


def test_a_check_cell_forgets_plain_tests_but_no_library_that_is_installed_in_the_handout(handout):
    packages = handout.folder / ".venv/lib/python3.11/site-packages"
    packages.mkdir(parents=True)
    (packages / "library.py").write_text("")
    handout.write("assignment.toml", MANIFEST + '[tests]\n"test_plain.py::test_it" = "negate"\n')
    handout.write("test_plain.py", "import library\nfrom basics import negate\ndef test_it(): assert negate(1) == -1\n")
    kept = "print(sorted({'library', 'test_plain', 'basics'} & set(sys.modules)))"
    output = in_kernel(handout, CHECK, "import sys", NEGATE, "check('negate')", kept, PYTHONPATH=str(packages))
    assert rows(output) == {"negate": (1, "passed")}
    assert output.endswith("['library']\n")


def test_export_leaves_out_a_call_whose_result_is_only_looked_at(handout):
    handout.notebook(IMPORT, DOUBLE, "double(3).bit_length()", NEGATE, QUADRUPLE)
    handout.check("--export", "work.ipynb")
    assert "def double" in handout.read("basics.py") and "bit_length" not in handout.read("basics.py")
