"""Limits on time, made short through the manifest. Code either ends at once or never, so no margin is needed."""

import pytest
from conftest import write_calendar
from economy import without_search

from seqlab.core.errors import GraderFault
from seqlab.core.files import write_tree
from seqlab.course.folder import Course
from seqlab.grading.grader import Grader
from seqlab.intake.submission import Submission

RULE = "year % 4 == 0 and (year % 100 != 0 or year % 400 == 0)"
RIGHT = f"import time\ndef is_leap(year):\n    return {RULE}\n"
SHORT = "seconds = 0.4\n[limits]\nstatement = 0.4\ndefinition = 0.6\nleftovers = 0.6\ncases = 0.3\nchecking = 0.3\nsearch = 0.5\n"


def append(course, name, text):
    with (course.root / name).open("a") as file:
        file.write(text)


def add_test(course, body):
    append(
        course,
        "solutions/calendar/hidden/test_years.py",
        f"\n@exercise('is_leap')\ndef test_added(student):\n    {body}\n",
    )


def grader_with(course, limits):
    append(course, "assignments/calendar/assignment.toml", limits)
    return without_search(Grader.for_own_code(course.assignment("calendar")))


def grade(grader, text):
    return grader.grade(Submission.of_texts("student", {"years": text}))


@pytest.fixture(scope="module")
def grader(tmp_path_factory):
    with grader_with(write_calendar(tmp_path_factory.mktemp("course")), SHORT) as grader:
        yield grader


@pytest.mark.parametrize("leftover", ["while True: pass", "time.sleep(999)", "class Slow:\n    time.sleep(999)"])
def test_a_statement_that_never_ends_is_left_out(leftover, grader):
    result = grade(grader, f"{RIGHT}{leftover}\n")
    assert result.score == 10
    assert "ran out of time" in result.notices[0]


@pytest.mark.parametrize("pause", ["time.sleep(0.2)", "unused = time.sleep(0.2)"])
def test_many_pauses_are_left_out_and_what_is_needed_is_not(pause, grader):
    needed = f"RULES = []\nRULES.append(lambda year: {RULE})\ndef is_leap(year):\n    return RULES[0](year)\n"
    result = grade(grader, "import time\n" + f"{pause}\n" * 300 + needed)
    assert result.score == 10
    assert "no exercise needs it" in result.notices[-1]


@pytest.mark.parametrize("body", ["time.sleep(0.04)", "while True: time.sleep(0.002); worker.send('output', None)"])
def test_brief_sleeps_add_up(body, grader):
    text = f"import sys, time\nworker = sys.stdout.worker\ndef is_leap(year):\n    {body}\n    return {RULE}"
    assert grade(grader, text).exercises[0].status == "timeout"


def test_a_search_that_never_ends_costs_no_points(grader, monkeypatch):
    monkeypatch.setattr(grader, "search", True)
    text = "def is_leap(year):\n    while year == 2023: pass\n    return year % 4 == 0"
    (exercise,) = grade(grader, text).exercises
    assert (exercise.score, exercise.status) == (8, "failed")


def test_a_result_that_stalls_its_test_is_the_students_fault(calendar):
    add_test(calendar, "result = student.is_leap(7)\n    while result == 'huge': pass")
    with grader_with(calendar, SHORT) as grader:
        (exercise,) = grade(grader, f"def is_leap(year):\n    return 'huge' if year == 7 else {RULE}").exercises
    assert (exercise.status, exercise.score) == ("error", 8.4)
    assert "too large to check" in exercise.summary


def test_a_test_that_is_slow_for_the_reference_too_is_nobodys_fault(calendar):
    add_test(
        calendar, "from time import process_time as now\n    end = now() + 0.3\n    while now() < end: sum(range(9999))"
    )
    with grader_with(calendar, "[limits]\nchecking = 0.05\n") as grader:
        assert grade(grader, RIGHT).score == 10


def test_a_suite_that_never_ends_is_a_fault_of_the_grader(calendar):
    add_test(calendar, "while True: pass")
    with grader_with(calendar, "[limits]\nchecking = 0.05\njudge = 0.5\n") as grader, pytest.raises(GraderFault):
        grade(grader, RIGHT)


def test_a_hang_is_waited_out_once_and_costs_no_other_exercise_a_point(tmp_path):
    names = ["first", "second", "third", "last"]
    rows = "".join(f'{{ name = "{name}", module = "work", points = 1, seconds = 0.4 }},' for name in names)
    tests = "from seqcheck import exercise, expect\n"
    tests += "".join(f"@exercise('{n}')\ndef test_{n}(student):\n    expect(student.{n}(), 1)\n" for n in names)
    files = {
        "seqlab.toml": "format = 1",
        "assignments/hw/assignment.toml": f'format = 1\ntitle = ""\nexercises = [{rows}]\n[limits]\nsubmission = 1\ncases = 0.2',
        "assignments/hw/tests/test_work.py": tests,
        "solutions/hw/hidden/test_work.py": tests,
        "solutions/hw/work.py": "".join(
            f"def {n}():\n    ### BEGIN SOLUTION\n    return 1\n    ### END SOLUTION\n" for n in names
        ),
    }
    write_tree(tmp_path, {name: text.encode() for name, text in files.items()})
    text = "".join(f"def {name}():\n    while True: pass\n" for name in names[:3]) + "def last():\n    return 1"
    partial = []
    with Grader.for_own_code(Course(tmp_path).assignment("hw")) as grader:
        result = grader.grade(Submission.of_texts("", {"work": text}), partial.append)
    assert [exercise.status for exercise in result.exercises] == ["timeout"] * 3 + ["passed"]
    assert (partial[3].score, [exercise.hint for exercise in partial[3].exercises]) == (1, [None] * 4)
