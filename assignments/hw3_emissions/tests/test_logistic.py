import numpy as np

from seqcheck import exercise, expect, expect_unchanged

WEIGHTS = [[1.0, 0.0], [0.0, 1.0], [0.0, 0.0]]


@exercise("logistic_log_probs", weight=2, promises=True)
def test_log_probs_example(student):
    """The example in the docstring, with a second input"""
    inputs = np.array([[2.0, 0.0], [1.0, 1.0]])
    result = student.logistic_log_probs(np.array(WEIGHTS), np.array([0.0, 0.0, 1.0]), inputs)
    expect(result, [[-0.4076, -2.4076, -1.4076], [-1.0986, -1.0986, -1.0986]], atol=1e-4)


@exercise("logistic_log_probs")
def test_log_probs_large(student):
    """Scores of 1000 and -1000"""
    result = student.logistic_log_probs(np.array(WEIGHTS), np.zeros(3), np.array([[1000.0, -1000.0]]))
    expect(result, [[0.0, -2000.0, -1000.0]], "exp(1000) is too large for a float, and exp(-1000) is too small.")


@exercise("gradient_step")
def test_step_example(student):
    """The example in the docstring"""
    result = student.gradient_step(np.zeros((2, 1)), np.zeros(2), np.array([[4.0], [2.0]]), np.array([0, 0]), 0.1)
    expect(result, ([[0.15], [-0.15]], [0.05, -0.05]))


@exercise("gradient_step", promises=True)
def test_step_from_the_readme(student):
    """The worked example in the README, with the arguments left as they were"""
    arguments = np.array(WEIGHTS), np.array([0.0, 0.0, 1.0]), np.array([[2.0, 0.0]]), np.array([2]), 0.5
    expected = [[0.3348, 0.0], [-0.09, 1.0], [0.7553, 0.0]], [-0.3326, -0.045, 1.3776]
    expect(student.gradient_step(*arguments), expected, atol=1e-4)
