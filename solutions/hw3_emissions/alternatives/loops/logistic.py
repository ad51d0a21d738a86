"""Plain Python, one number at a time."""

import math

import numpy as np


def logistic_log_probs(weights, bias, inputs):
    rows = []
    for features in inputs:
        scores = [sum(w * x for w, x in zip(row, features)) + b for row, b in zip(weights, bias)]
        top = max(scores)
        log_total = top + math.log(sum(math.exp(score - top) for score in scores))
        rows.append([score - log_total for score in scores])
    return np.array(rows)


def gradient_step(weights, bias, inputs, classes, rate):
    log_probs = logistic_log_probs(weights, bias, inputs)
    new_weights, new_bias = weights.copy(), bias.copy()
    for n, features in enumerate(inputs):
        for k in range(len(bias)):
            change = rate * ((k == classes[n]) - math.exp(log_probs[n, k])) / len(inputs)
            new_bias[k] += change
            for d, value in enumerate(features):
                new_weights[k, d] += change * value
    return new_weights, new_bias
