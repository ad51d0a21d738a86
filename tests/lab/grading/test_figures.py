"""A figure that a test measures, from the judge to the record, the class report and Gradescope."""

import math
import re

import pytest
from platform_course import NO_CENTURIES, make_course, modules
from term_samples import report_of

from seqcheck import measure
from seqcheck.core.suite import collecting_figures
from seqlab.core.exercise_result import ExerciseResult, Figure
from seqlab.core.files import write_tree
from seqlab.core.result import RESULT, Result
from seqlab.course.settings import Settings
from seqlab.grading.grader import Grader
from seqlab.intake.submission import Submission
from seqlab.platforms.gradescope.results import gradescope_results

HIDDEN = '''
from seqcheck import exercise, expect, measure

@exercise("is_leap")
def test_count(student):
    """Four centuries"""
    count = sum(student.is_leap(year) for year in range(1, 401))
    measure("Wrong years", count - 97, lowest_first=True)
    expect(count, 97)

@exercise("days_in")
def test_sum(student):
    """The days of four centuries"""
    days = sum(student.days_in(year) for year in range(1, 401))
    measure("Days", days)
    expect(days, 146097)
'''
VISIBLE = '''
from seqcheck import exercise, expect, measure

@exercise("days_in")
def test_common(student):
    """2025"""
    measure("Common year", days := student.days_in(2025))
    expect(days, 365)
'''


@pytest.fixture(scope="module")
def grader(tmp_path_factory):
    course = make_course(tmp_path_factory.mktemp("course"))
    tests = {"solutions/dates/hidden/test_more.py": HIDDEN, "assignments/dates/tests/test_common.py": VISIBLE}
    write_tree(course.root, {name: text.encode() for name, text in tests.items()})
    with Grader.for_own_code(course.assignment("dates")) as grader:
        yield grader


def grade(grader, **code):
    return grader.grade(Submission.of_texts("s", {name[:-3]: text.decode() for name, text in modules(**code).items()}))


def figures(result):
    return {figure.name: figure.value for exercise in result.exercises for figure in exercise.figures}


@pytest.fixture(scope="module")
def buggy(grader):
    return grade(grader, is_leap=NO_CENTURIES)


def test_only_finite_numbers_are_kept_and_only_in_grading():
    measure("before", 1)
    with collecting_figures() as found:
        for name, value in [("a", 1), ("a", 2), ("b", math.nan), ("c", -math.inf)]:
            measure(name, value)
    assert found == {"a": (2.0, False)}
    with pytest.raises(TypeError):
        measure("a", None)


def test_a_figure_outlives_a_failure_and_comes_from_the_run_that_counts(buggy):
    assert [(e.status, e.replaced) for e in buggy.exercises] == [("failed", []), ("passed", ["is_leap"])]
    assert figures(buggy) == {"Wrong years": 3, "Common year": 365, "Days": 146097}
    assert Result.model_validate_json(buggy.model_dump_json()) == buggy


def test_no_figure_is_left_from_another_student_or_set_by_the_student(grader, buggy):
    forger = "def is_leap(year):\n    import seqcheck\n    seqcheck.measure('Wrong years', -1)\n    raise KeyError\n"
    assert "Wrong years" not in figures(grade(grader, is_leap=forger))


def board(result, hidden, feedback="full", visible_run=None):
    settings = Settings.model_validate({"format": 1, "feedback": feedback, "gradescope": {"hidden": hidden}})
    return gradescope_results(result, settings, "", visible_run).get("leaderboard")


COMMON_YEAR = {"name": "days_in: Common year", "value": 365, "order": "desc"}


def test_gradescope_gets_a_leaderboard(buggy):
    assert board(buggy, "visible") == [
        {"name": "is_leap: Wrong years", "value": 3, "order": "asc"},
        COMMON_YEAR,
        {"name": "days_in: Days", "value": 146097, "order": "desc"},
    ]
    assert board(None, "visible") is None


@pytest.mark.parametrize(
    ("hidden", "feedback"),
    [("after_due_date", "full"), ("after_published", "full"), ("hidden", "full"), ("visible", "points")],
)
def test_a_leaderboard_shows_nothing_that_is_concealed(buggy, hidden, feedback):
    assert board(buggy, hidden, feedback) == [COMMON_YEAR]


def test_a_concealed_leaderboard_comes_from_the_run_without_hidden_tests(buggy):
    visible_run = buggy.model_copy(deep=True)
    visible_run.exercises[1].figures[0].value = 7
    assert board(buggy, "after_published", visible_run=visible_run) == [COMMON_YEAR | {"value": 7}]


@pytest.mark.parametrize(
    ("lowest_first", "expected"),
    [(False, ["1 d 12", "2 a 9.5", "2 c 9.5", "4 b -1"]), (True, ["1 b -1", "2 a 9.5", "2 c 9.5", "4 d 12"])],
)
def test_the_class_report_ranks_with_ties(grader, tmp_path, lowest_first, expected):
    values = {"a": [9.5], "b": [-1], "c": [9.5], "d": [12], "without": [], "group": [99]}
    for student, own in values.items():
        found = [Figure(name="<b>Speed", value=value, hidden=True, lowest_first=lowest_first) for value in own]
        exercise = ExerciseResult(name="is_leap", score=10, max_score=10, status="passed", figures=found)
        result = Result(assignment="dates", student=student, score=10, max_score=15, exercises=[exercise])
        result.name, result.group_only = "<i>", student == "group"
        write_tree(tmp_path / student, {RESULT: result.model_dump_json().encode()})
    section = report_of(tmp_path, grader.assignment).partition("Ranking: ")[2].partition("<h2")[0]
    rows = re.findall(r'<tr><td class="number">(\d+)<.*?html">(\w+)<.*"number">(.+?)</td></tr>', section)
    assert [" ".join(row) for row in rows] == expected
    assert "4 of 5 graded" in section
    assert not re.search("<[bi]>", section)
