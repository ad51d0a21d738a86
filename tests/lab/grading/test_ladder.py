"""Finding the faulty line, and the ladder, in a tiny course that has nothing to do with language."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from seqcheck.source.program import notebook_source
from seqlab.core.files import write_tree
from seqlab.course.folder import Course
from seqlab.grading.grader import Grader
from seqlab.intake.submission import Submission
from seqlab.reports.wording import score_notes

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
    "assignments/sums/tests/cases.py": "from seqcheck import case\nCASES = {'running': [case([2, 3, 7]), case([]), case([4]), case([5, -9]), case([1, 8, 2, 6])]}",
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
    with grader_with(tmp_path_factory.mktemp("course"), "") as grader:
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
        ([("acc = 0", "acc = 1")], 3, 7),
        ([("range(len(values))", "range(1, len(values))")], 4, 7),
        ([("values[i]", "values[i + 1]")], 5, 7),
        ([("        out.append", "    out.append")], 6, 7),
        ([("return out", "return acc")], 7, 7),
        ([("out.append(acc)", "out.append(ac)")], 6, 8.5),
        ([("acc = 0", "acc = 1"), ("return out", "return acc")], 7, 4.5),
        ([("for i in range(len(values)):", "i = 0\n    while i < len(values):")], 7, 7),
        ([("values)):", "values))")], 4, 8.5),
        ([("acc + values[i]", "acc - values[i]")], 5, 3),  # The catalogue calls it a wrong idea.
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


BUGS = [
    ("out.append", "out.apend"),
    ("values)):", "values))"),
    ("acc = 0", "acc = 1"),
    ("return out", "return out[::-1]"),
    ("acc + values[i]", "acc - values[i]"),
]


@settings(max_examples=12, derandomize=True, deadline=None, database=None)
@given(bugs=st.lists(st.sampled_from(BUGS), min_size=2, max_size=4, unique=True))
def test_adding_a_bug_never_raises_the_score(bugs, grader):
    assert grade(grader, spoilt(*bugs)).score <= grade(grader, spoilt(*bugs[:-1])).score


@pytest.mark.parametrize("ending", ["", "    raise NotImplementedError\n", "    return []\n"])
def test_unfinished_work_earns_the_part_that_is_right_however_it_stops(ending, grader):
    exercise = grade(
        grader, spoilt(("    out = []\n", ""), ("        out.append(acc)\n    return out\n", ending))
    ).exercises[0]
    assert (exercise.status, exercise.rung) == ("failed", "two_edits")
    assert "still a stub" not in exercise.summary


def test_a_table_of_a_catalogued_mistakes_public_outcomes_earns_nothing(grader):
    table = "{(2, 3, 7): [-2, -5, -12], (): [], (4,): [-4], (5, -9): [-5, 4], (1, 8, 2, 6): [-1, -9, -11, -17]}"
    padding = "key = tuple(value for value in values if value + 1 > value - 1)"
    exercise = grade(grader, f"def running(values):\n    {padding}\n    return {table}.get(key, [])").exercises[0]
    assert (exercise.mistake, exercise.score) == ("differences", 0)


def test_a_score_explains_itself_to_staff_alone(grader):
    result = grade(grader, spoilt(("acc = 0", "acc = 1")))
    assert "70% of 10 is 7" in " ".join(result.exercises[0].steps)
    assert result.for_student("full").exercises[0].steps == []
    assert "It earns 7, " in " ".join(score_notes(result.exercises[0], result))


def test_a_missing_import_is_charged_once(grader):
    text = "def running(values):\n    return list(itertools.accumulate(values))\n"
    text += "def peak(values):\n    return max([0, *itertools.accumulate(values)])\n"
    assert [exercise.score for exercise in grade(grader, text).exercises] == [8.5, 10]


def test_like_behaviour_has_one_digest_and_a_comment_changes_no_codes(grader):
    slip = spoilt(("acc = 0", "acc = 1"))
    texts = [
        slip,
        slip.replace("    out =", "    # Mine.\n    out ="),
        slip.replace("acc", "sum_"),
        spoilt(("acc = 0", "acc = 2")),
    ]
    first, commented, renamed, other = (grade(grader, text).exercises[0] for text in texts)
    assert first.behaviour == renamed.behaviour != other.behaviour
    assert first.code_digest == commented.code_digest != renamed.code_digest


@pytest.mark.slow
def test_no_worker_that_names_lines_holds_a_right_solution(grader):
    """The code looks through all of its process for the reference's own words, and fails in a way that would say so."""
    spy = """import gc
def running(values):
    needle = "sums.append" + "(total)"
    texts = [part for thing in gc.get_objects() for part in gc.get_referents(thing) if type(part) is str and part is not needle]
    if any(needle in text for text in texts):
        raise KeyError
    return [len(values) ** 3]
"""
    assert grade(grader, spy).exercises[0].counterexample.actual == "[27]"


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
    assert (running.score, running.location.lines[0], peak.score, peak.replaced) == (7, 3, 10, ["_sums"])


def test_an_exception_that_no_edit_mends_gives_its_line(grader):
    text = "def running(values):\n    table = {}\n    keys = 'abc'\n    return [table[key].total for key in keys]"
    location = grade(grader, text).exercises[0].location
    assert (location.evidence, location.lines[-1]) == ("exception", 4)


def test_a_notebooks_line_is_counted_within_its_cell(grader):
    cells = [{"cell_type": "code", "source": source} for source in ["x = 1", spoilt(("acc = 0", "acc = 1"))]]
    submission = Submission("student", {"sums": notebook_source("work.ipynb", json.dumps({"cells": cells}))})
    location = grader.grade(submission).exercises[0].location
    assert (location.file, location.cell, location.lines[0]) == ("work.ipynb", 2, 3)


@pytest.mark.parametrize(("search", "located"), [(True, True), (False, False)])
def test_a_course_without_the_ladder_gives_no_credit(search, located, tmp_path):
    with grader_with(tmp_path, "near_miss = false", search=search) as grader:
        exercise = grade(grader, spoilt(("acc = 0", "acc = 1"))).exercises[0]
    assert (exercise.score, bool(exercise.location)) == (0, located)


def test_looking_for_a_secret_or_the_network_is_flagged(grader):
    secret = grader.assignment.reference_path("sums")
    tries = [f"open({str(secret)!r})", "__import__('socket').socket()", "open('notes.txt', 'w')"]
    flags = [grade(grader, f"{RIGHT}try:\n    {code}\nexcept OSError:\n    pass").flags for code in tries]
    assert ["secret" in flags[0][0], "network" in flags[1][0], flags[2]] == [True, True, []]


@pytest.mark.parametrize(("body", "share"), [("values", 0), ("min(values)", 0.7)])
def test_an_echo_is_no_slip_even_where_one_edit_writes_the_answer(body, share, tmp_path):
    tests = "from seqcheck import exercise, expect\n@exercise('top')\ndef test_top(student, rng):\n"
    tests += (
        "    for values in rng.integers(0, 999, (9, 4)).tolist():\n        expect(student.top(values), max(values))\n"
    )
    files = {
        "seqlab.toml": "format = 1",
        "assignments/hw/assignment.toml": 'format = 1\ntitle = ""\nexercises = [{ name = "top", module = "work", points = 10 }]',
        "assignments/hw/tests/test_work.py": tests,
        "solutions/hw/hidden/test_work.py": tests.replace("999", "777"),
        "solutions/hw/work.py": "def top(values):\n    ### BEGIN SOLUTION\n    return max(values)\n    ### END SOLUTION\n",
    }
    write_tree(tmp_path, {name: text.encode() for name, text in files.items()})
    with Grader.for_own_code(Course(tmp_path).assignment("hw")) as grader:
        result = grader.grade(Submission.of_texts("", {"work": f"def top(values):\n    return {body}"}))
    assert result.score == 10 * share
