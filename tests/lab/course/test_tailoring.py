"""What `[assignments.HW]` does to an assignment, and what it refuses."""

import pytest
from platform_course import make_course

from seqlab.core.errors import UserError
from seqlab.core.files import read_tree, write_tree
from seqlab.course.folder import Course
from seqlab.course.trimming import trim_tests
from seqlab.runs.keys import suite_key


@pytest.fixture
def dates(tmp_path):
    root = make_course(tmp_path).root

    def tailored(lines, table="dates"):
        (root / "seqlab.toml").write_text(f"format = 1\n[assignments.{table}]\n{lines}\n")
        return Course(root).assignment("dates")

    return tailored


@pytest.fixture(scope="module")
def bundled(course, tmp_path_factory):
    root = tmp_path_factory.mktemp("bundled")
    for side in ("assignments", "solutions"):
        write_tree(root / side, read_tree(course.root / side))

    def tailored(settings):
        (root / "seqlab.toml").write_text(f"format = 1\n{settings}\n")
        return Course(root)

    return tailored


def points(assignment):
    return {part.name: part.points for part in [*assignment.manifest.exercises, *assignment.manifest.written]}


@pytest.mark.parametrize(
    ("lines", "expected", "max_score"),
    [
        ("", {"is_leap": 10, "days_in": 5, "why": 3}, 15),
        ("skip = ['days_in']", {"is_leap": 10, "why": 3}, 10),
        ("skip = ['why']", {"is_leap": 10, "days_in": 5}, 15),
        ("only = ['is_leap']", {"is_leap": 10}, 10),
        ("only = ['is_leap']\nextra = ['days_in']", {"is_leap": 10, "days_in": 5}, 10),
        ("points = { days_in = 0.5, why = 1 }", {"is_leap": 10, "days_in": 0.5, "why": 1}, 10.5),
        ("give = ['days_in']", {"is_leap": 10, "why": 3}, 10),
    ],
)
def test_points_follow_the_settings(dates, lines, expected, max_score):
    assert points(dates(lines)) == expected
    assert dates(lines).max_score == max_score


@pytest.mark.parametrize(
    ("lines", "on"),
    [("", False), ("extra = ['days_in']", True), ("points.days_in = 1", True), ("skip = ['why']", False)],
)
def test_an_optional_exercise_is_off_until_it_is_named(dates, lines, on):
    path = dates("").public / "assignment.toml"
    path.write_text(path.read_text().replace("points = 5,", "points = 5, optional = true,"))
    assert ("days_in" in points(dates(lines))) == on
    assert ("days.py" in dates(lines).blanks) == on


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("skip = ['isleap']", r"\[assignments.dates\] skip: .* Did you mean 'is_leap'\?"),
        ("points = { zebra = 1 }", "It has: is_leap, days_in, why"),
        ("skip = ['days_in']\nextra = ['days_in']", "which `skip` leaves out"),
        ("only = ['is_leap']\npoints.days_in = 2", "which `only` leaves out"),
        ("points.days_in = 0", "put it in `skip`"),
        ("extra = ['why']", "is a written question"),
        ("extra = ['is_leap', 'days_in']", "no exercise that counts"),
        ("skip = true", "leaves dates out"),
        ("skip = ['is_leap']", r'(?s)keeps days_in, which cannot do without is_leap.*give = \["is_leap"\]'),
    ],
)
def test_a_bad_setting_says_what_to_do(dates, lines, message):
    with pytest.raises(UserError, match=message):
        dates(lines)


def test_a_misspelt_assignment_is_not_ignored(dates):
    with pytest.raises(UserError, match=r"Did you mean 'dates'\?"):
        dates("skip = ['why']", table="date")


def test_an_answer_that_uses_a_secret_helper_is_not_given(dates):
    with pytest.raises(UserError, match="it uses _secret_divides"):
        dates("give = ['is_leap']")


def test_the_cache_notices_tailoring(dates):
    changes = ["", "skip = ['days_in']", "extra = ['days_in']", "points.days_in = 6"]
    assert len({suite_key(dates(lines)) for lines in changes}) == len(changes)
    assert suite_key(dates("[late]\npercent_per_day = 5")) == suite_key(dates(""))


def test_a_test_that_calls_a_skipped_exercise_is_found(bundled):
    with pytest.raises(UserError, match="keeps train, which cannot do without build_tagger"):
        bundled("[assignments.hw5_ner]\nskip = ['build_tagger']").assignment("hw5_ner")


def test_a_later_assignment_answers_for_what_it_needs(bundled):
    skip = "[assignments.hw4_crf]\nskip = ['marginals']\n"
    assert "marginals" not in points(bundled(skip).assignment("hw4_crf"))
    with pytest.raises(UserError, match="keeps token_entropy, which cannot do without marginals of hw4_crf"):
        bundled(skip).assignment("hw5_ner")
    last = bundled(f"{skip}[assignments.hw5_ner]\nskip = ['token_entropy']").assignment("hw5_ner")
    assert "from crf import log_partition, viterbi\n" in last.stubs["active"]


def test_a_module_with_only_given_answers_is_given_code_later_too(bundled):
    course = bundled(
        "[assignments.hw1_spans]\nskip = true\ngive = ['bio_encode']\n[assignments.hw5_ner]\nonly = ['vote']"
    )
    assert "hw1_spans" not in course.names
    last = course.assignment("hw5_ner")
    assert last.manifest.earlier == {} and last.manifest.exercise("vote").needs == []


def test_the_files_for_gradescope_are_a_course_with_the_same_tailoring(bundled, tmp_path):
    settings = "[assignments.hw2_hmm]\nskip = true\n[assignments.hw4_crf]\ngive = ['marginals']\n"
    last = bundled(f"{settings}[assignments.hw5_ner]\nskip = ['vote']").assignment("hw5_ner")
    write_tree(tmp_path, last.course_files())
    assert Course(tmp_path).assignment("hw5_ner").manifest == last.manifest


TESTS = """from seqcheck import case, exercise, fail

LONG = [1] * 99
SHARED = 2


def helper():
    fail(LONG)


# About the test.
@exercise("gone", weight=2)
def test_gone(student):
    helper(SHARED)


CASES = {
    "kept": [case("é")],  # Stays.
    # Goes.
    "gone": (
        [case(1)] + [case(2)]
    ),
}
SHORT = {"é": 0, "gone": 1, "kept": 2}
CASES["gone"] = [case(3)]
CASES["more"] = [case(4)]
"""


def test_tests_and_cases_go_with_all_that_only_they_used():
    assert trim_tests(TESTS, ["gone"], imported=["SHARED"]) == (
        'from seqcheck import case\n\nSHARED = 2\n\n\nCASES = {\n    "kept": [case("é")],  # Stays.\n}\n'
        'SHORT = {"é": 0,  "kept": 2}\nCASES["more"] = [case(4)]\n'
    )
