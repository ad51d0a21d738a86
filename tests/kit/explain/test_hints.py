"""Hints that need no catalogue: from a result, from an exception, and from the sort of a repair."""

import math

import pytest

from seqcheck import case, hint
from seqcheck.core.manifest import Exercise, Manifest
from seqcheck.explain.advice import advise
from seqcheck.explain.cases import in_stages
from seqcheck.explain.diagnosis import Hints, Signature
from seqcheck.explain.sightings import Sighting
from seqcheck.explain.sorts import hint_for_edits

MANIFEST = Manifest(1, "Roots", [Exercise("roots", "roots", 1)], promises=["unchanged_arguments"])
CASES = in_stages([case([7, 2, 3]), case([5, 11]), case([-1]), case([], note="It is empty.")], "roots", MANIFEST)


def right(values):
    return [math.sqrt(value) for value in values]


def outcomes(function):
    student = type("Student", (), {"roots": staticmethod(function)})
    return [entry.outcome(student, lambda error: f"{type(error).__name__}: {error}") for entry in CASES]


def advice(function, declared=(), signatures=()):
    return advise(CASES, outcomes(function), Hints(outcomes(right), list(signatures)), declared, Sighting())


@pytest.mark.parametrize(
    ("function", "words"),
    [
        (lambda values: None, "returns None"),
        (lambda values: map(math.sqrt, values), "iterator"),
        (lambda values: values.sort() or right(values), "changes the caller's data"),
        (lambda values: ValueError("no") if -1 in values else right(values), "returns the exception"),
        (lambda values: right(map(abs, values)), "never rejects"),
        (lambda values: right(values[:-1]), "last item is missing"),
        (lambda values: right([*values, 1]), "too many at the end"),
        (lambda values: right(values[::-1]), "reverse order"),
        (lambda values: [[root] for root in right(values)], "nested differently"),
        (lambda values: [-root for root in right(values)], "sign is wrong"),
        (lambda values: [root / 3 for root in right(values)], "whole factor"),
        (lambda values: [round(root, 2) for root in right(values)], "rounded"),
        (lambda values: [math.inf - math.inf for _ in values], "NaN"),
        (lambda values: right(range(len(values) / 1)), "whole number is needed"),
        (lambda values: right(values) if 1 / len(values) else [], "denominator is 0"),
        (lambda values: right(values) or [0.5, 0.25], "empty"),
    ],
)
def test_a_result_tells_its_fault(function, words):
    assert words in advice(function).hint


def test_right_code_gets_nothing_and_a_puzzle_gets_no_guess():
    assert advice(lambda values: tuple(right(values))) is None
    assert advice(lambda values: right([value + 4 for value in values])).hint == ""


def test_an_authors_hint_is_about_the_first_wrong_case():
    declared = [hint("Broken.", lambda seen: 1 / 0), hint("Think of nothing.", case="empty")]
    found = advice(lambda values: right(values) or [0.0], declared)
    assert (found.number, found.hint) == (3, "Think of nothing.")
    assert "nothing" not in advice(lambda values: [*right(values), 0.0], declared).hint


def test_a_mistake_behind_another_is_named_with_its_own_case():
    pads = Signature("pads", "Nothing has no root.", {3: [0.5]})
    found = advice(lambda values: right(values[:2]) or [0.5], signatures=[pads])
    assert (found.mistake, found.number) == ("pads", 3)


@pytest.mark.parametrize(
    ("before", "after", "words"),
    [
        ("x = a[i]", "x = a[i + 1]", "off by one"),
        ("x = a < b", "x = a <= b", "comparison"),
        ("x = a / b + c", "x = a / (b + c)", "grouped"),
        ("x = a + b", "x = a * b", "operator"),
        ("x = t[i, j]", "x = t[j, i]", "exchanged"),
        ("x = a", "x = a.copy()", "share one list"),
        ("x += a", "x = x + a", "share one list"),
        ("a.step", "a.step()", "not called"),
        ("x = a.sum(axis=0)", "x = a.sum(axis=1)", "axis"),
        ("for a in b:\n  f(a)\n  g(a)", "for a in b:\n  f(a)\ng(a)", "wrong indent"),
        ("while a:\n  f(a)", "while a:\n  f(a)\n  i += 1", "counter"),
        ("for a in b:\n  break", "for a in b:\n  continue", "wrong moment"),
    ],
)
def test_a_repair_gives_its_sort_and_not_its_edit(before, after, words):
    assert words in hint_for_edits([(before, after)])


def test_an_edit_of_no_known_sort_gives_no_hint():
    assert hint_for_edits([("x = a < b", "x = a <= b"), ("x = f(a)", "x = b.c")]) == ""
