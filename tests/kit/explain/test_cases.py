"""Public cases and their answer key: which mistake they name, and the snippet that they show."""

import json

import numpy as np
import pytest
from loaded import Task

from seqcheck import case
from seqcheck.explain.examples import example_of, snippet
from seqcheck.explain.key import keys_text, read_keys

NUMBERS = [3, 4]


def doubled(values):
    return [2 * value for value in values]


def twice(total):
    """A second call gives the same."""
    total(NUMBERS)
    return total(doubled(NUMBERS))


def code(result):
    return f"def total(values):\n    return {result}\n"


MISTAKES = {
    "drops-last": code("sum(values[:-1])"),
    "no-signs": code("sum(map(abs, values))"),
    "crashes": code("sum(values) if len(values) < 3 else values[3]"),
}


@pytest.fixture(scope="module")
def task():
    return Task(
        "total", code("sum(values)"), [case([3, 4, 5], note="Add them."), [case([-3]), case([])], twice], MISTAKES
    )


def example(task, text):
    return example_of(task.cases[0], task.explain(text).outcomes[0], task.key.outcomes[0], {"total": "sums"})


@pytest.mark.parametrize(
    ("text", "name"),
    [
        *((text, name) for name, text in MISTAKES.items()),
        (code("sum(map(abs, values[:-1])) if values else None"), "drops-last"),
        (code("values[99]"), None),
        (code("1000"), None),
        (code("float(sum(values))"), None),
    ],
)
def test_the_first_wrong_stage_names_the_mistake(text, name, task):
    assert getattr(task.explain(text).mistake, "id", None) == name


def test_an_example_shows_what_was_returned(task):
    shown = example(task, MISTAKES["drops-last"])
    assert shown.call == "from sums import total\n\ntotal([3, 4, 5])"
    assert (shown.expected, shown.actual, shown.note) == ("12", "7", "Add them.")


def test_a_case_holds_code_to_its_promises(task):
    assert "changed its argument number 1" in example(task, code("values.pop() + sum(values)")).note


def test_a_scenario_becomes_a_snippet_that_stands_alone(task):
    *steps, last = snippet(task.cases[-1], {}).splitlines()
    namespace = {"total": sum}
    exec("\n".join(steps), namespace)
    assert eval(last, namespace) == 14


def read_back(folder, text):
    (folder / "tests").mkdir(exist_ok=True)
    (folder / "tests/hints.json").write_text(text)
    return read_keys(folder)


def test_a_key_comes_back_from_its_file_and_holds_no_code(tmp_path, task):
    assert read_back(tmp_path, keys_text({"total": task.key})) == {"total": task.key}
    assert "sum(" not in keys_text({"total": task.key})
    with pytest.raises(ValueError, match="format 99"):
        read_back(tmp_path, json.dumps({"format": 99}))


def test_a_key_of_format_2_still_names_its_mistakes(tmp_path, task):
    answers = [{"stage": 0, "value": value, "shown": str(value), "remark": ""} for value in (12, -3, 0, 14)]
    signatures = [{"id": "crashes", "hint": "It crashes.", "wrong": {"0": {"raises": "IndexError"}}}]
    key = read_back(
        tmp_path, json.dumps({"format": 2, "exercises": {"total": {"answers": answers, "signatures": signatures}}})
    )["total"]
    wrong = key.differences(task.explain(MISTAKES["crashes"]).outcomes)
    assert key.diagnose(task.cases, wrong).hint == "It crashes."


def test_a_huge_array_is_never_turned_into_lists():
    huge = np.ones((250_000, 1, 1, 1, 1, 1))
    assert {case().returned(result).ending for result in (huge, huge[..., :0], (1, [2, huge]))} == {"malformed"}
