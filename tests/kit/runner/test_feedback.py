"""What a student is told beyond the points: the small input, the hint, the line and the nudges."""

import json

import pytest
from tiny_handout import SQUARE, Handout

CASES = "from seqcheck import case\nCASES = {'negate': [case(3), case(-5), case(8)]}\n"
ANSWERS = [{"stage": stage, "value": value, "shown": str(value)} for stage, value in enumerate([-3, 5, -8])]
SLIP = "def negate(x):\n    zero = 0\n    result = zero + x\n    return result\n"


@pytest.fixture
def handout(tmp_path):
    made = Handout(tmp_path)
    made.write("tests/cases.py", CASES)
    made.write(
        "tests/hints.json", json.dumps({"format": 2, "exercises": {"negate": {"answers": ANSWERS, "signatures": []}}})
    )
    return made


def test_the_results_come_first_and_then_the_line_without_its_edit(handout):
    handout.solve(negate=SLIP)
    output = handout.check(GITHUB_ACTIONS="true").stdout
    results, _, search = output.partition("Looking for the faulty line")
    assert "negate(3)" in results
    assert "the sign is wrong" in search
    assert "Probably here" in search
    assert "basics.py, line 8: result = zero + x" in search
    assert "file=basics.py,line=8::" in search
    assert "zero - x" not in output


def test_an_endless_loop_gets_its_input_and_its_line(handout):
    handout.solve(negate="def negate(x):\n    while x:\n        print\n    return x\n")
    output = handout.check("negate").stdout
    assert "A `while` loop does not end" in output
    assert "negate(3)" in output.partition("run:")[2]
    assert "line 7: while x:" in output.partition("Looking for the faulty line")[2]


def test_a_check_cell_points_into_its_cell_and_tells_validation_why(handout):
    handout.write("cell.txt", SLIP)
    script = "exec(compile(open('cell.txt').read(), 'cell.txt', 'exec'))\nfrom seqcheck.notebook import check\n"
    script += "print(check('negate'), negate(3), '__probe__' in globals()); check('double')"
    done = handout.python("-c", script, NBGRADER_EXECUTION="validate")
    assert done.stdout == "0 3 False\n"
    assert "line 3 of its cell: result = zero + x" in done.stderr
    assert "not written" in done.stderr


def test_a_prerequisite_that_is_never_called_is_not_blamed(tmp_path):
    handout = Handout(tmp_path)
    handout.solve(double=SQUARE, quadruple="def quadruple(x):\n    return 5 * x\n")
    assert "Fix quadruple first." in handout.check("quadruple").stdout


def test_each_request_gives_one_more_nudge(handout):
    handout.write("tests/nudges.toml", 'negate = ["The idea.", "An outline."]')
    first, second, third = (handout.check("--hint", "negate").stdout for _ in range(3))
    assert "Hint 1 of 2: The idea." in first
    assert "An outline." not in first
    assert "Hint 2 of 2: An outline." in second
    assert third == second
    assert "no hints for double" in handout.check("--hint", "double").stdout
    assert handout.check("--hint", "triple").returncode == 2


@pytest.mark.parametrize("folder", ["''", "__file__[: -len('basics.py')]"])
def test_the_search_changes_no_file_of_the_students(handout, folder):
    handout.write("kinds.txt", "2")
    body = f"data, log = {folder} + 'kinds.txt', {folder} + 'notes.log'\n    factor = int(open(data).read())\n    open(log, 'w').write('called')"
    handout.solve(negate=f"def negate(x):\n    {body}\n    return x * x * x * factor + 7\n")
    assert "Looking for the faulty line" in handout.command("negate").stdout
    assert (handout.folder / "kinds.txt").read_text() == "2"


def test_the_search_leaves_a_kernels_variables_alone(handout):
    handout.write(
        "cell.txt", "DATA = [3, 1]\ndef negate(x):\n    seen = []\n    seen.append(len(DATA))\n    return x**3 + 7\n"
    )
    script = "exec(compile(open('cell.txt').read(), 'cell.txt', 'exec'))\nfrom seqcheck.notebook import check\n"
    assert handout.python("-c", f"{script}check('negate'); print(DATA)").stdout.endswith("\n[3, 1]\n")


def test_one_exercise_does_not_wait_for_a_prerequisite_that_it_never_calls(handout):
    handout.solve(
        double="def double(x):\n    open('ran.txt', 'w')\n", quadruple="def quadruple(x):\n    return 4 * x\n"
    )
    assert handout.check("quadruple").returncode == 0
    assert not (handout.folder / "ran.txt").exists()


def test_merge_markers_are_named(handout):
    handout.solve(
        negate="def negate(x):\n    y = x\n<<<<<<< HEAD\n    return -y\n=======\n    return 0 - y\n>>>>>>> main\n"
    )
    search = handout.check("negate").stdout.partition("Looking for the faulty line")[2]
    assert "A merge in git" in search
    assert "line 8: <<<<<<< HEAD" in search
