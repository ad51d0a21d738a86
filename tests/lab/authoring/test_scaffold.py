"""`seqlab new` writes files that work, and overwrites nothing."""

import pytest
from platform_course import make_course

from seqlab.authoring.scaffold import scaffold
from seqlab.core.errors import UserError
from seqlab.core.files import read_tree
from seqlab.release.readme import tailored_readme


def test_a_new_assignment_and_a_further_exercise_verify_as_drafts(calendar, seqlab):
    assert seqlab("new", "sums", cwd=calendar.root).returncode == 0
    scaffold(calendar, "sums", "second", None)
    run = seqlab("verify", "sums", "--draft", "--seeds", 1, "--jobs", 1, cwd=calendar.root)
    assert run.returncode == 0, run.stdout + run.stderr
    text = tailored_readme(calendar.assignment("sums")).text
    assert text.count("| `exercises.py` | Return the running totals") == 2 and "20 autograded points" in text


def test_an_exercise_joins_a_manifest_of_inline_tables(tmp_path):
    course = make_course(tmp_path)
    scaffold(course, "dates", "totals", "sums.py")
    assignment = course.assignment("dates")
    assert assignment.manifest.modules == ["years", "days", "sums"]
    assert (assignment.public / "sums.py").read_text().endswith(assignment.stubs["sums"])


@pytest.mark.parametrize(
    ("hw", "name", "module", "message"),
    [
        ("dates", None, None, "exists already"),
        ("dates", "why", None, "already uses the name"),
        ("dates", "dates", None, "would be overwritten"),
        ("dates", "total", "units", "would be overwritten"),
        ("dates", "total", "random", "already a module"),
        ("dates", "two-words", None, "not a name"),
        ("common", None, None, "cannot name an assignment"),
    ],
)
def test_a_clash_changes_nothing(tmp_path, hw, name, module, message):
    course = make_course(tmp_path)
    before = read_tree(tmp_path)
    with pytest.raises(UserError, match=message):
        scaffold(course, hw, name, module)
    assert read_tree(tmp_path) == before
