"""Bonuses, changes, excuses, `*`, extra credit and voided tests."""

import shutil
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from term_samples import ROSTER, policy_of, result

from seqlab.core.errors import UserError
from seqlab.core.exercise_result import ExerciseResult
from seqlab.core.result import Adjustment
from seqlab.marks.adjustments import voided_tests

DAY_LATE = datetime(2027, 3, 14, 9, tzinfo=ZoneInfo("America/New_York"))
TESTS = {
    ("is_leap", "Centuries are `common` years"),
    ("is_leap", "Recent years (2020)"),
    ("is_leap", "Recent years (2024)"),
    ("is_leap", "It is quick"),
    ("days_in", "It is quick"),
}


@pytest.fixture
def load(calendar):
    return lambda *args, **more: policy_of(calendar, *args, **more)


@pytest.mark.parametrize(
    ("rows", "total"),
    [
        ("is_leap,+2", 6),
        ("is_leap,'+ 2", 6),
        ("is_leap,−1.5", 2.5),
        ("is_leap,2", 2),
        ("is_leap,+9", 10),
        ("is_leap,-9", 0),
        ("is_leap,+1|is_leap,7|is_leap,+0.5", 8.5),
        ("why_leap,+2", 6),
        ("bonus,2|bonus,+20", 26),
        ("bonus,-1|deduction,1|deduction,-0.5", 1.5),
        ("bonus,-6|bonus,3", 1),
        ("Deduction,50", 0),
        ("bonus,2|total,3", 3),
    ],
)
def test_points_added_and_taken(load, rows, total):
    applied = load("".join(f"s1,calendar,{row},\n" for row in rows.split("|"))).apply(result("s1", 4))
    assert (applied.score, applied.total) == (4, total)
    assert applied.score + sum(item.points or 0 for item in applied.adjustments) == total


def test_what_may_be_a_slip_of_the_hand_is_said(load):
    policy = load("s1,calendar,is_leap,2,\ns2,calendar,is_leap,+5,\n" + "s3,calendar,bonus,1,Talk\n" * 2, settings="")
    lowered, capped, doubled = (policy.apply(result(student)) for student in ("s1", "s2", "s3"))
    assert "lowers is_leap from 8 to 2" in lowered.flags[0]
    assert "only as far as 10" in capped.flags[0]
    assert doubled.total == 10 and "line 5 repeats" in policy.warnings()[0]


def test_lateness_takes_from_extra_credit_and_not_from_a_bonus(load):
    work = result("s1", submitted_at=DAY_LATE)
    work.exercises.append(ExerciseResult(name="more", score=2, max_score=3, status="failed", extra=True))
    applied = load("s1,calendar,bonus,5,\n").apply(work)
    assert (applied.score, applied.max_score, applied.total, applied.max_total) == (8, 10, 14, 15)
    assert [(item.kind, item.item, item.points) for item in applied.adjustments if item.points] == [
        ("extra", "more", 2),
        ("late", None, -1),
        ("bonus", None, 5),
    ]


def test_a_row_for_everyone_yields_to_a_students_own_and_gives_the_absent_nothing(load):
    rows = "*,*,why_leap,1,\n*,calendar,why_leap,2,\n007,*,why_leap,3,\n*,calendar,bonus,1,\n007,calendar,bonus,2,\n"
    policy = load(rows, ROSTER + "s3,Other,\n", "")
    seen = [policy.apply(result("007")), policy.apply(result("s3"))]
    assert [(r.total, r.flags) for r in (*seen, *policy.absent())] == [(14, []), (11, []), (None, [])]
    assert policy.warnings() == []


def test_the_latest_extension_holds(load):
    policy = load("s1,*,extension,1 hour,\n*,calendar,extension,1 day,\n")
    assert policy.apply(result("s1", submitted_at=DAY_LATE)).total == 8


def test_a_row_for_all_term_passes_over_assignments_that_it_cannot_bear_on(load, calendar):
    for side in ("assignments", "solutions"):
        shutil.copytree(calendar.root / side / "calendar", calendar.root / side / "other")
    manifest = calendar.root / "assignments/other/assignment.toml"
    manifest.write_text(manifest.read_text().replace("is_leap", "days_in"))
    assert load("s1,*,days_in,3,\ns1,*,extension,2 days,\n", settings="").apply(result("s1")).total == 8


def test_an_exercise_that_is_named_like_a_ruling_is_still_that_exercise(load, calendar):
    manifest = calendar.root / "assignments/calendar/assignment.toml"
    manifest.write_text(manifest.read_text() + '\n[[written]]\nname = "bonus"\npoints = 2\nprompt = "More?"\n')
    applied = load("s1,calendar,bonus,2,\n").apply(result("s1"))
    assert [(item.kind, item.item) for item in applied.adjustments if item.points] == [("written", "bonus")]


@pytest.mark.parametrize("value", ["", "Yes", "TRUE", "EX"])
def test_an_excused_student_has_no_total(load, value):
    policy = load(f"*,calendar,excused,{value},\ns3,calendar,excused,no,\n", ROSTER + "s3,Other,\n")
    seen = [policy.apply(result("007", submitted_at=DAY_LATE, answers={"why_leap": "So."})), policy.apply(result("s3"))]
    assert [(r.excused, r.total, r.unmarked) for r in (*seen, *policy.absent())] == [
        (True, None, []),
        (False, 8, []),
        (True, None, []),
    ]


def test_a_ruling_on_a_hand_in_that_is_no_students_reaches_every_member(load):
    policy = load("007,calendar,group,team,\ns2,*,group,team,\nteam,calendar,total,3,\ns2,calendar,total,4,\n", ROSTER)
    group = policy.apply(result("team"))
    assert [(r.group, r.group_only, r.total) for r in (group, *policy.absent())] == [
        ("team", True, 3),
        ("team", False, 3),
        ("team", False, 4),
    ]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("s1,calendar,total,+2,", "use the item 'bonus'"),
        ("s1,calendar,is_leap,+11,", "worth 10"),
        ("s1,calendar,why_leap,-1,", "not a number from 0 up"),
        ("s1,calendar,why_leap,2027-04-05,", "write just 4"),
        ("s1,calendar,bonus,10%,", "not a number"),
        ("s1,calendar,bonus,--1,", "not a number"),
        ("s1,calendar,excused,Ill,", "reason goes in the comment"),
        ("s1,calendar,void,It is quick,", "whole class"),
        ("*,calendar,void,,", "must name the test"),
        ("*,calendar,group,s1,", "needs one student"),
        ("s1,calendar,slip days,2,", "whole term"),
        ("s1,*,slip days,1.5,", "whole number"),
        ("s1,*,is_laep,1,", "no item 'is_laep'"),
        ("s1,,bonus,1,", "no assignment ''"),
    ],
)
def test_a_wrong_ruling_says_why(load, row, cause):
    with pytest.raises(UserError, match=f"line 2.*{cause}"):
        load(row)


@pytest.mark.parametrize(
    ("value", "count"),
    [("centuries are common years.", 1), ("is_leap:It is quick", 1), ("Recent years (2024)", 1), ("Recent years", 2)],
)
def test_a_void_names_a_test_as_a_page_shows_it(load, value, count):
    voided = voided_tests(load(f"*,calendar,void,{value},").tables.voids, TESTS)
    assert len(voided) == count and voided <= TESTS and dict(voided).keys() == {"is_leap"}


@pytest.mark.parametrize(
    ("value", "cause"),
    [("It is quick", "several.*\n  days_in: It is quick"), ("Centuries", "nearest are:\n  is_leap: Centuries")],
)
def test_a_void_that_names_no_one_test_lists_those_it_could_mean(load, value, cause):
    with pytest.raises(UserError, match=f"line 2: .*{cause}"):
        voided_tests(load(f"*,calendar,void,{value},").tables.voids, TESTS)


def test_adjustments_of_the_first_release_get_their_fields():
    labels = [("written", "why (out of 5)"), ("late", "12 days late: 50% off"), ("override", "Total set to 3 by staff")]
    written, late, total = (Adjustment(kind=kind, label=label) for kind, label in labels)
    assert (written.item, late.days, total.final, total.item) == ("why", 12, True, None)
    assert result("s1", answers={"why": "So."}, adjustments=[written]).unmarked == ["why"]
