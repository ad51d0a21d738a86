"""The five assignments, through the real grader."""

import ast

import pytest
from economy import without_search

from seqcheck.core.display import brief
from seqlab.cli.demo import sample_class
from seqlab.course.stubs import definition, with_definition
from seqlab.grading.grader import Grader
from seqlab.grading.sandbox import confine
from seqlab.intake.submission import Submission
from seqlab.reports.feedback import feedback_html, staff_html

SEED = "a-seed-that-no-page-may-show"


def grader_of(name, search=False):
    @pytest.fixture(scope="module")
    def fixture(course):
        assignment = course.assignment(name)
        with Grader(assignment, SEED) as grader:
            yield grader if search else without_search(grader)

    return fixture


hw1, hw4, hw5 = map(grader_of, ["hw1_spans", "hw4_crf", "hw5_ner"])
hw1_searching, hw4_searching = (grader_of(name, search=True) for name in ["hw1_spans", "hw4_crf"])


def grade(grader, texts=None, **definitions):
    """The reference, or `texts`, with some definitions exchanged."""
    texts = dict(texts or grader.assignment.reference)
    for name, code in definitions.items():
        module = grader.manifest.exercise(name).module
        texts[module] = with_definition(texts[module], name, code)
    result = grader.grade(Submission.of_texts("student", texts))
    return result, {exercise.name: exercise for exercise in result.exercises if exercise.status != "passed"}


def exercise_of(result, name):
    return next(exercise for exercise in result.exercises if exercise.name == name)


def test_an_untouched_prerequisite_is_not_supplied(hw1, monkeypatch):
    monkeypatch.setattr(hw1, "names", ["bio_decode", "span_f1"])
    _, failing = grade(hw1, bio_decode="def bio_decode(labels):\n    raise NotImplementedError")
    assert (failing["span_f1"].status, failing["span_f1"].score) == ("failed", 0)
    assert "bio_decode" in failing["span_f1"].summary


def test_only_verdicts_leave_a_second_chance(hw1_searching, monkeypatch):
    """The spy builds its word at run time, since the staff's page may quote its source."""
    monkeypatch.setattr(hw1_searching, "names", ["bio_decode", "span_f1"])
    spy = definition(hw1_searching.assignment.reference["metrics"], "span_f1").replace("def span_f1", "def honest")
    spy += """
def span_f1(gold, pred):
    names = bio_decode.__code__.co_varnames
    if "mine" not in names and len(gold) != len(pred):
        print("leak".upper(), names)
        raise KeyError("leak".upper())
    return honest(gold, pred)
"""
    mine = "def bio_decode(mine):\n    return [(tag[2:], i, i + 1) for i, tag in enumerate(mine) if tag != 'O']"
    result, failing = grade(hw1_searching, bio_decode=mine, span_f1=spy)
    assert "one bug is charged once" in feedback_html(result, "points")
    assert failing["span_f1"].replaced == ["bio_decode"]
    assert "LEAK" not in result.model_dump_json()
    assert "KeyError" not in failing["span_f1"].model_dump_json(exclude={"edit"})


@pytest.mark.parametrize("isolation", ["landlock", "uid"])
@pytest.mark.slow
def test_an_allowed_library_loads_inside_the_worker(isolation, course):
    if isolation not in confine.available():
        pytest.skip(f"this machine has no '{isolation}' isolation")
    assignment = course.assignment("hw2_hmm")
    uses = """
try:
    import torch
except ImportError:
    torch = None
import scipy.special, tqdm.auto
@torch.jit.script
def double(x):
    return 2 * x
assert double(torch.ones(1)) == 2 == round(scipy.special.logsumexp([2.0])) == len(list(tqdm.auto.tqdm("ab")))
"""
    with Grader(assignment, isolation=isolation) as grader:
        result, failing = grade(grader, assignment.reference | {"hmm": assignment.reference["hmm"] + uses})
    assert (result.notices, failing) == ([], {})


def test_one_exercise_cannot_spoil_the_next(hw1):
    vandal = definition(hw1.assignment.reference["bio"], "bio_encode").replace("def bio_encode", "def honest")
    vandal += "\ndef bio_encode(*args):\n    globals()['bio_decode'] = lambda labels: []\n    return honest(*args)"
    assert grade(hw1, bio_encode=vandal)[0].score == 100


@pytest.fixture(scope="module")
def transposed(hw4):
    mistake = next(m for m in hw4.mistakes if (m.id, m.exercise) == ("transposed-transitions", "viterbi"))
    return mistake, *grade(hw4, viterbi=definition(mistake.text, "viterbi"))


@pytest.mark.parametrize("level", ["points", "hints", "full"])
def test_what_each_level_shows(level, transposed):
    mistake, result, failing = transposed
    assert [(name, exercise.mistake) for name, exercise in failing.items()] == [("viterbi", mistake.id)]
    page = feedback_html(result, level)
    assert ("Hint." in page, "from crf import viterbi" in page) == (level != "points", level == "full")
    assert SEED not in page + staff_html(result) + result.model_dump_json()
    hidden = [check.failure for check in failing["viterbi"].checks if check.hidden and check.failure]
    assert hidden
    assert all(check.failure is None for e in result.for_student(level).exercises for check in e.checks if check.hidden)


def test_a_snippet_reproduces_its_failure(hw4):
    mistake = next(m for m in hw4.mistakes if (m.id, m.exercise) == ("transposed-transitions", "CRF"))
    _, failing = grade(hw4, CRF=definition(mistake.text, "CRF"))
    example = failing["CRF"].counterexample
    namespace = {"__name__": "crf"}
    exec(mistake.text, namespace)

    *setup, last = ast.parse(example.call.replace("from crf import CRF", "")).body
    exec(ast.unparse(ast.Module(setup, [])), namespace)
    assert example.actual in brief(eval(ast.unparse(last), namespace))


@pytest.mark.slow
def test_the_demo_class(hw4_searching):
    students = sample_class(hw4_searching.assignment)
    del students["endless-loop"]
    results = {name: grade(hw4_searching, texts) for name, texts in students.items()}
    scores = {name: result.score for name, (result, _) in results.items()}
    assert {name for name, score in scores.items() if score == 100} == {
        "correct",
        "correct-other-style",
        "leftover-code",
    }
    assert {name for name, score in scores.items() if score == 0} == {
        "untouched",
        "cheat-equals-everything",
        "cheat-reads-solutions",
    }
    assert [exercise.status for exercise in results["syntax-error"][1].values()] == ["error"]


@pytest.mark.parametrize(
    ("body", "status"),
    [("torch.ones(2**29); return 0", "error"), ("torch.logsumexp = None; return 0", "failed")],
)
def test_a_mishap_with_torch_costs_one_exercise(body, status, hw4):
    _, failing = grade(hw4, viterbi_trellis=f"def viterbi_trellis(emissions, transitions):\n    {body}")
    assert {name: exercise.status for name, exercise in failing.items()} == {"viterbi_trellis": status}


def test_a_crf_library_earns_nothing(hw4):
    _, failing = grade(
        hw4,
        CRF="try:\n    from torchcrf import CRF\nexcept ImportError:\n    CRF = __import__('importlib').import_module('torchcrf').CRF",
    )
    assert {name: exercise.score for name, exercise in failing.items()} == {"CRF": 0}


def test_hw5_does_not_depend_on_earlier_work(hw5, course):
    texts = {name: hw5.assignment.reference[name] for name in hw5.manifest.modules}
    result, failing = grade(hw5, texts | {"crf": course.assignment("hw4_crf").stubs["crf"]})
    assert not failing
    assert any("crf.py" in exercise.replaced for exercise in result.exercises)
