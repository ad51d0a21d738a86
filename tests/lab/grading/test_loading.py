"""A fault in one top-level statement costs only that statement."""

import json
import random
import sys

import pytest
from conftest import write_calendar

from seqcheck.source.program import Source, notebook_source
from seqcheck.source.statements import split_statements
from seqlab.course.stubs import definition, definitions, with_definition
from seqlab.grading.grader import Grader
from seqlab.grading.judge import workers
from seqlab.intake.submission import Submission

RIGHT = "def is_leap(year):\n    return year % 4 == 0 and (year % 100 != 0 or year % 400 == 0)\n"
STUB = "def is_leap(year):\n    raise NotImplementedError\n"


@pytest.fixture(scope="module")
def grader(tmp_path_factory):
    with Grader.for_own_code(write_calendar(tmp_path_factory.mktemp("course")).assignment("calendar")) as grader:
        yield grader


@pytest.mark.parametrize(
    ("leftover", "notice"),
    [
        ("print(is_leap(4))", None),
        ("is_leap = is_leap(4)", None),
        (STUB, None),
        ("if __name__ == '__main__':\n    while True: pass", None),
        ("1 / 0", "ZeroDivisionError"),
        ("input('year?')", "input()"),
        ("exit()", "SystemExit"),
        ("import os; os._exit(0)", "exit"),
        ("import ctypes; ctypes.string_at(0)", "crashed"),
        ("while True:\n    try:\n        while True: pass\n    except BaseException: pass", "out of time"),
        ("import pandas, math", "pandas cannot be used"),
        ("def other(:\n    pass", "SyntaxError"),
        ('def other():\n    """never closed', "SyntaxError"),
        (" def other():\n    pass", "IndentationError"),
        ("<<<<<<< HEAD", "SyntaxError"),
        ("return 3", "SyntaxError"),
        ("x = '\0'; \0", "SyntaxError"),
    ],
)
def test_leftovers_cost_nothing(leftover, notice, grader):
    texts = [f"{RIGHT}\n{leftover}\n"] + (
        [f"import re\n{leftover}\n{RIGHT}"] if notice and "time" not in notice else []
    )
    for text in texts:
        result = grader.grade(Submission.of_texts("student", {"years": text}))
        assert result.score == 10
        assert notice in " ".join(result.notices) if notice else not result.notices


def test_any_number_of_leftovers_that_kill_python(grader):
    text = f"import os\n{RIGHT}" + "os._exit(0)\n" * (3 * workers.MAX_RESTARTS)
    assert grader.grade(Submission.of_texts("student", {"years": text})).score == 10


@pytest.mark.parametrize(
    ("modules", "status", "summary"),
    [
        ({}, "missing", "There is no years.py"),
        ({"years": "x = 1"}, "missing", "not defined"),
        ({"years": STUB}, "missing", "still a stub"),
        ({"years": "def is_leap(year):\n    print(year)\n    raise NotImplementedError"}, "missing", "still a stub"),
        ({"years": "\ndef is_leap(year)\n    return 1"}, "error", "years.py, line 2: SyntaxError"),
        ({"years": "from helper import is_leap", "helper": RIGHT}, "passed", ""),
        ({"years": "from folder.helper import is_leap", "helper": RIGHT}, "passed", ""),
        ({"years": "from .helper import *", "helper": RIGHT}, "passed", ""),
        ({"years": "from calendar import isleap as is_leap", "calendar": "1 / 0"}, "passed", ""),
    ],
)
def test_statuses(modules, status, summary, grader):
    (exercise,) = grader.grade(Submission.of_texts("student", modules)).exercises
    assert exercise.status == status
    assert summary in exercise.summary


def test_work_at_the_size_limit_of_intake(grader):
    big = Source("work.ipynb", RIGHT + "# " + "\u00e9" * 500_000)
    assert grader.grade(Submission("student", {"years": big} | {f"name{n}": big for n in range(9)})).score == 10


def test_a_notebook_in_disorder(grader):
    cells = [
        "%%time\n@functools.cache\ndef is_leap(year):\n    !ls\n    return (year\n    % 4 == 0) and (year % 100 != 0 or year % 400 == 0)",
        "!pip install torch\n%matplotlib inline\nimport functools",
        "%%bash\nrm nothing",
        STUB,
        "\n1 / 0",
    ]
    text = json.dumps({"cells": [{"cell_type": "code", "source": cell} for cell in cells]})
    result = grader.grade(Submission("student", {"years": notebook_source("work.ipynb", text)}))
    assert result.score == 10
    assert result.notices == ["Skipped work.ipynb, cell 5, line 2: ZeroDivisionError: division by zero"]


def test_damage_to_one_definition_leaves_the_others(course):
    rng = random.Random(0)
    text = course.assignment("hw4_crf").reference["crf"]
    names = list(definitions(text))
    for _ in range(60):
        name = rng.choice(names)
        code = definition(text, name)
        at = rng.randrange(len(code))
        damaged = (
            code[:at]
            + rng.choice(["(", ")", "[", '"', '"""', "\\", "\n", "\t", " ", ":", "$", ""])
            + code[at + rng.randrange(3) :]
        )
        loaded = split_statements(with_definition(text, name, damaged), "crf.py")
        assert set(names) - {name} <= {n for statement in loaded if statement.code for n in statement.names}, damaged


def test_code_for_a_newer_python_earns_its_points_or_a_review(grader):
    def graded(code):
        return grader.grade(Submission.of_texts("s", {"years": code}))

    newer = RIGHT.replace("(year):", '[T](year: T) -> Bool:\n    print(f"{"year"}")')
    assert graded(newer).score == 10
    result = graded(RIGHT.replace("    return", "    [*x for x in []]\n    return"))
    if sys.version_info < (3, 15):
        assert result.exercises[0].review
        assert "years.py, line 2: unpacking in a comprehension is new in Python 3.15" in result.notices[-1]
