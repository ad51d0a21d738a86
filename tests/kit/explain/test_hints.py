"""Hints that need no catalogue. Each says only what was observed."""

import pytest
from loaded import Task

from seqcheck import case, hint


def code(result):
    return f"import math\ndef right(values):\n    return [math.sqrt(v) for v in values]\ndef roots(values):\n    return {result}\n"


@pytest.fixture(scope="module")
def task():
    entries = [case([7, 2, 3]), case([5, 11]), case([-1]), case([], note="It is empty.")]
    return Task("roots", code("right(values)"), entries, {"pads": code("right(values) or [0.5]")})


@pytest.mark.parametrize(
    ("result", "words"),
    [
        ("None", "returns None"),
        ("map(math.sqrt, values)", "iterator"),
        ("values.sort() or right(values)", "changes the caller's data"),
        ("ValueError('no') if -1 in values else right(values)", "returns the exception"),
        ("right(map(abs, values))", "never rejects"),
        ("right(values[:-1])", "last item is missing"),
        ("right([*values, 1])", "too many at the end"),
        ("right(values[::-1])", "reverse order"),
        ("[[root] for root in right(values)]", "nested differently"),
        ("[-root for root in right(values)]", "sign is wrong"),
        ("[root / 3 for root in right(values)]", "whole factor"),
        ("[round(root, 2) for root in right(values)]", "rounded"),
        ("[math.inf - math.inf for _ in values]", "NaN"),
        ("right(range(len(values) / 1))", "whole number is needed"),
        ("right(values) if 1 / len(values) else []", "denominator is 0"),
        ("right(values) or [0.75, 0.25]", "empty"),
    ],
)
def test_a_result_tells_its_fault(result, words, task):
    assert words in task.explain(code(result)).hint


def test_right_code_gets_nothing_and_a_puzzle_gets_no_guess(task):
    assert task.explain(code("tuple(right(values))"), search=True).example is None
    assert task.explain(code("right([value + 4 for value in values])")).hint == ""


@pytest.mark.parametrize(
    ("statement", "words"),
    [
        ("raise ValueError", "Your own check"),
        ("raise NotImplementedError", "still to be written"),
        ("raise KeyError", "key"),
    ],
)
def test_only_a_check_is_called_a_check(statement, words, task):
    assert words in task.explain(f"def roots(values):\n    {statement}\n    return 0\n").hint


def test_exchanged_parts_are_called_that_whatever_an_author_guesses():
    task = Task("ends", "def ends(v):\n    return v[:2], v[-1]", [case([4, 5, 6]), case([8, 9])])
    found = task.explain("def ends(v):\n    return v[-1], v[:2]", hints=[hint("It is wrong for three items.")])
    assert "wrong order" in found.hint


def test_an_authors_hint_is_about_the_first_wrong_case(task):
    declared = [hint("Broken.", lambda seen: 1 / 0), hint("Think of nothing.", case="empty")]
    found = task.explain(code("right(values) or [0.0]"), hints=declared)
    assert (found.example, found.hint) == (3, "Think of nothing.")
    assert "nothing" not in task.explain(code("[*right(values), 0.0]"), hints=declared).hint


def test_a_mistake_behind_another_is_named_with_its_own_case(task):
    found = task.explain(code("right(values[:2]) or [0.5]"))
    assert (found.mistake.id, found.example) == ("pads", 3)
