"""`seqlab check`, on a course of running totals that needs no library."""

import ast
import csv
import json
import math
import re
import shutil
from dataclasses import replace

import numpy as np
import pytest
from term_samples import Class, run_here

from seqlab.core.errors import UserError
from seqlab.core.exercise_result import ExerciseResult
from seqlab.core.files import read_tree, write_tree
from seqlab.core.result import Result
from seqlab.course.folder import Course
from seqlab.grading.sandbox.confine import available
from seqlab.grading.sandbox.on_paper import MOST_LINES, written
from seqlab.intake.submission import Submission
from seqlab.integrity.check import make_check, read_by_hand, write_check
from seqlab.marks.graded import read_graded
from seqlab.release.readme import points_table
from seqlab.reports.feedback import feedback_html, staff_html
from seqlab.runs.kept import Kept

LOOP = '''def running(values):
    """A docstring, which is not printed."""
    ### BEGIN SOLUTION
    totals, so_far = [], 0
    for value in values:
        so_far += value
        totals.append(so_far * SCALE)
    return totals
    ### END SOLUTION
'''
SPREAD = """
def spread(values):
    ### BEGIN SOLUTION
    ends = [min(values), max(values)]
    ends[0] = -ends[0]
    return sum(ends)
    ### END SOLUTION
"""
RIGHT = f"SCALE = 1\nUNUSED = 2\n\n{LOOP}"
TEST = """
from seqcheck import exercise, expect

@exercise("running")
def test_running(student):
    expect(student.running([1, 2]), [1, 3])

@exercise("spread")
def test_spread(student):
    expect(student.spread([1, 3]), 2)
"""
BY_HAND = """
from seqlab.integrity.check import Problem, Table, problem, tiny_call

def numbers(rng):
    return rng.sample(range(3, 40), 4)

@problem("running")
def adding(rng):
    row = numbers(rng)
    return Problem("Adding", "Use `running`.", [Table("", "abcd", {"value": row})], {"The last total?": f"sum {sum(row)}"}, ["Worked."])

@problem("spread")
def spreading(rng):
    row = numbers(rng)
    return Problem("Spreading", str(row), [], {"The spread?": str(max(row) - min(row))}, [])

@tiny_call("running")
def totals(rng):
    return f"running({numbers(rng)})"
"""
FILES = {
    "seqlab.toml": "format = 1\n",
    "solutions/seed.txt": "a seed that nobody else has\n",
    "solutions/sums/sums.py": RIGHT + SPREAD,
    "solutions/sums/by_hand.py": BY_HAND,
    "solutions/sums/hidden/test_sums.py": TEST,
    "assignments/sums/README.md": "# Sums\n",
    "assignments/sums/tests/test_sums.py": TEST,
    "assignments/sums/tests/cases.py": "from seqcheck import case\nCASES = {'spread': [case([4, 9, 2])]}\n",
    "assignments/sums/assignment.toml": """
format = 1
title = "Sums"
exercises = [{ name = "running", module = "sums", points = 6 }, { name = "spread", module = "sums", points = 4, seconds = 3 }]
limits = { cases = 0.5, statement = 0.3 }
""",
}


def starting(line):
    return RIGHT.replace("    totals, so_far", f"    {line}\n    totals, so_far")


def forging(change):
    """Code that alters what the worker sends."""
    return starting(f"import sys; q = sys.modules['seqlab.grading.sandbox.questions']; {change}")


TRACEABLE = {
    "right": RIGHT,
    "wrong": RIGHT.replace("so_far += value", "so_far = value - so_far"),
    "windows": RIGHT.replace("\n", "\r\n").replace("    ", "\t"),
    "helper": "def add(a, b):\n    return a + b\n" + RIGHT.replace("so_far += value", "so_far = add(so_far, value)"),
    "leftovers": RIGHT + "print(running([1]))\nwhile True: pass\ndef broken(:\n",
    "markup": starting("note = '</pre><script>\u202e'"),
}
NOT_TRACEABLE = {
    "stub": "def running(values):\n    raise NotImplementedError\n",
    "one-line": "def running(values):\n    return [sum(values[: i + 1]) for i in range(len(values))]\n",
    "raises": starting("values[99]"),
    "endless": starting("while True: pass"),
    "sleeps": starting("import time; time.sleep(5)"),
    "exits": starting("import os; os._exit(0)"),
    "random": RIGHT.replace("+= value", "+= value + __import__('random').randrange(100)"),
    "remembers": "SEEN = []\n" + RIGHT.replace("+= value", "+= value + len(SEEN)\n        SEEN.append(1)"),
    "set-order": RIGHT.replace("in values", "in set(values)"),
    "logs": RIGHT.replace("+= value", "+= value ** 0.37"),
    "long": starting("\n    ".join(["unused = 0"] * MOST_LINES)),
    "wide": starting(f"unused = {'x' * 5000!r}"),
    "forges-an-answer": forging("q._choose_change = lambda *_: dict(line=1, text='', in_result=True, before='', after='x' * 9999)"),
    "forges-a-line": forging("q._choose_change = lambda *_: dict(line=29, text='', in_result=True, before='', after='')"),
}  # fmt: skip


def write_course(folder, settings=""):
    files = FILES | {"seqlab.toml": FILES["seqlab.toml"] + settings}
    write_tree(folder, {name: text.encode() for name, text in files.items()})
    return Course(folder)


def sheets_for(out, course, **options):
    return make_check(read_graded(out), course.assignment("sums"), **options)


def write_result(out, student, text=None, **fields):
    kept = Kept()
    kept.add_code(Submission.of_texts(student, {"sums": text}).modules if text else {}, ["sums"])
    exercises = [ExerciseResult(name=name, score=0, max_score=1, status="failed") for name in ("running", "spread")]
    exercises = exercises if text else []
    result = Result(assignment="sums", student=student, score=0, max_score=10, code=kept.code, exercises=exercises, **fields)  # fmt: skip
    write_tree(out / student, kept.files | {"result.json": result.model_dump_json().encode()})


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    root = tmp_path_factory.mktemp("check")
    course, out = write_course(root / "course"), root / "out"
    spy = starting(f"so_far = len(open({str(course.root / 'solutions/seed.txt')!r}).read())")
    for student, text in (TRACEABLE | NOT_TRACEABLE | {"public-case": SPREAD, "reads-the-seed": spy}).items():
        write_result(out, student, text, name="<b>Name</b>")
    write_result(out, "=unreadable", status="unreadable")
    write_result(out, "absent", status="absent")
    write_result(out, "excused", RIGHT, excused=True)
    write_result(out, "team", RIGHT, group="team", group_only=True)
    check = sheets_for(out, course)
    return check, {sheet.sitter.student: sheet for sheet in check.sheets}, write_check(out, check)


def follow(code, listing):
    """Run what the sheet prints, and nothing else. Return the result, and the variable after each run of its line."""
    line, seen = listing[code.holds.line - 1], []
    watched = f"{line}; seen.append(repr({code.holds.variable}))"
    namespace = {"seen": seen}
    exec("\n".join([*listing[: code.holds.line - 1], watched, *listing[code.holds.line :]]), namespace)
    return eval(code.call.splitlines()[-1], namespace), seen


@pytest.mark.parametrize("student", [*TRACEABLE, "public-case"])
def test_the_key_follows_from_the_paper_alone(made, student):
    sheet = made[1][student]
    code, changed = sheet.own_code, list(sheet.own_code.listing)
    assert len(sheet.problems) == 1 and code.exercise == ("spread" if student == "public-case" else "running")
    result, seen = follow(code, code.listing)
    assert seen[: len(code.holds.history)] == code.holds.history and code.holds.repeats == (len(seen) > 1)
    changed[code.change.line - 1] = re.match(" *", changed[code.change.line - 1])[0] + code.change.text
    assert ast.literal_eval(code.change.before) == result != follow(code, changed)[0]
    assert eval(code.change.after) == pytest.approx(follow(code, changed)[0])
    assert not re.search("docstring|SOLUTION|UNUSED", "".join(code.listing))


@pytest.mark.parametrize("student", [*NOT_TRACEABLE, "=unreadable"])
def test_code_that_makes_no_fair_question_gets_a_second_problem(made, student):
    sheet = made[1][student]
    assert sheet.own_code is None and [problem.title for problem in sheet.problems] == ["Adding", "Spreading"]


def test_the_code_is_confined(made):
    if not set(available()) - {"none"}:
        pytest.skip("there is no confinement here")
    assert made[1]["reads-the-seed"].own_code is None and not made[0].warnings


def test_only_the_key_has_answers_and_text_stays_text(made):
    check, sheets, files = made
    paper, key = files.sheets.read_text(), files.key.read_text()
    assert not {"absent", "excused", "team"} & sheets.keys()
    assert paper.count("<article") == key.count("<article") == len(sheets)
    assert len({repr(sheet.problems[0]) for sheet in check.sheets}) == len(sheets)
    for secret in ("Worked.", *sheets["right"].problems[0].answers.values(), sheets["right"].own_code.change.after):
        assert secret in key and secret not in paper
    assert "&lt;script&gt;\\u202e" in paper and not re.search("<script|<b>|\u202e|nobody else", paper + key)
    rows = list(csv.reader(files.marks.read_text().splitlines()))
    assert rows[1] == ["'=unreadable", "sums", "check", "", ""] and len(rows) == len(sheets) + 1


@pytest.mark.slow
def test_the_fullest_sheet_prints_on_one_page(made, course, tmp_path):
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("there is no chromium")
    check, sheet = made[0], made[1]["right"]
    code = sheet.own_code.model_copy(update={"listing": ["m" * 100] * 31, "call": "call\n" * 6})
    problems = [p.draw("") for name in course.names for p in read_by_hand(course.assignment(name)).problems]
    sheets = [replace(sheet, problems=[problem], own_code=code) for problem in problems]
    sheets += [replace(sheet, problems=[problem] * 2, own_code=None) for problem in problems]
    with playwright.sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=chromium).new_page()
        page.goto(write_check(tmp_path, replace(check, sheets=sheets)).sheets.as_uri())
        for paper in ("A4", "Letter"):
            assert len(re.findall(rb"/Type /Page\b", page.pdf(format=paper))) == len(sheets)


def test_from_a_notebook_to_a_sheet_with_no_result_touched(tmp_path, monkeypatch):
    course, out = write_course(tmp_path / "course"), tmp_path / "out"
    cells = [{"cell_type": "code", "source": source} for source in ("%time x = 1", LOOP)]  # SCALE is in the prelude.
    write_tree(tmp_path / "class", {"notebook/my work.ipynb": json.dumps({"cells": cells}).encode()})
    monkeypatch.chdir(course.root)
    run_here("grade", "sums", tmp_path / "class", "--out", out)
    before = read_tree(out)
    said = " ".join(run_here("check", out).split())
    assert "1 with questions" in said and "check = 5" in said
    after = read_tree(out)
    assert after.items() >= before.items() and len(after) == len(before) + 3
    assert b"SCALE = 1" in after["check-sheets.html"] and b"my work.ipynb, cell 2, line" in after["check-key.html"]


@pytest.fixture
def codeless(tmp_path):
    write_result(tmp_path / "out", "a", status="unreadable")
    return tmp_path / "out"


def test_numbers_follow_the_seed_and_the_sitting(codeless, tmp_path, monkeypatch):
    course = write_course(tmp_path / "course")

    def problems(**options):
        return sheets_for(codeless, course, **options).sheets[0].problems

    first = problems()
    assert problems() == first != problems(sitting=2) and problems(first=["spreading"]) == first[::-1]
    monkeypatch.setenv("SEQLAB_SEED", "public")
    assert problems() != first and "public seed" in sheets_for(codeless, course).warnings[0]


def test_a_skipped_exercise_sets_no_problem(codeless, tmp_path):
    check = sheets_for(codeless, write_course(tmp_path / "course", "[assignments.sums]\nskip = ['running']"))
    assert [problem.title for problem in check.sheets[0].problems] == ["Spreading"]
    assert "1 of the sheets lack a part" in check.warnings[0]


def test_the_key_to_printed_sheets_is_never_written_over(codeless, tmp_path):
    course = write_course(tmp_path / "course")
    first = write_check(codeless, sheets_for(codeless, course))
    printed = first.sheets.read_text(), first.key.read_text()
    assert write_check(codeless, sheets_for(codeless, course)) == first
    for _ in range(2):
        other = write_check(codeless, sheets_for(codeless, course, first=["spreading"]))
        assert (other.key.name, other.marks) == ("check-v2-key.html", first.marks)
    assert (first.sheets.read_text(), first.key.read_text()) == printed
    assert "version 2" in other.sheets.read_text() and "version 2" in other.key.read_text()


@pytest.mark.parametrize("filled", ["student,assignment,item,value,comment\na,sums,check,4,\n", "Marks\nStudent;Value\na;0\n", "notes"])  # fmt: skip
def test_marks_that_staff_typed_are_never_written_over(codeless, tmp_path, filled):
    course = write_course(tmp_path / "course")
    marks = write_check(codeless, sheets_for(codeless, course)).marks
    write_result(codeless, "b", status="unreadable")
    assert "b,sums,check" in write_check(codeless, sheets_for(codeless, course)).marks.read_text()
    marks.write_text(filled)
    write_check(codeless, check := sheets_for(codeless, course))
    assert marks.read_text() == filled and "left as it is" in check.warnings[-1]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('@problem("spread")', '@problem("sprad")', "Did you mean 'spread'"),
        ("return rng.sample", "return rng.simple", "adding raised at line 5: AttributeError"),
        ('return Problem("Adding"', 'Problem("Adding"', "returned None 2000 times"),
        ('return Problem("Adding"', 'return ("Adding"', "must return a Problem"),
        ("def numbers(rng):", "def numbers(rng)", "SyntaxError"),
        (BY_HAND, "", "There is nothing to ask about sums"),
    ],
    ids=range(6),
)
def test_an_authors_slip_is_named(codeless, tmp_path, old, new, message):
    course = write_course(tmp_path / "course")
    (course.root / "solutions/sums/by_hand.py").write_text(BY_HAND.replace(old, new))
    with pytest.raises(UserError, match=message):
        sheets_for(codeless, course)


def test_bad_arguments_are_named(codeless, tmp_path):
    course = write_course(tmp_path / "course")
    with pytest.raises(UserError, match="holds no result"):
        sheets_for(tmp_path / "nowhere", course)
    with pytest.raises(UserError, match="Did you mean 'adding'"):
        sheets_for(codeless, course, first=["addin"])


def test_points_for_the_check_are_announced_and_ask_for_no_answer(tmp_path):
    off = write_course(tmp_path / "off").assignment("sums")
    on = write_course(tmp_path / "on", "[assignments.sums]\ncheck = 5").assignment("sums")
    assert (on.manifest, on.blanks) == (off.manifest, off.blanks) and off.marked_by_staff == []
    assert [(part.name, part.points) for part in on.marked_by_staff] == [("check", 5)]
    assert "worth 5 more" in points_table(on, None) and "five-minute" not in points_table(off, None)
    assert "share 10 seconds (`spread` has 3)" in points_table(off, None)
    for bad in ("true", "-1", "'5'"):
        with pytest.raises(UserError, match=r"assignments\.sums\.check"):
            write_course(tmp_path / "bad", f"[assignments.sums]\ncheck = {bad}").assignment("sums")


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (np.array([[1.0, -math.inf], [0.25, -0.0]], np.float32), "[[1, -inf], [0.25, 0]]"),
        ({"b": (np.float32(2 / 3), {2, 1})}, "{'b': (2/3, {1, 2})}"),
        *((value, None) for value in (math.log(2), math.nan, 1e-30, 10**400, list(range(13)), np.zeros(10**5), object(), "x" * 99)),
    ],
    ids=range(10),
)  # fmt: skip
def test_only_small_round_data_is_an_answer(value, text):
    assert written(value) == text


def test_a_row_marks_the_check_for_one_student(tmp_path):
    course = write_course(tmp_path / "course", "[assignments.sums]\ncheck = 5")
    table = course.root / "adjustments.csv"
    table.write_text("student,assignment,item,value,comment\na,sums,check,4,\nb,sums,check,,\nb,sums,group,a,\n")
    policy = Class(course.assignment("sums"))
    marked = policy.apply(Result(assignment="sums", student="a", score=10, max_score=10))
    (partner,) = policy.absent()
    assert (marked.total, marked.max_total, partner.total, partner.unmarked) == (14, 15, 10, [])
    pages = feedback_html(marked, "full") + feedback_html(partner, "full") + staff_html(marked)
    assert "Five-minute check (out of 5)" in pages and "not marked" in pages and "No answer" not in pages
    with pytest.raises(UserError, match="there is no item 'check'"):
        Class(write_course(course.root).assignment("sums"))
