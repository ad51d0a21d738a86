"""Finding the faulty line, and the credit for a near miss, in a tiny course that has nothing to do with language."""

import json

import pytest

from seqcheck.source.program import notebook_source
from seqlab.core.files import write_tree
from seqlab.course.folder import Course
from seqlab.grading.grader import Grader
from seqlab.intake.submission import Submission

MANIFEST = """
format = 1
title = "Running sums"
exercises = [
    { name = "running", module = "sums", points = 10, seconds = 0.4 },
    { name = "peak", module = "sums", points = 10, seconds = 0.4 },
]
"""
REFERENCE = """
def running(values):
    ### BEGIN SOLUTION
    sums, total = [], 0
    for value in values:
        total += value
        sums.append(total)
    return sums
    ### END SOLUTION


def peak(values):
    ### BEGIN SOLUTION
    best = total = 0
    for value in values:
        total += value
        if total > best:
            best = total
    return best
    ### END SOLUTION
"""
TESTS = """
from itertools import accumulate
from seqcheck import exercise, expect

def lists(rng):
    return [rng.integers(-9, 10, length).tolist() for length in LENGTHS]

@exercise("running")
def test_running(student, rng):
    for values in lists(rng):
        expect(student.running(values), list(accumulate(values)))

@exercise("peak")
def test_peak(student, rng):
    for values in [[2, 3, -1], *lists(rng)]:
        expect(student.peak(values), max([0, *accumulate(values)]))
"""
MISTAKE = """
[[mistakes]]
id = "differences"
exercise = "running"
kind = "idea"
hint = "These are not sums."
edits = [["total += value", "total -= value"]]
"""
FILES = {
    "assignments/sums/assignment.toml": MANIFEST,
    "assignments/sums/tests/test_sums.py": f"{TESTS}\nLENGTHS = [3, 4]",
    "assignments/sums/tests/cases.py": "from seqcheck import case\nCASES = {'running': [case([2, 3, 7]), case([]), case([4]), case([5, -9])]}",
    "solutions/sums/sums.py": REFERENCE,
    "solutions/sums/hidden/test_sums.py": f"{TESTS}\nLENGTHS = [*range(12)] * 2",
    "solutions/sums/mistakes/sums.toml": MISTAKE,
}
RIGHT = """def running(values):
    out = []
    acc = 0
    for i in range(len(values)):
        acc = acc + values[i]
        out.append(acc)
    return out
"""


def grader_with(folder, settings, **options):
    write_tree(
        folder, {name: text.encode() for name, text in (FILES | {"seqlab.toml": f"format = 1\n{settings}"}).items()}
    )
    return Grader(Course(folder).assignment("sums"), **options)


@pytest.fixture(scope="module")
def grader(tmp_path_factory):
    with grader_with(tmp_path_factory.mktemp("course"), "near_miss = { one_edit = 0.6, two_edits = 0.4 }") as grader:
        yield grader


def grade(grader, text):
    return grader.grade(Submission.of_texts("student", {"sums": text}))


def spoilt(*pairs):
    text = RIGHT
    for old, new in pairs:
        assert old in text
        text = text.replace(old, new)
    return text


@pytest.mark.parametrize(
    ("bugs", "line", "score"),
    [
        ([("acc = 0", "acc = 1")], 3, 6),
        ([("range(len(values))", "range(1, len(values))")], 4, 6),
        ([("values[i]", "values[i + 1]")], 5, 6),
        ([("        out.append", "    out.append")], 6, 6),
        ([("return out", "return acc")], 7, 6),
        ([("out.append(acc)", "out.append(ac)")], 6, 6),
        ([("acc = 0", "acc = 1"), ("return out", "return acc")], 7, 4),
        ([("for i in range(len(values)):", "i = 0\n    while i < len(values):")], 7, 6),
        ([("acc + values[i]", "acc - values[i]")], 5, 0),  # The catalogue calls it a wrong idea.
    ],
)
def test_a_repair_gives_the_line_and_the_share(bugs, line, score, grader):
    result = grade(grader, spoilt(*bugs))
    exercise = result.exercises[0]
    assert (exercise.location.file, exercise.location.evidence, exercise.score) == ("sums.py", "repair", score)
    assert line in exercise.location.lines
    assert exercise.edit
    assert not result.for_student("full").exercises[0].edit
    assert result.for_student("points").exercises[0].location is None


def test_right_work_has_no_location(grader):
    exercise = grade(grader, RIGHT).exercises[0]
    assert (exercise.score, exercise.location, exercise.hint) == (10, None, None)


@pytest.mark.parametrize(
    "body", ["return []", "return values", "sums = []\n    return sums", "raise NotImplementedError"]
)
def test_no_skeleton_is_edited_into_credit(body, grader):
    assert grade(grader, f"def running(values):\n    {body}").score == 0


def test_a_borrowed_statement_gives_the_line_and_no_credit(grader):
    text = "def peak(values):\n    top = acc = 0\n    for v in values:\n        acc += v\n        if v % 2:\n            top = acc\n    return top"
    exercise = grade(grader, text).exercises[1]
    assert (exercise.location.lines, exercise.location.evidence, exercise.score) == ([5], "repair", 0)


WRONG_IDEA = """def running(values):
    count = len(values)
    copied = list(values)
    out = []
    for i in range(count):
        head = copied[: i + 1]
        if i < 1:
            out.append(sum(head))
        else:
            out.append(math.isqrt(math.prod(abs(x) for x in head)) ** 3 % 17)
    return out
import math
"""


def test_a_wrong_idea_that_no_edit_mends_is_found_by_its_values(tmp_path, monkeypatch):
    monkeypatch.setitem(FILES, "assignments/sums/assignment.toml", f"{MANIFEST}[limits]\nsearch_work = 1")
    with grader_with(tmp_path, "") as grader:
        location = grade(grader, WRONG_IDEA).exercises[0].location
    assert location.evidence == "checkpoint"
    assert 10 in location.lines
    assert not {2, 3, 4} & set(location.lines)


def test_a_bug_in_a_shared_helper_is_charged_once(grader):
    helper = spoilt(("def running", "def _sums"), ("acc = 0", "acc = 1"))
    text = f"{helper}\ndef running(values):\n    return _sums(values)\ndef peak(values):\n    return max([0] + _sums(values))"
    running, peak = grade(grader, text).exercises
    assert (running.score, running.location.lines[0], peak.score, peak.replaced) == (6, 3, 10, ["_sums"])


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        (
            "def running(values):\n    table = {}\n    keys = 'abc'\n    return [table[key].total for key in keys]",
            [2, 3, 4],
        ),
        ("def running(values):\n    out = []\n    for v in values\n        out.append(v)\n    return out", [3]),
    ],
)
def test_an_exception_that_no_edit_mends_gives_its_lines(text, lines, grader):
    location = grade(grader, text).exercises[0].location
    assert (location.evidence, location.lines) == ("exception", lines)


def test_a_notebooks_line_is_counted_within_its_cell(grader):
    cells = [{"cell_type": "code", "source": source} for source in ["x = 1", spoilt(("acc = 0", "acc = 1"))]]
    submission = Submission("student", {"sums": notebook_source("work.ipynb", json.dumps({"cells": cells}))})
    location = grader.grade(submission).exercises[0].location
    assert (location.file, location.cell, location.lines[0]) == ("work.ipynb", 2, 3)


@pytest.mark.parametrize(("search", "located"), [(True, True), (False, False)])
def test_a_course_without_the_setting_gives_no_credit(search, located, tmp_path):
    with grader_with(tmp_path, "", search=search) as grader:
        exercise = grade(grader, spoilt(("acc = 0", "acc = 1"))).exercises[0]
    assert (exercise.score, bool(exercise.location)) == (0, located)


def test_looking_for_a_secret_or_the_network_is_flagged(grader):
    secret = grader.assignment.reference_path("sums")
    tries = [f"open({str(secret)!r})", "__import__('socket').socket()", "open('notes.txt', 'w')"]
    flags = [grade(grader, f"{RIGHT}try:\n    {code}\nexcept OSError:\n    pass").flags for code in tries]
    assert ["secret" in flags[0][0], "network" in flags[1][0], flags[2]] == [True, True, []]
