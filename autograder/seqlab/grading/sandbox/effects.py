"""What a call does besides returning. A plain pytest test expects to see it all, so the worker reports it."""

import io
import os
import random
import sys
import warnings
from collections.abc import Callable
from contextlib import ExitStack, redirect_stderr, redirect_stdout
from typing import Any, NamedTuple

from seqcheck.core.errors import is_out_of_memory
from seqlab.grading.sandbox.confine import take_written


class Setting(NamedTuple):
    """What the test has done to its own process before a call."""

    folder: str  # The working folder.
    is_listening: bool  # It reads what is printed.
    generators: Any  # The states of the global ones, if it has seeded or used them since the last call.


def global_generators() -> tuple[Any, Any]:
    """The states of Python's generator and of NumPy's."""
    if not (numpy := sys.modules.get("numpy")):
        return random.getstate(), None
    name, keys, *rest = numpy.random.get_state()
    return random.getstate(), (name, keys.tobytes(), *rest)


def call_with_effects(
    function: Callable[..., Any],
    args: tuple[Any, ...],
    kwargs: dict[str, Any],
    setting: Setting,
    describe: Callable[[BaseException], dict[str, Any]],
) -> dict[str, Any]:
    """The fields of the judge's `Effects`."""
    os.chdir(setting.folder)
    if setting.generators:
        _set_global_generators(*setting.generators)
    effects: dict[str, Any] = {}
    out, err = io.StringIO(), io.StringIO()
    with ExitStack() as stack:
        warned = stack.enter_context(warnings.catch_warnings(record=True, action="always"))
        if setting.is_listening:
            stack.enter_context(redirect_stdout(out))
            stack.enter_context(redirect_stderr(err))
        try:
            effects["result"] = function(*args, **kwargs)
        except BaseException as error:
            if is_out_of_memory(error):
                raise
            effects["raised"] = describe(error)
            effects["error"] = _class_names(type(error)), str(error), error.args, dict(vars(error))
    effects["printed"] = out.getvalue(), err.getvalue()
    effects["warnings"] = tuple(dict.fromkeys((_class_names(w.category), str(w.message)) for w in warned))
    effects["files"] = tuple(take_written().items())
    return effects


def _set_global_generators(pythons: Any, numpys: Any) -> None:
    random.setstate(pythons)
    if numpys and (numpy := sys.modules.get("numpy")):
        name, keys, *rest = numpys
        numpy.random.set_state((name, numpy.frombuffer(keys, "uint32"), *rest))


def _class_names(kind: type) -> tuple[str, ...]:
    return tuple(base.__name__ for base in kind.__mro__)
