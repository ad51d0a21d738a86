"""A handout made without seqlab, so that the kit's tests run wherever a handout does."""

import gc
import io
import json
import os
import shutil
import subprocess
import sys
from contextlib import chdir, redirect_stderr, redirect_stdout
from pathlib import Path
from unittest import mock

from seqcheck.__main__ import main

AUTOGRADER = Path(__file__).resolve().parents[2] / "autograder"

DOUBLE = "def double(x):\n    return TWO * x\n"
NEGATE = "def negate(x):\n    return -x\n"
QUADRUPLE = "def quadruple(x):\n    return double(double(x))\n"
IMPORT = "from units import TWO\n"
# Doubling 2 and 0 is all that the visible tests do, and squaring gives the same there.
SQUARE = "def double(x):\n    return x * x\n"

MANIFEST = """
format = 1
title = "Arithmetic"
memory_mb = 100
exercises = [
    { name = "double", module = "basics", points = 10, seconds = 0.3 },
    { name = "negate", module = "basics", points = 5, seconds = 0.3 },
    { name = "quadruple", module = "more", points = 20, seconds = 0.3, needs = ["double"] },
]
written = [{ name = "why", points = 3, prompt = "Why?" }]
"""
TESTS = '''
from seqcheck import exercise, expect

@exercise("double", weight=3)
def test_two(student):
    """Two doubles to four"""
    expect(student.double(2), 4)

@exercise("double")
def test_zero(student):
    """Zero stays zero"""
    expect(student.double(0), 0)

@exercise("negate")
def test_negate(student):
    """Three becomes minus three"""
    expect(student.negate(3), -3, "Only the sign changes.")

@exercise("quadruple")
def test_quadruple(student):
    """One becomes four"""
    expect(student.quadruple(1), 4)
'''
CASES = """
from seqcheck import case

CASES = {name: [[case(3), case(5)]] for name in ("double", "quadruple")}
"""


def recorded(right, mistake, hint, wrong):
    """What a release records for an exercise: the right results of its cases, and those of one mistake."""
    return {
        "answers": [{"stage": 0, "value": float(value), "shown": str(value)} for value in right],
        "signatures": [{"id": mistake, "hint": hint, "wrong": dict(enumerate(map(float, wrong)))}],
    }


HINTS = {
    "double": recorded([6, 10], "squares", "That is a square.", [9, 25]),
    "quadruple": recorded([12, 20], "fourth-power", "That is a fourth power.", [81, 625]),
}


def stub(name):
    return f'def {name}(x):\n    """Do it."""\n    raise NotImplementedError\n'


class Handout:
    """Starts out solved."""

    def __init__(self, parent):
        self.folder = parent / "assignments" / "home work é"
        shutil.copytree(AUTOGRADER / "seqlab" / "templates" / "handout", self.folder)
        shutil.copytree(AUTOGRADER / "seqcheck", self.folder / "seqcheck")
        self.write("assignment.toml", MANIFEST)
        self.write("units.py", "TWO = 2\n")
        self.write("answers.md", "# Answers\n\n## why\n\n> Why?\n")
        self.write("tests/given.txt", "units\n")
        self.write("tests/visible.txt", "test_arithmetic.py\n")
        self.write("tests/test_arithmetic.py", TESTS)
        self.write("tests/cases.py", CASES)
        self.write("tests/hints.json", json.dumps({"format": 2, "exercises": HINTS}))
        self.solve()

    def write(self, name, text):
        (self.folder / name).parent.mkdir(exist_ok=True)
        (self.folder / name).write_text(text, "utf-8")

    def read(self, name):
        return (self.folder / name).read_text("utf-8")

    def solve(self, double=DOUBLE, negate=NEGATE, quadruple=QUADRUPLE, extra=""):
        self.write("basics.py", f"{IMPORT}\n{double}\n{negate}\n{extra}")
        self.write("more.py", f"from basics import double\n\n{quadruple}")

    def clear(self):
        self.solve(*map(stub, ["double", "negate", "quadruple"]))

    def notebook(self, *cells):
        self.write("work.ipynb", json.dumps({"cells": [{"cell_type": "code", "source": cell} for cell in cells]}))

    def environment(self, **extra):
        inherited = {k: v for k, v in os.environ.items() if not k.startswith(("GITHUB_", "PYTEST_", "FORCE_COLOR"))}
        own = {"PYTHONIOENCODING": "utf-8", "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "COLUMNS": "80", "LINES": "24"}
        return inherited | own | extra

    def python(self, *arguments, **variables):
        command, env = [sys.executable, *arguments], self.environment(**variables)
        return subprocess.run(command, cwd=self.folder, env=env, capture_output=True, encoding="utf-8", timeout=120)

    def command(self, *arguments, **variables):
        """`python -m seqcheck` with the handout's own kit, for tests of a whole process: its imports, files or end."""
        return self.python("-m", "seqcheck", *arguments, **variables)

    def check(self, *arguments, **variables):
        """The same in this process, which has imported pytest already. The student's code still runs in a child."""
        out, errors = io.StringIO(), io.StringIO()
        environment = mock.patch.dict(os.environ, self.environment(**variables), clear=True)
        with environment, chdir(self.folder), redirect_stdout(out), redirect_stderr(errors):
            code = main(list(arguments))
        gc.unfreeze()
        return subprocess.CompletedProcess(arguments, code, out.getvalue(), errors.getvalue())

    def pytest(self, *arguments):
        return self.python("-P", "-m", "pytest", *arguments)  # As the `pytest` command: this folder is not on the path.


def rows(output):
    """The points table, as the score and the verdict of each exercise."""
    cells = [line.split(None, 4) for line in output.splitlines()]
    return {row[0]: (float(row[1]), row[4]) for row in cells if len(row) == 5 and row[2] == "/"}


SOLVED = {"double": (2, "passed"), "negate": (1, "passed"), "quadruple": (4, "passed")}
