"""One record of the term: no command loses a fact, and none shows or sends an old total."""

import re
import shutil

import pytest
from term_samples import LATE, RIGHT, WRONG, Staff, report_of, result, stored, zipped

from seqlab.cli.demo import sample_class
from seqlab.core.result import read_result
from seqlab.intake.submission import Submission
from seqlab.integrity.verbatim import verbatim_flags

ANSWER = "## why_leap\n\nThe orbit.\n"
MARKS = "student,assignment,item,value,marker\na,calendar,why_leap,4,ta1\n"
BOOK = "Student,ID,SIS Login ID,calendar (1)\nPoints Possible,,,15\nFirst One,1,a,\nSecond One,2,b,\nThird One,3,c,\n"
EXPORT = "export graded/calendar book.csv --out up.csv"
OUT = "graded/calendar"


@pytest.fixture
def staff(calendar, monkeypatch):
    """With a class that has been graded: a earns 10 and has an answer, b earns 8, and c has handed in nothing."""
    staff = Staff(calendar, monkeypatch)
    staff.write({"class/a/years.py": RIGHT, "class/a/answers.md": ANSWER, "class/b/years.py": WRONG})
    staff.write({"class/b/more/notes.txt": "", "book.csv": BOOK, "solutions/seed.txt": "private"})
    staff.write({"roster.csv": "student,name\na,First One\nb,Second One\nc,Third One\n"})
    staff("grade calendar class")
    staff.grader.run.clear()
    return staff


def exported(staff):
    staff(EXPORT)
    return [line.rpartition(",")[2] for line in staff.read("up.csv").splitlines()[2:]]


def test_a_late_batch_adds_to_the_class_and_stays(staff):
    staff.write({"late/c/years.py": WRONG, "late/b/years.py": RIGHT})
    for source in ("late", "", "class"):
        staff(f"grade calendar {source}")
        assert staff.totals() == {"a": "10", "b": "10", "c": "8"}
    assert staff.grader.run == ["b", "c"] and staff.read(f"{OUT}/a/code/years.py") == RIGHT
    assert staff.read(f"{OUT}/b/history/files-1/code/years.py") == WRONG
    assert "The hand-in in late counts, and not that in class" in staff.table()["b"]["flags"]


def test_a_late_hand_in_under_another_id_replaces_the_same_persons(staff):
    staff.write({"late/Second One/years.py": RIGHT, "roster.csv": "student,name,login\na,First One,\nb,B,Second One\n"})
    staff("grade calendar late")
    assert staff.totals() == {"Second One": "10", "a": "10"}


@pytest.mark.parametrize("path", ["late/c/years.py", "late/c/calendar/years (1).py", "late/c", "x/y.py --student c"])
def test_one_hand_in_is_added_under_its_students_id_and_stays(staff, path):
    staff.write(dict.fromkeys(["late/c/years.py", "x/y.py"] if "(" not in path else [path], WRONG))
    staff(f"grade calendar '{path}' --one" if "(" in path else f"grade calendar {path} --one")
    staff("grade calendar class")
    assert staff.totals() == {"a": "10", "b": "8", "c": "8"}


def test_replace_forgets_the_other_sources_and_keeps_their_history(staff):
    staff.write({"late/c/years.py": WRONG})
    assert "No source has the hand-in of a, b now" in staff("grade calendar late --replace")
    assert staff.totals() == {"a": "", "b": "", "c": "8"}
    assert read_result(staff.root / OUT / "a/history/result-1.json").score == 10
    assert staff.read(f"{OUT}/a/history/files-1/code/years.py") == RIGHT


def test_hand_ins_outlive_their_source_and_are_regraded_from_what_was_kept(staff):
    shutil.rmtree(staff.root / "class")
    staff.write({"solutions/calendar/hidden/more.py": ""})
    said = staff("grade calendar")
    assert "kept from it stand" in said and "Grading 2 again, since the tests" in said
    assert staff.totals() == {"a": "10", "b": "8", "c": ""} and "Answers to mark: 1" in staff("status", 1)


def test_the_later_hand_in_still_counts_once_its_source_is_gone(staff):
    for source, text, day in [("final", RIGHT, 12), ("draft", WRONG, 11)]:
        home = f"{source}/submitted/c/calendar"
        staff.write({f"{home}/years.py": text, f"{home}/timestamp.txt": f"2027-03-{day} 09:00:00 UTC"})
        staff(f"grade calendar {source}/submitted")
    assert staff.totals()["c"] == "10"
    shutil.rmtree(staff.root / "final")
    staff("grade calendar")
    assert staff.totals()["c"] == "10" and "and not that in draft/submitted" in staff.table()["c"]["flags"]


def test_a_choice_of_file_from_a_source_that_is_gone_is_flagged_and_holds_nobody_back(staff):
    shutil.rmtree(staff.root / "class")
    staff.rule("b,calendar,file,more,")
    staff("grade calendar")
    assert exported(staff) == ["10", "8", ""] and "class cannot be read again" in staff.table()["b"]["flags"]


def test_the_terms_roster_is_remembered(staff):
    staff.write({"x/all.csv": "student,name\na,First One\nb,Second One\nc,Third One\nd,Joined Late\n"})
    for command in ("term --roster x/all.csv", "term", "status"):
        staff(command, None)
        assert list(staff.table("term/term.csv")) == list("abcd")


def test_a_download_that_the_next_assignments_has_overwritten_changes_nothing(staff):
    staff.write({"submissions.zip": zipped({"a/years.py": RIGHT, "b/years.py": RIGHT})})
    staff("grade calendar submissions.zip --replace")
    staff.write({"submissions.zip": zipped({"a/hmm.py": "x = 1", "b/hmm.py": "x = 1"})})
    staff.add_assignments("later")
    staff("grade later submissions.zip")
    assert "has changed" not in staff("status", 1)
    assert "no longer looks like calendar" in staff("grade calendar")
    assert staff.totals() == {"a": "10", "b": "10", "c": ""}


def test_someone_who_has_left_is_in_no_page_comparison_or_check(staff):
    shutil.rmtree(staff.root / "class/b")
    staff.write({"roster.csv": "student\na\n"})
    staff("grade calendar")
    assert [path.name for path in (staff.root / OUT / "b").iterdir()] == ["history"]
    assert not (staff.root / OUT / "c").exists() and "Compared 1 hand-in." in staff(f"compare {OUT}")
    assert 'href="compare.html"' in staff.read(f"{OUT}/report.html")


def test_the_folder_roster_and_adjustments_are_remembered(staff):
    staff.write({"x/people.csv": "id\na\nb\nz\n", "x/rules.csv": "student,assignment,item,value\nz,calendar,total,3\n"})
    staff("grade calendar class --out elsewhere --roster x/people.csv --adjustments x/rules.csv --feedback points")
    shutil.rmtree(staff.root / "graded")
    staff("grade calendar")
    assert staff.totals("elsewhere") == {"a": "10", "b": "8", "z": "3"} and not (staff.root / "graded").exists()
    assert '"feedback": "points"' in staff.read("elsewhere/record.json")
    (staff.root / "x/rules.csv").unlink()
    assert "rules.csv cannot be read" in staff("export elsewhere book.csv --out up.csv", 2)


@pytest.mark.parametrize("name", ["marks-a.csv", "ta1-Marks.csv", "marking/marks-calendar.csv", "marks/ta1.csv"])
def test_marks_count_wherever_they_are_usually_left(staff, name):
    staff.write({name: MARKS, "remarks.csv": "who,what\n"})
    assert exported(staff) == ["14", "8", ""] and staff.table()["a"]["why_leap"] == "4"
    assert "remarks" not in staff("status", None)


@pytest.mark.parametrize("name", ["ta1.csv", "downloads/marks-calendar-ta1.csv", "marking/done.csv"])
def test_marks_that_are_not_read_are_named(staff, name):
    staff.write({name: MARKS})
    assert all(f"{name} holds marks, and was not read" in said for said in (staff("status", 1), staff(EXPORT)))


def test_a_students_own_table_beside_the_adjustments_gives_no_marks(staff):
    staff.write({"class/rules.csv": "student,assignment,item,value\n", "class/first_1_90_marks.csv": MARKS})
    assert "was not read" in staff("grade calendar --adjustments class/rules.csv") and staff.totals()["a"] == "10"


def test_a_mark_whose_file_is_gone_is_named_kept_and_flagged_until_it_is_back(staff):
    staff.write({"marks.csv": MARKS})
    staff.rule("b,calendar,bonus,2,")
    staff("status", None)
    (staff.root / "marks.csv").unlink()
    staff.rule()
    said = staff(EXPORT)
    assert "a: why_leap (out of 5): 4, from ta1" in said and "b: Bonus: 2" in said
    assert "Open flags: 1" in staff("status", 1) and "in no marker's file" in staff.table()["a"]["flags"]
    (kept,) = (staff.root / OUT / "history").glob("*-marks.csv")
    shutil.copy(kept, staff.root / "marks.csv")
    assert exported(staff)[0] == "14" and not staff.table()["a"]["flags"]


def test_a_filled_table_of_the_check_counts(staff):
    staff.write(
        {f"{OUT}/check-marks.csv": "student,assignment,item,value,comment\na,calendar,check,3,\nb,calendar,check,,\n"}
    )
    assert "the check has no points" in staff("status", 1)
    staff.write({"seqlab.toml": "format = 1\n[assignments.calendar]\ncheck = 5\n"})
    assert "Checks to mark: 1." in staff("status", 1) and staff.totals()["a"] == "13"


def test_without_the_seed_nothing_is_regraded_but_anonymous_marks_still_count(staff, monkeypatch):
    staff(f"mark {OUT} --anonymous --table")
    table = "marking/marks-calendar-staff-table.csv"
    staff.write({table: staff.read(table).replace("why_leap,,", "why_leap,2,")})
    (staff.root / "solutions/seed.txt").unlink()
    assert "Restore solutions/seed.txt" in staff("grade calendar class", 2)
    assert exported(staff) == ["12", "10", ""] and not staff.grader.run
    monkeypatch.setenv("SEQLAB_SEED", "another")
    assert "Grading 2 again, since the seed has changed" in staff("grade calendar") and staff.totals()["a"] == "12"


@pytest.mark.parametrize(
    "command", ["status", EXPORT, "term graded", f"mark {OUT}", "grade calendar --no-search --isolation uid"]
)
def test_every_command_applies_a_ruling_and_runs_no_code(staff, command, monkeypatch):
    monkeypatch.setattr("seqlab.grading.grader.Grader.__init__", None)
    monkeypatch.setattr("importlib.metadata.version", lambda _: "99")
    staff.rule("b,calendar,bonus,1,Well spotted")
    staff(command, None)
    assert staff.totals()["b"] == "9" and "Well spotted" in staff.read(f"{OUT}/b/feedback.html")


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({"solutions/calendar/alternatives/new/years.py": RIGHT}, "Grading 2 again, since the tests, solutions"),
        ({"class/a/years.py": WRONG}, "Grading 1 again, since the hand-in has changed"),
        ({"solutions/calendar/rubric.md": "# Notes", "solutions/calendar/by_hand.py": ""}, "0 graded, 2 unchanged"),
    ],
)
def test_a_regrade_says_why_and_status_foresees_it(staff, files, said):
    staff.write(files)
    assert ("Next: seqlab grade calendar" in staff("status", 1)) == ("again" in said)
    assert said in staff("grade calendar") and "seqlab grade" not in staff("status", 1)
    assert "Grading 2 again, since --regrade" in staff("grade calendar --regrade")


@pytest.mark.parametrize("row", ["*,calendar,void,Centuries,", "b,calendar,file,more,"])
def test_a_ruling_that_needs_a_run_holds_the_totals_back(staff, row):
    staff.rule(row)
    assert "Run 'seqlab grade calendar' first" in staff(EXPORT, 2) and not (staff.root / "up.csv").exists()


@pytest.mark.parametrize("is_first_run", [True, False])
def test_a_run_that_did_not_finish_is_said_everywhere_and_sends_nothing(staff, is_first_run):
    if is_first_run:
        shutil.rmtree(staff.root / OUT)
    staff.write({"class/a/years.py": WRONG, "class/b/years.py": RIGHT})
    staff.grader.kill_after = 1
    staff("grade calendar class", 130)
    assert "did not finish" in staff.read(f"{OUT}/report.html")
    for command, code in [(EXPORT, 2), ("term graded", 2), (f"mark {OUT}", 2), ("status", 1)]:
        assert "did not finish" in staff(command, code)
    staff.grader.kill_after = None
    staff("grade calendar")
    assert exported(staff) == ["8", "10", ""] and staff.grader.run == ["a", "b"]


def test_a_page_that_a_power_cut_left_empty_is_written_again(staff):
    page = staff.read(f"{OUT}/a/feedback.html")
    staff.write({f"{OUT}/a/feedback.html": ""})
    staff(EXPORT)
    assert staff.read(f"{OUT}/a/feedback.html") == page


def test_a_deleted_result_is_no_absence(staff):
    (staff.root / OUT / "a/result.json").unlink()
    assert "The grader failed on a" in staff("status", 1) and "must not count as a zero" in staff("term", 2)
    staff("grade calendar")
    assert staff.totals()["a"] == "10"


def test_status_leads_through_an_assignment(staff):
    staff.add_assignments("later")
    said = staff("status", 1)
    assert "Next: seqlab release later" in said and "Next: seqlab grade later CLASS" in said
    assert f"Answers to mark: 1.\n    Next: seqlab mark {OUT}" in said and "Not sent." in said
    staff.write({"marks.csv": MARKS})
    staff(EXPORT)
    assert "still current" in staff("status calendar", 0)
    for row, student in [("b,calendar,bonus,1,", "b"), ("c,calendar,excused,,", "c")]:
        staff.rule(row)
        assert f"since changed for {student}.\n    Next: seqlab export" in staff("status calendar", 1)
    links = re.findall(r'href="([^"#]+)', staff.read("graded/index.html"))
    assert len(links) >= 4 and all((staff.root / "graded" / link).exists() for link in links)


def test_one_wrong_table_does_not_hide_the_rest_from_status(staff):
    staff.add_assignments("later")
    staff("grade later class")
    staff.rule("a,calendar,bones,1,")
    said = staff("status", 1)
    assert "there is no item 'bones'" in said and "seqlab mark graded/later" in said


def test_a_flag_stays_closed_until_its_cause_changes(staff):
    def flags(*rows):
        staff.rule(*rows)
        staff("grade calendar")
        return staff.table()["a"]["flags"]

    lowered = "a,calendar,is_leap,2,"
    assert "lowers is_leap" in flags(lowered)
    close = re.search(r"a,calendar,close,flag-\w+,", staff.read(f"{OUT}/report.html"))[0] + "Agreed with her"
    assert flags("b,calendar,bonus,1,", close, lowered) == ""
    assert "Agreed" in staff.read(f"{OUT}/a/staff.html") and "Agreed" not in staff.read(f"{OUT}/a/feedback.html")
    assert flags(close, "a,calendar,is_leap,1,") and not flags(close, lowered)
    staff.write({"class/a/years.py": f"{RIGHT}\n# Changed."})
    assert flags(close, lowered)


def test_the_staff_page_has_the_row_that_changes_an_exercise(staff):
    (row,) = re.findall(r'<code class="copy">(.*?)</code>', staff.read(f"{OUT}/b/staff.html"))
    staff.rule(row.replace(",8,", ",9.5,"))
    assert exported(staff)[1] == "9.5" and not staff.table()["b"]["flags"]


def test_a_students_page_follows_their_slip_days(staff):
    staff.add_assignments("later")
    settings = LATE.replace("[late]", "later = 2027-03-20\n[late]") + "[term]\nslip_days = 3\n"
    staff.write({"seqlab.toml": f"format = 1\n{settings}"})
    rows = ["a,calendar,submitted,2027-03-15 09:00,", "a,later,submitted,2027-03-22 09:00,"]
    staff.rule(*rows)
    staff("grade later class")
    assert re.search(r"3 used, and 0 left.\s+The 1 used here gives back 1 ", staff.read("graded/later/a/feedback.html"))
    staff.rule(*rows, "a,calendar,extension,2 days,")
    staff("status", 1)
    assert "2 used, and 1 left" in staff.read("graded/later/a/feedback.html")
    assert "0 used, and 3 left" in staff.read(f"{OUT}/a/feedback.html")


def test_the_report_counts_scores_and_puts_the_commonest_mistake_first(calendar, tmp_path):
    wrong = [result(f"w{n}", 4, mistake="common" if n else "rare") for n in range(3)]
    folder = stored(tmp_path / "out", result("right", 10, flags=["Two files."]), *wrong)
    page = report_of(folder, calendar.assignment("calendar"))
    assert "Mean 5.5 and median 4" in page and ">25%<" in page and page.index(">common<") < page.index(">rare<")
    assert re.findall(r'(\d)(?:</a>)?<span style="height', page) == list("0000300001")
    looks = page.partition("Needs a look")[2].partition("<h2")[0]
    assert "Two files." in looks and "./right/staff.html" in looks and "w0" not in looks


def test_the_report_leaves_the_excused_out_and_tells_a_zero_from_no_score(staff):
    staff.write({"class/d/years.py": "# fault\n" + WRONG, "class/e/notes.txt": "No code."})
    staff.rule("b,calendar,excused,,")
    staff("grade calendar", 3)
    assert "Mean 10 and median 10" in staff.read(f"{OUT}/report.html")
    rows = [(row["score"], row["status"]) for row in staff.table().values()]
    assert rows == [("10", "graded"), ("8", "excused"), ("", "absent"), ("", "fault"), ("0", "unreadable")]


@pytest.mark.parametrize("text", ["=1+1", "@a;-2", "'><img src=x>", "javascript:a#b?%41"])
def test_a_students_id_stays_text(staff, text):
    staff.write({f"class/{text}/years.py": WRONG})
    staff("grade calendar")
    staff("status", 1)
    assert not any(re.search(r"(^|;)[=+\-@]", cell) for row in staff.table().values() for cell in row.values())
    for page in (f"{OUT}/report.html", "term/term.html", "graded/index.html"):
        assert not re.search('<img|href="javascript', staff.read(page))


def test_the_demo_flags_nobody_for_the_references_text(course):
    assignment = course.assignment("hw4_crf")
    students = sample_class(assignment)
    assert len(students) == 12
    assert not any(verbatim_flags(assignment, Submission.of_texts("", texts)) for texts in students.values())


def test_help_is_in_the_order_of_a_term(staff):
    said = staff("--help")
    assert said.index("See what is left") < said.index("Set up the course") < said.index("Send the grades")
    assert "─ Commands" not in said
