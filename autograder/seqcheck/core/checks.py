"""Assertions that compare data, never trust `==` on a student's object, and fail in plain words."""

import dataclasses
import math
import numbers
from collections import deque
from collections.abc import Callable, ItemsView, KeysView, Mapping, ValuesView
from decimal import Decimal
from fractions import Fraction
from typing import Any, NoReturn

from seqcheck.core.display import brief
from seqcheck.core.errors import WRONG_FORM, Mismatch

Note = str | Callable[[], str]
NOTHING: Any = object()
SCALARS = frozenset([str, int, float, bool, type(None)])


class Remote:
    """Something that lives in another process. The grader's handles derive from this."""

    def _seqcheck_run(self, function: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        raise NotImplementedError


def plain(value: Any) -> Any:
    """Turn arrays, tensors, tuples and NumPy scalars into nested lists of Python values."""
    if type(value) in SCALARS or isinstance(value, Remote | type):
        return value
    if isinstance(value, list | tuple | range | deque | KeysView | ValuesView | ItemsView):
        return [plain(item) for item in value]
    if isinstance(value, Fraction | Decimal):
        return float(value)
    if isinstance(value, Mapping):
        return {key: plain(item) for key, item in value.items()}
    if dataclasses.is_dataclass(value):
        return {field.name: plain(getattr(value, field.name)) for field in dataclasses.fields(value)}
    return value.tolist() if hasattr(value, "tolist") else value


def agree(actual: Any, expected: Any, rtol: float, atol: float) -> bool:
    """Compare two values that have been through `plain`."""
    if type(expected) is type(actual) is float and not math.isinf(expected):  # The commonest case, so it comes first.
        return bool(abs(actual - expected) <= atol + rtol * abs(expected))
    if isinstance(expected, list):
        return (
            isinstance(actual, list)
            and len(actual) == len(expected)
            and all(agree(a, e, rtol, atol) for a, e in zip(actual, expected))
        )
    if isinstance(expected, dict):
        return (
            isinstance(actual, dict)
            and actual.keys() == expected.keys()
            and all(agree(actual[key], expected[key], rtol, atol) for key in expected)
        )
    if isinstance(expected, int | float):
        if not isinstance(actual, int | float | numbers.Real):
            return False
        if isinstance(expected, int) or math.isinf(expected):
            return bool(actual == expected)
        return bool(abs(float(actual) - expected) <= atol + rtol * abs(expected))
    kind = set | frozenset if isinstance(expected, set | frozenset) else type(expected)
    return isinstance(actual, kind) and bool(expected == actual)


def fail(note: Note, expected: Any = NOTHING, actual: Any = NOTHING) -> NoReturn:
    """Fail the test with a note, and optionally with the two values."""
    __tracebackhide__ = True
    shown = [None if value is NOTHING else brief(value) for value in (expected, actual)]
    if callable(note):
        try:
            note = note()
        except Exception:  # A note that lays out the result cannot be made from one of the wrong form.
            note = WRONG_FORM
    raise Mismatch(note, *shown)


def expect(actual: Any, expected: Any, note: Note = "", rtol: float = 1e-5, atol: float = 1e-6) -> None:
    """Fail unless the two nested values agree. Expected integers must be met exactly."""
    __tracebackhide__ = True
    if not agree(plain(actual), plain(expected), rtol, atol):
        fail(note, expected, actual)


def expect_error(kind: type[Exception], function: Callable[..., Any], *args: Any, **kwargs: Any) -> None:
    """Fail unless the call raises `kind`."""
    __tracebackhide__ = True
    try:
        result = function(*args, **kwargs)
    except kind as error:
        if isinstance(error, NotImplementedError):
            raise
    else:
        raise Mismatch("", f"a {kind.__name__}", brief(result))


def inside(student: Any, function: Callable[..., Any], *args: Any) -> Any:
    """Run a function of a given module or a library in the process that holds the student's code."""
    return student._seqcheck_run(function, args, {}) if isinstance(student, Remote) else function(*args)


def expect_unchanged(function: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    """Call the function, fail if it changed an argument, and return its result."""
    __tracebackhide__ = True
    if isinstance(function, Remote):
        result, changed = function._seqcheck_run(call_and_compare, (function, *args), kwargs)
    else:
        result, changed = call_and_compare(function, *args, **kwargs)
    if changed:
        fail(f"The call changed its argument number {changed[0]}. Leave the caller's data as it is.")
    return result


def call_and_compare(function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> tuple[Any, list[int]]:
    """The result of a call, and the places, from 1, of the arguments that it changed."""
    __tracebackhide__ = True

    def snapshot(value: Any) -> str:
        data = plain(value)
        return repr(data) if isinstance(data, list | dict | set) else ""

    arguments = [*args, *kwargs.values()]
    before = list(map(snapshot, arguments))
    result = function(*args, **kwargs)
    return result, [place for place, (old, new) in enumerate(zip(before, arguments), 1) if old != snapshot(new)]
