"""`python -m seqcheck` and plain `pytest`, as a student runs them."""

import subprocess
import sys

import pytest
from tiny_handout import SOLVED, SQUARE, TESTS, Handout, rows, stub

SWALLOWING = "while True:\n    try:\n        while True: pass\n    except BaseException:\n        pass"
SWALLOWING_TWICE = "while True:\n    try:\n" + "".join(f"        {line}\n" for line in SWALLOWING.split("\n"))
SWALLOWING_TWICE += "    except BaseException:\n        pass"
SPAWNED = "import sys, seqcheck.runner.supervisor as s, seqcheck.__main__ as m; s.START_METHOD = 'spawn'; sys.exit(m.main([]))"


@pytest.fixture
def handout(tmp_path):
    return Handout(tmp_path)


def negate(body):
    return "def negate(x):\n    import os, sys\n" + "".join(f"    {line}\n" for line in body.split("\n"))


@pytest.mark.parametrize("command", [Handout.command, Handout.pytest])
def test_right_work_earns_the_visible_points_and_stubs_none(handout, command):
    done = command(handout)
    assert (done.returncode, rows(done.stdout), done.stderr) == (0, SOLVED, "")
    assert "Visible tests: 7 of 7 points" in done.stdout
    assert "hidden tests remain, worth 28 more points" in done.stdout
    handout.clear()
    done = command(handout)
    assert (done.returncode, set(rows(done.stdout).values())) == (1, {(0, "not written")})


def test_a_failure_shows_the_call_both_values_and_what_was_printed(handout):
    handout.solve(negate=negate("print('got', x)\nreturn x"))
    words = " ".join(handout.check().stdout.split())
    assert "Fix negate first. Three becomes minus three call: negate(3) expected: -3 got: 3 note: Only the" in words
    assert "printed: got 3" in words


def test_an_exception_shows_the_students_line(handout):
    handout.solve(negate="def negate(x):\n    return [][x]\n")
    output = handout.check().stdout
    assert "IndexError: list index out of range" in output
    assert "at basics.py, line 7: return [][x]" in output


def test_tests_share_points_by_weight_even_when_some_are_deselected(handout):
    handout.solve(double="def double(x):\n    return 4\n")
    assert rows(handout.pytest("-k", "test_two").stdout) == {"double": (1.5, "not all run")}
    assert rows(handout.pytest("tests/test_arithmetic.py::test_two").stdout) == {}


def test_a_hint_goes_to_the_prerequisite_although_its_tests_pass(handout):
    handout.solve(double=SQUARE)
    done = handout.check("quadruple")
    assert (done.returncode, rows(done.stdout)) == (1, {"quadruple": (0, "failed")})
    assert "Fix double first: quadruple builds on it." in done.stdout
    assert "That is a square." in done.stdout
    assert "fourth power" not in done.stdout
    assert handout.check("double").returncode == 0


def test_a_hint_is_given_only_for_a_match(handout):
    handout.solve(quadruple="def quadruple(x):\n    return x**4\n")
    assert "Hint for quadruple: That is a fourth power." in handout.check().stdout
    handout.solve(quadruple="def quadruple(x):\n    return x**3\n")
    assert "Hint" not in handout.check().stdout


def test_an_exercise_that_calls_a_stub_waits_for_it(handout):
    handout.solve(double=stub("double"))
    output = handout.check().stdout
    assert rows(output)["quadruple"] == (0, "needs double")
    assert "Write double first: quadruple builds on it." in output


@pytest.mark.parametrize(
    ("body", "verdict"),
    [
        ("os._exit(0)", "did not run"),
        ("import faulthandler\nfaulthandler._sigsegv()", "did not run"),
        ("raise KeyboardInterrupt", "did not run"),
        ("sys.exit(0)", "failed"),
        ("import unittest\nraise unittest.SkipTest", "failed"),
        ("return (", "did not run"),
        ("return negate(x)", "failed"),
        ("sys.modules['pytest'].TestReport.from_item_and_call = None\nreturn x", "did not run"),
        ("while True: print('x' * 1000); os.write(1, b'y' * 1000)", "too slow"),
        (SWALLOWING_TWICE, "too slow"),
    ],
    ids=[
        "hard exit",
        "crash",
        "interrupt",
        "exit",
        "skip",
        "syntax",
        "recursion",
        "broken pytest",
        "flood",
        "swallowing loop",
    ],
)
def test_a_fault_costs_only_its_exercise(handout, body, verdict):
    handout.solve(negate=negate(body))
    done = handout.command() if "os.write" in body or "sigsegv" in body else handout.check()
    assert (done.returncode, rows(done.stdout), done.stderr) == (1, SOLVED | {"negate": (0, verdict)}, "")
    assert len(done.stdout) < 3000


@pytest.mark.skipif(sys.platform != "linux", reason="memory is limited only on Linux")
def test_memory_is_limited(handout):
    hog = negate("os.kept = []\nfor _ in range(400): os.kept.append(bytes(2**20))\nreturn -x")
    handout.solve(negate=hog, quadruple="def quadruple(x):\n    bytes(50 * 2**20)\n    return 4 * x\n")
    output = handout.command().stdout
    assert "MemoryError" in output
    assert rows(output) == SOLVED | {"negate": (0, "failed")}


@pytest.mark.parametrize(
    "body",
    ["os._exit(0)", "import unittest\nraise unittest.SkipTest", "while True: print('x' * 1000)", SWALLOWING],
    ids=["hard exit", "skip", "flood", "swallowing loop"],
)
def test_plain_pytest_survives_the_common_faults(handout, body):
    handout.solve(negate=negate(body))
    done = handout.pytest()
    assert done.returncode == 1
    assert {name: row[0] for name, row in rows(done.stdout).items()} == {"double": 2, "negate": 0, "quadruple": 4}
    assert len(done.stdout) < 20_000


def test_leftover_top_level_code_costs_nothing(handout):
    handout.solve(extra="import os\nos._exit(0)\ninput()\nbreakpoint()\nprint('left over')\n")
    done = handout.check()
    assert (done.returncode, rows(done.stdout)) == (0, SOLVED)
    assert "Left out: basics.py, line 10: it ended Python (exit code 0)" in done.stdout


def test_a_crash_on_a_public_case_is_a_hint(handout):
    handout.solve(double="def double(x):\n    import os\n    return 2 * x if x < 3 else os._exit(3)\n")
    assert "Hint for double: On one of the small inputs in the tests folder, it ended Python" in handout.check().stdout


def test_a_students_other_files_change_nothing(handout):
    for name in ("random", "token", "json", "rich", "conftest", "tests/conftest", "test_mine", "tests/test_mine"):
        handout.write(f"{name}.py", "raise SystemExit('mine')\n")
    handout.write("tests/test_copy.py", TESTS.replace("-3", "7"))
    handout.write("pytest.ini", "[pytest]\naddopts = --no-such-flag\n")
    done = handout.command(PYTEST_ADDOPTS="-k nothing")
    assert (done.returncode, rows(done.stdout)) == (0, SOLVED)


def test_plain_pytest_also_runs_a_students_own_tests(handout):
    handout.write("random.py", "raise SystemExit('mine')\n")
    handout.write("conftest.py", "")
    handout.write("tests/test_mine.py", "from basics import double\n\ndef test_mine():\n    assert double(4) == 8\n")
    done = handout.pytest()
    assert (done.returncode, rows(done.stdout)) == (0, SOLVED)
    assert "5 passed" in done.stdout


def test_a_child_that_is_not_forked_gives_the_same(handout):
    handout.solve(negate=negate("os._exit(0)"))
    handout.write("random.py", "raise SystemExit('mine')\n")
    done = handout.python("-c", SPAWNED)
    assert (done.returncode, rows(done.stdout)) == (1, SOLVED | {"negate": (0, "did not run")})


@pytest.mark.parametrize(
    ("file", "text", "arguments", "message"),
    [
        ("units.py", "TWO = 2", ["dobule"], "This assignment has: double, negate, quadruple"),
        ("work.ipynb", "{", ["--notebook", "work.ipynb"], "not a readable Jupyter notebook"),
        ("assignment.toml", "format = ", [], "assignment.toml is damaged"),
        ("assignment.toml", 'format=1\ntitle=""\nexercises=[]\nrequires=["absent"]', [], "absent is not installed"),
        ("tests/visible.txt", "test_gone.py", [], "There is no tests/test_gone.py"),
        ("tests/test_arithmetic.py", "import absent", [], "No module named 'absent'"),
        ("tests/test_arithmetic.py", "def test_nothing(): pass", [], "no visible test for double"),
        ("tests/test_arithmetic.py", "import os; os._exit(0)", [], "The tests did not start"),
    ],
)
def test_a_broken_run_exits_with_2_and_says_why(handout, file, text, arguments, message):
    handout.write(file, text)
    done = handout.check(*arguments, "--junit", "junit.xml")
    assert (done.returncode, done.stderr) == (2, "")
    assert message in done.stdout
    assert 'errors="1"' in handout.read("junit.xml")


def test_watch_checks_again_after_a_save(handout):
    command, env = [sys.executable, "-m", "seqcheck", "--watch"], handout.environment()
    with subprocess.Popen(command, cwd=handout.folder, env=env, stdout=subprocess.PIPE, encoding="utf-8") as process:

        def next_report():
            lines = []
            while (line := process.stdout.readline()) and not line.startswith("Watching"):
                lines.append(line)
            return rows("".join(lines))

        try:
            assert next_report() == SOLVED
            handout.write("new.tmp", "TWO = 30\n")
            (handout.folder / "new.tmp").replace(handout.folder / "units.py")
            assert next_report()["double"] == (0.5, "failed")
        finally:
            process.kill()
        process.stdout.read()  # It ends only when the waiting child has gone too.
