"""Every quiz reads its answers in the same way."""

import runpy
from types import SimpleNamespace

import pytest
from conftest import ROOT

from seqcheck.core.errors import Mismatch

expect_answer = runpy.run_path(ROOT / "solutions/common/quiz_checks.py")["expect_answer"]


def accepted(answers, right):
    try:
        expect_answer(SimpleNamespace(concepts=lambda: answers), "q", right)
    except Mismatch:
        return False
    return True


@pytest.mark.parametrize(
    ("right", "same", "different"),
    [
        ("c", ["c", "C", " (c) ", "c)", "C."], ["b", "abcd", "c, d", ["a", "c"], "", None]),
        (54459, [54459.0, "54459", "54,459", "54 459", "54,459.0"], [54459.1, 54460, "5,4459", "nan"]),
        (0.488, ["0.488", ".488", "0,488"], [488, -0.488, "48.8"]),
        (7, [7, "7.", "7.0", "7,0"], [70, ".7", "7,000"]),
    ],
)
def test_an_answer_as_people_type_it(right, same, different):
    assert [answer for answer in same + different if accepted({"q": answer}, right)] == same


@pytest.mark.parametrize("answers", [None, ["c"], {"other": "c"}])
def test_no_answer(answers):
    assert not accepted(answers, "c")
