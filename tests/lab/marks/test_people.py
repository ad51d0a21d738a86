"""The one matcher: a match is exact, or it is a doubt."""

import pytest
from term_samples import result, write

from seqlab.marks.people import Students, students_of
from seqlab.marks.roster import Roster

DOUBT = "doubt"
CANVAS = "Student,ID,SIS User ID\nPoints Possible,,\n"


@pytest.fixture
def roster(tmp_path):
    return lambda text: text and Roster(write(tmp_path, {"roster.csv": text}) / "roster.csv")


def canvas(name, number):
    return result(f"{name}_{number}", ids={"canvas": str(number)})


def owners(students, hand_ins):
    return [
        person.id if person else doubt and DOUBT for person, doubt in (students.on_roster[r.student] for r in hand_ins)
    ]


@pytest.mark.parametrize(
    ("table", "hand_ins", "expected"),
    [
        ("id,name\na,Tan Lin", ["Lin Tan"], [DOUBT]),
        ("id,name\na,Tan Lin\nb,Lin Tan", ["Lin Tan", "tan_lin"], ["b", "a"]),
        ('id,name\na,"Lin, Tan"', ["Lin Tan", "TanLin"], [DOUBT, "a"]),
        ("id,name\na,Li Nan", ["Lin An"], [DOUBT]),
        ("id,name\na,Le An\nb,Lê An\nc,Zoë O'Neil", ["Lê An", "Zoe ONeil"], ["b", "c"]),
        ("id,name\na,राम", ["रीमा"], [""]),
        ("id,name\na,Tan Lin", [canvas("tanlin", 5)], [DOUBT]),
        ("id,name\na,Tan Lin\nb,Mononym", [canvas("lintan", 5), canvas("mononym", 6)], ["a", "b"]),
        ("id,name\na,Tan Lin\nb,Lin Tan", [canvas("lintan", 5)], [DOUBT]),
        ("id,name\na,Same Name", [canvas("namesame", 5), canvas("namesame", 6)], [DOUBT, DOUBT]),
        ("id,name\n5,Same Name\n6,Same Name", [canvas("namesame", 6)], ["6"]),
        ("sid\n101", [canvas("other", 101)], [DOUBT]),
        ("id\n101", [canvas("other", 101)], [DOUBT]),
        (CANVAS + "One,101,7\nTwo,8,101", [canvas("x", 101), result("101", ids={"sid": "101"})], ["7", "101"]),
        (CANVAS + "One,101,7\nTwo,8,101", ["101"], [DOUBT]),
        (CANVAS + "One,101,7\nTwo,8,102\nThree,9,103", ["101", "102", "103"], [DOUBT, "102", "103"]),
        (CANVAS + "One,101,7\nTwo,102,8", ["101", "102"], ["7", "8"]),
        (CANVAS + "One,101,a", [result("101", name="Someone Else")], [DOUBT]),
        (CANVAS + "One,101,a", [canvas("one", 102)], [""]),
        ("id\n007\n7", ["7", "007", "07"], ["7", "007", DOUBT]),
        ("id\n007\n8.0", ["7", "008"], ["007", "8.0"]),
        ("id\n007", ["7", "007"], [DOUBT, "007"]),
        ("id\n007\n07", ["7"], [DOUBT]),
        ("id\n007", ["07"], [DOUBT]),
        ("sid,email\n1,a@x.edu\n2,b@x.edu", [result("1", ids={"sid": "1", "email": "B@x.edu"})], [DOUBT]),
        ("email\na@x.edu\nb@x.edu\nb@y.edu", ["A", "b"], ["a@x.edu", DOUBT]),
        ("login\na@x.edu", [result("9", ids={"sid": "9", "email": "a@x.edu"})], ["a@x.edu"]),
        ("login,github\na,b\nb,c", [result("b", ids={"github": "b"})], ["a"]),
        ("Identifier,Full name\nParticipant 1,Ann Lee", [result("x", name="Ann Leeson", ids={"moodle": "1"})], [""]),
    ],
)
def test_whose_hand_in_it_is(roster, table, hand_ins, expected):
    hand_ins = [result(item) if isinstance(item, str) else item for item in hand_ins]
    assert owners(Students(roster(table), hand_ins), hand_ins) == expected


@pytest.mark.parametrize(
    ("table", "hand_ins", "text", "expected"),
    [
        ("id,name\na,Tan Lin", [], "Lin Tan", DOUBT),
        ("id,name\na,Tan Lin", [], "Lin, Tan", "a"),
        ("", ["007", "7"], "007", "007"),
        ("", ["007", "7"], "7", "7"),
        ("", ["007"], "7.0", "007"),
        ("", ["007", "07"], "7", DOUBT),
        (CANVAS + "One,101,7\nTwo,8,101", [], "101", DOUBT),
        ("student,canvas id\n7,101\n101,8", [], "101", "101"),
        ("", [canvas("one", 101)], "101", "one_101"),
        ("id,name\na,Only One", [canvas("oneonly", 101)], "101", "a"),
        ("", ["a"], "b", ""),
    ],
)
def test_whom_a_ruling_names(roster, table, hand_ins, text, expected):
    hand_ins = [result(item) if isinstance(item, str) else item for item in hand_ins]
    person, doubt = Students(roster(table), hand_ins).called(text)
    assert (person.id if person else doubt and DOUBT) == expected


def test_a_term_joins_nobody_by_a_guess():
    first = [result("007"), result("7"), result("a", name="Tan Lin"), canvas("one", 101)]
    second = [result("7"), result("b", name="Lin Tan"), result("101", ids={"sid": "101"}), canvas("renamed", 101)]
    second = [item.model_copy(update={"assignment": "next"}) for item in second]
    counts = {student.id: len(student.results) for student in students_of([first, second], None)}
    assert counts == {"007": 1, "7": 2, "a": 1, "b": 1, "101": 1, "one_101": 2}
