import random
from fractions import Fraction

import numpy as np
import pytest
import roots as r


def check_root(f, low, high):
    assert abs(f(r.bisect(f, low, high))) < 1e-6


@pytest.fixture(params=[2, 5])
def polynomial(request):
    chance = random.Random(request.param)
    return [chance.randint(1, 9) for _ in range(request.param)]


@pytest.mark.parametrize("x, y", [(Fraction(1, 3), Fraction(-17, 9)), pytest.param(1j, -3, id="imaginary-71")])
def test_exact(x, y):
    value = r.horner([1, 0, -2], x)
    assert value == y and type(value) is type(x)


def test_on_an_array():
    assert r.horner([2, 1], np.array([0.0, 1.5])) == pytest.approx([1, 4])


@pytest.mark.tricky
def test_square_root():
    check_root(lambda x: x * x - 2, 0, 2)


def test_counts_its_calls():
    calls = []

    def line(x):
        calls.append(x)
        return x - 1

    r.bisect(line, 0, 3)
    assert 2 < len(calls) < 200


def test_same_sign():
    with pytest.raises(ValueError, match=r"change of \w+") as caught:
        r.bisect(abs, 1, 2)
    assert caught.type is ValueError


def test_gives_up():
    with pytest.warns(RuntimeWarning, match="converge"):
        r.bisect(lambda x: x - 1, 0, 3, steps=2)


def test_against_numpy(polynomial):
    slope = r.derivative(polynomial)
    assert isinstance(slope, np.ndarray)
    assert np.allclose(slope, np.polyder(polynomial))


@pytest.mark.xfail(reason="not asked for")
def test_empty_polynomial():
    assert r.derivative([]) == [0]
