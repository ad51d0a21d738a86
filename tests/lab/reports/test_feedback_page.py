"""What the student's page, the staff's page and the text for other systems say."""

import html
import json
import re
import typing

import pytest

from seqcheck.core.display import with_returned
from seqcheck.core.manifest import Written
from seqcheck.core.picture import Grid, Spans
from seqcheck.source.program import notebook_source
from seqlab.core.exercise_result import Check, Evidence, ExerciseResult, Failure, Location
from seqlab.core.result import Adjustment, Result
from seqlab.course.settings import Settings
from seqlab.platforms.gradescope.results import gradescope_results
from seqlab.reports.feedback import exercise_text, feedback_html, staff_html
from seqlab.reports.listing import Listings

SUMS = '''def unrelated():
    return "elsewhere"


def total(numbers):
    """Add them up.

    def not_a_function():
    """
    found = 0
# a comment at the margin
    for number in numbers[1:]:
        found += number
    return found


class Tally:
    def first(self):
        return 1

    def second(
        self,
    ):
        return 2 < 1
'''
CODE = {"sums.py": SUMS}


def at(*lines, file="sums.py", evidence="repair", cell=None):
    return Location(file=file, lines=list(lines), evidence=evidence, cell=cell)


def check(title="Adds", hidden=False, passed=False, **more):
    return Check(title=title, hidden=hidden, points=5, passed=passed, **more)


def result_with(exercise=None, **more):
    fields = {"name": "total", "score": 6, "max_score": 10, "status": "failed", "checks": [check()]} | (exercise or {})
    earlier = ExerciseResult(name="earlier", score=0, max_score=5, status="failed")
    exercises = [earlier, ExerciseResult(**fields)]
    return Result(assignment="sums", student="s", score=6, max_score=15, exercises=exercises, **more)


def words(page):
    page = re.sub(r"</(p|pre|div|td)>", " ", page)
    return " ".join(html.unescape(re.sub(r"<style>.*?</style>|<[^>]*>", "", page, flags=re.DOTALL)).split())


def student_views(result, level="full"):
    shown = result.for_student(level)
    return [words(feedback_html(result, level, CODE)), words(exercise_text(shown.exercises[1], shown, CODE))]


def marked(page):
    return [(int(n), html.unescape(text).strip()) for n, text in re.findall(r'<mark data-n="(\d+)"[^>]*>([^<]*)', page)]


@pytest.mark.parametrize(
    ("line", "numbers"), [(12, [5, None, 10, 11, 12, 13, 14]), (24, [21, 22, 23, 24]), (17, [15, 16, 17, 18, 19])]
)
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_an_excerpt_is_the_function_around_the_line_without_its_docstring(line, numbers, ending):
    excerpt = Listings({"sums.py": SUMS.replace("\n", ending)}).around(at(line))
    assert [shown.number for shown in excerpt.lines] == numbers
    assert [shown.number for shown in excerpt.lines if shown.marked] == [line]


def test_a_long_or_broken_function_is_cut_and_a_line_that_is_not_there_gives_nothing():
    listings = Listings({"sums.py": "def f(:\n" + "    x = 1\x0c\u202e\n" * 500})
    assert [line.number for line in listings.around(at(1)).lines] == list(range(1, 8))
    assert listings.around(at(300)).lines[-1].text == "    x = 1\\x0c\\u202e"
    assert listings.around(at(900)) is listings.around(at(1, file="other.py")) is listings.around(at(1, cell=2)) is None


def test_a_line_of_a_notebook_is_counted_within_its_cell():
    cells = [("code", "x = 1\ny = 2"), ("markdown", "Words"), ("code", "%time z = 3\ndef total(n):\n    return n")]
    text = json.dumps({"cells": [{"cell_type": kind, "source": source} for kind, source in cells]})
    code = {"hw.ipynb": notebook_source("hw.ipynb", text).text}
    result = result_with({"location": at(3, file="hw.ipynb", cell=3)})
    page = feedback_html(result, "full", code)
    assert "hw.ipynb, cell 3, line 3" in words(page)
    assert marked(page) == [(3, "return n")]
    assert marked(staff_html(result, code)) == [(3, "return n")] * 2


def test_a_student_sees_the_line_and_only_staff_see_the_edit():
    hidden = check("Long lists", hidden=True, failure=Failure(call="total(SECRET_INPUT)"))
    exercise = {"location": at(12), "edit": "+SECRET_EDIT", "output": "SECRET_PRINT", "checks": [hidden]}
    result = result_with(exercise, flags=["SECRET_FLAG"])
    assert marked(feedback_html(result, "hints", CODE)) == [(12, "for number in numbers[1:]:")]
    for view in student_views(result):
        assert "sums.py, line 12. Checked" in view and "numbers[1:]" in view
        assert "SECRET" not in view and "elsewhere" not in view
    assert not any("sums.py" in view or "numbers" in view for view in student_views(result, "points"))
    staff = words(staff_html(result, CODE))
    assert all(text in staff for text in ["SECRET_EDIT", "SECRET_INPUT", "SECRET_PRINT", "SECRET_FLAG", "elsewhere"])


def test_each_kind_of_evidence_has_its_own_words():
    kinds = typing.get_args(Evidence)
    views = [student_views(result_with({"location": at(12, evidence=kind)}))[0] for kind in kinds]
    assert len(set(views)) == len(kinds)
    assert ["Checked" in view for view in views] == [kind == "repair" for kind in kinds]


@pytest.mark.parametrize(
    ("exercise", "said"),
    [
        ({"near_miss": 2, "checks": [check()]}, "with two slips"),
        ({"rung": "typo", "checks": [check()]}, "right but for spelling"),
        ({"first_wrong": "yours  1\nright  2"}, "yours 1 right 2"),
        ({"extra": True}, "This is extra credit"),
        ({"checks": [check(passed=True, voided=True)]}, "One test was voided"),
        ({"checks": [check(at_most=0.25)]}, "at most 25% of the points"),
        ({"replaced": ["earlier", "first.py"]}, "a correct earlier and first.py in place of yours"),
        ({"replaced": ["_helper"]}, "your _helper mended"),
    ],
)
def test_every_view_explains_the_result(exercise, said):
    assert all(said in view.replace("`", "") for view in student_views(result_with(exercise)))
    assert not any(said in view.replace("`", "") for view in student_views(result_with()))


@pytest.mark.parametrize(
    ("actual", "said"),
    [
        ("(1, 2)", "Expected 3 Your code gave (1, 2)"),
        ("2", "Your code gave (1, 2) The test expected 3 The test found 2"),
    ],
)
def test_your_code_gave_is_what_it_returned(actual, said):
    failure = Failure(call=with_returned("total([1, 2])", (1, 2)), expected="3", actual=actual)
    assert said in student_views(result_with({"checks": [check(failure=failure)]}))[0]


def test_the_headline_is_the_total_and_a_ruling_is_on_its_exercise():
    adjustments = [
        Adjustment(kind="override", label="total set to 9 by staff", item="total", points=3, comment="Fair point"),
        Adjustment(kind="written", label="why (out of 5)", item="why"),
        Adjustment(kind="written", label="how (out of 5)", item="how"),
    ]
    result = result_with(adjustments=adjustments, answers={"why": "Because."}, total=9, max_total=25)
    page = feedback_html(result, "points")
    assert '"score">9 / 25</span>\nso far' in page
    assert "how (out of 5) No answer was found." in words(page) and words(page).count("No answer") == 1
    section = words(re.search(r'<section id="total">.*?</section>', page, re.DOTALL)[0])
    assert "9 / 10" in section and "The autograder gave 6. Fair point" in section
    assert '"score">Excused' in feedback_html(result_with(excused=True), "points")


def test_staff_see_the_questions_the_answers_and_the_papers():
    questions = [Written("why", 5, "Why <is> it so?"), Written("how", 5, "How?")]
    result = result_with(answers={"why": "<b>Because.</b>"}, papers=["papers/a #1.pdf"])
    page = staff_html(result, CODE, questions, links=True)
    assert "Why <is> it so? <b>Because.</b>" in words(page) and "How? No answer was found." in words(page)
    assert 'href="papers/a%20%231.pdf"' in page and 'href="../report.html' in page
    assert "found += number" in words("".join(re.findall(r"<aside>.*?</aside>", page, re.DOTALL)))
    assert "report.html" not in staff_html(result) + feedback_html(result, "full")


def test_gradescope_shows_a_faulty_line_no_sooner_than_the_hidden_tests():
    def entries(*checks):
        result = result_with({"score": 0, "max_score": 5 * len(checks), "location": at(12), "checks": list(checks)})
        tests = gradescope_results(result, Settings(format=1), code=CODE)["tests"]
        return [test["name"] for test in tests if ">   12 |     for number" in test["output"]]

    assert entries(check(), check(hidden=True)) == ["total: hidden tests"]
    assert entries(check()) == ["total: visible tests"]


def test_a_picture_of_the_run_is_stored_and_shown_only_with_full_feedback():
    grid = Grid("Your <table>", ["a"], ["b", "c"], [[1.5, "-inf"]], wrong=(0, 1), pointers=[[None, 0]], path=[0, 0])
    stored = result_with({"pictures": [grid, Spans("Yours", ["x"], {"yours": [("<i>", 0, 1)]})]}).model_dump_json()
    result = Result.model_validate_json(stored)
    page = feedback_html(result, "full")
    assert page.count("<svg") == 2 and "✗ −∞" in page and "Your <table>" not in page and "<i>" not in page
    assert "<svg" not in feedback_html(result, "hints")
