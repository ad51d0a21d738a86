"""The zips of feedback that Canvas and Moodle take back."""

import ast
import csv
import io
import zipfile

import nbformat
import pytest
from term_samples import result, stored, write

from seqlab.core.errors import UserError
from seqlab.core.result import Adjustment
from seqlab.platforms.export import export as fill
from seqlab.reports.feedback import feedback_html

CANVAS = (
    'Student,ID,SIS Login ID,Section,Calendar (71)\nPoints Possible,,,,10\n"Up, Loader",101,a,A,\nOther One,102,b,A,\n'
)
MOODLE = 'Identifier,Full name,Group,Grade,Maximum grade,Feedback comments\nParticipant 11,First_Partner,Pair,,10,"Said ""hi"""\nParticipant 12,Second Partner,Pair,,10,\nParticipant 13,No Show,Other,,10,Stays\n'
PRIVATE = [Adjustment(kind="bonus", label="Bonus", item=None, points=1, comment='Was <b>"ill"</b>,\nraise SystemExit')]


@pytest.fixture
def export(calendar, tmp_path):
    def run(book, *results):
        for item in results:
            files = {"result.json": item.model_dump_json(), "feedback.html": feedback_html(item, "hints")}
            write(tmp_path / "out" / item.student, files)
        stored(tmp_path / "out", *results)
        write(tmp_path, {"book.csv": book})
        lines = fill([tmp_path / "out"], tmp_path / "book.csv", tmp_path / "up.csv", feedback=tmp_path / "back.zip")
        with zipfile.ZipFile(tmp_path / "back.zip") as archive:
            return {name: archive.read(name) for name in archive.namelist()}, "\n".join(lines)

    return run


def uploader(*files, name="uploader", **fields):
    uploads = [f"{name}_101_{900 + n}_{file}" for n, file in enumerate(files)]
    return result(f"{name}_101", ids={"canvas": "101"}, uploads=uploads, adjustments=PRIVATE, total=9, **fields)


def test_canvas_feedback_opens_as_the_students_own_kind_of_file(export):
    files, _ = export(CANVAS, uploader("a.pdf", "years.py", "all.zip"))
    page = zipfile.ZipFile(io.BytesIO(files.pop("uploader_101_902_all.zip"))).read("feedback.html")
    assert b"raise SystemExit" in page and not files
    module = export(CANVAS, uploader("linked.py"))[0]["uploader_101_900_feedback.py"]
    assert b"raise SystemExit" in module and b"is_leap" in module and not ast.parse(module).body
    notebook = nbformat.reads(export(CANVAS, uploader("hw.ipynb"))[0]["uploader_101_900_hw.ipynb"].decode(), 4)
    nbformat.validate(notebook)
    assert "is_leap" in notebook.cells[0].source
    files, said = export(
        CANVAS, uploader("a.py"), result("other_102", ids={"canvas": "102"}, uploads=["other_102_950_a.pdf"])
    )
    assert len(files) == 1 and "reaches everyone: other_102" in said


@pytest.mark.parametrize("members_known", [True, False])
def test_a_canvas_group_sees_nothing_personal(export, members_known):
    group = {"group": "group_777_101"} if members_known else {}
    lead = uploader("years.py", name="group_777", **group)
    others = [result("b", ids={"canvas": "102"}, uploads=lead.uploads, **group)] * members_known
    files, said = export(CANVAS, lead, *others)
    assert list(files) == ["group777_101_900_years.py"] and "without personal rulings" in said
    assert b"is_leap" in files["group777_101_900_years.py"] and b"SystemExit" not in files["group777_101_900_years.py"]


def test_nor_does_one_that_is_graded_member_by_member(export):
    partner = result("oneother_102", ids={"canvas": "102"}, uploads=["oneother_102_900_years.py"])
    alone = result("x_103", ids={"canvas": "103"}, uploads=["alonehere_103_950_years.py"], adjustments=PRIVATE)
    files, _ = export(CANVAS + "Here Alone,103,c,A,\n", uploader("years.py", name="uploader"), partner, alone)
    assert [name.split("_")[2] for name in files] == ["900", "950"]
    assert not any(word in page for page in files.values() for word in (b"SystemExit", b"_101", b"_102"))


@pytest.mark.parametrize(("file", "joint"), [("", "/"), (" - years.py", " - ")])
def test_brightspace_feedback_is_named_as_the_latest_attempt(export, file, joint):
    book = "Username,First Name,Last Name,Calendar Points Grade,End-of-Line Indicator\n#a,Only,One,,#\n"
    attempts = [f"41-77 - Only One - Jan {day}, 2027 926 PM" for day in (29, 28)]
    known = {"name": "Only One", "ids": {"brightspace": "41"}, "adjustments": PRIVATE}
    files, _ = export(book, result("Only One_41", uploads=[attempt + file for attempt in attempts], **known))
    assert {name: b"SystemExit" in page for name, page in files.items()} == {f"{attempts[0]}{joint}feedback.html": True}


def test_each_member_of_a_moodle_group_gets_their_own(export, tmp_path):
    results = [
        result("Pair_13", name="Pair", ids={"moodle": "13"}, group="Pair_13", group_only=True),
        result("11", name="First_Partner", ids={"moodle": "11"}, group="Pair_13", adjustments=PRIVATE, total=9),
        result("12", name="Second Partner", ids={"moodle": "12"}, group="Pair_13"),
    ]
    files, _ = export(MOODLE, *results)
    assert {name: b"SystemExit" in page for name, page in files.items()} == {
        "First Partner_11_assignsubmission_file_/feedback.html": True,
        "Second Partner_12_assignsubmission_file_/feedback.html": False,
    }
    filled = (tmp_path / "up.csv").read_text()
    _, first, second, absent = (row[-1] for row in csv.reader(io.StringIO(filled)))
    assert first.startswith('Said "hi"<p>Total from seqlab: 9 of 10.') and "&lt;b&gt;&quot;ill" in first
    assert "8 of 10" in second and "SystemExit" not in second and absent == "Stays"
    export(filled, *results)
    assert (tmp_path / "up.csv").read_text() == filled


def test_another_zip_is_never_overwritten(export, tmp_path):
    write(tmp_path, {"back.zip": "the download"})
    with pytest.raises(UserError, match="there already"):
        export(CANVAS, uploader("years.py"))
    assert (tmp_path / "back.zip").read_text() == "the download"
