"""The reference CRF against pytorch-crf, and the hidden suites' oracle against enumeration."""

import doctest
import importlib.util

import numpy as np
import pytest
import torch
import torchcrf
from conftest import ROOT

SOLUTIONS = ROOT / "solutions"

# pytorch-crf makes its default mask with a dtype that torch has deprecated.
pytestmark = pytest.mark.filterwarnings("ignore:where received a uint8 condition")


def load(path):
    spec = importlib.util.spec_from_file_location(path.stem, path)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


crf = load(SOLUTIONS / "hw4_crf" / "crf.py")
oracle = load(SOLUTIONS / "common" / "crf_oracle.py")
SHAPES = [(1, 1, 1), (3, 1, 4), (1, 6, 2), (5, 9, 7), (16, 40, 13)]


def both_layers(labels):
    ours, theirs = crf.CRF(labels).double(), torchcrf.CRF(labels, batch_first=True).double()
    transitions, zeros = torch.randn(labels, labels), torch.zeros(labels)
    ours.load_state_dict({"transitions": transitions})
    theirs.load_state_dict({"transitions": transitions, "start_transitions": zeros, "end_transitions": zeros})
    return ours, theirs


def batch(size, width, labels):
    emissions = 2 * torch.randn(size, width, labels, dtype=torch.float64)
    mask = torch.arange(width) < torch.randint(1, width + 1, (size, 1))
    return emissions.requires_grad_(), torch.randint(labels, (size, width)), mask


@pytest.mark.parametrize("masked", [True, False])
@pytest.mark.parametrize("shape", SHAPES)
def test_loss_gradients_and_paths_agree_with_pytorch_crf(shape, masked):
    for seed in range(5):
        torch.manual_seed(seed)
        ours, theirs = both_layers(shape[2])
        emissions, tags, mask = batch(*shape)
        mask = mask if masked else None
        found, expected = ours(emissions, tags, mask), -theirs(emissions, tags, mask, reduction="mean")
        torch.testing.assert_close(found, expected)
        torch.testing.assert_close(
            torch.autograd.grad(found, [emissions, ours.transitions], materialize_grads=True),
            torch.autograd.grad(expected, [emissions, theirs.transitions], materialize_grads=True),
        )
        assert ours.decode(emissions, mask) == theirs.decode(emissions, mask)


def test_constrained_paths_agree_with_pytorch_crf():
    torch.manual_seed(0)
    ours, theirs = both_layers(5)
    emissions, _, mask = batch(32, 12, 5)
    start, transitions = crf.bio_constraints(["O", "B-PER", "I-PER", "B-LOC", "I-LOC"])
    with torch.no_grad():
        theirs.start_transitions += start
        theirs.transitions += transitions
    paths = ours.decode(emissions, mask, (start, transitions))
    assert paths == theirs.decode(emissions, mask)
    assert paths != ours.decode(emissions, mask)


def test_docstring_examples_hold():
    runner = doctest.DocTestRunner()
    for name in [name for name, value in vars(crf).items() if getattr(value, "__module__", "") == "crf"]:
        (example,) = doctest.DocTestFinder(recurse=False).find(vars(crf)[name], module=False, globs=vars(crf))
        failed, attempted = runner.run(example)
        assert attempted and not failed, name


@pytest.mark.parametrize("seed", range(20))
def test_oracle_recursions_agree_with_enumeration(seed):
    rng = np.random.default_rng(seed)
    length, labels = rng.integers(1, 5, size=2).tolist()
    emissions, transitions = rng.normal(size=(length, labels)), rng.normal(size=(labels, labels))
    for table in (emissions, transitions):  # The path of all zeros stays possible.
        table[:, 1:][rng.random(table[:, 1:].shape) < 0.3] = -np.inf
    paths, scores = oracle.all_scores(emissions, transitions)
    weights = np.exp(scores) / np.exp(scores).sum()
    counts = zip(*(oracle.path_counts(path, labels) for path in paths))

    assert oracle.best_path(emissions, transitions) == paths[scores.argmax()].tolist()
    assert [oracle.path_score(emissions, transitions, path) for path in paths] == pytest.approx(scores.tolist())
    first_row = oracle.suffixes(emissions, transitions, np.logaddexp)[0]
    assert np.exp(first_row).sum() == pytest.approx(np.exp(scores).sum())
    for found, tables in zip(oracle.expected_counts(emissions, transitions), counts):
        np.testing.assert_allclose(found, np.average(tables, axis=0, weights=weights), atol=1e-12)
