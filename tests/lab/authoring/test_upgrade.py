"""`seqlab upgrade`, from a tiny course to a made-up next version of it, and from the first release to this one."""

import itertools
import shutil
import subprocess
import sys
import zipfile

import pytest
from conftest import ROOT, write_calendar
from typer.testing import CliRunner

from seqlab.authoring.new_course import course_files, init
from seqlab.authoring.upgrade import apply, origin
from seqlab.authoring.upgrade.text import fingerprint
from seqlab.cli import app
from seqlab.core import package
from seqlab.core.errors import UserError
from seqlab.core.files import write_tree, zip_bytes
from seqlab.course.folder import Course

REFERENCE, STUB = "solutions/calendar/years.py", "assignments/calendar/years.py"
HIDDEN, CASES = "solutions/calendar/hidden/test_years.py", "assignments/calendar/tests/cases.py"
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
    assert f"replaced {HIDDEN}" in said and f"kept     {README}" in said
    assert "is_leap: 10 -> 12 points" in said and "percent_per_day = 5" in said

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


def test_prose_and_comments_change_no_score(mine, new):
    new[README] += "More.\n"
    new[HIDDEN] += "# A comment.\n"
    new.edit(REFERENCE, "Say whether", "Tell whether")
    assert "No test, reference or points change" in mine.upgrade()
    new.edit(HIDDEN, "1996", "1992")
    assert "calendar: any exercise" in mine.upgrade()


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
    (wheel,) = origin.wheels(mine.root)
    wheel.write_bytes(zip_bytes(origin.wheel_files(wheel) | old))
    mine[".gitignore"] = ".venv/\n!/slides/\n"
    mine["solutions/calendar/notes.md"] = ""
    mine.upgrade()
    assert "*.ods" in mine[".gitignore"] and mine[".gitignore"].endswith("!/slides/\n")
    assert ".DS_Store" not in mine[".gitignore"]


@pytest.mark.parametrize("wheel", ["gone", "damaged", "already the new one"])
def test_without_its_wheel_a_course_is_known_by_its_fingerprints(wheel, mine, new, monkeypatch):
    known = origin.Edition("1.0.0", origin.Edition.installed().fingerprints, {})
    monkeypatch.setattr(origin, "_remembered", lambda path: known)
    clash(mine, new)
    mine[CASES] += "# Mine.\n"
    (path,) = origin.wheels(mine.root)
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
        assert [path.name for path in origin.wheels(copy.root)] == [package.WHEEL_NAME]
    assert refused >= 3


def test_a_course_written_by_hand_gains_no_assignment(calendar):
    course = Folder(calendar.root)
    course["README.md"] = "Mine.\n"
    before = course_files(course.root)
    course.upgrade()
    assert course_files(course.root) == before and course["README.md"] == "Mine.\n"


def test_a_course_made_by_the_first_release(tmp_path):
    archive = subprocess.run(["git", "archive", "--format=zip", "00fc8ac"], cwd=ROOT, capture_output=True)
    if archive.returncode:
        pytest.skip("needs the repository's history")
    (tmp_path / "first.zip").write_bytes(archive.stdout)
    shutil.unpack_archive(tmp_path / "first.zip", tmp_path / "first")
    command = [sys.executable, "-m", "seqlab", "init", tmp_path / "course"]
    subprocess.run(command, cwd=tmp_path / "first/autograder", check=True, capture_output=True)
    course = Folder(tmp_path / "course")
    remembered = origin._remembered(origin._EARLIER / "1.0.0.json").fingerprints
    assert remembered == {name: fingerprint((course.root / name).read_bytes()) for name in remembered}
    course.edit("assignments/hw1_spans/assignment.toml", "points = 15", "points = 20")
    settings, seed = course["seqlab.toml"], course["solutions/seed.txt"]

    course.upgrade()
    assert (course["seqlab.toml"], course["solutions/seed.txt"]) == (settings, seed)
    differing = {name for name, _ in course_files(course.root).items() ^ course_files(ROOT).items()}
    assert differing - {"seqlab.toml"} == {"assignments/hw1_spans/assignment.toml"}
    assert Course(course.root).assignment("hw1_spans").manifest.exercise("span_f1").points == 20
