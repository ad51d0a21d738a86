"""Workbooks, and the order of day and month."""

from datetime import date, datetime
from zoneinfo import ZoneInfo

import openpyxl
import pytest
from term_samples import HEADER, LATE, Class, policy_of, result, with_question, write

from seqlab.core.errors import UserError
from seqlab.core.times import read_time

ZONE = ZoneInfo("America/New_York")
HEADINGS = HEADER.strip().split(",")


def save(path, formats=None, **sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
        for place, shown in (formats or {}).items():
            sheet[place].number_format = shown
    book.save(path)


def test_a_workbook_gives_what_its_cells_hold(calendar):
    rows = [
        ["Marks"],
        [],
        HEADINGS,
        [7, "calendar", "extension", date(2027, 4, 3)],
        [7, "calendar", "submitted", datetime(2027, 4, 4, 0, 0)],
        [7, "calendar", "why_leap", 0.1 + 0.2, 'Says "no",\nat length'],
        [7, "calendar", "is_leap", 1.7],
        [123456789012, "calendar", "excused", True],
    ]
    save(calendar.root / "adjustments.xlsx", {"D4": "d/m/yyyy", "D7": "+0.0;-0.0"}, Notes=[["To do"]], Marks=rows)
    save(calendar.root / "roster.xlsx", Class=[["Student ID", "Name"], ["007", "On Time"], [123456789012, "Is Ill"]])
    policy = Class(with_question(calendar, LATE))
    applied = policy.apply(result("7"))
    assert (applied.name, applied.total, applied.adjustments[1].comment) == ("On Time", 9, 'Says "no",\nat length')
    assert "Extension until 2027-04-03 23:59 EDT" in [item.label for item in applied.adjustments]
    assert [(r.student, r.excused) for r in policy.absent()] == [("123456789012", True)]


@pytest.mark.parametrize(
    ("sheets", "cause"),
    [
        ({"A": [HEADINGS, [], ["s1", "calendar", "total", "=1+1"]]}, "cell D3: the formula has no saved value"),
        ({"A": [HEADINGS, [], ["s1", "calendar", "bonus", 0.1]]}, "line 3: '10%'"),
        ({"A": [HEADINGS], "B": [HEADINGS]}, "several sheets: A, B"),
        ({"A": [["who"]]}, "needs a header row"),
    ],
)
def test_a_wrong_workbook_says_why(calendar, sheets, cause):
    save(calendar.root / "adjustments.xlsx", {"D3": "0%"}, **sheets)
    with pytest.raises(UserError, match=cause):
        Class(with_question(calendar))


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"roster.xlsx": b"PK\x03\x04 cut short"}, "not a workbook that can be read"),
        ({"roster.xlsx": b"\xd0\xcf\x11\xe0 the older format"}, "Save it as .xlsx"),
        ({"roster.xlsx": "id\n1\n", "roster.csv": "id\n1\n"}, "There are both"),
    ],
)
def test_a_file_that_is_no_workbook_says_so(calendar, files, cause):
    write(calendar.root, files)
    with pytest.raises(UserError, match=cause):
        Class(with_question(calendar))


@pytest.mark.parametrize(
    ("text", "order"),
    [
        ("3/4/2027", "day-month"),
        ("4/3/27", "month-day"),
        ("Sat 03-04-2027 11:59 PM", "day-month"),
        ("23:59 3.4.2027", None),
        ("2027-04-03", "day-month"),
        ("Sat 2027-04-03", "day-month"),
        ("April 3, 2027", "day-month"),
        ("3 April 2027 23:59 -0400", "month-day"),
    ],
)
def test_the_order_settles_only_dates_in_figures(text, order):
    assert read_time(text, ZONE, order=order) == datetime(2027, 4, 3, 23, 59, tzinfo=ZONE)


def test_the_course_gives_the_order_and_a_date_against_it_is_refused(calendar):
    settings = 'date_order = "day-month"\n' + LATE.replace("2027-03-13", '"1/3/2027"')
    policy = policy_of(calendar, "s1,calendar,submitted,3/3/2027 9:00,", settings=settings)
    assert policy.apply(result("s1")).total == 6.4
    with pytest.raises(UserError, match=r"line 2.*not in the course's date_order"):
        policy_of(calendar, "s1,calendar,extension,3/15/2027,", settings=settings)


@pytest.mark.parametrize("odd", ["No\u00a0Show", "No\u202fShow\u00a0", "\u200bNo Show"])
def test_spaces_copied_from_a_page_are_plain_ones(calendar, odd):
    policy = policy_of(calendar, f"{odd},calendar,total,3,", roster=f"student\n{odd}\n")
    assert [(r.student, r.total) for r in policy.absent()] == [("No Show", 3)]
