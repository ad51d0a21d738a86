"""The logistic distribution: from D features to L classes, through a linear map and a softmax."""

import numpy as np


def logistic_log_probs(weights: np.ndarray, bias: np.ndarray, inputs: np.ndarray) -> np.ndarray:
    """Return an array (N, L) whose entry [n, j] is log P(class j | input n), in natural logs.

    weights  A float array (L, D), with one row for each class.
    bias     A float array (L). With the weights, that makes LD + L parameters.
    inputs   A float array (N, D), with one row of features for each of N >= 1 inputs.

    The result is finite and accurate for any scores from -1000 to 1000. N, L or D may be over 1,000.
    The arguments are left unchanged.

    Example: weights [[1, 0], [0, 1], [0, 0]], bias [0, 0, 1] and inputs [[2, 0]] give the scores
    2, 0 and 1, and the result [[-0.4076, -2.4076, -1.4076]].
    """
    ### BEGIN SOLUTION
    scores = inputs @ weights.T + bias  # (N, L)
    shifted = scores - scores.max(axis=1, keepdims=True)  # the same distribution, and exp cannot overflow
    return shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True))
    ### END SOLUTION


def gradient_step(
    weights: np.ndarray, bias: np.ndarray, inputs: np.ndarray, classes: np.ndarray, rate: float
) -> tuple[np.ndarray, np.ndarray]:
    """Return new (weights, bias) after one step of gradient ascent on the mean log-likelihood.

    `weights`, `bias` and `inputs` are as in `logistic_log_probs`, large scores included. `classes` is an
    integer array (N) with the right class of each input; a class may occur many times or never.
    Every parameter moves by `rate` times its derivative, and all derivatives are taken at the old parameters.
    The arguments are left unchanged.

    Example: zero weights (2, 1), zero bias, inputs [[4], [2]], classes [0, 0] and rate 0.1 give the
    weights [[0.15], [-0.15]] and the bias [0.05, -0.05].
    """
    ### BEGIN SOLUTION
    observed = np.eye(len(bias))[classes]  # (N, L), one-hot
    expected = np.exp(logistic_log_probs(weights, bias, inputs))  # (N, L)
    error = (observed - expected) / len(inputs)
    return weights + rate * error.T @ inputs, bias + rate * error.sum(axis=0)
    ### END SOLUTION
