"""Public cases: what they record, which mistake they name, and the snippet that they show."""

import json

import pytest

from seqcheck import case
from seqcheck.core.manifest import Exercise, Manifest
from seqcheck.explain.cases import in_stages
from seqcheck.explain.diagnosis import Hints, Signature, hints_text, read_hints
from seqcheck.explain.examples import example_of, snippet
from seqcheck.explain.outcomes import wrong_values

MANIFEST = Manifest(1, "Sums", [Exercise("total", "sums", 1)], promises=["unchanged_arguments"])
NUMBERS = [3, 4]


def doubled(values):
    return [2 * value for value in values]


def twice(total):
    """A second call gives the same."""
    total(NUMBERS)
    return total(doubled(NUMBERS))


CASES = in_stages([case([3, 4, 5], note="Add them."), [case([-3]), case([])], twice], "total", MANIFEST)
MISTAKES = {
    "drops-last": lambda values: sum(values[:-1]),
    "no-signs": lambda values: sum(map(abs, values)),
    "crashes": lambda values: sum(values) if len(values) < 3 else values[3],
}


def outcomes(function):
    return [entry.outcome(type("Student", (), {"total": staticmethod(function)})) for entry in CASES]


ANSWERS = outcomes(sum)
HINTS = Hints(ANSWERS, [Signature(name, "", wrong_values(outcomes(f), ANSWERS)) for name, f in MISTAKES.items()])


@pytest.mark.parametrize(
    ("function", "name"),
    [
        *((function, name) for name, function in MISTAKES.items()),
        (lambda values: sum(map(abs, values[:-1])) if values else None, "drops-last"),
        (lambda values: values[99], None),
        (lambda values: 1000, None),
        (lambda values: float(sum(values)), None),
    ],
)
def test_the_first_wrong_stage_names_the_mistake(function, name):
    assert getattr(HINTS.diagnose(outcomes(function)), "id", None) == name


def test_an_example_shows_what_was_returned():
    example = example_of(CASES[0], outcomes(MISTAKES["drops-last"])[0], ANSWERS[0], MANIFEST.homes)
    assert example.call == "from sums import total\n\ntotal([3, 4, 5])"
    assert (example.expected, example.actual, example.note) == ("12", "7", "Add them.")


def test_a_case_holds_code_to_its_promises():
    example = example_of(CASES[0], outcomes(lambda values: values.pop() + sum(values))[0], ANSWERS[0], MANIFEST.homes)
    assert "changed its argument number 1" in example.note


def test_a_scenario_becomes_a_snippet_that_stands_alone():
    *steps, last = snippet(CASES[-1], {}).splitlines()
    namespace = {"total": sum}
    exec("\n".join(steps), namespace)
    assert eval(last, namespace) == 14


def test_hints_come_back_from_their_file(tmp_path):
    (tmp_path / "tests").mkdir()
    (tmp_path / "tests/hints.json").write_text(hints_text({"total": HINTS}))
    assert read_hints(tmp_path) == {"total": HINTS}
    (tmp_path / "tests/hints.json").write_text(json.dumps({"format": 3}))
    with pytest.raises(ValueError, match="format 3"):
        read_hints(tmp_path)
