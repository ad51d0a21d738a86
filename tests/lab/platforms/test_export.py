"""grades.csv, the class report, and the instructor's gradebook."""

import pytest
from term_samples import RIGHT, Staff, result, stored, write

from seqlab.core.errors import UserError
from seqlab.core.result import Adjustment
from seqlab.lms.canvas import CANVAS_LATE
from seqlab.platforms.export import export as fill
from seqlab.platforms.grades import SendOptions

CANVAS = (
    '\ufeffStudent,ID,SIS Login ID,Section,Calendar 2 (70),"Calendar (71)",Final Score\r\n'
    ",,,,,Manual Posting,\r\n"
    "    Points Possible,,,,10.00,10.00,(read only)\r\n"
    '"Name, Same",1,one,"A ""1""",3.00,{},30\r\n'
    '"Name, Same",2,two,"A\nB",4.00,{},40\r\n'
    '"Show, No",3,three,A,,5.00,\r\n'
    '"Excused, Is",4,four,A,,EX,\r\n'
    '"Student, Test",9,test,A,,,'
)
MOODLE = (
    '"Identifier";"Full name";"Group";"Grade";"Maximum grade";"Grade can be changed"\n'
    '"Participant 11";"First Partner";"Pair";"{}";"100,00";"Yes"\n'
    '"Participant 12";"Second Partner";"Pair";"{}";"100,00";"Yes"\n'
    '"Participant 13";"Is Locked";"";"";"100,00";"No"\n'
)


@pytest.fixture
def summarise(tmp_path):
    def run(*results, faults=()):
        return stored(tmp_path / "out", *results, faults=faults)

    return run


@pytest.fixture
def export(tmp_path):
    def run(out, gradebook, column=None, **options):
        write(tmp_path, {"book.csv": gradebook})
        lines = fill(
            [out], tmp_path / "book.csv", tmp_path / "filled.csv", [column] if column else [], SendOptions(**options)
        )
        return (tmp_path / "filled.csv").read_bytes().decode(
            "utf-16" if isinstance(gradebook, bytes) else "utf-8"
        ), "\n".join(lines)

    return run


def canvas(number, score=8.0):
    return result(f"namesame_{number}", score, ids={"canvas": str(number)})


@pytest.mark.parametrize("text", ["=1+1", "@a;-2", '"><img src=x>', "javascript:a#b?%41"])
def test_a_students_text_stays_text(summarise, export, text):
    out = summarise(result(text, name=text, flags=[text], ids={"canvas": "1"}))
    assert export(out, CANVAS.format("", ""), "71")[0] == CANVAS.format("8", "")


def test_canvas_changes_only_the_cells_of_those_graded(summarise, export):
    out = summarise(canvas(1, 7.25), canvas(2, 0), canvas(4), canvas(5), faults={"three": "Broke"})
    filled, said = export(out, CANVAS.format("1.00", ""), "calendar", overwrite=True)
    assert filled == CANVAS.format("7.25", "0")
    assert said.splitlines()[1:-1] == [
        "Graded, but matched to no one row of the gradebook: namesame_5 (8).",
        "Not graded, because the grader failed: three.",
        "Left as they were, with no grade here: Show, No (three).",
        "Left as they were, excused or not assigned: Excused, Is (four).",
    ]


def test_a_folder_named_by_login_matches_but_a_shared_name_does_not(summarise, export):
    filled, said = export(summarise(result("TWO"), result("Same Name")), CANVAS.format("", ""), "71")
    assert filled == CANVAS.format("", "8")
    assert "Same Name (8; could be Name, Same (one) or Name, Same (two))" in said


def test_two_hand_ins_for_one_row_fill_nothing(summarise, export):
    filled, said = export(summarise(canvas(1), result("one")), CANVAS.format("", ""), "71")
    assert filled == CANVAS.format("", "")
    assert "more than one hand-in" in said


def book_with(*titles):
    headings = ",".join(f"{title} ({number})" for number, title in enumerate(titles, 70))
    return f"Student,ID,{headings}\nPoints Possible,{',10' * len(titles)}\nOnly One,1{',' * len(titles)}\n"


@pytest.mark.parametrize("title", ["Quiz on calendar", "Calendar 1.5 Reading", "Midterm", "HW 3: Calendars"])
def test_no_column_is_guessed(summarise, export, title):
    with pytest.raises(UserError, match=f"No column.*--column calendar=TITLE.*'{title}"):
        export(summarise(canvas(1)), book_with(title))
    for own in ("CALENDAR", "Calendars"):
        assert export(summarise(canvas(1)), book_with(title, own))[0].endswith("1,,8\n")


def test_the_column_is_asked_for_once(summarise, export):
    out = summarise(canvas(1))
    with pytest.raises(UserError, match="More than one column"):
        export(out, book_with("HW 1: Years", "Quiz on HW 1"), "hw1")
    assert export(out, book_with("HW 1.5", "HW 1: Years", "HW 10"), "hw1")[0].endswith("1,,8,\n")
    assert export(out, book_with("Calendar", "Renamed"))[0].endswith("1,,8\n")


def test_the_scale_does_not_depend_on_marking(summarise, export):
    unmarked, marked = (canvas(n, 10).model_copy(update={"max_total": 15}) for n in (1, 2))
    assert export(summarise(unmarked), CANVAS.format("", ""), "71")[0] == CANVAS.format("6.67", "")
    marked.total, marked.adjustments = 15, [Adjustment(kind="written", label="why", item="why", points=5)]
    assert export(summarise(unmarked, marked), CANVAS.format("", ""), "71")[0] == CANVAS.format("6.67", "10")


def test_a_grade_typed_by_hand_is_left_and_one_from_here_is_replaced(calendar, monkeypatch):
    staff = Staff(calendar, monkeypatch)
    book = "Student,ID,SIS Login ID,Calendar (71)\nPoints Possible,,,15\nOne,1,a,{}\nTwo,2,b,{}\n"
    staff.write({"class/a/years.py": RIGHT, "class/b/years.py": RIGHT, "book.csv": book.format("", "")})
    staff("grade calendar class")
    staff("export graded/calendar book.csv --out up.csv")
    staff.rule("*,calendar,bonus,1,")
    staff.write({"book.csv": book.format("10.00", "12.50")})
    assert "Two (b) has 12.50 for 11" in staff("export graded/calendar book.csv --out up.csv")
    assert staff.read("up.csv") == book.format("11", "12.50")
    staff("export graded/calendar book.csv --out up.csv --overwrite")
    assert staff.read("up.csv") == book.format("11", "11")


BLACKBOARD = '"Last Name","First Name","Username","Student ID","HW 1 [Total Pts: 5 Score] |900","Total [Total Pts: up to 5 Score] |901"\r\n"One","Only","a","7","{}",""\r\n'


@pytest.mark.parametrize("before", ["", "Needs Grading"])
def test_blackboard_in_both_its_forms(summarise, export, before):
    out = summarise(result("a", ids={"login": "a"}))
    assert export(out, BLACKBOARD.format(before), "HW 1")[0] == BLACKBOARD.format("4")
    tabbed = BLACKBOARD.replace('","', '"\t"')
    assert export(out, tabbed.format(before).encode("utf-16"), "900")[0] == tabbed.format("4")
    with pytest.raises(UserError, match="takes no points"):
        export(out, BLACKBOARD.format(before), "Total")


def test_brightspace_gets_only_ids_and_the_filled_column(summarise, export):
    heading = "Calendar Points Grade <Numeric MaxPoints:5 Weight:10>"
    book = f"OrgDefinedId,Username,Last Name,First Name,Quiz Points Grade,{heading},End-of-Line Indicator\n#07,#a,One,Only,3,,#\n#08,#b,Login,By,3,,#\n"
    filled, said = export(
        summarise(result("Only One_41", name="Only One", ids={"brightspace": "41"}), result("b", 5)), book
    )
    assert filled == f"OrgDefinedId,Username,{heading},End-of-Line Indicator\r\n#07,#a,4,#\r\n#08,#b,2.5,#\r\n"
    assert "publishes" in said


def test_canvas_has_its_maximums_in_any_language(summarise, export):
    book = "Student,ID,SIS Login ID,Calendar (71)\n,,,Manuell\n    Mögliche Punkte,,,5\nOnly One,1,a,{}\n"
    assert export(summarise(canvas(1)), book.format(""))[0] == book.format("4")


@pytest.mark.parametrize(
    "heading", ["Assignment: Calendar (Real)", "Assignment：Calendar（Real）", "Assignment:\xa0Calendar\xa0(Real)"]
)
def test_without_a_maximum_it_says_what_the_grades_are_out_of(summarise, export, heading):
    book = f"First name,Last name,Email address,{heading},Course total (Real)\nOnly,One,a@x.edu,{{}},-\n"
    filled, said = export(summarise(result("a")), book.format("-"))
    assert filled == book.format("8") and "out of 10" in said


def test_no_break_spaces_hide_neither_a_maximum_nor_lateness(summarise, export):
    out = summarise(result("a", name="Only One", ids={"login": "a", "moodle": "11"}, untimed=True))
    book = BLACKBOARD.replace(" ", "\xa0")
    assert export(out, book.format(""), "HW 1")[0] == book.format("4")
    worksheet = "Identifier,Full name,Status,Grade\nParticipant 11,Only One,Submitted for grading - 1 day late,\n"
    assert "marked late" in export(out, worksheet.replace(" ", "\xa0"))[1]


@pytest.mark.parametrize(
    "worksheet",
    [
        'ID,Vollständiger Name,Status,Bewertung,Bestwertung\nTeilnehmer/in501,Nur Eins,Abgegeben,,"10,00"\n',
        'Identificador,Nom complet,Estat,Qualificació,Qualificació màxima\nParticipant501,Només Un,Tramesa,,"10,00"\n',
        "ID,姓名,状态,成绩,量表,最后修改\n参与者 501,某人,已提交,,好,-\n",
    ],
)
def test_a_worksheet_in_another_language_is_refused_for_that(summarise, export, worksheet):
    with pytest.raises(UserError, match="language other than English"):
        export(summarise(result("a")), worksheet)


def test_moodle_users_are_told_of_its_own_penalty_and_of_a_second_upload(summarise, export):
    late = [Adjustment(kind="late", label="1 day late", item=None, points=-1)]
    said = export(summarise(result("x", ids={"moodle": "11"}, total=7, adjustments=late)), MOODLE.format("", ""))[1]
    assert "'Grade penalties' off" in said and "fresh worksheet" in said


def test_moodle_scales_totals_and_fills_in_a_whole_group(summarise, export):
    group = result("Pair_12", name="Pair", ids={"moodle": "12"}, total=10, max_total=15)
    locked = result("Is Locked_13", name="Is Locked", ids={"moodle": "13"}, total=10, max_total=15)
    filled, said = export(summarise(group, locked), MOODLE.format("", ""))
    assert filled == MOODLE.format("66,67", "66,67")
    assert "out of 15 were scaled" in said and "locked in Moodle: Is Locked" in said


def test_another_assignments_worksheet_is_refused(summarise, export):
    with pytest.raises(UserError, match="matches a row"):
        export(summarise(result("x", name="Someone Else", ids={"moodle": "11"})), MOODLE.format("", ""))


def test_the_gradebook_itself_is_never_written(summarise, tmp_path):
    book = write(tmp_path, {"book.csv": CANVAS}) / "book.csv"
    with pytest.raises(UserError, match="must name a new file"):
        fill([summarise(canvas(1))], book, book)
    with pytest.raises(UserError, match="There are no results"):
        fill([tmp_path / "none"], book, tmp_path / "new.csv")


def test_a_grade_that_moodle_would_skip_is_said_or_capped(summarise, export):
    out = summarise(result("x", name="First Partner", ids={"moodle": "11"}, total=18, max_total=15))
    filled, said = export(out, MOODLE.format("", ""))
    assert filled == MOODLE.format("120", "")
    assert "Moodle will skip a grade above the maximum" in said and "First Partner (11) with 120" in said
    assert export(out, MOODLE.format("", ""), cap=True)[0] == MOODLE.format("100", "")


def test_the_excused_are_ex_in_canvas_and_listed_for_moodle(summarise, export):
    excused = result("x", name="First Partner", ids={"canvas": "1", "moodle": "11"}, excused=True)
    assert export(summarise(excused), CANVAS.format("", ""), "71")[0] == CANVAS.format("EX", "")
    filled, said = export(summarise(excused), MOODLE.format("", ""))
    assert filled == MOODLE.format("", "") and "excused, which this file cannot say" in said


def test_a_late_hand_in_with_no_time_is_said(summarise, export):
    late = result("x", name="Is Late", ids={"canvas": "1", "moodle": "11"}, untimed=True)
    worksheet = "Identifier,Full name,Status,Grade\nParticipant 11,Is Late,Submitted for grading - 1 day late,\n"
    assert "marked late and has no time" in export(summarise(late), worksheet)[1]
    assert "marked late" not in export(summarise(late), CANVAS.format("", ""), "71")[1]
    late.flags.append(CANVAS_LATE)
    assert "marked late and has no time" in export(summarise(late), CANVAS.format("", ""), "71")[1]


@pytest.mark.parametrize(
    "who", [{"ids": {"canvas_anonymous": "aB3x"}}, {"name": "Participant", "ids": {"moodle": "5"}}]
)
def test_anonymous_grading_is_named_as_the_cause(summarise, export, who):
    absent = result("one", 0, status="absent", exercises=[])
    with pytest.raises(UserError, match="anonymous grading"):
        export(summarise(result("anon", **who), absent), CANVAS.format("", ""), "71")


def test_a_total_that_staff_set_after_a_fault_is_exported(summarise, export):
    out = summarise(result("one", 0, status="fault", exercises=[], total=6), faults={"one": "Broke"})
    assert export(out, CANVAS.format("", ""), "71")[0] == CANVAS.format("6", "")
