"""Rubrics, and the files that markers hand back."""

import openpyxl
import pytest
from term_samples import HEADER, ROSTER, policy_of, result, with_question, write

from seqlab.core.errors import UserError
from seqlab.marks.markers import alias
from seqlab.marks.rubric import read_rubrics
from seqlab.reports.feedback import feedback_html

RUBRIC = """# Marking

Be kind.

## why_leap (5 points)

| Item | Points | For | Students see |
|---|---|---|---|
| orbit | 2 | A year is 365.24 days | Gives the cause |
| rule | 3 | The secret of the centuries | |
| rude | -1 | Insults Gregory | yes |
"""
COLUMNS = "student,assignment,item,ticked,adjust,comment,marker,answer,saved,format\n"
ANSWERED = result("s1", answers={"why_leap": "The orbit."})


def row(ticked, marker="ta1", adjust="", comment="", student="s1", saved="10:00", seen=ANSWERED):
    key = seen.answer_key("why_leap")
    return f"{student},calendar,why_leap,{ticked},{adjust},{comment},{marker},{key},2027-03-20T{saved}:00.000Z,1\n"


@pytest.fixture
def load(calendar):
    def load(*files, rubric=RUBRIC, rows="", **more):
        marks = {f"marks-calendar-{number}.csv": COLUMNS + text for number, text in enumerate(files)}
        write(calendar.root, marks | {"solutions/calendar/rubric.md": rubric})
        return policy_of(calendar, rows, **{"settings": ""} | more)

    return load


def mark(applied):
    return next(item for item in applied.adjustments if item.kind == "written")


@pytest.mark.parametrize(
    ("ticked", "adjust", "points"),
    [("orbit rule", "", 5), ("RULE; rule;rude", "", 2), ("none", "", 0), ("rude", "", 0), ("orbit", "-0.5", 1.5), ("rule", "4", 5), ("", "", None)],
)  # fmt: skip
def test_ticks_become_points(load, ticked, adjust, points):
    assert mark(load(row(ticked, adjust=adjust)).apply(ANSWERED)).points == points


def test_a_changed_weight_and_tailored_points_reach_a_mark(load):
    before = load(row("orbit")).apply(ANSWERED)
    changed = load(rubric=RUBRIC.replace("| 2 |", "| 2.5 |"))
    assert (before.total, changed.apply(before).total) == (10, 10.5)
    assert "add up to 5.5" in changed.warnings()[0]
    assert load(settings="[assignments.calendar]\npoints = {why_leap = 10}").apply(ANSWERED).total == 12
    assert load(settings='[assignments.calendar]\nskip = ["why_leap"]').apply(ANSWERED).total == 8


@pytest.mark.parametrize(
    ("text", "items", "start"),
    [
        ("| Points | For |\n|--|--|\n| 2 | Names the orbit of Earth |\n| 3 | The rule |", {"names_the_orbit_of": 2, "the_rule": 3}, 0),
        ("1. Names the\n   orbit.\n2. The rule.", {"names_the_orbit": 2.5, "the_rule": 2.5}, 0),
        ("| Item | Points |\n|--|--|\n| No orbit | -2 |", {"no_orbit": -2}, 5),
        ("Use your judgement.", {}, 0),
    ],
)  # fmt: skip
def test_rubrics_without_names(calendar, text, items, start):
    write(calendar.root, {"solutions/calendar/rubric.md": f"## `why_leap` (5 points)\r\n\r\n{text}\n"})
    rubric = read_rubrics(with_question(calendar))["why_leap"]
    assert ({item.name: item.points for item in rubric.items}, rubric.start) == (items, start)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [("| 2 |", "| two |", "line 9: 'two'"), ("| rule |", "| orbit |", "line 10: 'orbit'"), ("365.24", "P(a | b)", "line 9: there are more cells")],
)  # fmt: skip
def test_a_wrong_rubric_stops_only_a_run_that_needs_it(load, old, new, message):
    assert load(rubric=RUBRIC.replace(old, new)).apply(ANSWERED).total == 8
    with pytest.raises(UserError, match=message):
        load(row("orbit"), rubric=RUBRIC.replace(old, new))


def test_each_bundled_rubric_adds_up_and_shows_students_nothing(course):
    for name in course.names:
        for rubric in read_rubrics(course.assignment(name)).values():
            assert sum(item.points for item in rubric.items) == rubric.question.points
            assert not any(item.shown for item in rubric.items)


def test_a_student_sees_only_what_the_rubric_shows(load):
    applied = load(row("orbit rule rude", comment="'=Well done")).apply(ANSWERED)
    assert mark(applied).comment == "✓ Gives the cause (2)\n✓ Insults Gregory (-1)\n=Well done"
    assert (mark(applied).marker, mark(applied).ticked) == ("ta1", ["orbit", "rule", "rude"])
    seen = applied.for_student("full").model_dump_json() + feedback_html(applied, "full")
    assert "Gives the cause" in seen and not any(word in seen for word in ("365.24", "centuries", "ta1", '"rule"'))


def test_a_conflict_is_named_and_counts_for_nothing_until_it_is_settled(load):
    policy = load(row("orbit"), row("rule", "ta2", saved="11:00"))
    applied = policy.apply(ANSWERED)
    assert (applied.total, applied.unmarked) == (8, ["why_leap"])
    for text in (applied.flags[0], policy.warnings()[0]):
        assert all(part in text for part in ("2 from ta1", "calendar-0.csv, line 2", "3 from ta2", "calendar-1.csv"))
    settled = load(rows="s1,calendar,why_leap,4,").apply(applied)
    assert (settled.total, settled.flags) == (12, [])


@pytest.mark.parametrize(("later", "points"), [(row("rule", saved="11:00"), 3), (row("", saved="11:00"), None), (row("orbit", "ta2"), 2)])  # fmt: skip
def test_a_second_download_or_an_equal_mark_is_no_conflict(load, later, points):
    applied = load(later, row("orbit")).apply(ANSWERED)
    assert (mark(applied).points, applied.flags) == (points, [])


def test_a_tick_that_has_left_the_rubric_is_not_a_lower_mark(load):
    applied = load(row("orbit gone")).apply(ANSWERED)
    assert mark(applied).points is None and "ticks 'gone'" in applied.flags[0]


def test_an_answer_that_changed_is_flagged_until_it_is_marked_again(load):
    rewrapped, changed = (result("s1", answers={"why_leap": text}) for text in ("The\r\norbit. ", "The moon."))
    policy = load(row("orbit"))
    assert policy.apply(rewrapped).flags == []
    for other in (changed, ANSWERED.model_copy(update={"papers_key": "another PDF"})):
        assert policy.apply(other).total == 10 and "changed since it was marked" in policy.apply(other).flags[0]
    again = load(row("orbit"), row("rule", "ta2", seen=changed)).apply(changed)
    assert (again.total, again.flags) == (11, [])


def test_so_is_one_that_was_marked_in_the_adjustments(load):
    policy, changed = load(rows="s1,calendar,why_leap,4,"), result("s1", answers={"why_leap": "The moon."})
    flagged = policy.apply(changed, policy.apply(changed, policy.apply(ANSWERED)))
    assert "changed since it was marked" in flagged.flags[0]
    assert load(rows="s1,calendar,why_leap,4,Read again.").apply(changed, flagged).flags == []


def test_an_alias_finds_its_student_and_a_group_shares_the_mark(load, calendar):
    hidden = alias(with_question(calendar), "007")
    policy = load(row("rule", student=hidden), rows="s2,calendar,group,007,", roster=ROSTER)
    applied = policy.apply(ANSWERED.model_copy(update={"student": "007"}))
    assert [one.total for one in (applied, *policy.absent())] == [11, 11]
    assert policy.warnings() == []


def test_a_mark_earned_in_person_is_not_the_groups(load, calendar):
    unwritten, hidden = result("s1"), alias(with_question(calendar), "s3")
    rows = row("rule", seen=unwritten) + row("orbit", student=hidden, seen=unwritten)
    policy = load(rows, rows="s2,calendar,group,s1,\ns3,calendar,group,s1,")
    applied = policy.apply(unwritten)
    assert [one.total for one in (applied, *policy.absent())] == [11, 8, 10]
    assert policy.warnings() == []


def test_a_workbook_marks_a_question_with_no_written_answer(load, calendar):
    book = openpyxl.Workbook()
    for cells in (["Student", "Assignment", "Question", "Mark"], [7, "calendar", "why_leap", 3.5]):
        book.active.append(cells)
    write(calendar.root, {"marks/~$check.xlsx": "locked", "marks 2026.csv": "Student,Final\ns1,A\n"})
    book.save(calendar.root / "marks/check.xlsx")
    policy = load()
    assert policy.apply(result("007")).total == 11.5
    assert "marks 2026.csv needs a header" in policy.warnings()[0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (COLUMNS + row("orbit").replace(",1\n", ",2\n"), "line 2: this seqlab does not know format 2"),
        (HEADER + "s1,calendar,why_leap,6,", "does not fit why_leap"),
        (HEADER + "s1,calendar,why,1,", "no written question or exercise 'why'"),
        ("student,assignment,item,ticked,value\ns1,calendar,why_leap,orbit,3", "either a value, or ticks"),
        ("s1,4", "needs a header row"),
    ],
)
def test_a_wrong_file_stops_the_run(load, calendar, text, message):
    write(calendar.root, {"marks-calendar.csv": text})
    with pytest.raises(UserError, match=message):
        load()
