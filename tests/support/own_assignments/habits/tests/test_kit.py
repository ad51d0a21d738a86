import random

import pytest

from kit import Bag, Point, copy_grid, total
from kit.grids import number_lines, parity, roll
from kit.limits import Parity


def test_copy_grid_is_deep():
    grid = [[1], [2]]
    made = copy_grid(grid)
    assert made == grid and made[0] is not grid[0]


def test_total():
    assert total(lambda n: n * n, 4) == 14


def test_roll_follows_the_global_seed():
    random.seed(5)
    first = [roll() for _ in range(9)]
    random.seed(5)
    assert [roll() for _ in range(9)] == first and len(set(first)) > 1


def test_number_lines(tmp_path, capsys):
    (tmp_path / "in.txt").write_text("a\nb\n")
    number_lines(tmp_path / "in.txt", str(tmp_path / "out.txt"))
    assert (tmp_path / "out.txt").read_text() == "1 a\n2 b\n"
    assert capsys.readouterr().out == "done\n"


@pytest.mark.parametrize(("first", "both"), [(Point(1, 2), Point(2, 5)), (Point(0, 7), Point(1, 10))])
def test_point_sum(first, both):
    assert first + Point(1, 3) == both


@pytest.mark.parametrize("wanted", list(Parity))
def test_parity(wanted):
    assert parity(6 + wanted.value) is wanted


def test_bag():
    bag = Bag([("a", 1), ("b", 2)])
    bag["a"] = 3
    assert list(bag) == ["b", "a"] and bag == {"a": 3, "b": 2}
