"""A report fits one screen, unless it was asked for everything."""

import pytest

from seqcheck.core.manifest import Exercise, Manifest
from seqcheck.runner.report import Progress, Report, Spot, VisibleTest
from seqcheck.views.text import more_on_request, report_lines, search_lines

INDENT = "\n" + " " * 10
EXAMPLE = "\n".join(
    [
        "run:      " + INDENT.join(["import torch", "from sums import f", "", *(f"x{n} = {n}" for n in range(20)), "f(x19)"]),
        "expected: 1",
        "got:      2",
        "note:     " + INDENT.join(["What it is about.", *["a row"] * 9]),
    ]
)  # fmt: skip


@pytest.fixture(autouse=True)
def small_terminal(monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.setenv("LINES", "24")


def screen(example=EXAMPLE, **options):
    """Of fifteen exercises that are all wrong."""
    names = [f"f{number}" for number in range(15)]
    report = Report(Manifest(1, "Sums", [Exercise(name, "sums", 5) for name in names]), **options)
    for name in names:
        test = VisibleTest(name, "A test", 1, status="failed", text="call:     f(7)")
        spots = [Spot("sums.py", 3, "sums.py, line 3", "return 2")]
        report.exercises[name] = Progress(
            name, [test], f"About {name}.", example, "A table", "repair", spots, searched=True
        )
    lines = report_lines(report) + search_lines(report) + more_on_request(report, "--all", "--hint {}", "--show {}")
    return "\n".join(text for text, _ in lines)


def rows_from_the_task_on(text):
    return sum(1 + len(line) // 81 for line in text[text.index("Fix f0 first") :].splitlines())


def test_one_failure_with_one_input_one_hint_and_its_line():
    text = screen()
    assert rows_from_the_task_on(text) < 24
    assert [text.count(part) for part in ("expected:", "Hint for", "line 3", "f(7)", "A table")] == [1, 1, 1, 0, 0]
    assert all(part in text for part in ("0 of 15 pass", "f(x19)", "What it is about.", "--all"))


def test_the_input_is_the_last_part_to_be_cut():
    text = screen(EXAMPLE.replace(INDENT.join(f"x{n} = {n}" for n in range(13)), ""))
    assert "x13 = 13" in text and "import torch" not in text


def test_lines_that_wrap_count_double_and_a_larger_terminal_shows_more(monkeypatch):
    wide = INDENT.join(["run:      f(1)\nexpected: 1\ngot:      2\nnote:     A table.", *["a row " * 15] * 9])
    assert rows_from_the_task_on(screen(wide)) < 24
    monkeypatch.setenv("LINES", "60")
    assert "import torch" in screen()


def test_the_rest_comes_on_request():
    text = screen(everything=True)
    assert text.count("Hint for") == 15 and all(part in text for part in ("import torch", "x0 = 0", "f(7)", "A table"))
