import numpy as np
from hmm_examples import chant_model, garden_model, strict_model, toy_model

from seqcheck import exercise, expect

WHY = (
    "This sentence has 2^40 paths, so trying them all can never finish: build each word's values from those of its "
    "neighbour. If shorter sentences fail too, start there."
)


@exercise("posteriors", promises=True)
def test_posteriors_example(student):
    """The posteriors of "dogs fish" in the README"""
    expect(student.posteriors(toy_model(), ["dogs", "fish"]), [[0.9738, 0.0262], [0.0936, 0.9064]], atol=1e-3)


@exercise("posteriors")
def test_later_words_count(student):
    """The words after "old" change its posterior"""
    result = student.posteriors(garden_model(), ["old", "man", "boats"])
    expect(result[0], [0.3668, 0.6265, 0.0067], 'These are the probabilities of A, N and V for "old".', atol=1e-3)


@exercise("posteriors", weight=0.5, at_most=0.25)
def test_posteriors_running_time(student):
    """40 words have too many paths to try: without about T * L**2 steps, you earn at most a quarter"""
    expect(student.posteriors(chant_model(), ["la"] * 40)[1], [0.1056, 0.8944], f"{WHY} This is row 1.", atol=1e-3)


@exercise("baum_welch_step", promises=True)
def test_step_example(student):
    """One step on "dogs fish" gives the README's row for N"""
    new = student.baum_welch_step(toy_model(), [["dogs", "fish"]])
    expect(np.exp(new.log_trans[0]), [0.0702, 0.8421], "These are the transitions from N, as probabilities.", atol=1e-3)
    expect(np.exp(new.log_stop[0]), 0.0877, "This is the probability of the stop after N.", atol=1e-3)
    expect(np.exp(new.log_emit[0]), [0.9123, 0.0877, 0], "These are the emissions of N, as probabilities.", atol=1e-3)


@exercise("baum_welch_step")
def test_step_without_doubt(student):
    """Where each sentence has one possible path, a step is plain counting"""
    new = student.baum_welch_step(strict_model(), [["the", "dog"]] * 3 + [["the", "dog", "barks"]])
    expect(np.exp(new.log_trans), [[0, 1, 0], [0, 0, 0.25], [0, 0, 0]], "These are the transitions.", atol=1e-3)
    expect(np.exp(new.log_stop), [0, 0.75, 1], "These are the stops.", atol=1e-3)


@exercise("baum_welch_step", weight=0.5, at_most=0.25)
def test_step_running_time(student):
    """40 words have too many paths to try: without about T * L**2 steps, you earn at most a quarter"""
    new = student.baum_welch_step(chant_model(), [["la"] * 40])
    expect(np.exp(new.log_start), [0.9, 0.1], f"{WHY} This is the start, as probabilities.", atol=1e-3)
