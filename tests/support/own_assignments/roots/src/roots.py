import warnings
from fractions import Fraction

import numpy as np

TOLERANCE = 1e-9


def horner(coefficients, x):
    """Evaluate a polynomial, highest power first. Exact input gives exact output."""
    ### BEGIN SOLUTION
    value = 0
    for coefficient in coefficients:
        value = value * x + coefficient
    return value
    ### END SOLUTION


def bisect(f, low, high, steps=100):
    """Find a root of f. Raise ValueError without a change of sign, and warn if the steps run out."""
    ### BEGIN SOLUTION
    if f(low) * f(high) > 0:
        raise ValueError("no change of sign")
    for _ in range(steps):
        middle = (low + high) / 2
        if high - low < TOLERANCE:
            return middle
        if f(low) * f(middle) <= 0:
            high = middle
        else:
            low = middle
    warnings.warn("did not converge", RuntimeWarning)
    return middle
    ### END SOLUTION


def _powers(degree):
    return np.arange(degree, -1, -1)


def derivative(coefficients):
    """Return the derivative's coefficients as an array."""
    ### BEGIN SOLUTION
    return (np.asarray(coefficients) * _powers(len(coefficients) - 1))[:-1]
    ### END SOLUTION


if __name__ == "__main__":
    print(horner([1, 0, -2], Fraction(7, 5)))
