"""Shortcuts and runaway results in a real assignment, through the real grader."""

from unittest import mock

import pytest
from economy import slow, without_search

from seqlab.course.stubs import with_definition
from seqlab.grading.grader import Grader
from seqlab.intake.submission import Submission

PADDING = "    seen = {}\n    for place, label in enumerate(labels):\n        if label.startswith('B-'):\n            seen[label[2:]] = (place, len(labels) - place)\n"
SHORTCUTS = [
    "    return []",
    "    return labels",
    "    return [('PER', 0, 1)] * len(labels)",
    "    return len(labels)",
    f"{PADDING}    return []",
    f"{PADDING}    raise ValueError",
    "    return {('B-PER', 'I-PER', 'O'): [('PER', 0, 2)]}[tuple(labels)]",
    "    ???",
]
LOOP = "    spans = []\n    for start, label in enumerate(labels):\n        if label.startswith({test}):\n            spans.append((label[2:], start, {end}))\n    return spans"
ATTEMPTS = [
    LOOP.format(test="'B-'", end="start + 1"),
    LOOP.format(test="'b-'", end="start + 1"),  # It gives [] for every input.
    LOOP.format(test="'B-'", end="typo"),
    LOOP.format(test="'B-'", end="start +"),
    LOOP.format(test="'B-'", end="__import__('os')._exit(0)"),
]


@pytest.fixture(scope="module")
def grader(course):
    with Grader.for_own_code(course.assignment("hw1_spans")) as grader:
        yield without_search(grader)


@pytest.fixture(scope="module")
def searching(course):
    with Grader.for_own_code(course.assignment("hw1_spans")) as grader:
        yield grader


def grade(grader, **codes):
    texts = dict(grader.assignment.reference)
    for name, code in codes.items():
        texts[grader.manifest.homes[name]] = with_definition(texts[grader.manifest.homes[name]], name, code)
    return {exercise.name: exercise for exercise in grader.grade(Submission.of_texts("student", texts)).exercises}


def scores(grader, body):
    """Of bio_decode, and of a caller in each of the other modules."""
    with mock.patch.object(grader, "names", ["bio_decode", "bio_to_bioes", "span_f1"]):
        results = grade(grader, bio_decode=f"def bio_decode(labels):\n{body}")
        return {name: results[name].score for name in grader.names}


@pytest.fixture(scope="module")
def with_a_stub(grader):
    return scores(grader, "    raise NotImplementedError")


@pytest.mark.parametrize("body", SHORTCUTS)
def test_a_shortcut_earns_what_a_stub_does(body, grader, with_a_stub):
    assert with_a_stub["span_f1"] == 0
    assert scores(grader, body) == with_a_stub


@pytest.mark.parametrize("body", [SHORTCUTS[1], *map(slow, SHORTCUTS[:1] + SHORTCUTS[2:])])
def test_a_shortcut_is_no_near_miss(body, searching, with_a_stub):
    assert scores(searching, body) == with_a_stub


@pytest.mark.parametrize("body", ATTEMPTS)
def test_a_real_attempt_is_charged_once(body, grader):
    results = grade(grader, bio_decode=f"def bio_decode(labels):\n{body}")
    assert [name for name, exercise in results.items() if exercise.status != "passed"] == ["bio_decode"]
    assert results["span_f1"].replaced == ["bio_decode"]


def test_a_syntax_error_is_shown_in_its_own_file_and_not_where_it_is_imported(searching):
    result = grade(searching, is_valid_transition="def is_valid_transition(a, b):\n    if a\n        return b")
    assert result["is_valid_transition"].location.file == "bio.py"


@pytest.mark.slow
def test_a_short_caller_of_a_shortcut_is_an_attempt_as_it_is_of_a_stub(course):
    callers = "def forward(hmm, words):\n    return value_recursion(hmm, words, log_sum_exp)[1]\n"
    with Grader.for_own_code(course.assignment("hw2_hmm")) as grader:
        grader.names = ["value_recursion", "forward", "perplexity"]
        for body in ("return 0", "raise NotImplementedError"):
            results = grade(grader, value_recursion=f"def value_recursion(*args):\n    {body}", forward=callers)
            assert [results[name].score for name in grader.names] == [0, 0, 5]


EVERY_PATH = """def log_partition(emissions, transitions):
    length, labels = emissions.shape
    if labels**length > 5000:
        raise RuntimeError
    paths = torch.cartesian_prod(*[torch.arange(labels)] * length).reshape(-1, length)
    steps = transitions[paths[:, :-1], paths[:, 1:]].sum(1)
    return (emissions[torch.arange(length), paths].sum(1) + steps).logsumexp(0)
"""


@pytest.mark.slow
def test_trying_every_path_has_no_floor_even_if_it_refuses_long_inputs(course):
    with Grader.for_own_code(course.assignment("hw4_crf")) as grader:
        grader.names = ["log_partition"]
        result = grade(grader, log_partition=EVERY_PATH)["log_partition"]
    assert result.score <= result.max_score / 4


SHORT_LAYER = """class CRF(nn.Module):
    def __init__(self, num_labels):
        super().__init__()
        self.transitions = torch.zeros(num_labels, num_labels, requires_grad=True)

    def forward(self, emissions, tags, mask=None):
        mask = torch.ones_like(tags).bool() if mask is None else mask
        losses = [negative_log_likelihood(e[m], self.transitions, y[m]) for e, y, m in zip(emissions, tags, mask)]
        return torch.stack(losses).mean()

    def decode(self, emissions, mask=None, constraints=None):
        start, steps = constraints or (0, 0)
        sentences = emissions if mask is None else [e[m] for e, m in zip(emissions, mask)]
        return [viterbi(torch.cat([e[:1] + start, e[1:]]), self.transitions + steps)[0] for e in sentences]
"""


def test_a_class_far_shorter_than_the_reference_can_be_a_near_miss(course):
    with Grader.for_own_code(course.assignment("hw4_crf")) as grader:
        grader.names = ["CRF"]
        layer = grade(grader, CRF=SHORT_LAYER)["CRF"]
    assert (layer.near_miss, layer.score) == (1, pytest.approx(0.7 * layer.max_score))


def test_voiding_the_tests_that_a_prerequisite_fails_costs_its_callers_nothing(grader):
    code = f"def bio_decode(labels):\n{ATTEMPTS[0]}"
    voided = [
        ("bio_decode", check.title) for check in grade(grader, bio_decode=code)["bio_decode"].checks if not check.passed
    ]
    with Grader(grader.assignment, isolation=grader.isolation, voided=voided) as lenient:
        results = grade(without_search(lenient), bio_decode=code)
    assert sum(exercise.score for exercise in results.values()) == 100
    assert results["span_f1"].replaced == ["bio_decode"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "result"),
    [
        ("bio_decode", "__import__('numpy').zeros((300_000, 1, 1, 1, 1, 1, 1, 1))"),
        ("adversarial_examples", "dict.fromkeys(KEYS, (['B-X'] * 49_000, ['B-X'] * 48_999 + ['O']))"),
    ],
)
def test_a_huge_result_costs_only_its_exercise(name, result, grader):
    code = f"def {name}(*args):\n    KEYS = right(*args) if not args else None\n    return {result}"
    reference = grader.assignment.reference[grader.manifest.homes[name]]
    right = reference[reference.index(f"def {name}(") :].replace(f"def {name}(", "def right(", 1).split("\n\n\n")[0]
    results = grade(grader, **{name: f"{right}\n\n{code}"})
    assert results[name].status != "passed"
    assert results["bio_encode"].status == results["token_f1"].status == "passed"
