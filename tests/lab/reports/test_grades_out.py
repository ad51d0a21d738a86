"""grades.csv, the class report, and the instructor's gradebook."""

import pytest
from term_samples import result, stored, write

from seqlab.core.errors import UserError
from seqlab.intake.layouts import CANVAS_LATE
from seqlab.platforms.gradebook import fill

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
    def run(out, gradebook, column=None, cap=False):
        write(tmp_path, {"book.csv": gradebook})
        lines = fill([out], tmp_path / "book.csv", tmp_path / "filled.csv", [column] if column else [], cap)
        return (tmp_path / "filled.csv").read_bytes().decode(), "\n".join(lines)

    return run


def canvas(number, score=8.0):
    return result(f"namesame_{number}", score, ids={"canvas": str(number)})


@pytest.mark.parametrize("text", ["=1+1", "@a;-2", '"><img src=x>', "javascript:a#b?%41"])
def test_a_students_text_stays_text(summarise, export, text):
    out = summarise(result(text, name=text, flags=[text], ids={"canvas": "1"}))
    assert export(out, CANVAS.format("", ""), "71")[0] == CANVAS.format("8", "")


def test_canvas_changes_only_the_cells_of_those_graded(summarise, export):
    out = summarise(canvas(1, 7.25), canvas(2, 0), canvas(4), canvas(5), faults={"three": "Broke"})
    filled, said = export(out, CANVAS.format("1.00", ""), "calendar")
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
    assert "Same Name (8)" in said


def test_two_hand_ins_for_one_row_fill_nothing(summarise, export):
    filled, said = export(summarise(canvas(1), result("one")), CANVAS.format("", ""), "71")
    assert filled == CANVAS.format("", "")
    assert "more than one hand-in" in said


def test_the_column_is_found_or_asked_for(summarise, export):
    out, book = summarise(canvas(1)), CANVAS.format("", "")
    assert "'Calendar (71)'" in export(out, book.replace("Calendar 2", "Calendarium"))[1]
    with pytest.raises(UserError, match=r"More than one column.*'Calendar 2 \(70\)', 'Calendar \(71\)'"):
        export(out, book)
    with pytest.raises(UserError, match="No column"):
        export(out, book, "Quiz")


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
    assert "Moodle will skip a grade above its maximum of 100,00" in said and "First Partner (11) with 120" in said
    assert export(out, MOODLE.format("", ""), cap=True)[0] == MOODLE.format("100", "")


def test_the_excused_are_ex_in_canvas_and_listed_for_moodle(summarise, export):
    excused = result("x", name="First Partner", ids={"canvas": "1", "moodle": "11"}, excused=True)
    assert export(summarise(excused), CANVAS.format("3", ""), "71")[0] == CANVAS.format("EX", "")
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
