import collections
import contextlib
import datetime
import json
import struct
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from seqlab.grading.sandbox import codec
from seqlab.grading.sandbox.codec import BadMessage, Objects, decode, encode

quick = settings(derandomize=True, max_examples=60, deadline=None, database=None)
scalars = (
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(max_size=5) | st.binary(max_size=5)
)
values = st.recursive(
    scalars,
    lambda inner: st.lists(inner) | st.tuples(inner, inner) | st.dictionaries(scalars, inner) | st.sets(scalars),
    max_leaves=12,
)
tags = st.sampled_from(
    ["tuple", "array", "tensor", "parameter", "dict", "set", "frozenset", "bytes", "record", "object"]
)
forgeries = st.recursive(
    st.integers(-2, 9) | st.sampled_from(["d", "O", "os", "system", None]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(tags, inner, max_size=1),
    max_leaves=10,
)


def through(value):
    return decode(encode(value, Objects()), Objects())


def message(tree, blob=b""):
    text = json.dumps(tree).encode()
    return struct.pack("<I", len(text)) + text + blob


@quick
@given(values)
def test_values_survive(value):
    assert through(value) == value


@quick
@given(arrays.arrays(arrays.floating_dtypes() | arrays.integer_dtypes(), arrays.array_shapes(min_dims=0, min_side=0)))
def test_arrays_survive(array):
    np.testing.assert_array_equal(through(array.T), array.T)


@quick
@given(values, st.data())
def test_damage_gives_data_or_one_kind_of_error(value, data):
    damaged = bytearray(encode([value, np.arange(3)], Objects()))
    damaged[data.draw(st.integers(0, len(damaged) - 1))] = data.draw(st.integers(0, 255))
    with contextlib.suppress(BadMessage):
        assert isinstance(decode(bytes(damaged), Objects()), list)


@quick
@given(forgeries)
def test_a_forged_message_gives_only_data(tree):
    with contextlib.suppress(BadMessage):
        assert type(decode(message(tree, bytes(64)), Objects())).__module__ in ("builtins", "numpy", "torch")


def test_numpys_scalars_and_texts_arrive_as_plain_data():
    result = through([np.str_("PER"), np.int64(2), np.float32(0.5), np.array(["a"])])
    assert repr(result) == "['PER', 2, 0.5, ['a']]"


def test_standard_values_arrive_as_what_they_are():
    table = {"a": 1, "b": 2}
    standard = [
        *(collections.Counter(table), collections.OrderedDict(table), collections.defaultdict(set, a={1})),
        *(collections.deque([1], 3), collections.namedtuple("Span", "kind start")("PER", 2), range(1, 9, 2)),
        *(table.keys(), table.values(), table.items(), bytearray(b"a"), 1 + 2j, Fraction(1, 3), Decimal("1.10")),
        *(datetime.date(2024, 2, 29), datetime.datetime(2024, 2, 29, 1, 2), datetime.timedelta(-1, 5)),
    ]
    assert repr(through(standard)) == repr(standard)


def nested(depth):
    return [nested(depth - 1)] if depth else 0


@pytest.mark.parametrize(
    ("fits", "too_much"),
    [
        (lambda: nested(codec.MAX_DEPTH), lambda: nested(codec.MAX_DEPTH + 1)),
        (lambda: "x" * (codec.MAX_JSON_BYTES - 2), lambda: "x" * (codec.MAX_JSON_BYTES - 1)),
        (lambda: bytes(codec.MAX_BYTES - 100), lambda: bytes(codec.MAX_BYTES)),
        (lambda: np.zeros(codec.MAX_ELEMENTS, bool), lambda: np.zeros(codec.MAX_ELEMENTS + 1, bool)),
    ],
)
def test_each_limit_from_both_sides(fits, too_much):
    assert len(through(fits())) == len(fits())
    with pytest.raises(BadMessage):
        through(too_much())


@pytest.mark.parametrize(
    "tree",
    [
        nested(codec.MAX_DEPTH + 1),
        {"array": ["d", [10**9, 0]]},
        {"array": ["O", [1]]},
        {"standard": ["range", 0, 10**9, 1]},
        {"standard": ["Decimal", "1e99999"]},
        {"standard": ["bytearray", 100]},
        {"standard": ["defaultdict", "eval", {"dict": [[], []]}]},
        {"record": ["os", "system", {"dict": [[], []]}]},
        {"set": [n * (2**61 - 1) for n in range(codec.MAX_COLLISIONS + 2)]},
    ],
)
def test_the_decoder_does_not_rely_on_the_encoder(tree):
    with pytest.raises(BadMessage):
        decode(message(tree, bytes(8)), Objects())


def test_collisions_up_to_the_limit_pass():
    values = {n * (2**61 - 1) for n in range(codec.MAX_COLLISIONS + 1)}
    assert through(values) == values


def test_repeats_are_not_collisions():
    assert through([-1, -2, 1, 1.0] * 1000) == [-1, -2, 1, 1] * 1000
