"""Hints, examples and checkpoints in grading, in a tiny course that has nothing to do with language."""

import tomllib

import pytest

from seqlab.authoring.verify import verify
from seqlab.core.files import write_tree
from seqlab.course.folder import Course
from seqlab.grading.grader import Grader
from seqlab.intake.submission import Submission
from seqlab.release.public_files import public_files

MANIFEST = """
format = 1
title = "Columns"
exercises = [
    { name = "add", module = "columns", points = 10, seconds = 0.4 },
    { name = "totals", module = "columns", points = 10, seconds = 0.4, needs = ["add"] },
]
"""
ADD = "def add(first, second):\n    return [a + b for a, b in zip(first, second)]\n"
TOTALS = """
def totals(rows):
    sums = rows[0]
    for row in rows[1:]:
        sums = add(sums, row)
    return sums
"""
REFERENCE = "".join(
    f"{head}\n    ### BEGIN SOLUTION\n{body}    ### END SOLUTION\n\n\n"
    for head, body in (text.lstrip().split("\n", 1) for text in (ADD, TOTALS))
)
TESTS = """
from seqcheck import exercise, expect

@exercise("add")
def test_add(student, rng):
    for rows in rng.integers(1, 99, (COUNT, 2, 3)):
        expect(student.add(*rows.tolist()), rows.sum(0))

@exercise("totals")
def test_totals(student, rng):
    for rows in rng.integers(1, 99, (COUNT, 3, 2)):
        expect(student.totals(rows.tolist()), rows.sum(0))
"""
CHECKPOINTS = """
from seqcheck import Route, Tables, scenario

ROWS = [[1.1, 2.3], [4.7, 0.3], [0.6, 3.9]]
SUMS = Route("running totals", [[1.1, 2.3], [5.8, 2.6], [6.4, 6.5]])
CALL = scenario(lambda totals: totals(ROWS))
CHECKPOINTS = {"totals": Tables(CALL, [6.4, 6.5], "On three rows:", "abc", "xy", sum(ROWS, []), [[SUMS]])}
"""
MISTAKE = """
[[mistakes]]
id = "skips-last"
exercise = "totals"
hint = "The last row is left out."
edits = [["rows[1:]", "rows[1:-1]"]]
"""
CASES = "CASES = {'add': [case([1, 2], [3, 5])], 'totals': [case([[1, 2], [3, 5], [7, 11]])]}"
FILES = {
    "assignments/columns/assignment.toml": MANIFEST,
    "assignments/columns/README.md": "# Columns\n",
    "assignments/columns/tests/test_columns.py": f"{TESTS}\nCOUNT = 1",
    "assignments/columns/tests/cases.py": f"from seqcheck import case\n{CASES}",
    "assignments/columns/tests/checkpoints.py": CHECKPOINTS,
    "assignments/columns/tests/nudges.toml": 'add = ["Pair them."]\ntotals = ["Keep a running row."]\n',
    "solutions/columns/columns.py": REFERENCE,
    "solutions/columns/hidden/test_columns.py": f"{TESTS}\nCOUNT = 9",
    "solutions/columns/mistakes/columns.toml": MISTAKE,
}
WRONG_ADD = ADD.replace("a + b", "(a**3 % 17 + 5) * (b**2 % 13) // 2")  # No small edit mends it.


def write_course(folder, **changed):
    files = FILES | {"seqlab.toml": "format = 1\n"} | changed
    write_tree(folder, {name: text.encode() for name, text in files.items()})
    return Course(folder).assignment("columns")


@pytest.fixture(scope="module")
def grade(tmp_path_factory):
    with Grader.for_own_code(write_course(tmp_path_factory.mktemp("course"))) as grader:
        yield lambda text, **helpers: grader.grade(Submission.of_texts("", {"columns": text, **helpers})).exercises[1]


def test_a_checkpoint_points_where_no_edit_mends(grade):
    result = grade(ADD + TOTALS.replace("add(sums, row)", "[a**1.5 % 7 + b**2.5 % 5 for a, b in zip(row, sums)]"))
    assert (result.location.evidence, 7 in result.location.lines) == ("checkpoint", True)
    assert 2 not in result.location.lines  # The right function that it no longer calls.
    assert "The first wrong cell (*) is [b, x]. It should be 5.8" in result.first_wrong
    assert result.for_student("hints").first_wrong == ""


@pytest.mark.parametrize(("add", "actual"), [(ADD.replace("a + b", "a * b"), "[4, 7]"), (WRONG_ADD, None)])
def test_a_mistake_is_named_beside_a_failed_prerequisite(add, actual, grade):
    result = grade(add + TOTALS.replace("rows[1:]", "rows[1:-1]"))
    shown = result.counterexample
    assert (result.mistake, shown.expected, shown.actual, result.score) == ("skips-last", "[11, 18]", actual, 7)


def test_no_text_and_no_line_leaves_a_run_that_holds_the_reference(grade):
    result = grade(
        WRONG_ADD + TOTALS.replace("sums", "telltale").replace("return telltale", "return ['telltale', *telltale]")
    )
    assert "totals([[1, 2], [3, 5], [7, 11]])" in result.counterexample.call
    assert (result.counterexample.actual, result.first_wrong, result.location) == (None, "", None)


def test_a_prerequisites_fault_gives_its_caller_no_hint(grade):
    result = grade(WRONG_ADD + TOTALS)
    assert (result.hint, result.counterexample, result.first_wrong) == (None, None, "")


def test_an_endless_loop_gets_its_example(grade):
    result = grade(ADD + TOTALS.replace("for row in rows[1:]:", "while row := rows[1]:"))
    assert result.status == "timeout"
    assert "`while` loop does not end" in result.hint
    assert "no result after" in result.counterexample.actual


def test_a_helper_may_be_called_checkpoints(grade):
    assert grade(f"from checkpoints import ONE\n{ADD}{TOTALS.replace('1:', 'ONE:')}", checkpoints="ONE = 1").score == 10


def test_verify_holds_a_checkpoint_to_the_right_solutions(tmp_path):
    assignment = write_course(
        tmp_path, **{"assignments/columns/tests/checkpoints.py": CHECKPOINTS.replace("6.4, 6.5]])", "6.4, 9.5]])")}
    )
    (proof,), _ = verify(assignment, ["totals"], 1, 1, True, lambda *_: None, draft=True)
    assert any("the reference does not meet its checkpoint" in problem for problem in proof.problems)


def test_tailoring_drops_what_belongs_to_a_skipped_exercise(tmp_path):
    files = public_files(
        write_course(tmp_path, **{"seqlab.toml": 'format = 1\n[assignments.columns]\nskip = ["totals"]\n'})
    )
    assert tomllib.loads(files["tests/nudges.toml"].decode()) == {"add": ["Pair them."]}
    assert b"5.8" not in files["tests/checkpoints.py"]


def test_a_hidden_test_that_fails_guides_the_search_though_a_visible_one_has_its_title(tmp_path):
    test = 'from seqcheck import exercise\n\n@exercise("add")\ndef test_add(student):\n    assert student.add{} == {}\n'
    files = {
        "seqlab.toml": "format = 1\n",
        "assignments/hw/assignment.toml": MANIFEST.replace(MANIFEST.splitlines()[-2], ""),
        "assignments/hw/tests/test_visible.py": test.format("([2], [2])", "[4]"),
        "solutions/hw/hidden/test_hidden.py": test.format("([2, 5], [3, 7])", "[5, 12]"),
        "solutions/hw/columns.py": REFERENCE.partition("def totals")[0],
    }
    write_tree(tmp_path, {name: text.encode() for name, text in files.items()})
    work = Submission.of_texts("product", {"columns": ADD.replace("+", "*")})
    with Grader.for_own_code(Course(tmp_path).assignment("hw")) as grader:
        assert grader.grade(work).exercises[0].rung == "one_edit"
        grader.with_hidden = False
        assert [check.voided for check in grader.grade(work).exercises[0].checks] == [False, True]
