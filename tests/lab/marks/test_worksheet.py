"""Moodle's worksheet as the roster: extensions, overrides, drafts and groups."""

import pytest
from term_samples import policy_of, result

DUE, LATER = '"Saturday, 13 March 2027, 11:59 PM"', '"Saturday, 20 March 2027, 11:59 PM"'
EARLY, LATE = '"Saturday, 13 March 2027, 9:00 AM"', '"Sunday, 14 March 2027, 9:00 AM"'
EXTENDED = '"Submitted for grading - Graded - Extension granted until: Saturday, 20 March 2027, 11:59 PM"'


@pytest.fixture
def load(calendar):
    def policy(*people, rows=""):
        lines = [f"Participant {number},{','.join(cells)}\n" for number, cells in enumerate(people, 10)]
        header = "Identifier,Full name,Status,Group,Due date,Last modified (submission)\n"
        return policy_of(calendar, rows, header + "".join(lines))

    return policy


def hand_in(name, number=None):
    return result(f"{name}_{number}", name=name, ids={"moodle": str(number)} if number else {})


@pytest.mark.parametrize(
    ("status", "due", "time", "total", "flag"),
    [
        ("Submitted for grading - 9 hours late", DUE, LATE, 7.2, ""),
        (EXTENDED, DUE, LATE, 8, ""),
        (EXTENDED, "", '"Sunday, 21 March 2027, 9:00 AM"', 7.2, ""),
        ("Submitted for grading", LATER, LATE, 8, ""),
        ("Draft (not submitted)", DUE, EARLY, 8, "draft"),
        ("Submitted for grading - 1 day late", '"Friday, 12 March 2027, 9:00 AM"', EARLY, 8, "later date was used"),
    ],
)
def test_each_student_has_their_own_deadline(load, status, due, time, total, flag):
    applied = load(("Only One", status, "", due, time)).apply(hand_in("Only One", 10))
    assert applied.total == total
    assert [flag in text for text in applied.flags] == [True] * bool(flag)


def test_a_due_date_that_the_course_does_not_share_is_said(load):
    policy = load(("Only One", "", "", LATER, LATE))
    policy.apply(hand_in("Only One", 10))
    assert "Moodle has this due at 2027-03-20 23:59 EDT" in policy.warnings()[0]


def test_groups_are_matched_by_name_and_timed_by_their_members(load):
    policy = load(
        ("Early One", "", "A/B_team", DUE, EARLY),
        ("Late One", "", "Late", DUE, LATE),
        ("Late Extended", EXTENDED, "Late", DUE, LATE),
        ("No Group", "", "Default group", DUE, EARLY),
        ("Dotted Group", "", "Group 1.11", DUE, EARLY),
        ("No Show", "No submission", "Group 11.1", DUE, "-"),
        rows="Group 1.11,calendar,total,3,\n",
    )
    folders = [("AB team", 11), ("Late", 40), ("Default group", None), ("Group 1.11", 5)]
    groups = [policy.apply(hand_in(*folder)) for folder in folders]
    members = policy.absent()
    assert all(group.group_only for group in groups)
    assert [(r.name, r.ids["moodle"], r.total, len(r.flags)) for r in members] == [
        ("Early One", "10", 8, 0),
        ("Late One", "11", 7.2, 1),
        ("Late Extended", "12", 8, 0),
        ("No Group", "13", 8, 0),
        ("Dotted Group", "14", 3, 0),
        ("No Show", "15", None, 0),
    ]
    assert policy.warnings() == []
