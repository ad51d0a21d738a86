"""The term's totals, their table and page, and sending them to the gradebook."""

import csv
import random
import shutil
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from term_samples import HEADER, policy_of, result, stored, write

from seqlab.core.errors import UserError
from seqlab.course.settings import Term
from seqlab.marks.term import total_term
from seqlab.platforms.export import export as fill
from seqlab.reports.term import write_term
from seqlab.runs.store import open_graded

NAMES = ("hw1", "hw2", "hw3")
DUE = datetime(2027, 3, 13, 23, 59, tzinfo=ZoneInfo("America/New_York"))
SETTINGS = (
    'format = 1\ntimezone = "America/New_York"\n[due]\nhw1 = 2027-03-13\nhw2 = 2027-03-13\nhw3 = 2027-03-13\n'
    "[late]\npercent_per_day = 10\nmax_percent = 50\n[term]\n"
)
GRADEBOOK = "Student,ID,SIS Login ID,HW 1 (1),HW 2 (2),Last (3)\nPoints Possible,,,10,20,10\nOnly One,7,a,{},{},{}\n"


@pytest.fixture
def term(calendar):
    """Each assignment is a list of results. Returns the rows of term.csv by student."""
    root = calendar.root
    for name in NAMES:
        for side in ("assignments", "solutions"):
            shutil.copytree(root / side / "calendar", root / side / name)

    def run(*assignments, rules="", rows="", roster=None, faults=()):
        write(root, {"seqlab.toml": SETTINGS + rules, "adjustments.csv": HEADER + rows})
        write(root, {"roster.csv": roster} if roster else {})
        for name, results in zip(NAMES, assignments):
            shutil.rmtree(root / "graded" / name, ignore_errors=True)
            own = [item.model_copy(update={"assignment": name}) for item in results]
            stored(root / "graded" / name, *own, faults=faults)
        with open_graded([root / "graded"]) as opened:
            write_term(opened, root / "term")
        return {row["student"]: row for row in csv.DictReader((root / "term/term.csv").read_text().splitlines())}

    return run


def work(score, days_late=0):
    return [result("a", score, submitted_at=DUE + timedelta(days=days_late))]


@pytest.mark.parametrize(
    ("rules", "rows", "percent", "dropped"),
    [
        ("", "", "60", ""),
        ("weights = {hw1 = 1, hw2 = 8, hw3 = 1}", "", "53", ""),
        ("weights = {hw1 = 0, hw2 = 1, hw3 = 1}", "", "75", ""),
        ("drop_lowest = 1", "", "75", "hw1"),
        ("drop_lowest = 9", "", "100", "hw1 hw2"),
        ("drop_lowest = 1\nweights = {hw1 = 1, hw2 = 8, hw3 = 1}", "", "65", "hw2"),
        ('drop_lowest = 1\nnever_drop = ["hw1", "hw2"]', "", "60", ""),
        ("", "a,hw1,excused,,", "75", ""),
        ("drop_lowest = 1", "a,hw1,excused,,", "100", "hw2"),
        ("", "a,*,excused,,", "", ""),
        ("", "*,*,bonus,1,", "70", ""),
    ],
)
def test_weights_drops_and_excuses(term, rules, rows, percent, dropped):
    row = term(work(3), work(5), work(10), rules=rules, rows=rows)["a"]
    assert (row["percent"], row["dropped"]) == (percent, dropped)


@pytest.mark.parametrize(
    ("days", "rows", "percents", "used"),
    [
        ((2, 2, 1), "", ["100", "90", "90"], "3"),
        ((9, 1, 0), "", ["50", "100", "100"], "1"),  # Three days would not lift hw1 from the greatest penalty.
        ((2, 2, 1), "a,hw1,total,4,", ["40", "100", "100"], "3"),
        ((2, 2, 1), "a,*,slip days,+2,", ["100", "100", "100"], "5"),
    ],
)
def test_slip_days_are_spent_in_order_where_they_help(term, days, rows, percents, used):
    row = term(*(work(10, late) for late in days), rules="slip_days = 3", rows=rows)["a"]
    assert ([row[name] for name in NAMES], row["slip_days_used"]) == (percents, used)


def test_a_slip_day_is_worth_just_what_a_day_of_extension_is(calendar):
    rng = random.Random(0)
    for _ in range(30):
        late = rng.randint(1, 5)
        slip, rows = (
            rng.randint(1, late),
            f"a,calendar,bonus,{rng.randint(-9, 3)},\na,calendar,why_leap,{rng.randint(0, 5)},\n",
        )
        (hand_in,) = work(rng.randint(0, 100) / 10, late)
        policy = policy_of(calendar, f"{rows}a,*,slip days,{slip},\n")
        (entry,) = total_term([policy.apply(hand_in)], Term(), policy.policy.settings.late).entries
        extended = policy_of(calendar, f"{rows}a,calendar,extension,{slip} days,\n").apply(hand_in)
        assert entry.points == pytest.approx(extended.total)


def test_students_are_followed_across_moodles_numbers_and_groups(term):
    def moodle(name, number):
        return result(f"{name}_{number}", name=name, ids={"moodle": str(number)})

    first, second = [moodle("First One", 1), moodle("Second One", 2)], [moodle("First One", 2)]
    rows = term(first, second, rows="Second One,hw2,total,4,\n")
    assert [(row["name"], row["percent"]) for row in rows.values()] == [("First One", "80"), ("Second One", "60")]
    roster = "id,name\na,First One\nb,Second One\nc,No Show\n"
    rows = term(first, [result("team", 4)], rows="a,hw2,group,team,\nb,hw2,group,team,\n", roster=roster)
    assert {student: row["percent"] for student, row in rows.items()} == {"a": "60", "b": "60", "c": "0"}


def test_two_students_with_one_name_stay_two(term):
    def person(number):
        return [result(f"s{number}", name="Same Name", ids={"sid": str(number)})]

    rows = term(person(1), person(2))
    assert [row["notes"] for row in rows.values()] == [f"no record in hw{n}, which counts as 0" for n in (2, 1)]


@pytest.mark.parametrize(
    ("more", "cause"),
    [
        ({"rules": "weights = {hw1 = 1}"}, "no weight for hw2"),
        ({"rules": 'never_drop = ["hw9"]'}, "'hw9', which is no assignment"),
        ({"faults": {"b": "Broke"}}, "must not count as a zero"),
    ],
)
def test_a_term_that_cannot_be_totalled_says_why(term, more, cause):
    with pytest.raises(UserError, match=cause):
        term(work(3), work(5), **more)


def test_a_ruling_made_since_the_last_grading_counts(term):
    assert term(work(3), work(5), rows="a,hw1,bonus,1,\n")["a"]["notes"] == ""
    row = term(rows="a,hw2,excused,,\na,*,slip days,1,\na,hw1,bonus,1,\n")["a"]
    assert (row["hw2"], row["notes"]) == ("excused", "")


def test_a_students_text_stays_text(term, calendar):
    (row,) = term([result("=a#b", name='=1"><img src=x>')]).values()
    page = (calendar.root / "term/term.html").read_text()
    assert (row["student"], row["name"][:2]) == ("'=a#b", "'=")
    assert "<img" not in page and 'href="./../graded/hw1/%3Da%23b/staff.html"' in page


def test_export_fills_every_column_and_counts_slip_days_from_the_term(term, calendar):
    term(work(10, 1), work(5), work(3), rules="slip_days = 1", rows="a,hw3,excused,,")
    root = write(calendar.root, {"book.csv": GRADEBOOK.format("", "", "")})

    def export(folder, *columns):
        said = fill([root / folder], root / "book.csv", root / "up.csv", columns)
        return (root / "up.csv").read_text(), "no slip days" in " ".join(said)

    assert export("graded", "hw3=Last") == (GRADEBOOK.format(9, 10, "EX"), True)
    assert export("term", "hw3=Last") == (GRADEBOOK.format(10, 10, "EX"), False)
    for columns, cause in [
        (("hw3=None",), "--column hw3=TITLE"),
        (("Last",), "must be HW=TITLE"),
        (("hw3=HW 1",), "fits both"),
    ]:
        with pytest.raises(UserError, match=cause):
            export("term", *columns)
    write(root, {"adjustments.csv": HEADER + "a,hw3,total,2,"})
    assert export("term", "hw3=Last")[0] == GRADEBOOK.format(10, 10, 2)
    assert "a,,56.67," in (root / "term/term.csv").read_text()
