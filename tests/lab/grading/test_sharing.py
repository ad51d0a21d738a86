"""Two tables stand for the judge's and the worker's, and a function for the student's code."""

import json
import struct
from collections import Counter, deque

import numpy as np
import pytest

from seqlab.grading.sandbox.codec import BadMessage, Objects
from seqlab.grading.sandbox.functions import as_data, from_data
from seqlab.grading.sandbox.sharing import Shared


@pytest.fixture
def across():
    judge, worker = Shared(Objects(), True, ()), Shared(Objects(), False, ())

    def call(function, *args):
        return judge.unpack(worker.pack(function(*worker.unpack(judge.pack(args)))))

    call.judge = judge
    return call


def test_work_in_place_shows_at_any_depth_and_can_be_undone(across):
    inner = Counter(a=1)
    rows = [{"counts": inner, "queue": deque([1])}]
    across(lambda rows: (rows[0]["counts"].update("ab"), rows[0]["queue"].appendleft(0), rows.append(2)), rows)
    assert rows == [{"counts": {"a": 2, "b": 1}, "queue": deque([0, 1])}, 2] and rows[0]["counts"] is inner
    across.judge.undo()
    assert rows == [{"counts": {"a": 1}, "queue": deque([1])}]


def test_a_shallow_copy_and_a_view_share_what_they_would_in_one_process(across):
    grid, array = [[1], [2]], np.arange(6.0)
    made = across(list, grid)
    assert made is not grid and made[0] is grid[0]
    view, copy = across(lambda array: (array[::-2], array[::-2].copy()), array)
    assert view.tolist() == copy.tolist() == [5, 3, 1]
    assert np.shares_memory(view, array) and not np.shares_memory(copy, array)


def test_a_kept_reference_sees_later_changes_on_either_side(across):
    kept, items = [], [1]
    across(kept.append, items)
    items.append(2)
    across(lambda: kept[0].append(3))
    assert items == kept[0] == [1, 2, 3]


def test_what_nobody_keeps_is_forgotten(across):
    for number in range(50):
        across(lambda rows: [list(row) for row in rows], [[number]] * 3)
    assert len(across.judge.held) < 15


@pytest.mark.parametrize(
    "value", [np.array([1 + 2j]), np.array(["ab"]), np.array(["2020-01-02"], "M8[D]"), np.int8(3), np.bool_(True)]
)
def test_numpy_values_keep_their_types(across, value):
    back = across(lambda value: value.copy(), value)
    assert type(back) is type(value) and back.dtype == value.dtype and back == value


@pytest.mark.parametrize("view", [[0, [3], 0, [8]], [0, [2], 0, [-8]], [0, [10**9], 0, [0]], [0, [2], 0, [2**62]]])
def test_no_view_reaches_outside_its_base(across, view):
    across.judge.pack(base := np.zeros(2))
    text = json.dumps({"tuple": [[], [], {"view": view}]}).encode()
    with pytest.raises(BadMessage):
        across.judge.unpack(struct.pack("<I", len(text)) + text)
    assert not base.any()


def test_only_a_function_without_state_is_sent():
    scale, seen, count = 3, [], 0

    def counting(x):
        nonlocal count
        count += 1

    def scaled(x):
        return scale * np.abs(x)

    assert from_data(*as_data(lambda x, shift=1: scaled(x) + shift))(-2) == 7
    assert "__builtins__" in from_data(*as_data(scaled)).__globals__  # NumPy's own imports look there.
    assert not any(map(as_data, [counting, lambda x: seen.append(x), lambda x: np.random.rand()]))
