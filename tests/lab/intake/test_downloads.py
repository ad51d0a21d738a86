"""Whole classes: folders, nbgrader's submitted/, and what each LMS gives out."""

import json
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import pytest
from term_samples import RIGHT, WRONG, notebook, with_question, write, zipped

from seqlab.core.errors import UserError
from seqlab.course.folder import Course
from seqlab.intake.entries import scan
from seqlab.lms.canvas import CANVAS_LATE

NOON = datetime(2027, 3, 1, 12, tzinfo=UTC)
STAMP = "2027-03-01 12:00:00.000000 UTC"
METADATA = """---
submission_1:
  :submitters:
  - :name: First Partner
    :sid: '007'
    :email: first@example.edu
  - :name: Second Partner
    :sid:
    :email: second@example.edu
  :results: {tests: [{output: "[[x", extra: {at: &1 2027-03-01 07:00:00.000000000 -05:00}}]}
  :created_at: *1
submission_2:
  :submitters: null
  :created_at: 2027-03-01 12:00:00.000000000 Z
submission_3:
  :submitters: [{":name": No Files, ":sid": 9}]
  :created_at: !ruby/object:ActiveSupport::TimeWithZone
    utc: 2027-03-01 12:00:00.000000000 Z
"""


@pytest.fixture(params=["folder", "zip", "wrapped zip"])
def download(request, calendar, tmp_path):
    def read(files, name="class"):
        if request.param == "folder":
            path = write(tmp_path / name, files)
        else:
            prefix = f"{name}/" if request.param == "wrapped zip" else ""
            path = tmp_path / f"{name}.zip"
            path.write_bytes(zipped({prefix + key: value for key, value in files.items()}))
        return {entry.who.student: entry.read() for entry in scan(path, Course(calendar.root).assignment("calendar"))}

    return read


def code(submission):
    return submission.modules["years"].text


def test_one_entry_each(download):
    files = {"a/years.py": RIGHT, "b.py": RIGHT, "c.ipynb": notebook(RIGHT), "José (2).ZIP": zipped({"x.py": RIGHT})}
    found = download(files | {"e.zip": "junk", "f.rar": "", ".DS_Store": "", "._b.py": "", "roster.csv": ""})
    assert {student: bool(s.problem) for student, s in found.items()} == {
        **dict.fromkeys(["a", "b", "c", "José (2)"], False),
        **dict.fromkeys(["e", "f.rar"], True),
    }


def test_clashing_ids_stay_apart_and_are_flagged(download):
    found = download({"s1/years.py": RIGHT, "s1.py": WRONG, "S1.zip": zipped({"years.py": WRONG}), "s2.py": RIGHT})
    assert len({student.casefold() for student in found}) == 4
    assert code(found["s1"]) == RIGHT
    assert [student for student, submission in found.items() if not submission.flags] == ["s2"]


def test_ids_are_safe_beside_the_reports(download):
    found = download({"grades.csv.py": RIGHT, "Report.html/years.py": RIGHT, ".lock.py": RIGHT, "a\nb.py": RIGHT})
    assert sorted(found) == ["Report.html_", "_lock", "a_b", "grades.csv_"]


def test_canvas(download):
    found = download(
        {
            "namesame_4821_99310_years-1.py": RIGHT,
            "namesame_4821_99311_2027_01_notes.py": "",
            "namesame_LATE_4822_99312_hw.zip": zipped({"hw/years.py": WRONG}),
            "team_7_late_4823_99313_years-0f8fad5b-d9cb-469f-a165-70867728950e.py": RIGHT,
            "textonly_4824_text.html": "<p>",
            "LATE_anon_aB3x9_99314_years.py": RIGHT,
            "by email.py": RIGHT,
            "sheetonly_4825_99315_results.csv": "",
        }
    )
    assert {student: (s.ids, s.flags, s.submitted_at) for student, s in found.items()} == {
        "namesame_4821": ({"canvas": "4821"}, [], None),
        "namesame_4822": ({"canvas": "4822"}, [CANVAS_LATE], None),
        "team_7_4823": ({"canvas": "4823"}, [CANVAS_LATE], None),
        "textonly_4824": ({"canvas": "4824"}, [], None),
        "anon_aB3x9": ({"canvas_anonymous": "aB3x9"}, [CANVAS_LATE], None),
        "sheetonly_4825": ({"canvas": "4825"}, [], None),
        "by email": ({}, [], None),
    }
    assert (code(found["namesame_4821"]), code(found["namesame_4822"])) == (RIGHT, WRONG)
    assert found["textonly_4824"].problem


@pytest.mark.parametrize("again", ["-1", "-12", " (1)", "-0f8fad5b-d9cb-469f-a165-70867728950e"])
def test_canvas_renames_what_is_uploaded_again(download, again):
    user = "from Rules import is_leap\n"
    files = {f"only_11_9001_years{again}.py": user, f"only_11_9002_Rules{again}.py": RIGHT}
    files |= {"both_12_9003_years.py": user, "both_12_9004_Rules.py": WRONG, f"both_12_10005_Rules{again}.py": RIGHT}
    files |= {"zip_13_9006_years.py": user, f"zip_13_9007_Rules{again}.zip": zipped({"__init__.py": RIGHT})}
    assert [(code(s), s.modules["Rules"].text) for s in download(files).values()] == [(user, RIGHT)] * 3


@pytest.mark.parametrize(
    ("old", "new"), [("a.zip", "a-1.zip"), ("a-1.zip", "a.zip"), ("a.zip", "a.zip"), ("a.zip", "final.zip")]
)
def test_the_later_upload_to_canvas_is_graded(download, calendar, old, new):
    with_question(calendar)

    def version(text):
        return zipped({"years.py": f"import rules\n{text}", "rules.py": text, "answers.md": f"## why_leap\n{text}"})

    (found,) = download({f"doe_4821_999_{old}": version(WRONG), f"doe_4821_1000_{new}": version(RIGHT)}).values()
    assert (code(found), found.modules["rules"].text) == (f"import rules\n{RIGHT}", RIGHT)
    assert found.answers == {"why_leap": RIGHT.strip()}
    assert found.uploads == [f"doe_4821_1000_{new}", f"doe_4821_999_{old}"]
    assert "More than one file" in found.flags[0]


def test_a_later_upload_without_work_replaces_nothing(download):
    stub = "def is_leap(year):\n    raise NotImplementedError\n"
    assert code(download({"doe_4821_999_years.py": RIGHT, "doe_4821_1000_years-1.py": stub})["doe_4821"]) == RIGHT


@pytest.mark.parametrize(
    "students",
    [
        {"group_101_4821": ["482100_years.py", "482101_rules.py"]},
        {"group_101_4821": ["482100_years.py"], "group_102_4825": ["482500_years.py"]},
        {"lab_2027_101_4821": ["482100_years.py"], "doe_4825": ["482500_2027_101_years.py", "482501_a.py"]},
        {"team_101_4821": ["482100_hand-in.zip"]},
        {
            "group_101_4821": ["482100_years.py"],
            "group_102_LATE_4825": ["482500_years.py"],
            "group_7_48": ["text.html"],
        },
        {"doe_4821": ["99310_20271234_years.py"], "roe_4822": ["99311_20275555_years.py"]},
        {"doe_4821": ["99310_20271234_years.py"], "doe_4822": ["99311_20275555_years.py"], "roe_4823": ["99312_a.py"]},
        {"101_4821": ["482100_years.py"], "group_101_4825": ["text.html"]},
    ],
)
def test_canvas_numbers_are_told_from_those_in_names(download, students):
    found = download({f"{student}_{file}": RIGHT for student, files in students.items() for file in files})
    expected = {student.replace("_LATE", ""): student.rpartition("_")[2] for student in students}
    assert {student: submission.ids["canvas"] for student, submission in found.items()} == expected


@pytest.mark.parametrize(
    "names",
    [
        ["cs_101_2027_a", "cs_101_2027_b"],
        ["a_2027_03_01", "b_2027_04_02"],
        ["cs_101_2027_1001_a", "cs_101_2027_1002_b"],
    ],
)
def test_numbers_in_names_do_not_make_a_canvas_download(download, names):
    assert list(download({f"{name}.py": RIGHT for name in names})) == names


@pytest.mark.parametrize("joint", ["/", "_/", "_"])
def test_moodle(download, joint):
    found = download(
        {
            f"Même Nom_11_assignsubmission_file{joint}years.py": RIGHT,
            f"Même Nom_11_assignsubmission_onlinetext{joint}onlinetext.html": "",
            f"Même Nom_12_assignsubmission_file{joint}hw_1.zip": zipped({"years.py": WRONG}),
        }
    )
    assert [(s.student, s.name, s.ids, code(s), s.flags) for s in found.values()] == [
        ("Même Nom_11", "Même Nom", {"moodle": "11"}, RIGHT, []),
        ("Même Nom_12", "Même Nom", {"moodle": "12"}, WRONG, []),
    ]


@pytest.mark.parametrize("joint", ["/", "_/", "_"])
def test_moodle_groups(download, joint):
    files = {"years.py": "from helpers.rules import is_leap", "helpers/rules.py": RIGHT}
    groups = ["Default group", "Group 1.11_5"]
    found = download({f"{g}_assignsubmission_file{joint}{name}": text for g in groups for name, text in files.items()})
    assert [(s.student, s.name, s.ids, s.modules["helpers.rules"].text) for s in found.values()] == [
        ("Default group", "Default group", {}, RIGHT),
        ("Group 1.11_5", "Group 1.11", {"moodle": "5"}, RIGHT),
    ]


def test_canvas_partners_who_are_graded_one_by_one_share_a_file(download):
    found = download(
        {f"{name}_9001_years.py": RIGHT for name in ("one_101", "two_102")} | {"x_103_9002_years.py": RIGHT}
    )
    assert [s.group for s in found.values()] == ["Group with file 9001"] * 2 + [None]


def attempt(system, student, day, files):
    """Entries as each system names them, at 21:26 in New York."""
    if system == "blackboard":
        stem = f"HW_1_{student}_attempt_2027-01-{day}-21-26-00"
        receipt = f"Name: {student.title()} ({student})\r\nDate Submitted: Friday, January {day}, 2027 9:26:00\u202fPM EST\r\n"
        return {f"{stem}.txt": receipt} | {f"{stem}_{name}": text for name, text in files.items()}
    stem = f"{41000 + len(student)}-7700 - {student.title()} - Jan {day}, 2027 926 PM"
    joint = "/" if system == "brightspace" else " - "
    return {"index.html": ""} | {stem + joint + name: text for name, text in files.items()}


@pytest.mark.parametrize("system", ["blackboard", "brightspace", "brightspace, flat"])
def test_the_latest_attempt_is_graded_with_its_time(download, calendar, system):
    with_question(calendar, 'timezone = "America/New_York"')
    files = attempt(system, "s_one", "09", {"years.py": WRONG, "answers.md": "## why_leap\nOld.", "a.pdf": "%PDF-1"})
    files |= attempt(
        system,
        "s_one",
        10,
        {"hw.zip": zipped({"years.py": RIGHT, "answers.md": "## why_leap\nNew."}), "a.pdf": "%PDF-2"},
    )
    files |= attempt(system, "s_one", 11, {}) | attempt(system, "s_other", 10, {"years.py": RIGHT})
    files |= attempt(system, "s_other", 12, {"my - notes.py": ""})
    one, other = download(files).values()
    assert (one.name, code(one), one.answers, one.flags) == ("S_One", RIGHT, {"why_leap": "New."}, [])
    assert (one.submitted_at, one.papers) == (datetime(2027, 1, 11, 2, 26, tzinfo=UTC), {"a.pdf": b"%PDF-2"})
    assert one.ids == ({"login": "s_one"} if system == "blackboard" else {"brightspace": "41005"})
    assert (code(other), other.submitted_at.day) == (RIGHT, 13)
    assert other.flags == ["The latest attempt has no work on years.py, so attempt 1/years.py was graded."]


def test_blackboard_without_receipts_or_a_time_zone(download, calendar):
    with_question(calendar, "[due]\ncalendar = 2027-01-01T12:00:00Z")
    forged = "_x_attempt_2020-01-01-00-00-00.txt"
    found = download(
        {
            f"HW_1_{user}_attempt_2027-01-10-21-26-00{file}": RIGHT
            for user in ("ab", "ac_d")
            for file in ("_years.py", forged)
        }
    )
    assert {student: (code(s), s.submitted_at) for student, s in found.items()} == dict.fromkeys(
        ["ab", "ac_d"], (RIGHT, None)
    )
    assert "Set timezone" in found["ab"].flags[0]


@pytest.mark.parametrize(
    ("time", "utc"),
    [("Jul 7, 2027 1205 AM", "00:05"), ("7 July, 2027 2340", "23:40"), ("Jul 7, 2027 9_26\u202fPM", "21:26"), ("7 juillet 2027 926", None)],
)  # fmt: skip
def test_brightspace_times(download, calendar, time, utc):
    with_question(calendar, 'timezone = "UTC"')
    (found,) = download({f"1-2 - Two-Part Name - {time}/years.py": RIGHT}).values()
    assert (found.name, found.submitted_at) == ("Two-Part Name", utc and datetime.fromisoformat(f"2027-07-07 {utc}Z"))
    assert bool(found.flags) == (utc is None)


@pytest.mark.parametrize(
    ("stamp", "zone", "utc"),
    [
        ("2027-02-01 10:00:00.000000 EST", "America/New_York", "2027-02-01 15:00"),
        ("2027-07-01 10:00:00.000000 EDT", "Europe/Paris", "2027-07-01 14:00"),
        ("2027-11-07 01:30:00.000000 EDT", "America/New_York", "2027-11-07 05:30"),
        ("2027-11-07 01:30:00.000000 EST", "America/New_York", "2027-11-07 06:30"),
        ("2027-02-01 10:00:00.000000 IST", "Asia/Kolkata", "2027-02-01 04:30"),
        ("2027-02-01 10:00:00.000000 +03", "UTC", "2027-02-01 07:00"),
        ("2027-02-01 10:00:00.000000 -0330", "UTC", "2027-02-01 13:30"),
        ("2027-02-01 10:00:00 Europe/Paris", "UTC", "2027-02-01 09:00"),
        ("2027-02-01 10:00:00", "Europe/Paris", "2027-02-01 10:00"),
        ("2027-02-01 10:00:00.000000 CST", "Europe/Paris", None),
        ("2027-02-01 10:00:00.000000 XYZ", "Europe/Paris", None),
    ],
)
def test_nbgrader_names_its_zone(calendar, tmp_path, stamp, zone, utc):
    write(tmp_path / "submitted/a/calendar", {"years.py": RIGHT, "timestamp.txt": stamp})
    (entry,) = scan(tmp_path / "submitted", with_question(calendar, f'timezone = "{zone}"'))
    found = entry.read()
    assert found.submitted_at == (utc and datetime.fromisoformat(f"{utc}Z"))
    assert bool(found.flags) == (utc is None)


def test_gradescope(download):
    files = {"submission_metadata.yml": METADATA, "submission_1/years.py": RIGHT, "submission_2/years.py": WRONG}
    found = download(files | {"submission_2/submission_metadata.yml": METADATA}, "assignment_5_export")
    assert list(found) == ["007", "9", "second@example.edu", "submission_2"]
    assert [(code(found[s]), found[s].submitted_at) for s in ("007", "second@example.edu")] == [(RIGHT, NOON)] * 2
    assert found["007"].ids == {"sid": "007", "email": "first@example.edu"}
    assert "names nobody" in found["submission_2"].flags[0]
    assert found["9"].problem and found["9"].submitted_at == NOON


@pytest.mark.parametrize("text", ["a: [", "- 1", "", "a: \0"])
def test_damaged_gradescope_metadata(download, text):
    with pytest.raises(UserError, match="submission_metadata"):
        download({"submission_metadata.yml": text, "submission_1/years.py": RIGHT})


def test_nbgrader(download):
    files = {"a/calendar/n.ipynb": notebook(RIGHT), "a/other/years.py": WRONG, "b/other/years.py": RIGHT}
    files |= {f"{folder}/timestamp.txt": STAMP for folder in ("a/calendar", "a/other", "b/other")}
    found = download(files | {"c/calendar/years.py": RIGHT, "c/calendar/timestamp.txt": "soon"}, "submitted")
    assert list(found) == ["a", "c"]
    assert (RIGHT in code(found["a"]), found["a"].submitted_at, found["a"].flags) == (True, NOON, [])
    assert (found["c"].submitted_at, found["c"].flags) == (None, ["The time of this hand-in cannot be read: 'soon'."])


@pytest.mark.parametrize("name", ["class", "submitted"])
def test_a_students_own_timestamp_sets_nothing(download, name):
    files = {"a/calendar/years.py": RIGHT, "a/calendar/timestamp.txt": STAMP, "b/years.py": RIGHT}
    files |= {"b/timestamp.txt": STAMP, "b/.submitted.json": "{}", "c/work/years.py": RIGHT}
    assert [(code(s), s.submitted_at) for s in download(files, name).values()] == [(RIGHT, None)] * 3


def test_gathered_repositories(download):
    students = {"a": {"submitted_at": NOON.isoformat(), "commit": "abc123"}, "b": {"problem": "No commit."}}
    record = {".submitted.json": json.dumps({"format": 1, "students": students})}
    found = download({"a/years.py": RIGHT, "c/years.py": RIGHT} | record)
    assert (found["a"].submitted_at, found["b"].problem, found["c"].problem) == (NOON, "No commit.", None)
    assert "abc123" in found["a"].notices[0]
    with pytest.raises(UserError, match="does not know format 2"):
        download({"a/years.py": RIGHT, "c/years.py": RIGHT, ".submitted.json": '{"format": 2, "students": {}}'})


def test_an_entry_may_not_be_a_link_to_another(calendar, tmp_path):
    (write(tmp_path / "class", {"a/years.py": RIGHT}) / "b").symlink_to("a")
    first, second = (entry.read() for entry in scan(tmp_path / "class", calendar.assignment("calendar")))
    assert not first.problem
    assert "is a link" in second.problem


@pytest.mark.parametrize(
    ("name", "cause"), [("empty", "no hand-ins"), ("one", "--one"), ("one/years.py", "--one"), ("bad.zip", "damaged")]
)
def test_what_is_no_class(calendar, tmp_path, name, cause):
    write(
        tmp_path,
        {
            "empty/.DS_Store": "",
            "one/years.py": RIGHT,
            "one/answers.md": "",
            "one/lib/__init__.py": "",
            "bad.zip": "junk",
        },
    )
    with pytest.raises(UserError, match=cause):
        scan(tmp_path / name, calendar.assignment("calendar"))


def test_threads_share_one_download(calendar, tmp_path):
    write(tmp_path, {"class.zip": zipped({f"s{n:03}/years.py": f"{RIGHT}# {n}" for n in range(300)})})
    entries = scan(tmp_path / "class.zip", calendar.assignment("calendar"))
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(lambda entry: code(entry.read()), entries)) == [f"{RIGHT}# {n}" for n in range(300)]
