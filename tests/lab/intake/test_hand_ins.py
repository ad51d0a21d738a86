"""One student's files, in the forms that they come in."""

import os
import stat
import zipfile

import pytest
from term_samples import RIGHT, WRONG, notebook, with_question, write, zipped

from seqlab.core.errors import UserError
from seqlab.intake.entries import read_one
from seqlab.intake.limits import PAPER_BYTES, PAPERS

STUB = (
    'def is_leap(year: int) -> bool:\n    """Say whether."""\n    # YOUR CODE HERE\n    raise NotImplementedError()\n'
)
CLUTTER = {
    "__MACOSX/._years.py": b"\0\5\26\7",
    ".ipynb_checkpoints/years-checkpoint.py": WRONG,
    ".venv/lib/years.py": WRONG,
    "env/lib/python3.12/site-packages/years.py": WRONG,
    "conftest.py": WRONG,
    "test_mine.py": WRONG,
    "tests/stand_ins/years.py": WRONG,
    "seqcheck/years.py": WRONG,
}


@pytest.fixture
def read(calendar, tmp_path):
    assignment = with_question(calendar)
    return lambda files, entry="": read_one(write(tmp_path / "s1", files) / entry, assignment)


@pytest.fixture(scope="module")
def hw1(course):
    return course.assignment("hw1_spans")


def chosen(submission):
    return {module: source.filename for module, source in submission.modules.items()}


@pytest.mark.parametrize(
    "name",
    ["years (1).py", "years-2.py", "YEARS.PY", "Copy of years.py", "years.py.txt", "solution.py", "é [x]/a b/years.py"],
)
@pytest.mark.parametrize("in_zip", [False, True])
def test_work_is_found_beside_the_stub_and_clutter(read, name, in_zip):
    files = {name: RIGHT, "hw/years.py": STUB, **CLUTTER}
    found = read({"work.zip": zipped(files)} if in_zip else files)
    assert {module: source.text for module, source in found.modules.items()} == {"years": RIGHT}
    assert name in found.notices[-1]
    assert not found.flags


def test_a_plain_hand_in_needs_no_remark(read):
    found = read({"years.py": "\ufeff" + RIGHT.replace("\n", "\r\n"), **CLUTTER})
    assert found.modules["years"].text.splitlines() == RIGHT.splitlines()
    assert (found.notices, found.flags, found.problem) == ([], [], None)


@pytest.mark.parametrize("name", ["s042.py", "test_user.py", "conftest.py"])
def test_a_lone_file_is_known_by_its_exercises(read, name):
    found = read({name: RIGHT}, name)
    assert (found.student, chosen(found)) == (name[:-3], {"years": name})


@pytest.mark.parametrize("name", ["Untitled3 (2).ipynb", "work.ipynb.json", "years.py"])
def test_a_notebook_beats_the_untouched_stub(read, name):
    found = read({"hw/years.py": STUB, name: notebook("!pip install x\n%load_ext y", RIGHT, STUB)})
    assert RIGHT in found.modules["years"].text
    assert "pip" not in found.modules["years"].text
    assert found.modules["years"].filename.endswith(".ipynb")


@pytest.mark.parametrize(
    ("graded", "other"),
    [
        ("years.py", "years (1).py"),
        ("years.py", "years.ipynb"),
        ("years.py", "backup/years.py"),
        ("years (1).py", "backup/years.py"),
        ("years-10.py", "years-9.py"),
        ("years-1.py", "a.ipynb"),
        ("z.ipynb", "a.py"),
        ("a.py", "b.py"),
    ],
)
def test_the_rule_for_doubles(read, graded, other):
    texts = {graded: RIGHT, other: WRONG}
    found = read({name: notebook(text) if name.endswith("ipynb") else text for name, text in texts.items()})
    assert chosen(found) == {"years": graded}
    assert found.flags == [f"More than one file could be years.py. {graded} was graded, and not {other}."]


def test_a_notebook_beats_its_own_stale_export(read):
    found = read({"years.py": f'"""Exported from a notebook."""\n\n{WRONG}', "hw.ipynb": notebook(RIGHT)})
    assert chosen(found) == {"years": "hw.ipynb"}
    assert found.flags


def test_copies_of_the_same_work_are_not_flagged(read):
    assert not read({"years.py": RIGHT, "years (1).py": RIGHT + "\n\n", "hw.ipynb": notebook(RIGHT)}).flags


def test_a_file_that_does_not_parse_is_still_the_hand_in(read):
    assert chosen(read({"years.py": STUB, "mine.py": "def broken(:\n" + RIGHT})) == {"years": "mine.py"}


def test_work_in_a_string_or_a_comment_is_no_attempt(read):
    found = read({"years.py": RIGHT, "notes.py": f'"""\n{WRONG}"""\n# {WRONG.splitlines()[0]}'})
    assert (chosen(found), found.flags) == ({"years": "years.py"}, [])


def test_only_imported_helpers_come_along(read):
    files = {"years.py": "import os, rules\nfrom .core import *\n", "core.py": RIGHT, "os.py": "", "unused.py": ""}
    found = read(files | {"rules.py": "def f():\n    from deep import g", "lib/deep.py": "", "old/rules.py": ""})
    assert chosen(found) == {"years": "years.py", "core": "core.py", "rules": "rules.py", "deep": "lib/deep.py"}
    assert not found.flags


def test_given_code_is_never_taken_from_the_student(calendar, tmp_path):
    write(calendar.root, {"assignments/calendar/months.py": "COUNT = 12\n"})
    write(tmp_path / "s1", {"years.py": "import months\n" + RIGHT, "months.py": "COUNT = 13\n"})
    found = read_one(tmp_path / "s1", calendar.assignment("calendar"))
    assert list(found.modules) == ["years"]
    assert "months.py is given code" in found.notices[0]


def test_each_module_is_chosen_by_itself(hw1, tmp_path):
    files = hw1.generated | {"bio (1).py": hw1.reference["bio"], "n.ipynb": notebook(hw1.reference["metrics"])}
    found = read_one(write(tmp_path, files), hw1)
    assert chosen(found) == {m: f"{m}.py" for m in hw1.manifest.modules} | {"bio": "bio (1).py", "metrics": "n.ipynb"}


def test_earlier_modules_come_along_but_not_their_quizzes(course, hw1, tmp_path):
    hw5 = course.assignment("hw5_ner")
    files = {f"{module}.py": text for module, text in hw1.reference.items()}
    files["last.ipynb"] = notebook(*(hw5.reference[module] for module in hw5.manifest.modules))
    files["hw4.ipynb"] = notebook(*course.assignment("hw4_crf").reference.values())
    own = dict.fromkeys(hw5.manifest.modules, "last.ipynb")
    assert chosen(read_one(write(tmp_path, files), hw5)) == own | {
        "bio": "bio.py",
        "metrics": "metrics.py",
        "crf": "hw4.ipynb",
    }


def link_zip(tmp_path):
    with zipfile.ZipFile(tmp_path / "link.zip", "w") as archive:
        entry = zipfile.ZipInfo("years.py")
        entry.external_attr = (stat.S_IFLNK | 0o777) << 16
        archive.writestr(entry, "../other/years.py")
    return tmp_path / "link.zip"


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"essay.pdf": "x"}, "There is no years.py"),
        ({"w.zip": zipped({"years.py": RIGHT})[:60]}, "w.zip is damaged"),
        ({"w.zip": zipped({"years.py": RIGHT}, zipfile.ZIP_STORED).replace(b"400", b"300")}, "years.py is damaged"),
        ({"w.zip": zipped({"years.py": RIGHT}, zipfile.ZIP_BZIP2)}, "other than deflate"),
        ({"w.zip": zipped({"years.py": RIGHT, "../x": ""})}, "leads outside"),
        ({"w.zip": zipped({"years.py": RIGHT, "a\\..\\..\\x": ""})}, "leads outside"),
        ({"w.zip": zipped({"/tmp/years.py": RIGHT})}, "leads outside"),
        ({"w.tar.gz": "x"}, "use .zip"),
        ({"years.py": b"\1\1\0\0" * 9}, "not UTF-8"),
        ({"n.ipynb": notebook(RIGHT)[:-9]}, "not a readable Jupyter notebook"),
        ({"n.ipynb": "[" * 100_000}, "not a readable Jupyter notebook"),
    ],
)
def test_what_cannot_be_read_says_why(read, files, cause):
    found = read(files)
    assert cause in found.problem
    assert not found.modules


def test_a_bad_file_does_not_cost_the_good_one(read):
    found = read({"years.py": RIGHT, "data.zip": "junk"})
    assert (chosen(found), found.problem) == ({"years": "years.py"}, None)
    assert "data.zip is damaged" in found.flags[0]


def test_links_and_pipes(read, tmp_path):
    write(tmp_path, {"other/years.py": RIGHT, "s1/notes.txt": ""})
    (tmp_path / "s1/years.py").symlink_to("../other/years.py")
    (tmp_path / "s1/borrowed").symlink_to("../other")
    (tmp_path / "s1/loop").symlink_to("loop")
    (tmp_path / "s1/here").symlink_to(".")
    for number in range(1200):
        (tmp_path / f"s1/.{number}").symlink_to(f".{number + 1}")
    (tmp_path / "s1/chain").symlink_to(".0")
    os.mkfifo(tmp_path / "s1/pipe.py")
    problem = read({}).problem
    assert all(f"{name} is a link" in problem for name in ("years.py", "borrowed", "loop", "chain"))
    assert "pipe.py is not an ordinary file" in problem
    assert "years.py is a link" in read({"z.zip": link_zip(tmp_path).read_bytes()}, "z.zip").problem


def test_a_link_within_the_hand_in_is_followed(read, tmp_path):
    write(tmp_path / "s1", {"v1.py": WRONG, "v2.py": RIGHT})
    (tmp_path / "s1/years.py").symlink_to("v2.py")
    assert read({}).modules["years"].text == RIGHT


def test_a_missing_path_is_the_users_error(read):
    with pytest.raises(UserError, match="There is no file or folder"):
        read({}, "nowhere")


def test_answers_from_the_sheet(read, calendar):
    sheet = with_question(calendar).generated["answers.md"]
    assert read({"years.py": RIGHT, "answers.md": sheet}).answers == {}
    text = "The orbit.\n\n## Detail\n> a quotation"
    found = read({"answers (1).md": f"{sheet}\n{text}\n".replace("\n", "\r\n")})
    assert (found.answers, found.flags) == ({"why_leap": text}, [])


@pytest.mark.parametrize("metadata", [{"nbgrader": {"grade_id": "why_leap"}}, {}, None])
@pytest.mark.parametrize(("typed", "answers"), [("The orbit.", {"why_leap": "The orbit."}), ("YOUR ANSWER HERE", {})])
def test_answers_from_a_notebook(read, metadata, typed, answers):
    asked = {
        "cell_type": "markdown",
        "source": "## why_leap\n\n> Why are some years longer than others?\n>\n> (5 points)",
    }
    answer = {"cell_type": "markdown", "source": [typed], "metadata": metadata}
    task = {"cell_type": "markdown", "source": "# The task\n### why_leap\nThink of the seasons."}
    assert read({"n.ipynb": notebook(task, RIGHT, asked, answer)}).answers == answers


@pytest.mark.parametrize("name", ["write-up.pdf", "answers.md"])
def test_answers_that_only_a_person_can_find_are_kept(read, name):
    assert read({"years.py": RIGHT, name: "%PDF-1. The orbit."}).papers.keys() == {name}


@pytest.mark.parametrize("top", ["", "hw/", "work.zip/"])
def test_helper_packages_come_whole_under_dotted_names(read, top):
    package = {"helpers/__init__.py": "from .years import is_leap", "helpers/years.py": RIGHT}
    package |= {"helpers/deep/test_data.py": "from ..years import *\nimport plain.rules", "plain/rules.py": ""}
    files = {"years.py": "from helpers import is_leap", **package, "unused/__init__.py": ""}
    found = read({"work.zip": zipped(files)} if "zip" in top else {top + name: text for name, text in files.items()})
    assert chosen(found) == {
        "years": f"{top}years.py",
        "helpers": f"{top}helpers/__init__.py",
        "helpers.years": f"{top}helpers/years.py",
        "helpers.deep.test_data": f"{top}helpers/deep/test_data.py",
        "plain.rules": f"{top}plain/rules.py",
    }
    assert not found.flags


def test_the_folder_round_the_work_is_no_package(read):
    files = {"hw/years.py": f"from hw.lib.rules import x\n{RIGHT}", "hw/lib/rules.py": "", "hw/__init__.py": ""}
    assert chosen(read(files)) == {"years": "hw/years.py", "lib.rules": "hw/lib/rules.py"}


@pytest.mark.parametrize(
    ("prefer", "graded"),
    [("years.py", "years.py"), ("old/years.py", "old/years.py"), ("OLD\\", "old/years.py"), ("x.py", "w.zip/a/x.py")],
)
def test_staff_choose_the_file(calendar, tmp_path, prefer, graded):
    write(tmp_path / "s1", {"years.py": STUB, "old/years.py": WRONG, "w.zip": zipped({"a/x.py": RIGHT})})
    found = read_one(tmp_path / "s1", calendar.assignment("calendar"), prefer=prefer)
    assert (chosen(found), found.flags) == ({"years": graded}, [])


@pytest.mark.parametrize("prefer", ["ears.py", "notes.py"])
def test_a_choice_that_changes_nothing_is_flagged(calendar, tmp_path, prefer):
    write(tmp_path / "s1", {"years.py": RIGHT, "notes.py": ""})
    (flag,) = read_one(tmp_path / "s1", calendar.assignment("calendar"), prefer=prefer).flags
    assert f"'{prefer}'" in flag
    assert flag.endswith("There is work in: years.py.")


@pytest.mark.parametrize("excess", [0, 1])
def test_pdfs_are_kept_within_their_limits(read, excess):
    answered = {"years.py": RIGHT, "answers.md": "## why_leap\nThe orbit."}
    small = {f"{number}.pdf": b"%PDF-" for number in range(PAPERS - 2)}
    large = b"%PDF-".ljust(PAPER_BYTES - 5 * (PAPERS - 1) + excess)
    one_too_many = {"c.docx": b"", "d.pdf": b"%PDF-"} if excess else {}
    found = read(answered | small | {"a.PDF": b"%PDF-", "b.pdf": large} | one_too_many)
    assert found.papers == small | {"a.PDF": b"%PDF-"} | ({"c.docx": b""} if excess else {"b.pdf": large})
    assert len(found.flags) == 2 * excess
