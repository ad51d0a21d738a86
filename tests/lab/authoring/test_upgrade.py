"""`seqlab upgrade`, from a tiny course to a made-up next version of it, and from the first release to this one."""

import ast
import inspect
import itertools
import shutil
import subprocess
import sys
import zipfile
from calendar import isleap

import pytest
from conftest import ROOT, write_calendar
from typer.testing import CliRunner

from seqcheck.explain.cases import read_cases
from seqcheck.explain.examples import snippet
from seqlab.authoring.new_course import course_files, init
from seqlab.authoring.upgrade import apply, proposal
from seqlab.authoring.upgrade.conversion import convert_names
from seqlab.authoring.upgrade.merging import fingerprint
from seqlab.cli import app
from seqlab.core import package
from seqlab.core.errors import UserError
from seqlab.core.files import write_tree, zip_bytes
from seqlab.course.folder import Course
from seqlab.course.uses import retired_names

REFERENCE, STUB = "solutions/calendar/years.py", "assignments/calendar/years.py"
HIDDEN, CASES = "solutions/calendar/hidden/test_years.py", "assignments/calendar/tests/cases.py"
PROBES = "assignments/calendar/tests/probes.py"
MANIFEST, README = "assignments/calendar/assignment.toml", "assignments/calendar/README.md"


class Folder:
    def __init__(self, root):
        self.root = root

    def __getitem__(self, name):
        return (self.root / name).read_bytes().decode()

    def __setitem__(self, name, text):
        write_tree(self.root, {name: text.encode()})

    def __delitem__(self, name):
        (self.root / name).unlink()

    def __contains__(self, name):
        return (self.root / name).exists()

    def edit(self, name, old, new):
        assert old in self[name]
        self[name] = self[name].replace(old, new)

    def files(self):
        paths = [path for path in self.root.rglob("*") if path.is_file()]
        return {str(path): path.read_bytes() for path in paths if "upgrades" not in path.relative_to(self.root).parts}

    def upgrade(self, *options, code=0):
        done = CliRunner().invoke(app, ["upgrade", "--course", str(self.root), *options], catch_exceptions=False)
        assert done.exit_code == code, done.output
        return done.output

    def draft(self):
        (path,) = (path for path in self.root.glob("upgrades/conflicts/**/*") if path.is_file())
        return path


@pytest.fixture
def new(tmp_path, monkeypatch):
    """The installed version's course. Of the tool it has only the templates, which keeps its wheels quick."""
    bundled = write_calendar(tmp_path / "bundled")
    tool = {name: content for name, content in package.tool_files().items() if "/templates/course/" in name}
    monkeypatch.setattr(Course, "bundled", lambda: bundled)
    for module in ("core.package", "core.templates", "authoring.upgrade.apply"):
        monkeypatch.setattr(f"seqlab.{module}.tool_files", lambda: tool)
    return Folder(bundled.root)


@pytest.fixture
def mine(new, tmp_path):
    """A course made by the version before."""
    init(tmp_path / "mine")
    (tmp_path / "mine/vendor" / package.WHEEL_NAME).rename(tmp_path / "mine/vendor/seqlab-1.5-py3-none-any.whl")
    return Folder(tmp_path / "mine")


def clash(mine, new):
    mine.edit(HIDDEN, "weight=3", "weight=5")
    new.edit(HIDDEN, "weight=3", "weight=4")
    new[README] += "New words.\n"


def test_untouched_files_follow_and_the_instructors_own_are_left_alone(mine, new):
    new.edit(HIDDEN, "1996", "1992")
    new.edit(MANIFEST, "points = 10", "points = 12")
    new["solutions/calendar/alternatives/other/years.py"] = new["solutions/calendar/alternatives/library/years.py"]
    del new["solutions/calendar/alternatives/library/years.py"]
    new["seqlab.toml"] += "[late]\npercent_per_day = 5\n"
    mine[README] += "Ask on the forum.\n"
    for name in (
        "roster.csv",
        "graded/s1/result.json",
        "solutions/calendar/notes.md",
        "vendor/other-1-py3-none-any.whl",
    ):
        mine[name] = "mine"
    before = mine.files()

    said = mine.upgrade("--dry-run")
    assert mine.files() == before and "upgrades" not in mine
    assert f"replaced  {HIDDEN}" in said and f"kept      {README}" in said
    assert "is_leap: 10 -> 12 points" in said

    mine.upgrade()
    assert (mine[HIDDEN], mine[MANIFEST]) == (new[HIDDEN], new[MANIFEST])
    assert "solutions/calendar/alternatives/other/years.py" in mine
    assert "solutions/calendar/alternatives/library" not in mine
    changed = {name.rpartition("/")[2] for name, content in before.items() if mine.files().get(name) != content}
    assert changed == {"test_years.py", "assignment.toml", "years.py", "seqlab-1.5-py3-none-any.whl"}
    assert b"1996" in zipfile.ZipFile(mine.root / "upgrades/backup-1.zip").read(HIDDEN)

    after = mine.files()
    assert "up to date" in mine.upgrade()
    assert mine.files() == after


@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")], ids=["LF", "Windows"])
def test_edits_are_merged_and_the_stub_follows(saved, mine, new):
    mine.edit(REFERENCE, "Say whether", "Tell whether")
    new[REFERENCE] = f"DAYS = 366\n\n\n{new[REFERENCE]}".replace("(year % 100 != 0", "(year % 100 > 0")
    mine.edit(MANIFEST, "points = 10", "points = 20")
    new.edit(MANIFEST, "points = 10", "points = 10\nseconds = 4")
    new.edit(HIDDEN, "1996", "1992")
    for name in (REFERENCE, MANIFEST, HIDDEN, STUB):
        mine[name] = saved(mine[name])
    mine.upgrade()
    assert all(words in mine[REFERENCE] for words in ("Tell whether", "DAYS", "> 0"))
    assert "Tell whether" in mine[STUB] and "DAYS" in mine[STUB] and "% 100" not in mine[STUB]
    assert mine[HIDDEN] == saved(new[HIDDEN]).removeprefix("\ufeff")
    (exercise,) = Course(mine.root).assignment("calendar").manifest.exercises
    assert (exercise.points, exercise.seconds) == (20, 4)
    assert "up to date" in mine.upgrade()


def test_prose_changes_no_score(mine, new):
    new[README] += "More.\n"
    assert "No test, reference or points change" in mine.upgrade()
    new.edit(HIDDEN, "1996", "1992")
    assert "when you grade again:\n  calendar\n" in mine.upgrade()


@pytest.mark.parametrize(("how", "weight"), [("--keep", 5), ("--take", 4), ("draft", 9)])
def test_a_conflict_changes_nothing_until_it_is_settled(how, weight, mine, new):
    clash(mine, new)
    before, settled = mine.files(), mine[HIDDEN].replace("weight=5", "weight=9")
    said = mine.upgrade(code=1)
    assert all(words in said for words in (f"Conflict in {HIDDEN}", "weight=3", "weight=4", "weight=5"))
    mine.draft().write_text(mine.draft().read_text() + "# Half done.\n")
    mine.upgrade(code=1)
    assert mine.files() == before and "Half done" in mine.draft().read_text()
    if how == "draft":
        mine.draft().write_text(settled)
    mine.upgrade(*([] if how == "draft" else [how, "solutions/calendar"]))
    assert f"weight={weight}" in mine[HIDDEN] and "New words" in mine[README]
    assert "up to date" in mine.upgrade()


def test_a_draft_is_not_used_once_the_file_has_changed_or_if_it_does_not_parse(mine, new):
    clash(mine, new)
    mine.upgrade(code=1)
    mine.draft().write_text("def (")
    with pytest.raises(UserError, match="does not parse"):
        mine.upgrade()
    mine.draft().write_text(new[HIDDEN])
    mine[HIDDEN] += "# Later.\n"
    mine.upgrade(code=1)


@pytest.mark.parametrize(
    ("name", "yours", "theirs", "reason"),
    [
        (CASES, "CASES = {}\n", None, "the new version removes it and adds inputs.py"),
        (HIDDEN, None, "# New.\n", "you deleted it"),
        ("solutions/calendar/rubric.md", "Mine.\n", "Theirs.\n", "you both added it"),
        ("assignments/calendar/figure.png", "\0mine", "\0theirs", "not text"),
        (STUB, "# A hint.\n", "# New.\n", f"make the edit in {REFERENCE}"),
    ],
)
def test_other_conflicts(name, yours, theirs, reason, mine, new):
    new["assignments/calendar/tests/inputs.py"] = ""
    for folder, text in [(mine, yours), (new, theirs)]:
        folder.__delitem__(name) if text is None else folder.__setitem__(name, text)
    assert reason in mine.upgrade(code=1)
    mine.upgrade("--keep", name)
    assert name not in mine if yours is None else mine[name] == yours


def test_without_git_an_edit_on_both_sides_is_a_conflict(mine, new, monkeypatch):
    monkeypatch.setenv("PATH", "")
    mine[HIDDEN] = "# Mine.\n" + mine[HIDDEN]
    new[HIDDEN] += "# New.\n"
    assert f"Conflict in {HIDDEN}" in mine.upgrade(code=1)


def test_what_the_instructor_removed_stays_removed(mine, new):
    shutil.rmtree(mine.root / "assignments/calendar")
    shutil.rmtree(mine.root / ".github")
    new["assignments/calendar/tests/inputs.py"] = ""
    mine.upgrade()
    assert "assignments/calendar" not in mine and ".github" not in mine


def test_gitignore_gains_the_new_rules_and_keeps_the_instructors(mine):
    old = {"seqlab/templates/course/.gitignore": b".venv/\n.DS_Store\n"}
    (wheel,) = proposal.wheels(mine.root)
    wheel.write_bytes(zip_bytes(proposal.wheel_files(wheel) | old))
    mine[".gitignore"] = ".venv/\n!/slides/\n"
    mine["solutions/calendar/notes.md"] = ""
    mine.upgrade()
    assert "*.ods" in mine[".gitignore"] and mine[".gitignore"].endswith("!/slides/\n")
    assert ".DS_Store" not in mine[".gitignore"]


@pytest.mark.parametrize("wheel", ["gone", "damaged", "already the new one"])
def test_without_its_wheel_a_course_is_known_by_its_fingerprints(wheel, mine, new, monkeypatch):
    known = proposal.Edition("1.0.0", proposal.Edition.installed().fingerprints, {})
    monkeypatch.setattr(proposal, "_remembered", lambda path: known)
    clash(mine, new)
    mine[CASES] += "# Mine.\n"
    (path,) = proposal.wheels(mine.root)
    path.unlink() if wheel != "damaged" else path.write_text("version 1\n")
    if wheel == "already the new one":
        path.with_name(package.WHEEL_NAME).write_bytes(package.tool_wheel(course_files(new.root)))
    assert "its original is gone" in mine.upgrade(code=1)
    mine.upgrade("--take", HIDDEN)
    assert "New words" in mine[README] and "# Mine." in mine[CASES]


def test_a_test_that_would_no_longer_load_stops_the_upgrade(mine, new):
    new["solutions/calendar/hidden/samples.py"] = "YEARS = [1900]\n"
    mine[HIDDEN] += "\nfrom samples import FIVE\n"
    with pytest.raises(UserError, match=r"(?s)would not load.*test_years.py.*cannot import name 'FIVE'"):
        mine.upgrade()
    assert "solutions/calendar/hidden/samples.py" not in mine


def test_what_is_refused(mine, new):
    new[README] += "More.\n"
    before = mine[README]
    with pytest.raises(UserError, match="no conflict in nowhere"):
        mine.upgrade("--take", "nowhere")
    with pytest.raises(UserError, match="seqlab's own copy"):
        new.upgrade()
    mine.edit(MANIFEST, '"years"', '"absent"')
    with pytest.raises(UserError, match="would not load"):
        mine.upgrade()
    mine["vendor/seqlab-99.0-py3-none-any.whl"] = ""
    with pytest.raises(UserError, match="cannot be downgraded"):
        mine.upgrade()
    assert mine[README] == before


def test_an_upgrade_cut_short_at_any_write_never_loads_half_done(mine, new, tmp_path, monkeypatch):
    new.edit(HIDDEN, "1996", "1992")
    new.edit(MANIFEST, "points = 10", "points = 12")
    del new[CASES]
    write, refused = apply.write_atomically, 0
    for allowed in itertools.count():
        copy, writes = Folder(shutil.copytree(mine.root, tmp_path / f"copy-{allowed}")), iter(range(allowed))

        def write_or_fail(path, content, writes=writes):
            if next(writes, None) is None:
                raise OSError("The disk is full")
            write(path, content)

        with monkeypatch.context() as patch:
            patch.setattr(apply, "write_atomically", write_or_fail)
            try:
                copy.upgrade()
                break
            except OSError:
                pass
        try:
            Course(copy.root).assignment("calendar")
            assert course_files(copy.root) == course_files(mine.root)
        except UserError as error:
            refused += "Run 'seqlab upgrade' to finish it" in str(error)
        copy.upgrade()
        assert course_files(copy.root) == course_files(new.root)
        assert [path.name for path in proposal.wheels(copy.root)] == [package.WHEEL_NAME]
    assert refused >= 3


def test_a_course_written_by_hand_gains_no_assignment(calendar):
    course = Folder(calendar.root)
    course["README.md"] = "Mine.\n"
    before = course_files(course.root)
    course.upgrade()
    assert course_files(course.root) == before and course["README.md"] == "Mine.\n"


@pytest.mark.parametrize(("version", "commit"), [("1.0.0", "00fc8ac"), ("2.0.0", "240e87e")])
def test_a_course_made_by_an_earlier_release(version, commit, tmp_path):
    archive = subprocess.run(["git", "archive", "--format=zip", commit], cwd=ROOT, capture_output=True)
    if archive.returncode:
        pytest.skip("needs the repository's history")
    (tmp_path / "earlier.zip").write_bytes(archive.stdout)
    shutil.unpack_archive(tmp_path / "earlier.zip", tmp_path / "earlier")
    command = [sys.executable, "-m", "seqlab", "init", tmp_path / "course"]
    subprocess.run(command, cwd=tmp_path / "earlier/autograder", check=True, capture_output=True)
    course = Folder(tmp_path / "course")
    remembered = proposal._remembered(proposal._EARLIER / f"{version}.json").fingerprints
    assert remembered == {name: fingerprint((course.root / name).read_bytes()) for name in remembered}
    course.edit("assignments/hw1_spans/assignment.toml", "points = 15", "points = 20")
    settings, seed = course["seqlab.toml"], course["solutions/seed.txt"]

    assert f"From seqlab {version} to" in course.upgrade()
    assert (course["seqlab.toml"], course["solutions/seed.txt"]) == (settings, seed)
    differing = {name for name, _ in course_files(course.root).items() ^ course_files(ROOT).items()}
    assert differing - {"seqlab.toml"} == {"assignments/hw1_spans/assignment.toml"}
    assert Course(course.root).assignment("hw1_spans").manifest.exercise("span_f1").points == 20


@pytest.fixture
def first(tmp_path):
    """An instructor's own assignment, written as the guide of version 1.0 says."""
    return Folder(shutil.copytree(ROOT / "tests/formats/1/calendar", tmp_path / "first"))


def outcomes(folder, **student):
    """What each public case of is_leap gives, once it is known that its example gives the same."""
    assignment, found = Course(folder.root).assignment("calendar"), []
    for case in read_cases(assignment.public, assignment.manifest)["is_leap"]:
        *steps, last = ast.parse(snippet(case, {})).body
        names = dict(student)
        exec(ast.unparse(ast.Module(steps, [])), names)
        found.append(eval(ast.unparse(last), names))
        if case.scenario:
            assert case.scenario(*map(student.get, inspect.signature(case.scenario).parameters)) == found[-1]
    return found


def test_an_assignment_of_version_1_asks_for_the_upgrade_which_converts_it(first):
    with pytest.raises(UserError, match=r"written for seqlab 1\.0\. To convert it, run 'seqlab upgrade'"):
        Course(first.root).assignment("calendar")
    before = first.files()
    assert f"converted {PROBES}" in first.upgrade("--dry-run") and first.files() == before
    first.upgrade()
    assert PROBES not in first and "case(1900)," in first[CASES]
    assert outcomes(first, is_leap=isleap) == [False, True, False, True]
    assert "smallest" not in first[HIDDEN] and "def test_centuries" in first[HIDDEN]
    assert b"@smallest" in zipfile.ZipFile(first.root / "upgrades/backup-1.zip").read(HIDDEN)


WRITTEN_OUT = """
from seqcheck import call, plain
from seqcheck.checks import call_and_compare

YEARS = [1900, 2000]
century = call("is_leap", 2100)

def count(years):
    return lambda student: sum(plain(student.is_leap(year)) for year in years)

PROBES = {"is_leap": [call("is_leap", year=4), count(YEARS), lambda s: call_and_compare(s.is_leap, 8), lambda s: century(s)]}
"""
BUILT_UP = """
import seqcheck

def is_leap(student):
    return student.is_leap(1600) and student.days_in(4)

PROBES = {name: [seqcheck.call(name, 4)] for name in ["is_leap"]}
PROBES["is_leap"] += [is_leap]
"""


@pytest.mark.parametrize(
    ("probes", "expected"), [(WRITTEN_OUT, [True, 1, (True, []), False]), (BUILT_UP, [True, 366])], ids=["out", "up"]
)
def test_any_probe_becomes_a_case_with_the_same_outcome(probes, expected, first):
    first[PROBES] = probes
    first[REFERENCE] += "\n\ndef days_in(year):\n    return 365 + is_leap(year)\n"
    first[CASES] = "from seqcheck import case\n\nYEARS = []\nCASES = {'is_leap': []}  # Mine.\n"
    first.upgrade()
    assert "# Mine." in first[CASES] and "PROBES" not in first[CASES]
    assert outcomes(first, is_leap=lambda year: isleap(year), days_in=lambda year: 365 + isleap(year)) == expected


def test_a_probe_on_which_right_solutions_differ_becomes_no_case(first):
    first.edit(PROBES, "2024)]", "2024)] + [lambda student: student.is_leap.__doc__]")
    first.upgrade()
    assert "Probe 5 is left out: the alternative 'branches'" in first[CASES]
    assert len(outcomes(first, is_leap=isleap)) == 4


def test_probes_that_do_not_run_stop_the_upgrade(first):
    first[PROBES] = "PROBES = {'is_leap': [absent]}\n"
    before = first.files()
    with pytest.raises(UserError, match=r"(?s)Nothing was changed.*probes.py cannot be converted.*'absent'"):
        first.upgrade()
    assert first.files() == before


@pytest.mark.parametrize(
    ("old", "kept", "gone"),
    [
        ("from seqcheck import smallest\ndef h(): ...\n@smallest('f')\ndef test_s(): h()\nX = 1\n", "X = 1", "def "),
        ("import seqcheck\n@seqcheck.smallest('f')\ndef test_s(): ...\nX = 1\n", "X = 1", "test_s"),
        ("from seqcheck import *\n@exercise('f')\n@smallest('f')\ndef test_s(): ...\n", "('f')\ndef test_s", "smal"),
        ("from seqcheck import smallest\nclass TestA:\n    @smallest('f')\n    def test_s(s): ...\n", "test_s", "@"),
        ("from seqcheck import (\n    checks,\n    expect,\n)\nchecks.agree\n", "core import checks", "checks,"),
        ("import seqcheck.checks as c\nc.agree\n", "core.checks as c", "seqcheck.checks"),
    ],
)
def test_retired_names_are_converted_however_they_are_used(old, kept, gone):
    new = convert_names(old, set())
    ast.parse(new)
    assert retired_names(old) and not retired_names(new)
    assert kept in new and gone not in new


def test_words_that_only_resemble_retired_names_are_left_alone():
    assert not retired_names("from seqcheck import *  # checks\nfrom mine import x\ndef call(): ...\ncall()\n")


def test_rows_that_once_set_a_score_are_named(mine, new):
    new[README] += "More.\n"
    rows = ["plus,calendar,is_leap,+2,", "plain,calendar,is_leap,2,", "bonus,calendar,bonus,+2,"]
    mine["adjustments.csv"] = "\n".join(["student,assignment,item,value,comment", *rows])
    said = mine.upgrade()
    assert "line 2: plus, calendar, is_leap, +2" in said and "line 3" not in said and "line 4" not in said
