"""`explain` on one small exercise: typos, patches, and the lines that the trace points at."""

import pytest
from loaded import Task

from seqcheck import case

RIGHT = """import math
def spread(xs):
    if len(xs) == 0:
        raise ValueError
    total = 0
    for x in xs:
        total += x
    centre = total / len(xs)
    parts = []
    for x in xs:
        gap = x - centre
        parts.append(gap * gap)
    result = math.fsum(parts) / len(parts)
    return round(result, ndigits=9)
"""
INPUTS = [[1.0, 2.0, 6.5], [3.0], [4.0, 4.0], [2.0, 30.0, 8.0, 7.0], [0.5, 900.0], []]


@pytest.fixture(scope="module")
def task():
    return Task("spread", RIGHT, list(map(case, INPUTS)))


def explained(task, *pairs):
    text = RIGHT
    for old, new in pairs:
        assert old in text
        text = text.replace(old, new, 1)
    return task.explain(text, search=True)


def lines(found):
    return [line for _, line in found.places]


@pytest.mark.parametrize(
    ("old", "new", "line"),
    [
        ("for x in xs:", "for x in xs", 6),
        ("len(xs) == 0", "len(xs) = 0", 3),
        ("len(xs) == 0:", "len(xs == 0:", 3),
        ("append(gap * gap)", "append(gap * gap", 12),
        ("total / len(xs)", "total / len(xs))", 8),
        ("result, ndigits", "result ndigits", 14),
        ("    centre =", "     centre =", 8),
        ("        total += x", "    total += x", 7),
        ("        total += x", "\ttotal += x", 7),
        ("    return", "return", 14),
        ("return", "retrun", 14),
        ("x - centre", "x - center", 11),
        ("parts.append", "parts.apend", 12),
        ("math.fsum", "math.fsun", 13),
        ("ndigits", "digits", 14),
        ("import math", "", 13),
        ("math.fsum", "fsum", 13),
        ("    parts = []\n", "<<<<<<< HEAD\n    parts = ()\n=======\n    parts = []\n>>>>>>> main\n", 9),
    ],
)
def test_a_typo_is_mended_as_a_reader_would(old, new, line, task):
    found = explained(task, (old, new))
    assert (len(found.patches[0].typos), found.patches[0].edits, lines(found)) == (1, (), [line])


def test_several_typos_and_a_slip_are_mended_together(task):
    found = explained(task, ("for x in xs:", "for x in xs"), ("x - centre", "x - center"), ("total = 0", "total = 1"))
    assert (len(found.patches[0].typos), len(found.patches[0].edits), sorted(lines(found))) == (2, 1, [5, 6, 11])


@pytest.mark.parametrize(
    ("old", "new", "line"),
    [
        ("total = 0", "total = 1", 5),
        ("gap * gap", "gap + gap", 12),
        ("x - centre", "x", 11),
        ("        parts.append", "    parts.append", 12),
        ("    total = 0\n", "    total = 0\n    return total\n", 6),
    ],
)
def test_a_slip_gives_its_line_and_never_its_edit(old, new, line, task):
    found = explained(task, (old, new))
    assert (found.evidence, len(found.patches[0].edits)) == ("repair", 1)
    assert line in lines(found)
    assert old.strip() not in found.hint


def test_where_no_edit_mends_the_values_rank_the_faulty_line_first(task, monkeypatch):
    monkeypatch.setattr("seqcheck.explain.explanation._CONFIDENT", 0)
    found = explained(task, ("gap * gap", "abs(gap) ** 1.7 % 11"))
    assert (found.evidence, found.patches, lines(found)[0]) == ("checkpoint", [], 12)


def test_no_line_is_shown_where_none_stands_out(task):
    found = explained(task, ("total / len(xs)", "sorted(xs)[len(xs) // 2] ** 1.1"))
    assert (found.patches, lines(found)) == ([], [])


def test_an_endless_loop_is_stopped_by_a_count(task):
    found = explained(task, ("    total = 0\n", "    total = 0\n    while total < 1:\n        total *= 2\n"))
    assert [outcome.ending for outcome in found.outcomes] == ["ran on"]
    assert "`while` loop does not end" in found.hint


def test_a_long_loop_that_ends_is_not_said_to_run_on():
    text = "def count(n):\n    seen = []\n    for k in range(n):\n        seen.append(k)\n    return len(seen)"
    found = Task("count", text, [case(60_000)]).explain(text.replace("len(seen)", "sum(seen) % 7"), search=True)
    assert (found.outcomes[0].ending, found.evidence != "timeout") == ("returned", True)


@pytest.mark.parametrize(
    "guesses",
    [
        "pick = 0\n        gap = [abs(x * centre) ** abs(x / centre), abs(x - centre) * abs(x - centre)][pick]",
        "gap = abs(x - centre) * abs(x - centre)\n        gap = abs(x + centre) * abs(x - centre)",
    ],
)
def test_an_edit_that_only_chooses_among_guesses_is_marked(guesses, task):
    found = explained(task, ("gap = x - centre", guesses), ("gap * gap", "gap"))
    assert found.patches[0].picks_a_guess
    assert not explained(task, ("total = 0", "total = 1")).patches[0].picks_a_guess


def test_the_return_that_a_helper_misses_is_shown():
    right = "def keep(xs):\n    kept = [x for x in xs if x > 1]\n    return kept\n\ndef big(xs):\n    return sorted(keep(xs))"
    wrong = right.replace("    return kept", "    if len(kept) > 2:\n        return kept").replace(
        "x > 1", "x % 7 == 3"
    )
    found = Task("big", right, [case([3, 1, 2]), case([9, 0, 4, 8]), case([1.5, 0.5])]).explain(wrong, search=True)
    assert found.suspects[0] == ("work.py", 4)
