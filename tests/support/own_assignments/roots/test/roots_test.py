import math

import numpy as np
import roots as r
from pytest import approx, mark


@mark.parametrize(("p", "x", "y"), [([1, 2, 3], 2, 11), ([5], 9, 5)], ids=["quadratic", "constant"])
def test_1(p, x, y):
    assert r.horner(p, x) == y


def test_2():
    assert r.bisect(math.cos, 0, 2) == approx(math.pi / 2, abs=10 * r.TOLERANCE)


def test_3():
    np.testing.assert_array_equal(r.derivative([3, 2, 1]), [6, 2])
