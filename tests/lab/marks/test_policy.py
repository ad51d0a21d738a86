"""The roster, due dates and what staff rule."""

from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from term_samples import LATE, ROSTER, policy_of, result

from seqlab.core.errors import UserError
from seqlab.core.times import read_time
from seqlab.lms.canvas import CANVAS_LATE

ZONE = ZoneInfo("America/New_York")
WORKSHEET = (
    "Identifier,Full name,Group,Grade,Last modified (submission)\n"
    'Participant 11,First Partner,Pair,,"Sunday, 14 March 2027, 9:00 AM"\n'
    "Participant 12,Second Partner,Pair,,-\n"
)


@pytest.fixture
def load(calendar):
    return lambda *args, **more: policy_of(calendar, *args, **more)


def test_a_rule_a_fence_or_a_row_of_sums_is_no_student(load):
    policy = load("---,---,---,---,---\n", f"```csv\n{ROSTER}-----\nTotal:,,\n```\n")
    assert [person.id for person in policy.tables.roster.people] == ["007", "s2"]


def at(text):
    return datetime.fromisoformat(text).replace(tzinfo=ZONE)


@pytest.mark.parametrize(
    ("time", "total"),
    [
        ("2027-03-13 23:59:59", 8),
        ("2027-03-14 00:00", 7.2),
        ("2027-03-14 23:59", 7.2),
        ("2027-03-15 00:00", 6.4),  # The clocks went forward, so this is only 23 hours late.
        ("2027-04-01 00:00", 5.6),
    ],
)
def test_late_penalty(load, time, total):
    applied = load().apply(result("s1", submitted_at=at(time).astimezone(ZoneInfo("UTC"))))
    assert (applied.score, applied.total, applied.max_total) == (8, total, 15)


@pytest.mark.parametrize(("time", "total"), [("2027-03-14 00:14", 8), ("2027-03-14 00:15", 7.2)])
def test_grace(load, time, total):
    assert load(settings=LATE + "grace_minutes = 15").apply(result("s1", submitted_at=at(time))).total == total


@pytest.mark.parametrize("extension", ["2", "2 days", "47h", "2027-03-15", "3/15/2027 23:59", "15.03.2027"])
def test_extension(load, extension):
    policy = load(f"s1,calendar,extension,{extension},Ill\n")
    applied = policy.apply(result("s1", submitted_at=at("2027-03-15 23:59")))
    assert (applied.total, applied.adjustments[-1].label) == (8, "Extension until 2027-03-15 23:59 EDT")
    assert policy.apply(result("s1", submitted_at=at("2027-03-16 00:00"))).total == 7.2


def test_marks_and_overrides_come_before_the_penalty_and_a_total_after_it(load):
    rows = "s1,calendar,why_leap,4/5,Good\ns1,calendar,is_leap,6,\ns1,calendar,comment,See me,\n"
    late = result("s1", submitted_at=at("2027-03-14 09:00"))
    applied = load(rows).apply(late)
    assert [(item.kind, item.points) for item in applied.adjustments] == [
        ("override", -2),
        ("written", 4),
        ("late", -1),
        ("comment", None),
    ]
    assert (applied.score, applied.total, applied.adjustments[-1].comment) == (8, 9, "See me")
    assert load(rows + "s1,calendar,total,12.5,\n").apply(late).total == 12.5


def test_applying_again_changes_nothing_and_a_deleted_row_leaves_nothing(load):
    policy = load("7,calendar,total,99,\n", ROSTER)
    once = policy.apply(result("007", flags=["From intake."]))
    assert (once.total, once.name, len(once.flags)) == (99, "On Time", 2)
    assert policy.apply(once) == once
    assert load("", ROSTER).apply(once) == load("", ROSTER).apply(result("007", flags=["From intake."]))


def test_no_time_is_guessed(load):
    late = result("a_1", ids={"canvas": "1"}, flags=[CANVAS_LATE])
    policy = load()
    assert (policy.apply(late).total, policy.apply(late).flags) == (8, [CANVAS_LATE])
    assert "No time is known for a_1" in policy.warnings()[0]
    applied = load("1,calendar,submitted,14 Mar 2027 9:00,\n").apply(late)
    assert (applied.total, applied.flags) == (7.2, [])


def test_a_worksheet_gives_times_only_to_its_own_assignment(load):
    policy = load(roster=WORKSHEET)
    assert policy.apply(result("x", name="First Partner", ids={"moodle": "11"})).total == 7.2
    assert policy.apply(result("x", name="First Partner", ids={"moodle": "61"})).total == 8


def test_absence_is_not_a_zero(load):
    policy = load(roster=ROSTER)
    seen = [policy.apply(result("7", score=0)), policy.apply(result("stranger"))]
    (absent,) = policy.absent()
    assert (seen[0].total, absent.student, absent.name, absent.status, absent.total) == (
        0,
        "s2",
        "No Show",
        "absent",
        None,
    )
    assert policy.warnings()[0] == "Not matched to the roster: stranger."
    assert [one.total for one in load("no@example.edu,calendar,total,3,\n", ROSTER).absent()] == [None, 3]


def test_rows_that_match_nobody_are_listed(load):
    policy = load("s9,calendar,total,3,\ns1,calendar,group,s8,\n", settings="[due]\nclendar = 2027-03-13T23:59:00Z")
    policy.apply(result("s1"))
    policy.absent()
    typo, nobody, unshared = policy.warnings()
    assert ("'clendar'" in typo, "line 2: 's9'" in nobody, "no hand-in 's8'" in unshared) == (True, True, True)


def test_a_group_shares_a_hand_in_and_its_marks(load):
    policy = load("s2,calendar,group,007,\n007,calendar,why_leap,4,\n007,calendar,comment,Private,\n", ROSTER, "")
    policy.apply(result("007"))
    (member,) = policy.absent()
    assert (member.student, member.name, member.status, member.total) == ("s2", "No Show", "graded", 12)
    assert member.exercises and "Private" not in member.model_dump_json()
    assert policy.warnings() == []


def test_a_moodle_groups_number_is_no_persons(load):
    policy = load(roster=WORKSHEET, settings="")
    group = policy.apply(result("Pair_12", name="Pair", ids={"moodle": "12"}))
    assert [(r.name, r.total) for r in (group, *policy.absent())] == [
        ("Pair", 8),
        ("First Partner", 8),
        ("Second Partner", 8),
    ]


@pytest.mark.parametrize(
    "roster",
    [
        "Student,Student ID\nSame Name,1\nSame Name,2\n",
        "SIS Login ID,Section,ID,Student\n,,,Points Possible\n1,A,41,Same Name\n2,A,42,Same Name\n",
        "Name,E-mail\nSame Name,1@example.edu\nSame Name,2@example.edu\n",
    ],
)
def test_two_students_with_one_name_stay_two(load, roster):
    policy = load(roster=roster, settings="")
    present = policy.apply(result("1"))
    (absent,) = policy.absent()
    assert (present.name, absent.name, absent.student[0]) == ("Same Name", "Same Name", "2")


def test_a_name_decides_only_when_it_is_one_persons(load):
    policy = load(roster="id,last name,first name\n1,Náme,Rare\n2,Name,Same\n3,Name,Same\n", settings="")
    assert policy.apply(result("namerare_40", ids={"canvas": "40"})).ids == {"student": "1", "canvas": "40"}
    assert policy.apply(result("namesame_1", ids={"canvas": "1"})).name is None


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffStudent;Assignment;Item;Value;Comment\r\n;;;;\r\nS1;Calendar;Why leap;4,5;a, b\r\n",
        'sep=,\nMarks for March\n\nitem, value, student ,assignment,comment,,\nwhy_leap, "4,5", s1,calendar,"a, b",,\n',
        "student\tassignment\titem\tvalue\tcomment\rs1\tcalendar\twhy_leap\t4.50\ta, b\rs2\tcalendar\twhy_leap",
    ],
)
def test_as_spreadsheets_save_it(load, text):
    (mark,) = load(header=text).apply(result("s1")).adjustments
    assert (mark.points, mark.comment) == (4.5, "a, b")


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("s1,calender,total,1,", "no assignment 'calender'"),
        ("s1,calendar,bones,1,", "no item 'bones'"),
        (",calendar,total,1,", "student is missing"),
        ("s1,calendar,why_leap,6,", "worth 5"),
        ("s1,calendar,why_leap,4/10,", "worth 5"),
        ("s1,calendar,total,nan,", "not a number"),
        ("s1,calendar,total,4,5,Good", "more cells than headings"),
        ('s1,calendar,total,4,"Good\ns2,calendar,total,4,', "quotation marks"),
        ("s1,calendar,extension,3/4/2027,", "could be 04 March or 03 April"),
        ("s1,calendar,extension,March 15,", "a day, a month and a year"),
        ("s1,calendar,extension,46461,", "not a date"),
        ("s1,calendar,submitted,2027-03-13,", "time of day"),
        ("s1,calendar,submitted,2027-03-13 10:00 CET,", "not the course's time zone"),
        ("s1,calendar,total,1,\nS1,calendar,total,2,", "another value"),
    ],
)
def test_a_wrong_row_stops_the_run_and_says_why(load, row, cause):
    with pytest.raises(UserError, match=f"line 2.*{cause}|{cause}.*line 2"):
        load(row)


@pytest.mark.parametrize(
    ("roster", "cause"),
    [
        ("who\ns1\n", "needs a header row"),
        ("id,name\ns1,A\nS1,B\n", "also on line 2"),
        ("id,name\n,A\n", "no id"),
        ("id,name\n1,é\n".encode("cp1252"), "CSV UTF-8"),
    ],
)
def test_a_wrong_roster_says_why(load, roster, cause):
    with pytest.raises(UserError, match=cause):
        load(roster=roster)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ("[due]\ncalendar = 2027-03-13", "has no time zone"),
        ('timezone = "Eastern"', "timezone"),
        ("[late]\npercent_per_day = 200", "percent_per_day"),
    ],
)
def test_wrong_settings_say_why(load, settings, cause):
    with pytest.raises(UserError, match=cause):
        load(settings=settings)


@pytest.mark.parametrize(
    "text",
    [
        "2027-03-04T22:30:00Z",
        "2027/03/04 5:30 PM",
        "4 March 2027 17:30 EST",
        "4.3.2027 23:30 UTC+1",
        "2027-03-04 17:30 -0500",
    ],
)
def test_spellings_of_one_moment(text):
    assert read_time(text, ZONE) == at("2027-03-04 17:30")
