"""A tiny assignment: stubs, releases, and what `verify` refuses."""

import re
import zipfile

import pytest
from conftest import ROOT

from seqlab.authoring.verify import _is_ours, verify
from seqlab.core.errors import GraderFault, UserError
from seqlab.core.files import write_tree
from seqlab.course.stubs import definition, read_reference
from seqlab.course.uses import standalone
from seqlab.release.handout import handout_files, release

REFERENCE = "solutions/calendar/years.py"
HIDDEN = "solutions/calendar/hidden/test_years.py"
MISTAKES = "solutions/calendar/mistakes/years.toml"
MANIFEST = "assignments/calendar/assignment.toml"


def edit(course, name, old, new):
    path = course.root / name
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def test_the_guides_assignment_verifies(tmp_path, seqlab):
    guide = (ROOT / "docs" / "authoring.md").read_text("utf-8")
    files = re.findall(r"`((?:assignments|solutions)/calendar/[^`]+)`\n```\w+\n(.*?)```", guide, re.DOTALL)
    write_tree(tmp_path, {"seqlab.toml": b"format = 1\n"} | {name: text.encode() for name, text in files})
    run = seqlab("verify", "calendar", "--update", cwd=tmp_path)
    assert run.returncode == 0, run.stdout + run.stderr


def test_a_missing_stub_is_stale_until_it_is_written(calendar, seqlab):
    (calendar.root / "assignments/calendar/years.py").unlink()
    stale = seqlab("verify", cwd=calendar.root / "solutions")
    assert stale.returncode == 1
    assert "years.py is stale" in stale.stdout
    assert seqlab("verify", "calendar", "--update", cwd=calendar.root).returncode == 0
    assert "raise NotImplementedError" in (calendar.root / "assignments/calendar/years.py").read_text()


@pytest.mark.parametrize(
    ("name", "old", "new", "problem"),
    [
        (HIDDEN, "range(100, 3000, 100)", "(2000, 2001)", "'every-fourth-year' loses no points"),
        (
            HIDDEN,
            "    check(student, 1996)",
            "    check(student, 1996)\n    assert False",
            "the reference loses points",
        ),
        (HIDDEN, "range(100, 3000, 100)", "(100, 200)", "a mere `return 0.0` passes 'Years that end in 00'"),
        (MISTAKES, '0)", ""]', '0)", " and yaer"]', "any student's typo"),
        (MISTAKES, "hint =", 'kind = "idea"\nhint =', "earns 80%, but one of the kind 'idea' must earn 30% to 50%"),
        ("assignments/calendar/tests/cases.py", "case(1900), ", "", "it is right on every public case"),
        (
            "assignments/calendar/tests/cases.py",
            "case(2000)]",
            "case(2000)], case(1, view=lambda leap: 'long' * 30_000)",
            "the reference does not get through the public cases",
        ),
        ("solutions/calendar/alternatives/library/years.py", "isleap(year)", "year == 2024", "'library' loses points"),
        (
            "assignments/calendar/README.md",
            "Write",
            "return year % 4 == 0 and (year % 100 != 0 or year % 400 == 0)",
            "holds the answer",
        ),
    ],
)
def test_verify_finds_a_weakness(name, old, new, problem, calendar):
    edit(calendar, name, old, new)
    (proof,), problems = verify(calendar.assignment("calendar"), [], 1, 1, False, lambda *_: None)
    assert problem in "\n".join(proof.problems + problems)


@pytest.mark.parametrize(
    ("old", "new", "line"),
    [
        ("### BEGIN SOLUTION", "### BEGIN SOLUTON", 3),
        ("### BEGIN SOLUTION", "# begin solution", 3),
        ("### END SOLUTION", "## END  SOLUTION", 5),
        ("### END SOLUTION", "", 3),
        ("### BEGIN SOLUTION", "", 5),
        ("### END SOLUTION", "### BEGIN SOLUTION", 5),
        ("SOLUTION", "SOLN", 3),
        ("###", "# the", 3),
    ],
)
def test_a_doubtful_marker_stops_the_release(old, new, line, calendar, tmp_path):
    edit(calendar, REFERENCE, old, new)
    with pytest.raises(UserError, match=rf"years\.py:{line}: "):
        release(calendar.assignment("calendar"), tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_only_a_bundled_exercise_must_have_a_catalogue(calendar, course, seqlab):
    bundled = course.assignment("hw1_spans")
    assert _is_ours(bundled, bundled.manifest.exercises[0])
    (calendar.root / MISTAKES).unlink()
    run = seqlab("verify", cwd=calendar.root)
    assert (run.returncode, "advice: it has no catalogued mistake" in run.stdout) == (0, True)


def test_a_test_left_over_from_a_removed_exercise_is_the_authors_error(calendar, seqlab):
    edit(calendar, HIDDEN, '@exercise("is_leap")', '@exercise("removed")')
    run = seqlab("verify", cwd=calendar.root)
    assert run.returncode == 2
    assert "test_centuries is for 'removed', which is not an exercise" in run.stderr


def test_an_exercise_without_markers_stops_the_release(tmp_path):
    (tmp_path / "m.py").write_text("def f():\n    return 1\n")
    with pytest.raises(UserError, match="would be released"):
        read_reference(tmp_path / "m.py", ["f"])


def test_only_a_line_end_ends_a_line_of_a_reference(calendar):
    plain = calendar.assignment("calendar").stubs["years"]
    path, top = calendar.root / REFERENCE, 'SEPARATORS = "\u2028\x85"\n\f\n'
    path.write_text(top + path.read_text(), "utf-8")
    stub = calendar.assignment("calendar").stubs["years"]
    assert stub == top + plain and definition(stub, "is_leap") == definition(plain, "is_leap")


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        (MANIFEST, "points = 10", "pionts = 10", "exercises.1.pionts: there is no such key"),
        (MANIFEST, "points = 10", "points = 10\nneeds = ['nothing']", "needs 'nothing'"),
        (MANIFEST, "format = 1", "format = 2", "does not know format 2"),
        (MANIFEST, '"years"', '"years', "line 6"),
        (MISTAKES, "% 100", "% 101", "occurs 0 times"),
    ],
)
def test_a_bad_file_is_named(name, old, new, message, calendar):
    edit(calendar, name, old, new)
    with pytest.raises(UserError, match=message):
        handout_files(calendar.assignment("calendar"))


def test_a_link_to_a_secret_is_not_released(calendar):
    (calendar.root / "assignments/calendar/notes.txt").symlink_to(calendar.root / HIDDEN)
    with pytest.raises(UserError, match=r"notes\.txt is a copy of solutions/"):
        handout_files(calendar.assignment("calendar"), "")


def test_a_second_release_drops_old_files_and_keeps_edits(calendar, tmp_path):
    extra, out = calendar.root / "assignments/calendar/old.txt", tmp_path / "out"
    extra.write_text("old")
    release(calendar.assignment("calendar"), out)
    extra.unlink()
    release(calendar.assignment("calendar"), out)
    assert not (out / "calendar/old.txt").exists()
    (out / "calendar/years.py").write_text("mine")
    release(calendar.assignment("calendar"), out)
    assert (out / "calendar.edited-1/years.py").read_text() == "mine"
    with zipfile.ZipFile(out / "calendar.zip") as archive:
        assert archive.read("calendar/years.py") == (out / "calendar/years.py").read_bytes()


def test_a_replacement_holds_nothing_of_other_exercises():
    text = "import a, b\nfrom m import f, k\nX = 1\ndef _h(): return X\ndef g(): return 'secret'\ndef e(): return _h() + g() + f() + k"
    alone = standalone(text, "e", ("e", "f", "g"))
    assert alone.splitlines()[1:3] == ["from m import k", "X = 1"]
    assert "def _h" in alone
    assert "secret" not in alone


def test_a_replacement_brings_star_imports_and_the_statements_that_fill_its_tables():
    text = "from math import *\nT, U = {}, []\nfor n in (4, 9):\n    T[n] = sqrt(n)\nT.update({1: 1})\nU.append(2)\n"
    text += "def e(): return sum(T.values()) + sum(U)\nprint(g(T))"
    namespace = {}
    exec(standalone(text, "e", ("e", "g")), namespace)
    assert namespace["e"]() == 8


FIXTURE = """
import pytest

@pytest.fixture
def year():
    yield 1996

@exercise("is_leap")
@pytest.mark.parametrize("step", [0, 4])
def test_with_a_fixture(student, rng, year, step):
    expect([student.is_leap(year + step), student.is_leap(year + 1)], [True, False])
"""
SKIPPED = "\n@pytest.mark.skip\n@exercise('is_leap')\ndef test_skipped(student):\n    student.is_leap(4)\n"
HOOK = "import pytest\n\ndef pytest_runtest_setup(item):\n    pytest.skip()\n"


def test_a_suite_may_use_fixtures_and_parameters(calendar):
    with (calendar.root / HIDDEN).open("a") as suite:
        suite.write(FIXTURE)
    (proof,), problems = verify(calendar.assignment("calendar"), [], 1, 1, False, lambda *_: None)
    assert proof.problems + problems == []


@pytest.mark.parametrize(("name", "code"), [(HIDDEN, f"\nimport pytest\n{SKIPPED}"), ("solutions/conftest.py", HOOK)])
def test_a_skip_is_a_fault_of_the_suite(name, code, calendar):
    with (calendar.root / name).open("a") as file:
        file.write(code)
    with pytest.raises(GraderFault, match="did not run: Skipped"):
        verify(calendar.assignment("calendar"), [], 1, 1, False, lambda *_: None)
