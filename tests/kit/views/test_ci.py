"""JUnit XML, and GitHub's job summary and annotations."""

import json
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest
from tiny_handout import SQUARE, Handout

ATTACK = (
    "\n::error::mine\r::stop-commands::x\n \u00a0::add-mask::e\na ##[error]mine \x1b[2J\0\udc80</pre>\n\n<img>```%0A"
)


@pytest.fixture
def handout(tmp_path):
    return Handout(tmp_path)


def on_github(handout, *arguments, run=Handout.check):
    variables = {"GITHUB_STEP_SUMMARY": str(handout.folder / "summary.md"), "GITHUB_WORKSPACE": str(handout.folder)}
    done = run(handout, *arguments, GITHUB_ACTIONS="true", **variables)
    commands = [line for line in done.stdout.splitlines() if line.lstrip().startswith("::")]
    return done, commands, handout.read("summary.md")


def test_junit_has_each_test_and_the_points(handout):
    handout.solve(double="def double(x):\n    return 4\n")
    assert handout.check("--junit", "out/junit.xml").returncode == 1
    root = ElementTree.parse(handout.folder / "out" / "junit.xml").getroot()
    assert (root.get("tests"), root.get("failures"), root.get("errors")) == ("4", "1", "0")
    assert root.find("testsuite[@name='double']/properties/property[@name='score']").get("value") == "1.5"
    assert "double(0)" in root.find("testsuite/testcase[@name='Zero stays zero']/failure").text


def test_annotations_are_on_the_students_functions(handout):
    handout.solve(double=SQUARE)
    done, commands, summary = on_github(handout)
    assert done.returncode == 1
    assert [command.split("::")[1] for command in commands] == [
        "error title=quadruple%3A failed,file=more.py,line=3",
        "warning title=double%3A passed%2C but see the hint,file=basics.py,line=4",
        "notice title=Points",
    ]
    assert "**Visible tests: 3 of 7 points.** This is not your final grade" in summary
    assert "That is a square." in summary


def test_what_a_student_prints_or_raises_stays_text(handout):
    body = f"import os\n    text = {ATTACK!a}\n    print(text)\n    os.write(1, b'::error::raw\\n')\n"
    body += "    assert 'GITHUB_STEP_SUMMARY' not in os.environ\n    raise ValueError(text)\n"
    handout.solve(negate=f"def negate(x):\n    {body}", extra=f"raise ValueError({ATTACK!a})\n")
    done, commands, summary = on_github(handout, "--junit", "junit.xml", run=Handout.command)
    assert "ValueError" in commands[0]
    assert [re.match(r"::\w+ title=\w+", line)[0] for line in commands] == [
        "::error title=negate",
        "::notice title=Points",
    ]
    assert "%250A" in commands[0]
    assert not re.search(r"##\[|[\0\x1b]", done.stdout + done.stderr)
    assert "<img>" not in summary
    assert summary.count("<pre>") == summary.count("</pre>") == 2
    assert "mine" in ElementTree.parse(handout.folder / "junit.xml").find(".//failure").text


def test_many_long_failures_keep_within_githubs_limits(handout):
    names = [f"f{number}" for number in range(90)]
    exercises = ", ".join(f'{{ name = "{name}", module = "basics", points = 1 }}' for name in names)
    handout.write("assignment.toml", f'format = 1\ntitle = "Many"\nexercises = [{exercises}]')
    tests = "".join(f"@exercise('{name}')\ndef test_{name}(student): fail('<' * 50_000)\n" for name in names)
    handout.write("tests/test_arithmetic.py", f"from seqcheck import exercise, fail\n{tests}")
    handout.write("basics.py", "".join(f"def {name}(): return 1\n" for name in names))
    _, commands, summary = on_github(handout)
    assert len([command for command in commands if command.startswith("::error")]) == 9
    assert max(map(len, commands)) <= 4096
    assert 500_000 < len(summary.encode()) < 2**20
    assert "| `f29` |" in summary


def test_a_broken_run_says_so_on_github(handout):
    Path(handout.folder, "tests", "test_arithmetic.py").unlink()
    done, commands, summary = on_github(handout)
    assert done.returncode == 2
    assert commands[0].startswith("::error title=The check could not be made::")
    assert "could not be made" in summary


def test_hints_of_a_newer_format_are_not_guessed_at(handout):
    handout.write("tests/hints.json", json.dumps({"format": 99}))
    done = handout.check()
    assert done.returncode == 0
    assert "does not know format 99" in done.stdout
