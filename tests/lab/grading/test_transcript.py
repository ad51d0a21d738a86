"""The snippet of a failed test, run as a student would run it."""

import ast
import dataclasses

import numpy as np
import pytest

from seqcheck.core.checks import Remote
from seqcheck.core.display import call_source, source, split_returned
from seqlab.grading.judge.transcript import Transcript


def record(transcript, function, *args, result):
    with transcript.calling(function, args, {}) as call:
        call.result = result
    return result


def named(transcript, step, parent=None):
    transcript.got(handle := Remote(), step, parent)
    return handle


def test_a_snippet_leaves_out_what_only_looked_and_says_what_was_returned():
    transcript = Transcript()
    made = record(transcript, named(transcript, "Stack"), result=Remote())
    record(transcript, named(transcript, ".push", made), 1, result=Remote())
    record(transcript, list, made, result=[1])
    record(transcript, named(transcript, ".pop", made), result=(1, 0))
    code = "from stacks import Stack\n\nmade = Stack()\nmade.push(1)\nmade.pop()"
    assert split_returned(transcript.snippet({"Stack": "stacks"})) == (code, "(1, 0)")


@pytest.mark.parametrize("scale", [1, 3])
@pytest.mark.parametrize("loss", [lambda a, b: a * b, lambda a, b: a @ b])
def test_a_snippet_of_a_gradient_works_it_out(loss, scale):
    torch = pytest.importorskip("torch")
    transcript, leaves = Transcript(), [torch.tensor(row, requires_grad=True) for row in ([1.0, 2.0], [3.0, 4.0])]
    (scale * record(transcript, named(transcript, "loss"), *leaves, result=loss(*leaves))).sum().backward()
    *steps, last = ast.parse(transcript.snippet({})).body
    exec(ast.unparse(ast.Module(steps, [])), namespace := {"loss": loss})
    assert [found.tolist() for found in eval(ast.unparse(last), namespace)] == [leaf.grad.tolist() for leaf in leaves]


@pytest.mark.filterwarnings("ignore:divide by zero")
@pytest.mark.parametrize(
    "text",
    [
        "np.log([[0.8, 0.2], [3/7, 0.0]])",
        "np.log([1e-300, 1.0])",
        "np.array([1/3, -2/3, 0.5])",
        "np.array([0.0, -1.0])",
        "np.array([1.000000001, 2.0])",
        "np.array([0.123456789012345, 0.123456789012346])",
    ],
)
def test_an_array_is_written_as_a_person_would_type_it(text):
    assert source(eval(text, {"np": np})) == text


def test_long_numbers_are_rounded_and_a_long_object_gets_a_line_for_each_field():
    model = dataclasses.make_dataclass("Model", ["first", "second"])(np.sqrt([2.0, 3.0, 5.0]), np.sqrt([6.0, 7.0, 8.0]))
    assert "\n        first=np.array([1.414214, 1.732051, 2.236068]),\n" in call_source("f", (model,), {})
