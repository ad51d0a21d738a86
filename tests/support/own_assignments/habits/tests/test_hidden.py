import random

import kit
import pytest
from kit import grids


def test_copy_grid_leaves_the_rows_alone():
    grid = [[1], [2]]
    kit.copy_grid(grid)[0].append(9)
    assert grid == [[1], [2]]


def test_total_calls_once_each():
    seen = []
    assert kit.total(lambda n: seen.append(n) or n, 3) == 3 and sorted(seen) == [0, 1, 2]


def test_total_of_many():
    scale = 2
    assert kit.total(lambda n: scale * n, 300_000) == 300_000 * 299_999


def test_roll_advances_its_generator():
    given, twin = random.Random(3), random.Random(3)
    assert [grids.roll(given) for _ in range(8)] == [twin.randint(1, 6) for _ in range(8)]


def test_number_lines_in_the_working_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in.txt").write_text("z\n")
    grids.number_lines("in.txt", "out.txt")
    assert (tmp_path / "out.txt").read_text() == "1 z\n"
    with pytest.raises(SystemExit):
        grids.number_lines("absent.txt", "out.txt")


def test_point_in_a_set():
    assert len({kit.Point(1, 1) + kit.Point(0, 0), kit.Point(1, 1)}) == 1
    with pytest.raises(TypeError):
        kit.Point(1, 1) + object()


def test_bag_keeps_its_own_list():
    pairs = [("a", 1)]
    bag = kit.Bag(pairs)
    pairs.append(("b", 2))
    assert len(bag) == 1
    bag.pairs.append(("c", 3))
    assert bag["c"] == 3
