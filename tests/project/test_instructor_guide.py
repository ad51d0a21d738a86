"""The walk in docs/term.md, carried out as written, and the other rows and settings that the manual shows staff."""

import csv
import json
import re
import shlex
import shutil
import tomllib

import pytest
from term_samples import Class, notebook, write, zipped

from seqlab.course.folder import Course
from seqlab.course.settings import Settings

GRADEBOOK = (
    "Student,ID,SIS Login ID,Section,HW 1 (71),HW 2 (72)\n"
    "    Points Possible,,,,110.00,110.00\n"
    '"Time, On",4821,s01,A,{},\n'
    '"Late, Day",4822,s02,A,{},\n'
    '"Extension, Has",4823,s03,A,{},\n'
    '"Show, No",4824,s04,A,{},\n'
)
EXTENDED = "extensionhas_LATE_4823_920_hw1.zip"


def sections(course, page, *titles):
    parts = (course.root / "docs" / page).read_text("utf-8").split("\n## ")
    return "".join(part for part in parts if part.partition("\n")[0] in titles)


def download(hw1):
    """The same right work, handed in three ways."""
    work = {f"{module}.py": text for module, text in hw1.reference.items()}
    answers = {"answers.md": hw1.generated["answers.md"] + "\nOne sequence for each predicate.\n"}
    handout = {f"hw1 (é)/{name}": text for name, text in hw1.generated.items()}
    cells = ["%pip install seqeval", *reversed(work.values())]
    loose = {
        f"lateday_LATE_4822_91{n}_{name.upper().replace('.PY', '-1.py')}": "\ufeff" + text.replace("\n", "\r\n")
        for n, (name, text) in enumerate(work.items())
    }
    return loose | {
        "timeon_4821_900_hw1.zip": zipped(work | answers),
        EXTENDED: zipped(handout | {"Untitled.ipynb": notebook(*cells)}),
    }


def hand_back(page, folder):
    """The file that a marker's page saves once every item is ticked for each answer that is not blank."""
    share = json.loads(re.search(r'id="share">(.*?)</script>', page.read_text("utf-8"))[1])
    ticks = {question["name"]: " ".join(item["name"] for item in question["items"]) for question in share["questions"]}
    written = [answer for answer in share["answers"] if answer["text"]]
    rows = [f"{a['student']},hw1_spans,{a['question']},{ticks[a['question']]},{a['key']}\n" for a in written]
    write(folder, {share["file"]: "student,assignment,item,ticked,answer\n" + "".join(rows)})


@pytest.mark.slow
def test_the_guide(course, seqlab, tmp_path):
    guide = sections(course, "term.md", "One assignment")
    folder, said = tmp_path, []
    for name, text in re.findall(r"(?:`([\w.]+)`\n)?```\w+\n(.*?)```", guide, re.DOTALL):
        if name:
            write(folder, {name: text})
            continue
        for program, *args in map(shlex.split, text.splitlines()):
            if program == "cd":
                folder /= args[0]
                hand_ins = zipped(download(course.assignment("hw1_spans")))
                write(folder, {"submissions.zip": hand_ins, "gradebook.csv": GRADEBOOK.format("", "", "", "")})
                write(folder, {"late/s03.zip": download(course.assignment("hw1_spans"))[EXTENDED]})
                continue
            assert program == "seqlab"
            done = seqlab(*args, cwd=folder)
            assert done.returncode == (args == ["status"]), done.stdout + done.stderr
            said.append(done.stdout)
            for page in (folder / "marking").glob("*.html") if args[0] == "mark" else []:
                hand_back(page, folder)

    rows = list(csv.DictReader((folder / "graded/hw1_spans/grades.csv").read_text().splitlines()))
    assert {row["name"]: row["submitted_at"] for row in rows}["Day Late"] == "2027-01-30T08:15:00-05:00"
    assert {row["name"]: (row["score"], row["total"], "Policy" in row["flags"]) for row in rows} == {
        "On Time": ("100", "110", False),
        "Day Late": ("100", "91", False),
        "Has Extension": ("100", "101", False),
        "No Show": ("", "", False),
    }
    assert (folder / "upload.csv").read_text() == GRADEBOOK.format(110, 91, 101, "EX")
    assert (folder / "final.csv").read_text() == GRADEBOOK.format(110, 101, 101, "EX")
    assert "Marked as excused: Show, No" in said[-1]
    term = csv.DictReader((folder / "term/term.csv").read_text().splitlines())
    assert [(row["percent"], row["slip_days_left"]) for row in term] == [
        ("100", "2"),
        ("91.82", "1"),
        ("91.82", "2"),
        ("", "2"),
    ]
    assert "needs an example" in (folder / "graded/hw1_spans/timeon_4821/feedback.html").read_text()
    assert (folder / "graded/hw1_spans/compare.html").is_file()
    assert (folder / "handouts/hw1_spans.zip").is_file()
    assert "still current" in seqlab("status", "hw1_spans", cwd=folder).stdout


def test_every_row_and_setting_in_the_recipes_is_understood(course, tmp_path):
    pages = sections(course, "term.md", "Rulings", "The term's total")
    rows = "".join(re.findall(r"```csv\n(.*?)```", pages, re.DOTALL))
    settings = 'format = 1\ntimezone = "UTC"\n[due]\nhw1_spans = 2027-01-29\n'
    write(tmp_path, {"adjustments.csv": rows, "seqlab.toml": settings})
    for side in ("assignments", "solutions"):
        (tmp_path / side).symlink_to(course.root / side)
    policy = Class(Course(tmp_path).assignment("hw1_spans"))
    results = [policy.apply(policy.tables.blank(f"s0{number}", status="graded")) for number in range(1, 8)]
    assert [result.total for result in results] == [7, 7, 4, 0, 80, None, 1]
    assert [result.student for result in policy.absent()] == ["s08", "s09"]
    for block in re.findall(r"```toml\n(.*?)```", pages, re.DOTALL):
        term = Settings.model_validate({"format": 1} | tomllib.loads(block)).term
        assert {*term.weights, *term.never_drop} <= set(course.names)


def test_the_rubric_and_the_table_of_marks_are_understood(course, tmp_path):
    authoring = (course.root / "docs/authoring.md").read_text("utf-8")
    rubric = re.search(r"(?s)```markdown\n(## one_sequence.*?)```", authoring)[1]
    marks = re.search(r"(?s)```csv\n(.*?)```", sections(course, "reference.md", "Tables and dates"))[1]
    shutil.copytree(course.root / "solutions/hw1_spans", tmp_path / "solutions/hw1_spans")
    (tmp_path / "assignments").symlink_to(course.root / "assignments")
    files = {"solutions/hw1_spans/rubric.md": rubric, "marks.csv": marks}
    ticks = "student,assignment,item,ticked\ns02,hw1_spans,one_sequence,overlap copied\n"
    write(tmp_path, files | {"marks/ta1.csv": ticks, "seqlab.toml": "format = 1\n"})
    policy = Class(Course(tmp_path).assignment("hw1_spans"))
    assert [policy.apply(policy.tables.blank(student, status="graded")).total for student in ("s01", "s02")] == [4, 2]
