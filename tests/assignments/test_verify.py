"""`seqlab verify` on the five assignments. The default run grades a sample of each catalogue of mistakes."""

from dataclasses import replace

import pytest
from conftest import ROOT

from seqcheck.core.suite import PUBLIC_SEED
from seqlab.authoring import verify as verifying
from seqlab.course.folder import Course
from seqlab.course.mistakes import read_mistakes

EACH = [pytest.param(name, marks=pytest.mark.xdist_group(name)) for name in Course(ROOT).names]
STRIDE = 12
WITH_SHORTCUTS = ("hw1_spans", "hw4_crf")  # These also record every hint. The slow run does both for all.
# For each exercise, these search at length for a patch or import torch anew. They are tried on every fourth.
DEAR = ("an echo of the input", "a table of the visible answers", "the alternative 'torch_loops'")
DEAR_KEYS = ("TinyBertNER", "train")  # Their answer keys run a model for each catalogued mistake.


def thinned(plan):
    def samples(*args):
        for sample in plan(*args):
            yield replace(sample, exercises=sample.exercises[::4]) if sample.label in DEAR else sample

    return samples


@pytest.mark.parametrize("name", EACH)
def test_verify_with_a_sample_of_the_mistakes(name, monkeypatch):
    monkeypatch.setenv("SEQLAB_SEED", PUBLIC_SEED)
    assignment = Course(ROOT).assignment(name)
    catalogue = read_mistakes(assignment)
    sample = [mistake for mistake in catalogue[::STRIDE] if mistake.exercise not in DEAR_KEYS]
    monkeypatch.setattr("seqlab.grading.grader.read_mistakes", lambda _: sample)
    monkeypatch.setattr(verifying, "_plan", thinned(verifying._plan))
    if name not in WITH_SHORTCUTS:
        monkeypatch.setattr("seqlab.authoring.verify._shortcuts", lambda *_: [])
        monkeypatch.setattr("seqlab.grading.grader.Grader.hints_file", lambda _: "")
    proofs, problems = verifying.verify(
        assignment, [], seeds=1, jobs=1, update=False, advance=lambda *_: None, draft=True
    )
    assert problems + [f"{proof.exercise.name}: {text}" for proof in proofs for text in proof.problems] == []
    assert sum(proof.mistakes for proof in proofs) > 0
    lacking = {(proof.exercise.name, text) for proof in proofs for text in proof.to_do}
    assert lacking <= {(mistake.exercise, "it has no catalogued mistake") for mistake in catalogue}


@pytest.mark.slow
@pytest.mark.parametrize("name", EACH)
def test_verify(name, seqlab):
    run = seqlab("verify", name, "--jobs", 1, cwd=ROOT, env={"SEQLAB_SEED": PUBLIC_SEED})
    assert run.returncode == 0, run.stdout + run.stderr


def test_the_catalogue_is_large(course):
    assert len({m.id for name in course.names for m in read_mistakes(course.assignment(name))}) >= 80
