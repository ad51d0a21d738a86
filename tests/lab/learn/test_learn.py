"""`seqlab learn`, on a course of two tiny assignments and, slowly, on the bundled one."""

import os
import queue
import subprocess
import sys
import time

import pytest

from seqlab.core.errors import UserError
from seqlab.core.files import write_tree
from seqlab.course.folder import Course
from seqlab.learn.session import Session
from seqlab.learn.workspace import RECORD, Workspace


def reference(name, body, head=""):
    return (
        f'{head}def {name}(x=0):\n    """Do it."""\n    ### BEGIN SOLUTION\n    return {body}\n    ### END SOLUTION\n'
    )


def suite(name, title, call, right):
    return f'from seqcheck import exercise, expect\n@exercise("{name}")\ndef test_{name}(student):\n    """{title}"""\n    expect(student.{call}, {right})\n'


COURSE = {
    "seqlab.toml": "format = 1\n",
    "assignments/learn.toml": 'format = 1\n[assignments.first]\nextra = ["same"]\n',
    "assignments/first/README.md": "# First\n",
    "assignments/first/assignment.toml": """format = 1
title = "First"
exercises = [
    { name = "same", module = "basics", points = 1, optional = true },
    { name = "double", module = "basics", points = 5 },
    { name = "halve", module = "basics", points = 1, optional = true },
    { name = "quiz", module = "basics", points = 1, quiz = true, visible_share = 0 },
]
written = [{ name = "why", points = 2, prompt = "Why?" }]
""",
    "assignments/first/tests/test_basics.py": suite("same", "One", "same(1)", 1) + suite("double", "Two", "double(2)", 4) + suite("quiz", "Answered", "quiz() in 'ab'", True),
    "solutions/first/basics.py": reference("same", "x") + reference("double", "2 * x") + reference("halve", "x / 2") + reference("quiz", "'b'"),
    "solutions/first/alternatives/sums/basics.py": "def _plus(a, b):\n    return a + b\ndef double(x):\n    return _plus(x, x)\n",
    "solutions/first/hidden/test_basics.py": suite("double", "Three doubles to six", "double(3)", 6) + suite("halve", "Half", "halve(2)", 1) + suite("quiz", "Right", "quiz()", "'b'"),
    "solutions/first/explanations.toml": 'format = 1\n[quizzes.quiz]\nletter = "It is b, for a reason."\n',
    "solutions/first/rubric.md": "## why\n\n| Item | Points | For |\n|---|---|---|\n| cause | 2 | Names the cause |\n",
    "assignments/second/README.md": "# Second\n",
    "assignments/second/assignment.toml": 'format = 1\ntitle = "Second"\nearlier = { basics = "first" }\nexercises = [{ name = "fourfold", module = "more", points = 5, needs = ["basics"] }]\n',
    "assignments/second/tests/stand_ins/basics.py": "def double(x):\n    return {1: 2, 2: 4}[x]\n",
    "assignments/second/tests/test_more.py": suite("fourfold", "One", "fourfold(1)", 4),
    "solutions/second/more.py": reference("fourfold", "double(double(x))", "from basics import double\n"),
    "solutions/second/hidden/test_more.py": suite("fourfold", "Five", "fourfold(5)", 20),
}  # fmt: skip


def basics(double="x * TWO", quiz="'b'"):
    return f"from mine import TWO\ndef same(x):\n    return x\ndef double(x):\n    return {double}\ndef quiz():\n    return {quiz}\n"


@pytest.fixture
def tiny(tmp_path):
    write_tree(tmp_path / "course", {name: text.encode() for name, text in COURSE.items()})
    return Course(tmp_path / "course")


def test_a_learner_goes_through_the_course(tiny, tmp_path, seqlab):
    work = tmp_path / "my work"

    def learn(*arguments, code):
        done = seqlab("learn", work, "--course", tiny.root, *arguments)
        assert done.returncode == code, done.stdout + done.stderr
        return done.stdout

    write_tree(work / "first", {"mine.py": b"TWO = 2\n", "basics.py": basics("x * x").encode()})
    squares = learn("--once", code=1)
    assert "Passed: same" in squares and "Three doubles to six" in squares and "double(3)" in squares
    assert "2 * x" not in learn("--solution", "double", code=1)
    assert not (work / "second").exists()

    (work / "first/basics.py").write_text(basics(quiz="'a'"))
    assert "It is b, for a reason." in learn("--once", code=1)
    (work / "first/basics.py").write_text(basics())
    assert "Write fourfold" in learn("--once", code=1)
    assert (work / "second/basics.py").read_text() == basics() and (work / "second/mine.py").exists()
    shown = learn("--solution", "double", code=0)
    assert all(code in shown for code in ("x * TWO", "2 * x", "return a + b")) and "SOLUTION" not in shown
    assert "Names the cause" in learn("--rubric", "why", code=0)

    (work / "second/more.py").write_text("from basics import double\ndef fourfold(x):\n    return 2 * double(x)\n")
    assert "finished the course" in learn("--once", code=0)


def test_only_files_that_the_learner_has_not_touched_are_replaced(tiny, tmp_path):
    workspace, work = Workspace(tiny, tmp_path / "work"), tmp_path / "work"
    first, second = map(workspace.named, ["FIR", "second"])
    workspace.lay_out(first, "")
    write_tree(work / "first", {"basics.py": basics().encode(), "mine.py": b"TWO = 2\n"})
    assert sorted(workspace.carry_over(second)) == ["basics.py", "mine.py"]
    (work / "second/mine.py").write_text("TWO = 2.0\n")
    write_tree(work / "first", {"basics.py": basics("x + x").encode(), "mine.py": b"TWO = 1 + 1\n"})
    (tiny.root / "assignments/first/README.md").write_text("# A new task\n")
    (work / "first/answers.md").unlink()

    workspace = Workspace(tiny, work)
    assert not workspace.is_laid_out(first)
    workspace.lay_out(first, "")
    assert workspace.carry_over(second) == ["basics.py"]
    assert (work / "first/basics.py").read_text() == basics("x + x")
    assert (work / "second/mine.py").read_text() == "TWO = 2.0\n"
    assert "A new task" in (work / "first/README.md").read_text() and (work / "first/answers.md").exists()


def test_a_place_that_will_not_do_is_refused(tiny, tmp_path):
    (tmp_path / RECORD).write_text('{"format": 2}')
    places = {
        tiny.root / "assignments": "part of the course",
        tiny.root / "seqlab.toml": "is a file",
        tmp_path: "newer",
    }
    for place, reason in places.items():
        with pytest.raises(UserError, match=reason):
            Workspace(tiny, place)


def test_the_list_can_be_asked_for_when_nothing_has_been_checked(tiny, tmp_path, capsys, monkeypatch):
    typed = queue.SimpleQueue()
    for letter in "lq":
        typed.put(letter)
    monkeypatch.setattr("seqlab.learn.session._typed_lines", lambda: typed)
    monkeypatch.setattr(Workspace, "is_finished", lambda *_: True)
    with Session(Workspace(tiny, tmp_path / "work"), watching=True) as session:
        session.watch()
    assert "second: 0 of 1 pass" in capsys.readouterr().out


def test_it_imports_nothing_that_windows_lacks():
    script = "import sys, seqlab.cli, seqlab.learn.session; print([n for n in sys.modules if 'seqlab.grading.' in n])"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "[]\n"


@pytest.mark.slow
def test_watching_checks_after_a_save_and_answers_letters(tiny, tmp_path):
    command = [sys.executable, "-m", "seqlab", "learn", tmp_path / "work", "--course", tiny.root]
    log = tmp_path / "log"

    def wait_for(text):
        deadline = time.monotonic() + 300
        while text not in log.read_text():
            assert time.monotonic() < deadline and process.poll() is None, log.read_text()
            time.sleep(0.1)

    with log.open("w") as out:
        process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=out, stderr=out, env=os.environ | {"COLUMNS": "200"}
        )
    try:
        wait_for("Save to check again")
        write_tree(tmp_path / "work/first", {"mine.py": b"TWO = 2\n", "basics.py": basics().encode()})
        wait_for("Write fourfold")
        process.communicate(b"a\nh\nl\nr why\nm\ns\nwhat\nq\n", timeout=300)
    finally:
        process.kill()
    assert process.returncode == 0
    for text in (
        "The model answer",
        "no hints for fourfold",
        "first: 3 of 3 pass",
        "Names the cause",
        "has no picture",
    ):
        assert text in log.read_text()


@pytest.mark.slow
def test_the_reference_finishes_the_bundled_course(course, tmp_path, seqlab):
    workspace = Workspace(course, tmp_path)
    for assignment in map(workspace.course.assignment, course.names):
        solved = {f"{module}.py": assignment.plan.trimmed(module).encode() for module in assignment.manifest.modules}
        write_tree(tmp_path / assignment.name, solved)
    done = seqlab("learn", tmp_path, "--once")
    assert done.returncode == 0, done.stdout + done.stderr
    assert "Passed: all_paths" in done.stdout
